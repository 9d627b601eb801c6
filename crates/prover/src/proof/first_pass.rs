//! The first pass: every root once, and again until static memory has an invariant.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use floatproof_program::{FunctionId, Goal, Program, Rules, SiteId};
use rayon::prelude::*;

use crate::calls::budget::Cancel;
use crate::calls::job::Job;
use crate::calls::observations::Observations;
use crate::calls::shared::Shared;
use crate::precision::Precision;
use crate::proof::progress::Progress;
use crate::proof::prover::{Effects, Failure, Prover, RootFacts};
use crate::proof::regions::{Region, Regions};
use crate::sets::pointer::ObjectId;
use crate::sets::widen::{Thresholds, Widening};
use crate::statics::writes::Writes;
use crate::summary::Summary;

/// Rounds before the bounds of static memory are widened.
const EXACT_ROUNDS: u32 = 3;
const MOST_CALLEES_OF_SMALL: usize = 24;
const MANY_LARGE_ROOTS: usize = 16;
/// The writers of globals are analysed again under conditions if they took at most this many steps.
const MOST_REPEATED_STEPS: u64 = 200_000;

struct RootResult {
    facts: RootFacts,
    regions: Regions,
    reached: BTreeSet<SiteId>,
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
        Self::analyse(program, rules, BTreeMap::new(), stop)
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
        Prover::analyse(self.shared.program, rules, kept.collect(), stop)
    }

    /// Analyses every root but those whose facts are `kept`.
    fn analyse(
        program: &'p Program,
        rules: &'p Rules,
        kept: BTreeMap<FunctionId, RootFacts>,
        stop: Cancel,
    ) -> Self {
        let mut prover = Self {
            shared: Shared::new(program, rules),
            facts: BTreeMap::new(),
            progress: BTreeMap::new(),
            reached: BTreeSet::new(),
        };
        prover.analyse_roots(&kept, stop);
        prover
    }

    /// Takes a root's effects into the global invariant, and returns the objects that this changed.
    fn absorb(&mut self, facts: &RootFacts, widening: Option<Widening>) -> BTreeSet<ObjectId> {
        let (invariant, effects) = (&mut self.shared.global_invariant, &facts.effects);
        invariant.calls_stub |=
            facts.calls_stub && (facts.failure.is_some() || invariant.surroundings.has_open_stub());
        let mut changed = invariant.absorb(&effects.writes, widening);
        changed.extend(effects.exits.iter().flat_map(|exit| invariant.history.add_exit(exit)));
        changed
    }

    fn analyse_roots(&mut self, kept: &BTreeMap<FunctionId, RootFacts>, stop: Cancel) {
        for &function in &self.shared.rules.setup {
            self.run_setup(function, stop);
        }
        self.shared.global_invariant.end_setup();
        for facts in kept.values() {
            self.absorb(facts, None);
        }
        let thresholds =
            Thresholds::of(self.shared.program.functions.iter().map(|function| &function.body));
        let mut regions: BTreeMap<FunctionId, Regions> = BTreeMap::new();
        let (mut changed, mut earlier_outside) = (BTreeSet::new(), None);
        let (mut round, mut has_begun_large) = (0u32, false);
        loop {
            changed.append(&mut self.shared.global_invariant.escape());
            // What outside code can reach matters even to a run that reads nothing from the invariant.
            let invariant = &self.shared.global_invariant;
            let outside = Some((invariant.count_outside(), invariant.calls_stub));
            let before = std::mem::replace(&mut earlier_outside, outside);
            let has_grown = before.map(|it| it.0) != outside.map(|it| it.0);
            let stubs_changed = before != outside;
            if stubs_changed {
                self.shared.insensitive.clear();
            }
            self.shared.insensitive.outdate(&changed);
            let mut stale =
                self.stale_roots(&std::mem::take(&mut changed), stubs_changed, has_grown);
            stale.retain(|root| !kept.contains_key(root));
            // If time runs out, the small ones are done.
            stale.sort_by_cached_key(|&root| self.shared.calls.called_by(root).len());
            if stale.is_empty() {
                break;
            }
            // Among many roots the small ones settle first. That is most of the invariant, so that
            // the large ones seldom need a second analysis.
            let small = stale.partition_point(|&root| {
                self.shared.calls.called_by(root).len() <= MOST_CALLEES_OF_SMALL
            });
            if !has_begun_large && small > 0 && stale.len() - small >= MANY_LARGE_ROOTS {
                stale.truncate(small);
            } else if !std::mem::replace(&mut has_begun_large, true) {
                round = 0;
            }
            let widening = round
                .checked_sub(EXACT_ROUNDS)
                .map(|iteration| Widening { thresholds: &thresholds, iteration });
            round += 1;
            let queue = stale.into_iter().enumerate().par_bridge();
            let mut results: Vec<_> =
                queue.map(|(index, root)| (index, root, self.analyse_root(root, stop))).collect();
            results.sort_unstable_by_key(|&(index, ..)| index);
            for (_, root, RootResult { facts, regions: own, reached }) in results {
                changed.append(&mut self.absorb(&facts, widening));
                self.reached.extend(reached);
                self.facts.insert(root, facts);
                regions.insert(root, own);
            }
        }
        self.progress =
            regions.into_iter().map(|(root, regions)| (root, Progress::new(regions))).collect();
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
            self.shared.global_invariant.absorb(&Writes::havoc(), None);
            return;
        };
        if let Some(exit) = summary.exits.into_iter().reduce(|a, b| a.join(&b, None)) {
            self.shared.global_invariant.set_up(&exit);
        }
        observations.interrupted.iter().for_each(|exit| observations.writes.add_exit(exit));
        // The global invariant does not hold yet what callbacks write, so what setup read may be wrong.
        observations.writes.havocked |= calls_stub
            && self.shared.global_invariant.reentrant
            && !observations.read_statics.is_empty();
        self.shared.global_invariant.absorb(&observations.writes, None);
    }

    /// The roots that are new, or that rest on something that has changed since their analysis.
    fn stale_roots(
        &self,
        changed: &BTreeSet<ObjectId>,
        stubs_changed: bool,
        has_grown: bool,
    ) -> Vec<FunctionId> {
        let invariant = &self.shared.global_invariant;
        let roots = invariant.surroundings.roots(invariant.calls_stub);
        let is_stale = |root: &FunctionId| {
            self.facts.get(root).is_none_or(|facts| {
                has_grown
                    || stubs_changed && facts.calls_stub
                    || !facts.read_statics.is_disjoint(changed)
            })
        };
        roots.into_iter().filter(is_stale).collect()
    }

    fn run_root(
        &self,
        root: FunctionId,
        in_setup: bool,
        stop: Cancel,
    ) -> Result<(Summary, Observations, u64), Failure> {
        for precision in [Precision::FIRST_PASS, Precision::COARSE] {
            let mut job = Job::new(&self.shared, precision, stop);
            job.reporting.in_setup = in_setup;
            match guarded(|| job.run_entry(&self.root_context(root), None, precision.run_steps))
                .map_err(Failure::Panic)?
            {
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
            Err(failure) => return self.top_result(root, failure),
        };
        summary.exits.iter().for_each(|exit| observations.writes.add_results(root, &exit.results));
        let left = summary.exits.iter().map(|exit| self.shared.global_invariant.as_left(exit));
        let exits = Vec::from_iter(left.chain(observations.interrupted.take()));
        exits.iter().for_each(|exit| observations.writes.add_exit(exit));
        observations.writes.end_root();
        let regions = &self.shared.global_invariant.surroundings.regions;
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
            effects: Arc::new(Effects { writes: observations.writes, exits }),
        };
        let mut regions = Regions::default();
        regions.add(&self.arguments(root), summary.alarms, 0);
        RootResult { facts, regions, reached: observations.reached.into_iter().collect() }
    }

    /// A root that was not analysed may meet every goal and write anything.
    fn top_result(&self, root: FunctionId, failure: Failure) -> RootResult {
        let goals: Vec<Goal> = self.shared.goals_within(root).into_iter().collect();
        RootResult {
            facts: RootFacts {
                failure: Some(failure),
                writes_statics: true,
                calls_stub: true,
                effects: Arc::new(Effects { writes: Writes::havoc(), exits: Vec::new() }),
                ..RootFacts::default()
            },
            regions: Regions(vec![Region {
                arguments: self.arguments(root),
                goals,
                blocks: None,
                depth: 0,
            }]),
            reached: self.shared.sites_within(root).collect(),
        }
    }
}
