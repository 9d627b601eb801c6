//! Tests for a coverage criterion, and proofs that what they miss is infeasible.
//!
//! Statements, branches and the test vectors of MC/DC are goals for the engines of `check`. Paths
//! are enumerated by running each test and solving for the turns that it did not take. Whatever
//! finds a test, only a native run of it counts towards an objective.
//!
//! Internal to floatproof: this interface may change in any release.

mod boundary;
mod conflict;
mod cover;
mod decisions;
mod lab;
mod mend;
mod outcome;
mod paths;
mod probes;
mod request;
mod suite;
mod vectors;

pub use cover::cover;
pub use outcome::*;
pub use paths::path_condition;
pub use request::*;
