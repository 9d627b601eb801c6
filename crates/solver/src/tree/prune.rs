//! The deductions that look at the whole problem. Each runs less often while it keeps failing to prune.

use crate::limits::Meter;
use crate::options::Options;
use crate::propagate::{Conflict, Propagator};
use crate::relax::{Expansion, Relaxation};
use crate::term::Terms;

/// The most sweeps of one propagation. Beyond a few, splitting prunes more than further sweeps do.
pub(super) const SWEEPS: u32 = 4;

struct Backoff {
    failures: u32,
    wait: u32,
    /// How many failures lengthen the wait by one.
    patience: u32,
    longest_wait: u32,
}

impl Backoff {
    /// For a test that succeeds ever more often as the boxes shrink.
    const GENTLE: Backoff = Backoff { failures: 0, wait: 0, patience: 32, longest_wait: 8 };
    /// For a test that succeeds early or not at all.
    const STEEP: Backoff = Backoff { failures: 0, wait: 0, patience: 4, longest_wait: 64 };

    /// Runs the test if its wait is over.
    fn attempt(&mut self, test: impl FnOnce() -> Result<(), Conflict>) -> Result<(), Conflict> {
        self.wait = self.wait.saturating_sub(1);
        if self.wait > 0 {
            return Ok(());
        }
        let result = test();
        self.failures = if result.is_err() { 0 } else { self.failures.saturating_add(1) };
        self.wait = (self.failures / self.patience).min(self.longest_wait);
        result
    }
}

pub(crate) struct Pruner<'a> {
    options: &'a Options,
    pub relaxation: Relaxation,
    /// Built when it is first needed.
    expansion: Option<Expansion>,
    cycle_backoff: Backoff,
    monotone_backoff: Backoff,
    expansion_backoff: Backoff,
    relaxation_backoff: Backoff,
}

impl<'a> Pruner<'a> {
    pub fn new(terms: &Terms, options: &'a Options) -> Pruner<'a> {
        Pruner {
            options,
            relaxation: Relaxation::new(terms),
            expansion: None,
            cycle_backoff: Backoff::GENTLE,
            monotone_backoff: Backoff::STEEP,
            expansion_backoff: Backoff::STEEP,
            relaxation_backoff: Backoff::GENTLE,
        }
    }

    /// A Boolean decision may have closed a cycle of comparisons.
    pub fn expect_cycles(&mut self) {
        self.cycle_backoff.wait = 0;
    }

    /// The relaxation deserves a fresh chance in a new region.
    pub fn expect_relaxation(&mut self) {
        self.relaxation_backoff = Backoff::GENTLE;
    }

    /// Narrows the domains, or refutes them. What serves only to refute is left out unless `proving`.
    pub fn run(
        &mut self,
        propagator: &mut Propagator,
        proving: bool,
        meter: &mut Meter,
    ) -> Result<(), Conflict> {
        let terms = &propagator.problem.terms;
        self.relaxation.point.clear();
        self.cycle_backoff.attempt(|| propagator.refute_cycles(meter))?;
        if proving {
            self.monotone_backoff.attempt(|| order_operands(propagator, meter))?;
        }
        if self.options.relaxation {
            self.relaxation_backoff.attempt(|| {
                meter.statistics.relaxations += 1;
                self.relaxation
                    .run(propagator, meter)
                    .and_then(|()| propagator.propagate(SWEEPS, meter))
                    .inspect_err(|_| meter.statistics.relaxation_refutations += 1)
            })?;
        }
        if self.options.relaxation && proving {
            self.expansion_backoff.attempt(|| {
                self.expansion
                    .get_or_insert_with(|| Expansion::new(terms, meter))
                    .run(propagator, meter)?;
                propagator.propagate(SWEEPS, meter)
            })?;
        }
        propagator.propagate(SWEEPS, meter)
    }
}

/// The sign of one difference can order the operands of the next, so this takes a few rounds.
fn order_operands(propagator: &mut Propagator, meter: &mut Meter) -> Result<(), Conflict> {
    for _ in 0..SWEEPS {
        if !propagator.order_operands(meter)? {
            break;
        }
        propagator.propagate(SWEEPS, meter)?;
    }
    Ok(())
}
