//! Which scalar of a declared type lies at a byte offset.

use crate::{Field, Program, Shape, SourceTypeId, Type};

/// A scalar within a declared type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Its first byte.
    pub offset: u64,
    /// The type that loads it. A byte that holds bit-fields is a leaf of 8 bits.
    pub ty: Type,
    /// Its declared type; `None` for a byte of bit-fields and for half of a complex number.
    pub source_type: Option<SourceTypeId>,
}

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector<'p> {
    /// A member of a struct or a union.
    Field(&'p Field),
    /// An element of an array.
    Index(u64),
    /// The imaginary part of a complex number, or else its real part.
    Imaginary(bool),
}

impl Program {
    /// The index of the element that holds byte `offset` in an array of `element`, and the offset
    /// in that element. A type that ends in an array without a length has one element only.
    pub fn element_at(&self, element: SourceTypeId, offset: u64) -> (u64, u64) {
        match self.source_types[element].size {
            size if size == 0 || self.is_open_ended(element) => (0, offset),
            size => (offset / size, offset % size),
        }
    }

    /// The scalar that holds byte `offset` of a value; `None` for padding and for opaque types.
    /// In a union it is a member of the type `wanted`, if there is one.
    pub fn leaf_at(&self, id: SourceTypeId, offset: u64, wanted: Option<Type>) -> Option<Leaf> {
        self.select_leaf(id, offset, wanted, &mut |_| {})
    }

    /// [`Program::leaf_at`], which also tells `visit` each step of the way there.
    pub fn select_leaf<'p>(
        &'p self,
        id: SourceTypeId,
        offset: u64,
        wanted: Option<Type>,
        visit: &mut dyn FnMut(Selector<'p>),
    ) -> Option<Leaf> {
        let declared = &self.source_types[id];
        let whole =
            |ty| (offset < declared.size).then_some(Leaf { offset: 0, ty, source_type: Some(id) });
        let (selector, part, start) = match &declared.shape {
            Shape::Bool | Shape::Int(_) | Shape::Enum(..) if declared.size <= 16 => {
                return whole(Type::Int(8 * declared.size as u8));
            }
            &Shape::Float(format) => {
                return whole(Type::Float(format)).filter(|it| offset < it.ty.bytes(0));
            }
            Shape::Pointer { .. } => return whole(Type::Pointer),
            &Shape::Complex(format) => {
                let (ty, half) = (Type::Float(format), declared.size / 2);
                let start = if offset < half { 0 } else { half };
                visit(Selector::Imaginary(start > 0));
                let leaf = Leaf { offset: start, ty, source_type: None };
                return (offset - start < ty.bytes(0)).then_some(leaf);
            }
            &Shape::Array(element, _) => {
                let (index, within) = self.element_at(element, offset);
                (Selector::Index(index), element, offset - within)
            }
            Shape::Struct(fields) | Shape::Union(fields) => {
                let mut holders = fields.iter().filter(|field| self.holds(field, offset));
                let leaf = |field: &Field| {
                    self.leaf_at(field.source_type, offset - field.bit_offset / 8, wanted)
                };
                let field = match holders.clone().nth(1) {
                    None => holders.next(),
                    Some(_) => holders.min_by_key(|field| match leaf(field) {
                        Some(leaf) => u8::from(Some(leaf.ty) != wanted),
                        None => 2,
                    }),
                }?;
                if field.bit_width.is_some() {
                    visit(Selector::Field(field));
                    return Some(Leaf { offset, ty: Type::Int(8), source_type: None });
                }
                (Selector::Field(field), field.source_type, field.bit_offset / 8)
            }
            _ => return None,
        };
        visit(selector);
        let leaf = self.select_leaf(part, offset - start, wanted, visit)?;
        Some(Leaf { offset: start + leaf.offset, ..leaf })
    }

    /// The scalar that starts at an offset in memory of a type, with its offset in its element.
    pub fn repeated_leaf(
        &self,
        id: SourceTypeId,
        offset: i64,
        wanted: Option<Type>,
    ) -> Option<Leaf> {
        let within = match self.source_types[id].size {
            size if size == 0 || self.is_open_ended(id) => u64::try_from(offset).ok()?,
            size => i128::from(offset).rem_euclid(size.into()) as u64,
        };
        self.leaf_at(id, within, wanted).filter(|leaf| leaf.offset == within)
    }

    fn holds(&self, field: &Field, offset: u64) -> bool {
        let size = self.source_types[field.source_type].size;
        let bits = field.bit_width.map_or(size.saturating_mul(8), u64::from);
        let end = field.bit_offset.saturating_add(bits).div_ceil(8);
        field.bit_offset / 8 <= offset && (offset < end || self.is_open_ended(field.source_type))
    }

    /// Whether a type is, or ends in, an array without a length.
    pub fn is_open_ended(&self, id: SourceTypeId) -> bool {
        match &self.source_types[id].shape {
            Shape::Array(_, length) => length.is_none_or(|length| length == 0),
            Shape::Struct(fields) => {
                fields.last().is_some_and(|field| self.is_open_ended(field.source_type))
            }
            _ => false,
        }
    }
}
