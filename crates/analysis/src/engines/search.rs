//! Rounds of guided search.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use floatproof_program::{FunctionId, Goal, Input};
use floatproof_prover::guarded;
use floatproof_search::{Interest, Searcher};
use rayon::prelude::*;

use super::{Engine, Workshop};
use crate::InternalError;
use crate::ledger::Ledger;

const NANOSECONDS_PER_STEP: u64 = 4;
/// The mean steps for an entry in the first round, and their growth from round to round.
const FIRST_SLICE: f64 = 300_000.0;
const GROWTH: f64 = 1.6;
/// The part of a round that is shared equally; the rest goes by appetite.
const EQUAL_PART: f64 = 0.15;
/// A new witness is offered to so many entries before and after its own. Neighbours in the source
/// tend to be variants of one function.
const NEIGHBOURS: usize = 2;
/// Once everything is decided, the search for ordinary witnesses ends at a slice of this size.
const LAST_SLICE_FOR_ORDINARY: f64 = 8_000_000.0;

pub(crate) struct Search<'a, 'p> {
    workshop: &'a Workshop<'p>,
    searchers: Vec<(FunctionId, Searcher<'a>)>,
    slice: f64,
}

impl<'a, 'p> Search<'a, 'p> {
    /// `None` if the program cannot be compiled.
    pub fn new(workshop: &'a Workshop<'p>, ledger: &Ledger) -> Option<Self> {
        let compiled = workshop.compiled()?;
        let entries =
            workshop.rules.entries.iter().filter(|entry| ledger.deputies.contains_key(entry));
        let searchers =
            entries.map(|&entry| (entry, Searcher::new(compiled, entry, workshop.settings.seed)));
        Some(Self { workshop, searchers: searchers.collect(), slice: FIRST_SLICE })
    }

    fn share(&mut self, findings: Vec<(Goal, Input)>) {
        let mut seen = HashSet::new();
        for (_, input) in findings.iter().filter(|(_, input)| seen.insert(input)) {
            let entry = input.calls.last().map(|call| call.function);
            let Some(own) = self.searchers.iter().position(|(it, _)| Some(*it) == entry) else {
                continue;
            };
            let near = self.searchers.iter_mut().take(own + NEIGHBOURS + 1);
            near.skip(own.saturating_sub(NEIGHBOURS)).for_each(|(_, it)| it.add_seed(input));
        }
    }

    fn take_leads(&mut self, ledger: &mut Ledger) {
        for (entry, searcher) in &mut self.searchers {
            for lead in ledger.leads.remove(entry).into_iter().flatten() {
                searcher.add_hint(lead.bounds);
                searcher.add_seed(&lead.point);
            }
        }
    }
}

impl Engine for Search<'_, '_> {
    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration> {
        let wanted = ledger.accounts.values().filter(|account| account.wants_witness(true));
        let busy: BTreeSet<FunctionId> =
            wanted.flat_map(|account| &account.open_roots).copied().collect();
        // A witness cannot start at a callback, so any entry that may call it has to look there.
        let entries: BTreeSet<_> = self.workshop.rules.entries.iter().copied().collect();
        let callbacks: Vec<FunctionId> = busy.difference(&entries).copied().collect();
        self.searchers.retain(|(entry, searcher)| {
            busy.contains(entry) || !callbacks.is_empty() && searcher.appetite() > 0.0
        });
        let is_hunting = ledger
            .accounts
            .values()
            .any(|account| account.is_open() && account.wants_witness(false));
        if self.searchers.is_empty() || !is_hunting && self.slice > LAST_SLICE_FOR_ORDINARY {
            return None;
        }
        self.take_leads(ledger);

        let appetites = self.searchers.iter().map(|(_, searcher)| searcher.appetite());
        let mean_appetite = appetites.sum::<f64>() / self.searchers.len() as f64;
        let (slice, stop, known) = (self.slice, &self.workshop.clock.engines_stop, &*ledger);
        let results: Vec<_> = (self.searchers.par_iter_mut().with_max_len(1))
            .map(|(entry, searcher)| {
                let appetite =
                    if mean_appetite > 0.0 { searcher.appetite() / mean_appetite } else { 1.0 };
                let steps = slice * (EQUAL_PART + (1.0 - EQUAL_PART) * appetite);
                (
                    *entry,
                    guarded(|| {
                        let interest = |goal| interest(known, *entry, &callbacks, goal);
                        searcher.search(&interest, steps as u64, stop)
                    }),
                )
            })
            .collect();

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
        let findings = self.workshop.confirm(ledger, proposals);
        self.share(findings);
        self.slice *= GROWTH;
        Some(Duration::from_nanos(steps * NANOSECONDS_PER_STEP))
    }
}

/// An entry aims only at what is open for itself: its deputies have an easier way to the rest.
fn interest(ledger: &Ledger, entry: FunctionId, callbacks: &[FunctionId], goal: Goal) -> Interest {
    let is_own = |root: &FunctionId| *root == entry || callbacks.contains(root);
    match ledger.accounts.get(&goal).filter(|account| account.wants_witness(true)) {
        None => Interest::Done,
        Some(account) => match (account.finding.is_some(), account.open_roots.iter().any(is_own)) {
            (false, true) => Interest::Open,
            (false, false) => Interest::Watch,
            (true, true) => Interest::Extreme,
            (true, false) => Interest::Done,
        },
    }
}
