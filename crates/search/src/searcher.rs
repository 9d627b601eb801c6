//! The search on one entry, over any number of slices of time.

use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_program::{Datum, FunctionId, Goal, Input};

use crate::Compiled;
use crate::hunt::{Hunt, Lore, Track};

/// A step is this many units of fuel, which makes it a few nanoseconds.
const FUEL_PER_STEP: u64 = 4;
/// The share of the effort that goes into ordinary inputs while others are wanted too.
const ORDINARY_SHARE: f64 = 0.25;

/// What the caller wants of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// Any input that meets it.
    Open,
    /// It has a witness, so only an ordinary one is wanted.
    Extreme,
    /// It is proved impossible. Search never aims at it, but reports a hit.
    Watch,
    /// Nothing.
    Done,
}

/// An input that meets a goal in the reference interpreter.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The goal.
    pub goal: Goal,
    /// The input as it was found; see [`Compiled::simplify`].
    pub input: Input,
    /// Whether the input is ordinary.
    pub ordinary: bool,
    /// Whether the run depends on bits that the semantics leave open.
    pub undefined: bool,
}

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
    lore: Lore,
    /// The search among ordinary inputs, and that among all.
    tracks: [Track; 2],
}

impl<'c> Searcher<'c> {
    /// A search that has not begun.
    pub fn new(compiled: &'c Compiled<'c>, entry: FunctionId, seed: u64) -> Self {
        let tracks = [Track::new(true), Track::new(false)];
        Self { compiled, lore: Lore::new(compiled, entry, seed), tracks }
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
        self.lore.start_slice();
        self.tracks.iter_mut().for_each(|track| track.is_idle = !self.compiled.runtime.is_set_up());
        self.compiled.with_machine(|machine| {
            while spent < budget && !stop.load(Ordering::Relaxed) {
                let [ordinary, any] = &mut self.tracks;
                let is_behind =
                    ordinary.spent as f64 <= ORDINARY_SHARE * (ordinary.spent + any.spent) as f64;
                let (track, share) = match (ordinary.is_idle, any.is_idle) {
                    (true, true) => break,
                    (false, false) if is_behind => (ordinary, ORDINARY_SHARE),
                    (false, true) => (ordinary, 1.0),
                    _ => (any, 1.0),
                };
                let slice = (budget - spent).min((budget as f64 * share) as u64 + 1);
                let hunt = Hunt::new(self.compiled, machine, &mut self.lore, track, interest, stop);
                spent += hunt.go_on(slice, &mut hits);
            }
        });
        Found { hits, steps: spent.div_ceil(FUEL_PER_STEP) }
    }

    /// Offers an input to start from. Of an input of another entry it takes the numbers.
    pub fn add_seed(&mut self, input: &Input) {
        for track in &mut self.tracks {
            track.add_seed(input);
        }
    }

    /// Offers a box of arguments to look in: each parameter's index and its least and greatest value.
    pub fn add_hint(&mut self, bounds: Vec<(usize, Datum, Datum)>) {
        self.lore.add_hint(bounds);
    }

    /// The share of the effort that this search deserves, on a scale that all entries have in
    /// common. It is zero if the last search found nothing open.
    pub fn appetite(&self) -> f64 {
        // One run serves many aims, so twice as many need less than twice the effort.
        self.tracks.iter().map(Track::open_weight).sum::<f64>().powf(0.7)
    }
}
