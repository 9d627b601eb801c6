//! One piece of work on one entry: its budget, its memory of calls, and what it notes on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use floatproof_program::{FunctionId, Goal, Position, SiteId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pointer::ObjectId;
use crate::precision::Precision;
use crate::prover::{Prover, Stop};
use crate::set::Set;
use crate::summary::{Context, Exit, Summary};
use crate::world::Writes;

/// Steps between two looks at the stop signal.
const STOP_INTERVAL: u64 = 1 << 14;

/// Why the analysis of a function was abandoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The steps ran out, or the caller asked to stop.
    Budget,
    /// The function reads memory, or returns an address, that only its caller can describe.
    NeedsCaller,
}

/// The values that the analysis found possible.
#[derive(Debug, Default)]
pub struct Ranges {
    /// Of each value, where it is defined.
    pub values: FxHashMap<(FunctionId, ValueId), Set>,
    /// Of the operands of each site that can be reached.
    pub operands: BTreeMap<SiteId, Vec<Set>>,
}

/// A function whose summary is being computed.
pub(crate) struct Active {
    pub context: Context,
    /// What recursive calls are taken to do; `None` if they are taken not to return.
    pub assumed: Option<Exit>,
    pub assumption_used: bool,
}

/// What the runs of a job were seen to touch.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub reached: FxHashSet<SiteId>,
    pub unsupported: BTreeSet<(Option<Position>, Box<str>)>,
    pub read_statics: BTreeSet<ObjectId>,
    pub writes: Writes,
    pub stub_calls: u64,
    pub broke_assumption: bool,
    /// Whether some run got anywhere that a broken assumption does not lead to.
    pub got_going: bool,
}

pub(crate) struct Job<'a> {
    pub prover: &'a Prover<'a>,
    pub precision: Precision,
    /// Whether sites raise nothing, as in setup.
    pub silent: bool,
    /// The only goals that are watched, with the arguments that may meet them; `None` watches all.
    pub focus: Option<FxHashSet<Goal>>,
    /// The goals that are worth case splits just now, in rising order.
    pub current: Vec<Goal>,
    pub steps: u64,
    /// The part of `steps` that went into case splits on alarms.
    pub splitting_steps: u64,
    /// The steps at which the current run of the entry began, and at which it is abandoned.
    pub run: std::ops::Range<u64>,
    stop: Stop<'a>,
    next_look: u64,
    /// `None` where the function needs its caller.
    pub summaries: FxHashMap<Context, Option<Rc<Summary>>>,
    pub active: Vec<Active>,
    /// The outermost of `active` whose assumption the current summary rests on.
    pub outermost_assumed: usize,
    /// The calls in progress, summarised or not.
    pub stack: Vec<FunctionId>,
    pub notes: Notes,
    pub ranges: Option<Ranges>,
}

impl<'a> Job<'a> {
    pub fn new(prover: &'a Prover<'a>, precision: Precision, stop: Stop<'a>) -> Self {
        Self {
            prover,
            precision,
            silent: false,
            focus: None,
            current: Vec::new(),
            steps: 0,
            splitting_steps: 0,
            run: 0..0,
            stop,
            next_look: 0,
            summaries: FxHashMap::default(),
            active: Vec::new(),
            outermost_assumed: usize::MAX,
            stack: Vec::new(),
            notes: Notes::default(),
            ranges: None,
        }
    }

    pub fn charge(&mut self, steps: u64) -> Result<(), Halt> {
        self.steps += steps;
        if self.steps >= self.next_look {
            if (self.stop)() {
                return Err(Halt::Budget);
            }
            self.next_look = self.steps + STOP_INTERVAL;
        }
        if self.steps < self.run.end { Ok(()) } else { Err(Halt::Budget) }
    }

    /// Whether this run has steps to spare for analysing calls in place.
    pub fn can_afford_inlining(&self) -> bool {
        self.steps - self.run.start < (self.run.end - self.run.start) / 2
    }

    /// Turns to other goals. Summaries that left one of them open may not have tried hard.
    pub fn turn_to(&mut self, goals: &[Goal]) {
        let is_new = |goal: &Goal| {
            goals.binary_search(goal).is_ok() && self.current.binary_search(goal).is_err()
        };
        if goals.iter().any(is_new) {
            self.summaries.retain(|_, summary| {
                !summary.iter().flat_map(|summary| &summary.alarms).any(|(goal, _)| is_new(goal))
            });
        }
        self.current = goals.to_vec();
    }
}
