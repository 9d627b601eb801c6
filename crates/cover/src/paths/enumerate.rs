//! All paths up to the loop bound.
//!
//! The prefixes form a binary tree. A test shows one whole branch of it to be feasible, and each
//! side that it did not take becomes an open prefix, as in generational search (Godefroid, Levin
//! and Molnar, "Automated Whitebox Fuzz Testing", 2008). The shortest go to the solver first, so
//! that an infeasible prefix is found once, for all its extensions.

use std::collections::BTreeMap;

use floatproof_analysis::OpenReason;
use floatproof_program::FunctionId;
use rayon::prelude::*;

use super::automaton::{Automaton, StateSet};
use super::solve::{Attempt, PathSolver, PathTest};
use crate::ledger::Ledger;
use crate::suite::Fact;
use crate::time::{must_stop, part_of};
use crate::{Objective, Path, Progress, Reason, Request, TestEnding, Verdict};

/// The solver's steps for a prefix at each try. A step takes about 10 ns.
const STEPS: [u64; 4] = [5_000_000, 100_000_000, 1_000_000_000, 20_000_000_000];
/// Without a deadline: how many prefixes are tried, and the steps of all tries that fail.
const MAX_PREFIXES: usize = 4_000;
const MAX_FAILED_STEPS: u64 = 6_000_000_000;
/// With a deadline, this many objectives and open prefixes still end the run, to bound memory.
const MAX_OBJECTIVES: usize = 300_000;
/// Prefixes that are solved side by side. It must not depend on the number of threads.
const BATCH: usize = 32;

/// A prefix that no test is known to follow.
struct OpenPrefix {
    states: StateSet,
    /// A test that follows all of it but the last letter.
    hint: Option<usize>,
}

/// The number of tries so far, the length, the entry and the letters: the order of work.
type Key = (usize, usize, FunctionId, Vec<bool>);

/// A prefix to work on, after so many tries.
type Task = (usize, Path, OpenPrefix);

struct Tree<'w, 'p> {
    ledger: &'w mut Ledger<'p>,
    automaton: Automaton<'p>,
    open: BTreeMap<Key, OpenPrefix>,
    /// The letters of the tests that the engines found for branches, and the best test for each.
    seeds: BTreeMap<(FunctionId, Vec<bool>), usize>,
    decided: usize,
    /// How many prefixes have been tried, and the steps of all tries that have failed.
    prefixes: usize,
    failed_steps: u64,
}

pub(crate) fn cover_all(
    ledger: &mut Ledger<'_>,
    request: &Request,
    progress: &(dyn Fn(Progress) + Sync),
) {
    // The rest of the time is for boundaries, and for choosing among the tests.
    let settings = part_of(ledger.settings, if request.boundary { 0.85 } else { 0.97 });
    let solver = PathSolver::new(ledger.project, ledger.rules, &settings, request);
    let automaton = Automaton::new(ledger.project, settings.loop_bound);
    let seeds = seeds(ledger);
    let mut tree = Tree {
        ledger,
        automaton,
        open: BTreeMap::new(),
        seeds,
        decided: 0,
        prefixes: 0,
        failed_steps: 0,
    };
    for &entry in &tree.ledger.rules.entries {
        let states = tree.automaton.start(entry);
        tree.open.insert((0, 0, entry, Vec::new()), OpenPrefix { states, hint: None });
    }
    while !must_stop(&settings) && tree.decided + tree.open.len() < MAX_OBJECTIVES {
        progress(Progress { decided: tree.decided, total: tree.decided + tree.open.len() });
        let batch = tree.next_batch();
        if batch.is_empty() {
            break;
        }
        let attempts = batch.par_iter().map(|(tries, path, open)| {
            let ledger = &*tree.ledger;
            if tree.seed_for(path).is_some() || must_stop(&settings) {
                return None;
            }
            let hint = open.hint.map(|test| &ledger.suite.tests[test].input);
            Some(solver.attempt(&ledger.runner, path, hint, Some(STEPS[*tries])))
        });
        for (attempt, task) in attempts.collect::<Vec<_>>().into_iter().zip(batch) {
            tree.record(task, attempt);
        }
    }
    for ((tries, _, entry, letters), open) in std::mem::take(&mut tree.open) {
        let reason = if tries == 0 { Reason::Unexplored } else { Reason::Open(OpenReason::Budget) };
        tree.set_verdict(open.states.path(entry, letters), Verdict::Unknown(reason));
    }
}

