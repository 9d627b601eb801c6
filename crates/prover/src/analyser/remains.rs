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

    pub(super) fn note_remains(&mut self, state: &State, id: ObjectId, update: &WeakUpdate) {
        let (is_heap, is_published) =
            (matches!(id, ObjectId::Heap { .. }), state.memory.is_published(id));
        let (is_pointee, is_exclusive) =
            (self.is_input_pointee(id), self.separation(id) == Separation::Exclusive);
        let writes = &mut self.job.observations.writes;
        // A pointer that is stored where outside code can look is handed out. Any other is followed.
        match &update.content {
            _ if !(is_pointee || is_heap && is_published) => {}
            Content::Scalar(_, Set::Pointer(pointers)) => writes.hand_out(pointers),
            Content::Filled(Fill::Zero | Fill::Input(_) | Fill::Floats(_))
            | Content::Scalar(..) => {}
            Content::Filled(fill) => writes.hand_out(fill.addresses().pointers()),
        }
        if is_heap || is_published && !is_pointee && is_exclusive {
            return match &update.content {
                Content::Scalar(_, set) if is_heap => writes.leave_in_heap(set),
                Content::Scalar(Type::Float(_), _) => self.note_floats_left(id, update),
                Content::Filled(fill) if fill.is_any_bits() => writes.fill_own(is_published),
                _ => {}
            };
        }
        // Input pointers may also lead to a global, or to what a callee is given.
        if !is_pointee && is_exclusive {
            return;
        }
        self.note_floats_left(id, update);
    }

    /// Notes the source of a copy of any bits, which may be any floats of the types that it declares.
    /// Fresh memory stands for bytes from outside, as those of a file.
    pub(super) fn note_copied(&mut self, state: &State, source: &Pointers) {
        for (id, _) in source.objects() {
            // What an allocation holds was noted when it was stored.
            if matches!(id, ObjectId::Heap { .. }) {
                self.job.observations.writes.receives_bytes |= state.memory.object(id).is_none();
            } else {
                let keys = self.floats_touched(id, access_of(&WeakUpdate::everywhere(Fill::Any)));
                self.job.observations.writes.receives_bytes |= keys.is_empty();
                keys.iter().for_each(|key| self.job.observations.writes.copy(key.ty));
            }
        }
    }

    /// Notes a write to a static that is read as volatile. An interrupt may see it at once, though it
    /// is overwritten before the call ends. Such a read allows for any input anyway.
    pub(super) fn note_volatile(&mut self, id: ObjectId, mut update: WeakUpdate) {
        match &mut update.content {
            Content::Scalar(_, Set::Pointer(_)) | Content::Filled(_) => {}
            Content::Scalar(_, set) => match non_finite_part(set) {
                Some(part) => *set = part.into(),
                None => return,
            },
        }
        self.job.observations.writes.add(id, update);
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
            let is_float = |it: &&WeakUpdate| match it.content {
                Content::Scalar(ty, _) => matches!(ty, Type::Float(_)),
                Content::Filled(fill) => {
                    fill.is_any_bits() && self.job.observations.writes.receives_bytes
                }
            };
            let floats = Vec::from_iter(updates.iter().filter(is_float));
            floats.into_iter().for_each(|update| self.note_floats_left(id, update));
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
        state: &State,
        id: ObjectId,
        offsets: Offsets,
        size: u64,
        ty: Option<Type>,
    ) -> Vec<Set> {
        // A stub that has its address may have called a root with it.
        let is_passed_back = self.global_invariant.may_reenter
            && matches!(id, ObjectId::Heap { .. })
            && state.memory.is_published(id);
        if self.inherits(id) || is_passed_back {
            self.remains_at(id, offsets, size, ty)
        } else {
            Vec::new()
        }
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
            let ty = cell.content.ty();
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
