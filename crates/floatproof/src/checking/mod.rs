//! A whole run of `check`, from options to a report.

mod reporter;
mod shard;

use floatproof_analysis::{Progress, Settings};
use floatproof_program::Kinds;
use floatproof_report::{Kind, Report, Shard};

pub(crate) use self::reporter::Reporter;
use crate::budget::Budget;
use crate::load::Loaded;
use crate::options::{Code, Effort};

/// What to check, and how hard.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The code, its inputs and its arithmetic.
    pub code: Code,
    /// The limits of the run.
    pub effort: Effort,
    /// The kinds of exception. If there are none, those of `floatproof.toml` or else the default.
    pub kinds: Vec<Kind>,
    /// The share of the entries to work on, if not all.
    pub shard: Option<Shard>,
}

/// Why code could not be checked. Its message names the cause, and says what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(anyhow::Error);

/// Gives a verdict on each operation that the entries can reach.
///
/// # Errors
///
/// If the code does not compile, an option names something that is not there, or no input meets
/// the assumptions.
pub fn check(options: &CheckOptions) -> Result<Report, Error> {
    let budget = options.effort.start_without_signals();
    let kinds = options.kinds.iter().map(|&kind| program_kind(kind)).collect();
    let loaded = load(&options.code, kinds).map_err(Error)?;
    run(&loaded, &budget, options.shard, &|_| ()).map_err(Error)
}

/// Loads code for checking these kinds, or the usual ones if there are none.
pub(crate) fn load(code: &Code, kinds: Kinds) -> anyhow::Result<Loaded> {
    Loaded::new(code, if kinds.is_empty() { Kinds::DEFAULT } else { kinds }, false)
}

/// Runs the engines, and describes what they found.
pub(crate) fn run(
    loaded: &Loaded,
    budget: &Budget,
    shard: Option<Shard>,
    progress: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<Report> {
    let reporter = Reporter::new(loaded, budget);
    let entries = shard::entries(loaded, shard);
    let settings = Settings { share: shard.map(|_| entries.clone()), ..budget.settings(loaded) };
    let outcome = floatproof_analysis::check(&loaded.project, &loaded.rules, &settings, progress);
    let mut report = reporter.report(&entries, &outcome)?;
    if let Some(shard) = shard {
        shard::mark(&mut report, shard, &reporter);
    }
    Ok(report)
}

/// The two crates list the kinds in the same order.
pub(crate) fn program_kind(kind: Kind) -> floatproof_program::Kind {
    floatproof_program::Kind::ALL[kind as usize]
}

pub(crate) fn report_kind(kind: floatproof_program::Kind) -> Kind {
    Kind::ALL[kind as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_keep_their_names() {
        for kind in Kind::ALL {
            assert_eq!(program_kind(kind).name(), kind.to_string());
            assert_eq!(report_kind(program_kind(kind)), kind);
        }
    }
}
