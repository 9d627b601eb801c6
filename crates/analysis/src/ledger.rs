//! What is known of each goal: its best witness, and the roots from which it is not ruled out.
//!
//! A *root* is a function at which runs can start: an entry, or one that unseen code may call.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{Call, FunctionId, Goal, Input, Program, Rules};
use floatproof_prover::{Prover, SearchHint};

use crate::{Finding, InternalError, Merit, Progress, Settings};

/// No engine aims at a goal once the native run has rejected this many of its witnesses.
const MOST_REJECTIONS: u32 = 4;

/// The state of one goal.
#[derive(Debug, Default)]
pub(crate) struct GoalState {
    pub finding: Option<Finding>,
    /// The roots that may meet it, callees before their callers. It is impossible if there is none.
    /// What a root meets inside an entry that it calls may be listed for that entry alone.
    pub open_roots: Vec<FunctionId>,
    /// How many roots have been closed since the first pass.
    pub closed_roots: usize,
    /// The open roots that cannot meet it within the loop bound.
    pub bounded_roots: BTreeSet<FunctionId>,
    /// How many inputs met it in the interpreter but not natively.
    pub rejections: u32,
}

impl GoalState {
    /// Whether it has neither a witness nor a proof.
    pub fn is_open(&self) -> bool {
        self.finding.is_none() && !self.open_roots.is_empty()
    }

    /// Whether a proof is still conceivable.
    pub fn wants_proof(&self) -> bool {
        self.is_open() && self.rejections == 0
    }

    /// The merit of its witness.
    pub fn merit(&self) -> Option<Merit> {
        self.finding.as_ref().map(|finding| finding.merit)
    }

    /// Whether it lacks a witness that is neither forged nor extreme.
    pub fn wants_witness(&self) -> bool {
        self.rejections < MOST_REJECTIONS && !self.merit().is_some_and(Merit::is_realistic)
    }

    /// Whether a witness of this merit would be an improvement.
    pub fn would_take(&self, merit: Merit) -> bool {
        self.rejections < MOST_REJECTIONS && self.merit() < Some(merit)
    }
}

/// The state of all goals.
#[derive(Default)]
pub(crate) struct Ledger {
    pub states: BTreeMap<Goal, GoalState>,
    /// The roots that are worked on, callees before their callers.
    pub roots: Vec<FunctionId>,
    /// For each of them, the entries that it may call.
    pub callee_entries: BTreeMap<FunctionId, BTreeSet<FunctionId>>,
    /// Boxes of inputs on which proofs failed, and that search has not been given yet.
    pub hints: BTreeMap<FunctionId, Vec<SearchHint>>,
    pub errors: Vec<InternalError<Goal>>,
    /// How many goals have been decided, or have got a better witness, since the first pass.
    pub gains: u64,
}

impl Ledger {
    /// What the first pass says of `goals`.
    pub fn new(
        program: &Program,
        prover: &Prover,
        rules: &Rules,
        goals: &BTreeSet<Goal>,
        settings: &Settings,
    ) -> Self {
        // Callbacks and handlers are roots too, and belong to every subset.
        // A mere writer counts only for the state that it leaves.
        let escapes = &prover.surroundings().escapes;
        let is_own = |root: &&FunctionId| match rules.entries.contains(root) {
            true => settings.subset.as_ref().is_none_or(|subset| subset.contains(root)),
            false => escapes.callbacks.contains(root) || escapes.handlers.contains(root),
        };
        let own = prover.roots().keys().filter(is_own);
        let mut callee_entries: BTreeMap<FunctionId, BTreeSet<FunctionId>> =
            own.map(|&root| (root, prover.called_entries(root))).collect();
        // The entries that a subset calls are worked on too. One step is enough: calls are transitive.
        for callee in BTreeSet::from_iter(callee_entries.values().flatten().copied()) {
            callee_entries.entry(callee).or_insert_with(|| prover.called_entries(callee));
        }
        let mut roots: Vec<FunctionId> = callee_entries.keys().copied().collect();
        // A caller reaches more functions than its callees do.
        roots.sort_by_cached_key(|&root| program.reach([root]).functions.len());
        let mut states: BTreeMap<Goal, GoalState> =
            goals.iter().map(|&goal| (goal, GoalState::default())).collect();
        for &root in &roots {
            let open = if settings.engines.first_pass {
                prover.open_goals(root)
            } else {
                reachable_goals(program, rules, root, goals)
            };
            for goal in open {
                if let Some(state) = states.get_mut(&goal) {
                    state.open_roots.push(root);
                }
            }
        }
        Self { states, roots, callee_entries, hints: BTreeMap::new(), errors: Vec::new(), gains: 0 }
    }

    /// A ledger of goals that are open at most at some roots, by what the first pass says of those.
    pub fn of_roots(
        prover: &Prover,
        open: &BTreeMap<Goal, Vec<FunctionId>>,
        earlier: &Ledger,
    ) -> Self {
        let wanted: BTreeSet<FunctionId> = open.values().flatten().copied().collect();
        let alarms: BTreeMap<FunctionId, BTreeSet<Goal>> = wanted
            .iter()
            .filter(|root| prover.roots().contains_key(root))
            .map(|&root| (root, prover.open_goals(root)))
            .collect();
        let states = open.iter().map(|(&goal, roots)| {
            let is_open =
                |root: &&FunctionId| alarms.get(root).is_some_and(|it| it.contains(&goal));
            let open_roots = roots.iter().filter(is_open).copied().collect();
            (goal, GoalState { open_roots, ..GoalState::default() })
        });
        Self {
            states: states.collect(),
            roots: earlier.roots.iter().copied().filter(|root| alarms.contains_key(root)).collect(),
            callee_entries: earlier.callee_entries.clone(),
            hints: BTreeMap::new(),
            errors: Vec::new(),
            gains: 0,
        }
    }

