//! What a script has built up so far.

use std::time::Duration;

use floatproof_solver::Model;

use crate::scope::Scope;
use crate::theory::Theory;

/// All that `reset` forgets.
#[derive(Default)]
pub(super) struct State {
    pub scope: Scope,
    pub theory: Theory,
    pub checked: Checked,
    pub options: ScriptOptions,
    /// Whether a command was skipped for lack of memory, so that no check can answer.
    pub out_of_memory: bool,
}

/// The result of the last check, while the assertions are unchanged.
#[derive(Default)]
pub(super) enum Checked {
    #[default]
    Nothing,
    Model(Model),
    Refuted {
        assumptions: Vec<String>,
    },
    /// With the value of `:reason-unknown`.
    Unknown(&'static str),
}

/// The options that the script has set.
#[derive(Default)]
pub(super) struct ScriptOptions {
    pub print_success: bool,
    pub produce_assertions: bool,
    pub timeout: Option<Duration>,
    pub seed: Option<u32>,
}
