//! Finds or rules out floating-point exceptions in C, C++, Fortran and Rust.
//!
//! [`check`] does what the command `floatproof check` does, and returns the [`report::Report`].
//!
//! ```
//! use floatproof::report::{Kind, Verdict};
//! use floatproof::{CheckOptions, check};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let source = folder.path().join("inverse.c");
//! std::fs::write(&source, "double inverse(int n) { return 1.0 / n; }")?;
//!
//! let mut options = CheckOptions::default();
//! options.code.sources.push(source);
//! options.effort.no_cache = true;
//! let report = check(&options)?;
//!
//! let [(check, finding)] = report.findings()[..] else { panic!("one finding") };
//! assert_eq!(check.kind, Kind::DivideByZero);
//! assert_eq!(finding.witness.text, "inverse(n = 0)");
//! assert_eq!(report.checks.iter().filter(|check| check.verdict.is_safe()).count(), 2);
//! # Ok(())
//! # }
//! ```
//!
//! The code under test is compiled and run, in child processes.
//!
//! Set `overflow-checks = true` in your `[profile.release]`, as the command does. Without it, an
//! integer that wraps inside floatproof could turn into a false proof.
//!
//! [`solver`] is the exact floating-point solver behind `floatproof solve`.
//!
//! Later releases keep what is documented here. They may add to types that are `#[non_exhaustive]`,
//! and change the texts that are meant for people. The traits of `clap` that the options implement
//! serve the command, and are no part of that promise.

mod check;
#[doc(hidden)]
pub mod commands;
pub mod solver;

pub use check::{CheckOptions, Error, check};
#[doc(inline)]
pub use floatproof_driver::{Effort, Engine};
#[doc(inline)]
pub use floatproof_load::{Code, Rounding};

/// What a check found. These types serialise to the JSON report.
///
/// [`Report::conclusion`](report::Report::conclusion) says whether a report passes, and
/// [`merge`](report::merge) joins those of shards.
pub mod report {
    #[doc(inline)]
    pub use floatproof_report::{
        Assignment, Check, Conclusion, Condition, ConditionClass, Confirmed, Earlier, EarlierCall,
        Entry, EntryStatus, Finding, Group, Header, Kind, MergeError, Open, OpenReason, Place,
        Policy, Precondition, ReadError, Report, Shard, Standing, Stopped, Summary, Verdict,
        Witness, merge,
    };
}
