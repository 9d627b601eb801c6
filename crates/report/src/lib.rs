//! Reports and their formats.
//!
//! A [`Report`] and a [`CoverReport`] serialise to the JSON that `docs/report.md` describes. Every
//! other format is drawn from them, so a report that was read back or merged renders like a fresh
//! one. Nothing here knows how a verdict was reached.
//!
//! Internal to floatproof: this interface may change in any release, but for the types that
//! `floatproof::report` exports. Those that may grow are `#[non_exhaustive]`.

mod accuracy;
mod baseline;
mod causes;
mod check;
mod condition;
mod coverage;
mod finding;
mod header;
pub mod html;
mod json;
mod kind;
pub mod lcov;
mod merge;
mod picture;
pub mod sarif;
mod source;
mod standing;
mod summary;
pub mod text;
mod text_file;
mod verdict;
mod witness;
mod wording;

pub use accuracy::*;
pub use causes::by_cause;
pub use check::*;
pub use condition::*;
pub use coverage::*;
pub use finding::*;
pub use header::*;
pub use json::*;
pub use kind::*;
pub use merge::*;
pub use picture::*;
pub use source::*;
pub use standing::*;
pub use summary::*;
pub use text_file::read_text;
pub use verdict::*;
pub use witness::*;
pub use wording::{counted, listed, printable};

#[cfg(test)]
mod samples;
