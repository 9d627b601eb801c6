//! Static memory: what it can hold between calls of the entries.

pub mod global_invariant;
pub mod history;
pub mod variable;
pub mod writes;
