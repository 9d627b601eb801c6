//! Generated programs, and the truth about them, for testing the engines that prove things.
//!
//! [`functions`] are about arithmetic and [`calling_functions`] about memory. [`met`] runs one on
//! all its inputs.
//!
//! Internal to floatproof: this interface may change in any release.

mod calls;
mod enumerate;
mod generate;

pub use calls::calling_functions;
pub use enumerate::{bytes, goals_of, inputs_of, met, seeds};
pub use generate::{MAX_ITERATIONS, functions};