fn seeds(ledger: &Ledger<'_>) -> BTreeMap<(FunctionId, Vec<bool>), usize> {
    let tests = ledger.suite.tests.par_iter().enumerate();
    let traced =
        tests.filter(|(_, test)| test.ending < TestEnding::Breaks).filter_map(|(index, test)| {
            let letters =
                PathTest::run(ledger.project, &ledger.runner, test.input.clone())?.letters;
            Some(((test.input.calls.last()?.function, letters), index))
        });
    traced.collect::<Vec<_>>().into_iter().collect()
}

impl Tree<'_, '_> {
    /// Takes the next open prefixes, as far as the budget goes.
    fn next_batch(&mut self) -> Vec<Task> {
        let mut batch = Vec::new();
        let mut worst_case = self.failed_steps;
        while let Some(next) = self.open.first_entry().filter(|_| batch.len() < BATCH) {
            let tries = next.key().0;
            worst_case += STEPS.get(tries).unwrap_or(&0);
            let is_spent = self.prefixes >= MAX_PREFIXES || worst_case > MAX_FAILED_STEPS;
            if tries == STEPS.len() || self.ledger.settings.deadline.is_none() && is_spent {
                break;
            }
            self.prefixes += usize::from(tries == 0);
            let ((_, _, entry, letters), open) = next.remove_entry();
            batch.push((tries, open.states.path(entry, letters), open));
        }
        batch
    }

    /// Records the result for a prefix; `None` if the solver was not asked.
    fn record(&mut self, (tries, path, open): Task, attempt: Option<Attempt>) {
        let key = |tries| (tries, path.letters.0.len(), path.entry, path.letters.0.clone());
        match attempt {
            Some(Attempt::Met(PathTest { test, letters })) => {
                let test = self.ledger.suite.add(test, []);
                self.descend(&path, open.states, test, &letters);
            }
            Some(Attempt::Unmet(Verdict::Unknown(Reason::Open(OpenReason::Budget)))) => {
                self.failed_steps += STEPS[tries];
                self.open.insert(key(tries + 1), open);
            }
            Some(Attempt::Unmet(verdict)) => self.set_verdict(path, verdict),
            None => match self.seed_for(&path) {
                Some((letters, test)) => self.descend(&path, open.states, test, &letters),
                None => drop(self.open.insert(key(tries), open)),
            },
        }
    }

    fn seed_for(&self, path: &Path) -> Option<(Vec<bool>, usize)> {
        let ((entry, letters), &test) =
            self.seeds.range((path.entry, path.letters.0.clone())..).next()?;
        (*entry == path.entry && letters.starts_with(&path.letters.0))
            .then(|| (letters.clone(), test))
    }

    fn set_verdict(&mut self, path: Path, verdict: Verdict) {
        self.decided += 1;
        self.ledger.open.insert(Objective::Path(path), verdict);
    }

    /// Follows a test on from the prefix that it was found for.
    fn descend(&mut self, prefix: &Path, mut states: StateSet, test: usize, letters: &[bool]) {
        let mut length = prefix.letters.0.len();
        while length < letters.len() && states.goes_on() && !states.is_beyond_bound() {
            self.branch_off(prefix.entry, &letters[..length], &states, !letters[length], test);
            states = self.automaton.step(&states, letters[length]);
            length += 1;
        }
        let has_ended = length == letters.len();
        if has_ended && states.goes_on() && !states.is_beyond_bound() {
            // It left by a way that has no letter, such as a callee's `exit`; others may go on.
            for letter in [true, false] {
                self.branch_off(prefix.entry, letters, &states, letter, test);
            }
        }
        let ends_well = self.ledger.suite.tests[test].ending < TestEnding::Breaks;
        let path = states.path(prefix.entry, letters[..length].to_vec());
        let complete = has_ended && (path.complete || ends_well);
        self.decided += 1;
        self.ledger
            .suite
            .claim(Objective::Path(Path { complete, ..path }), vec![vec![Fact::Is(test)]]);
    }

    fn branch_off(
        &mut self,
        entry: FunctionId,
        letters: &[bool],
        from: &StateSet,
        letter: bool,
        hint: usize,
    ) {
        let (states, letters) = (self.automaton.step(from, letter), [letters, &[letter]].concat());
        self.open
            .insert((0, letters.len(), entry, letters), OpenPrefix { states, hint: Some(hint) });
    }
}
