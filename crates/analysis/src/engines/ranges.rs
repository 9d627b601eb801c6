//! Rounds of the deeper range analysis.

use std::collections::BTreeSet;
use std::time::Duration;

use floatproof_program::{FunctionId, Goal};
use floatproof_prover::{Prover, guarded};
use rayon::prelude::*;

use super::engine::Engine;
use crate::InternalError;
use crate::clock::Clock;
use crate::ledger::Ledger;

pub(crate) const NANOSECONDS_PER_RANGE_STEP: u64 = 250;
/// The steps that a goal may have had at one root after the first round.
const FIRST_ALLOWANCE: u64 = 1_000;
/// A round with fewer steps than this always runs to its end.
const LEAST_CUT_ROUND: u64 = 2_000_000;
/// Only the newest hints for a root are kept.
const MOST_HINTS: usize = 256;

pub(crate) struct Ranges<'a, 'p> {
    clock: &'a Clock,
    prover: &'a mut Prover<'p>,
    allowance: u64,
    failed: BTreeSet<FunctionId>,
    /// Whether the last round ruled out some goal at some root.
    has_closed: bool,
}

impl<'a, 'p> Ranges<'a, 'p> {
    pub fn new(clock: &'a Clock, prover: &'a mut Prover<'p>) -> Self {
        Self {
            clock,
            prover,
            allowance: FIRST_ALLOWANCE,
            failed: BTreeSet::new(),
            has_closed: false,
        }
    }

    /// Enters those of some goals that are no longer open at a root.
    fn close(&mut self, ledger: &mut Ledger, root: FunctionId, goals: &BTreeSet<Goal>) {
        for &goal in goals.difference(&self.prover.open_goals(root)) {
            ledger.close(root, goal);
            self.has_closed = true;
        }
    }

    /// Seeks invariants of the statics that open roots read, and returns the steps; `None` if all
    /// have been tried.
    fn induce(&mut self, ledger: &mut Ledger) -> Option<u64> {
        let wanted = ledger.states.values().filter(|state| state.wants_proof());
        let roots: BTreeSet<FunctionId> = wanted.flat_map(|it| &it.open_roots).copied().collect();
        let (packs, clock) = ((self.allowance / FIRST_ALLOWANCE) as usize, self.clock);
        let open: Vec<_> = roots.iter().map(|&root| (root, self.prover.open_goals(root))).collect();
        let (steps, failures) = self.prover.induce(&roots, packs, &|| clock.engines_must_stop())?;
        for (root, goals) in open {
            self.close(ledger, root, &goals);
        }
        let errors = failures.into_iter().map(|(root, why)| InternalError::EngineFailed(root, why));
        ledger.errors.extend(errors);
        Some(steps)
    }

    /// Works on the frontier once, and returns the steps; `None` if all of it has had its allowance.
    fn deepen_frontier(&mut self, ledger: &mut Ledger) -> Option<u64> {
        let (prover, allowance, clock) = (&*self.prover, self.allowance, self.clock);
        let frontier = ledger.frontier(|root, goal| {
            !self.failed.contains(&root)
                && prover.effort(root, goal).is_some_and(|steps| steps < allowance)
        });
        if frontier.is_empty() || clock.engines_must_stop() {
            return None;
        }
        let results: Vec<_> = frontier
            .par_iter()
            .with_max_len(1)
            .map(|(root, goals)| {
                guarded(|| prover.deepen(*root, goals, allowance, &|| clock.engines_must_stop()))
            })
            .collect();
        let mut steps = 0;
        for ((root, goals), result) in frontier.into_iter().zip(results) {
            match result {
                Ok(mut deepened) => {
                    // Search takes none for a root that it has left.
                    let hints = ledger.hints.entry(root).or_default();
                    hints.append(&mut deepened.hints);
                    hints.drain(..hints.len().saturating_sub(MOST_HINTS));
                    steps += deepened.steps;
                    self.prover.accept(deepened);
                    self.close(ledger, root, &goals);
                }
                Err(message) => {
                    self.failed.insert(root);
                    ledger.errors.push(InternalError::EngineFailed(root, message));
                }
            }
        }
        Some(steps)
    }
}

impl Engine for Ranges<'_, '_> {
    fn has_advanced(&self) -> bool {
        self.has_closed
    }

    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration> {
        self.has_closed = false;
        let induced = self.induce(ledger);
        let can_deepen =
            |root, goal| !self.failed.contains(&root) && self.prover.effort(root, goal).is_some();
        if induced.is_none() && ledger.frontier(can_deepen).is_empty() {
            return None;
        }
        // Where runs are long, a round ends early, so that the scheduler keeps to its budget.
        let most = self.allowance.saturating_mul(ledger.open_count() as u64);
        let mut steps = induced.unwrap_or(0);
        loop {
            let Some(spent) = self.deepen_frontier(ledger) else {
                self.allowance = self.allowance.saturating_mul(2);
                break;
            };
            steps += spent;
            if steps > most.max(LEAST_CUT_ROUND) {
                break;
            }
        }
        Some(Duration::from_nanos(steps * NANOSECONDS_PER_RANGE_STEP))
    }
}
