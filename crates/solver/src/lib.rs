//! The exact solver for constraints over floats, bit-vectors and Booleans.
//!
//! Build terms in a [`Terms`] store and give assertions to a [`Solver`]. A query is simplified,
//! its ranges are propagated, and then the [`Engine`]s take turns on it. Every model is checked
//! against the original assertions by plain evaluation.
//!
//! Internal to floatproof: this interface may change in any release.

mod blast;
mod builder;
mod evaluate;
mod inspect;
mod limits;
mod options;
mod portfolio;
mod print;
mod problem;
mod propagate;
mod relax;
mod search;
mod simplify;
mod solver;
mod statistics;
mod term;
mod tree;
mod value;

pub use inspect::Shape;
pub use limits::Limits;
pub use options::{Engine, Options, Order};
pub use propagate::Assumptions;
pub use solver::{Answer, Range, Reason, Solver};
pub use statistics::Statistics;
pub use term::{BitOp, Class, Term, Terms};
pub use value::{Model, Sort, Value};
