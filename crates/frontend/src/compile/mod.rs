//! From source files to LLVM text.

mod built_in;
mod database;
mod driver;
mod flags;
mod language;
mod macros;
mod questions;
mod units;

pub(crate) use built_in::{literal_format, pointer_target};
pub(crate) use database::resolved;
pub use language::Language;
pub use macros::MACRO_PREFIX;
pub(crate) use questions::answer_type;
pub(crate) use units::Build;
