//! What each pure operation does to sets, forwards and backwards.

pub mod backward;
pub mod forward;
pub(crate) mod math;
pub mod operator;
