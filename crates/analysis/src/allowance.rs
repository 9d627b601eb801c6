//! How long the engines may work in all, and how long each may go on without progress.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::Settings;
use crate::ledger::Ledger;

/// The budget without a deadline: a base, and more for each goal that the first pass leaves open.
const BASE_BUDGET: Duration = Duration::from_secs(3);
const BUDGET_PER_GOAL: Duration = Duration::from_millis(10);
/// So many open goals earn an engine as much patience as one more open root does.
const GOALS_PER_ROOT: f64 = 40.0;
/// With a deadline, each engine may spend at least this part of the time without progress.
const PATIENCE_OF_TIME: f64 = 0.1;

/// Limits on the steps of the engines, as the time that those typically take on one core.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// For all engines together.
    pub budget: Duration,
    /// A factor on the patience of each engine.
    effort: f64,
    least_patience: Duration,
}

impl Allowance {
    /// That for the goals which are open. With a deadline, the clock takes the budget's place.
    pub fn of(settings: &Settings, ledger: &Ledger, time_left: Option<Duration>) -> Self {
        let steps = BASE_BUDGET + BUDGET_PER_GOAL * ledger.open_count() as u32;
        Self {
            budget: time_left.map_or(steps.mul_f64(settings.effort), |_| Duration::MAX),
            effort: settings.effort,
            least_patience: time_left.unwrap_or_default().mul_f64(PATIENCE_OF_TIME),
        }
    }

    /// The same with a part of the patience.
    pub fn less_patient(self, part: f64) -> Self {
        Self {
            effort: self.effort * part,
            least_patience: self.least_patience.mul_f64(part),
            ..self
        }
    }

    pub fn with_budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// What an engine may spend without progress on the goals that are open now, given what it may
    /// on one goal at one root.
    pub fn patience(self, ledger: &Ledger) -> impl Fn(Duration) -> Duration + use<> {
        let open = ledger.states.values().filter(|state| state.is_open());
        let roots = BTreeSet::from_iter(open.clone().map(|state| state.open_roots[0]));
        let size = roots.len().max(1) as f64 + open.count() as f64 / GOALS_PER_ROOT;
        move |least| least.mul_f64(size * self.effort).max(self.least_patience)
    }
}
