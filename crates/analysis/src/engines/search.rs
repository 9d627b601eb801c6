//! Rounds of guided search.

use std::collections::BTreeSet;
use std::time::Duration;

use floatproof_program::{FunctionId, Goal};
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
const EQUAL_PART: f64 = 0.4;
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
        let entries = ledger.roots.iter().filter(|root| workshop.rules.entries.contains(root));
        let searchers =
            entries.map(|&entry| (entry, Searcher::new(compiled, entry, workshop.settings.seed)));
        Some(Self { workshop, searchers: searchers.collect(), slice: FIRST_SLICE })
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
        self.searchers.retain(|(entry, _)| busy.contains(entry));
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
                        searcher.search(&|goal| interest(known, *entry, goal), steps as u64, stop)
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
        self.workshop.confirm(ledger, proposals);
        self.slice *= GROWTH;
        Some(Duration::from_nanos(steps * NANOSECONDS_PER_STEP))
    }
}

/// An entry aims only at what is open for itself: its deputies have an easier way to the rest.
fn interest(ledger: &Ledger, entry: FunctionId, goal: Goal) -> Interest {
    match ledger.accounts.get(&goal).filter(|account| account.wants_witness(true)) {
        None => Interest::Done,
        Some(account) => match (account.finding.is_some(), account.open_roots.contains(&entry)) {
            (false, true) => Interest::Open,
            (false, false) => Interest::Watch,
            (true, true) => Interest::Extreme,
            (true, false) => Interest::Done,
        },
    }
}
