//! From source files to LLVM text.

mod database;
mod driver;
mod flags;
mod language;
mod process;
mod units;

pub(crate) use database::resolved;
pub use language::Language;
pub use process::{ChildOutput, run_to_end};
pub(crate) use units::Build;
