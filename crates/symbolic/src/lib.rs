//! Symbolic execution of single paths.
//!
//! A machine runs the program on the solver's terms, bit for bit, and forks where a condition is
//! open. Propagation along the path settles most conditions; the solver gets the rest, each with
//! only the conditions that share a variable with it. Where the program is not modelled exactly, a
//! path stands for more runs than there are, so an impossible path has no run. A model is only a
//! candidate until the interpreter has run it.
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
