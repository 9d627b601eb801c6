//! Relations that hold wherever their atoms have a value.
//!
//! Each is about atoms that were made for one point of the analysis, so a state that knows them has
//! passed that point. That is why no state stores them, and no join has to compare them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_range::Interval;

use crate::algebra::polynomial::Rewriting;
use crate::algebra::recurrence::Recurrence;

/// The states of a recurrence, and a box that holds them.
#[derive(Debug)]
pub(crate) struct Orbit {
    pub recurrence: Recurrence,
    pub bounds: Vec<Interval>,
}

#[derive(Debug)]
pub(crate) struct Facts<A> {
    /// What the leaves of some joins equal on both sides.
    pub definitions: BTreeMap<A, Rewriting<A>>,
    /// Distinct atoms, and the sum of their squares.
    pub norms: Vec<(Vec<A>, Interval)>,
    /// Atoms that are variables of one state of an orbit, with their indices.
    pub orbits: Vec<(BTreeMap<A, usize>, Rc<Orbit>)>,
    /// The steps that their use has taken, and that have not been charged yet.
    pub steps: Cell<u64>,
}

impl<A> Default for Facts<A> {
    fn default() -> Self {
        Self {
            definitions: BTreeMap::new(),
            norms: Vec::new(),
            orbits: Vec::new(),
            steps: Cell::new(0),
        }
    }
}

impl<A> Facts<A> {
    pub fn charge(&self, steps: u64) {
        self.steps.set(self.steps.get() + steps);
    }
}
