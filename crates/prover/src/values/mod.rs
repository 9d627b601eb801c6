//! What is known of the values of one run, and how one narrows the others.

pub mod graph;
pub mod knowledge;
mod linear;
mod magnitude;
mod order;
pub mod propagate;
pub mod refute;
