//! What the engines share: the program, the settings, and three ways to run an input.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use floatproof_frontend::Project;
use floatproof_native::{BuildError, Runner};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{FunctionId, Rules};
use floatproof_prover::guarded;
use floatproof_search::Compiled;

use crate::clock::Clock;
use crate::{Settings, callable};

/// What every engine works with. Each way to run an input is built when it is first needed.
pub(crate) struct Context<'a> {
    pub project: &'a Project,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    pub clock: &'a Clock,
    callable: OnceLock<BTreeSet<FunctionId>>,
    native: OnceLock<Result<Runner, BuildError>>,
    interpreter: OnceLock<Interpreter<'a>>,
    compiled: OnceLock<Option<Compiled<'a>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        rules: &'a Rules,
        settings: &'a Settings,
        clock: &'a Clock,
    ) -> Self {
        let (callable, native, interpreter, compiled) = Default::default();
        Self { project, rules, settings, clock, callable, native, interpreter, compiled }
    }

    /// The functions that a witness may call.
    pub fn callable(&self) -> &BTreeSet<FunctionId> {
        self.callable.get_or_init(|| callable::of_use(&self.project.program, self.rules))
    }

    pub fn interpreter(&self) -> &Interpreter<'a> {
        self.interpreter.get_or_init(|| Interpreter::new(&self.project.program, self.rules))
    }

    /// `None` on a machine that the compiler has no back end for.
    pub fn compiled(&self) -> Option<&Compiled<'a>> {
        let compile =
            || guarded(|| Compiled::new(&self.project.program, self.rules).ok()).ok().flatten();
        self.compiled.get_or_init(compile).as_ref()
    }

    /// The native program, unless it is not wanted or cannot be built.
    pub fn runner(&self) -> Option<&Runner> {
        let (link, stop) = (&self.settings.link, &self.clock.build_stop);
        let build = || Runner::build_for(self.callable(), self.project, self.rules, link, stop);
        self.settings.native.then(|| self.native.get_or_init(build).as_ref().ok()).flatten()
    }

    /// Why the native program could not be built, if that was tried.
    pub fn native_failure(&self) -> Option<String> {
        self.native.get()?.as_ref().err().map(BuildError::to_string)
    }
}
