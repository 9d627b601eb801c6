//! The fuzzer's queue: a corpus to mutate, and the objectives with the nearest input to each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use floatproof_program::{IdVec, Input, define_ids};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reachability::Reachability;
use crate::fitness::TOP;
use crate::genome::Gene;
use crate::point::PointId;

/// The distance of a run that did not reach the point.
pub const UNREACHED: u64 = u64::MAX;
/// What an objective counts as having cost before its first attempt.
const FIRST_COST: u64 = 20_000;
pub const MOST_TEST_CASES: usize = 300;
/// A corpus has room for so many test cases, however long they are.
const FEWEST_TEST_CASES: usize = 24;
const MOST_SEEDS: usize = 64;

define_ids! {
    /// An objective of one queue.
    ObjectiveId;
}

/// An input that has been run.
#[derive(Debug)]
pub struct TestCase {
    pub genes: Box<[Gene]>,
    pub fuel: u64,
}

/// A fitness function to minimise, at a point that some run has reached.
#[derive(Clone, Debug)]
pub struct Objective {
    pub point: PointId,
    /// The index of its fitness function.
    pub fitness: u32,
    pub distance: u64,
    /// The input that has that distance.
    pub nearest: Option<Arc<TestCase>>,
    pub is_open: bool,
    /// Whether a small distance predicts success. The distance from a zero does not.
    pub is_graded: bool,
    /// Its key in the schedule. An element there with another key is stale.
    pub queued_as: u64,
    pub attempts: u32,
    /// Its share of the effort; 1 for an exception in the entry itself.
    pub weight: f32,
    pub spent: u64,
}

impl Objective {
    /// Its key in the schedule, least first: its cost after the next attempt, over its weight.
    pub fn priority(&self) -> u64 {
        let next = FIRST_COST + 100 * self.nearest.as_ref().map_or(0, |it| it.fuel);
        // A value that has come within a few binades of its limit is likelier to get there.
        let remoteness =
            if self.is_graded { self.distance.min(TOP) as f32 / TOP as f32 } else { 0.2 };
        ((self.spent + next) as f32 * (1.0 + 12.0 * remoteness) / self.weight).min(1e18) as u64
    }

    /// Gives it up for good.
    pub fn close(&mut self) {
        (self.is_open, self.nearest) = (false, None);
    }
}

/// What has been seen at a point that some run has reached.
#[derive(Debug)]
pub struct ValueProfile {
    pub point: PointId,
    pub objectives: Range<u32>,
    /// The least and the greatest of each key so far.
    pub seen: [(u64, u64); 2],
    /// The events that are to be reported.
    pub wanted: u16,
}

/// The state of a search among ordinary inputs, or among all.
#[derive(Default)]
pub struct Queue {
    pub ordinary: bool,
    /// Whether its last slice found nothing open.
    pub is_idle: bool,
    /// Whether this slice has reached a new point, or has come much nearer to an objective.
    pub has_advanced: bool,
    /// Where this slice has found goals to be open.
    pub(super) reachability: Reachability,
    pub profiles: Vec<ValueProfile>,
    pub profile_of: FxHashMap<PointId, u32>,
    /// The points whose objectives have all been closed, and dropped.
    pub settled: FxHashSet<PointId>,
    pub objectives: IdVec<ObjectiveId, Objective>,
    /// The open objectives, by [`Objective::priority`].
    schedule: BinaryHeap<Reverse<(u64, ObjectiveId)>>,
    /// Inputs that did something new.
    pub corpus: Vec<Arc<TestCase>>,
    /// The number of their genes.
    corpus_genes: usize,
    /// A bit for each class of input lengths that the corpus has.
    pub lengths: u64,
    pub seeds: Vec<Input>,
    /// Its cost in fuel, and the part of that for undirected fuzzing.
    pub spent: u64,
    pub explored: u64,
}

impl Queue {
    pub fn new(ordinary: bool) -> Self {
        Self { ordinary, ..Self::default() }
    }

    pub fn start_slice(&mut self, is_idle: bool) {
        (self.is_idle, self.has_advanced) = (is_idle, false);
    }

    pub fn add_seed(&mut self, input: &Input) {
        if !self.ordinary || input.is_ordinary() {
            if self.seeds.len() == MOST_SEEDS {
                self.seeds.remove(0);
            }
            self.seeds.push(input.clone());
        }
    }

    /// Adds to the corpus. If that is full, or has `most_genes`, a test case that `choice` picks goes.
    pub fn add_test_case(&mut self, test_case: Arc<TestCase>, choice: usize, most_genes: usize) {
        let count = self.corpus.len();
        self.corpus_genes += test_case.genes.len();
        if count < FEWEST_TEST_CASES || count < MOST_TEST_CASES && self.corpus_genes <= most_genes {
            self.corpus.push(test_case);
        } else {
            let old = std::mem::replace(&mut self.corpus[choice % count], test_case);
            self.corpus_genes -= old.genes.len();
        }
    }

    /// Drops the profiles that have no open objective. That is most of them, and each slice works out
    /// the rest of such a one again.
    pub fn end_slice(&mut self) {
        let (old, mut kept) = (std::mem::take(&mut self.objectives), Vec::new());
        self.profiles.retain_mut(|profile| {
            let own = &(*old)[profile.objectives.start as usize..profile.objectives.end as usize];
            if !own.iter().any(|it| it.is_open) {
                self.settled.extend((!own.is_empty()).then_some(profile.point));
                return false;
            }
            profile.objectives = kept.len() as u32..(kept.len() + own.len()) as u32;
            kept.extend_from_slice(own);
            true
        });
        self.profiles.shrink_to_fit();
        kept.shrink_to_fit();
        self.objectives = kept.into();
        self.profile_of = self.profiles.iter().map(|it| it.point).zip(0..).collect();
        let queued =
            self.objectives.enumerated().filter(|it| it.1.is_open && it.1.queued_as != u64::MAX);
        self.schedule = queued.map(|(id, it)| Reverse((it.queued_as, id))).collect();
        self.reachability = Reachability::default();
    }

    pub fn enqueue(&mut self, id: ObjectiveId) {
        let objective = &mut self.objectives[id];
        objective.queued_as = objective.priority();
        self.schedule.push(Reverse((objective.queued_as, id)));
    }

    /// Records the nearest input to an objective, and reschedules that if its key has fallen by a
    /// third.
    pub fn set_nearest(&mut self, id: ObjectiveId, test_case: &Arc<TestCase>) {
        let objective = &mut self.objectives[id];
        if objective.is_open {
            objective.nearest = Some(test_case.clone());
            if objective.priority() < objective.queued_as / 3 * 2 {
                self.enqueue(id);
            }
        }
    }

    pub fn next_objective(&mut self) -> Option<ObjectiveId> {
        let mut queued = std::iter::from_fn(|| self.schedule.pop()).map(|Reverse(entry)| entry);
        let is_current = |&(priority, id): &(u64, ObjectiveId)| {
            self.objectives[id].is_open && self.objectives[id].queued_as == priority
        };
        queued.find(is_current).map(|(_, id)| id)
    }

    /// The weight of what is open. Before the first run that is a guess.
    pub fn open_weight(&self) -> f64 {
        let open = self
            .objectives
            .iter()
            .filter(|objective| objective.is_open)
            .map(|objective| f64::from(objective.weight));
        match self.spent {
            _ if self.is_idle => 0.0,
            0 => 10.0,
            _ => 0.1 + open.sum::<f64>(),
        }
    }
}
