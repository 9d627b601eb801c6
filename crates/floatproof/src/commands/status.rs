//! The exit status.

use std::process::ExitCode;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Nothing was found.
    Success = 0,
    /// Something was found.
    Findings = 1,
    /// Bad usage, or input that does not compile.
    BadInput = 2,
    /// Nothing was found, but something was not analysed or not decided.
    Incomplete = 3,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        ExitCode::from(status as u8)
    }
}
