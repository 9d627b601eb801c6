//! The transfer function of a havoc: what outside code may do to memory.

use std::collections::BTreeSet;

use floatproof_program::{Instruction, Type};

use super::load::Base;
use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::graph::NodeId;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::state::State;
use crate::statics::global_invariant::STUB_MEMORY;

impl Analyser<'_, '_> {
    /// Writes weakly to all that the arguments and the shared globals lead to.
    pub(super) fn transfer_havoc(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        arguments: &[NodeId],
    ) -> Result<(), Halt> {
        self.allow_for_stub(state)?;
        let given = arguments
            .iter()
            .map(|&node| self.set(state, node))
            .filter(|set| set.ty() == Type::Pointer);
        let given = given.fold(Pointers::default(), |all, set| all.join(set.pointers()));

        // The global invariant allows for the writes to whatever this call knows nothing more of.
        let known = state.memory.objects.iter().map(|(id, _)| id).chain(&self.context.hidden);
        let visible = known.copied().filter(|&id| self.global_invariant.is_seen_by_stubs(id));
        let targets = visible.map(Target::Object).chain(given.iter().map(|(target, _)| target));
        self.write_all_reachable(state, targets.collect())?;

        for &value in &step.results {
            let ty = frame.body.values[value].ty;
            let mut set = Set::input(ty, self.rules.non_finite, STUB_MEMORY);
            if ty == Type::Pointer {
                let writable =
                    given.objects().filter(|&(id, _)| self.global_invariant.is_mutable(id));
                let inside: Pointers =
                    writable.map(|(id, _)| (Target::Object(id), Offsets::ALL)).collect();
                set = set.join(&inside.into());
            }
            let node = self.leaf(state, set);
            self.define(frame, state, value, node);
        }
        Ok(())
    }

    /// Allows for what a stub, called here or in a callee, can do without being given a pointer.
    pub(super) fn allow_for_stub(&mut self, state: &mut State) -> Result<(), Halt> {
        self.job.observations.stub_calls += 1;
        state.memory.recent.clear();
        self.forget_visible_reads(state);
        let mut targets: Vec<Target> =
            state.memory.numbered.iter().copied().map(Target::Object).collect();
        let known: Vec<ObjectId> = state.memory.objects.iter().map(|(id, _)| *id).collect();
        // A callback may reach an argument's memory through the statics that only the caller knows.
        if self.global_invariant.calls_back()
            && (self.context.all_hidden || !self.context.hidden.is_empty())
        {
            let arguments = known.iter().filter(|id| matches!(id, ObjectId::Argument(_)));
            targets.extend(arguments.copied().map(Target::Object));
        }
        if self.global_invariant.reentrant {
            // What a callback writes to statics is in the global invariant, which shows through once nothing
            // is certain. What it writes through them to the memory of this run is not.
            for &id in known.iter().filter(|id| id.is_static()) {
                let held = self.local_addresses_in(state, id);
                let held = held.pointers().iter().map(|(target, _)| target);
                targets
                    .extend(held.filter(|it| !matches!(it, Target::Object(id) if id.is_static())));
                self.weaken(state, id);
            }
        }
        self.write_all_reachable(state, targets)
    }

    /// Lets a stub write to the `pending` targets, and to all that their pointers lead to.
    fn write_all_reachable(
        &mut self,
        state: &mut State,
        mut pending: Vec<Target>,
    ) -> Result<(), Halt> {
        let mut reached = BTreeSet::new();
        while let Some(target) = pending.pop() {
            if let (true, Target::Object(id)) = (reached.insert(target), target) {
                let held = self.addresses_in(state, id)?;
                pending.extend(held.pointers().iter().map(|(inner, _)| inner));
            }
        }
        for target in reached {
            if !matches!(target, Target::Object(id) if self.allows_for_stubs(state, id)) {
                self.write_weakly(
                    state,
                    &Pointers::to(target),
                    &self.global_invariant.stub_write(),
                );
            }
        }
        Ok(())
    }

    /// What was only read of an object that stubs can write no longer holds; its base still does.
    fn forget_visible_reads(&self, state: &mut State) {
        state.memory.objects.retain(|(id, object)| {
            object.is_written() || !self.global_invariant.is_seen_by_stubs(*id)
        });
    }

    /// Whether the object is at a base that holds whatever a stub could write.
    fn allows_for_stubs(&self, state: &State, id: ObjectId) -> bool {
        let is_open =
            self.global_invariant.is_seen_by_stubs(id) || matches!(id, ObjectId::Behind(..));
        is_open
            && state.memory.object(id).is_none()
            && !self.is_hidden(id)
            && !self.global_invariant.reentrant
    }

    fn addresses_in(&mut self, state: &State, id: ObjectId) -> Result<Set, Halt> {
        let base = match self.base(state, id)? {
            Base::Filled(fill) => fill.addresses(),
            Base::GlobalInvariant => self.global_invariant.addresses(id),
        };
        Ok(self.local_addresses_in(state, id).join(&base))
    }

    /// The addresses that an object can hold above its base.
    fn local_addresses_in(&self, state: &State, id: ObjectId) -> Set {
        state.memory.object(id).map_or(Set::empty(Type::Pointer), |object| {
            object.addresses(|&node| self.set(state, node).clone())
        })
    }
}
