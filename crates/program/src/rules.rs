//! How a program is run: where runs start, what inputs they get and when they end.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_float::{MathMode, Rounding};

use crate::{Check, Condition, FunctionId, Input, Kinds, Program, SiteId};

/// The rules that every engine runs a program by.
///
/// A run calls the `setup` functions once, then any entries and `writers` any number of times.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The functions that may be called with any input.
    pub entries: Vec<FunctionId>,
    /// Other functions that callers may call, and that may write what the entries read.
    pub writers: Vec<FunctionId>,
    /// The conditions that proofs may rest on.
    pub accepted: BTreeSet<Condition>,
    /// The functions without parameters that are called first. They raise nothing, unless an input
    /// calls one itself.
    pub setup: Vec<FunctionId>,
    /// Whether a run makes just one call after setup, as that of a whole program does.
    pub calls_once: bool,
    /// The selected kinds.
    pub kinds: Kinds,
    /// Exceptions that the user accepts. They never end a run.
    pub suppressed: BTreeMap<SiteId, Kinds>,
    /// Whether inputs include the infinities and NaN.
    pub non_finite: bool,
    /// The rounding mode of arithmetic.
    pub rounding: Rounding,
    /// Whether arithmetic reads subnormal operands as zero and turns tiny results into zero,
    /// which is an underflow.
    pub flush_to_zero: bool,
}

impl Rules {
    /// The functions that a witness may call: the entries, then the writers.
    pub fn callable(&self) -> impl Iterator<Item = FunctionId> {
        self.entries.iter().chain(&self.writers).copied()
    }

    /// The setup that runs before an input. One that calls a setup function takes over from there.
    pub fn setup_before(&self, input: &Input) -> &[FunctionId] {
        let first = input.calls.first().map(|call| call.function);
        self.setup.split(|&id| Some(id) == first).next().unwrap_or_default()
    }

    /// Whether every proof needs [`Condition::Strict`], which is not accepted. Engines follow the
    /// source's arithmetic, and this build may rewrite it.
    pub fn needs_strict(&self, program: &Program) -> bool {
        program.licence.unsafe_math && !self.accepted.contains(&Condition::Strict)
    }

    /// How the program's calls of the math library compute.
    pub fn math_mode(&self, program: &Program) -> MathMode {
        let Self { rounding, flush_to_zero, .. } = *self;
        MathMode { library: program.target.math_library, rounding, flush_to_zero }
    }

    /// The kinds that are checked at a site.
    pub fn checked(&self, program: &Program, site: SiteId) -> Kinds {
        self.kinds & program.sites[site].kinds
    }

    /// The checks at some sites, in their order.
    pub fn checks_at(
        &self,
        program: &Program,
        sites: impl IntoIterator<Item = SiteId>,
    ) -> impl Iterator<Item = Check> {
        sites.into_iter().flat_map(move |site| {
            self.checked(program, site).iter().map(move |kind| Check { site, kind })
        })
    }

    /// The kinds that end a run when a site raises them.
    pub fn fatal(&self, program: &Program, site: SiteId) -> Kinds {
        let suppressed = self.suppressed.get(&site).copied().unwrap_or_default();
        self.checked(program, site)
            .without(Kinds::TINY | suppressed)
            .when(program.sites[site].ends_run)
    }
}
