//! One task on one root: a first pass, a refinement or a query.

use floatproof_program::{FunctionId, Goal};
use rustc_hash::FxHashSet;

use crate::calls::budget::{Budget, Cancel};
use crate::calls::cache::SummaryCache;
use crate::calls::observations::Observations;
use crate::calls::ranges::Ranges;
use crate::calls::recursion::Recursion;
use crate::calls::shared::Shared;
use crate::precision::Precision;

/// Some goals, and the functions that lead to them.
pub(crate) struct Watched {
    /// In rising order.
    pub goals: Vec<Goal>,
    pub functions: FxHashSet<FunctionId>,
}

/// Which alarms a job reports.
pub(crate) struct Reporting {
    /// Whether it analyses a setup function, in which sites raise nothing.
    pub in_setup: bool,
    /// The only goals that get alarms, and case splits to refute them; `None` watches all.
    pub watched: Option<Watched>,
    /// Whether alarms may be left to other entries.
    pub delegates: bool,
}

pub(crate) struct Job<'a> {
    pub shared: &'a Shared<'a>,
    pub precision: Precision,
    pub reporting: Reporting,
    pub budget: Budget<'a>,
    pub cache: SummaryCache,
    pub recursion: Recursion,
    pub observations: Observations,
    /// `None` unless the values are to be recorded.
    pub ranges: Option<Ranges>,
}

impl<'a> Job<'a> {
    pub fn new(shared: &'a Shared<'a>, precision: Precision, stop: Cancel<'a>) -> Self {
        Self {
            shared,
            precision,
            reporting: Reporting { in_setup: false, watched: None, delegates: true },
            budget: Budget::new(precision.full_precision_steps, stop),
            cache: SummaryCache::default(),
            recursion: Recursion::default(),
            observations: Observations::default(),
            ranges: None,
        }
    }

    /// Reports only these goals from now on; they are given in rising order.
    pub fn watch(&mut self, goals: &[Goal]) {
        if self.reporting.watched.as_ref().is_some_and(|old| old.goals == goals) {
            return;
        }
        self.cache.forget_alarms();
        let functions = self.shared.calls.leading_to(goals);
        self.reporting.watched = Some(Watched { goals: goals.to_vec(), functions });
    }
}
