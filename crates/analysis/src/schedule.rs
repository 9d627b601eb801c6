//! Shares the budget among the engines, in favour of those that have lately decided the most.
//!
//! An engine rests once it has gone without progress for its patience, plus a multiple of the
//! effort that led to its last progress. The run ends when all rest.

use std::time::{Duration, Instant};

use floatproof_prover::Prover;
use floatproof_symbolic::Method;

use crate::Progress;
use crate::allowance::Allowance;
use crate::context::Context;
use crate::engines::{Engine, Paths, Ranges, Search};
use crate::ledger::Ledger;

/// What each engine may spend without progress on one goal at one root. Its last round may overrun
/// that, by most with paths, whose rounds grow fastest.
const PATIENCE_OF_SEARCH: Duration = Duration::from_millis(150);
const PATIENCE_OF_RANGES: Duration = Duration::from_millis(100);
const PATIENCE_OF_PATHS: Duration = Duration::from_millis(40);
/// An engine may also spend this multiple of the effort that led to its last progress.
const STRETCH: u32 = 4;
/// A round that takes no steps still counts as this, so that such rounds end.
const LEAST_ROUND: Duration = Duration::from_micros(500);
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
    /// What it may spend without progress on one goal at one root.
    patience: Duration,
    /// Its steps in all, and up to the end of its last round with progress.
    spent: Duration,
    spent_usefully: Duration,
}

impl<'a> Slot<'a> {
    fn new(name: &'static str, engine: impl Engine + 'a, patience: Duration) -> Self {
        Self {
            name,
            engine: Box::new(engine),
            least_weight: LEAST_WEIGHT,
            charged: 0.0,
            recent_gains: 0.0,
            recent_seconds: 0.0,
            patience,
            spent: Duration::ZERO,
            spent_usefully: Duration::ZERO,
        }
    }

    fn rests(&self, patience: Duration) -> bool {
        self.spent - self.spent_usefully >= patience + self.spent_usefully * STRETCH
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
        Vec::from_iter(search.map(|search| Slot::new("search", search, PATIENCE_OF_SEARCH)));
    let head_start = HEAD_START_PER_GOAL * open as f64;
    let weight = if open < MANY_GOALS { LEAST_WEIGHT } else { LEAST_WEIGHT_OF_PATHS };
    let methods =
        [(on.symbolic, "symbolic", Method::Solver), (on.real_roots, "roots", Method::Roots)];
    let paths = methods.into_iter().filter(|&(on, ..)| on).map(|(_, name, method)| {
        let slot =
            Slot::new(name, Paths::new(context, prover.statics(), method), PATIENCE_OF_PATHS);
        Slot { least_weight: weight, charged: head_start, ..slot }
    });
    let paths: Vec<Slot> = paths.collect();
    if on.deep_ranges {
        let slot = Slot::new("deep-ranges", Ranges::new(context.clock, prover), PATIENCE_OF_RANGES);
        slots.push(Slot { charged: head_start, ..slot });
    }
    slots.extend(paths);
    slots
}

/// How much of a budget was used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    pub total: Duration,
    /// Up to the end of the last round that decided a goal.
    pub usefully: Duration,
}

/// Runs rounds until every engine rests or has no work left, or the budget is spent.
pub(crate) fn run(
    context: &Context,
    prover: &mut Prover,
    ledger: &mut Ledger,
    allowance: &dyn Fn(&Ledger) -> Allowance,
    progress: &(dyn Fn(Progress) + Sync),
) -> Spent {
    let settings = context.settings;
    progress(ledger.progress("first-pass"));
    let mut spent = Spent::default();
    let mut slots = slots(context, prover, ledger);
    loop {
        let allowance = allowance(ledger);
        if context.clock.engines_must_stop() || spent.total >= allowance.budget {
            break;
        }
        let patience = allowance.patience(ledger);
        let awake = (0..slots.len()).filter(|&at| !slots[at].rests(patience(slots[at].patience)));
        let Some(next) = awake.min_by(|&a, &b| slots[a].charged.total_cmp(&slots[b].charged))
        else {
            break;
        };
        let (start, gains) = (Instant::now(), ledger.gains);
        let Some(counted) = slots[next].engine.round(ledger) else {
            slots.remove(next);
            continue;
        };
        let counted = counted.max(LEAST_ROUND);
        // Without a deadline nothing may depend on the clock.
        let seconds =
            if settings.deadline.is_some() { start.elapsed() } else { counted }.as_secs_f64();
        spent.total += counted;
        if ledger.gains > gains {
            spent.usefully = spent.total;
        }
        let own = &mut slots[next];
        own.spent += counted;
        if ledger.gains > gains || own.engine.has_advanced() {
            own.spent_usefully = own.spent;
        }
        own.recent_gains = own.recent_gains * DECAY + (ledger.gains - gains) as f64;
        own.recent_seconds = own.recent_seconds * DECAY + seconds;
        let best = slots.iter().map(Slot::rate).fold(f64::MIN_POSITIVE, f64::max);
        slots[next].charged += seconds / (slots[next].least_weight + slots[next].rate() / best);
        progress(ledger.progress(slots[next].name));
    }
    spent
}
