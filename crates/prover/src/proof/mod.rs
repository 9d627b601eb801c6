//! The work on a whole program: the first pass of every root, then more effort on what is open.

pub mod deepen;
pub mod first_pass;
pub mod hint;
pub mod induction;
pub mod pace;
pub mod progress;
pub mod prover;
pub mod regions;
pub mod statics;
