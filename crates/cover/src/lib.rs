//! Tests for a coverage criterion, and proofs that what they miss is infeasible.
//!
//! Statements, branches and the test vectors of MC/DC are goals for the engines of `check`. Paths
//! are enumerated by running each test and solving for the turns that it did not take. Whatever
//! finds a test, only a native run of it counts towards an objective.
//!
//! | Modules | Job |
//! |---|---|
//! | `request`, `outcome` | what is asked, and the answer |
//! | `cover`, `work`, `time` | the order of a run, the verdicts, and the time for each part |
//! | `probes`, `decisions`, `vectors` | the source's conditions, and the goals that MC/DC makes of them |
//! | `paths`, `boundary` | the objectives that are no goals of the engines |
//! | `lab`, `mend`, `suite` | running tests, completing their memory, and keeping few |
//! | `conflict` | naming the conditions that make code dead |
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
mod time;
mod vectors;
mod work;

pub use cover::cover;
pub use outcome::*;
pub use paths::path_condition;
pub use request::*;
