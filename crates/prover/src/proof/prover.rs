//! The prover's state: the invariant of static memory, and what is left open for each entry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use floatproof_environment::Surroundings;
use floatproof_program::{Check, Condition, FunctionId, Goal, Kind, Position, SiteId};
use rayon::prelude::*;

use crate::calls::budget::Cancel;
use crate::calls::job::Job;
use crate::calls::ranges::Ranges;
use crate::calls::shared::Shared;
use crate::precision::Precision;
use crate::proof::progress::Progress;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::statics::writes::{RemainsRead, Writes};
use crate::summary::{Context, Exit, Unseen};

/// What the first pass found of a function at which runs can start.
#[derive(Clone, Debug, Default)]
pub struct RootFacts {
    /// The constructs that its runs may reach and that are not modelled.
    pub unsupported: BTreeSet<(Option<Position>, Box<str>)>,
    /// Whether every run breaks an assumption at once.
    pub contradictory: bool,
    /// Why it was not analysed, if it was not; then nothing is proved of it.
    pub failure: Option<Failure>,
    /// The steps that its analysis took.
    pub steps: u64,
    /// Whether its runs may write static memory.
    pub writes_statics: bool,
    pub(crate) calls_stub: bool,
    pub(crate) read_statics: BTreeSet<ObjectId>,
    pub(crate) remains: RemainsRead,
    /// Its arguments, if other code may call it through a pointer and so widen them.
    pub(crate) arguments: Option<Vec<Set>>,
    pub(crate) effects: Arc<Effects>,
}

/// What the runs of a root leave for later calls.
#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub writes: Writes,
    pub exits: Vec<Exit>,
}

impl RootFacts {
    /// Whether its runs may read a global that can change, or what one points to.
    pub(crate) fn reads_globals(&self) -> bool {
        self.failure.is_some() || self.read_statics.iter().any(|&id| id != ObjectId::Results)
    }

    /// Whether its runs may read static memory that can change.
    pub fn reads_statics(&self) -> bool {
        self.failure.is_some()
            || !self.read_statics.is_empty()
            || !self.remains.is_empty()
            || self.arguments.is_some()
    }
}

/// Why a root was not analysed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The caller asked to stop.
    Stopped,
    /// Even the coarsest analysis takes too long.
    TooLarge,
    /// The prover itself is at fault; this is its message.
    Panic(String),
}

/// Proves that no run meets some goals.
///
/// A goal is impossible once no root lists it as [open](Prover::open_goals). The roots are the
/// entries, and the functions that code outside the program may call.
pub struct Prover<'p> {
    pub(crate) shared: Shared<'p>,
    pub(crate) facts: BTreeMap<FunctionId, RootFacts>,
    /// Empty until the first pass has ended, since only then is the global invariant an invariant.
    pub(crate) progress: BTreeMap<FunctionId, Progress>,
    pub(crate) reached: BTreeSet<SiteId>,
    pub(crate) induction: StaticInduction,
}

/// How far the search for invariants of static memory has come.
#[derive(Default)]
pub(crate) struct StaticInduction {
    /// The roots whose statics it has been given.
    pub tried: BTreeSet<FunctionId>,
    /// The sites at which each invariant has ruled out a goal, and its constraints in words.
    pub invariants: Vec<(BTreeSet<SiteId>, Vec<String>)>,
}

