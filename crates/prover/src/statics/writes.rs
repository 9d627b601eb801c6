//! What calls leave behind for later ones.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_environment::{MemberKey, Separation, Surroundings};
use floatproof_program::{FunctionId, GlobalId, Program, Type};
use floatproof_range::{FloatSet, Piece};

use crate::sets::pointer::{ObjectId, Origin, Pointers, Target};
use crate::sets::set::Set;
use crate::states::fill::Fill;
use crate::states::object::{Cause, Content, Object, WeakUpdate};
use crate::summary::Exit;

/// The infinities and NaN of a set of floats, if it has any.
pub(crate) fn non_finite_part(set: &Set) -> Option<FloatSet> {
    let Set::Float(set) = set else { return None };
    let part = set.only(&Piece::NON_FINITE);
    (!part.is_empty()).then_some(part)
}

/// The infinities and NaN that calls give their callers, who may pass them back in input memory or
/// through a pointer to a function.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Remains {
    /// The classes of memory that may hold an infinity or a NaN. Which one is not kept, since each
    /// change has the readers analysed again.
    stored: BTreeSet<MemberKey>,
    /// By the root and the index of the result.
    returned: BTreeMap<(FunctionId, usize), FloatSet>,
    /// The arguments of calls through pointers that may be any of them, by the unknown function.
    passed: BTreeSet<(FunctionId, usize)>,
    /// Whether any may be anywhere, since some root was not analysed.
    anywhere: bool,
}

/// The classes of input floats that some runs read, and whether anything was left in each.
pub(crate) type RemainsRead = BTreeMap<(MemberKey, Separation), bool>;

/// All infinities and NaN of a type.
pub(crate) fn all_non_finite(ty: Type) -> Option<FloatSet> {
    non_finite_part(&Set::any(ty))
}

fn add<K: Ord>(map: &mut BTreeMap<K, FloatSet>, key: K, set: FloatSet) {
    map.entry(key).and_modify(|own| *own = own.join(&set)).or_insert(set);
}

impl Remains {
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty() && !self.anywhere
    }

    pub fn are_anywhere(&self) -> bool {
        self.anywhere
    }

    /// Whether two say the same of results, whatever they say of memory.
    pub fn has_same_results(&self, other: &Self) -> bool {
        (&self.returned, self.anywhere) == (&other.returned, other.anywhere)
    }

    pub fn absorb(&mut self, other: &Self) {
        self.anywhere |= other.anywhere;
        self.stored.extend(&other.stored);
        self.passed.extend(&other.passed);
        other.returned.iter().for_each(|(&key, &set)| add(&mut self.returned, key, set));
    }

    /// Lets some classes of memory hold any.
    pub fn add(&mut self, keys: Vec<MemberKey>) {
        self.stored.extend(keys);
    }

    /// Whether any may be left in scalars of a class, in memory that is kept apart in some way.
    pub fn may_be_in(&self, key: MemberKey, separation: Separation) -> bool {
        matches!(key.ty, Type::Float(_))
            && (self.anywhere || self.stored.iter().any(|&own| separation.may_inherit(own, key)))
    }

    /// Whether the program's own call through a pointer may give a root any as this argument.
    pub fn may_be_passed(&self, unknown: FunctionId, index: usize) -> bool {
        self.anywhere || self.passed.contains(&(unknown, index))
    }

    /// Whether some may now be left where none was found.
    pub fn outdates(&self, read: &RemainsRead) -> bool {
        read.iter().any(|(&(key, separation), &found)| !found && self.may_be_in(key, separation))
    }

    /// What the roots with the types of a function may give as one of their results.
    pub fn returned_like(
        &self,
        program: &Program,
        like: FunctionId,
        index: usize,
    ) -> impl Iterator<Item = FloatSet> {
        let types =
            |id: FunctionId| (&program.functions[id].parameters, &program.functions[id].results);
        let fitting = self
            .returned
            .iter()
            .filter(move |((id, at), _)| *at == index && types(*id) == types(like));
        let any = types(like).1.get(index).filter(|_| self.anywhere);
        fitting.map(|(_, &set)| set).chain(any.and_then(|&ty| all_non_finite(ty)))
    }
}

/// Writes to static memory that later calls may see.
#[derive(Debug, Default)]
pub(crate) struct Writes {
    pub objects: BTreeMap<ObjectId, Object<Set>>,
    pub havocked: bool,
    pub remains: Remains,
    /// What has been stored in allocations. It remains if one is handed out.
    allocated: Remains,
    /// What has been stored through the top pointer, which may lead to input memory of any class.
    through_top: Remains,
    /// Whether a stub that may keep it has been given an allocation.
    gives_allocation: bool,
    /// Whether any bits have been put into such memory, or into a local that outside code knows.
    fills_own: bool,
    /// Where those may come from: copies of these floats, and bytes from outside.
    copied: Remains,
    pub receives_bytes: bool,
    /// The globals whose address outside code has been given.
    pub handed_out: BTreeSet<GlobalId>,
    /// Whether it has been given memory that may hold the address of any global that is stored.
    pub hands_out_stored: bool,
}

impl Writes {
    /// Anything, anywhere.
    pub fn havoc() -> Self {
        Self { havocked: true, ..Self::default() }
    }

    /// All that a root which was not analysed may leave behind.
    pub fn of_any_root() -> Self {
        Self { remains: Remains { anywhere: true, ..Remains::default() }, ..Self::havoc() }
    }

