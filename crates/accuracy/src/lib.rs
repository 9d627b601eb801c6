//! How far computed floats are from their exact values: inputs with large errors, and proved bounds.
//!
//! The *exact* value is what the same code gives with the same constants in real arithmetic, taking
//! its own branches.
//!
//! ```
//! use floatproof_accuracy::{Limits, Prover};
//!
//! let project = floatproof_frontend::from_c("double f(double x, double y) { return x * y; }");
//! let rules = project.rules();
//! let prover = Prover::new(&project.program, &rules);
//! let bounds = prover.bounds(project.entries[0], Limits::default(), 1.0, &|| false).unwrap();
//! assert_eq!(bounds.outputs["return"].as_ref().unwrap().ulps, Some(0.5));
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `analyse` | shares the budget among the entries, and holds each bound to what the search finds |
//! | `bound` | proves bounds |
//! | `search` | finds and measures errors, and tells the algorithm's from the problem's |
//! | `subjects`, `output` | the entries as users see them, and the floats that they give |
//! | `calculus`, `binade` | derivatives of the math library, and the spacing of floats |
//!
//! Internal to floatproof: this interface may change in any release.

mod analyse;
mod binade;
mod bound;
mod calculus;
mod output;
mod search;
mod subjects;

pub use analyse::{EntryOutcome, Outcome, OutputOutcome, Request, analyse};
pub use bound::{Bound, Bounds, Limits, NoBound, Obstacle, Prover};
pub use output::{Root, Slot};
pub use search::{Action, Blame, Found, Loss, Measurement, Repair, estimated_ulps};
pub use subjects::{subjects, target};
