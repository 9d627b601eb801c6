//! Inputs by their names in the source, and back.
//!
//! A name is a root followed by steps. The roots are parameters, globals (as `::g` where a
//! parameter hides one), `f()#2` for the result of a stub's second call, `f()#2 g` and
//! `f()#2 argument1` for what that call writes, and `g (draw 3)` for the third value that a
//! volatile read or a library function gives. The steps are C's `.x`, `->x` and `[3]`; where no
//! declared type fits, `@8:double` is the double 8 bytes in.
//!
//! What is not listed is zero. But a pointer leads to an object if it is a parameter or a name goes
//! through it, and that object ends with the last element that is named.

mod image;
mod read;
mod text;
mod values;
mod write;

use floatproof_program::{
    FunctionId, Input, Passing, Program, Shape, SourceParameter, SourceTypeId,
};
use floatproof_report::Witness;

pub(super) use self::values::number;
use crate::load::Loaded;

/// The name under which a witness lists that it takes uninitialised or out-of-bounds bits as zero.
pub(super) const UNDEFINED_BITS: &str = "(undefined bits)";

/// The values of pointers. `new[8]` leads to 8 elements, or bytes if their type is not known.
const NULL: &str = "null";
const NEW: &str = "new[";
const SAME_AS: &str = "same as ";
const UNKNOWN_FUNCTION: &str = "unknown function";
/// The name of a stub that is called through a pointer.
const UNKNOWN_STUB: &str = "(*unknown)";

impl Loaded {
    /// An input as reports give it.
    pub fn witness(&self, input: &Input) -> Witness {
        write::witness(self, input)
    }

    /// The reverse of [`Loaded::witness`].
    pub fn input(&self, witness: &Witness) -> anyhow::Result<Input> {
        read::input(self, witness)
    }
}

/// A function's name, or its symbol if it is one of several overloads.
fn unique_name(program: &Program, id: FunctionId) -> &str {
    let function = &program.functions[id];
    let is_twin = |other: &&floatproof_program::Function| {
        other.name == function.name && other.symbol != function.symbol
    };
    if program.functions.iter().any(|other| is_twin(&other)) {
        &function.symbol
    } else {
        &function.name
    }
}

/// How the source sees a parameter.
enum View<'p> {
    /// A value in these scalars, each with its offset.
    Scalars(&'p [(usize, u64)]),
    /// A value behind the pointer with this index.
    Copy(usize),
    /// A pointer with this index, to elements of this type.
    Pointer(usize, Option<SourceTypeId>),
}

fn view<'p>(program: &Program, parameter: &'p SourceParameter) -> View<'p> {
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
fn written_type(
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
fn element(program: &Program, target: Option<SourceTypeId>) -> (Option<SourceTypeId>, u64) {
    let sized = target.filter(|&id| program.source_types[id].size > 0);
    (sized, sized.map_or(1, |id| program.source_types[id].size))
}

fn is_function(program: &Program, target: Option<SourceTypeId>) -> bool {
    target.is_some_and(|id| program.source_types[id].shape == Shape::Function)
}

/// The bytes that a part of this type may cover, if `room` is left in what holds it. An array
/// without a length takes all of that, and so does a struct that ends in one.
fn extent(program: &Program, ty: SourceTypeId, room: u64) -> u64 {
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

#[cfg(test)]
mod tests;
