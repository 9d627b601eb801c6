//! The values and the memory at one point of a function, and their joins.

pub mod declared;
pub mod fill;
pub mod join;
pub mod object;
pub mod partition;
pub mod state;
