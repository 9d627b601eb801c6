//! Copying memory, which carries no types: they are taken from what the source is known to hold.

use floatproof_program::Type;

use super::load::Base;
use super::{End, Walk};
use crate::graph::NodeId;
use crate::job::Halt;
use crate::object::{Cell, Content, Fill, Object};
use crate::offsets::Offsets;
use crate::pointer::{ObjectId, Pointers, Target};
use crate::state::State;

/// A longer copy is not split into its scalars.
const LONGEST_COPY: u128 = 1 << 13;

impl Walk<'_, '_> {
    pub(super) fn copy(
        &mut self,
        state: &mut State,
        target: NodeId,
        source: NodeId,
        length: NodeId,
    ) -> Result<(), End> {
        let [target, source] =
            [target, source].map(|node| self.set(state, node).pointers().clone());
        let lengths = *self.set(state, length).int();
        let Some(length) = lengths.as_singleton().filter(|&length| length <= LONGEST_COPY) else {
            let longest = lengths
                .unsigned_bounds()
                .map_or(0, |(_, high)| high.min(Offsets::ALL.high as u128));
            let fill = self.fill_behind(state, &source, longest as u64)?;
            self.fill_up_to(state, &target, length, fill);
            return Ok(());
        };
        // Everything is read before anything is written, since the two may overlap.
        let mut cells = Vec::new();
        let mut copied = 0;
        let scalars = self.scalars_behind(state, &source, length as i64);
        for (offset, ty) in scalars
            .into_iter()
            .map(|(offset, ty)| (offset, Some(ty)))
            .chain([(length as i64, None)])
        {
            let size = ty.map_or(0, |ty| self.size(ty));
            if offset < copied || offset + size as i64 > length as i64 {
                continue;
            }
            if offset > copied {
                let gap = offset.abs_diff(copied);
                let fill = self.fill_behind(state, &source.moved(Offsets::at(copied)), gap)?;
                cells.push(Cell {
                    offset: copied,
                    size: gap,
                    content: Content::Filled(fill),
                    written: true,
                });
            }
            if let Some(ty) = ty {
                let node = self.load_from(state, &source.moved(Offsets::at(offset)), ty)?;
                cells.push(Cell {
                    offset,
                    size,
                    content: Content::Scalar(ty, node),
                    written: true,
                });
            }
            copied = offset + size as i64;
        }
        cells.into_iter().for_each(|cell| self.write(state, &target, cell));
        Ok(())
    }

    /// Where scalars are known to lie in the first `length` bytes, by rising offset.
    fn scalars_behind(&self, state: &State, source: &Pointers, length: i64) -> Vec<(i64, Type)> {
        let mut scalars = Vec::new();
        for (id, offsets) in source.objects() {
            let (start, end) = (offsets.low, offsets.low + length);
            scalars.extend(
                state.memory.object(id).iter().flat_map(|object| object.scalars(start, end)),
            );
            scalars
                .extend(self.world.object(id).iter().flat_map(|object| object.scalars(start, end)));
        }
        scalars.extend(self.declared_scalars(source, length));
        scalars.sort_by_key(|&(offset, _)| offset);
        scalars
    }

    /// The scalars that input memory declares among other bytes, if all of `source` agrees on them.
    fn declared_scalars(&self, source: &Pointers, length: i64) -> Vec<(i64, Type)> {
        let mut each = source.objects().map(|(id, offsets)| match id {
            ObjectId::Slot { .. } => Vec::new(),
            _ if self.world.base(id) == Fill::Zero => Vec::new(),
            _ => self.declared(id).mixed_scalars(offsets.low, length),
        });
        let first = each.next().unwrap_or_default();
        if each.all(|other| other == first) { first } else { Vec::new() }
    }

    /// A fill that describes the first `size` bytes behind `source`.
    fn fill_behind(&mut self, state: &State, source: &Pointers, size: u64) -> Result<Fill, Halt> {
        let mut common = None;
        for (target, offsets) in source.iter() {
            let fill = match target {
                Target::Null | Target::Object(ObjectId::Integers) => continue,
                Target::Object(id) if self.is_in_bounds(state, id, offsets, size) => {
                    let base = match self.base(state, id)? {
                        Base::Filled(fill) => fill,
                        Base::World => self.world.fill_at(id, offsets, size),
                    };
                    let base = match base {
                        Fill::Input(behind)
                            if source.has(Target::Object(ObjectId::Integers))
                                || self.declared(id).has_other_bytes(offsets, size) =>
                        {
                            Fill::Bytes(behind)
                        }
                        _ => base,
                    };
                    state
                        .memory
                        .object(id)
                        .map_or(base, |object| Object::fill_at(object, offsets, size, base))
                }
                _ => Fill::Any,
            };
            common =
                Some(if common.is_none_or(|common| common == fill) { fill } else { Fill::Any });
        }
        Ok(common.unwrap_or(Fill::Uninitialised))
    }
}
