//! The transfer function of a havoc: what outside code may do to memory.

use std::collections::BTreeSet;

use floatproof_environment::{Access, Landing, Region, Separation, Starts};
use floatproof_program::{Havoc, Type, ValueId};

use super::load::Base;
use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::graph::NodeId;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::fill::Fill;
use crate::states::object::{Content, WeakUpdate};
use crate::states::state::State;
use crate::statics::global_invariant::STUB_MEMORY;

impl Analyser<'_, '_> {
    /// Writes weakly to all that the arguments lead to, and unless the havoc is confined, to all
    /// that outside code can reach.
    pub(super) fn transfer_havoc(
        &mut self,
        frame: &Frame,
        state: &mut State,
        havoc: &Havoc,
        results: &[ValueId],
        arguments: &[NodeId],
    ) -> Result<(), Halt> {
        let given = arguments.iter().map(|&node| self.set(state, node));
        let given = given.filter(|set| set.ty() == Type::Pointer);
        let given = given.fold(Pointers::default(), |all, set| all.join(set.pointers()));
        let reached = self.reachable(state, given.iter().map(|(target, _)| target).collect())?;
        let reached: Pointers = reached.into_iter().map(|target| (target, Offsets::ZERO)).collect();
        let is_confined = self.global_invariant.surroundings.is_confined(havoc);
        if havoc.stub.is_none() || !is_confined {
            self.note_given(state, &reached);
        }
        if is_confined {
            // A pure function may give a pointer that it finds in a global.
            let gives_pointer = results.iter().any(|&it| frame.body.values[it].ty == Type::Pointer);
            if gives_pointer && self.separation(STUB_MEMORY) != Separation::Exclusive {
                let exposed = self.exposed(state).into_iter().filter(|id| !id.is_static());
                state
                    .memory
                    .number(&exposed.map(|id| (Target::Object(id), Offsets::ZERO)).collect());
            }
            self.write_weakly(state, &reached, &WeakUpdate::everywhere(Fill::Input(STUB_MEMORY)));
        } else {
            // It may keep what it is given, for this call and for later ones.
            self.job.observations.writes.hand_out_statics(&reached);
            self.allow_for_stub(state)?;
            state.memory.number(&reached);
            // The global invariant allows for the writes to whatever this call knows nothing more of.
            let known = state.memory.objects.iter().map(|(id, _)| id).chain(&self.context.hidden);
            let visible = known.copied().filter(|&id| self.global_invariant.is_seen_by_stubs(id));
            let targets =
                visible.map(Target::Object).chain(reached.iter().map(|(target, _)| target));
            self.write_all_reachable(state, targets.collect())?;
        }
        self.write_pointers_into(state, &reached);
        if self.global_invariant.surroundings.may_store_pointers(havoc) {
            self.write_pointers_into_untyped(state, &reached);
        }

        for (index, &value) in results.iter().enumerate() {
            let ty = frame.body.values[value].ty;
            let mut set = Set::input(ty, self.rules.non_finite, STUB_MEMORY);
            if ty == Type::Pointer {
                let declared = havoc.stub.and_then(|id| self.program.functions[id].source_result);
                let pointee = declared.and_then(|it| self.program.source_types[it].pointee());
                set = set.join(&self.places_within(&reached, Region::declared(pointee)).into());
            } else if havoc.stub.is_none() && matches!(ty, Type::Float(_)) {
                // A function that is only known by a pointer may be one of the roots.
                self.job.observations.read_statics.insert(ObjectId::Results);
                let returned = self.global_invariant.remains.returned_like(
                    self.program,
                    frame.function,
                    index,
                );
                set = returned.fold(set, |all, more| all.join(&more.into()));
            }
            let node = self.leaf(state, set);
            self.define(frame, state, value, node);
        }
        Ok(())
    }

    /// The places in some objects that a pointer to a region may lead to.
    fn places_within(&self, objects: &Pointers, pointee: Region) -> Pointers {
        let table = &self.global_invariant.surroundings.regions;
        let places = objects.objects().filter_map(|(id, _)| {
            let is_mutable = self.global_invariant.is_mutable(id);
            let fits = |region: Region| match pointee.source_type {
                // Text that a function is given is hardly what an untyped result leads to.
                None => is_mutable || !table.is_text(region),
                Some(_) => {
                    table.is_text(pointee) == table.is_text(region)
                        && table.may_share_scalars(pointee, region)
                        || is_mutable && (table.is_text(pointee) || table.is_text(region))
                }
            };
            let step = table.alignment(pointee) as i64;
            let offsets = Offsets::scaled(i128::MIN, i128::MAX, step);
            self.regions_of(id).into_iter().any(fits).then_some((Target::Object(id), offsets))
        });
        places.collect()
    }

    /// Lets the declared pointers in the `reached` objects lead into the others, as the end that
    /// `strtol` stores does.
    fn write_pointers_into(&mut self, state: &mut State, reached: &Pointers) {
        let table = &self.global_invariant.surroundings.regions;
        let size = self.size(Type::Pointer);
        let pointer = Access { starts: Starts::at(0), size, ty: Some(Type::Pointer) };
        for (id, _) in reached.objects().filter(|&(id, _)| self.global_invariant.is_mutable(id)) {
            let others = beside(reached, id);
            let regions = self.regions_of(id).into_iter();
            for region in regions
                .filter(|it| !others.is_empty() && it.source_type.is_some() && !table.is_text(*it))
            {
                for landing in table.landings(Region::default(), pointer, region) {
                    let Landing::Scalars(Type::Pointer, starts) = landing else { continue };
                    let offsets = Offsets::from(starts);
                    if self.is_in_bounds(state, id, Offsets::at(offsets.low), size) {
                        let pointee = table.pointee(region, offsets.single());
                        self.point_into(state, (id, offsets), &others, pointee);
                    }
                }
            }
        }
    }

