//! The facts of a program that all its explorations share.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use floatproof_environment::is_searched;
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Body, FunctionId, GlobalId, GlobalRole, IdVec, Program, Rules};
use floatproof_prover::{Cancel, Prover, Statics};

use crate::loops::{self, Loops};

/// How many other entries a witness may call first. Each multiplies the paths.
const MOST_STATE_WRITERS: usize = 12;

/// Explores the paths of one program's entries.
pub struct Explorer<'p> {
    pub(crate) statics: Statics<'p>,
    loops: IdVec<FunctionId, OnceLock<Loops>>,
    /// For each entry, the statics that it mentions and that calls can change.
    state: IdVec<FunctionId, OnceLock<BTreeSet<GlobalId>>>,
    state_writers: IdVec<FunctionId, OnceLock<Vec<FunctionId>>>,
    pub(crate) interpreter: Interpreter<'p>,
}

impl<'p> Explorer<'p> {
    /// Has the prover find the invariant of the program's static memory, until `stop` says so.
    pub fn new(program: &'p Program, rules: &'p Rules, stop: Cancel<'_>) -> Self {
        Self::with_statics(Prover::first_pass(program, rules, stop).statics())
    }

    /// The same, with an invariant that is known already.
    pub fn with_statics(statics: Statics<'p>) -> Self {
        let functions = &statics.program.functions;
        Self {
            loops: functions.map(|_| OnceLock::new()),
            state: functions.map(|_| OnceLock::new()),
            state_writers: functions.map(|_| OnceLock::new()),
            interpreter: Interpreter::new(statics.program, statics.rules),
            statics,
        }
    }

    /// Other entries that may write state of this one. Only witnesses use them, so some may be
    /// missing.
    pub(crate) fn state_writers(&self, entry: FunctionId) -> &[FunctionId] {
        self.state_writers[entry].get_or_init(|| {
            let own = self.state_of(entry);
            let shares = |&other: &FunctionId| {
                other != entry
                    && is_searched(self.statics.program, other)
                    && self.statics.writers().contains(&other)
                    && !own.is_disjoint(self.state_of(other))
            };
            self.statics.rules.callable().filter(shares).take(MOST_STATE_WRITERS).collect()
        })
    }

    /// Whether earlier calls can change what a call of an entry does.
    pub(crate) fn has_state(&self, entry: FunctionId) -> bool {
        !self.statics.rules.calls_once
            && (self.statics.writers().contains(&entry) || !self.state_writers(entry).is_empty())
    }

    fn state_of(&self, entry: FunctionId) -> &BTreeSet<GlobalId> {
        let Statics { program, .. } = self.statics;
        let evolves = |&id: &GlobalId| {
            program.globals[id].role == GlobalRole::Evolving && self.statics.is_mutable(id)
        };
        self.state[entry]
            .get_or_init(|| program.reach([entry]).globals.into_iter().filter(evolves).collect())
    }

    pub(crate) fn loops(&self, function: FunctionId, body: &Body) -> &Loops {
        self.loops[function].get_or_init(|| loops::find(body))
    }
}
