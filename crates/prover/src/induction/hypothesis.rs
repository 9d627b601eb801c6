//! What a call is analysed from in the search for an invariant of static memory, and what it gives.

use std::collections::BTreeSet;
use std::rc::Rc;

use floatproof_program::Goal;

use crate::graph::NodeId;
use crate::induction::search::{Bounds, Invariant};
use crate::induction::step::Step;
use crate::sets::set::Set;
use crate::states::location::Location;

/// What is assumed of some statics.
#[derive(Clone)]
pub(crate) struct Hypothesis {
    pub cells: Vec<Location>,
    /// What each is known to hold between calls.
    pub known: Vec<Set>,
    pub guess: Bounds,
    /// An invariant that has been proved already.
    pub proved: Option<Invariant>,
    /// What the call starts from, if that is the initial state and none of the guess.
    pub initial: Option<Vec<Set>>,
    pub may_cut: bool,
}

/// What a call does under a hypothesis.
#[derive(Default)]
pub(crate) struct Observed {
    pub steps: Vec<Step>,
    pub alarms: BTreeSet<Goal>,
    /// Whether it rests on the guess at the head of a loop.
    pub has_cut: bool,
}

/// One call while it is analysed.
pub(crate) struct Observer {
    pub hypothesis: Hypothesis,
    pub observed: Observed,
    /// The nodes of observed states. Each has a leaf of its own, so a state that knows them all has
    /// come from there.
    pub states: Vec<Rc<[NodeId]>>,
    /// The leaves of the initial state, if the call starts from that.
    pub initial: Option<Vec<NodeId>>,
    /// Whether other calls may have seen a state that is not among the steps.
    pub has_missed: bool,
}
