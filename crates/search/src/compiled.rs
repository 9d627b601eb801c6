//! A program that is ready to be searched, by any number of threads.

use std::sync::{Mutex, PoisonError};

use floatproof_program::interpreter::{Interpreter, Limits, Run};
use floatproof_program::{Input, Program, Rules};

use crate::call_graph::CallGraph;
use crate::jit::Unavailable;
use crate::run::{Executor, Runtime};

/// A program as machine code. Each function is compiled when a search first needs it.
pub struct Compiled<'p> {
    pub(crate) runtime: Runtime<'p>,
    pub(crate) call_graph: CallGraph,
    interpreter: Interpreter<'p>,
    /// The executors that no thread is using.
    idle: Mutex<Vec<Executor>>,
}

impl<'p> Compiled<'p> {
    /// Prepares a program, and runs its setup functions.
    pub fn new(program: &'p Program, rules: &'p Rules) -> Result<Self, Unavailable> {
        let runtime = Runtime::new(program, rules)?;
        let call_graph = CallGraph::new(&runtime.code);
        let interpreter = Interpreter::new(program, rules);
        Ok(Self { runtime, call_graph, interpreter, idle: Mutex::default() })
    }

    /// Lends an executor whose windows are all closed.
    pub(crate) fn with_executor<T>(&self, work: impl FnOnce(&mut Executor) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let executor = idle().pop();
        let mut executor = executor.unwrap_or_else(|| Executor::new(&self.runtime));
        let result = work(&mut executor);
        executor.instrumentation().clear();
        idle().push(executor);
        result
    }

    /// Runs an input in the interpreter, for about as long as `fuel` lasts in compiled code.
    pub(crate) fn replay(&self, input: &Input, fuel: u64) -> Run {
        let limits = Limits::default();
        let steps = limits.steps.min(2 * fuel + 10_000);
        self.interpreter.run_within(input, Limits { steps, ..limits })
    }
}
