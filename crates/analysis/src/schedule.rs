//! Shares the budget among the engines, in favour of those that have lately decided the most.

use std::time::{Duration, Instant};

use floatproof_prover::Prover;

use crate::Progress;
use crate::engines::{Engine, Method, Paths, Ranges, Search, Workshop};
use crate::ledger::Ledger;

/// The budget without a deadline: a base, and more for each goal that the survey leaves open.
const BASE_BUDGET: Duration = Duration::from_secs(3);
const BUDGET_PER_GOAL: Duration = Duration::from_millis(10);
/// The weight of an engine that gains nothing, beside 1 more for the one that gains fastest.
const LEAST_WEIGHT: f64 = 0.3;
/// How much of an engine's record is kept from one of its rounds to the next.
const MEMORY: f64 = 0.5;

/// An engine and its record.
struct Slot<'a> {
    engine: Box<dyn Engine + 'a>,
    /// Its seconds so far, each divided by its weight at the time. The lowest goes next.
    charged: f64,
    recent_gains: f64,
    recent_seconds: f64,
}

impl Slot<'_> {
    fn rate(&self) -> f64 {
        self.recent_gains / self.recent_seconds.max(1e-6)
    }
}

/// Runs rounds until no engine has work left, or the budget is spent.
pub(crate) fn run<'a, 'p>(
    workshop: &'a Workshop<'p>,
    prover: &'a mut Prover,
    ledger: &mut Ledger,
    progress: &(dyn Fn(Progress) + Sync),
) {
    let settings = workshop.settings;
    let mut budget = BASE_BUDGET + BUDGET_PER_GOAL * ledger.open_count() as u32;
    let mut engines: Vec<Box<dyn Engine + 'a>> = Vec::new();
    if settings.engines.search
        && ledger.open_count() > 0
        && !workshop.clock.engines_must_stop()
        && let Some(search) = Search::new(workshop, ledger)
    {
        engines.push(Box::new(search));
    }
    let methods =
        [(settings.engines.symbolic, Method::Solver), (settings.engines.roots, Method::Roots)];
    let methods = methods.into_iter().filter(|&(on, _)| on && ledger.open_count() > 0);
    let paths: Vec<Paths> =
        methods.map(|(_, it)| Paths::new(workshop, prover.statics(), it)).collect();
    if settings.engines.deep_ranges {
        engines.push(Box::new(Ranges::new(workshop.clock, prover)));
    }
    engines.extend(paths.into_iter().map(|paths| Box::new(paths) as Box<dyn Engine>));
    let slot = |engine| Slot { engine, charged: 0.0, recent_gains: 0.0, recent_seconds: 0.0 };
    let mut slots: Vec<Slot> = engines.into_iter().map(slot).collect();
    while !workshop.clock.engines_must_stop() && !budget.is_zero() {
        progress(ledger.progress());
        let Some(next) =
            (0..slots.len()).min_by(|&a, &b| slots[a].charged.total_cmp(&slots[b].charged))
        else {
            break;
        };
        let (start, gains) = (Instant::now(), ledger.gains);
        let Some(counted) = slots[next].engine.round(ledger) else {
            slots.remove(next);
            continue;
        };
        // Without a deadline nothing may depend on the clock.
        let seconds = if settings.deadline.is_some() {
            start.elapsed().as_secs_f64()
        } else {
            budget = budget.saturating_sub(counted);
            counted.as_secs_f64()
        };
        let own = &mut slots[next];
        own.recent_gains = own.recent_gains * MEMORY + (ledger.gains - gains) as f64;
        own.recent_seconds = own.recent_seconds * MEMORY + seconds;
        let best = slots.iter().map(Slot::rate).fold(f64::MIN_POSITIVE, f64::max);
        slots[next].charged += seconds / (LEAST_WEIGHT + slots[next].rate() / best);
    }
    progress(ledger.progress());
}
