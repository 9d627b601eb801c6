//! Writes to input memory, which other input pointers and globals may overlap.
//!
//! Each write is also made weakly wherever the environment says that it may land. Most can be left
//! out: input memory already holds any finite number, and its reads allow for the infinities and NaN
//! that any run leaves there. So the write of a float matters only where the state knows better.

use std::rc::Rc;

use floatproof_environment::{Access, Landing, Region, Regions, Separation, Written};
use floatproof_program::Type;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Analyser;
use crate::sets::offsets::{Offsets, Overlap};
use crate::sets::pointer::{ObjectId, Origin, Pointers, Target};
use crate::sets::set::Set;
use crate::states::fill::{self, Fill};
use crate::states::object::{Cause, Cell, Content, WeakUpdate};
use crate::states::state::State;
use crate::summary::ArgumentMask;

/// What the environment has said of writes so far.
#[derive(Default)]
pub(super) struct Landings {
    /// What each access to an object may change.
    written: FxHashMap<(ObjectId, Access), Rc<Written>>,
    /// Where that may be in each object.
    places: FxHashMap<Rc<Written>, FxHashMap<ObjectId, Vec<Landing>>>,
}

/// Which objects a write may change, beyond what their bases allow for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    /// Those that the state knows something of, and the globals that are no input.
    Known,
    /// Also the other globals, and all input memory.
    All,
}

impl Analyser<'_, '_> {
    pub(super) fn separation(&self, id: ObjectId) -> Separation {
        let surroundings = &self.global_invariant.surroundings;
        match (id, self.entry()) {
            (ObjectId::Argument(index), Some(root)) => {
                surroundings.parameter_separation(root, index as usize, true)
            }
            (ObjectId::Behind(Origin::Argument(index), _), Some(root)) => {
                surroundings.parameter_separation(root, index as usize, false)
            }
            (ObjectId::Argument(index), None) if !self.context.overlapping.contains(index) => {
                Separation::Exclusive
            }
            (ObjectId::Argument(_) | ObjectId::Behind(Origin::Argument(_), _), None) => {
                Separation::Open
            }
            _ => self.global_invariant.separation(id),
        }
    }

    /// Whether outside code may write an object that is not static.
    pub(super) fn is_outside_argument(&self, id: ObjectId) -> bool {
        match id {
            ObjectId::Argument(index) if self.entry().is_none() => {
                self.context.outside.contains(index)
            }
            _ => !id.is_static() && self.separation(id) != Separation::Exclusive,
        }
    }

    /// For the memory behind the arguments of a call: which outside code may write, and which may
    /// overlap other memory. What is listed as separate overlaps only what is not.
    pub(super) fn sharing_of(&self, pointees: &[Pointers]) -> (ArgumentMask, ArgumentMask) {
        let is_any = |test: &dyn Fn(ObjectId) -> bool| {
            pointees
                .iter()
                .map(|pointers| pointers.objects().any(|(id, _)| test(id)))
                .collect::<ArgumentMask>()
        };
        let has_open = !is_any(&|id| self.separation(id) == Separation::Open).is_empty();
        let overlapping = is_any(&|id| match self.separation(id) {
            Separation::Exclusive => false,
            Separation::ListedParameter | Separation::ListedStatic => has_open,
            Separation::Global | Separation::OpenStatic | Separation::Open => true,
        });
        (is_any(&|id| self.is_outside_argument(id)), overlapping)
    }

    /// Whether other pointers or later calls may see a write to an object.
    pub(super) fn is_shared(&self, state: &State, id: ObjectId) -> bool {
        matches!(id, ObjectId::Argument(_) | ObjectId::Behind(..) | ObjectId::Heap { .. })
            || self.global_invariant.is_outside(id)
            || state.memory.is_published(id)
    }

