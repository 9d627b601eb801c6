//! Proofs over all paths by range analysis.
//!
//! The analysis runs a function on sets of values. Equal expressions share a node, so that a test
//! on one narrows the others, backwards and forwards; order facts and linear forms relate nodes.
//! A few states are kept apart at each block, loops are unrolled and then widened, and calls are
//! summarised for their arguments. An operation that may raise an exception gives an *alarm*. The
//! survey does this once for each entry; goals that still have an alarm get case splits.
//!
//! The modules, from the top down:
//!
//! | Module | What it holds |
//! |---|---|
//! | `proof` | the [`Prover`]: the survey, and deeper work on open goals at a higher [`Precision`] |
//! | `calls` | summaries of calls, recursion, and the budget of one job |
//! | `walk` | one function in one context: its blocks, loops, loads, stores and calls |
//! | `statics` | the invariant of static memory over any sequence of calls |
//! | `states` | memory and live values at one point, and their joins |
//! | `values` | nodes, what is known of them, propagation, order facts and linear forms |
//! | `operators` | pure operations on sets |
//! | `sets` | sets of floats, integers and addresses |
//! | `flow` | the call graph, loops and liveness |
//!
//! Effort is counted in *steps*, each of about the time of one operation on sets.
//!
//! Internal to floatproof: this interface may change in any release.

mod calls;
mod flow;
mod operators;
mod proof;
mod sets;
mod states;
mod statics;
mod values;
mod walk;

pub use calls::ranges::Ranges;
pub use proof::deepen::Deepened;
pub use proof::lead::Lead;
pub use proof::precision::Precision;
pub use proof::prover::{Failure, Prover, RootFacts, Stop};
pub use proof::survey::guarded;
pub use sets::pointer::Pointers;
pub use sets::set::Set;
pub use statics::invariant::{Held, StaticPlace, Statics};
