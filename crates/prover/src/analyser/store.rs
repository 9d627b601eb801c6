//! Writing memory.

use floatproof_program::Type;

use super::{Analyser, End};
use crate::graph::NodeId;
use crate::sets::offsets::{Offsets, Overlap};
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::fill::Fill;
use crate::states::object::{Cause, Cell, Content, WeakUpdate};
use crate::states::state::{Allocation, Recent, State};

impl Analyser<'_, '_> {
    pub(super) fn store(
        &mut self,
        state: &mut State,
        address: NodeId,
        value: NodeId,
    ) -> Result<(), End> {
        let pointers = self.set(state, address).pointers().clone();
        if pointers.is_null() {
            return Err(End::Infeasible);
        }
        let ty = self.set(state, value).ty();
        let (content, mut spared) =
            (Content::Scalar(ty, value), self.spared_by_store(state, address, ty));
        self.write(
            state,
            &pointers,
            Cell { offset: 0, size: self.size(ty), content, written: true },
        );
        spared.retain(|it| !state.memory.recent.contains(it));
        state.memory.recent.append(&mut spared);
        self.remember(state, &pointers, Recent { address, ty, value });
        Ok(())
    }

    /// Writes `cell` at its offset from `pointers`.
    pub(super) fn write(&mut self, state: &mut State, pointers: &Pointers, cell: Cell<NodeId>) {
        let Some((id, offset)) = self.unique_location(state, pointers) else {
            return self.write_weakly(state, pointers, &self.weak_update_of(state, &cell));
        };
        let offset = offset.saturating_add(cell.offset);
        let content = cell.content.placed(Offsets::at(offset), cell.size);
        let cell = Cell { offset, size: cell.size, content, written: true };
        if self.is_shared(state, id) {
            let update = self.weak_update_of(state, &cell);
            self.write_shared(state, id, &update);
        }
        if self.global_invariant.is_volatile(id) {
            self.note_volatile(id, self.weak_update_of(state, &cell));
        }
        if let Content::Scalar(ty, _) = cell.content {
            self.note_scalar(id, offset, ty);
        }
        self.forget_recent(state, id, Offsets::at(offset), cell.size);
        let object = state.memory.object_mut(id);
        self.graph.steps += 1 + object.cells.len() as u64 / 32;
        object.overwrite(cell);
    }

    fn weak_update_of(&self, state: &State, cell: &Cell<NodeId>) -> WeakUpdate {
        cell.map(|&node| self.set(state, node).clone()).into()
    }

    /// Makes a write, at its offsets from `pointers`, that may or may not happen.
    pub(super) fn write_weakly(
        &mut self,
        state: &mut State,
        pointers: &Pointers,
        update: &WeakUpdate,
    ) {
        if pointers.has(Target::Top) {
            let writes = &mut self.job.observations.writes;
            match &update.content {
                Content::Scalar(_, Set::Pointer(stored)) => {
                    writes.hand_out(stored);
                    state.memory.number(stored);
                }
                Content::Scalar(_, set) => writes.leave_through_top(set),
                Content::Filled(fill) if fill.is_any_bits() => writes.fill_own(true),
                Content::Filled(_) => {}
            }
            return self.havoc(state);
        }
        // Outside code can read a register back.
        if let Content::Scalar(_, Set::Pointer(stored)) = &update.content
            && pointers.has(Target::Device)
        {
            self.job.observations.writes.hand_out_statics(stored);
            state.memory.number(stored);
        }
        for (id, offsets) in
            pointers.objects().filter(|&(id, _)| self.global_invariant.is_mutable(id))
        {
            let (offsets, size) = (offsets.plus(update.offsets), update.size);
            let offsets = self.global_invariant.declarations().as_seen_by_aliases(
                id,
                self.entry(),
                offsets,
                update.content.ty(),
            );
            let content = update.content.clone().placed(offsets, size);
            let update = WeakUpdate { offsets, content, ..*update };
            if self.is_shared(state, id) && update.cause != Cause::Overlap {
                self.write_shared(state, id, &update);
            }
            if self.global_invariant.is_volatile(id) && update.cause == Cause::Code {
                self.note_volatile(id, update.clone());
            }
            self.update_object(state, id, update);
        }
    }

    /// Makes a write that may or may not happen, to one object alone.
    pub(super) fn update_object(&mut self, state: &mut State, id: ObjectId, update: WeakUpdate) {
        self.forget_recent(state, id, update.offsets, update.size);
        if update.is_input() {
            self.unsettle_punned(state, id, &update);
        }
        let State { env, memory, .. } = state;
        let graph = &mut self.graph;
        graph.steps += 2;
        memory.object_mut(id).write_weakly(update, self.rules.non_finite, None, |&old, new| {
            graph.steps += 1;
            let set = env.set(graph, old).join(new);
            env.leaf(graph, set)
        });
    }

