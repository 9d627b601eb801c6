//! The values and the memory at one point of a function, with their joins and inclusion.

pub mod array;
pub mod bytes;
pub mod declared;
pub mod fill;
mod include;
pub mod join;
pub mod location;
mod merge;
pub mod object;
pub mod partition;
pub mod state;
