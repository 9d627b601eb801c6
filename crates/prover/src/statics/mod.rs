//! Static memory: who can write it, and what it can hold between calls of the entries.

pub mod exposure;
pub mod history;
pub mod invariant;
pub mod world;
