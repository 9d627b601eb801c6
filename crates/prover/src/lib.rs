//! Proofs over all paths by range analysis.
//!
//! The analysis runs a function on sets of values. Equal expressions share a node, so that a test
//! on one narrows the others, backwards and forwards; order facts and linear forms relate nodes.
//! A few states are kept apart at each block, loops are unrolled and then widened, and calls are
//! summarised for their arguments. An operation that may raise an exception gives an *alarm*. The
//! survey does this once for each entry; goals that still have an alarm get case splits.
//!
//! Internal to floatproof: this interface may change in any release.

mod backward;
mod call_graph;
mod declared;
mod deepen;
mod exposure;
mod general;
mod graph;
mod job;
mod join;
mod knowledge;
mod layout;
mod lead;
mod linear;
mod math;
mod object;
mod offsets;
mod operator;
mod order;
mod pointer;
mod precision;
mod propagate;
mod prover;
mod refute;
mod regions;
mod set;
mod split;
mod state;
mod statics;
mod summary;
mod survey;
mod walk;
mod widen;
mod world;

pub use deepen::Deepened;
pub use job::Ranges;
pub use lead::Lead;
pub use pointer::Pointers;
pub use precision::Precision;
pub use prover::{Failure, Prover, RootFacts, Stop};
pub use set::Set;
pub use statics::{Held, StaticPlace, Statics};
pub use survey::guarded;
