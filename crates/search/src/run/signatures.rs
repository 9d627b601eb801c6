//! The scalars that make up the arguments of entries, and the globals that stubs may write.

use floatproof_program::{
    Function, FunctionId, GlobalId, IdVec, Passing, Program, Rules, Shape, SourceTypeId, Type,
};

use crate::genome::Domain;

/// A scalar of the source within an argument. A small struct may be passed as one integer.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentPart {
    pub offset: u32,
    pub ty: Type,
    pub domain: Domain,
    pub pointee: Option<SourceTypeId>,
}

/// What calls from outside need to know of a program.
pub struct Signatures {
    /// For each entry, the parts of each argument.
    pub parts: IdVec<FunctionId, Vec<Vec<ArgumentPart>>>,
    /// The globals that a stub may write.
    pub exposed: Vec<GlobalId>,
}

impl Signatures {
    pub fn new(program: &Program, rules: &Rules) -> Self {
        let parts = program.functions.map(|function| {
            (0..function.parameters.len()).map(|index| parts(program, function, index)).collect()
        });
        let exposed = program.globals.enumerated().filter(|(id, global)| {
            // A library's own settings are not taken to change behind its back.
            global.external && !global.constant && !rules.set_up_globals.contains(id)
        });
        Self { parts, exposed: exposed.map(|(id, _)| id).collect() }
    }
}

fn parts(program: &Program, function: &Function, index: usize) -> Vec<ArgumentPart> {
    let ty = function.parameters[index];
    let part = |offset: u64, ty, declared: Option<SourceTypeId>| ArgumentPart {
        offset: offset as u32,
        ty,
        domain: Domain::of(program, ty, declared),
        pointee: declared.and_then(|id| program.source_types[id].pointee()),
    };
    let address_of = |pointee| {
        vec![ArgumentPart { offset: 0, ty, domain: Domain::Pointer { nullable: false }, pointee }]
    };
    for parameter in &function.source_parameters {
        let (id, scalars) = match &parameter.passing {
            &Passing::Indirect(at) if at == index => {
                return address_of(Some(parameter.source_type));
            }
            Passing::Indirect(_) => continue,
            Passing::Direct(scalars) => (parameter.source_type, scalars),
        };
        let Some(&(_, start)) = scalars.iter().find(|(at, _)| *at == index) else { continue };
        let is_aggregate = matches!(
            program.source_types[id].shape,
            Shape::Struct(_) | Shape::Union(_) | Shape::Array(..) | Shape::Complex(_)
        );
        if !is_aggregate || !matches!(ty, Type::Int(8..)) {
            let leaf = program.leaf_at(id, start, Some(ty));
            return vec![part(0, ty, leaf.and_then(|leaf| leaf.source_type))];
        }
        let end = start + ty.bytes(8);
        let (mut parts, mut at) = (Vec::new(), start);
        while at < end {
            let leaf = program.leaf_at(id, at, None).filter(|leaf| leaf.offset == at);
            let length = leaf.map_or(1, |leaf| leaf.ty.bytes(program.target.pointer_bytes));
            let leaf = leaf.filter(|leaf| leaf.ty != Type::Pointer && at + length <= end);
            parts.extend(leaf.map(|leaf| part(at - start, leaf.ty, leaf.source_type)));
            at += length;
        }
        return parts;
    }
    if ty == Type::Pointer { address_of(function.source_result) } else { vec![part(0, ty, None)] }
}
