//! Rounds of guided search.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use floatproof_environment::is_searched;
use floatproof_program::{FunctionId, Goal, Input};
use floatproof_prover::guarded;
use floatproof_search::{Interest, Searcher};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::near_misses::NearMisses;
use crate::InternalError;
use crate::context::Context;
use crate::ledger::{GoalState, Ledger};

const NANOSECONDS_PER_STEP: u64 = 4;
/// The mean steps for an entry in the first round, and their growth from round to round.
const FIRST_SLICE: f64 = 300_000.0;
const GROWTH: f64 = 1.6;
/// The part of a round that is shared equally; the rest goes by energy.
const EQUAL_PART: f64 = 0.15;
/// A new witness is offered to so many entries before and after its own. Neighbours in the source
/// tend to be variants of one function.
const NEIGHBOURS: usize = 2;
/// Once everything is decided, the search for better witnesses ends at a slice of this size.
const LAST_SLICE_FOR_BETTER: f64 = 8_000_000.0;
/// The search for blunt witnesses from further entries always ends at this one.
const LAST_SLICE_FOR_STARTS: f64 = 3_000_000.0;
const MANY_ENTRIES: usize = 64;
/// Near misses get this fraction of the steps of each round, and these once no other work is left.
const NEAR_MISS_DIVISOR: u64 = 4;
const NEAR_MISS_ROUND: u64 = 20_000_000;

pub(crate) struct Search<'a, 'p> {
    context: &'a Context<'p>,
    searchers: Vec<(FunctionId, Searcher<'a>)>,
    slice: f64,
    near_misses: NearMisses,
}

impl<'a, 'p> Search<'a, 'p> {
    /// `None` if the program cannot be compiled.
    pub fn new(context: &'a Context<'p>, ledger: &Ledger) -> Option<Self> {
        let compiled = context.compiled()?;
        let entries =
            context.rules.entries.iter().filter(|entry| ledger.callee_entries.contains_key(entry));
        let entries = entries.filter(|&&entry| {
            is_searched(&context.project.program, entry) && context.callable().contains(&entry)
        });
        let searchers =
            entries.map(|&entry| (entry, Searcher::new(compiled, entry, context.settings.seed)));
        Some(Self {
            context,
            searchers: searchers.collect(),
            slice: FIRST_SLICE,
            near_misses: NearMisses::default(),
        })
    }

    /// Fuzzes for a part of a first round, which finds only what is easiest.
    pub fn glance(self, part: f64, ledger: &mut Ledger) {
        Self { slice: self.slice * part, ..self }.fuzz(ledger);
    }

    /// Adds each new witness to the corpus of its entry, its entry's driver and its neighbours.
    fn seed_neighbours(&mut self, findings: Vec<(Goal, Input)>) {
        let mut seen = HashSet::new();
        for (_, input) in findings.iter().filter(|(_, input)| seen.insert(input)) {
            let entry = input.calls.last().map(|call| call.function);
            let drivers = &self.context.project.program.callers.drivers;
            for (id, searcher) in &mut self.searchers {
                if drivers.get(id).is_some_and(|it| Some(it.target) == entry) {
                    searcher.add_seed(input);
                }
            }
            let Some(own) = self.searchers.iter().position(|(it, _)| Some(*it) == entry) else {
                continue;
            };
            let near = self.searchers.iter_mut().take(own + NEIGHBOURS + 1);
            near.skip(own.saturating_sub(NEIGHBOURS)).for_each(|(_, it)| it.add_seed(input));
        }
    }

