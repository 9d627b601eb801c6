//! Work on the goals that the first pass left open: higher precision, and case splits on arguments.
//!
//! A region is replaced by the alarms of runs on parts that cover it, so the regions of a goal
//! always hold every run that meets it. Everything else here only decides where effort goes.

use std::collections::BTreeSet;

use floatproof_program::{FunctionId, Goal};

use crate::calls::budget::Cancel;
use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::precision::Precision;
use crate::proof::hint::SearchHint;
use crate::proof::progress::Progress;
use crate::proof::prover::Prover;
use crate::proof::regions::Region;
use crate::sets::set::Set;
use crate::sets::split::halves_of_box;
use crate::summary::{Alarm, Context};

/// The precision of each level.
const PRECISIONS: [Precision; 4] =
    [Precision::DEEP[0], Precision::INDUCTIVE, Precision::DEEP[1], Precision::DEEP[2]];
const LEVELS: usize = PRECISIONS.len();
/// The steps that a goal may take in all before it moves up from each level.
const STEPS_PER_LEVEL: [u64; LEVELS] = [30_000, 300_000, 1_800_000, u64::MAX];
/// The steps by which one call may exceed what it was asked to spend.
const MOST_EXCESS: u64 = 2_000_000;
/// Splits between two trials of a single point.
const TRIAL_INTERVAL: u32 = 4;

/// The result of [`Prover::deepen`], for [`Prover::accept`].
pub struct Deepened {
    root: FunctionId,
    progress: Progress,
    /// Where proofs failed.
    pub hints: Vec<SearchHint>,
    /// The steps that it took.
    pub steps: u64,
}

struct Deepening<'a> {
    context: Context,
    /// One for each level, since summaries depend on it.
    jobs: [Job<'a>; LEVELS],
    stop: Cancel<'a>,
    goals: &'a BTreeSet<Goal>,
    progress: Progress,
    hints: Vec<SearchHint>,
    /// Whether a run from the root may get to a loop.
    has_loop: bool,
}

impl Prover<'_> {
    /// The steps spent so far on ruling out `goal` for `root`; `None` if more would not help.
    pub fn effort(&self, root: FunctionId, goal: Goal) -> Option<u64> {
        let effort = self.progress[&root].effort(goal);
        (effort.level < LEVELS && self.facts[&root].failure.is_none()).then_some(effort.steps)
    }

    /// Works on `goals` for `root` until each is ruled out, is given up, or has had `steps` in all.
    /// If each of many goals needs a long run of its own, some are left for the next call.
    pub fn deepen(
        &self,
        root: FunctionId,
        goals: &BTreeSet<Goal>,
        steps: u64,
        stop: Cancel,
    ) -> Deepened {
        let jobs = PRECISIONS.map(|precision| Job::new(&self.shared, precision, stop));
        let progress = self.progress[&root].clone();
        let mut work = Deepening {
            context: self.root_context(root),
            jobs,
            stop,
            goals,
            progress,
            hints: Vec::new(),
            has_loop: self.shared.has_loop_within(root),
        };
        let most = steps.saturating_mul(goals.len() as u64).saturating_add(MOST_EXCESS);
        for &goal in goals {
            while work.progress.effort(goal).steps < steps
                && work.steps() < most
                && !stop()
                && work.advance(goal)
            {}
        }
        Deepened { root, steps: work.steps(), progress: work.progress, hints: work.hints }
    }

    /// Takes in what [`Prover::deepen`] found.
    pub fn accept(&mut self, deepened: Deepened) {
        self.progress.insert(deepened.root, deepened.progress);
    }
}

