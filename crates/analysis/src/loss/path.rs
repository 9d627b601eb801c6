//! The names of memory, as keys of the configuration.

use floatproof_program::{Program, Shape, SourceTypeId};

/// Types that nest deeper than this are not named.
const MAX_DEPTH: usize = 16;

/// Memory of a declared type, by its C access path.
#[derive(Clone)]
pub(super) struct Path {
    pub text: String,
    pub ty: SourceTypeId,
}

impl Path {
    /// The scalar at an offset. Where `stride` is that of an array on the way, the index is not
    /// known, and the path stands for all its elements.
    pub fn scalar(
        mut self,
        program: &Program,
        mut offset: u64,
        stride: Option<u64>,
    ) -> Option<Path> {
        for _ in 0..MAX_DEPTH {
            match &program.source_types[self.ty].shape {
                &Shape::Array(element, length) => {
                    let (index, within) = program.element_at(element, offset);
                    let size = program.source_types[element].size;
                    self.text += &match length {
                        Some(length @ 1..) if stride.is_some_and(|it| it <= size) => {
                            format!("[0 ... {}]", length - 1)
                        }
                        _ => format!("[{index}]"),
                    };
                    (self.ty, offset) = (element, within);
                }
                Shape::Struct(fields) | Shape::Union(fields) => {
                    let before = fields.iter().filter(|it| it.bit_offset / 8 <= offset);
                    let field = before.max_by_key(|it| it.bit_offset)?;
                    if !field.name.is_empty() {
                        let dot = if self.text.ends_with("->") { "" } else { "." };
                        self.text += &format!("{dot}{}", field.name);
                    }
                    (self.ty, offset) = (field.source_type, offset - field.bit_offset / 8);
                }
                _ => return Some(self),
            }
        }
        None
    }

    /// What a pointer leads to, and the offset in that of a byte which is `offset` behind it.
    pub fn pointee(self, program: &Program, offset: u64) -> Option<(Path, u64)> {
        let &Shape::Pointer { target: Some(ty), nullable, .. } =
            &program.source_types[self.ty].shape
        else {
            return None;
        };
        let (index, within) = program.element_at(ty, offset);
        let text = match program.source_types[ty].shape {
            // A reference is written like the value itself.
            _ if !nullable && index == 0 && self.text != "this" => self.text,
            Shape::Struct(_) if index == 0 => self.text + "->",
            _ => format!("{}[{index}]", self.text),
        };
        Some((Path { text, ty }, within))
    }
}
