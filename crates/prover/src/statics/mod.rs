//! Static memory: what it can hold between calls of the entries.

mod bytes;
pub mod global_invariant;
pub mod history;
pub mod variable;
pub mod writes;