impl Deepening<'_> {
    fn steps(&self) -> u64 {
        self.jobs.iter().map(|job| job.budget.steps).sum()
    }

    /// Does one run or one split on `goal`, and on the goals that share it. False if none is left.
    fn advance(&mut self, goal: Goal) -> bool {
        let effort = self.progress.effort(goal);
        let index = self.progress.regions.0.iter().rposition(|region| region.lists(goal));
        let Some(index) = index.filter(|_| effort.level < LEVELS) else { return false };
        if PRECISIONS[effort.level].inductive && !self.has_loop {
            self.move_to(&[goal], effort.level + 1, false);
            return true;
        }
        let is_alike = |other: &&Goal| {
            let own = self.progress.effort(**other);
            self.goals.contains(other)
                && (own.level, own.tried_whole) == (effort.level, effort.tried_whole)
        };
        let goals: Vec<Goal> =
            self.progress.regions.0[index].goals.iter().filter(is_alike).copied().collect();
        let before = self.steps();
        if effort.tried_whole {
            self.split(index, &goals, effort.level);
        } else {
            self.try_whole(&goals, effort.level);
        }
        let share = (self.steps() - before) / goals.len() as u64 + 1;
        for goal in goals {
            let effort = self.progress.efforts.entry(goal).or_default();
            effort.steps += share;
            if effort.tried_whole
                && STEPS_PER_LEVEL.get(effort.level).is_some_and(|&most| effort.steps > most)
            {
                (effort.level, effort.tried_whole) = (effort.level + 1, false);
            }
        }
        true
    }

    /// The alarms on the region's goals that are left on `arguments`.
    fn run(
        &mut self,
        region: &Region,
        arguments: &[Set],
        level: usize,
    ) -> Result<Vec<(Goal, Alarm)>, Halt> {
        let job = &mut self.jobs[level];
        job.watch(&region.goals);
        self.context.arguments = arguments.to_vec();
        let mut alarms =
            job.run_entry(&self.context, region.blocks.as_deref(), job.precision.run_steps)?.alarms;
        alarms.retain(|(goal, _)| region.lists(*goal));
        Ok(alarms)
    }

    fn move_to(&mut self, goals: &[Goal], level: usize, tried_whole: bool) {
        for &goal in goals {
            let effort = self.progress.efforts.entry(goal).or_default();
            (effort.level, effort.tried_whole) = (level, tried_whole);
        }
    }

    /// A run that is too long at one level is so at all later ones, unless it went into induction.
    fn give_up(&mut self, goals: &[Goal], level: usize) {
        if !(self.stop)() {
            self.move_to(
                goals,
                if PRECISIONS[level].inductive { level + 1 } else { LEVELS },
                false,
            );
        }
    }

    fn try_whole(&mut self, goals: &[Goal], level: usize) {
        let Some(hull) = self.progress.regions.hull(goals) else { return };
        let Ok(alarms) = self.run(&hull, &hull.arguments, level) else {
            return self.give_up(goals, level);
        };
        self.move_to(goals, level, true);
        let is_left = |goal: Goal| alarms.iter().any(|(left, _)| *left == goal);
        // Before any split the new regions are the tighter ones; later the old ones are.
        self.progress.regions.remove(|goal| hull.lists(goal) && (level == 0 || !is_left(goal)));
        if level == 0 {
            self.progress.regions.add(&hull.arguments, alarms, 0);
        }
    }

    fn split(&mut self, index: usize, goals: &[Goal], level: usize) {
        let region = self.progress.regions.take(index, |goal| goals.binary_search(&goal).is_ok());
        let Some(halves) = halves_of_box(&region.arguments) else {
            self.move_to(goals, level + 1, false);
            return self.progress.regions.0.push(region);
        };
        if region.depth % TRIAL_INTERVAL == 1 {
            self.try_point(&region, level);
        }
        for arguments in halves {
            match self.run(&region, &arguments, level) {
                Ok(alarms) => self.progress.regions.add(&arguments, alarms, region.depth + 1),
                Err(_) => {
                    self.give_up(goals, level);
                    self.progress.regions.0.push(Region { arguments, ..region.clone() });
                }
            }
        }
    }

    /// No split can refute an alarm that is left on a single point; only precision can.
    fn try_point(&mut self, region: &Region, level: usize) {
        let point: Vec<Set> = region.arguments.iter().map(Set::sample).collect();
        let mut left = region.clone();
        let first = level;
        for level in (first..LEVELS).filter(|&it| it == first || !PRECISIONS[it].inductive) {
            // Induction may succeed where no unrolling does, so it is not skipped.
            if self.has_loop && level > first && PRECISIONS[first + 1].inductive {
                return;
            }
            if let Ok(alarms) = self.run(&left, &point, level) {
                left.goals = alarms.into_iter().map(|(goal, _)| goal).collect();
            }
            if left.goals.is_empty() || (self.stop)() {
                return;
            }
            self.move_to(&left.goals, level + 1, false);
        }
        self.hints.push(SearchHint::new(self.context.function, &region.arguments, &point));
    }
}