impl Prover<'_> {
    /// The functions at which runs can start.
    pub fn roots(&self) -> &BTreeMap<FunctionId, RootFacts> {
        &self.facts
    }

    /// The steps of the first pass, and of the shared summaries that were made since.
    pub fn steps(&self) -> u64 {
        self.shared.steps.load(Ordering::Relaxed)
    }

    /// What its proofs allow for.
    pub fn surroundings(&self) -> &Surroundings<'_> {
        &self.shared.global_invariant.surroundings
    }

    /// Whether accepting some conditions could change what is proved of a root.
    pub fn may_depend_on(&self, root: FunctionId, conditions: &BTreeSet<Condition>) -> bool {
        let facts = &self.facts[&root];
        let names_it = |it: &Condition| matches!(*it, Condition::Separate(own, _) if own == root);
        !conditions.is_empty()
            && facts.failure.is_none()
            && (self.shared.program.callers.methods.contains_key(&root)
                || facts.reads_globals()
                || facts.calls_stub
                || conditions.iter().any(names_it))
    }

    /// Whether any run may call a stub.
    pub fn calls_stub(&self) -> bool {
        self.shared.global_invariant.calls_stub
    }

    /// The entries that `root` may call, directly or not.
    pub fn called_entries(&self, root: FunctionId) -> BTreeSet<FunctionId> {
        self.shared
            .calls
            .called_by(root)
            .into_iter()
            .filter(|id| self.shared.entries.contains(id))
            .collect()
    }

    /// The goals that runs from `root` are not proved to miss. One that they meet inside one of its
    /// [called_entries](Prover::called_entries) may be listed for that one instead.
    pub fn open_goals(&self, root: FunctionId) -> BTreeSet<Goal> {
        self.progress[&root].regions.goals()
    }

    /// Whether a run may get to a site.
    pub fn may_reach(&self, site: SiteId) -> bool {
        self.reached.contains(&site)
    }

    /// The values that runs from `root` can compute, and the invariants of their loops; `None` if
    /// the analysis did not end.
    pub fn ranges(&self, root: FunctionId, precision: Precision, stop: Cancel) -> Option<Ranges> {
        self.ranges_towards(root, &[], precision, stop)
    }

    /// Values that hold those of all runs at `sites`; `None` if the analysis did not end.
    pub fn ranges_at(
        &self,
        sites: &BTreeSet<SiteId>,
        precision: Precision,
        stop: Cancel,
    ) -> Option<Ranges> {
        // Any kind will do: the goals only say which calls to look into.
        let goals: Vec<Goal> =
            sites.iter().map(|&site| Goal::Raise(Check { site, kind: Kind::Assert })).collect();
        let leading = self.shared.calls.leading_to(&goals);
        let roots: Vec<FunctionId> =
            self.facts.keys().copied().filter(|root| leading.contains(root)).collect();
        let parts =
            roots.par_iter().map(|&root| self.ranges_towards(root, &goals, precision, stop));
        parts.try_reduce(Ranges::default, |mut all, part| {
            all.absorb(&part);
            Some(all)
        })
    }

    /// The calls that lead to `goals` are analysed in their own context, whatever that costs.
    fn ranges_towards(
        &self,
        root: FunctionId,
        goals: &[Goal],
        precision: Precision,
        stop: Cancel,
    ) -> Option<Ranges> {
        let mut job = Job::new(&self.shared, precision, stop);
        job.watch(goals);
        job.ranges = Some(Ranges::default());
        job.run_entry(&self.root_context(root), None, precision.run_steps).ok()?;
        job.ranges
    }

    /// Whether no run from `root` with these `arguments`, a subset of [`Prover::arguments`],
    /// meets `goal`.
    pub fn rules_out(
        &self,
        root: FunctionId,
        goal: Goal,
        arguments: Vec<Set>,
        precision: Precision,
        stop: Cancel,
    ) -> bool {
        let mut job = Job::new(&self.shared, precision, stop);
        job.reporting.delegates = false;
        job.watch(&[goal]);
        let context = Context { arguments, ..self.root_context(root) };
        job.run_entry(&context, None, precision.run_steps)
            .is_ok_and(|summary| summary.alarms.is_empty())
    }

    /// All that a root can be called with.
    pub fn arguments(&self, root: FunctionId) -> Vec<Set> {
        let types = self.shared.program.functions[root].parameters.iter().zip(0..);
        types
            .map(|(&ty, index)| {
                match self.shared.global_invariant.may_pass_remains(root, index as usize) {
                    true => Set::any(ty),
                    false => {
                        Set::input(ty, self.shared.rules.non_finite, ObjectId::Argument(index))
                    }
                }
            })
            .collect()
    }

    pub(crate) fn root_context(&self, function: FunctionId) -> Context {
        Context::new(function, self.arguments(function), Unseen::Input)
    }
}