    /// The same for temporaries and allocations, which may have a pointer at any aligned offset.
    fn write_pointers_into_untyped(&mut self, state: &mut State, reached: &Pointers) {
        let size = self.size(Type::Pointer);
        let offsets = Offsets::scaled(0, i128::MAX, size as i64);
        for (id, _) in reached.objects() {
            let is_own = matches!(id, ObjectId::Slot { .. } | ObjectId::Heap { .. });
            if is_own && self.regions_of(id).iter().all(|it| it.source_type.is_none()) {
                self.point_into(state, (id, offsets), &beside(reached, id), Region::default());
            }
        }
    }

    /// Lets the pointers at some offsets lead to any fitting place in some objects.
    fn point_into(
        &mut self,
        state: &mut State,
        (id, offsets): (ObjectId, Offsets),
        objects: &Pointers,
        pointee: Region,
    ) {
        let (inside, size) = (self.places_within(objects, pointee), self.size(Type::Pointer));
        if !inside.is_empty() {
            let content = Content::Scalar(Type::Pointer, inside.into());
            self.update_object(state, id, WeakUpdate::new(offsets, size, content));
        }
    }

    /// Allows for what a havoc that is not confined, here or in a callee, can do without being
    /// given a pointer.
    pub(super) fn allow_for_stub(&mut self, state: &mut State) -> Result<(), Halt> {
        let may_reenter = self.global_invariant.may_reenter;
        if may_reenter {
            self.interrupt(state)?;
        }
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
        for &id in &known {
            let is_open = self.is_outside_argument(id);
            // Only the caller knows whether outside code can see an argument that overlaps others.
            if is_open || self.context.aliased && matches!(id, ObjectId::Argument(_)) {
                let held = self.local_addresses_in(state, id);
                let held = held.pointers().objects().map(|it| it.0);
                let own = held.filter(|&it| {
                    !matches!(it, ObjectId::Behind(..)) && !self.is_outside_argument(it)
                });
                targets.extend(own.map(Target::Object));
            }
            if is_open {
                self.land(state, id, self.global_invariant.stub_write());
                self.allow_for_remains(state, id);
            }
        }
        if may_reenter {
            // What a callback writes to statics is in the global invariant, which shows through once nothing
            // is certain. What it writes through them to the memory of this run is not.
            for &id in known.iter().filter(|id| id.is_static()) {
                let held = self.local_addresses_in(state, id);
                let held = held.pointers().iter().map(|(target, _)| target);
                targets
                    .extend(held.filter(|it| !matches!(it, Target::Object(id) if id.is_static())));
                self.weaken(state, id);
            }
            self.assume_observed(state);
        }
        self.write_all_reachable(state, targets)
    }

    /// The objects that outside code could get to now, by the pointers that this call has stored.
    pub(super) fn exposed(&self, state: &State) -> BTreeSet<ObjectId> {
        let known = state.memory.objects.iter().map(|(id, _)| *id);
        let is_start = |&id: &ObjectId| {
            id.is_static() || self.is_outside_argument(id) || state.memory.is_published(id)
        };
        let (mut pending, mut reached) = (Vec::from_iter(known.filter(is_start)), BTreeSet::new());
        while let Some(id) = pending.pop() {
            let held = self.local_addresses_in(state, id);
            pending
                .extend(held.pointers().objects().map(|it| it.0).filter(|&it| reached.insert(it)));
        }
        reached
    }

    /// The `pending` targets, and all that their pointers lead to.
    fn reachable(
        &mut self,
        state: &State,
        mut pending: Vec<Target>,
    ) -> Result<BTreeSet<Target>, Halt> {
        let mut reached = BTreeSet::new();
        while let Some(target) = pending.pop() {
            if let (true, Target::Object(id)) = (reached.insert(target), target) {
                let held = self.addresses_in(state, id)?;
                pending.extend(held.pointers().iter().map(|(inner, _)| inner));
            }
        }
        Ok(reached)
    }

    /// Lets a stub write to some targets, and to all that their pointers lead to.
    fn write_all_reachable(&mut self, state: &mut State, targets: Vec<Target>) -> Result<(), Halt> {
        let reached = self.reachable(state, targets)?;
        // It may keep the address of all that it sees.
        let seen: Pointers = reached.iter().map(|&target| (target, Offsets::ZERO)).collect();
        let is_new = |it: &(Target, _)| matches!(it.0, Target::Object(id) if !id.is_static() && !state.memory.is_published(id));
        let new: Pointers = seen.iter().filter(is_new).collect();
        self.job.observations.writes.hand_out_statics(&seen);
        self.note_given(state, &seen);
        state.memory.number(&new);
        // That write covers all others.
        if reached.contains(&Target::Top) {
            self.havoc(state);
            return Ok(());
        }
        for target in reached {
            if !matches!(target, Target::Object(id) if self.allows_for_stubs(state, id)) {
                self.write_weakly(
                    state,
                    &Pointers::to(target),
                    &self.global_invariant.stub_write(),
                );
            }
            if let Target::Object(id) = target {
                self.allow_for_remains(state, id);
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
    pub(super) fn local_addresses_in(&self, state: &State, id: ObjectId) -> Set {
        state.memory.object(id).map_or(Set::empty(Type::Pointer), |object| {
            object.addresses(|&node| self.set(state, node).clone())
        })
    }
}

/// Some objects without one of them.
fn beside(all: &Pointers, id: ObjectId) -> Pointers {
    all.iter().filter(|it| it.0 != Target::Object(id)).collect()
}
