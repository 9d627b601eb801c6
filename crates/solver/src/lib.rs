//! The exact solver for constraints over floats, bit-vectors and Booleans.
//!
//! Build terms in a [`Terms`] store and give assertions to a [`Solver`]. A query is simplified,
//! its ranges are propagated, and then the [`Engine`]s take turns on it. Every model is checked
//! against the original assertions by plain evaluation.
//!
//! | Module | Job |
//! |---|---|
//! | `term`, `value`, `model` | The store of terms: building, evaluating, inspecting and printing them |
//! | `solver`, `answer` | One check from end to end |
//! | `simplify`, `problem` | Rewriting a query into a smaller one, in a store of its own |
//! | `portfolio`, `worker`, `limits`, `memory` | The engines' turns and threads, and what ends them |
//! | `propagate`, `relax` | Deductions on ranges: constraint by constraint, by order, and by linear forms |
//! | `search`, `tree`, `blast` | The engines: numeric search, labelling and bit-blasting |
//!
//! Internal to floatproof: this interface may change in any release.

mod answer;
mod blast;
mod limits;
mod memory;
mod model;
mod options;
mod portfolio;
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
mod worker;

pub use answer::{Answer, Reason};
pub use limits::Limits;
pub use memory::{MemoryWatch, address_space_limit, system_memory};
pub use model::Model;
pub use options::{Engine, Options, Order};
pub use propagate::Assumptions;
pub use solver::{Range, Solver};
pub use statistics::Statistics;
pub use term::{BitOp, Class, Shape, Term, Terms};
pub use value::{Sort, Value};
