//! The members of a type, as drivers copy them.

use std::collections::BTreeSet;
use std::ops::Range;

use floatproof_program::{Program, Shape, SourceTypeId, Type};

use super::interface::Interface;

/// Some bytes of an object that are read, written and copied as one.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub bytes: Range<u64>,
    /// Its type, if it is one scalar.
    pub scalar: Option<Type>,
    pub role: Role,
}

/// What a proof knows of a member between calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Its instance holds all that it can be.
    Number,
    /// It is a pointer, or belongs with one as a vector's length does. Proofs take it for any
    /// input at each call, so they need not follow the heap, or moves that the compiler writes.
    Link,
    /// It holds both floats and pointers, and cannot be split.
    Mixed,
    /// No field is declared there.
    Padding,
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub size: u64,
    /// They cover all its bytes, in order.
    pub members: Vec<Member>,
    /// The names of the structs that are links as a whole.
    pub link_types: BTreeSet<String>,
}

impl Layout {
    pub fn of(program: &Program, interface: &Interface, id: SourceTypeId) -> Self {
        let size = program.source_types[id].size;
        let mut layout = Self { size, members: Vec::new(), link_types: BTreeSet::new() };
        layout.add_fields(program, interface, id, 0, Role::Number);
        layout.add(size..size, None, Role::Padding);
        layout
    }

    /// `integers` is the role of the fields that hold neither floats nor pointers.
    fn add_fields(
        &mut self,
        program: &Program,
        interface: &Interface,
        id: SourceTypeId,
        start: u64,
        integers: Role,
    ) {
        let Shape::Struct(fields) = &program.source_types[id].shape else { return };
        let mut fields = Vec::from_iter(fields);
        fields.sort_by_key(|field| field.bit_offset);
        for field in fields {
            let (ty, first) = (field.source_type, start + field.bit_offset / 8);
            let declared = &program.source_types[ty];
            let bits = field.bit_width.map_or(8 * declared.size, u64::from);
            let bytes = first..start + (field.bit_offset + bits).div_ceil(8);
            let has = |test: fn(&Shape) -> bool| {
                held_types(program, ty, 0).iter().any(|&it| test(&program.source_types[it].shape))
            };
            let has_pointers = has(|it| matches!(it, Shape::Pointer { .. }));
            let has_floats = has(|it| matches!(it, Shape::Float(_) | Shape::Complex(_)));
            let is_struct = matches!(&declared.shape, Shape::Struct(it) if !it.is_empty());
            let is_own = !interface.records.get(&ty).is_some_and(|it| it.is_library);
            let role = match (has_pointers, has_floats) {
                (_, true) if is_struct && is_own => {
                    let integers = if has_pointers { Role::Link } else { integers };
                    self.add_fields(program, interface, ty, first, integers);
                    continue;
                }
                (true, true) => Role::Mixed,
                (true, false) => Role::Link,
                (false, true) => Role::Number,
                // One of Rust's enums shows no fields, but may hold floats.
                (false, false) if has(|it| *it == Shape::Struct(Vec::new())) => Role::Number,
                (false, false) => integers,
            };
            self.link_types
                .extend((role == Role::Link && is_struct).then(|| declared.name.clone()));
            let is_scalar = field.bit_width.is_none()
                && !matches!(declared.shape, Shape::Array(..) | Shape::Complex(_))
                && !matches!(declared.shape, Shape::Struct(_) | Shape::Union(_));
            let scalar = program.leaf_at(ty, 0, None).filter(|_| is_scalar).map(|leaf| leaf.ty);
            self.add(bytes, scalar, role);
        }
    }

    /// Bit-fields and empty bases may share bytes with the member before them.
    fn add(&mut self, bytes: Range<u64>, scalar: Option<Type>, role: Role) {
        let end = self.members.last().map_or(0, |it| it.bytes.end);
        if end < bytes.start {
            self.members.push(Member {
                bytes: end..bytes.start,
                scalar: None,
                role: Role::Padding,
            });
        }
        let own = bytes.start.max(end)..bytes.end.min(self.size);
        if !own.is_empty() {
            self.members.push(Member { scalar: scalar.filter(|_| own == bytes), bytes: own, role });
        }
    }

    /// The indices of the members that share a byte with some.
    pub fn within(&self, bytes: Range<u64>) -> impl Iterator<Item = usize> {
        let meets = move |it: &Member| it.bytes.start < bytes.end && bytes.start < it.bytes.end;
        (0..self.members.len()).filter(move |&at| meets(&self.members[at]))
    }

    /// The indices of the members that are fields.
    pub fn fields(&self) -> BTreeSet<usize> {
        (0..self.members.len()).filter(|&at| self.members[at].role != Role::Padding).collect()
    }

    pub fn has(&self, role: Role) -> bool {
        self.members.iter().any(|it| it.role == role)
    }
}

/// A type, and all that a value of it holds or leads to through at most so many pointers.
pub(crate) fn held_types(
    program: &Program,
    id: SourceTypeId,
    pointers: u32,
) -> BTreeSet<SourceTypeId> {
    let (mut found, mut level) = (BTreeSet::new(), vec![id]);
    for _ in 0..=pointers {
        let mut behind = Vec::new();
        while let Some(id) = level.pop() {
            match &program.source_types[id].shape {
                _ if !found.insert(id) => {}
                &Shape::Pointer { target, .. } => behind.extend(target),
                &Shape::Array(element, _) => level.push(element),
                Shape::Struct(fields) | Shape::Union(fields) => {
                    level.extend(fields.iter().map(|field| field.source_type));
                }
                _ => {}
            }
        }
        level = behind;
    }
    found
}
