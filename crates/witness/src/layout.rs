//! How declared types lie in parameters and in memory.

use floatproof_environment::vector_end;
use floatproof_program::{
    Datum, FunctionId, InputObjectId, Passing, Program, Shape, SourceParameter, SourceTypeId, Type,
};

use crate::image::Image;

/// How the source sees a parameter.
pub(crate) enum View<'p> {
    /// A value in these scalars, each with its offset.
    Scalars(&'p [(usize, u64)]),
    /// A value behind the pointer with this index.
    Copy(usize),
    /// A pointer with this index, to elements of this type.
    Pointer(usize, Option<SourceTypeId>),
}

pub(crate) fn view<'p>(program: &Program, parameter: &'p SourceParameter) -> View<'p> {
    match (&parameter.passing, &program.source_types[parameter.source_type].shape) {
        (Passing::Direct(parts), &Shape::Pointer { target, .. }) if parts.len() == 1 => {
            View::Pointer(parts[0].0, target)
        }
        (Passing::Direct(parts), _) => View::Scalars(parts),
        (&Passing::Indirect(index), &Shape::Array(element, _)) => {
            View::Pointer(index, Some(element))
        }
        (&Passing::Indirect(index), _) => View::Copy(index),
    }
}

/// The type that a stub's argument points to.
pub(crate) fn written_type(
    program: &Program,
    stub: Option<FunctionId>,
    argument: usize,
) -> Option<SourceTypeId> {
    let mut parameters = program.functions[stub?].source_parameters.iter();
    parameters.find_map(|parameter| match view(program, parameter) {
        View::Pointer(index, target) if index == argument => target,
        _ => None,
    })
}

/// The type of the elements behind a pointer, if it has a size, and that size or else 1.
pub(crate) fn element(
    program: &Program,
    target: Option<SourceTypeId>,
) -> (Option<SourceTypeId>, u64) {
    let sized = target.filter(|&id| program.source_types[id].size > 0);
    (sized, sized.map_or(1, |id| program.source_types[id].size))
}

pub(crate) fn is_function(program: &Program, target: Option<SourceTypeId>) -> bool {
    target.is_some_and(|id| program.source_types[id].shape == Shape::Function)
}

/// The bytes that a part of this type may cover, if `room` is left in what holds it. An array
/// without a length takes all of that, and so does a struct that ends in one.
pub(crate) fn extent(program: &Program, ty: SourceTypeId, room: u64) -> u64 {
    let declared = &program.source_types[ty];
    let is_open = match &declared.shape {
        Shape::Array(_, length) => length.is_none_or(|length| length == 0),
        Shape::Struct(fields) => fields
            .last()
            .is_some_and(|last| extent(program, last.source_type, u64::MAX) == u64::MAX),
        _ => false,
    };
    if is_open { room } else { declared.size }
}

/// The elements of the `std::vector` at an offset, if it has an object for them, and their number.
pub(crate) fn vector(
    program: &Program,
    image: &Image,
    offset: u64,
    ty: SourceTypeId,
) -> Option<(Option<InputObjectId>, u64)> {
    let word = u64::from(program.target.pointer_bytes);
    let size = vector_end(program, ty, word)?.element_size.max(1);
    Some(match [offset, offset + word].map(|at| image.load(at, Type::Pointer)) {
        [Datum::Object(id), Datum::Within(_, bytes)] => (Some(id), u64::from(bytes) / size),
        _ => (None, 0),
    })
}
