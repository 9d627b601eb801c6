//! A program that is ready to be searched, by any number of threads.

use std::sync::{Mutex, PoisonError};

use floatproof_program::interpreter::{Interpreter, Limits, Run};
use floatproof_program::{Goal, Input, Program, Rules};

use crate::code::Code;
use crate::run::{Machine, Runtime};
use crate::simplify::simplify;
use crate::survey::Survey;

/// Why a program cannot be compiled for this machine.
#[derive(Clone, Debug, thiserror::Error)]
#[error("search cannot run here: {0}")]
pub struct Unavailable(pub(crate) String);

/// A program as machine code. Each function is compiled when a search first needs it.
pub struct Compiled<'p> {
    pub(crate) runtime: Runtime<'p>,
    pub(crate) survey: Survey,
    interpreter: Interpreter<'p>,
    /// The machines that no thread is using.
    idle: Mutex<Vec<Machine>>,
}

impl<'p> Compiled<'p> {
    /// Prepares a program, and runs its setup functions.
    pub fn new(program: &'p Program, rules: &'p Rules) -> Result<Self, Unavailable> {
        let runtime = Runtime::new(Code::new(program, rules)?);
        let survey = Survey::new(&runtime.code);
        let interpreter = Interpreter::new(program, rules);
        Ok(Self { runtime, survey, interpreter, idle: Mutex::default() })
    }

    /// The plainest input that it can find that still meets `goal` in the interpreter: with few
    /// calls, short arrays, ordinary numbers and few digits. It is `input` if there is no other.
    pub fn simplify(&self, goal: Goal, input: &Input) -> Input {
        self.with_machine(|machine| simplify(self, machine, goal, input))
            .unwrap_or_else(|| input.clone())
    }

    /// Lends a machine whose windows are all closed.
    pub(crate) fn with_machine<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let machine = idle().pop();
        let mut machine = machine.unwrap_or_else(|| Machine::new(&self.runtime));
        let result = work(&mut machine);
        machine.gauges().clear();
        idle().push(machine);
        result
    }

    /// Runs an input in the interpreter, for about as long as `fuel` lasts in compiled code.
    pub(crate) fn replay(&self, input: &Input, fuel: u64) -> Run {
        let limits = Limits::default();
        let steps = limits.steps.min(2 * fuel + 10_000);
        self.interpreter.run_within(input, Limits { steps, ..limits })
    }
}
