//! The search on one entry, over any number of slices of time.

use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_program::{Datum, FunctionId, Goal, Input};

use crate::compiled::Compiled;
use crate::fuzz::{Drift, Fuzzer, FuzzerState, Queue, Sampler};
use crate::goals::{Hit, Interest};

/// A step is this many units of fuel, which makes it a few nanoseconds.
pub const FUEL_PER_STEP: u64 = 4;
/// The share of the effort that goes into ordinary inputs while others are wanted too.
const ORDINARY_SHARE: f64 = 0.25;
/// Where earlier calls matter, long runs get one part in so many besides.
const DRIFT_PART: u64 = 3;

/// The outcome of one slice of search.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// In the order of finding. A goal comes again only with an ordinary or a defined input.
    pub hits: Vec<Hit>,
    /// The steps that it took: fewer than it was given if nothing is open, and more if its last
    /// bisection was long.
    pub steps: u64,
}

/// The search on one entry. It does the same for the same seed and the same calls.
pub struct Searcher<'c> {
    compiled: &'c Compiled<'c>,
    state: FuzzerState,
    /// The search among ordinary inputs, and that among all.
    queues: [Queue; 2],
    drift: Drift,
}

impl<'c> Searcher<'c> {
    /// A search that has not begun.
    pub fn new(compiled: &'c Compiled<'c>, entry: FunctionId, seed: u64) -> Self {
        let queues = [Queue::new(true), Queue::new(false)];
        Self {
            compiled,
            state: FuzzerState::new(compiled, entry, seed),
            queues,
            drift: Drift::among(compiled.runtime.code.rules.entries.len()),
        }
    }

    /// Goes on for about `steps`, or until `stop` is set.
    pub fn search(
        &mut self,
        interest: &dyn Fn(Goal) -> Interest,
        steps: u64,
        stop: &AtomicBool,
    ) -> Found {
        let budget = steps.saturating_mul(FUEL_PER_STEP);
        let (mut hits, mut spent) = (Vec::new(), 0);
        self.state.start_slice();
        self.queues.iter_mut().for_each(|it| it.start_slice(!self.compiled.runtime.is_set_up()));
        self.compiled.with_executor(|executor| {
            while spent < budget && !stop.load(Ordering::Relaxed) {
                let [ordinary, any] = &mut self.queues;
                let is_behind =
                    ordinary.spent as f64 <= ORDINARY_SHARE * (ordinary.spent + any.spent) as f64;
                let (queue, share) = match (ordinary.is_idle, any.is_idle) {
                    (true, true) => break,
                    (false, false) if is_behind => (ordinary, ORDINARY_SHARE),
                    (false, true) => (ordinary, 1.0),
                    _ => (any, 1.0),
                };
                let slice = (budget - spent).min((budget as f64 * share) as u64 + 1);
                let fuzzer =
                    Fuzzer::new(self.compiled, executor, &mut self.state, queue, interest, stop);
                spent += fuzzer.fuzz(slice, &mut hits);
            }
            let [ordinary, _] = &self.queues;
            if self.state.has_state() && !ordinary.is_idle {
                let (runner, inputs) = ((self.compiled, executor), (&mut self.state, ordinary));
                spent += self.drift.search(
                    runner,
                    inputs,
                    (interest, stop),
                    budget / DRIFT_PART,
                    &mut hits,
                );
            }
        });
        self.queues.iter_mut().for_each(Queue::end_slice);
        Found { hits, steps: spent.div_ceil(FUEL_PER_STEP) }
    }

    /// Hands its corpus and its mutations to a search with another aim.
    pub fn into_sampler(self) -> Sampler<'c> {
        Sampler::new(self.compiled, self.state, &self.queues)
    }

    /// Whether its last slice has reached new code, or has come much nearer to some goal or branch.
    /// Drift shows no such signs before the fault, so the first long runs count as an advance.
    pub fn has_advanced(&self) -> bool {
        let awaits_drift =
            self.state.has_state() && !self.queues[0].is_idle && self.drift.is_young();
        awaits_drift || self.queues.iter().any(|queue| queue.has_advanced)
    }

    /// Offers an input to start from. Of an input of another entry it takes the numbers.
    pub fn add_seed(&mut self, input: &Input) {
        for queue in &mut self.queues {
            queue.add_seed(input);
        }
    }

    /// Offers a box of arguments to look in: each parameter's index and its least and greatest
    /// value.
    pub fn add_hint(&mut self, bounds: Vec<(usize, Datum, Datum)>) {
        self.state.add_hint(bounds);
    }

    /// Its energy: the share of the effort that it should get, on a scale that all entries have in
    /// common. It is zero if the last slice found nothing open.
    pub fn energy(&self) -> f64 {
        // One run serves many objectives, so twice as many need less than twice the effort.
        self.queues.iter().map(Queue::open_weight).sum::<f64>().powf(0.7)
    }
}
