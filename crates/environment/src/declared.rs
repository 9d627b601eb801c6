//! What declarations say of input memory: where its floats are, and what its pointers lead to.
//!
//! Only a float that is declared as one is a finite input. The bytes of anything else, read as a
//! float, are any bits. Memory of a type is an array of that type, as it is behind a pointer.

use std::collections::BTreeSet;

use floatproof_float::Format;
use floatproof_program::{
    Field, FunctionId, GlobalId, Passing, Program, Selector, Shape, SourceTypeId, Type,
};

use crate::Starts;

/// Rust's `Vec` keeps elements of every type behind this.
const ERASED_POINTER: &str = "Unique<u8>";

/// What a read of a float can land on.
#[derive(Clone, Copy, Default)]
struct Landing {
    /// Such a float, in an array that may be the one indexed.
    float_array: bool,
    /// Anything that is not such a float.
    other: bool,
    /// Anything else, in an array that may be the one indexed or in a union.
    other_array: bool,
}

struct FloatRead<'p> {
    program: &'p Program,
    format: Format,
    /// Whether its index is too loosely bounded to tell which member it selects.
    loose: bool,
}

impl FloatRead<'_> {
    fn in_elements(&self, element: SourceTypeId, starts: Starts) -> Landing {
        let size = i128::from(self.program.source_types[element].size);
        let excused = |landing: Landing| {
            let stays_in_array = self.loose && landing.float_array && !landing.other_array;
            Landing { other: landing.other && !stays_in_array, ..landing }
        };
        if size == 0 || self.program.is_open_ended(element) {
            return excused(self.in_value(element, starts));
        }
        // Steps smaller than an element are those of an array inside it.
        let first = starts.within(0, size - 1).filter(|_| self.loose && starts.stride < size);
        let inner = first.map(|first| self.in_value(element, first)).filter(|it| it.float_array);
        excused(inner.unwrap_or_else(|| self.in_value(element, starts.wrapped(size))))
    }

    fn in_value(&self, id: SourceTypeId, starts: Starts) -> Landing {
        let declared = &self.program.source_types[id];
        let other = match &declared.shape {
            Shape::Opaque | Shape::Function => false,
            Shape::Bool | Shape::Int(_) | Shape::Enum(..) | Shape::Pointer { .. } => true,
            &Shape::Float(format) => format != self.format || (starts.low, starts.high) != (0, 0),
            &Shape::Complex(format) => {
                let parts = starts.wrapped(i128::from(declared.size / 2).max(1));
                format != self.format || (parts.low, parts.high) != (0, 0)
            }
            &Shape::Array(element, _) => {
                let inner = self.in_elements(element, starts);
                let size = i128::from(self.program.source_types[element].size).max(1);
                let is_indexed = starts.stride % size == 0;
                return Landing {
                    float_array: inner.float_array || is_indexed && !inner.other,
                    other: inner.other,
                    other_array: inner.other_array || is_indexed && inner.other,
                };
            }
            Shape::Struct(fields) | Shape::Union(fields) => {
                let mut all = Landing::default();
                for landing in fields.iter().filter_map(|field| self.in_field(field, starts)) {
                    all.float_array |= landing.float_array;
                    all.other |= landing.other;
                    all.other_array |= landing.other_array;
                }
                all.other_array |= all.other && matches!(declared.shape, Shape::Union(_));
                return all;
            }
        };
        Landing { other, ..Landing::default() }
    }

    fn in_field(&self, field: &Field, starts: Starts) -> Option<Landing> {
        let size = i128::from(self.program.source_types[field.source_type].size);
        let end = match field.bit_width {
            Some(width) => (field.bit_offset % 8 + u64::from(width)).div_ceil(8).into(),
            None if self.program.is_open_ended(field.source_type) => i128::from(i64::MAX),
            None => size,
        };
        let length = i128::from(Type::Float(self.format).bytes(0));
        let starts = starts.relative_to((field.bit_offset / 8).into());
        let touching = starts.within(1 - length, end - 1).filter(|_| end > 0)?;
        Some(self.in_value(field.source_type, touching))
    }
}

