//! Whole runs of the commands that analyse code, without their arguments and their printing.
//!
//! | Module | What it holds |
//! |---|---|
//! | `check`, `shard` | from loaded code to a report, through the cache |
//! | `accuracy`, `cover`, `explain`, `replay` | the same for those commands |
//! | `budget` | the clock, signals, threads and the limit on memory |
//! | `effort`, `values` | the options that set those limits |
//!
//! Internal to floatproof: this interface may change in any release, but for [`Effort`] and
//! [`Engine`], which `floatproof` exports.

pub mod accuracy;
mod budget;
pub mod check;
pub mod cover;
mod effort;
pub mod explain;
pub mod replay;
mod shard;
pub mod values;

pub use budget::Budget;
pub use effort::{Effort, Engine};
