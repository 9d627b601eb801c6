//! What all jobs on one program share.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use floatproof_program::{
    Body, Callee, Condition, FunctionId, GlobalId, Goal, IdVec, Op, Program, Rules, Stop,
    Terminator, Type,
};

use crate::calls::cache::InsensitiveCache;
use crate::flow::call_graph::CallGraph;
use crate::flow::layout::Layout;
use crate::statics::global_invariant::GlobalInvariant;

const MOST_CALLEES_OF_SMALL: usize = 24;

pub(crate) struct Shared<'p> {
    pub program: &'p Program,
    pub rules: &'p Rules,
    pub global_invariant: GlobalInvariant<'p>,
    pub calls: CallGraph,
    pub entries: BTreeSet<FunctionId>,
    pub insensitive: InsensitiveCache,
    /// The steps of the shared summaries, and of every run of a root in the first pass.
    pub steps: AtomicU64,
    /// Whether any code throws.
    pub may_unwind: bool,
    globals: IdVec<FunctionId, OnceLock<BTreeSet<GlobalId>>>,
    callee_counts: IdVec<FunctionId, OnceLock<usize>>,
    runs_outside_code: IdVec<FunctionId, OnceLock<bool>>,
    pub(super) local_goals: IdVec<FunctionId, OnceLock<Vec<Goal>>>,
    layouts: Arc<IdVec<FunctionId, OnceLock<Layout>>>,
}

impl<'p> Shared<'p> {
    pub fn new(program: &'p Program, rules: &'p Rules) -> Self {
        let global_invariant = GlobalInvariant::new(program, rules);
        Self {
            program,
            rules,
            calls: CallGraph::of(program, &global_invariant.surroundings.escapes),
            global_invariant,
            entries: rules.entries.iter().copied().collect(),
            insensitive: InsensitiveCache::default(),
            may_unwind: (program.functions.iter().flat_map(|it| it.body.blocks.iter()))
                .any(|block| matches!(block.terminator, Terminator::Stop(Stop::Unwind))),
            globals: program.functions.map(|_| OnceLock::new()),
            callee_counts: program.functions.map(|_| OnceLock::new()),
            runs_outside_code: program.functions.map(|_| OnceLock::new()),
            local_goals: program.functions.map(|_| OnceLock::new()),
            layouts: Arc::new(program.functions.map(|_| OnceLock::new())),
            steps: AtomicU64::new(0),
        }
    }

    /// The same for other rules.
    pub fn under<'r>(&self, rules: &'r Rules) -> Shared<'r>
    where
        'p: 'r,
    {
        Shared { layouts: self.layouts.clone(), ..Shared::new(self.program, rules) }
    }

    pub fn is_small(&self, function: FunctionId) -> bool {
        self.count_callees(function) <= MOST_CALLEES_OF_SMALL
    }

    /// The number of functions that may run during a call.
    pub fn count_callees(&self, function: FunctionId) -> usize {
        *self.callee_counts[function].get_or_init(|| self.calls.called_by(function).len())
    }

    /// Once memory may hold anything, little is proved of a large function at any precision, nor
    /// of one that loops over memory.
    pub fn is_futile(&self, function: FunctionId) -> bool {
        let takes_memory = self.program.functions[function].parameters.contains(&Type::Pointer);
        self.global_invariant.remains.are_anywhere()
            && (!self.is_small(function) || takes_memory && self.has_loop_within(function))
    }

    pub fn layout(&self, function: FunctionId, body: &Body) -> &Layout {
        self.layouts[function].get_or_init(|| Layout::of(body))
    }

    /// The globals that a call of a function can use: those that its code leads to, and those
    /// whose address other code may have stored.
    pub fn globals_within(&self, function: FunctionId) -> &BTreeSet<GlobalId> {
        self.globals[function].get_or_init(|| {
            &self.program.reach(self.calls.within(function)).globals
                | &self.global_invariant.surroundings.escapes.stored
        })
    }

    /// Whether a call of a function may run code that is not confined to its arguments.
    pub fn may_run_outside_code(&self, function: FunctionId) -> bool {
        *self.runs_outside_code[function].get_or_init(|| {
            self.bodies_within(function).flat_map(Body::instructions).any(|step| match &step.op {
                Op::Havoc(havoc) => !self.global_invariant.surroundings.is_confined(havoc),
                Op::Call(Callee::Indirect { .. }, _) | Op::Unsupported(_) => true,
                _ => false,
            })
        })
    }

    /// Whether the analysis of an entry takes some parameter to be separate on the user's word.
    pub fn has_listed_parameter(&self, function: FunctionId) -> bool {
        let all = Condition::Separate(function, 0)..=Condition::Separate(function, usize::MAX);
        self.rules.accepted.range(all).next().is_some()
    }

    fn bodies_within(&self, function: FunctionId) -> impl Iterator<Item = &Body> {
        self.calls.within(function).into_iter().map(|id| &self.program.functions[id].body)
    }

    /// Whether a function, or one that it may call, has a loop.
    pub fn has_loop_within(&self, function: FunctionId) -> bool {
        let mut functions = self.calls.within(function).into_iter();
        functions.any(|id| self.layout(id, &self.program.functions[id].body).has_loop)
    }

    /// Every goal in a function and in all that it may call.
    pub fn goals_within(&self, function: FunctionId) -> BTreeSet<Goal> {
        self.goals_in(self.bodies_within(function))
    }

    pub(super) fn goals_in<'b>(&self, bodies: impl Iterator<Item = &'b Body>) -> BTreeSet<Goal> {
        let bodies = Vec::from_iter(bodies);
        let checks = self.rules.checks_at(self.program, bodies.iter().flat_map(|it| it.sites()));
        let steps = bodies.iter().flat_map(|it| it.instructions());
        let outcomes = steps.filter_map(|step| match step.op {
            Op::Probe(probe, _) => Some([false, true].map(|truth| Goal::Pass(probe, truth))),
            _ => None,
        });
        checks.map(Goal::Raise).chain(outcomes.flatten()).collect()
    }
}
