//! What follows from the way that nodes were computed, beyond their ranges.

pub mod evaluate;
pub mod expand;
pub mod squares;
