//! The reference interpreter: it defines what a [`Program`] does with an [`Input`].
//!
//! Where the semantics allow any bits, it takes zero and taints the value with [`Taint::UNDEFINED`].

mod calls;
mod ending;
mod evaluate;
mod machine;
mod memory;
mod run;
mod scalar;

pub use ending::*;
pub use evaluate::{Evaluated, evaluate};
use machine::Machine;
use memory::Memory;
pub use run::*;
pub use scalar::*;

use crate::{Check, FunctionId, GlobalId, Goal, Input, Op, Program, Rules, Type, ValueId};

/// What each call before the last adds to the limit on steps.
const STEPS_PER_EARLIER_CALL: u64 = 10_000;

/// Sees every value that a run defines: parameters, block parameters and results.
pub type Observer<'a> = dyn FnMut(FunctionId, ValueId, Scalar) + 'a;

/// Stands in for the arithmetic of a run.
pub trait Arithmetic {
    /// Does the work of [`evaluate`]. `None` ends the run as unsupported.
    fn evaluate(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Evaluated>;

    /// Hears of each instruction and terminator before it runs, with the number of calls in progress.
    fn visit(&mut self, _frame: StackFrame, _depth: usize) {}

    /// Hears of a store.
    fn store(&mut self, to: Pointer, value: Scalar);

    /// Hears of a copy of `length` bytes.
    fn copy(&mut self, to: Pointer, from: Pointer, length: u64);

    /// Whether it wants [`Arithmetic::collect`] before its next operation.
    fn is_full(&self) -> bool {
        false
    }

    /// Is shown all bytes that may hold a live value, so that it can forget the others.
    fn collect(&mut self, _live: &mut dyn Iterator<Item = Vec<u8>>) {}
}

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Instructions and jumps.
    pub steps: u64,
    /// Calls in progress.
    pub depth: usize,
    /// Bytes of live objects.
    pub bytes: u64,
    /// The steps after an exception whose bad value is followed.
    pub following: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 20_000_000, depth: 10_000, bytes: 1 << 26, following: 100_000 }
    }
}

impl Limits {
    /// Those for an input. A long sequence of calls gets more steps.
    fn for_input(self, input: &Input) -> Self {
        let earlier = input.calls.len().saturating_sub(1) as u64;
        Self { steps: self.steps.saturating_add(earlier * STEPS_PER_EARLIER_CALL), ..self }
    }
}

/// A program whose setup has run, ready for any number of inputs.
#[derive(Clone)]
pub struct Interpreter<'p> {
    program: &'p Program,
    rules: &'p Rules,
    limits: Limits,
    after_setup: Memory,
    setup_ending: Ending,
}

impl<'p> Interpreter<'p> {
    /// Runs the setup functions.
    pub fn new(program: &'p Program, rules: &'p Rules) -> Self {
        let limits = Limits::default();
        let (after_setup, setup_ending) = set_up(program, rules, &rules.setup);
        Self { program, rules, limits, after_setup, setup_ending }
    }

    /// The same, with other limits for each run.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The program that it runs.
    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// The rules that it runs by.
    pub fn rules(&self) -> &'p Rules {
        self.rules
    }

    /// How setup ended. Unless it returned, every run ends so at once.
    pub fn setup_ending(&self) -> &Ending {
        &self.setup_ending
    }

    /// The globals that setup has written, in no order.
    pub fn written_by_setup(&self) -> impl Iterator<Item = GlobalId> {
        self.after_setup.written_globals()
    }

    /// Runs an input.
    pub fn run(&self, input: &Input) -> Run {
        self.finish(self.machine(input, self.limits))
    }

    /// Runs an input, but not beyond `goal` if that is an exception. Much may follow an underflow.
    pub fn run_to(&self, input: &Input, goal: Goal) -> Run {
        let mut machine = self.machine(input, self.limits);
        if let Goal::Raise(check) = goal {
            machine.last = Some(check);
        }
        self.finish(machine)
    }

    /// Runs an input with other limits than this interpreter's.
    pub fn run_within(&self, input: &Input, limits: Limits) -> Run {
        self.finish(self.machine(input, limits))
    }

    /// Runs an input with another arithmetic.
    pub fn run_with_arithmetic<'a>(
        &'a self,
        input: &'a Input,
        limits: Limits,
        arithmetic: &'a mut dyn Arithmetic,
    ) -> Run {
        let mut machine = self.machine(input, limits);
        machine.arithmetic = Some(arithmetic);
        self.finish(machine)
    }

    /// Runs an input and shows `observer` each value, except the result of an operation that
    /// ends the run.
    pub fn observe(&self, input: &Input, observer: &mut Observer<'_>) -> Run {
        let mut machine = self.machine(input, self.limits);
        machine.observer = Some(observer);
        self.finish(machine)
    }

    /// Runs an input past all exceptions, and notes where the bad value of `check` gets to. It
    /// counts as the same bad value for as long as operations on it give an infinity or NaN, or
    /// after an underflow a tiny number; a bad integer spoils whatever is computed from it.
    ///
    /// A bad value often keeps a loop from ending, so the run goes on only for a while after it.
    pub fn follow<'a>(
        &'a self,
        input: &'a Input,
        check: Check,
        limits: Limits,
        arithmetic: &'a mut dyn Arithmetic,
    ) -> Run {
        let mut machine = self.machine(input, limits);
        (machine.followed, machine.arithmetic) = (Some(check), Some(arithmetic));
        self.finish(machine)
    }

    fn machine<'a>(&'a self, input: &'a Input, limits: Limits) -> Machine<'a> {
        let memory = match self.rules.setup_before(input) {
            all if all.len() == self.rules.setup.len() => self.after_setup.clone(),
            some => set_up(self.program, self.rules, some).0,
        };
        Machine::new(self.program, self.rules, limits.for_input(input), input, memory)
    }

    fn finish(&self, mut machine: Machine<'_>) -> Run {
        let takes_over = self.rules.setup_before(machine.input).len() < self.rules.setup.len();
        let ending = match &self.setup_ending {
            failure if *failure != Ending::Returned && !takes_over => failure.clone(),
            _ => machine.make_calls().err().unwrap_or(Ending::Returned),
        };
        machine.into_run(ending)
    }
}

/// The memory that some setup functions leave, and how they end.
fn set_up(program: &Program, rules: &Rules, functions: &[FunctionId]) -> (Memory, Ending) {
    let answers = &program.callers.setup.answers;
    let mut machine = Machine::new(program, rules, Limits::default(), answers, Memory::default());
    let ending = machine.set_up(functions).err().unwrap_or(Ending::Returned);
    (machine.memory, ending)
}
