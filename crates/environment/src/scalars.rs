//! The values that a caller can give to one scalar of an input. Witnesses keep to them.

use floatproof_float::Format;
use floatproof_program::{FunctionId, Passing, Program, Shape, Signedness, SourceTypeId, Type};

/// The values of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Values {
    /// The floats that [`floatproof_program::Rules::non_finite`] allows.
    Float(Format),
    /// The integers of this many bits. A calling convention may extend them.
    Int(u8, Signedness),
    /// The start of an object of its own.
    Pointer {
        /// Whether it may be null instead.
        nullable: bool,
    },
}

/// One scalar of the source in an input.
#[derive(Clone, Copy, Debug)]
pub struct InputScalar {
    /// The type that holds it.
    pub ty: Type,
    /// Its values.
    pub values: Values,
    /// What it points to, if it is a pointer to a known type.
    pub target: Option<SourceTypeId>,
}

impl InputScalar {
    /// A scalar that has this type, and perhaps a declaration.
    pub fn of(program: &Program, ty: Type, declared: Option<SourceTypeId>) -> Self {
        let declared = declared.map(|id| &program.source_types[id]);
        let values = match (ty, declared.map(|it| &it.shape)) {
            (Type::Float(format), _) => Values::Float(format),
            (Type::Pointer, Some(&Shape::Pointer { nullable, .. })) => Values::Pointer { nullable },
            (Type::Pointer, _) => Values::Pointer { nullable: true },
            (Type::Int(1), _) | (_, Some(Shape::Bool)) => Values::Int(1, Signedness::Unsigned),
            (Type::Int(width), Some(&(Shape::Int(sign) | Shape::Enum(sign, _)))) => {
                let own =
                    declared.and_then(|it| u8::try_from(8 * it.size).ok()).filter(|&it| it > 0);
                Values::Int(own.map_or(width, |it| it.min(width)), sign)
            }
            (Type::Int(width), _) => Values::Int(width, Signedness::Signed),
        };
        Self { ty, values, target: declared.and_then(|it| it.pointee()) }
    }

    fn address_of(target: Option<SourceTypeId>) -> Self {
        Self { ty: Type::Pointer, values: Values::Pointer { nullable: false }, target }
    }
}

/// The scalars of the source in one of a function's parameters, each with its byte offset. A small
/// struct may be passed as one integer.
pub fn parameter_scalars(
    program: &Program,
    id: FunctionId,
    index: usize,
) -> Vec<(u32, InputScalar)> {
    let function = &program.functions[id];
    let ty = function.parameters[index];
    for parameter in &function.source_parameters {
        match &parameter.passing {
            &Passing::Indirect(at) if at == index => {
                return vec![(0, InputScalar::address_of(Some(parameter.source_type)))];
            }
            Passing::Direct(parts) if let Some(part) = parts.iter().find(|it| it.0 == index) => {
                return scalars_in(program, parameter.source_type, part.1, ty);
            }
            _ => {}
        }
    }
    // A pointer that no parameter of the source names leads to room for the result.
    match ty {
        Type::Pointer => vec![(0, InputScalar::address_of(function.source_result))],
        _ => vec![(0, InputScalar::of(program, ty, None))],
    }
}

/// The scalars of a value that a `ty` holds, which starts at the byte `start` of that value.
fn scalars_in(
    program: &Program,
    id: SourceTypeId,
    start: u64,
    ty: Type,
) -> Vec<(u32, InputScalar)> {
    let is_aggregate = matches!(
        program.source_types[id].shape,
        Shape::Struct(_) | Shape::Union(_) | Shape::Array(..) | Shape::Complex(_)
    );
    if !is_aggregate || !matches!(ty, Type::Int(8..)) {
        let declared = program.leaf_at(id, start, Some(ty)).and_then(|leaf| leaf.source_type);
        return vec![(0, InputScalar::of(program, ty, declared))];
    }
    let (mut scalars, mut at, end) = (Vec::new(), start, start + ty.bytes(8));
    while at < end {
        let leaf = program.leaf_at(id, at, None).filter(|leaf| leaf.offset == at);
        let length = leaf.map_or(1, |leaf| leaf.ty.bytes(program.target.pointer_bytes));
        if let Some(leaf) = leaf.filter(|leaf| leaf.ty != Type::Pointer && at + length <= end) {
            scalars
                .push(((at - start) as u32, InputScalar::of(program, leaf.ty, leaf.source_type)));
        }
        at += length;
    }
    scalars
}
