//! What a call leaves with its caller besides statics: infinities and NaN in input memory, which a
//! later call may be given, and the addresses of statics, through which the caller may write.

use floatproof_environment::{Access, MemberKey, Separation};
use floatproof_program::{FunctionId, Type};
use floatproof_range::FloatSet;

use super::Analyser;
use super::overlap::access_of;
use crate::graph::NodeId;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::fill::Fill;
use crate::states::object::{Cause, Content, WeakUpdate};
use crate::states::state::State;
use crate::statics::writes::{all_non_finite, non_finite_part};

impl Analyser<'_, '_> {
    /// Whether an object is input memory that a pointer leads to. A callee's argument need not be.
    fn is_input_pointee(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Behind(..))
            || matches!(id, ObjectId::Argument(_)) && self.entry().is_some()
    }

    /// Whether a read of an object must allow for what any run leaves in input memory.
    pub(super) fn inherits(&self, id: ObjectId) -> bool {
        self.is_input_pointee(id) || self.global_invariant.is_seen_by_stubs(id)
    }

    /// The classes of the floats that an access to an object may touch.
    fn floats_touched(&self, id: ObjectId, access: Access) -> Vec<MemberKey> {
        let table = &self.global_invariant.surroundings.regions;
        let keys = self.regions_of(id).into_iter().flat_map(|region| table.touched(region, access));
        keys.flatten().filter(|key| matches!(key.ty, Type::Float(_))).collect()
    }

    pub(super) fn note_remains(&mut self, id: ObjectId, update: &WeakUpdate) {
        if let (ObjectId::Heap { .. }, Content::Scalar(_, set)) = (id, &update.content) {
            return self.job.observations.writes.leave_in_heap(set);
        }
        // Input pointers may also lead to a global, or to what a callee is given.
        let is_pointee = self.is_input_pointee(id);
        if !is_pointee && self.separation(id) == Separation::Exclusive {
            return;
        }
        // The pointers in those are followed anyway.
        match &update.content {
            _ if !is_pointee => {}
            Content::Scalar(_, Set::Pointer(pointers)) => {
                self.job.observations.writes.hand_out(pointers)
            }
            Content::Filled(Fill::Zero | Fill::Input(_) | Fill::Floats(_))
            | Content::Scalar(..) => {}
            Content::Filled(fill) => {
                self.job.observations.writes.hand_out(fill.addresses().pointers())
            }
        }
        self.note_floats_left(id, update);
    }

    /// Notes what the constants and the locals that outside code is given hold, since it may call a root with them.
    pub(super) fn note_given(&mut self, state: &State, given: &Pointers) {
        let is_constant = |it: &(Target, _)| matches!(it.0, Target::Object(id) if !self.global_invariant.is_mutable(id));
        self.job.observations.writes.hand_out_statics(&given.iter().filter(is_constant).collect());
        for (id, _) in given.objects().filter(|(id, _)| matches!(id, ObjectId::Slot { .. })) {
            let Some(object) = state.memory.object(id) else { continue };
            let cells = object.cells.iter().filter(|cell| cell.written);
            let cells = cells.map(|cell| cell.map(|&node| self.set(state, node).clone()).into());
            let updates = Vec::from_iter(cells.chain(object.weak_updates.iter().cloned()));
            let is_float =
                |it: &&WeakUpdate| matches!(it.content, Content::Scalar(Type::Float(_), _));
            updates.iter().filter(is_float).for_each(|update| self.note_floats_left(id, update));
        }
    }

    /// Notes the arguments of a call through a pointer from outside, which may hold a root.
    pub(super) fn note_passed(&mut self, state: &State, unknown: FunctionId, arguments: &[NodeId]) {
        for (index, &node) in arguments.iter().enumerate() {
            let set = self.set(state, node);
            if matches!(set, Set::Float(_))
                && !Set::input_number(set.ty(), self.rules.non_finite).includes(set)
            {
                self.job.observations.writes.pass(unknown, index);
            }
        }
    }

    /// Notes the infinities and NaN that a write may leave where a root can find them.
    fn note_floats_left(&mut self, id: ObjectId, update: &WeakUpdate) {
        let stored = match &update.content {
            _ if update.cause == Cause::Outside => return,
            Content::Scalar(_, Set::Pointer(_)) => return,
            Content::Scalar(_, set @ Set::Float(_)) => match non_finite_part(set) {
                None => return,
                some => some,
            },
            Content::Filled(Fill::Zero | Fill::Input(_) | Fill::Floats(_)) => return,
            Content::Filled(_) | Content::Scalar(_, Set::Int(_)) => None,
        };
        for key in self.floats_touched(id, access_of(update)) {
            let Type::Float(format) = key.ty else { continue };
            let set = stored.filter(|set| set.format() == format).unwrap_or(FloatSet::full(format));
            self.job.observations.writes.leave(key, &set.into());
        }
    }

    /// The infinities and NaN that earlier calls may have left in some bytes of an input object.
    pub(super) fn left_in(
        &mut self,
        id: ObjectId,
        offsets: Offsets,
        size: u64,
        ty: Option<Type>,
    ) -> Vec<Set> {
        if self.inherits(id) { self.remains_at(id, offsets, size, ty) } else { Vec::new() }
    }

    /// Lets a root that runs during a havoc leave what it may in the known floats of an object.
    pub(super) fn allow_for_remains(&mut self, state: &mut State, id: ObjectId) {
        let Some(object) =
            state.memory.object(id).filter(|_| self.global_invariant.may_reenter).cloned()
        else {
            return;
        };
        for cell in &object.cells {
            let (offsets, size) = (Offsets::at(cell.offset), cell.size);
            let ty = if let Content::Scalar(ty, _) = cell.content { Some(ty) } else { None };
            for set in self.remains_at(id, offsets, size, ty) {
                let content = match ty {
                    Some(ty) if ty == set.ty() => Content::Scalar(ty, set),
                    _ => Content::Filled(Fill::Uninitialised),
                };
                self.update_object(state, id, WeakUpdate::new(offsets, size, content));
            }
        }
    }

    fn remains_at(
        &mut self,
        id: ObjectId,
        offsets: Offsets,
        size: u64,
        ty: Option<Type>,
    ) -> Vec<Set> {
        if self.rules.non_finite || !matches!(ty, None | Some(Type::Float(_))) {
            return Vec::new();
        }
        let separation = self.separation(id);
        let keys = self.floats_touched(id, Access { starts: offsets.into(), size, ty });
        let (remains, read) = (&self.global_invariant.remains, &mut self.job.observations.remains);
        let mut types = Vec::new();
        // One class that holds any is enough for its type, now and later.
        for key in keys {
            let look = || remains.may_be_in(key, separation);
            if !types.contains(&key.ty) && *read.entry((key, separation)).or_insert_with(look) {
                types.push(key.ty);
            }
        }
        types.into_iter().filter_map(all_non_finite).map(Set::Float).collect()
    }
}
