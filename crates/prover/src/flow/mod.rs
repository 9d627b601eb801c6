//! What is worked out from the code alone, before any value is known.

pub mod call_graph;
pub mod layout;
