//! Counting steps, and giving up precision as they run out.

use floatproof_program::FunctionId;
use rustc_hash::FxHashMap;

/// Steps between two polls of the stop signal.
const POLL_INTERVAL: u64 = 1 << 14;
/// After this many times its steps at full precision, a run follows no more recursive calls.
const TOP_SUMMARY_FACTOR: u64 = 12;
/// How often the allowance of one function can be halved.
const MOST_HALVINGS: u32 = 3;

/// Tells whether to give up now.
pub type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);

/// Why the analysis of a function was abandoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The steps ran out, or the caller asked to stop.
    Budget,
    /// The function reads memory, or returns an address, that only its caller can describe.
    NeedsCaller,
}

/// The steps that a job has taken and may still take.
pub(crate) struct Budget<'a> {
    pub steps: u64,
    /// The part of `steps` that went into case splits on alarms.
    pub splitting_steps: u64,
    /// The steps at which the run, or the innermost call with an allowance, is abandoned.
    pub limit: u64,
    pub stop: Cancel<'a>,
    /// The steps at which the current run began.
    run_start: u64,
    full_precision_steps: u64,
    next_poll: u64,
    /// For each function, how many calls in a row have overrun their allowance.
    overruns: FxHashMap<FunctionId, u32>,
}

impl<'a> Budget<'a> {
    pub fn new(full_precision_steps: u64, stop: Cancel<'a>) -> Self {
        Self {
            steps: 0,
            splitting_steps: 0,
            limit: 0,
            stop,
            run_start: 0,
            full_precision_steps,
            next_poll: 0,
            overruns: FxHashMap::default(),
        }
    }

    /// Begins a run that may take `steps`.
    pub fn begin(&mut self, steps: u64) {
        self.run_start = self.steps;
        self.limit = self.steps.saturating_add(steps);
    }

    pub fn charge(&mut self, steps: u64) -> Result<(), Halt> {
        self.steps += steps;
        if self.steps >= self.next_poll {
            if self.must_stop() {
                return Err(Halt::Budget);
            }
            self.next_poll = self.steps + POLL_INTERVAL;
        }
        if self.steps < self.limit { Ok(()) } else { Err(Halt::Budget) }
    }

    pub fn must_stop(&self) -> bool {
        (self.stop)()
    }

    /// Whether this run has used up the steps that it may spend at full precision.
    pub fn is_precision_reduced(&self) -> bool {
        self.steps - self.run_start >= self.full_precision_steps
    }

    /// Whether even reduced precision takes too long, as in a web of virtual calls.
    pub fn needs_top_summaries(&self) -> bool {
        self.steps - self.run_start >= TOP_SUMMARY_FACTOR * self.full_precision_steps
    }

    /// The steps that a call may take. A function that keeps overrunning gets less than `usual`,
    /// so that little is wasted on it.
    pub fn allowance(&self, function: FunctionId, usual: u64) -> u64 {
        usual >> self.overruns.get(&function).map_or(0, |&count| count.min(MOST_HALVINGS))
    }

    pub fn note_overrun(&mut self, function: FunctionId) {
        *self.overruns.entry(function).or_default() += 1;
    }

    pub fn clear_overruns(&mut self, function: FunctionId) {
        self.overruns.remove(&function);
    }
}
