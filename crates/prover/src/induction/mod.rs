//! Invariants by guess and check, for the variables of a loop or for statics between calls.
//!
//! A guess is a box, with bounds on some sums of squares. The code is analysed once from the guess,
//! which gives each way to the next state as a [`step::Step`]. If the first state outside the guess
//! cannot be reached by any history within it, the guess is an invariant. Else it grows.

mod describe;
pub mod hypothesis;
pub mod pieces;
pub mod search;
pub mod solve;
pub mod step;
pub mod subdivide;
