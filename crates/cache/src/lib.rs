//! Stored results, and the analysis of only what an edit affects.
//!
//! | Module | What it holds |
//! |---|---|
//! | `incremental` | one record for each entry, and when it may be used again |
//! | `keys`, `context` | what a stored outcome or report depends on |
//! | `digest` | hashes of code that ignore where it stands in its files |
//! | `conditions` | the conditions of stored proofs, by name |
//! | `store` | the folder of files |
//!
//! Internal to floatproof: this interface may change in any release.

mod conditions;
mod context;
mod digest;
mod incremental;
mod keys;
mod store;

pub use digest::{Digests, digest};
pub use incremental::Incremental;
pub use keys::{is_repeatable, method_key, report_key};
pub use store::Cache;