    /// Outside code may have put the address of a published object into any pointer that it gives or
    /// can write. It cannot have changed the arguments of the call in progress.
    fn may_overlap(&self, state: &State, a: ObjectId, b: ObjectId) -> bool {
        let may_lead_to = |pointee: ObjectId, own: ObjectId| {
            matches!(pointee, ObjectId::Behind(..))
                && state.memory.is_published(own)
                && self.separation(pointee).may_overlap(Separation::Global)
        };
        self.separation(a).may_overlap(self.separation(b)) || may_lead_to(a, b) || may_lead_to(b, a)
    }

    /// Allows for what a write to a [shared](Self::is_shared) object does beyond that object.
    pub(super) fn write_shared(&mut self, state: &mut State, id: ObjectId, update: &WeakUpdate) {
        self.note_remains(state, id, update);
        let separation = self.separation(id);
        if separation == Separation::Exclusive && !state.memory.is_published(id) {
            return;
        }
        let table = &self.global_invariant.surroundings.regions;
        let key = (id, access_of(update));
        let written = self.landings.written.get(&key).cloned();
        let written = written.unwrap_or_else(|| table.written(&self.regions_of(id), key.1).into());
        self.landings.written.insert(key, written.clone());
        if separation.may_overlap(Separation::Global) && self.global_invariant.has_outside_globals()
        {
            self.job.observations.may_write_globals = true;
        }
        let mut known = self.landings.places.remove(&written).unwrap_or_default();
        for other in self.candidates(state, self.spread(&written, update)) {
            // The name of one block does not overlap itself, but that of a class of blocks may.
            let is_other = other != id || matches!(id, ObjectId::Behind(..));
            if !is_other || !self.may_overlap(state, id, other) {
                continue;
            }
            let landings = known
                .entry(other)
                .or_insert_with(|| table.landings_among(&written, &self.regions_of(other)));
            for &landing in landings.iter() {
                self.graph.steps += 1;
                let landed = WeakUpdate { cause: Cause::Overlap, ..self.left_by(update, landing) };
                self.land(state, other, landed);
            }
        }
        self.landings.places.insert(written, known);
    }

    pub(super) fn regions_of(&self, id: ObjectId) -> SmallVec<[Region; 2]> {
        self.global_invariant.declarations().of(id, Some(self.context.function)).regions()
    }

    fn spread(&self, written: &Written, update: &WeakUpdate) -> Spread {
        let table = &self.global_invariant.surroundings.regions;
        let landings = table.landings_among(written, &[Region::default()]);
        let spread = |landing| match landing {
            Landing::Scalars(Type::Float(_), _) => Spread::Known,
            _ if self.is_like_input(&self.left_by(update, landing)) => Spread::Known,
            _ => Spread::All,
        };
        landings.into_iter().map(spread).max().unwrap_or(Spread::Known)
    }

    fn is_like_input(&self, update: &WeakUpdate) -> bool {
        match &update.content {
            Content::Filled(fill) => matches!(fill, Fill::Input(_)),
            // Whatever an input pointer leads to may overlap such an object.
            Content::Scalar(_, Set::Pointer(pointers)) => {
                pointers.iter().all(|(target, _)| match target {
                    Target::Object(id) => !matches!(
                        self.separation(id),
                        Separation::Exclusive | Separation::ListedParameter
                    ),
                    // An input may be any function whose address has been stored.
                    Target::Null | Target::Function(_) => true,
                    _ => false,
                })
            }
            Content::Scalar(ty, set) => Set::input_number(*ty, self.rules.non_finite).includes(set),
        }
    }

