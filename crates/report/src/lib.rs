//! Reports and their formats.
//!
//! A [`Report`] and a [`CoverReport`] serialise to the JSON that `docs/report.md` describes. Every
//! other format is drawn from them, so a report that was read back or merged renders like a fresh
//! one. Nothing here knows how a verdict was reached.
//!
//! Internal to floatproof: this interface may change in any release.

mod baseline;
mod check;
mod coverage;
mod header;
pub mod html;
mod json;
pub mod lcov;
mod merge;
mod picture;
pub mod sarif;
mod source;
mod summary;
pub mod text;
mod witness;
mod wording;

pub use baseline::*;
pub use check::*;
pub use coverage::*;
pub use header::*;
pub use json::*;
pub use merge::*;
pub use picture::*;
pub use source::*;
pub use summary::*;
pub use witness::*;
pub use wording::{counted, listed};

#[cfg(test)]
mod samples;
