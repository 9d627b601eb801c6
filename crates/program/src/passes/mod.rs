//! Passes that turn a literal translation into SSA form that engines can reason about. Locals
//! become values by the method of Cytron and others (1991).
//!
//! No pass removes, adds or reorders a site, a nondeterministic value or a probe on any path, or folds a branch:
//! native runs stay in step with the program, and sites in dead code still get a verdict.

mod dominance;
mod draft;
mod flow;
mod memory;
mod promote;
mod prune;
mod simplify;

pub use draft::Draft;
