//! What a changed static says of the others, as a flag does that is set together with a value.
//!
//! If a static no longer holds an initial value, some call of an entry has changed it. If every
//! call that may do so is certain to write another location too, that location holds something that a
//! call wrote, and not its initial value. This speaks of the times between calls.

use std::collections::{BTreeMap, BTreeSet};

use crate::sets::offsets::{Offsets, Overlap};
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::fill::{Access, Fill};
use crate::states::object::{Cell, Content, Object, WeakUpdate};
use crate::summary::Exit;

/// The bytes that a call is certain to write: each run of them, by object, start and end.
type Certain = Vec<(ObjectId, i64, i64)>;

/// A write that may change a static, and what is certain to be written in the same call.
#[derive(Clone, PartialEq)]
struct Change {
    offsets: Offsets,
    size: u64,
    certain: Certain,
}

/// All that has been written to the globals that start from known values. It only grows.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// What they hold after setup, above zeros.
    initial: BTreeMap<ObjectId, Object<Set>>,
    written: BTreeMap<ObjectId, Object<Set>>,
    changes: BTreeMap<ObjectId, Vec<Change>>,
}

impl History {
    pub fn new(initial: BTreeMap<ObjectId, Object<Set>>) -> Self {
        Self { initial, ..Self::default() }
    }

    /// Notes a write that may have happened, and tells whether that is news.
    pub fn add_write(
        &mut self,
        id: ObjectId,
        update: WeakUpdate,
        widening: Option<Widening>,
    ) -> bool {
        self.initial.contains_key(&id)
            && self.written.entry(id).or_default().add_weak_update(update, widening)
    }

    /// Notes which writes go together in one way to return, and gives the objects for which that
    /// is news. A havoc needs no note, since it leaves any bits in every location.
    pub fn add_exit(&mut self, exit: &Exit) -> BTreeSet<ObjectId> {
        let certain = self.certain_writes(exit);
        let mut changed = BTreeSet::new();
        for (id, object) in exit.writes.iter().filter(|(id, _)| self.initial.contains_key(id)) {
            let cells = object.cells.iter().cloned().map(WeakUpdate::from);
            for update in cells.chain(object.weak_updates.iter().cloned()) {
                let change =
                    Change { offsets: update.offsets, size: update.size, certain: certain.clone() };
                let is_known = self.changes.get(id).is_some_and(|known| known.contains(&change));
                if !is_known && !self.restores(*id, &update) {
                    self.changes.entry(*id).or_default().push(change);
                    changed.insert(*id);
                }
            }
        }
        changed
    }

    /// Whether the location of `flag` has been changed if it holds one of `values`.
    pub fn has_changed(&self, id: ObjectId, flag: Access, values: &Set) -> bool {
        self.initial_values(id, flag).is_some_and(|initial| initial.meet(values).is_empty())
    }

    /// What `access` finds in an object once `flag` has been changed; `None` if that tells nothing.
    pub fn read_after(
        &self,
        (flag_id, flag): (ObjectId, Access),
        id: ObjectId,
        access: Access,
    ) -> Option<Set> {
        let (start, end) = (access.offsets.low, access.offsets.high + access.size as i64);
        let covers = |change: &Change| {
            change.certain.iter().any(|&(own, from, to)| own == id && from <= start && end <= to)
        };
        let mut changes = (self.changes.get(&flag_id)?.iter()).filter(|change| {
            flag.offsets.overlap(flag.size, change.offsets, change.size) != Overlap::None
        });
        // Whether written input is finite depends on declarations, which the global invariant knows.
        let written = self.written.get(&id).filter(|object| !object.has_weak_input(access))?;
        changes.all(covers).then(|| written.read(access, Set::clone).0)
    }

    /// What a location holds after setup, if only the program has written it by then.
    pub fn initial_values(&self, id: ObjectId, access: Access) -> Option<Set> {
        let (found, reaches_zeros) = self.initial.get(&id)?.read(access, Set::clone);
        Some(if reaches_zeros { found.join(&Fill::Zero.read(access)) } else { found })
    }

    /// Whether a write puts back the one number that was there at first.
    fn restores(&self, id: ObjectId, update: &WeakUpdate) -> bool {
        let Content::Scalar(ty, set) = &update.content else { return false };
        let access =
            Access { offsets: update.offsets, ty: *ty, size: update.size, non_finite: true };
        set.as_number().is_some()
            && self
                .initial_values(id, access)
                .is_some_and(|initial| initial.as_number() == set.as_number())
    }

    fn certain_writes(&self, exit: &Exit) -> Certain {
        let mut runs = Certain::new();
        for (id, object) in exit.writes.iter().filter(|(id, _)| self.initial.contains_key(id)) {
            for cell @ &Cell { offset, .. } in &object.cells {
                match runs.last_mut() {
                    Some((last, _, end)) if (*last, *end) == (*id, offset) => *end = cell.end(),
                    _ => runs.push((*id, offset, cell.end())),
                }
            }
        }
        runs
    }
}
