//! What each pure operation does to sets, forwards and backwards.

pub mod backward;
mod math;
pub mod operator;
