//! Static memory: what it can hold between calls of the entries.

pub mod global_invariant;
pub mod history;
mod passed_back;
pub mod variable;
pub mod writes;