    /// Notes a proof that no run from `root` meets `goal`.
    pub fn close(&mut self, root: FunctionId, goal: Goal) {
        let Some(state) =
            self.states.get_mut(&goal).filter(|state| state.open_roots.contains(&root))
        else {
            return;
        };
        if state.finding.is_some() {
            return;
        }
        state.open_roots.retain(|&open| open != root);
        state.closed_roots += 1;
        self.gains += u64::from(state.open_roots.is_empty());
    }

    /// Notes that no run from `root` meets `goal` within the loop bound.
    pub fn bound(&mut self, root: FunctionId, goal: Goal) {
        if let Some(state) = self.states.get_mut(&goal) {
            state.bounded_roots.insert(root);
        }
    }

    /// Notes that `input` met `goal` in the interpreter, which withdraws any proof of it.
    pub fn note_hit(&mut self, goal: Goal, input: &Input) {
        let Some(state) = self.states.get_mut(&goal) else { return };
        let allows_it = |call: &Call| {
            self.callee_entries.get(&call.function).is_none_or(|callee_entries| {
                state
                    .open_roots
                    .iter()
                    .any(|open| *open == call.function || callee_entries.contains(open))
            })
        };
        if let Some(last) = input.calls.last()
            && !input.calls.iter().any(allows_it)
        {
            state.open_roots.push(last.function);
            self.errors.push(InternalError::RefutedProof(goal));
        }
    }

    /// Notes a confirmed witness, in place of any earlier one.
    pub fn accept(&mut self, goal: Goal, finding: Finding) {
        self.states.entry(goal).and_modify(|state| state.finding = Some(finding));
        self.gains += 1;
    }

    /// Notes that the native program did not do what the interpreter did.
    pub fn reject(&mut self, goal: Goal) {
        self.states.entry(goal).and_modify(|state| state.rejections += 1);
    }

    /// For each root, the goals that proofs should be tried on next and that `accepts` takes.
    ///
    /// A goal is safe only when all its roots are closed, so it starts at the first alone. Each
    /// root that is closed admits one more.
    pub fn frontier(
        &self,
        accepts: impl Fn(FunctionId, Goal) -> bool,
    ) -> Vec<(FunctionId, BTreeSet<Goal>)> {
        let mut frontier: BTreeMap<FunctionId, BTreeSet<Goal>> = BTreeMap::new();
        for (&goal, state) in self.states.iter().filter(|(_, state)| state.wants_proof()) {
            let next = state.open_roots.iter().take(state.closed_roots + 1);
            for &root in next.take_while(|&&root| accepts(root, goal)) {
                frontier.entry(root).or_default().insert(goal);
            }
        }
        frontier.into_iter().collect()
    }

    pub fn open_count(&self) -> usize {
        self.states.values().filter(|state| state.is_open()).count()
    }

    fn ordinary_findings(&self) -> impl Iterator<Item = Goal> {
        let is_ordinary = |it: &Finding| it.input.is_ordinary() && !it.input.sets_statics();
        let found = self.states.iter().filter(move |(_, it)| it.finding.iter().any(is_ordinary));
        found.map(|(&goal, _)| goal)
    }

    /// The counts after a round of the engine with this name.
    pub fn progress(&self, after: &'static str) -> Progress {
        let raising = self.states.values().filter(|state| state.finding.is_some()).count();
        let checks = self.states.len();
        let count_sites = |counts: fn(&GoalState) -> bool| {
            let goals = self.states.iter().filter(|(_, state)| counts(state));
            let mut sites: Vec<_> = goals
                .filter_map(|(goal, _)| match goal {
                    Goal::Raise(check) => Some(check.site),
                    Goal::Pass(..) => None,
                })
                .collect();
            sites.dedup();
            sites.len()
        };
        let (sites, open_sites) = (count_sites(|_| true), count_sites(GoalState::is_open));
        Progress {
            checks,
            raising,
            safe: checks - raising - self.open_count(),
            sites,
            open_sites,
            after: Some(after),
            found: self.ordinary_findings().collect(),
        }
    }
}

/// The goals that the call graph alone does not rule out for `root`.
fn reachable_goals(
    program: &Program,
    rules: &Rules,
    root: FunctionId,
    goals: &BTreeSet<Goal>,
) -> BTreeSet<Goal> {
    let pointed_to = program.reach(rules.entries.iter().chain(&rules.setup).copied()).address_taken;
    let sites =
        BTreeSet::from_iter(program.reach(pointed_to.into_iter().chain([root])).sites(program));
    let is_reached = |goal: &Goal| match goal {
        Goal::Raise(check) => sites.contains(&check.site),
        Goal::Pass(..) => true,
    };
    goals.iter().copied().filter(is_reached).collect()
}
