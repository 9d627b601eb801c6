//! Invariants of static memory by guess and check, for the roots whose goals are still open.
//!
//! The statics that a root reads are followed together with those that their writers read. Every
//! root that may write one of them is analysed from the guess. Any other static holds what the first
//! pass found.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{FunctionId, GlobalId, Goal, SiteId, Type};
use rayon::prelude::*;

use crate::algebra::interval::{IntervalExt, sum};
use crate::calls::budget::{Cancel, Halt};
use crate::calls::job::Job;
use crate::domains::AbstractEnv;
use crate::graph::Graph;
use crate::induction::hypothesis::{Hypothesis, Observed};
use crate::induction::search::{Bounds, Invariant, Outcome, Search};
use crate::induction::step::Step;
use crate::precision::Precision;
use crate::proof::first_pass::guarded;
use crate::proof::prover::Prover;
use crate::relations::evaluate::real_numbers;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::location::{Location, path_to};
use crate::statics::variable::Variable;
use crate::summary::Context;

const MOST_VARIABLES: usize = 160;
/// The steps for the work on one pack, and the part of them that is not the analysis of code.
const PACK_STEPS: u64 = 6_000_000;
const SEARCH_STEPS: u64 = 1_500_000;
/// A pack whose writers took more steps than this in the first pass is left alone.
const MOST_WRITER_STEPS: u64 = 200_000;

/// Statics that are followed together.
struct Pack {
    variables: Vec<Variable>,
    writers: BTreeSet<FunctionId>,
    /// The roots that read them, and their open goals.
    readers: BTreeMap<FunctionId, Vec<Goal>>,
}

/// What has been proved of a pack.
struct Proved {
    /// They hold the initial state too.
    bounds: Bounds,
    /// The goals that each reader may still meet.
    alarms: BTreeMap<FunctionId, BTreeSet<Goal>>,
}

/// The work on one pack.
struct Attempt<'a> {
    prover: &'a Prover<'a>,
    pack: &'a Pack,
    job: Job<'a>,
    /// Whether the initial state is kept apart from the guess. A flag may say that it is still
    /// there, as before a constructor has run.
    parts_initial: bool,
}

