//! What each pure operation does to sets, forwards and backwards.

pub mod backward;
pub mod forward;
mod math;
pub mod operator;