    fn candidates(&self, state: &State, spread: Spread) -> Vec<ObjectId> {
        let recent = state.memory.recent.iter().map(|it| self.set(state, it.address).pointers());
        let mut found = Vec::from_iter(recent.flat_map(|it| it.objects().map(|(id, _)| id)));
        let with_cells = state.memory.objects.iter().filter(|(_, it)| !it.cells.is_empty());
        found.extend(with_cells.map(|(id, _)| *id).chain(self.global_invariant.owned_outside()));
        found.extend(state.memory.numbered.iter().filter(|id| !id.is_static()));
        let function = self.context.function;
        let within =
            self.job.shared.globals_within(function).iter().map(|&id| ObjectId::Global(id));
        // A global that may hold any bits has nothing to gain, and its pointers lead anywhere.
        let within = within.take_while(|_| !self.global_invariant.is_havocked);
        let globals = within.filter(|&id| self.global_invariant.is_outside(id));
        if spread == Spread::All {
            let parameters = (0..).zip(&self.program.functions[function].parameters);
            let pointers =
                parameters.filter(|&(_, &ty)| ty == Type::Pointer && self.entry().is_some());
            for root in pointers.map(|(index, _)| ObjectId::Argument(index)).chain(globals) {
                found.push(root);
                found.extend(self.objects_behind(root));
            }
            found.extend(self.objects_behind(ObjectId::Integers));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The objects that the input pointers in one lead to, directly or not.
    fn objects_behind(&self, root: ObjectId) -> impl Iterator<Item = ObjectId> {
        let (table, region) =
            (&self.global_invariant.surroundings.regions, self.regions_of(root)[0]);
        let exists = move |&depth: &u8| {
            region.source_type.is_none()
                || depth == Regions::LEVELS
                || !table.at_depth(region, depth).is_empty()
        };
        let levels = std::iter::successors(Some(root.behind()), |it| Some(it.behind()));
        (0..=Regions::LEVELS).take_while(exists).zip(levels).map(|(_, id)| id)
    }

    /// What a write leaves where it lands.
    fn left_by(&self, update: &WeakUpdate, landing: Landing) -> WeakUpdate {
        let Landing::Scalars(ty, starts) = landing else {
            return WeakUpdate::everywhere(match &update.content {
                Content::Filled(fill @ (Fill::Input(_) | Fill::Bytes(_) | Fill::Any)) => *fill,
                Content::Scalar(Type::Pointer, _) => Fill::Any,
                Content::Filled(_) | Content::Scalar(..) => Fill::Uninitialised,
            });
        };
        let (size, non_finite) = (self.size(ty), self.rules.non_finite);
        let set = match &update.content {
            Content::Scalar(own, set) if *own == ty => set.clone(),
            Content::Scalar(..) => Set::any(ty),
            Content::Filled(Fill::Input(_)) if ty == Type::Pointer => {
                return WeakUpdate::new(starts.into(), size, update.content.clone());
            }
            Content::Filled(fill) => {
                fill.read(fill::Access { offsets: Offsets::ZERO, ty, size, non_finite })
            }
        };
        WeakUpdate::new(starts.into(), size, Content::Scalar(ty, set))
    }

    /// Makes a weak update that an object may get from another, as far as it adds anything.
    pub(super) fn land(&mut self, state: &mut State, id: ObjectId, update: WeakUpdate) {
        // A callee's argument gets it again in the caller, which knows the memory under it.
        let is_callers = matches!(id, ObjectId::Argument(_)) && self.entry().is_none();
        let is_owned =
            matches!(id, ObjectId::Global(it) if self.global_invariant.surroundings.is_owned(it));
        // Reads of input memory allow for the floats that any run leaves there.
        let is_left =
            matches!(update.content, Content::Scalar(Type::Float(_), _)) && self.inherits(id);
        if !is_callers && (is_owned || !is_left && !self.is_like_input(&update)) {
            return self.update_object(state, id, update);
        }
        self.forget_recent(state, id, update.offsets, update.size);
        let is_hit = |cell: &Cell<_>| {
            Offsets::at(cell.offset).overlap(cell.size, update.offsets, update.size)
                != Overlap::None
        };
        if state.memory.object(id).is_some_and(|object| object.cells.iter().any(is_hit)) {
            let cells = &mut state.memory.object_mut(id).cells;
            cells.retain(|cell| cell.written || !is_hit(cell));
            if cells.iter().any(is_hit) {
                self.update_object(state, id, update);
            }
        }
    }
}

pub(super) fn access_of(update: &WeakUpdate) -> Access {
    Access { starts: update.offsets.into(), size: update.size, ty: update.content.ty() }
}
