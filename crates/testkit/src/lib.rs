//! Generated programs, and the truth about them, for testing the engines that prove things.
//!
//! Internal to floatproof: this interface may change in any release.

mod enumerate;
mod generate;

pub use enumerate::{bytes, goals_of, inputs_of, met, seeds};
pub use generate::{TURNS, functions};
