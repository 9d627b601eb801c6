//! Proofs over all paths by abstract interpretation (Cousot and Cousot, 1977).
//!
//! The analysis runs a function on sets of values. Equal expressions share a node, so that a test
//! on one narrows the others, backwards and forwards; further *domains* relate nodes.
//! A few states are kept apart at each block, loops are unrolled and then widened, and calls are
//! summarised for their arguments. An operation that may raise an exception gives an *alarm*. The
//! first pass does this once for each *root*, a function at which runs can start. Goals that still
//! have an alarm get higher [`Precision`] and case splits.
//!
//! The modules, from the top down:
//!
//! | Module | What it holds |
//! |---|---|
//! | `proof` | the [`Prover`]: the first pass, and more work on open goals |
//! | `analyser` | the transfer functions and the fixpoint iterator, on one function in one context |
//! | `induction` | invariants by guess and check, for loops and for static memory |
//! | `calls` | one job: its budget, its summaries of calls, and recursion |
//! | `statics` | the global invariant: static memory over any sequence of calls |
//! | `summary` | the context and the summary of a call |
//! | `states` | memory and live values at one point, with their joins and inclusion |
//! | `env` | the abstract environment at work: evaluation, propagation and refuting alarms |
//! | `domains` | the abstract domains, which say what is known of the nodes |
//! | `relations` | nodes as polynomials with rounding, and sums of squares |
//! | `graph` | one node for each value that is told apart |
//! | `operators` | pure operations on sets |
//! | `sets` | sets of floats, integers and addresses |
//! | `algebra` | polynomials and linear recurrences over intervals |
//! | `flow` | the call graph, loops and liveness |
//!
//! Effort is counted in *steps*, each of about the time of one operation on sets.
//!
//! Internal to floatproof: this interface may change in any release.

mod algebra;
mod analyser;
mod calls;
mod domains;
mod env;
mod flow;
mod graph;
mod induction;
mod operators;
mod precision;
mod proof;
mod relations;
mod sets;
mod states;
mod statics;
mod summary;

pub use calls::budget::Cancel;
pub use calls::ranges::{LoopInvariant, Ranges};
pub use precision::Precision;
pub use proof::deepen::Deepened;
pub use proof::first_pass::guarded;
pub use proof::hint::SearchHint;
pub use proof::prover::{Failure, Prover, RootFacts};
pub use proof::statics::{Held, StaticLocation, Statics};
pub use sets::pointer::Pointers;
pub use sets::set::Set;
