//! Symbolic execution of single paths.
//!
//! An executor runs the program on the solver's terms, bit for bit, and forks where a condition is
//! undecided. Propagation along the path decides most conditions; the solver gets the rest, each
//! with only the conditions that share a variable with it. Where the program is not modelled
//! exactly, a path over-approximates its runs, so an infeasible path has no run. A model is only a
//! candidate until the interpreter has run it.
//!
//! | Modules | Job |
//! |---|---|
//! | `explore`, `route` | the two ways in: goals to meet or refute, and one route through the probes |
//! | `campaign`, `traversal` | the goals of an exploration, and one traversal of its paths |
//! | `executor`, `raises` | the meaning of each instruction on terms, and its exceptions |
//! | `state`, `object`, `region`, `value` | the symbolic state of one path |
//! | `explorer`, `loops`, `reach` | facts of the program and its flow graph |
//! | `solving`, `abstraction`, `roots` | answers to queries: by the solver, by cut points, or by real roots |
//! | `witness`, `valuation` | from a model to an input |
//!
//! Internal to floatproof: this interface may change in any release.

mod abstraction;
mod budget;
mod campaign;
mod executor;
mod explore;
mod explorer;
mod loops;
mod object;
mod raises;
mod reach;
mod region;
mod roots;
mod route;
mod sets;
mod solving;
mod state;
mod traversal;
mod valuation;
mod value;
mod witness;

pub use budget::Budget;
pub use explore::Exploration;
pub use explorer::Explorer;
pub use route::{Feasibility, Obstacle, Route};
pub use solving::Method;
