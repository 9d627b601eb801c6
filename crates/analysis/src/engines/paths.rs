//! Rounds of symbolic execution, with the solver or with real roots.

use std::collections::BTreeMap;
use std::time::Duration;

use floatproof_program::{FunctionId, Goal};
use floatproof_prover::{Statics, guarded};
use floatproof_symbolic::{Budget, Exploration, Explorer, Method};
use rayon::prelude::*;

use super::engine::Engine;
use crate::InternalError;
use crate::context::Context;
use crate::ledger::Ledger;

const NANOSECONDS_PER_STEP: u64 = 12;
/// The steps for one goal at one root at first, and their growth once every goal has had them.
/// An exploration starts afresh each time.
const FIRST_ALLOWANCE: u64 = 300_000;
const GROWTH: u64 = 4;
/// The roots in one round, which keeps it short enough for the scheduler to learn from.
const BATCH: usize = 48;
/// The allowance of a goal on which more steps would change nothing.
const EXHAUSTED: u64 = u64::MAX;

pub(crate) struct Paths<'a, 'p> {
    context: &'a Context<'p>,
    explorer: Explorer<'a>,
    method: Method,
    allowance: u64,
    /// The allowance that each goal has had at each root.
    tried: BTreeMap<(FunctionId, Goal), u64>,
    /// For each root, the fewest queries that have stood between it and some proofs.
    queries_left: BTreeMap<FunctionId, usize>,
    has_advanced: bool,
}

impl<'a, 'p> Paths<'a, 'p> {
    pub fn new(context: &'a Context<'p>, statics: Statics<'a>, method: Method) -> Self {
        let explorer = Explorer::with_statics(statics);
        let (allowance, (tried, queries_left, has_advanced)) =
            (FIRST_ALLOWANCE, Default::default());
        Self { context, explorer, method, allowance, tried, queries_left, has_advanced }
    }

    /// The goals to try at each root with an allowance. A proof needs every root, so a goal starts
    /// at its first open root alone. Each root that is closed or bounded admits one more.
    fn tasks(&self, ledger: &Ledger, allowance: u64) -> Vec<(FunctionId, Vec<Goal>)> {
        let mut tasks: BTreeMap<FunctionId, Vec<Goal>> = BTreeMap::new();
        for (&goal, state) in ledger.states.iter().filter(|(_, it)| it.wants_proof()) {
            let had = |root| self.tried.get(&(root, goal)).copied().unwrap_or(0);
            let candidates = state.open_roots.iter().filter(|&&root| had(root) != EXHAUSTED);
            let next = candidates.take(1 + state.closed_roots + state.bounded_roots.len());
            let is_due = |root: &&FunctionId| had(**root) < allowance;
            let unblocked = |root: &&_| is_due(root) || state.bounded_roots.contains(root);
            for &root in next.take_while(unblocked).filter(is_due) {
                tasks.entry(root).or_default().push(goal);
            }
        }
        let in_order = ledger.roots.iter().filter_map(|root| tasks.remove_entry(root));
        in_order.take(BATCH).collect()
    }

    fn explore(&self, root: FunctionId, goals: &[Goal]) -> Exploration {
        let settings = self.context.settings;
        let budget = Budget {
            // Goals share their paths.
            steps: self.allowance.saturating_mul(goals.len().isqrt() as u64),
            loop_bound: settings.loop_bound,
            seed: settings.seed,
            stop: self.context.clock.engines_stop.clone(),
            deadline: None,
        };
        match self.method {
            Method::Solver => self.explorer.explore(root, goals, &budget),
            Method::Roots => self.explorer.try_roots(root, goals, &budget),
        }
    }
}

impl Engine for Paths<'_, '_> {
    fn has_advanced(&self) -> bool {
        self.has_advanced
    }

    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration> {
        let mut tasks = self.tasks(ledger, self.allowance);
        if tasks.is_empty() {
            self.allowance = self.allowance.checked_mul(GROWTH)?;
            tasks = self.tasks(ledger, self.allowance);
        }
        // Real roots find a witness soon or not at all.
        let has_had_enough = self.method == Method::Roots && self.allowance > FIRST_ALLOWANCE;
        if tasks.is_empty() || has_had_enough {
            return None;
        }
        let results: Vec<_> = (tasks.par_iter().with_max_len(1))
            .map(|(root, goals)| guarded(|| self.explore(*root, goals)))
            .collect();

        self.has_advanced = false;
        let (mut steps, mut proposals) = (0, Vec::new());
        for ((root, goals), result) in tasks.into_iter().zip(results) {
            let found = result.unwrap_or_else(|message| {
                ledger.errors.push(InternalError::EngineFailed(root, message));
                Exploration { complete: true, ..Exploration::default() }
            });
            let fewest = self.queries_left.entry(root).or_insert(usize::MAX);
            let is_nearer = (1..*fewest).contains(&found.queries_left);
            *fewest = if is_nearer { found.queries_left } else { *fewest };
            self.has_advanced |= is_nearer || !found.refuted.is_empty();
            let had = if found.complete { EXHAUSTED } else { self.allowance };
            self.tried.extend(goals.into_iter().map(|goal| ((root, goal), had)));
            found.refuted.into_iter().for_each(|goal| ledger.close(root, goal));
            found.bounded.into_iter().for_each(|goal| ledger.bound(root, goal));
            steps += found.steps;
            proposals.extend(found.witnesses);
        }
        self.context.confirm(ledger, proposals);
        Some(Duration::from_nanos(steps * NANOSECONDS_PER_STEP))
    }
}
