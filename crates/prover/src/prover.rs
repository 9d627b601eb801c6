//! The prover's state: the invariant of static memory, and what is left open for each entry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use floatproof_program::{
    Body, Check, FunctionId, Goal, IdVec, Op, Position, Program, Rules, SiteId, Type,
};

use crate::deepen::Progress;
use crate::job::{Job, Ranges};
use crate::layout::Layout;
use crate::pointer::{ObjectId, Pointers, Target};
use crate::precision::Precision;
use crate::regions::Region;
use crate::set::Set;
use crate::summary::{Context, Summary, Unseen};
use crate::world::World;

/// Tells whether to give up now.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// What the survey found of a function at which runs can start.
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
    pub(crate) reads_arguments: bool,
    pub(crate) read_statics: BTreeSet<ObjectId>,
}

impl RootFacts {
    /// Whether its runs may read static memory that can change.
    pub fn reads_statics(&self) -> bool {
        self.failure.is_some() || !self.read_statics.is_empty()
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
    pub(crate) program: &'p Program,
    pub(crate) rules: &'p Rules,
    pub(crate) world: World<'p>,
    layouts: IdVec<FunctionId, OnceLock<Layout>>,
    pub(crate) facts: BTreeMap<FunctionId, RootFacts>,
    /// Empty until the survey has ended, since only then is the world an invariant.
    pub(crate) progress: BTreeMap<FunctionId, Progress>,
    pub(crate) reached: BTreeSet<SiteId>,
}

impl<'p> Prover<'p> {
    /// Analyses every root once, on the current thread pool.
    pub fn survey(program: &'p Program, rules: &'p Rules, stop: Stop) -> Self {
        let mut prover = Self {
            program,
            rules,
            world: World::new(program, rules),
            layouts: program.functions.map(|_| OnceLock::new()),
            facts: BTreeMap::new(),
            progress: BTreeMap::new(),
            reached: BTreeSet::new(),
        };
        prover.survey_roots(stop);
        prover
    }

    /// The functions at which runs can start.
    pub fn roots(&self) -> &BTreeMap<FunctionId, RootFacts> {
        &self.facts
    }

    /// Whether any run may call a stub.
    pub fn calls_stub(&self) -> bool {
        self.world.calls_stub
    }

    /// The goals that runs from `root` are not proved to miss.
    pub fn open_goals(&self, root: FunctionId) -> BTreeSet<Goal> {
        self.progress[&root].regions.goals()
    }

    /// Whether a run may get to a site.
    pub fn may_reach(&self, site: SiteId) -> bool {
        self.reached.contains(&site)
    }

    /// The values that runs from `root` can compute; `None` if the analysis did not end.
    pub fn ranges(&self, root: FunctionId, precision: Precision, stop: Stop) -> Option<Ranges> {
        let mut job = Job::new(self, precision, stop);
        job.focus = Some(Default::default());
        job.ranges = Some(Ranges::default());
        job.run_entry(&self.root_context(root), None, precision.run_steps).ok()?;
        job.ranges
    }

    /// Whether no run from `root` with these `arguments`, a subset of [`Prover::arguments`], meets `goal`.
    pub fn rules_out(
        &self,
        root: FunctionId,
        goal: Goal,
        arguments: Vec<Set>,
        precision: Precision,
        stop: Stop,
    ) -> bool {
        let mut job = Job::new(self, precision, stop);
        job.focus = Some([goal].into_iter().collect());
        job.turn_to(&[goal]);
        let context = Context { arguments, ..self.root_context(root) };
        job.run_entry(&context, None, precision.run_steps)
            .is_ok_and(|summary| summary.alarms.is_empty())
    }

    /// All that a root can be called with.
    pub fn arguments(&self, root: FunctionId) -> Vec<Set> {
        let types = self.program.functions[root].parameters.iter().zip(0..);
        types
            .map(|(&ty, index)| Set::input(ty, self.rules.non_finite, ObjectId::Argument(index)))
            .collect()
    }

    pub(crate) fn root_context(&self, function: FunctionId) -> Context {
        let arguments = self.arguments(function);
        Context {
            function,
            arguments,
            unseen: Unseen::Input,
            hidden: Vec::new(),
            all_hidden: false,
            aliased: false,
        }
    }

    pub(crate) fn layout(&self, function: FunctionId, body: &Body) -> &Layout {
        self.layouts[function].get_or_init(|| Layout::of(body))
    }

    /// Every goal in a function and in all that it refers to, in rising order.
    pub(crate) fn goals_within(&self, function: FunctionId) -> BTreeSet<Goal> {
        let reach = self.program.reach([function]);
        let checks = reach.sites(self.program).into_iter().flat_map(|site| {
            self.rules
                .checked(self.program, site)
                .iter()
                .map(move |kind| Goal::Raise(Check { site, kind }))
        });
        let bodies = reach.functions.iter().flat_map(|&id| &self.program.functions[id].body);
        let probes = bodies.flat_map(Body::instructions).filter_map(|step| match step.op {
            Op::Probe(probe, _) => Some([false, true].map(|truth| Goal::Pass(probe, truth))),
            _ => None,
        });
        checks.chain(probes.flatten()).collect()
    }

    /// Drops the alarms of a call that are already refuted for its function as a root, and returns
    /// the steps that this took. That holds if the call is one that the root allows for.
    pub(crate) fn drop_refuted(&self, context: &Context, summary: &mut Summary) -> u64 {
        let Some(progress) =
            self.progress.get(&context.function).filter(|_| !summary.alarms.is_empty())
        else {
            return 0;
        };
        let sees_own_memory = context.aliased || context.all_hidden || !context.hidden.is_empty();
        if sees_own_memory
            || self.facts[&context.function].reads_arguments
            || !self.is_root_call(context)
        {
            return 0;
        }
        let regions = &progress.regions.0;
        let is_relevant = |region: &&Region| {
            region
                .goals
                .iter()
                .any(|goal| summary.alarms.binary_search_by_key(goal, |(own, _)| *own).is_ok())
        };
        let met: Vec<&Region> = regions
            .iter()
            .filter(is_relevant)
            .filter(|region| region.meets(&context.arguments))
            .collect();
        summary.alarms.retain(|(goal, _)| met.iter().any(|region| region.lists(*goal)));
        regions.len() as u64 / 2
    }

    fn is_root_call(&self, context: &Context) -> bool {
        context.arguments.iter().zip(0..).all(|(set, index)| match set.ty() {
            Type::Pointer => Pointers::to(Target::Object(ObjectId::Argument(index)))
                .or_null()
                .includes(set.pointers()),
            ty => Set::input(ty, self.rules.non_finite, ObjectId::Argument(index)).includes(set),
        })
    }
}
