//! The engines as the scheduler sees them.

mod engine;
mod near_misses;
mod paths;
mod ranges;
mod search;

pub(crate) use engine::Engine;
pub(crate) use paths::Paths;
pub(crate) use ranges::{NANOSECONDS_PER_RANGE_STEP, Ranges};
pub(crate) use search::Search;
