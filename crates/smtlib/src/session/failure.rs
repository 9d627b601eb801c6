//! What a failed command means for later checks.
//!
//! A client that sends its commands without reading each response takes them all as done. An
//! answer on the formula that is left would be an answer to another question.

use super::Session;
use super::state::Checked;
use crate::error::Position;
use crate::scope::Loss;

/// The commands that leave the formula as it is, beside those that start with `get-`.
const QUERIES: [&str; 7] =
    ["check-sat", "check-sat-assuming", "echo", "exit", "set-info", "set-logic", "set-option"];

impl Session<'_> {
    /// Records that the command of this name failed. The name is empty if it could not be read.
    pub(super) fn record_failure(&mut self, name: &str, at: Position) {
        let loss = match name {
            _ if QUERIES.contains(&name) || name.starts_with("get-") => return,
            "assert" => Loss::Assertion,
            _ if name.starts_with("declare-") || name.starts_with("define-") => Loss::Declaration,
            _ => Loss::Levels,
        };
        self.state.scope.lose(loss, at);
        self.state.checked = Checked::Nothing;
    }
}
