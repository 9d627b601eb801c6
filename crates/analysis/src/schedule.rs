//! Shares the budget among the engines, in favour of those that have lately decided the most.

use std::time::{Duration, Instant};

use floatproof_prover::Prover;

use crate::context::Context;
use crate::engines::{Engine, Method, Paths, Ranges, Search};
use crate::ledger::Ledger;
use crate::{Progress, Settings};

/// The budget without a deadline: a base, and more for each goal that the first pass leaves open.
const BASE_BUDGET: Duration = Duration::from_secs(3);
const BUDGET_PER_GOAL: Duration = Duration::from_millis(10);
/// An engine's weight is this, plus its rate of gains as a fraction of the best engine's.
const LEAST_WEIGHT: f64 = 0.3;
/// Paths cost much for each goal, so among this many open ones they get a lower weight.
const MANY_GOALS: usize = 300;
const LEAST_WEIGHT_OF_PATHS: f64 = 0.06;
/// Search starts this many seconds ahead for each open goal, since no proof of a fault can succeed.
const HEAD_START_PER_GOAL: f64 = 0.000_5;
/// The factor by which an engine's recent gains and seconds decay at each of its rounds.
const DECAY: f64 = 0.5;

/// An engine and its recent gains.
struct Slot<'a> {
    name: &'static str,
    engine: Box<dyn Engine + 'a>,
    least_weight: f64,
    /// Its seconds so far, each divided by its weight at the time. The lowest goes next.
    charged: f64,
    recent_gains: f64,
    recent_seconds: f64,
}

impl<'a> Slot<'a> {
    fn new(name: &'static str, engine: impl Engine + 'a, least_weight: f64, charged: f64) -> Self {
        Self {
            name,
            engine: Box::new(engine),
            least_weight,
            charged,
            recent_gains: 0.0,
            recent_seconds: 0.0,
        }
    }

    fn rate(&self) -> f64 {
        self.recent_gains / self.recent_seconds.max(1e-6)
    }
}

/// The engines that are switched on, unless nothing is open.
fn slots<'a>(context: &'a Context, prover: &'a mut Prover, ledger: &Ledger) -> Vec<Slot<'a>> {
    let (on, open) = (context.settings.engines, ledger.open_count());
    if open == 0 || context.clock.engines_must_stop() {
        return Vec::new();
    }
    let search = on.search.then(|| Search::new(context, ledger)).flatten();
    let mut slots =
        Vec::from_iter(search.map(|search| Slot::new("search", search, LEAST_WEIGHT, 0.0)));
    let head_start = HEAD_START_PER_GOAL * open as f64;
    let weight = if open < MANY_GOALS { LEAST_WEIGHT } else { LEAST_WEIGHT_OF_PATHS };
    let methods =
        [(on.symbolic, "symbolic", Method::Solver), (on.real_roots, "roots", Method::RealRoots)];
    let paths = methods.into_iter().filter(|&(on, ..)| on).map(|(_, name, method)| {
        Slot::new(name, Paths::new(context, prover.statics(), method), weight, head_start)
    });
    let paths: Vec<Slot> = paths.collect();
    if on.deep_ranges {
        slots.push(Slot::new(
            "deep-ranges",
            Ranges::new(context.clock, prover),
            LEAST_WEIGHT,
            head_start,
        ));
    }
    slots.extend(paths);
    slots
}

/// The budget for the goals that are open.
pub(crate) fn default_budget(settings: &Settings, ledger: &Ledger) -> Duration {
    (BASE_BUDGET + BUDGET_PER_GOAL * ledger.open_count() as u32).mul_f64(settings.effort)
}

/// How much of a budget was used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    pub total: Duration,
    /// Up to the end of the last round that decided a goal.
    pub usefully: Duration,
}

/// Runs rounds until no engine has work left, or the budget is spent.
pub(crate) fn run(
    context: &Context,
    prover: &mut Prover,
    ledger: &mut Ledger,
    budget: Duration,
    progress: &(dyn Fn(Progress) + Sync),
) -> Spent {
    let settings = context.settings;
    progress(ledger.progress("survey"));
    let mut spent = Spent::default();
    let mut slots = slots(context, prover, ledger);
    while !context.clock.engines_must_stop() && spent.total < budget {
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
        let seconds =
            if settings.deadline.is_some() { start.elapsed() } else { counted }.as_secs_f64();
        spent.total += counted;
        if ledger.gains > gains {
            spent.usefully = spent.total;
        }
        let own = &mut slots[next];
        own.recent_gains = own.recent_gains * DECAY + (ledger.gains - gains) as f64;
        own.recent_seconds = own.recent_seconds * DECAY + seconds;
        let best = slots.iter().map(Slot::rate).fold(f64::MIN_POSITIVE, f64::max);
        slots[next].charged += seconds / (slots[next].least_weight + slots[next].rate() / best);
        progress(ledger.progress(slots[next].name));
    }
    spent
}
