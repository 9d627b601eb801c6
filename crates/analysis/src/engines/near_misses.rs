//! Attempts to replace blunt witnesses by near misses, which search makes between its rounds.

use std::collections::BTreeMap;

use floatproof_program::{FunctionId, Goal, Input, Operation, Program};
use floatproof_prover::guarded;
use floatproof_search::{Compiled, NearMissSearch};
use rayon::prelude::*;

use crate::context::Context;
use crate::ledger::Ledger;
use crate::{InternalError, Merit};

/// The steps of each attempt from one witness.
const ATTEMPTS: [u64; 3] = [300_000, 1_500_000, 6_000_000];
/// The steps of all attempts together: a base, and more for each goal.
const BASE_STEPS: u64 = 80_000_000;
const STEPS_PER_GOAL: u64 = 600_000;
/// From how many entries one goal is tried. A helper that fails bluntly when it is called directly
/// may fail by rounding when another entry calls it.
const MOST_ENTRIES: usize = 4;

/// A witness to start from.
struct Start {
    witness: Input,
    attempts: usize,
}

#[derive(Default)]
pub(super) struct NearMisses {
    starts: BTreeMap<Goal, BTreeMap<FunctionId, Start>>,
    /// Whether an entry rounds at more than one operation.
    rounds_twice: BTreeMap<FunctionId, bool>,
    spent: u64,
}

impl NearMisses {
    /// Whether it would use a witness of a goal from this entry.
    pub fn wants_start(&self, ledger: &Ledger, goal: Goal, entry: FunctionId) -> bool {
        let is_blunt = |merit: Merit| merit.wants_near_miss(goal) && !merit.near_miss;
        ledger.states.get(&goal).and_then(|state| state.merit()).is_some_and(is_blunt)
            && (self.starts.get(&goal))
                .is_some_and(|starts| starts.len() < MOST_ENTRIES && !starts.contains_key(&entry))
    }

    /// Keeps an input that meets a goal, if it is the first realistic one from its entry.
    pub fn offer(&mut self, program: &Program, goal: Goal, input: &Input) {
        let Some(entry) = input.calls.last().map(|call| call.function) else { return };
        if Merit::at_most(program, goal, input).near_miss {
            let starts = self.starts.entry(goal).or_default();
            if starts.len() < MOST_ENTRIES && !starts.contains_key(&entry) {
                let rounds_twice =
                    *self.rounds_twice.entry(entry).or_insert_with(|| rounds_twice(program, entry));
                let attempts = if rounds_twice { 0 } else { ATTEMPTS.len() };
                starts.insert(entry, Start { witness: input.clone(), attempts });
            }
        }
    }

    /// Makes the attempts that are next, for about `steps`. Returns what they took, or `None` if
    /// there is none left.
    pub fn round(
        &mut self,
        context: &Context<'_>,
        compiled: &Compiled<'_>,
        ledger: &mut Ledger,
        steps: u64,
    ) -> Option<u64> {
        let tasks = self.next_tasks(&context.project.program, ledger, steps);
        if tasks.is_empty() {
            return None;
        }
        let attempt = |&(number, goal, entry): &(usize, Goal, FunctionId)| {
            let known = ledger.states[&goal].merit();
            let search = NearMissSearch {
                goal,
                witness: &self.starts[&goal][&entry].witness,
                plain_only: known.is_some_and(|it| it.near_miss),
                seed: context.settings.seed.wrapping_add(number as u64),
                steps: ATTEMPTS[number],
                judge: &|input| context.judge(goal, input, |merit| known < Some(merit)),
                stop: &context.clock.engines_stop,
            };
            (goal, entry, guarded(|| search.run(compiled)))
        };
        let results: Vec<_> = tasks.par_iter().with_max_len(1).map(attempt).collect();
        let (mut spent, mut proposals) = (0, Vec::new());
        for (goal, entry, result) in results {
            match result {
                Ok((found, steps)) => {
                    spent += steps;
                    proposals.extend(found.map(|input| (goal, input)));
                }
                Err(message) => ledger.errors.push(InternalError::EngineFailed(entry, message)),
            }
        }
        context.confirm(ledger, proposals);
        self.spent += spent;
        Some(spent)
    }

    /// The number, the goal and the entry of the attempts that fit into `steps`, the cheapest first.
    fn next_tasks(
        &mut self,
        program: &Program,
        ledger: &Ledger,
        steps: u64,
    ) -> Vec<(usize, Goal, FunctionId)> {
        let mut tasks = Vec::new();
        for (&goal, state) in &ledger.states {
            let Some(finding) = &state.finding else { continue };
            if finding.merit.wants_near_miss(goal) {
                self.offer(program, goal, &finding.input);
                let starts = self.starts.get(&goal).into_iter().flatten();
                let open = starts.filter(|(_, start)| start.attempts < ATTEMPTS.len());
                tasks.extend(open.map(|(&entry, start)| (start.attempts, goal, entry)));
            }
        }
        tasks.sort();
        let total = BASE_STEPS + STEPS_PER_GOAL * self.starts.len() as u64;
        let mut left = steps.min(total.saturating_sub(self.spent));
        tasks.retain(|&(number, goal, entry)| {
            let start = self.starts.get_mut(&goal).and_then(|it| it.get_mut(&entry));
            let Some(start) = start.filter(|_| left > 0) else { return false };
            start.attempts += 1;
            left = left.saturating_sub(ATTEMPTS[number]);
            true
        });
        tasks
    }
}

/// One operation on inputs does in floats what it does in exact arithmetic, so it has no near miss.
fn rounds_twice(program: &Program, entry: FunctionId) -> bool {
    let sites = program.reach([entry]).sites(program).into_iter();
    sites.filter(|&id| !matches!(program.sites[id].operation, Operation::Int(_))).nth(1).is_some()
}