impl Prover<'_> {
    /// Seeks invariants of the statics that some roots read, and closes the goals that they rule out.
    /// Each pack is tried once, and at most `most_packs` now; `None` if none is left. Returns the
    /// steps, and a root and a message for each panic.
    pub fn induce(
        &mut self,
        roots: &BTreeSet<FunctionId>,
        most_packs: usize,
        stop: Cancel,
    ) -> Option<(u64, Vec<(FunctionId, String)>)> {
        let packs = Some(self.packs(roots, most_packs)).filter(|it| !it.is_empty())?;
        let attempts = packs.par_iter().map(|pack| guarded(|| Attempt::run(self, pack, stop)));
        let (results, mut steps, mut failures) = (attempts.collect::<Vec<_>>(), 0, Vec::new());
        for (pack, result) in packs.iter().zip(results) {
            match result {
                Ok((proved, spent)) => {
                    steps += spent;
                    proved.into_iter().for_each(|proved| self.accept_pack(pack, proved));
                }
                Err(message) => {
                    failures.extend(pack.readers.keys().next().map(|&it| (it, message)))
                }
            }
        }
        Some((steps, failures))
    }

    /// The invariants of static memory that have ruled out a goal at a site, one constraint each.
    pub fn static_invariants(&self, site: SiteId) -> impl Iterator<Item = &str> {
        let used = self.induction.invariants.iter().filter(move |(sites, _)| sites.contains(&site));
        used.flat_map(|(_, constraints)| constraints).map(String::as_str)
    }

    fn packs(&mut self, roots: &BTreeSet<FunctionId>, most: usize) -> Vec<Pack> {
        let mut packs: BTreeMap<BTreeSet<GlobalId>, Pack> = BTreeMap::new();
        let has_havoc = self.facts.values().any(|it| it.effects.writes.havocked);
        // Without another root, nothing runs between the start and the end of `main`.
        if has_havoc || !self.shared.global_invariant.may_reenter {
            return Vec::new();
        }
        for &root in roots.difference(&self.induction.tried.clone()) {
            let (globals, pack) = self.pack_of(root);
            let steps: u64 = pack.writers.iter().map(|it| self.facts[it].steps).sum();
            let has_float = pack.variables.iter().any(|it| matches!(it.ty, Type::Float(_)));
            if has_float && steps <= MOST_WRITER_STEPS {
                if packs.len() == most && !packs.contains_key(&globals) {
                    continue;
                }
                let goals = self.open_goals(root).into_iter().collect();
                packs.entry(globals).or_insert(pack).readers.insert(root, goals);
            }
            self.induction.tried.insert(root);
        }
        packs.into_values().collect()
    }

    fn pack_of(&self, root: FunctionId) -> (BTreeSet<GlobalId>, Pack) {
        let (mut globals, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut pack =
            Pack { variables: Vec::new(), writers: BTreeSet::new(), readers: BTreeMap::new() };
        let mut pending = Vec::from_iter(self.facts[&root].read_statics.iter().copied());
        while let Some(id) = pending.pop() {
            let (ObjectId::Global(global), true) = (id, seen.insert(id)) else { continue };
            let variables = self.shared.global_invariant.variables(global);
            if variables.is_empty() || pack.variables.len() + variables.len() > MOST_VARIABLES {
                continue;
            }
            globals.insert(global);
            pack.variables.extend(variables);
            for (&writer, facts) in &self.facts {
                if facts.effects.writes.objects.contains_key(&id) && pack.writers.insert(writer) {
                    pending.splice(..0, facts.read_statics.iter().copied());
                }
            }
        }
        pack.variables.sort_by_key(|it| (it.global, it.offset));
        (globals, pack)
    }

    fn accept_pack(&mut self, pack: &Pack, Proved { bounds, alarms }: Proved) {
        let mut sites = BTreeSet::new();
        for (root, left) in alarms {
            let is_closed =
                |goal: Goal| pack.readers[&root].contains(&goal) && !left.contains(&goal);
            sites.extend(pack.readers[&root].iter().filter_map(|&goal| match goal {
                Goal::Raise(check) if is_closed(goal) => Some(check.site),
                _ => None,
            }));
            self.progress.entry(root).and_modify(|it| it.regions.remove(is_closed));
        }
        let program = self.shared.program;
        let name = |index: usize| {
            let Variable { global, offset, ty, .. } = pack.variables[index];
            let global = &program.globals[global];
            Some(global.name.clone() + &path_to(program, global.source_type?, offset as u64, ty)?)
        };
        let is_news = |index: usize| {
            let (variable, set) = (&pack.variables[index], &bounds.sets[index]);
            !set.includes(&variable.known) && !set.is_vast()
                || bounds.norms.iter().any(|(members, _)| members.contains(&index))
        };
        let constraints = bounds.describe(|it| name(it).filter(|_| is_news(it)));
        self.induction.invariants.push((sites, constraints));
        for (variable, set) in pack.variables.iter().zip(bounds.sets) {
            self.shared.global_invariant.tighten(variable, set);
        }
    }
}

impl<'a> Attempt<'a> {
    fn run(prover: &'a Prover<'a>, pack: &'a Pack, stop: Cancel<'a>) -> (Option<Proved>, u64) {
        let mut roots = pack.writers.iter().chain(pack.readers.keys());
        let parts_initial = pack.variables.iter().any(|it| matches!(it.ty, Type::Int(_)))
            && roots.all(|it| !prover.facts[it].calls_stub);
        let job = Job::new(&prover.shared, Precision::INDUCTIVE, stop);
        let mut attempt = Self { prover, pack, job, parts_initial };
        (attempt.prove().ok(), attempt.job.budget.steps)
    }