    pub fn add(&mut self, id: ObjectId, mut update: WeakUpdate) {
        update.cause = Cause::Code;
        // Other memory means nothing in a later call.
        match &mut update.content {
            Content::Scalar(_, set) => *set = set.with_top_for(|id| !id.is_static()),
            Content::Filled(
                fill @ (Fill::Input(ObjectId::Behind(Origin::Argument(_), _))
                | Fill::Bytes(ObjectId::Behind(Origin::Argument(_), _))),
            ) => *fill = Fill::Any,
            Content::Filled(_) => {}
        }
        if id.is_static() {
            self.objects.entry(id).or_default().add_weak_update(update, None);
        }
    }

    /// Whether later calls can tell that it has happened.
    pub fn has_effect(&self) -> bool {
        self.havocked
            || self.hands_out_stored
            || !(self.objects.is_empty() && self.handed_out.is_empty())
            || self.remains != Remains::default()
    }

    /// Notes a value that is left in input memory.
    pub fn leave(&mut self, key: MemberKey, set: &Set) {
        self.remains.stored.extend(non_finite_part(set).map(|_| key));
    }

    /// Notes that an argument of a call through a pointer may be a float that no input is.
    pub fn pass(&mut self, unknown: FunctionId, index: usize) {
        self.remains.passed.insert((unknown, index));
    }

    /// Notes a value that is stored in an allocation.
    pub fn leave_in_heap(&mut self, set: &Set) {
        self.allocated.stored.extend(non_finite_part(set).map(|_| MemberKey::untyped(set.ty())));
    }

    /// Notes that any bits are put into the call's own memory. `is_given` says that outside code may have it.
    pub fn fill_own(&mut self, is_given: bool) {
        self.fills_own = true;
        self.gives_allocation |= is_given;
    }

    /// Notes that floats of a type are copied as any bits.
    pub fn copy(&mut self, ty: Type) {
        self.copied.stored.insert(MemberKey::untyped(ty));
    }

    /// Notes a value that is stored through the top pointer.
    pub fn leave_through_top(&mut self, set: &Set) {
        self.through_top.stored.extend(non_finite_part(set).map(|_| MemberKey::untyped(set.ty())));
    }

    /// Takes in what a root has stored there, if a caller may get to see it. An allocation that a
    /// static keeps may be handed out by any later call.
    pub fn end_root(&mut self, root: FunctionId, surroundings: &Surroundings) {
        if self.havocked {
            self.remains.absorb(&self.through_top);
        }
        let allocated = std::mem::take(&mut self.allocated);
        let keeps = |it: &Object<Set>| it.addresses(Set::clone).pointers().has(Target::Top);
        let is_kept = self.havocked || self.objects.values().any(keeps);
        if !(self.hands_out_stored || self.gives_allocation || is_kept) {
            return;
        }
        self.remains.absorb(&allocated);
        if self.fills_own {
            self.remains.absorb(&self.copied);
        }
        // Bytes are floats where the declaration of a pointer that may lead to them says so.
        if self.fills_own && self.receives_bytes {
            let Surroundings { regions, escapes, .. } = surroundings;
            self.remains.add(regions.floats_given(root));
            for &id in escapes.mutable.iter().filter(|_| is_kept) {
                self.remains.add(regions.floats_behind(regions.global(id)));
            }
            for &id in escapes.callbacks.iter().filter(|_| self.gives_allocation) {
                self.remains.add(regions.floats_taken(id));
            }
        }
    }

    /// Notes what a root returns.
    pub fn add_results(&mut self, root: FunctionId, results: &[Set]) {
        for (index, set) in results.iter().enumerate() {
            if let Set::Pointer(pointers) = set {
                self.hand_out(pointers);
            }
            non_finite_part(set)
                .into_iter()
                .for_each(|part| add(&mut self.remains.returned, (root, index), part));
        }
    }

    /// Notes pointers that outside code gets. What a local or an allocation holds is not followed.
    pub fn hand_out(&mut self, pointers: &Pointers) {
        self.hand_out_statics(pointers);
        self.hands_out_stored |= pointers
            .objects()
            .any(|(id, _)| matches!(id, ObjectId::Slot { .. } | ObjectId::Heap { .. }));
    }

    /// The same for pointers that come with all that they lead to.
    pub fn hand_out_statics(&mut self, pointers: &Pointers) {
        self.hands_out_stored |= pointers.has(Target::Top);
        for (id, _) in pointers.objects() {
            self.gives_allocation |= matches!(id, ObjectId::Heap { .. });
            if let ObjectId::Global(global) = id {
                self.handed_out.insert(global);
            }
        }
    }

    pub fn absorb(&mut self, other: &Writes) {
        self.havocked |= other.havocked;
        self.remains.absorb(&other.remains);
        self.allocated.absorb(&other.allocated);
        self.through_top.absorb(&other.through_top);
        self.gives_allocation |= other.gives_allocation;
        self.fills_own |= other.fills_own;
        self.copied.absorb(&other.copied);
        self.receives_bytes |= other.receives_bytes;
        self.handed_out.extend(&other.handed_out);
        self.hands_out_stored |= other.hands_out_stored;
        for (id, object) in &other.objects {
            object.weak_updates.iter().for_each(|update| self.add(*id, update.clone()));
        }
    }

    pub fn add_exit(&mut self, exit: &Exit) {
        self.havocked |= exit.havocked;
        for (id, object) in &exit.writes {
            let cells = object.cells.iter().cloned().map(WeakUpdate::from);
            cells
                .chain(object.weak_updates.iter().cloned())
                .for_each(|update| self.add(*id, update));
        }
    }
}
