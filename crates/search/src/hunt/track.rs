//! What a search knows: the inputs worth mutating, and the nearest one to each of its aims.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use floatproof_program::{IdVec, Input, define_ids};
use rustc_hash::FxHashMap;

use crate::genome::Gene;
use crate::measure::TOP;
use crate::points::PointId;

/// The distance of a run that did not come to the point.
pub const UNREACHED: u64 = u64::MAX;
/// What an aim counts as having cost before its first attempt.
const FIRST_COST: u64 = 20_000;
const MOST_SEEDS: usize = 64;

define_ids! {
    /// An aim of one track.
    AimId;
}

/// An input that has been run.
#[derive(Debug)]
pub struct Specimen {
    pub genes: Box<[Gene]>,
    pub fuel: u64,
}

/// One way to one event, at a point that some run has come to.
#[derive(Debug)]
pub struct Aim {
    pub point: PointId,
    /// Its index in the program's targets.
    pub target: u32,
    pub distance: u64,
    /// The input that came so near.
    pub nearest: Option<Arc<Specimen>>,
    pub is_open: bool,
    /// Whether its distance tells how promising it is. That from a root does not.
    pub is_graded: bool,
    /// Its place in the queue; an entry there with another place is stale.
    pub queued_as: u64,
    pub attempts: u32,
    /// How much it deserves; 1 for an exception in the entry itself.
    pub weight: f32,
    pub spent: u64,
}

impl Aim {
    /// Its place in the queue: what it will have cost after its next attempt, over its weight.
    pub fn due(&self) -> u64 {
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

/// A point that some run has come to.
#[derive(Debug)]
pub struct Gauge {
    pub aims: Range<u32>,
    /// The least and the greatest of each key so far.
    pub seen: [(u64, u64); 2],
    /// The events that are to be reported.
    pub wanted: u8,
}

/// The state of a search among ordinary inputs, or among all.
#[derive(Default)]
pub struct Track {
    pub ordinary: bool,
    /// Whether its last slice found nothing open.
    pub is_idle: bool,
    pub gauges: Vec<Gauge>,
    pub gauge_of: FxHashMap<PointId, u32>,
    pub aims: IdVec<AimId, Aim>,
    /// The open aims, the one that has had least for its weight first.
    queue: BinaryHeap<Reverse<(u64, AimId)>>,
    /// Inputs that did something new.
    pub corpus: Vec<Arc<Specimen>>,
    /// A bit for each class of input lengths that the corpus has.
    pub lengths: u64,
    pub seeds: Vec<Input>,
    /// All that it has cost, and the part of that for mutation without an aim.
    pub spent: u64,
    pub explored: u64,
}

impl Track {
    pub fn new(ordinary: bool) -> Self {
        Self { ordinary, ..Self::default() }
    }

    pub fn add_seed(&mut self, input: &Input) {
        if !self.ordinary || input.is_ordinary() {
            if self.seeds.len() == MOST_SEEDS {
                self.seeds.remove(0);
            }
            self.seeds.push(input.clone());
        }
    }

    pub fn enqueue(&mut self, id: AimId) {
        let aim = &mut self.aims[id];
        aim.queued_as = aim.due();
        self.queue.push(Reverse((aim.queued_as, id)));
    }

    /// Notes the input that has come nearest to an aim, and moves the aim up if that is due.
    pub fn set_nearest(&mut self, id: AimId, specimen: &Arc<Specimen>) {
        let aim = &mut self.aims[id];
        if aim.is_open {
            aim.nearest = Some(specimen.clone());
            if aim.due() < aim.queued_as / 3 * 2 {
                self.enqueue(id);
            }
        }
    }

    pub fn next_aim(&mut self) -> Option<AimId> {
        let mut queued = std::iter::from_fn(|| self.queue.pop()).map(|Reverse(entry)| entry);
        let is_current =
            |&(due, id): &(u64, AimId)| self.aims[id].is_open && self.aims[id].queued_as == due;
        queued.find(is_current).map(|(_, id)| id)
    }

    /// The weight of what is open. Before the first run that is a guess.
    pub fn open_weight(&self) -> f64 {
        let open = self.aims.iter().filter(|aim| aim.is_open).map(|aim| f64::from(aim.weight));
        match self.spent {
            _ if self.is_idle => 0.0,
            0 => 10.0,
            _ => 0.1 + open.sum::<f64>(),
        }
    }
}
