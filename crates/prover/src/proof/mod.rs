//! The work on a whole program: the survey of every root, then more effort on what is open.

pub mod deepen;
pub mod lead;
pub mod precision;
pub mod prover;
pub mod regions;
pub mod survey;
