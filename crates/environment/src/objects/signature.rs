//! The structs that a function takes and gives.

use floatproof_program::{
    Aliasing, Constant, Function, IdVec, Passing, Program, Shape, SourceTypeId, Terminator, Type,
};

use super::interface::{Interface, Payload};

/// A parameter that takes a struct, or a pointer to one.
#[derive(Clone, Debug)]
pub(super) struct Taken {
    /// Its index among the source's parameters.
    pub parameter: usize,
    pub ty: SourceTypeId,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// The scalar with this index points to the caller's own.
    Pointer { index: usize, read_only: bool, may_be_array: bool },
    /// The scalar with this index points to a copy.
    Copy(usize),
    /// Its parts are in these scalars, each with its offset.
    Scalars(Vec<(usize, u64)>),
}

/// A way in which a function may give its caller a struct, other than in place.
#[derive(Clone, Debug)]
pub(super) enum Given {
    /// As its result, or inside that.
    Value(Option<Payload>),
    /// Behind the pointer that it returns.
    Pointer,
    /// Behind the pointer that its result starts with, as `std::unique_ptr` does.
    Owner,
    /// Behind the pointer that it stores through this source parameter, which is this scalar.
    Stored(usize, usize),
}

fn is_struct(program: &Program, id: SourceTypeId) -> bool {
    matches!(&program.source_types[id].shape, Shape::Struct(fields) if !fields.is_empty())
}

/// The index of a parameter that is passed as one pointer.
fn sole_pointer(function: &Function, passing: &Passing) -> Option<usize> {
    let Passing::Direct(parts) = passing else { return None };
    let &[(index, 0)] = &parts[..] else { return None };
    (function.parameters[index] == Type::Pointer).then_some(index)
}

pub(super) fn taken(program: &Program, function: &Function) -> Vec<Taken> {
    let each = function.source_parameters.iter().enumerate().filter_map(|(parameter, it)| {
        let (own, is_fortran) = (it.source_type, function.aliasing == Aliasing::Fortran);
        let (ty, form) = match (&program.source_types[own].shape, &it.passing) {
            (&Shape::Pointer { target, read_only, nullable }, passing) => {
                let index = sole_pointer(function, passing)?;
                (target?, Form::Pointer { index, read_only, may_be_array: nullable })
            }
            (_, &Passing::Indirect(index)) if is_fortran => {
                (own, Form::Pointer { index, read_only: false, may_be_array: false })
            }
            (_, &Passing::Indirect(index)) => (own, Form::Copy(index)),
            (_, Passing::Direct(parts)) => (own, Form::Scalars(parts.clone())),
        };
        is_struct(program, ty).then_some(Taken { parameter, ty, form })
    });
    each.collect()
}

pub(super) fn given(
    program: &Program,
    interface: &Interface,
    function: &Function,
) -> Option<(SourceTypeId, Given)> {
    let writable = |id: SourceTypeId| match program.source_types[id].shape {
        Shape::Pointer { target, read_only: false, .. } => target,
        _ => None,
    };
    let as_result = function.source_result.and_then(|result| {
        let name = &program.source_types[result].name;
        let payload = interface.records.get(&result).and_then(|it| it.payload.clone());
        Some(if let Some(target) = writable(result) {
            (target, Given::Pointer)
        } else if let Some(payload) = payload {
            (payload.ty, Given::Value(Some(payload)))
        } else if name.starts_with("std::unique_ptr<") || name.starts_with("std::shared_ptr<") {
            let first = program.leaf_at(result, 0, Some(Type::Pointer))?;
            (writable(first.source_type?)?, Given::Owner)
        } else {
            (result, Given::Value(None))
        })
    });
    let stored = function.source_parameters.iter().enumerate().filter_map(|(parameter, it)| {
        let index = sole_pointer(function, &it.passing)?;
        Some((writable(writable(it.source_type)?)?, Given::Stored(parameter, index)))
    });
    as_result.into_iter().chain(stored).find(|&(ty, _)| is_struct(program, ty))
}

/// The index of the parameter that points to room for the result.
pub(super) fn result_room(function: &Function) -> Option<usize> {
    let is_named =
        function.source_parameters.iter().any(|it| it.passing.scalars().any(|at| at == 0));
    (function.parameters.first() == Some(&Type::Pointer) && !is_named).then_some(0)
}

/// The integer that a constructor which works in place returns on success, if it returns a status.
///
/// That is taken to be the constant at the end of the longest path, since failures leave early.
pub(super) fn success(program: &Program, function: &Function) -> Option<i128> {
    let (&[Type::Int(width)], body) = (&function.results[..], &function.body) else { return None };
    if program.source_types[function.source_result?].shape == Shape::Bool {
        return Some(1);
    }
    let mut lengths = body.blocks.map(|_| 0);
    let mut incoming: IdVec<_, Vec<_>> = body.values.map(|_| Vec::new());
    let mut returned = Vec::new();
    for (id, block) in body.blocks.enumerated() {
        let length = lengths[id] + block.instructions.len();
        for edge in block.terminator.edges().into_iter().filter(|edge| edge.target > id) {
            lengths[edge.target] = length.max(lengths[edge.target]);
            for (&to, &from) in body.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                incoming[to].push((length, from));
            }
        }
        if let Terminator::Return(values) = &block.terminator {
            returned.push((length, values[0]));
        }
    }
    let mut has_choice = returned.len() > 1;
    let mut value = returned.iter().max()?.1;
    while let Some(&(_, from)) = incoming[value].iter().max() {
        (value, has_choice) = (from, true);
    }
    let Some(Constant::Int { bits, .. }) = body.values[value].constant else { return None };
    let unused = 128 - u32::from(width);
    has_choice.then_some((bits << unused) as i128 >> unused)
}
