//! The ledger of goals, and the scheduling of the engines.
//!
//! Internal to floatproof: this interface may change in any release.

mod outcome;
mod settings;

pub use outcome::*;
pub use settings::*;
