//! The question whether one path can meet one goal.

use std::rc::Rc;

use floatproof_solver::Model;

use crate::abstraction::Refinements;
use crate::raises::Condition;
use crate::state::State;

pub(super) struct Query<'p> {
    pub goal: usize,
    pub state: State<'p>,
    /// After a spurious model the relaxed condition is replaced by the necessary one, and after
    /// another by the sufficient one.
    pub condition: Condition,
    /// Its abstractions that may still be unsatisfiable.
    pub abstractions: Vec<Refinements>,
    pub hint: Rc<Model>,
    pub steps: u64,
}
