//! libstdc++'s `std::vector`: three pointers into one allocation.

use floatproof_program::{Program, Selector, Shape, SourceTypeId};

const START: &str = "_M_start";
const ENDS: [&str; 2] = ["_M_finish", "_M_end_of_storage"];

/// A pointer of a vector that follows its last element. In a witness it has no room for more.
#[derive(Clone, Copy, Debug)]
pub struct VectorEnd {
    /// How many bytes before it the pointer to the first element lies.
    pub start_before: u64,
    /// The size of an element.
    pub element_size: u64,
}

/// Whether a struct is the three pointers themselves.
pub(crate) fn is_header(shape: &Shape) -> bool {
    matches!(shape, Shape::Struct(fields) if fields.iter().map(|it| &it.name).eq([START, ENDS[0], ENDS[1]]))
}

/// Whether a type is a vector of anything but bits.
pub fn is_vector(name: &str) -> bool {
    name.starts_with("std::vector<") && !name.starts_with("std::vector<bool,")
}

/// What lies at an offset in a value of a type, if that is such a pointer.
pub fn vector_end(program: &Program, ty: SourceTypeId, offset: u64) -> Option<VectorEnd> {
    let mut last = None;
    let leaf = program.select_leaf(ty, offset, None, &mut |step| last = Some(step))?;
    let Some(Selector::Field(field)) = last else { return None };
    let index = ENDS.iter().position(|it| *it == field.name)?;
    let element = program.source_types[leaf.source_type?].pointee()?;
    Some(VectorEnd {
        start_before: (1 + index as u64) * u64::from(program.target.pointer_bytes),
        element_size: program.source_types[element].size,
    })
}
