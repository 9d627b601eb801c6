//! Symbolic execution of single paths.
//!
//! A machine runs the program on the solver's terms, bit for bit, and forks where a condition is
//! open. Propagation along the path settles most conditions; the solver gets the rest, each with
//! only the conditions that share a variable with it. Where the program is not modelled exactly, a
//! path stands for more runs than there are, so an impossible path has no run. A model is only a
//! candidate until the interpreter has run it.
//!
//! | Modules | Job |
//! |---|---|
//! | `explorer`, `follow` | the two ways in: goals to meet or refute, and one route through the probes |
//! | `hunt` | one pass over the paths, with the queries that wait for more steps |
//! | `machine` | the meaning of each instruction, on terms |
//! | `state`, `object`, `value` | where one path has come to |
//! | `loops`, `reach` | facts of the flow graph |
//! | `oracle`, `views`, `roots` | answers to queries: by the solver, in parts, or by real roots |
//! | `witness`, `valuation` | from a model to an input |
//!
//! Internal to floatproof: this interface may change in any release.

mod budget;
mod explorer;
mod follow;
mod hunt;
mod loops;
mod machine;
mod object;
mod oracle;
mod reach;
mod roots;
mod sets;
mod state;
mod valuation;
mod value;
mod views;
mod witness;

pub use budget::Budget;
pub use explorer::{Exploration, Explorer};
pub use follow::{Followed, Obstacle, Route};
