//! The ledger of goals, and the scheduling of the engines.
//!
//! [`decide`] makes a first pass with the range analysis, then gives rounds of growing size to the
//! engines, each on the goals that are still open. [`check`] is that for exceptions.
//!
//! - `ledger`: what is known of each goal; `verdicts` reads the `outcome` off it.
//! - `schedule` shares an `allowance` among the `engines`, which share a `context`, and `clock` ends them.
//! - `easy_findings` come before the first pass if time is short.
//! - `confirm` turns the inputs that they propose into findings, and `merit` says which to keep.
//! - `loss` says what a proof lost track of, for the goals that stay open.
//! - `conditional` finds the conditions under which the goals that are left would be safe.
//! - `setup` checks what runs before the entries.
//! - `explain` adds ranges of operands, and inputs that are safe.
//!
//! Internal to floatproof: this interface may change in any release.

mod allowance;
mod callable;
mod clock;
mod conditional;
mod confirm;
mod context;
mod decide;
mod easy_findings;
mod engines;
mod explain;
mod ledger;
mod loss;
mod merit;
mod outcome;
mod schedule;
mod settings;
mod setup;
mod threads;
mod verdicts;

pub use confirm::run_natively;
pub use decide::{check, check_with, decide};
pub use explain::{Explanation, Invariant, SafeInputs, explain};
pub use loss::Loss;
pub use merit::Merit;
pub use outcome::*;
pub use settings::*;
pub use setup::check_setup;
pub use threads::{on_threads, start_threads};
