//! What the caller wants of each goal, and what it gets for one that is met.

use floatproof_program::interpreter::{Ending, Run, Taint};
use floatproof_program::{Goal, Input, Rules};

/// What the caller wants of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// Any input that meets it.
    Open,
    /// It has a forged witness, so any other is wanted.
    Forged,
    /// It has a witness, so only an ordinary one is wanted.
    Extreme,
    /// It is proved impossible. Search never tries for it, but reports a hit.
    Watch,
    /// Nothing.
    Done,
}

/// An input that meets a goal in the reference interpreter.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The goal.
    pub goal: Goal,
    /// The input as it was found; see [`crate::Compiled::shrink`].
    pub input: Input,
    /// Whether the input is ordinary.
    pub ordinary: bool,
    /// Whether the run depends on bits that the semantics leave open.
    pub undefined: bool,
}

impl Hit {
    /// The hit in a `run` of an input, without the calls after an exception. `None` if the run does
    /// not meet the goal, or does so in a mere writer, which makes no witness.
    pub(crate) fn of(goal: Goal, input: &Input, run: &Run, rules: &Rules) -> Option<Self> {
        let taint = run.taint_at(goal).filter(|_| run.ending != Ending::BrokenAssumption)?;
        let mut input = input.clone();
        if let Goal::Raise(check) = goal {
            input.calls.truncate(run.raised(check)?.call + 1);
        }
        let ends_in_entry = !rules.writers.contains(&input.calls.last()?.function);
        let (ordinary, undefined) = (input.is_ordinary(), taint.contains(Taint::UNDEFINED));
        ends_in_entry.then_some(Self { goal, input, ordinary, undefined })
    }
}

/// What the caller makes of an input that meets a goal.
#[derive(Clone, Copy, Debug)]
pub struct Judgement {
    /// Whether it is good enough.
    pub is_accepted: bool,
    /// What the answer has cost, in steps of the interpreter.
    pub steps: u64,
}

/// Judges inputs by more than compiled code can see.
pub type Judge<'a> = &'a dyn Fn(&Input) -> Judgement;
