//! The goals of one exploration, and what has been found for them.

use floatproof_program::{FunctionId, Goal, Input};
use floatproof_solver::{Limits, Options};

use crate::budget::{Budget, Meter};
use crate::explorer::Explorer;
use crate::reach::{GoalSet, Reach};
use crate::solving::Method;

/// Every thread may be in the solver at once, and a larger circuit is hardly ever decided.
const MOST_GATES: usize = 300_000;

/// What the traversals of one exploration share.
pub(crate) struct Campaign<'e> {
    pub explorer: &'e Explorer<'e>,
    pub entry: FunctionId,
    pub options: Options,
    pub method: Method,
    /// In rising order.
    pub goals: Vec<Goal>,
    pub reach: Reach,
    /// The goals that the interpreter has met.
    pub met: GoalSet,
    pub witnesses: Vec<(Goal, Input)>,
    pub meter: Meter,
}

impl<'e> Campaign<'e> {
    pub fn new(
        explorer: &'e Explorer<'e>,
        entry: FunctionId,
        goals: &[Goal],
        method: Method,
        budget: &Budget,
    ) -> Self {
        let mut goals = goals.to_vec();
        goals.sort_unstable();
        goals.dedup();
        let stop = Some(budget.stop.clone());
        Self {
            explorer,
            entry,
            options: Options { seed: budget.seed, most_gates: MOST_GATES, ..Options::default() },
            method,
            reach: Reach::new(&explorer.statics, entry, &goals),
            goals,
            met: GoalSet::default(),
            witnesses: Vec::new(),
            meter: Meter::new(Limits {
                steps: Some(budget.steps),
                deadline: budget.deadline,
                stop,
                memory: None,
            }),
        }
    }
}
