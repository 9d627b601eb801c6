//! The engines as the scheduler sees them, and what they share.

mod paths;
mod ranges;
mod search;

use std::sync::OnceLock;
use std::time::Duration;

use floatproof_frontend::Project;
use floatproof_program::Rules;
use floatproof_program::interpreter::Interpreter;
use floatproof_prover::guarded;
use floatproof_search::Compiled;

pub(crate) use paths::{Method, Paths};
pub(crate) use ranges::Ranges;
pub(crate) use search::Search;

use crate::Settings;
use crate::clock::Clock;
use crate::confirm::Native;
use crate::ledger::Ledger;

/// A method that works in rounds, each with more effort than the last.
///
/// The tasks of a round see the ledger as it was at their start and are entered in a fixed order,
/// so the number of threads changes nothing.
pub(crate) trait Engine {
    /// Does one round, and returns its steps as the time that they typically take on one core.
    /// `None` if no later round could gain anything.
    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration>;
}

/// What every engine works with.
pub(crate) struct Workshop<'a> {
    pub project: &'a Project,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    pub clock: &'a Clock,
    pub native: Native,
    interpreter: OnceLock<Interpreter<'a>>,
    compiled: OnceLock<Option<Compiled<'a>>>,
}

impl<'a> Workshop<'a> {
    pub fn new(
        project: &'a Project,
        rules: &'a Rules,
        settings: &'a Settings,
        clock: &'a Clock,
    ) -> Self {
        let (native, interpreter, compiled) = Default::default();
        Self { project, rules, settings, clock, native, interpreter, compiled }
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
}