    /// Notes a new scalar cell, since a join may give one like it to a state that lacks it.
    pub(super) fn note_scalar(&mut self, id: ObjectId, offset: i64, ty: Type) {
        if matches!(ty, Type::Float(_)) && self.declared(id).is_punned(Offsets::at(offset), ty) {
            self.graph.punned.insert((id, offset, ty));
        }
    }

    /// Input that lands on a float which was stored where none is declared makes it any bits.
    fn unsettle_punned(&mut self, state: &mut State, id: ObjectId, update: &WeakUpdate) {
        let Some(object) = state.memory.object(id).cloned() else { return };
        for cell in &object.cells {
            let at = Offsets::at(cell.offset);
            if let Content::Scalar(ty @ Type::Float(_), _) = cell.content
                && at.overlap(cell.size, update.offsets, update.size) != Overlap::None
                && self.graph.punned.contains(&(id, cell.offset, ty))
            {
                let content = Content::Scalar(ty, self.leaf(state, Set::any(ty)));
                state.memory.object_mut(id).overwrite(Cell { content, written: true, ..*cell });
            }
        }
    }

    pub(super) fn havoc(&mut self, state: &mut State) {
        self.job.observations.writes.havocked |= self.global_invariant.calls_back();
        self.miss_observation();
        // Where an address was stored is forgotten, so outside code may find it.
        let held = state.memory.objects.iter().map(|(id, _)| self.local_addresses_in(state, *id));
        Vec::from_iter(held).iter().for_each(|it| state.memory.number(it.pointers()));
        state.memory.havoc();
    }

    pub(super) fn forget_recent(
        &self,
        state: &mut State,
        id: ObjectId,
        offsets: Offsets,
        size: u64,
    ) {
        let State { env, memory, .. } = state;
        memory.recent.retain(|recent| {
            let mut locations = env.set(&self.graph, recent.address).pointers().objects();
            locations.all(|(other, at)| {
                other != id || at.overlap(self.size(recent.ty), offsets, size) == Overlap::None
            })
        });
    }

    /// Turns what is certain of an object into writes that may have happened.
    pub(super) fn weaken(&self, state: &mut State, id: ObjectId) {
        self.forget_recent(state, id, Offsets::ALL, 1);
        let State { env, memory, .. } = state;
        let object = memory.object_mut(id);
        for cell in std::mem::take(&mut object.cells).into_iter().filter(|cell| cell.written) {
            object
                .add_weak_update(cell.map(|&node| env.set(&self.graph, node).clone()).into(), None);
        }
    }

    pub(super) fn allocate(&mut self, state: &mut State, id: ObjectId, size: NodeId) {
        let least = self.set(state, size).int().unsigned_bounds().map_or(0, |(low, _)| low);
        let least_size = u64::try_from(least).unwrap_or(u64::MAX);
        match state.memory.allocations.iter_mut().find(|allocation| allocation.id == id) {
            Some(earlier) => {
                *earlier =
                    Allocation { id, least_size: least_size.min(earlier.least_size), many: true };
                self.weaken(state, id);
            }
            None => state.memory.allocations.push(Allocation { id, least_size, many: false }),
        }
    }

    pub(super) fn fill(&mut self, state: &mut State, target: NodeId, byte: NodeId, length: NodeId) {
        let byte = self.set(state, byte).int().as_singleton();
        let fill = if byte == Some(0) { Fill::Zero } else { Fill::Uninitialised };
        // A smaller byte fills the exponent of no format.
        self.job.observations.writes.receives_bytes |= byte.is_none_or(|it| it & 0x7f >= 0x7c);
        let pointers = self.set(state, target).pointers().clone();
        self.fill_up_to(state, &pointers, length, fill);
    }

    /// Fills the bytes that `length` counts.
    pub(super) fn fill_up_to(
        &mut self,
        state: &mut State,
        pointers: &Pointers,
        length: NodeId,
        fill: Fill,
    ) {
        let length = *self.set(state, length).int();
        let Some((least, greatest)) = length.unsigned_bounds() else { return };
        let [least, greatest] = [least, greatest].map(Offsets::clamped_length);
        if least < greatest {
            // It is written in whole units of this size; 16 bytes hold the widest float.
            let size = 1 << length.trailing_zeros().min(4);
            let offsets =
                Offsets::scaled(0, (greatest / size).saturating_sub(1).into(), size as i64);
            self.write_weakly(
                state,
                pointers,
                &WeakUpdate::new(offsets, size, Content::Filled(fill)),
            );
        }
        if least > 0 {
            self.write(
                state,
                pointers,
                Cell { offset: 0, size: least, content: Content::Filled(fill), written: true },
            );
        }
    }
}
