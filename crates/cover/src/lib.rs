//! Tests for a coverage criterion, and proofs that what they miss is infeasible.
//!
//! Statements, branches and the test vectors of MC/DC are goals for the engines of `check`. Paths
//! are enumerated by running each test and solving for the branches that it did not take. Whatever
//! finds a test, only a native run of it counts towards an objective.
//!
//! | Modules | Job |
//! |---|---|
//! | `request`, `outcome` | what is asked, and the answer |
//! | `cover`, `ledger`, `time` | the order of a run, the verdicts, and the time for each part |
//! | `probes`, `decisions`, `vectors` | the source's conditions, and the goals that MC/DC makes of them |
//! | `paths`, `boundary` | the objectives that are no goals of the engines |
//! | `runner`, `padding`, `suite` | running tests, padding their memory, and keeping few |
//! | `conflict`, `impossible` | saying why an objective is infeasible |
//!
//! Internal to floatproof: this interface may change in any release.

mod boundary;
mod conflict;
mod cover;
mod decisions;
mod impossible;
mod ledger;
mod outcome;
mod padding;
mod paths;
mod probes;
mod request;
mod runner;
mod suite;
mod time;
mod vectors;

pub use cover::cover;
pub use outcome::*;
pub use paths::path_condition;
pub use request::*;