    fn take_hints(&mut self, ledger: &mut Ledger) {
        for (entry, searcher) in &mut self.searchers {
            for hint in ledger.hints.remove(entry).into_iter().flatten() {
                searcher.add_hint(hint.bounds);
                searcher.add_seed(&hint.point);
            }
        }
    }
}

impl Engine for Search<'_, '_> {
    fn has_advanced(&self) -> bool {
        self.searchers.iter().any(|(_, searcher)| searcher.has_advanced())
    }

    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration> {
        let fuzzed = self.fuzz(ledger);
        let share = fuzzed.map_or(NEAR_MISS_ROUND, |steps| 1 + steps / NEAR_MISS_DIVISOR);
        let sought = self.near_misses.round(self.context, self.context.compiled()?, ledger, share);
        let steps = fuzzed.into_iter().chain(sought).reduce(|a, b| a + b)?;
        Some(Duration::from_nanos(steps * NANOSECONDS_PER_STEP))
    }
}

impl Search<'_, '_> {
    /// Gives each searcher a slice, and returns their steps. `None` if they have no work left.
    fn fuzz(&mut self, ledger: &mut Ledger) -> Option<u64> {
        let seeks_starts = self.slice <= LAST_SLICE_FOR_STARTS;
        let wanted = ledger.states.values().filter(|state| state.wants_witness());
        let busy: BTreeSet<FunctionId> =
            wanted.flat_map(|state| &state.open_roots).copied().collect();
        // A witness cannot start at a callback, so any entry that may call it has to look there.
        let entries: BTreeSet<_> = self.context.rules.entries.iter().copied().collect();
        let callbacks: Vec<FunctionId> = busy.difference(&entries).copied().collect();
        let is_blunt = |&(&goal, state): &(&Goal, &GoalState)| {
            seeks_starts && state.merit().is_some_and(|merit| merit.wants_near_miss(goal))
        };
        let blunt = ledger.states.iter().filter(is_blunt).flat_map(|(_, it)| &it.open_roots);
        let near: BTreeSet<FunctionId> = blunt.chain(&busy).copied().collect();
        self.searchers.retain(|(entry, searcher)| {
            let mut callees = ledger.callee_entries.get(entry).into_iter().flatten();
            busy.contains(entry)
                || !callbacks.is_empty() && searcher.energy() > 0.0
                || seeks_starts && (near.contains(entry) || callees.any(|it| near.contains(it)))
        });
        let has_open_goal =
            ledger.states.values().any(|state| state.is_open() && state.wants_witness());
        if self.searchers.is_empty() || !has_open_goal && self.slice > LAST_SLICE_FOR_BETTER {
            return None;
        }
        self.take_hints(ledger);

        let energies = self.searchers.iter().map(|(_, searcher)| searcher.energy());
        // Idle ones take no part of a round, so they leave none to the others.
        let energies = Vec::from_iter(energies.filter(|&it| it > 0.0));
        let mean_energy = energies.iter().sum::<f64>() / energies.len().max(1) as f64;
        let (slice, stop, known) = (self.slice, &self.context.clock.engines_stop, &*ledger);
        let near_misses = &self.near_misses;
        // Searchers ask about every goal in reach, and most of those are done with.
        let is_wanted = |(goal, state): &(&Goal, &GoalState)| {
            state.wants_witness() || state.merit().is_some_and(|it| it.wants_near_miss(**goal))
        };
        let states: FxHashMap<&Goal, &GoalState> = known.states.iter().filter(is_wanted).collect();
        // The native build uses one core, and among many entries some witness is sure to need it.
        let (context, is_large) = (self.context, self.searchers.len() > MANY_ENTRIES);
        let search_all = || -> Vec<_> {
            (self.searchers.par_iter_mut().with_max_len(1))
                .map(|(entry, searcher)| {
                    let energy =
                        if mean_energy > 0.0 { searcher.energy() / mean_energy } else { 1.0 };
                    let steps = slice * (EQUAL_PART + (1.0 - EQUAL_PART) * energy);
                    (
                        *entry,
                        guarded(|| {
                            let interest = |goal| match states.get(&goal) {
                                Some(state) if state.wants_witness() => {
                                    interest(known, *entry, &callbacks, state)
                                }
                                Some(state)
                                    if seeks_starts
                                        && near_misses.wants_start(known, goal, *entry)
                                        && may_meet(known, *entry, state) =>
                                {
                                    Interest::Extreme
                                }
                                _ => Interest::Done,
                            };
                            searcher.search(&interest, steps as u64, stop)
                        }),
                    )
                })
                .collect()
        };
        let (_, results) = rayon::join(|| is_large.then(|| context.runner()), search_all);

        let (mut steps, mut proposals) = (0, Vec::new());
        for (entry, result) in results {
            match result {
                Ok(found) => {
                    steps += found.steps;
                    proposals.extend(found.hits.into_iter().map(|hit| (hit.goal, hit.input)));
                }
                Err(message) => {
                    self.searchers.retain(|(other, _)| *other != entry);
                    ledger.errors.push(InternalError::EngineFailed(entry, message));
                }
            }
        }
        for (goal, input) in &proposals {
            self.near_misses.offer(&self.context.project.program, *goal, input);
        }
        let findings = self.context.confirm(ledger, proposals);
        self.seed_neighbours(findings);
        self.slice *= GROWTH;
        Some(steps)
    }
}

/// An entry aims only at the goals that are open at it. A goal that is open at a callee is easier
/// to reach from there. Proved goals are watched, so that a false proof is noticed.
fn interest(
    ledger: &Ledger,
    entry: FunctionId,
    callbacks: &[FunctionId],
    state: &GoalState,
) -> Interest {
    let is_own = |root: &FunctionId| *root == entry || callbacks.contains(root);
    match (state.merit(), state.open_roots.iter().any(is_own)) {
        (None, true) => Interest::Open,
        (None, false) => Interest::Watch,
        // An entry that calls a forged witness's own may be a real caller of it.
        (Some(merit), _) if !merit.unforged && may_meet(ledger, entry, state) => Interest::Forged,
        (Some(merit), true) if !merit.unforged => Interest::Forged,
        (Some(_), true) => Interest::Extreme,
        // A long run may call other entries too.
        (Some(_), false) => Interest::Watch,
    }
}

/// Whether a goal is open at an entry, or at one that it calls.
fn may_meet(ledger: &Ledger, entry: FunctionId, state: &GoalState) -> bool {
    let callees = ledger.callee_entries.get(&entry);
    state
        .open_roots
        .iter()
        .any(|root| *root == entry || callees.is_some_and(|it| it.contains(root)))
}
