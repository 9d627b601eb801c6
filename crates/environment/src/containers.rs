//! What may lie around a struct that a pointer leads to.
//!
//! Code may cast such a pointer to a struct that contains the first one, as a downcast or
//! `container_of` does. It may also index past a last member that is an array of one element.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use floatproof_program::{Program, Shape, SourceTypeId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Starts;
use crate::members::{FAR, Member, members};

/// With more containers or members than this, anything may lie around a struct.
const MOST_FOLLOWED: usize = 256;

/// The structs that directly hold each struct, with its offset in them.
pub(crate) struct Containers {
    by_layout: FxHashMap<u64, Vec<(SourceTypeId, i128)>>,
}

/// A hash of a struct's size and its members' names and offsets, since each unit has its own copy.
fn layout(program: &Program, id: SourceTypeId) -> Option<u64> {
    let declared = &program.source_types[id];
    let (Shape::Struct(fields) | Shape::Union(fields)) = &declared.shape else { return None };
    let fields = Vec::from_iter(fields.iter().map(|it| (&it.name, it.bit_offset)));
    Some(FxBuildHasher.hash_one((declared.size, fields)))
}

impl Containers {
    pub fn of(program: &Program) -> Self {
        let mut by_layout = FxHashMap::<_, Vec<_>>::default();
        let mut seen = BTreeSet::new();
        for (id, declared) in program.source_types.enumerated() {
            let (Shape::Struct(fields) | Shape::Union(fields)) = &declared.shape else { continue };
            let names = fields.iter().map(|it| &program.source_types[it.source_type].name);
            if !seen.insert((&declared.name, layout(program, id), Vec::from_iter(names))) {
                continue;
            }
            for field in fields {
                if let Some(inner) = layout(program, field.source_type) {
                    by_layout.entry(inner).or_default().push((id, (field.bit_offset / 8).into()));
                }
            }
        }
        Self { by_layout }
    }

    /// The members that may lie before or after a value of a type, by their offsets from it, other
    /// than those of an array of that type. `None` if they may be any.
    pub fn members_around(
        &self,
        program: &Program,
        id: SourceTypeId,
        own: &[Member],
    ) -> Option<Vec<Member>> {
        let size = i128::from(program.source_types[id].size).max(1);
        let is_in_array = |member: &Member| {
            let (low, high, stride) = member.starts.bounds();
            own.iter().filter(|it| it.key == member.key).any(|it| {
                let (own_low, own_high, own_stride) = it.starts.bounds();
                (low - own_low) % size == 0
                    && (high - low, stride) == (own_high - own_low, own_stride)
            })
        };
        let (mut pending, mut seen, mut found) = (vec![(id, 0)], BTreeSet::new(), Vec::new());
        while let Some((outer, start)) = pending.pop() {
            if !seen.insert((outer, start)) {
                continue;
            }
            let all = members(program, outer)?.into_iter().chain(Self::overrun(program, outer, 0));
            let placed = all.map(|it| Member { starts: it.starts.relative_to(start), ..it });
            found.extend(placed.filter(|it| !is_in_array(it)));
            (seen.len().max(found.len()) <= MOST_FOLLOWED).then_some(())?;
            let holders = layout(program, outer).and_then(|it| self.by_layout.get(&it));
            pending.extend(holders.into_iter().flatten().map(|&(id, at)| (id, start + at)));
        }
        let outside = |member: Member| {
            let sides = [(-2 * FAR, -1), (size, 2 * FAR)].into_iter();
            let parts = sides.filter_map(move |(low, high)| member.starts.within(low, high));
            parts.map(move |starts| Member { starts, ..member })
        };
        Some(found.into_iter().flat_map(outside).collect())
    }

    /// The further elements of an array of one element that a struct at some offset ends in.
    fn overrun(program: &Program, id: SourceTypeId, start: i128) -> Vec<Member> {
        let types = &program.source_types;
        let Shape::Struct(fields) = &types[id].shape else { return Vec::new() };
        let Some(last) = fields.last() else { return Vec::new() };
        let start = start + i128::from(last.bit_offset / 8);
        let Shape::Array(element, Some(1)) = types[last.source_type].shape else {
            return Self::overrun(program, last.source_type, start);
        };
        let step = i128::from(types[element].size);
        let others = Starts::new(start + step, FAR, step);
        let each = members(program, element).into_iter().flatten();
        each.map(|it| Member { starts: it.starts.plus(others), ..it }).collect()
    }
}
