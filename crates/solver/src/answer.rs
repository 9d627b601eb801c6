//! What a check answers.

use std::fmt;

use crate::model::Model;

/// The result of a check. It prints as in SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Every assertion is true in this model, which lists each variable that they mention.
    Sat(Model),
    /// No values make every assertion true.
    Unsat,
    /// Neither is known.
    Unknown(Reason),
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Answer::Sat(_) => "sat",
            Answer::Unsat => "unsat",
            Answer::Unknown(_) => "unknown",
        })
    }
}

/// Why a check has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    /// See [`Limits::steps`](crate::Limits::steps).
    #[error("the step limit was reached")]
    Steps,
    /// See [`Limits::deadline`](crate::Limits::deadline).
    #[error("the time limit was reached")]
    Deadline,
    /// See [`Limits::memory`](crate::Limits::memory).
    #[error("the memory limit was reached")]
    Memory,
    /// See [`Limits::stop`](crate::Limits::stop).
    #[error("the check was stopped")]
    Stopped,
    /// There is no model with this machine's math library, or it lacks a function, but another library might have one.
    #[error("the answer depends on the math library")]
    MathLibrary,
    /// The selected engines cannot go on: there are none, or bit-blasting alone would need too much memory.
    #[error("the selected engines gave up")]
    GaveUp,
    /// An engine's model failed the final check. This is a bug in the solver.
    #[error("internal error: a model failed its check")]
    ModelRejected,
}