    fn prove(&mut self) -> Result<Proved, Halt> {
        let pack = self.pack;
        // The first pass says nothing of the states at the heads of loops.
        let ceiling = pack.variables.iter().map(|it| Set::any(it.ty)).collect();
        let mut search = Search::new(ceiling, SEARCH_STEPS);
        let invariant = loop {
            let graph = self.job.graph();
            if let Some(invariant) = self.check(&mut search, None, graph, Vec::new())? {
                break invariant;
            }
        };
        let mut alarms = BTreeMap::new();
        loop {
            let (mut graph, mut steps, mut has_cut) = (self.job.graph(), Vec::new(), false);
            for (&root, goals) in &pack.readers {
                self.job.watch(goals);
                let observed =
                    self.observe(root, &mut graph, &search.guess, Some(&invariant), false)?;
                has_cut |= observed.has_cut;
                steps.extend(observed.steps);
                alarms.insert(root, observed.alarms);
            }
            // These runs may have cut loops in other ways than were checked.
            if !has_cut || self.check(&mut search, Some(&invariant), graph, steps)?.is_some() {
                break;
            }
        }
        let mut bounds = invariant.bounds;
        for (set, variable) in bounds.sets.iter_mut().zip(&pack.variables) {
            *set = set.join(&variable.initial).meet(&variable.known);
        }
        for (members, total) in &mut bounds.norms {
            let initial =
                members.iter().map(|&it| real_numbers(&pack.variables[it].initial).power(2));
            *total = total.hull(sum(initial));
        }
        Ok(Proved { bounds, alarms })
    }

    /// Checks the guess against some steps and those of all writers, and returns the invariant if
    /// it holds.
    fn check(
        &mut self,
        search: &mut Search,
        proved: Option<&Invariant>,
        mut graph: Graph,
        mut steps: Vec<Step>,
    ) -> Result<Option<Invariant>, Halt> {
        if !self.parts_initial {
            let mut env = AbstractEnv::default();
            let after =
                self.pack.variables.iter().map(|it| env.leaf(&mut graph, it.initial.clone()));
            steps.push(Step { after: after.collect(), before: None, env });
        }
        for &root in &self.pack.writers {
            steps.extend(self.observe(root, &mut graph, &search.guess, proved, true)?.steps);
        }
        let outcome = search.check(&mut graph, &steps, &AbstractEnv::default());
        self.job.budget.steps += graph.steps + graph.facts.steps.get();
        match outcome {
            Outcome::Holds(invariant) => Ok(Some(invariant)),
            Outcome::Grown
                if self.job.budget.steps < PACK_STEPS && !self.job.budget.must_stop() =>
            {
                Ok(None)
            }
            _ => Err(Halt::Budget),
        }
    }

    /// The calls of a root from the guess, and from the initial state if that is kept apart.
    fn observe(
        &mut self,
        root: FunctionId,
        graph: &mut Graph,
        guess: &Bounds,
        proved: Option<&Invariant>,
        effects_only: bool,
    ) -> Result<Observed, Halt> {
        // No report shows what a mere writer raises, so its runs go on, as those of setup do.
        let goes_on = effects_only && self.prover.shared.rules.writers.contains(&root);
        if std::mem::replace(&mut self.job.reporting.in_setup, goes_on) != goes_on {
            self.job.cache = Default::default();
        }
        let variables = &self.pack.variables;
        let cell = |it: &Variable| Location::Cell(ObjectId::Global(it.global), it.offset, it.ty);
        let later = Hypothesis {
            cells: variables.iter().map(cell).collect(),
            known: variables.iter().map(|it| it.known.clone()).collect(),
            guess: guess.clone(),
            proved: proved.cloned(),
            initial: None,
            may_cut: self.pack.writers.contains(&root),
        };
        let initial = Some(variables.iter().map(|it| it.initial.clone()).collect());
        let first = self.parts_initial.then(|| Hypothesis { initial, ..later.clone() });
        let (context, mut all) =
            (Context { effects_only, ..self.prover.root_context(root) }, Observed::default());
        for hypothesis in first.into_iter().chain([later]) {
            let observed = self.job.observe(&context, graph, hypothesis)?;
            all.steps.extend(observed.steps);
            all.alarms.extend(observed.alarms);
            all.has_cut |= observed.has_cut;
        }
        Ok(all)
    }
}
