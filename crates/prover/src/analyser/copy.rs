//! Copying memory, which carries no types: they are taken from what the source is known to hold.

use floatproof_program::Type;

use super::load::Base;
use super::{Analyser, End};
use crate::calls::budget::Halt;
use crate::graph::NodeId;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::states::fill::Fill;
use crate::states::object::{Cell, Content};
use crate::states::state::State;

/// A longer copy is not split into its scalars.
const LONGEST_COPY: u128 = 1 << 13;

impl Analyser<'_, '_> {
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
        match lengths.as_singleton().filter(|&length| length <= LONGEST_COPY) {
            Some(length) => {
                // Everything is read before anything is written, since the two may overlap.
                let cells = self.cells_behind(state, &source, length as i64)?;
                // Integers alone are how a decoder puts floats together.
                if target.objects().any(|it| matches!(it.0, ObjectId::Heap { .. }))
                    && cells.iter().all(|it| matches!(it.content, Content::Scalar(Type::Int(_), _)))
                {
                    self.job.observations.writes.fill_own(false);
                    self.job.observations.writes.receives_bytes = true;
                }
                cells.into_iter().for_each(|cell| self.write(state, &target, cell));
            }
            None => {
                let longest = lengths.unsigned_bounds().map_or(0, |(_, high)| high);
                let fill = self.fill_behind(state, &source, Offsets::clamped_length(longest))?;
                if fill.is_any_bits() {
                    self.note_copied(state, &source);
                }
                self.fill_up_to(state, &target, length, fill);
            }
        }
        Ok(())
    }

    /// The first `length` bytes behind `source`: its scalars, and a fill for each gap.
    fn cells_behind(
        &mut self,
        state: &mut State,
        source: &Pointers,
        length: i64,
    ) -> Result<Vec<Cell<NodeId>>, End> {
        let mut cells = Vec::new();
        let mut copied = 0;
        for (offset, ty) in self.scalars_behind(state, source, length) {
            let size = self.size(ty);
            if offset >= copied && offset + size as i64 <= length {
                cells.extend(self.gap(state, source, copied, offset)?);
                let node = self.load_from(state, &source.moved(Offsets::at(offset)), ty)?;
                cells.push(Cell {
                    offset,
                    size,
                    content: Content::Scalar(ty, node),
                    written: true,
                });
                copied = offset + size as i64;
            }
        }
        cells.extend(self.gap(state, source, copied, length)?);
        Ok(cells)
    }

    /// A filled cell for the bytes from `start` to `end` behind `source`, if there are any.
    fn gap(
        &mut self,
        state: &State,
        source: &Pointers,
        start: i64,
        end: i64,
    ) -> Result<Option<Cell<NodeId>>, Halt> {
        if start == end {
            return Ok(None);
        }
        let size = end.abs_diff(start);
        let fill = self.fill_behind(state, &source.moved(Offsets::at(start)), size)?;
        // Padding is no source of floats, and is shorter than the widest scalar.
        if fill.is_any_bits() && (start == 0 || size >= 16) {
            self.note_copied(state, source);
        }
        Ok(Some(Cell { offset: start, size, content: Content::Filled(fill), written: true }))
    }

    /// Where scalars are known to lie in the first `length` bytes, by rising offset.
    fn scalars_behind(&self, state: &State, source: &Pointers, length: i64) -> Vec<(i64, Type)> {
        let mut scalars = Vec::new();
        for (id, offsets) in source.objects() {
            let (start, end) = (offsets.low, offsets.low + length);
            scalars.extend(
                state.memory.object(id).iter().flat_map(|object| object.scalars(start, end)),
            );
            scalars.extend(
                self.global_invariant
                    .object(id)
                    .iter()
                    .flat_map(|object| object.scalars(start, end)),
            );
        }
        scalars.extend(self.declared_scalars(source, length));
        scalars.sort_by_key(|&(offset, _)| offset);
        scalars
    }

    /// The scalars that input memory declares among other bytes, if all of `source` agrees on them.
    fn declared_scalars(&self, source: &Pointers, length: i64) -> Vec<(i64, Type)> {
        let mut each = source.objects().map(|(id, offsets)| match id {
            ObjectId::Slot { .. } => Vec::new(),
            _ if self.global_invariant.base(id) == Fill::Zero => Vec::new(),
            _ => self.declared(id).mixed_scalars(offsets.low, length),
        });
        let first = each.next().unwrap_or_default();
        if each.all(|other| other == first) { first } else { Vec::new() }
    }

    /// Whether an object is what a root gets behind a pointer to `void`.
    fn is_raw_argument(&self, id: ObjectId) -> bool {
        let table = &self.global_invariant.surroundings.regions;
        matches!((id, self.entry()), (ObjectId::Argument(index), Some(root)) if table.leads_to_bytes(root, index as usize))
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
                        Base::GlobalInvariant => self.global_invariant.fill_at(id, offsets, size),
                    };
                    let base = match base {
                        Fill::Input(behind)
                            if source.has(Target::Object(ObjectId::Integers))
                                || self.is_raw_argument(id)
                                || !self.left_in(state, id, offsets, size, None).is_empty() =>
                        {
                            Fill::Bytes(behind)
                        }
                        Fill::Input(behind) => {
                            self.declared(id).copied_input(offsets, size, behind)
                        }
                        _ => base,
                    };
                    let local = state.memory.object(id);
                    // The write checks that the length is of whole floats.
                    local
                        .map_or(base, |object| object.fill_at(offsets, size, base))
                        .placed(offsets, 0)
                }
                _ => Fill::Any,
            };
            common =
                Some(if common.is_none_or(|common| common == fill) { fill } else { Fill::Any });
        }
        Ok(common.unwrap_or(Fill::Uninitialised))
    }
}
