//! The library's way to run `floatproof check`.

use anyhow::anyhow;
use floatproof_driver::check::{report_without_code, run};
use floatproof_driver::{Budget, Effort};
use floatproof_load::{Code, Loaded, program_kind};
use floatproof_report::{Kind, Report, Shard};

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
    let work = |budget: &Budget| match Loaded::for_checking(
        &options.code,
        kinds,
        &budget.compile_limits(),
    ) {
        Ok(loaded) => run(&loaded, budget, options.shard, &|_| ()),
        Err(error) => report_without_code(&options.code, options.shard, error),
    };
    Budget::run(&options.effort, work).map_err(Error)
}