/// Whether memory of a type has a float of this format, or nothing declared, at each start.
///
/// An index that may leave a struct is taken to stay in one of the arrays that it can reach.
pub(crate) fn admits_float(
    program: &Program,
    id: SourceTypeId,
    starts: Starts,
    format: Format,
) -> bool {
    let size = i128::from(program.source_types[id].size);
    let loose = starts.high - starts.low >= size.max(1);
    !FloatRead { program, format, loose }.in_elements(id, starts).other
}

/// The type of a global's memory, if its declaration covers all of it.
pub(crate) fn global_type(program: &Program, id: GlobalId) -> Option<SourceTypeId> {
    let global = &program.globals[id];
    global.source_type.filter(|&ty| {
        program.is_open_ended(ty)
            || global.size.is_none_or(|size| size <= program.source_types[ty].size)
    })
}

/// The type of the memory behind the pointer with this index in a function's parameters.
pub(crate) fn parameter_pointee(
    program: &Program,
    function: FunctionId,
    index: usize,
) -> Option<SourceTypeId> {
    let mut parameters = program.functions[function].source_parameters.iter();
    parameters.find_map(|parameter| match &parameter.passing {
        Passing::Indirect(own) => (*own == index).then_some(parameter.source_type),
        Passing::Direct(parts) => {
            let &(_, offset) = parts.iter().find(|(own, _)| *own == index)?;
            pointee_at(program, parameter.source_type, offset as i64)
        }
    })
}

/// The type of the memory behind the pointer at an offset in memory of a type.
pub(crate) fn pointee_at(program: &Program, id: SourceTypeId, offset: i64) -> Option<SourceTypeId> {
    let leaf = program.repeated_leaf(id, offset, Some(Type::Pointer))?;
    let mut erased = program.source_types[id].name == ERASED_POINTER;
    program.select_leaf(id, leaf.offset, Some(Type::Pointer), &mut |selector| {
        erased |= matches!(selector, Selector::Field(field)
            if program.source_types[field.source_type].name == ERASED_POINTER);
    });
    match program.source_types[leaf.source_type?].shape {
        Shape::Pointer { target, .. } if !erased => target,
        _ => None,
    }
}

/// Adds the types that two pointers of one struct lead to, in a value of a type. Such pointers
/// often mark places in one array, as those of `std::vector` do.
pub(crate) fn add_paired_pointees(
    program: &Program,
    id: SourceTypeId,
    found: &mut BTreeSet<SourceTypeId>,
) {
    match &program.source_types[id].shape {
        &Shape::Array(element, _) => add_paired_pointees(program, element, found),
        Shape::Struct(fields) | Shape::Union(fields) => {
            let mut seen = BTreeSet::new();
            for field in fields {
                match program.source_types[field.source_type].shape {
                    Shape::Pointer { target: Some(target), .. } if !seen.insert(target) => {
                        found.insert(target);
                    }
                    _ => add_paired_pointees(program, field.source_type, found),
                }
            }
        }
        _ => {}
    }
}

/// Adds what the pointers in a value of a type lead to; `None` stands for an unknown type.
pub(crate) fn add_pointees(
    program: &Program,
    id: SourceTypeId,
    found: &mut BTreeSet<Option<SourceTypeId>>,
) {
    let declared = &program.source_types[id];
    match &declared.shape {
        _ if declared.name == ERASED_POINTER => found.extend([None]),
        Shape::Opaque => found.extend([None]),
        &Shape::Pointer { target, .. } => {
            let is_code = |id: SourceTypeId| program.source_types[id].shape == Shape::Function;
            found.extend((!target.is_some_and(is_code)).then_some(target));
        }
        &Shape::Array(element, _) => add_pointees(program, element, found),
        Shape::Struct(fields) | Shape::Union(fields) => {
            fields.iter().for_each(|field| add_pointees(program, field.source_type, found));
        }
        _ => {}
    }
}
