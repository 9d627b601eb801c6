//! What an analysis says of its entries, and of what it left open.

use std::collections::BTreeMap;

use anyhow::ensure;
use floatproof_analysis::{self as analysis, EntryOutcome, InternalError, Unsupported};
use floatproof_program::FunctionId;
use floatproof_report::{Entry, EntryStatus, Open, OpenReason, listed};

use crate::load::Loaded;

impl Loaded {
    /// The name of a function, as code in a sentence.
    pub fn quoted(&self, function: FunctionId) -> String {
        format!("`{}`", self.project.program.functions[function].name)
    }

    /// A warning of a fault of floatproof itself; `happened` says how a goal was met.
    pub fn fault<G>(&self, error: &InternalError<G>, happened: impl Fn(&G) -> String) -> String {
        let what = match error {
            InternalError::RefutedProof(goal) => format!(
                "{} although that was proved impossible, so trust no proof here",
                happened(goal)
            ),
            InternalError::EngineFailed(entry, message) => {
                format!("an engine failed on {}: {message}", self.quoted(*entry))
            }
        };
        format!("internal error, please report it: {what}")
    }

    /// Refuses assumptions that no input of some entry meets.
    pub fn ensure_consistent<G>(
        &self,
        outcomes: &BTreeMap<FunctionId, EntryOutcome<G>>,
    ) -> anyhow::Result<()> {
        let contradictory = outcomes.iter().filter(|(_, entry)| entry.contradictory);
        let names: Vec<String> = contradictory.map(|(&id, _)| self.quoted(id)).collect();
        ensure!(
            names.is_empty(),
            "no input of {} meets the assumptions, so every proof would be empty; \
             correct --assume or floatproof.toml",
            listed(&names)
        );
        Ok(())
    }

    /// An entry as reports give it; one without an outcome was not got to.
    pub fn entry<G>(&self, id: FunctionId, outcome: Option<&EntryOutcome<G>>) -> Entry {
        let reason = match outcome {
            Some(entry) => entry.unsupported.first().map(|construct| self.unsupported(construct)),
            None => Some("the run ended first; allow more --time or --memory".into()),
        };
        let skipped = |reason| EntryStatus::Skipped { reason, known: false };
        let function = self.project.program.functions[id].name.clone();
        Entry::new(function, reason.map_or(EntryStatus::Analysed, skipped))
    }

    /// Why a goal is open, as reports give it.
    pub fn open(&self, reason: &analysis::OpenReason) -> Open {
        match reason {
            analysis::OpenReason::Unsupported(construct) => {
                Open::new(OpenReason::Unsupported, self.unsupported(construct))
            }
            analysis::OpenReason::Unconfirmed => OpenReason::Unconfirmed.into(),
            analysis::OpenReason::Stopped => OpenReason::Stopped.into(),
            analysis::OpenReason::Budget => OpenReason::Budget.into(),
        }
    }

    fn unsupported(&self, Unsupported { position, construct }: &Unsupported) -> String {
        match position {
            Some(position) => format!("{construct} at {} is not modelled", self.place(*position)),
            None => format!("{construct} is not modelled"),
        }
    }
}
