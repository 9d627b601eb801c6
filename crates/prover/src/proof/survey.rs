//! The first pass: every root once, and again until static memory has an invariant.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use floatproof_program::{FunctionId, Goal};
use rayon::prelude::*;

use crate::calls::job::{Job, Notes};
use crate::calls::summary::{Exit, Summary};
use crate::proof::deepen::Progress;
use crate::proof::precision::Precision;
use crate::proof::prover::{Failure, Prover, RootFacts, Stop};
use crate::proof::regions::{Region, Regions};
use crate::sets::pointer::ObjectId;
use crate::sets::widen::{Thresholds, Widening};
use crate::statics::world::Writes;

/// Rounds before the bounds of static memory are widened.
const EXACT_ROUNDS: u32 = 3;

struct Surveyed {
    facts: RootFacts,
    regions: Regions,
    notes: Notes,
    exits: Vec<Exit>,
}

/// Runs `work`, and turns a panic into its message.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
        text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
    })
}

impl Prover<'_> {
    pub(crate) fn survey_roots(&mut self, stop: Stop) {
        for &function in &self.rules.setup {
            self.run_setup(function, stop);
        }
        self.world.end_setup();
        let thresholds =
            Thresholds::of(self.program.functions.iter().flat_map(|function| &function.body));
        let mut regions: BTreeMap<FunctionId, Regions> = BTreeMap::new();
        let (mut changed, mut earlier_stubs) = (BTreeSet::new(), None);
        for round in 0u32.. {
            if self.world.calls_stub {
                changed.append(&mut self.world.expose_to_stubs());
            }
            // What a stub may overwrite matters even to a run that reads nothing from the world.
            let stubs = self.world.calls_stub.then(|| self.world.count_seen_by_stubs());
            let stubs_changed = std::mem::replace(&mut earlier_stubs, stubs) != stubs;
            if stubs_changed {
                self.generals.clear();
            }
            self.generals.outdate(&changed);
            let mut stale = self.stale_roots(&std::mem::take(&mut changed), stubs_changed);
            // If time runs out, the small ones are done.
            stale.sort_by_cached_key(|&root| self.calls.called_by(root).len());
            if stale.is_empty() {
                break;
            }
            let widening = round
                .checked_sub(EXACT_ROUNDS)
                .map(|turn| Widening { thresholds: &thresholds, turn });
            let queue = stale.into_iter().enumerate().par_bridge();
            let mut surveyed: Vec<_> =
                queue.map(|(place, root)| (place, root, self.survey_root(root, stop))).collect();
            surveyed.sort_unstable_by_key(|&(place, ..)| place);
            for (_, root, Surveyed { facts, regions: own, notes, exits }) in surveyed {
                self.world.calls_stub |= notes.stub_calls > 0;
                changed.append(&mut self.world.absorb(&notes.writes, widening));
                changed.extend(exits.iter().flat_map(|exit| self.world.history.add_exit(exit)));
                self.reached.extend(notes.reached);
                self.facts.insert(root, facts);
                regions.insert(root, own);
            }
        }
        self.progress =
            regions.into_iter().map(|(root, regions)| (root, Progress::new(regions))).collect();
    }

    /// Takes what a setup function writes into the world.
    fn run_setup(&mut self, function: FunctionId, stop: Stop) {
        let mut run = self.run_root(function, true, stop);
        let calls_stub = run.as_ref().is_ok_and(|(_, notes, _)| notes.stub_calls > 0);
        if calls_stub {
            self.world.calls_stub = true;
            self.world.expose_to_stubs();
            run = self.run_root(function, true, stop);
        }
        let Ok((summary, mut notes, _)) = run else {
            self.world.absorb(&Writes::wild(), None);
            return;
        };
        if let Some(exit) = summary.exits.into_iter().reduce(|a, b| a.join(&b, None)) {
            self.world.set_up(&exit);
        }
        // The world does not hold yet what callbacks write, so what setup read may be wrong.
        notes.writes.wild |= calls_stub && self.world.reentrant && !notes.read_statics.is_empty();
        self.world.absorb(&notes.writes, None);
    }

    /// The roots that are new, or that rest on something that has changed since their analysis.
    fn stale_roots(&self, changed: &BTreeSet<ObjectId>, stubs_changed: bool) -> Vec<FunctionId> {
        let exposure = &self.world.exposure;
        let callbacks = exposure.callbacks.iter().filter(|_| self.world.calls_stub);
        let roots: BTreeSet<&FunctionId> =
            self.rules.entries.iter().chain(&exposure.handlers).chain(callbacks).collect();
        let is_stale = |root: &FunctionId| {
            self.facts.get(root).is_none_or(|facts| {
                stubs_changed && facts.calls_stub || !facts.read_statics.is_disjoint(changed)
            })
        };
        roots
            .into_iter()
            .copied()
            .filter(|&root| self.program.functions[root].body.is_some())
            .filter(is_stale)
            .collect()
    }

    fn run_root(
        &self,
        root: FunctionId,
        silent: bool,
        stop: Stop,
    ) -> Result<(Summary, Notes, u64), Failure> {
        for precision in [Precision::SURVEY, Precision::COARSE] {
            let mut job = Job::new(self, precision, stop);
            job.silent = silent;
            match guarded(|| job.run_entry(&self.root_context(root), None, precision.run_steps))
                .map_err(Failure::Panic)?
            {
                Ok(summary) => return Ok((summary, job.notes, job.steps)),
                Err(_) if stop() => return Err(Failure::Stopped),
                Err(_) => {}
            }
        }
        Err(Failure::TooLarge)
    }

    fn survey_root(&self, root: FunctionId, stop: Stop) -> Surveyed {
        let (summary, mut notes, steps) = match self.run_root(root, false, stop) {
            Ok(run) => run,
            Err(failure) => return self.unsurveyed(root, failure),
        };
        summary.exits.iter().for_each(|exit| notes.writes.add_exit(exit));
        let facts = RootFacts {
            unsupported: std::mem::take(&mut notes.unsupported),
            contradictory: notes.broke_assumption && !notes.got_going && summary.exits.is_empty(),
            failure: None,
            steps,
            writes_statics: notes.writes.wild || !notes.writes.objects.is_empty(),
            calls_stub: notes.stub_calls > 0,
            read_statics: std::mem::take(&mut notes.read_statics),
        };
        let mut regions = Regions::default();
        regions.add(&self.arguments(root), summary.alarms, 0);
        Surveyed { facts, regions, notes, exits: summary.exits }
    }

    /// A root that was not analysed may meet every goal and write anything.
    fn unsurveyed(&self, root: FunctionId, failure: Failure) -> Surveyed {
        let goals: Vec<Goal> = self.goals_within(root).into_iter().collect();
        let notes = Notes {
            reached: self.sites_within(root).collect(),
            writes: Writes::wild(),
            stub_calls: 1,
            ..Notes::default()
        };
        Surveyed {
            facts: RootFacts {
                failure: Some(failure),
                writes_statics: true,
                ..RootFacts::default()
            },
            regions: Regions(vec![Region {
                arguments: self.arguments(root),
                goals,
                blocks: None,
                depth: 0,
            }]),
            notes,
            exits: Vec::new(),
        }
    }
}
