//! A whole run of `check`, from options to a report.

mod recall;
mod replay;
mod reporter;
mod shard;

use anyhow::anyhow;
use floatproof_analysis::{self as analysis, OpenReason, Progress, Settings, Verdict};
use floatproof_report::{Kind, Report, Shard, to_json};

use self::recall::Incremental;
pub(crate) use self::replay::{Replayed, Replayer, load_again, reproducer};
pub(crate) use self::reporter::Reporter;
use crate::budget::Budget;
use crate::describe::header_without_code;
use crate::digest::digest;
use crate::load::{Loaded, name_from_here};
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
    if let Some(shard) = options.shard.filter(|shard| !shard.exists()) {
        return Err(Error(anyhow!("there is no shard {shard}; count them from 1")));
    }
    let kinds = options.kinds.iter().map(|&kind| program_kind(kind)).collect();
    let work = |budget: &Budget| match Loaded::for_checking(&options.code, kinds, budget) {
        Ok(loaded) => run(&loaded, budget, options.shard, &|_| ()),
        Err(error) => report_without_code(&options.code, options.shard, error),
    };
    options.effort.run(work).map_err(Error)
}

/// An empty, partial report if the run ended while the code was compiled; else the error.
pub(crate) fn report_without_code(
    code: &Code,
    shard: Option<Shard>,
    error: anyhow::Error,
) -> anyhow::Result<Report> {
    let mut header = header_without_code(code, error)?;
    header.shard = shard;
    Ok(Report::new(header, Vec::new()))
}

/// Runs the engines and describes what they found, unless the cache has the answer.
pub(crate) fn run(
    loaded: &Loaded,
    budget: &Budget,
    shard: Option<Shard>,
    progress: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<Report> {
    let reporter = &Reporter::new(loaded, budget);
    let entries = shard::entries(loaded, shard);
    let settings = Settings { share: shard.map(|_| entries.clone()), ..budget.settings(loaded) };
    let describe = |outcome| {
        let mut report = reporter.report(&entries, &outcome)?;
        if let Some(shard) = shard {
            shard::mark(&mut report, shard, loaded);
        }
        anyhow::Ok(report)
    };
    let Some(cache) = &budget.cache() else {
        return describe(analysis::check(&loaded.project, &loaded.rules, &settings, progress));
    };
    let key = report_key(reporter, shard);
    if let Some(report) = cache.get(key) {
        return Ok(report);
    }
    let outcome = Incremental { reporter, cache, settings, progress }.outcome(&entries);
    let is_cut_short = |verdict: &_| matches!(verdict, Verdict::Unknown(OpenReason::Stopped));
    let whole = outcome.internal_errors.is_empty() && !outcome.verdicts.values().any(is_cut_short);
    let report = describe(outcome)?;
    if whole && report.header.stopped.is_none() {
        cache.put(key, &report);
    }
    cache.prune();
    Ok(report)
}

/// A hash of all that a report depends on, down to its words and positions.
fn report_key(reporter: &Reporter<'_>, shard: Option<Shard>) -> u128 {
    let loaded = reporter.loaded;
    let program = &loaded.project.program;
    let files =
        program.files.map(|path| (name_from_here(path), std::fs::read(path).ok().map(digest)));
    let header = to_json(&loaded.header(reporter.budget, &reporter.digests));
    let method = (reporter.method_digest(), shard.map(|it| it.to_string()));
    digest(("report", header, method, &loaded.suppressions, files, &program.sites))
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
        for &kind in Kind::ALL {
            assert_eq!(program_kind(kind).name(), kind.to_string());
            assert_eq!(report_kind(program_kind(kind)), kind);
        }
    }
}
