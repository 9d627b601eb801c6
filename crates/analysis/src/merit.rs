//! Which of two witnesses of one goal is the better.

use floatproof_environment::forgeries;
use floatproof_precise::{Consequence, Exact, Rerun};
use floatproof_program::interpreter::{Interpreter, Taint};
use floatproof_program::{Goal, Input, Kind, Program};

/// How convincing a witness is. A greater one replaces a lesser, and the fields count in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    /// Whether a real caller could give it.
    pub unforged: bool,
    /// Whether its magnitudes are ordinary.
    pub ordinary: bool,
    /// Whether it is both, and gives its caller a bad value where exact arithmetic would not.
    pub near_miss: bool,
    /// Whether it is a near miss with plain magnitudes.
    pub plain: bool,
}

impl Merit {
    /// The most that an input can have, which takes no run to tell.
    pub(crate) fn at_most(program: &Program, goal: Goal, input: &Input) -> Self {
        let unforged = matches!(goal, Goal::Pass(..)) || forgeries(program, input).is_empty();
        let ordinary = input.is_ordinary();
        let near_miss = unforged && ordinary && can_be_near_miss(goal);
        Self { unforged, ordinary, near_miss, plain: near_miss && input.is_plain() }
    }

    /// The least, which takes no run either.
    pub(crate) fn at_least(program: &Program, goal: Goal, input: &Input) -> Self {
        Self { near_miss: false, plain: false, ..Self::at_most(program, goal, input) }
    }

    /// That of an input which meets a goal.
    pub fn of(interpreter: &Interpreter<'_>, goal: Goal, input: &Input) -> Self {
        Self::with_steps(interpreter, goal, input).0
    }

    /// The same, and the steps of the interpreter that it took.
    pub(crate) fn with_steps(
        interpreter: &Interpreter<'_>,
        goal: Goal,
        input: &Input,
    ) -> (Self, u64) {
        let most = Self::at_most(interpreter.program(), goal, input);
        let (Goal::Raise(check), true) = (goal, most.near_miss) else { return (most, 0) };
        let consequence = Consequence::quick(interpreter, input, check);
        let mut rerun = Rerun::quick(interpreter, input);
        let is_defined = |taint: Taint| !taint.contains(Taint::UNDEFINED);
        let near_miss = consequence.escapes()
            && consequence.run.taint_at(goal).is_some_and(is_defined)
            && rerun.judge(&consequence).is_some_and(|exact| matches!(exact, Exact::Fine(_)));
        let merit = Self { near_miss, plain: near_miss && most.plain, ..most };
        (merit, consequence.run.steps + rerun.steps())
    }

    /// Whether it is neither forged nor extreme.
    pub(crate) fn is_realistic(self) -> bool {
        self.unforged && self.ordinary
    }

    /// Whether all that could improve it is a near miss, or a plainer one.
    pub(crate) fn wants_near_miss(self, goal: Goal) -> bool {
        self.is_realistic() && !self.plain && can_be_near_miss(goal)
    }
}

/// Integers are exact already.
fn can_be_near_miss(goal: Goal) -> bool {
    matches!(goal, Goal::Raise(check) if check.kind != Kind::Integer)
}
