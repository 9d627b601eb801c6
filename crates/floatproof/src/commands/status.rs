//! The exit status.

use std::process::ExitCode;

use floatproof_report::Conclusion;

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

impl From<Conclusion> for Status {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Clean => Status::Success,
            Conclusion::Findings => Status::Findings,
            Conclusion::Incomplete => Status::Incomplete,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        ExitCode::from(status as u8)
    }
}
