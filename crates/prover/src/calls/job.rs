//! One piece of work on one entry: its budget, its memory of calls, and what it notes on the way.

use std::collections::BTreeSet;
use std::sync::Arc;

use floatproof_program::{FunctionId, Goal, Position, SiteId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calls::ranges::Ranges;
use crate::calls::summary::{Context, Exit, Summary};
use crate::proof::precision::Precision;
use crate::proof::prover::{Prover, Stop};
use crate::sets::pointer::ObjectId;
use crate::statics::world::Writes;

/// Steps between two looks at the stop signal.
const STOP_INTERVAL: u64 = 1 << 14;

/// After this many times its careful steps, a run follows no more recursive calls.
const DESPERATION: u64 = 12;

/// Why the analysis of a function was abandoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The steps ran out, or the caller asked to stop.
    Budget,
    /// The function reads memory, or returns an address, that only its caller can describe.
    NeedsCaller,
}

/// A function whose summary is being computed.
pub(crate) struct Active {
    pub context: Context,
    /// What recursive calls are taken to do; `None` if they are taken not to return.
    pub assumed: Option<Exit>,
    pub assumption_used: bool,
    /// How many provisional summaries there were when it began.
    pub provisional_before: usize,
}

/// A summary that holds for as long as the assumptions of the calls in progress stay as they are.
pub(crate) struct Provisional {
    pub context: Context,
    pub summary: Arc<Summary>,
    pub outermost_assumed: usize,
}

/// What the runs of a job were seen to touch.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub reached: FxHashSet<SiteId>,
    pub unsupported: BTreeSet<(Option<Position>, Box<str>)>,
    pub read_statics: BTreeSet<ObjectId>,
    pub writes: Writes,
    pub stub_calls: u64,
    /// The functions that blind contexts may call through a lost pointer.
    pub blind_calls: BTreeSet<FunctionId>,
    pub broke_assumption: bool,
    /// Whether some run got anywhere that a broken assumption does not lead to.
    pub got_going: bool,
}

impl Notes {
    pub fn absorb(&mut self, other: &Notes) {
        self.reached.extend(&other.reached);
        self.unsupported.extend(other.unsupported.iter().cloned());
        self.read_statics.extend(&other.read_statics);
        self.blind_calls.extend(&other.blind_calls);
        self.writes.absorb(&other.writes);
        self.broke_assumption |= other.broke_assumption;
        self.got_going |= other.got_going;
    }
}

/// Some goals, and the functions that lead to them.
pub(crate) struct Watched {
    /// In rising order.
    pub goals: Vec<Goal>,
    pub functions: FxHashSet<FunctionId>,
}

pub(crate) struct Job<'a> {
    pub prover: &'a Prover<'a>,
    pub precision: Precision,
    /// Whether sites raise nothing, as in setup.
    pub silent: bool,
    /// The only goals that get alarms, and case splits to refute them; `None` watches all.
    pub watched: Option<Watched>,
    /// Whether alarms may be left to other entries.
    pub delegates: bool,
    pub steps: u64,
    /// The part of `steps` that went into case splits on alarms.
    pub splitting_steps: u64,
    /// The steps at which the current run of the entry began, and at which it is abandoned.
    pub run: std::ops::Range<u64>,
    /// The steps at which the innermost call with an allowance is abandoned.
    pub limit: u64,
    /// For each function, how many calls in a row have overrun their allowance.
    pub overruns: FxHashMap<FunctionId, u32>,
    /// The shared summaries whose notes it has taken in.
    pub generals_used: FxHashSet<Context>,
    pub worst_cases: FxHashMap<FunctionId, Arc<Summary>>,
    pub blind_goals: FxHashMap<Vec<FunctionId>, Arc<BTreeSet<Goal>>>,
    pub stop: Stop<'a>,
    next_look: u64,
    /// `None` where the function needs its caller.
    pub summaries: FxHashMap<Context, Option<Arc<Summary>>>,
    /// The summaries that were put together from pieces, and whether one is being so now.
    pub pieced: FxHashMap<Context, Arc<Summary>>,
    pub in_pieces: bool,
    pub active: Vec<Active>,
    pub provisional: Vec<Provisional>,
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
            watched: None,
            delegates: true,
            steps: 0,
            splitting_steps: 0,
            run: 0..0,
            limit: 0,
            overruns: FxHashMap::default(),
            generals_used: FxHashSet::default(),
            worst_cases: FxHashMap::default(),
            blind_goals: FxHashMap::default(),
            stop,
            next_look: 0,
            summaries: FxHashMap::default(),
            pieced: FxHashMap::default(),
            in_pieces: false,
            active: Vec::new(),
            provisional: Vec::new(),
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
        if self.steps < self.limit { Ok(()) } else { Err(Halt::Budget) }
    }

    pub fn must_stop(&self) -> bool {
        (self.stop)()
    }

    /// Whether this run has used up the steps that it may spend on precision.
    pub fn is_hasty(&self) -> bool {
        self.steps - self.run.start >= self.precision.careful_steps
    }

    /// Whether even haste has not been enough, as in a web of virtual calls.
    pub fn is_desperate(&self) -> bool {
        self.steps - self.run.start >= DESPERATION * self.precision.careful_steps
    }

    /// Turns to other goals, given in rising order. Only quiet summaries hold for any goals.
    pub fn turn_to(&mut self, goals: &[Goal]) {
        if self.watched.as_ref().is_some_and(|old| old.goals == goals) {
            return;
        }
        self.summaries.retain(|context, _| context.quiet);
        self.pieced.retain(|context, _| context.quiet);
        let functions = self.prover.calls.leading_to(goals);
        self.watched = Some(Watched { goals: goals.to_vec(), functions });
    }
}
