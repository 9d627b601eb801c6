//! Real arithmetic with rigorous bounds. Nothing here knows of nodes or of floats.

pub mod facts;
pub mod interval;
pub mod polynomial;
pub mod recurrence;
pub mod response;
pub mod system;
