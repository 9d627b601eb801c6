//! Type-based alias analysis: which scalars of two types can be the same memory.
//!
//! C and C++ let an object be used only as its own type or as characters. So a member of a struct
//! can be the same member of another such struct, or an element of a plain array of its type.
//! Structs are told apart by their layout, since each unit declares its own copy.

use std::hash::{Hash, Hasher};

use floatproof_program::{Program, Shape, SourceTypeId, Type};
use rustc_hash::FxHasher;

use crate::Starts;

/// A type with more members than this is taken to be unknown.
const MOST_MEMBERS: usize = 1024;
/// More bytes than any object has.
pub(crate) const FAR: i128 = 1 << 48;

/// A class of scalars in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberKey {
    /// The type that loads it.
    pub ty: Type,
    pub(crate) holder: Holder,
}

/// What directly holds a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Holder {
    /// Nothing but arrays.
    Plain,
    /// A struct: a hash of its layout, and of the member's offset in it.
    Struct(u64),
    /// A union, or memory without a declared type.
    Unknown,
}

impl MemberKey {
    /// The class of a scalar in memory whose type is not declared.
    pub fn untyped(ty: Type) -> Self {
        Self { ty, holder: Holder::Unknown }
    }

    /// Whether these are characters, through which any object can be used.
    pub(crate) fn is_bytes(self) -> bool {
        self.ty == Type::Int(8) && !matches!(self.holder, Holder::Struct(_))
    }

    /// Whether scalars of the two classes can be the same memory, as the same type.
    pub(crate) fn may_be(self, other: Self) -> bool {
        let are_members =
            matches!((self.holder, other.holder), (Holder::Struct(_), Holder::Struct(_)));
        self.ty == other.ty && (!are_members || self.holder == other.holder)
    }

    /// Whether an input of one class can be what an earlier call left in the other.
    pub fn is_like(self, other: Self) -> bool {
        let is_unknown = [self.holder, other.holder].contains(&Holder::Unknown);
        self.ty == other.ty && (is_unknown || self.holder == other.holder)
    }
}

/// The scalars of one class in one value of a type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub key: MemberKey,
    pub starts: Starts,
}

/// All members of a type; `None` if some part of it is not known.
pub(crate) fn members(program: &Program, id: SourceTypeId) -> Option<Vec<Member>> {
    let declared = &program.source_types[id];
    let one = |ty, starts| vec![Member { key: MemberKey { ty, holder: Holder::Plain }, starts }];
    let found = match &declared.shape {
        Shape::Bool | Shape::Int(_) | Shape::Enum(..) if (1..=16).contains(&declared.size) => {
            one(Type::Int(8 * declared.size as u8), Starts::at(0))
        }
        &Shape::Float(format) => one(Type::Float(format), Starts::at(0)),
        &Shape::Complex(format) => {
            let half = i128::from(declared.size / 2);
            one(Type::Float(format), Starts::new(0, half, half))
        }
        Shape::Pointer { .. } => one(Type::Pointer, Starts::at(0)),
        Shape::Function => Vec::new(),
        &Shape::Array(element, length) => {
            let size = i128::from(program.source_types[element].size);
            let last = length.filter(|&it| it > 0).map_or(FAR, |it| (i128::from(it) - 1) * size);
            let each = Starts::new(0, last, size);
            let inner = members(program, element)?.into_iter();
            inner.map(|it| Member { starts: it.starts.plus(each), ..it }).collect()
        }
        Shape::Struct(fields) | Shape::Union(fields) => {
            let mut found = Vec::new();
            for field in fields {
                let start = i128::from(field.bit_offset / 8);
                let inner = match field.bit_width {
                    Some(width) => {
                        let last = (i128::from(field.bit_offset % 8) + i128::from(width) - 1) / 8;
                        one(Type::Int(8), Starts::new(0, last.max(0), 1))
                    }
                    None => members(program, field.source_type)?,
                };
                let shift = Starts::new(start, start, 1);
                found.extend(
                    inner.into_iter().map(|it| Member { starts: it.starts.plus(shift), ..it }),
                );
                (found.len() <= MOST_MEMBERS).then_some(())?;
            }
            name_holder(&mut found, declared.size, matches!(declared.shape, Shape::Union(_)));
            found
        }
        _ => return None,
    };
    Some(found)
}

/// Makes a struct or a union the holder of those members that have none yet.
fn name_holder(members: &mut [Member], size: u64, is_union: bool) {
    let mut layout = FxHasher::default();
    size.hash(&mut layout);
    members.iter().for_each(|it| (it.key.ty, it.starts.bounds()).hash(&mut layout));
    for Member { key, starts } in members {
        if is_union {
            key.holder = Holder::Unknown;
        } else if key.holder == Holder::Plain {
            let mut hasher = layout.clone();
            starts.bounds().hash(&mut hasher);
            key.holder = Holder::Struct(hasher.finish());
        }
    }
}
