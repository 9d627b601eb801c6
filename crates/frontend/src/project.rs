//! The result of loading.

use std::collections::BTreeSet;

use floatproof_environment::UnusedAssumption;
use floatproof_float::Rounding;
use floatproof_program::{Condition, FunctionId, Kinds, Program, Rules};

use crate::{Listing, Warning};

/// A closed program with its entries, and what is needed to run it natively.
#[derive(Debug)]
pub struct Project {
    /// Everything that the entries and the setup functions can reach.
    pub program: Program,
    /// The entries, in the order of the sources.
    pub entries: Vec<FunctionId>,
    /// What runs once, first: the constructors of globals, then the user's setup functions.
    pub setup: Vec<FunctionId>,
    /// The user's setup functions.
    pub own_setup: Vec<FunctionId>,
    /// The setup whose operations are checked: those, and the constructors of the sources.
    pub checked_setup: Vec<FunctionId>,
    /// Whether it is a whole program, which is only ever called at its start.
    pub is_whole: bool,
    /// Other functions that callers may call, and that may write what the entries read.
    pub writers: Vec<FunctionId>,
    /// The conditions that the user accepts.
    pub accepted: BTreeSet<Condition>,
    /// The indices in [`crate::Options::acceptances`] of those that name nothing in this program.
    pub unused_acceptances: Vec<usize>,
    /// Whether the build may fuse a product into a sum.
    pub may_fuse: bool,
    /// What the user should know about the build.
    pub warnings: Vec<Warning>,
    /// What the models that this program uses take for granted, in words for a report.
    pub assumptions: Vec<String>,
    /// The user's assumptions that have no meaning anywhere in this program.
    pub unused_assumptions: Vec<UnusedAssumption>,
    /// The compiler's output, and how it relates to the program.
    pub listing: Listing,
    pub(crate) rounding: Rounding,
}

impl Project {
    /// The entry with this name, or else any function that has it.
    pub fn function(&self, name: &str) -> Option<FunctionId> {
        let mut all = self.entries.iter().copied().chain(self.program.functions.ids());
        all.find(|&id| self.program.functions[id].name == name)
    }

    /// The rules for running these entries, with the default kinds.
    pub fn rules(&self) -> Rules {
        Rules {
            entries: self.entries.clone(),
            setup: self.setup.clone(),
            writers: self.writers.clone(),
            accepted: self.accepted.clone(),
            calls_once: self.is_whole,
            kinds: Kinds::DEFAULT,
            rounding: self.rounding,
            ..Rules::default()
        }
    }
}
