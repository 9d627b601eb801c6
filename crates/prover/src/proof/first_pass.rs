//! The first pass: every root once, and again until static memory has an invariant.
//!
//! A root that is given up may write anything. After that the invariant holds whatever any root does,
//! so those that were given up for lack of time need only one analysis each, in any order.
//! What holds of each function alone is found before that, in case time runs out again.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use floatproof_program::{FunctionId, Goal, Program, Rules, SiteId};
use rayon::prelude::*;

use crate::calls::budget::Cancel;
use crate::calls::job::Job;
use crate::calls::observations::Observations;
use crate::calls::shared::Shared;
use crate::precision::Precision;
use crate::proof::pace::Pace;
use crate::proof::progress::Progress;
use crate::proof::prover::{Effects, Failure, Prover, RootFacts};
use crate::proof::regions::{Region, Regions};
use crate::sets::pointer::ObjectId;
use crate::sets::widen::{Thresholds, Widening};
use crate::statics::writes::Writes;
use crate::summary::Summary;

/// Rounds before the bounds of static memory are widened.
const EXACT_ROUNDS: u32 = 3;
const MANY_LARGE_ROOTS: usize = 16;
/// The writers of globals are analysed again under conditions if they took at most this many steps.
const MOST_REPEATED_STEPS: u64 = 200_000;

struct RootResult {
    facts: RootFacts,
    /// `None` if it was not analysed.
    regions: Option<Regions>,
    reached: BTreeSet<SiteId>,
}

impl RootResult {
    /// A root that was not analysed may write anything.
    fn failed(failure: Failure) -> Self {
        let facts = RootFacts {
            failure: Some(failure),
            writes_statics: true,
            calls_stub: true,
            effects: Arc::new(Effects { writes: Writes::of_any_root(), exits: Vec::new() }),
            ..RootFacts::default()
        };
        Self { facts, regions: None, reached: BTreeSet::new() }
    }
}

/// What has happened to the global invariant since the roots were last looked at.
struct News {
    objects: BTreeSet<ObjectId>,
    /// Whether outside code can reach more. That matters even to a run that reads no static.
    has_grown: bool,
    /// Whether that is so, or some run has turned out to call a stub.
    stubs_changed: bool,
}

impl News {
    fn outdates(&self, facts: &RootFacts) -> bool {
        self.has_grown
            || self.stubs_changed && facts.calls_stub
            || !facts.read_statics.is_disjoint(&self.objects)
    }
}

/// Runs `work`, and turns a panic into its message.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
        text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
    })
}

impl<'p> Prover<'p> {
    /// Makes the first pass, on the current thread pool.
    pub fn first_pass(program: &'p Program, rules: &'p Rules, stop: Cancel) -> Self {
        Self::first_pass_by(program, rules, None, stop)
    }

    /// The same, but it assumes the worst of static memory if it cannot have an invariant by `settle_by`.
    pub fn first_pass_by(
        program: &'p Program,
        rules: &'p Rules,
        settle_by: Option<Instant>,
        stop: Cancel,
    ) -> Self {
        Self::analyse(Shared::new(program, rules), &BTreeMap::new(), &Pace::new(settle_by, stop))
    }

