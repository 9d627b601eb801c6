//! What an analysis says of its entries, and of what it left open.

use std::collections::BTreeMap;

use anyhow::ensure;
use floatproof_analysis::{self as analysis, EntryOutcome, InternalError, Unsupported};
use floatproof_load::Loaded;
use floatproof_program::FunctionId;
use floatproof_report::{Entry, EntryStatus, Open, OpenReason, listed};

/// The name of a function, as code in a sentence.
pub(crate) fn quoted(loaded: &Loaded, function: FunctionId) -> String {
    format!("`{}`", loaded.project.program.functions[function].name)
}

/// The warning for an internal error; `happened` says how a goal was met.
pub(crate) fn internal_error<G>(
    loaded: &Loaded,
    error: &InternalError<G>,
    happened: impl Fn(&G) -> String,
) -> String {
    let what = match error {
        InternalError::RefutedProof(goal) => format!(
            "{} although that was proved impossible, so trust no proof here",
            happened(goal)
        ),
        InternalError::EngineFailed(entry, message) => {
            format!("an engine failed on {}: {message}", quoted(loaded, *entry))
        }
    };
    format!("internal error, please report it: {what}")
}

/// Refuses assumptions that no input of some entry meets.
pub(crate) fn ensure_consistent<G>(
    loaded: &Loaded,
    outcomes: &BTreeMap<FunctionId, EntryOutcome<G>>,
) -> anyhow::Result<()> {
    let contradictory = outcomes.iter().filter(|(_, entry)| entry.contradictory);
    let names: Vec<String> = contradictory.map(|(&id, _)| quoted(loaded, id)).collect();
    ensure!(
        names.is_empty(),
        "no input of {} meets the assumptions, so every proof would be empty; \
         correct --assume or floatproof.toml",
        listed(&names)
    );
    Ok(())
}

/// An entry as reports give it; one without an outcome was never started.
pub(crate) fn entry<G>(
    loaded: &Loaded,
    id: FunctionId,
    outcome: Option<&EntryOutcome<G>>,
) -> Entry {
    let reason = match outcome {
        Some(entry) => entry.unsupported.first().map(|construct| unsupported(loaded, construct)),
        None => Some("the run ended first; allow more --time or --memory".into()),
    };
    let skipped = |reason| EntryStatus::Skipped { reason, known: false };
    let function = loaded.project.program.functions[id].name.clone();
    Entry::new(function, reason.map_or(EntryStatus::Analysed, skipped))
}

/// Why a goal is open, as reports give it.
pub(crate) fn open(loaded: &Loaded, reason: &analysis::OpenReason) -> Open {
    match reason {
        analysis::OpenReason::Unsupported(construct) => {
            Open::new(OpenReason::Unsupported, unsupported(loaded, construct))
        }
        analysis::OpenReason::Unconfirmed => OpenReason::Unconfirmed.into(),
        analysis::OpenReason::Stopped => OpenReason::Stopped.into(),
        analysis::OpenReason::Budget => OpenReason::Budget.into(),
        analysis::OpenReason::Lost(loss) => Open::new(OpenReason::Budget, crate::loss::help(loss)),
        analysis::OpenReason::Conditional => OpenReason::Conditional.into(),
    }
}

fn unsupported(loaded: &Loaded, Unsupported { position, construct }: &Unsupported) -> String {
    match position {
        Some(position) => format!("{construct} at {} is not modelled", loaded.place(*position)),
        None => format!("{construct} is not modelled"),
    }
}
