//! From the outcome of an analysis, which is in the program's ids, to the words of a report.
//!
//! | Module | What it describes |
//! |---|---|
//! | `checks`, `finding`, `operation`, `consequence` | the verdict on each check, and what a witness does |
//! | `precondition` | the rule on an input that a witness breaks |
//! | `loss` | what a proof lost track of, and the configuration that would help |
//! | `header`, `outcome` | the run, its assumptions, its entries and its internal errors |
//! | `coverage`, `objective`, `test_program` | what `cover` found, and its tests as C |
//! | `accuracy` | the errors and bounds of `accuracy`, and their plots |
//! | `regression` | a finding as a test in C++ or Rust |
//! | `explanation` | what `explain` found |
//! | `picture` | where a small function fails, for the HTML report |
//!
//! Internal to floatproof: this interface may change in any release.

mod accuracy;
mod checks;
mod consequence;
mod coverage;
mod explanation;
mod finding;
mod header;
mod loss;
mod objective;
mod operation;
mod outcome;
mod picture;
mod precondition;
mod regression;
mod test_program;

pub use accuracy::{accuracy_report, error_plots};
pub use checks::Reporter;
pub use coverage::coverage_report;
pub use explanation::render_explanation;
pub use header::{header, header_without_code};
pub use objective::path_error;
pub use picture::pictures;
pub use regression::{cpp_test, rust_test};
pub use test_program::{TestProgram, test_program};