    /// A first pass of the `wanted` roots by rules that differ only in accepting more conditions.
    /// Nothing is known of the goals of other roots.
    ///
    /// Those have no more runs than before, so what they were found to write still holds. They are
    /// analysed again only where a wanted root could gain by it, and that is quick.
    pub fn under<'r>(
        &self,
        rules: &'r Rules,
        wanted: &BTreeSet<FunctionId>,
        stop: Cancel,
    ) -> Prover<'r>
    where
        'p: 'r,
    {
        let writes_globals = |facts: &RootFacts| {
            facts.effects.writes.havocked || !facts.effects.writes.objects.is_empty()
        };
        let steps: u64 =
            self.facts.values().filter(|it| writes_globals(it)).map(|it| it.steps).sum();
        let may_gain = steps <= MOST_REPEATED_STEPS
            && wanted.iter().any(|root| self.facts[root].reads_globals());
        let is_kept = |(root, facts): &(&FunctionId, &RootFacts)| {
            !(wanted.contains(root) || may_gain && writes_globals(facts))
        };
        let kept = self.facts.iter().filter(is_kept).map(|(&root, facts)| (root, facts.clone()));
        Prover::analyse(self.shared.under(rules), &kept.collect(), &Pace::new(None, stop))
    }

    /// Analyses every root but those whose facts are `kept`.
    fn analyse(shared: Shared<'p>, kept: &BTreeMap<FunctionId, RootFacts>, pace: &Pace) -> Self {
        let (facts, progress, reached, induction) = Default::default();
        let mut prover = Self { shared, facts, progress, reached, induction };
        for &function in &prover.shared.rules.setup {
            prover.run_setup(function, &|| pace.must_settle());
        }
        prover.shared.global_invariant.end_setup();
        for facts in kept.values() {
            prover.absorb(facts, None);
        }
        let mut regions = prover.settle(kept, pace);

        let stopped = prover.facts.iter().filter(|(_, it)| it.failure == Some(Failure::Stopped));
        let stopped = prover.smallest_first(stopped.map(|(&root, _)| root).collect());
        if !stopped.is_empty() {
            let functions = Vec::from_iter(prover.shared.program.functions.ids());
            functions.par_iter().for_each(|&id| _ = prover.shared.local_goals(id, pace.stop));
        }
        for (root, result) in prover.analyse_all(&stopped, pace.stop, &|| ()) {
            regions.insert(root, prover.enter(root, result));
        }
        let failed = regions.iter().filter(|it| it.1.is_none()).map(|it| *it.0).collect();
        let within = prover.shared.calls.within_any(failed).into_iter();
        prover
            .reached
            .extend(within.flat_map(|id| prover.shared.program.functions[id].body.sites()));
        let progress = regions.into_par_iter().map(|(root, own)| {
            (root, Progress::new(own.unwrap_or_else(|| prover.open_everywhere(root, pace.stop))))
        });
        prover.progress = progress.collect();
        prover
    }

    /// Takes a root's effects into the global invariant, and returns the objects that this changed.
    fn absorb(&mut self, facts: &RootFacts, widening: Option<Widening>) -> BTreeSet<ObjectId> {
        let (invariant, effects) = (&mut self.shared.global_invariant, &facts.effects);
        if facts.calls_stub && !invariant.calls_stub {
            invariant.calls_stub =
                facts.failure.is_some() || invariant.surroundings.has_open_stub();
        }
        let mut changed = invariant.absorb(&effects.writes, widening);
        changed.extend(effects.exits.iter().flat_map(|exit| invariant.history.add_exit(exit)));
        changed
    }

    /// Analyses roots in rounds until none rests on anything that has changed since. Returns where
    /// each leaves goals open.
    fn settle(
        &mut self,
        kept: &BTreeMap<FunctionId, RootFacts>,
        pace: &Pace,
    ) -> BTreeMap<FunctionId, Option<Regions>> {
        let thresholds =
            Thresholds::of(self.shared.program.functions.iter().map(|function| &function.body));
        let (mut regions, mut changed, mut outside) = (BTreeMap::new(), BTreeSet::new(), None);
        let (mut round, mut has_begun_large, mut put_off) = (0u32, false, BTreeSet::new());
        loop {
            let news = self.news(std::mem::take(&mut changed), &mut outside);
            let invariant = &self.shared.global_invariant;
            let mut stale = invariant.surroundings.roots(invariant.calls_stub);
            stale.retain(|root| {
                let is_stale = |it: &RootFacts| {
                    news.outdates(it)
                        || invariant.remains.outdates(&it.remains)
                        || it.arguments.as_ref().is_some_and(|it| *it != self.arguments(*root))
                };
                !kept.contains_key(root) && self.facts.get(root).is_none_or(is_stale)
            });
            stale.append(&mut put_off);
            if stale.is_empty() {
                return regions;
            }
            put_off.clone_from(&stale);
            let mut stale = self.smallest_first(stale);
            has_begun_large = has_begun_large || !self.put_off_large(&mut stale);
            if stale.iter().any(|root| !self.facts.contains_key(root)) {
                round = 0;
            }
            stale.iter().for_each(|root| _ = put_off.remove(root));
            let widening = round
                .checked_sub(EXACT_ROUNDS)
                .map(|iteration| Widening { thresholds: &thresholds, iteration });
            round += 1;
            let known = stale.iter().filter_map(|root| self.facts.get(root));
            pace.foresee(self.shared.program, self.steps(), known.map(|it| it.steps).sum());
            let count_root = pace.round(stale.len());
            for (root, result) in self.analyse_all(&stale, &|| pace.must_settle(), &count_root) {
                changed.append(&mut self.absorb(&result.facts, widening));
                regions.insert(root, self.enter(root, result));
            }
        }
    }

    /// Among many roots the mere writers settle first, and then the small ones. That is most of the
    /// invariant, so that the large ones seldom need a second analysis. Returns whether any is put off.
    fn put_off_large(&self, roots: &mut Vec<FunctionId>) -> bool {
        let small = &roots[..roots.partition_point(|&root| self.shared.is_small(root))];
        let mut writers = small.to_vec();
        writers.retain(|root| self.shared.rules.writers.contains(root));
        let is_worthwhile =
            |it: &Vec<_>| !it.is_empty() && roots.len() - it.len() >= MANY_LARGE_ROOTS;
        let first = [writers, small.to_vec()].into_iter().find(is_worthwhile);
        first.map(|first| *roots = first).is_some()
    }

    /// Lets outside code act on the invariant, and drops the shared summaries that no longer hold.
    /// `outside` is what that code could reach the last time, and whether any run called it.
    fn news(
        &mut self,
        mut objects: BTreeSet<ObjectId>,
        outside: &mut Option<(usize, bool)>,
    ) -> News {
        let invariant = &mut self.shared.global_invariant;
        objects.append(&mut invariant.escape());
        let now = (invariant.count_outside(), invariant.calls_stub);
        let before = outside.replace(now);
        let stubs_changed = before != Some(now);
        if stubs_changed {
            self.shared.insensitive.clear();
        }
        self.shared.insensitive.outdate(&objects, &invariant.remains);
        News { objects, has_grown: before.is_none_or(|it| it.0 != now.0), stubs_changed }
    }

    /// If time runs out, the small ones are done.
    fn smallest_first(&self, roots: BTreeSet<FunctionId>) -> Vec<FunctionId> {
        let mut roots = Vec::from_iter(roots);
        roots.sort_by_cached_key(|&root| self.shared.count_callees(root));
        roots
    }

    /// Analyses roots side by side, beginning them in their order. `after_each` hears of their ends.
    fn analyse_all(
        &self,
        roots: &[FunctionId],
        stop: Cancel,
        after_each: &(dyn Fn() + Sync),
    ) -> Vec<(FunctionId, RootResult)> {
        let queue = roots.iter().enumerate().par_bridge();
        let results = queue.map(|(index, &root)| (index, (root, self.analyse_root(root, stop))));
        let results: BTreeMap<_, _> = results.inspect(|_| after_each()).collect();
        results.into_values().collect()
    }

    fn enter(&mut self, root: FunctionId, result: RootResult) -> Option<Regions> {
        self.reached.extend(result.reached);
        self.facts.insert(root, result.facts);
        result.regions
    }

    /// Takes what a setup function writes into the global invariant.
    fn run_setup(&mut self, function: FunctionId, stop: Cancel) {
        let mut run = self.run_root(function, true, stop);
        let calls_stub = run.as_ref().is_ok_and(|(_, observations, _)| observations.stub_calls > 0);
        if calls_stub {
            self.shared.global_invariant.calls_stub = true;
            self.shared.global_invariant.escape();
            run = self.run_root(function, true, stop);
        }
        let Ok((summary, mut observations, _)) = run else {
            self.shared.global_invariant.absorb(&Writes::of_any_root(), None);
            return;
        };
        if let Some(exit) = summary.exits.into_iter().reduce(|a, b| a.join(&b, None)) {
            self.shared.global_invariant.set_up(&exit);
        }
        observations.interrupted.iter().for_each(|exit| observations.writes.add_exit(exit));
        // The global invariant does not hold yet what callbacks write, so what setup read may be wrong.
        observations.writes.havocked |= calls_stub
            && self.shared.global_invariant.reentrant
            && !(observations.read_statics.is_empty() && observations.remains.is_empty());
        self.shared.global_invariant.absorb(&observations.writes, None);
    }

    fn run_root(
        &self,
        root: FunctionId,
        in_setup: bool,
        stop: Cancel,
    ) -> Result<(Summary, Observations, u64), Failure> {
        if stop() {
            return Err(Failure::Stopped);
        }
        let is_futile = self.shared.is_futile(root);
        for precision in
            [Precision::FIRST_PASS, Precision::COARSE].into_iter().skip(is_futile.into())
        {
            let mut job = Job::new(&self.shared, precision, stop);
            job.reporting.in_setup = in_setup;
            let run =
                guarded(|| job.run_entry(&self.root_context(root), None, precision.run_steps));
            self.shared.steps.fetch_add(job.budget.steps, Ordering::Relaxed);
            match run.map_err(Failure::Panic)? {
                Ok(summary) => return Ok((summary, job.observations, job.budget.steps)),
                Err(_) if stop() => return Err(Failure::Stopped),
                Err(_) => {}
            }
        }
        Err(Failure::TooLarge)
    }

    fn analyse_root(&self, root: FunctionId, stop: Cancel) -> RootResult {
        let Shared { program, rules, .. } = self.shared;
        let ends_run = |(goal, _): &(Goal, _)| matches!(goal, Goal::Raise(it) if rules.fatal(program, it.site).contains(it.kind));
        let mut run = self.run_root(root, false, stop);
        // No report shows what a writer raises, so its runs go on, as those of setup do.
        if rules.writers.contains(&root)
            && run.as_ref().is_ok_and(|it| it.0.alarms.iter().any(ends_run))
        {
            run = self.run_root(root, true, stop);
        }
        let (summary, mut observations, steps) = match run {
            Ok(run) => run,
            Err(failure) => return RootResult::failed(failure),
        };
        summary.exits.iter().for_each(|exit| observations.writes.add_results(root, &exit.results));
        let left = summary.exits.iter().map(|exit| self.shared.global_invariant.as_left(exit));
        let exits = Vec::from_iter(left.chain(observations.interrupted.take()));
        exits.iter().for_each(|exit| observations.writes.add_exit(exit));
        observations.writes.hands_out_stored |=
            self.shared.global_invariant.surroundings.keeps_pointers(root);
        let regions = &self.shared.global_invariant.surroundings.regions;
        observations.writes.end_root(root, &self.shared.global_invariant.surroundings);
        for set in summary.exits.iter().flat_map(|exit| &exit.results) {
            regions
                .result_members(root, set.ty())
                .for_each(|key| observations.writes.leave(key, set));
        }
        let facts = RootFacts {
            unsupported: std::mem::take(&mut observations.unsupported),
            contradictory: observations.broke_assumption
                && !observations.reached_effect
                && summary.exits.is_empty(),
            failure: None,
            steps,
            writes_statics: observations.writes.has_effect() || observations.may_write_globals,
            calls_stub: observations.stub_calls > 0,
            read_statics: std::mem::take(&mut observations.read_statics),
            arguments: self
                .shared
                .global_invariant
                .calls_of(root)
                .next()
                .map(|_| self.arguments(root)),
            remains: std::mem::take(&mut observations.remains),
            effects: Arc::new(Effects { writes: observations.writes, exits }),
        };
        let mut regions = Regions::default();
        regions.add(&self.arguments(root), summary.alarms, 0);
        RootResult {
            facts,
            regions: Some(regions),
            reached: observations.reached.into_iter().collect(),
        }
    }

    /// A root that was not analysed may meet every goal that any call of it can.
    fn open_everywhere(&self, root: FunctionId, stop: Cancel) -> Regions {
        let goals: Vec<Goal> = self.shared.goals_of_any_call(root, stop).into_iter().collect();
        Regions(vec![Region { arguments: self.arguments(root), goals, blocks: None, depth: 0 }])
    }
}
