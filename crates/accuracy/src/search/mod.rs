//! The search for inputs with large errors.
//!
//! It mutates the fuzzer's inputs and climbs a cheap estimate. The best are then measured.
//!
//! | Module | Its job |
//! |---|---|
//! | `shadow`, `trace`, `wide` | run an input with an estimate of the exact value beside each float |
//! | `estimate`, `blame` | read errors, their excuses and their source off that run |
//! | `archive` | keeps the best inputs |
//! | `measure` | confirms one on compiled code, against arbitrary precision |

mod archive;
mod blame;
mod estimate;
mod inputs;
mod measure;
mod shadow;
mod trace;
mod wide;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use floatproof_environment::forgeries;
use floatproof_program::interpreter::{Interpreter, StackFrame};
use floatproof_program::{FunctionId, Input, Position};
use floatproof_search::{Compiled, Interest, Mutation, Sample, Sampler, Searcher};

use archive::{Aim, Archive, Class, Elite};
pub use blame::{Blame, Loss, Repair};
use estimate::Estimate;
pub use estimate::Estimator;
pub use measure::{Measurement, Measurer};
pub use trace::Action;

use crate::binade::all_digits;
use crate::bound::Limits;

/// The fuzzer's steps, in which it finds ways through the branches.
const EXPLORATION: u64 = 1_000_000;
/// A round, in steps of the interpreter: some milliseconds.
const ROUND: u64 = 100_000;
/// It ends after so many rounds without an advance, or after four times as many in all.
const PATIENCE: f64 = 3.0;
/// The steps of a usual run at most, and those of a long sequence of calls.
const STEPS: u64 = 100_000;
const STEPS_OF_A_SEQUENCE: u64 = 3_000_000;
/// A call is repeated so many times to see whether its errors add up.
const REPETITIONS: [u32; 3] = [300, 5_000, 40_000];
/// The steps for making a witness simpler, and the most inputs that are measured for one purpose.
const SIMPLIFYING: u64 = 300_000;
const MOST_ATTEMPTS: usize = 6;
/// An instruction of compiled code is this many times cheaper than a step.
const COMPILED_SPEED: u64 = 30;

/// What was found for one output.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The most ulps, or an unstable error if there is one.
    pub worst: Option<Measurement>,
    /// The greatest absolute error.
    pub largest: Option<Measurement>,
    /// Whether any run had an exact value to compare with.
    pub is_measured: bool,
    /// Where some run leaves it; see [`Measurement::positions`].
    pub positions: Vec<Position>,
}

pub struct Search<'a> {
    sampler: Sampler<'a>,
    estimator: Estimator<'a>,
    archive: Archive,
    /// The inputs that take different branches, and those at which the bounds are greatest.
    corpus: Vec<Rc<Sample>>,
    peaks: Vec<Rc<Sample>>,
    must_stop: &'a dyn Fn() -> bool,
}

impl<'a> Search<'a> {
    /// Lets the fuzzer explore an entry. `effort` is a multiple of the usual work.
    pub fn start(
        compiled: &'a Compiled<'a>,
        estimator: Estimator<'a>,
        (entry, seed): (FunctionId, u64),
        effort: f64,
        must_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let mut searcher = Searcher::new(compiled, entry, seed);
        for _ in (0..(4.0 * effort.sqrt()).ceil() as u32).take_while(|_| !must_stop()) {
            searcher.search(&|_| Interest::Open, EXPLORATION / 4, &AtomicBool::new(false));
        }
        let (archive, corpus, peaks) = Default::default();
        let mut search =
            Self { sampler: searcher.into_sampler(), estimator, archive, corpus, peaks, must_stop };
        search.corpus =
            search.sampler.corpus().into_iter().filter_map(|it| search.offer(it, STEPS)).collect();
        search
    }

    fn spent(&self) -> u64 {
        self.estimator.spent + self.sampler.spent / COMPILED_SPEED
    }

    fn class(&self, input: &Input) -> Class {
        let is_forged = !forgeries(self.estimator.interpreter.program(), input).is_empty();
        Class { is_forged, is_extreme: !input.is_ordinary(), is_swamped: false }
    }

    /// Estimates a sample's errors, and gives it back if it has an output.
    fn offer(&mut self, sample: Sample, steps: u64) -> Option<Rc<Sample>> {
        let before = self.estimator.spent;
        let estimates = self.estimator.estimate(&sample.input, steps);
        let (class, sample) = (self.class(&sample.input), Rc::new(sample));
        estimates
            .iter()
            .for_each(|it| self.archive.offer(&sample, class, it, self.estimator.spent - before));
        (!estimates.is_empty()).then_some(sample)
    }

    /// Climbs until it gets no further. Large errors are likely near `peaks`.
    pub fn climb(&mut self, peaks: &[Input], effort: f64, must_stop: &dyn Fn() -> bool) {
        let adopted = Vec::from_iter(peaks.iter().filter_map(|it| self.sampler.adopt(it)));
        self.peaks = adopted.into_iter().filter_map(|it| self.offer(it, STEPS)).collect();
        let patience = (PATIENCE * effort).ceil() as u32;
        let mut idle = 0;
        for _ in 0..4 * patience {
            let (end, advances) = (self.spent() + ROUND, self.archive.advances);
            while self.spent() < end {
                if must_stop() {
                    return;
                }
                self.try_mutant();
            }
            idle = if self.archive.advances == advances { idle + 1 } else { 0 };
            if idle == patience {
                break;
            }
        }
    }

    fn try_mutant(&mut self) {
        use Mutation::{Any, Cluster, Fresh, NudgeAll, NudgeOne};
        let sampler = &mut self.sampler;
        let mut elite = |is_wanted: &dyn Fn(Aim) -> bool| {
            let wanted = || {
                self.archive
                    .elites
                    .iter()
                    .filter(|((_, aim, _), it)| is_wanted(*aim) && it.score > 0.0)
            };
            let count = wanted().count().max(1);
            let [(key, a), (other, b)] =
                [wanted().nth(sampler.below(count))?, wanted().nth(sampler.below(count))?];
            let (key, elite) = if a.cost <= 4 * b.cost { (key, a) } else { (other, b) };
            Some((elite.sample.clone(), !key.2.is_extreme && key.1 != Aim::Absolute))
        };
        let (absolute, relative) =
            (elite(&|aim| aim == Aim::Absolute), elite(&|aim| aim != Aim::Absolute));
        let is_ordinary = sampler.below(3) > 0;
        let mut any_of = |samples: &[Rc<Sample>]| {
            Some((samples.get(sampler.below(samples.len().max(1)))?.clone(), is_ordinary))
        };
        let (peak, seed) = (any_of(&self.peaks), any_of(&self.corpus));
        let (parent, mutations): (_, &[Mutation]) = match sampler.below(16) {
            0..6 if absolute.is_some() => {
                (absolute, &[NudgeOne, NudgeOne, NudgeOne, NudgeOne, NudgeAll, Any])
            }
            6 if peak.is_some() => (peak, &[NudgeAll]),
            0..13 if relative.is_some() => {
                (relative, &[Any, Any, Any, Any, NudgeOne, NudgeAll, Cluster])
            }
            _ => (seed, &[Any, Any, Any, Cluster, Fresh, Fresh]),
        };
        let mutation = mutations[sampler.below(mutations.len())];
        let is_ordinary = parent.as_ref().map_or(is_ordinary, |it| it.1);
        if let Some(mutant) =
            sampler.mutant(parent.as_ref().map(|it| &*it.0), mutation, is_ordinary)
        {
            self.offer(mutant, STEPS);
        }
    }

    /// Repeats the calls of some samples many times, for as long as their errors grow.
    pub fn lengthen(&mut self) {
        let mut elites = Vec::from_iter(
            self.archive.elites.iter().filter(|(key, _)| matches!(key.1, Aim::Instability(_))),
        );
        elites.sort_by(|(a, first), (b, second)| {
            a.2.cmp(&b.2).then(second.score.total_cmp(&first.score))
        });
        let samples = elites.into_iter().take(6).map(|(_, it)| it.sample.clone());
        let samples = Vec::from_iter(samples.chain(self.corpus.iter().rev().take(6).cloned()));
        let calls = |sample: &Rc<Sample>| {
            (0..self.sampler.calls_in(sample))
                .map(|call| (sample.clone(), call))
                .collect::<Vec<_>>()
        };
        let mut candidates = Vec::from_iter(samples.iter().flat_map(calls));
        for (times, most) in REPETITIONS.into_iter().zip([4, 1, 0]) {
            let mut growing = Vec::new();
            for (sample, call) in candidates.into_iter().take_while(|_| !(self.must_stop)()) {
                let Some(long) = self.sampler.repeated(&sample, call, times) else { continue };
                let (before, class) = (self.estimator.spent, self.class(&long.input));
                let (estimates, long) =
                    (self.estimator.estimate(&long.input, STEPS_OF_A_SEQUENCE), Rc::new(long));
                // Its length is what it is for, so it does not count against it.
                estimates.iter().for_each(|it| self.archive.offer(&long, class, it, 1));
                let instability =
                    estimates.iter().map(|it| it.instability(it.ulps)).fold(0.0, f64::max);
                let is_promising = instability * f64::from(REPETITIONS[2]) >= f64::from(times);
                if is_promising && self.estimator.spent - before < STEPS_OF_A_SEQUENCE / 4 {
                    growing.push((class, instability, (sample, call)));
                }
            }
            growing.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            candidates = growing.into_iter().take(most).map(|it| it.2).collect();
        }
    }

    /// Measures the best inputs of each output.
    pub fn finish(
        mut self,
        measurer: &Measurer<'_>,
        limits: Limits,
        is_suppressed: &dyn Fn(StackFrame) -> bool,
    ) -> BTreeMap<String, Found> {
        let mut all = BTreeMap::new();
        for (output, name) in self.estimator.outputs.clone().into_iter().enumerate() {
            let own = self.archive.elites.iter().filter(|(key, _)| key.0 == output);
            // Those with the greatest absolute error are kept whatever their magnitudes.
            let classified = |(&(.., class), elite): (&(_, _, Class), &Elite)| {
                (Class { is_extreme: !elite.sample.input.is_ordinary(), ..class }, elite.clone())
            };
            let mut own = Vec::from_iter(own.map(classified));
            let positions = own
                .iter()
                .max_by(|a, b| a.1.estimate.ulps.total_cmp(&b.1.estimate.ulps))
                .map(|it| it.1.estimate.positions.clone());
            own.retain(|(_, it)| it.estimate.ulps > 0.0);
            let seems_exact = own.is_empty();
            let (largest, most_ulps) = (
                greatest(measurer, &own, |it| it.absolute, |it| it.absolute),
                greatest(measurer, &own, |it| it.ulps, |it| it.ulps),
            );

            own.retain(|(_, it)| it.estimate.is_unstable());
            let rank = |(class, it): &(Class, Elite)| {
                (
                    it.estimate.blame.as_ref().and_then(|it| it.frame).is_some_and(is_suppressed),
                    *class,
                )
            };
            own.sort_by(|a, b| {
                rank(a).cmp(&rank(b)).then(b.1.estimate.ulps.total_cmp(&a.1.estimate.ulps))
            });
            own.dedup_by(|a, b| Rc::ptr_eq(&a.1.sample, &b.1.sample));
            let unstable =
                own.iter().take(MOST_ATTEMPTS).find_map(|(_, it)| self.unstable(measurer, it));
            // A witness against a limit is not given up for a plainer one.
            let exceeds = |it: &Measurement| limits.ulps.is_some_and(|limit| it.ulps > limit);
            let unstable =
                unstable.filter(|it| exceeds(it) || !most_ulps.as_ref().is_some_and(exceeds));
            let worst = unstable.or(most_ulps);
            let largest = [largest, worst.clone()]
                .into_iter()
                .flatten()
                .max_by(|a, b| a.absolute.total_cmp(&b.absolute));
            all.insert(
                name,
                Found {
                    is_measured: seems_exact || worst.is_some(),
                    worst,
                    largest,
                    positions: positions.unwrap_or_default(),
                },
            );
        }
        all
    }

    /// The measurement of an elite, made simpler, if it is unstable.
    fn unstable(
        &mut self,
        measurer: &Measurer<'_>,
        Elite { sample, estimate, .. }: &Elite,
    ) -> Option<Measurement> {
        let measure =
            |input, estimate| measurer.measure(input, estimate).filter(|it| it.is_unstable);
        let first = measure(&sample.input, estimate)?;
        // Even when time is up, a little work drops the calls that make no difference.
        let steps = if (self.must_stop)() { SIMPLIFYING / 8 } else { SIMPLIFYING };
        let (class, end) = (self.class(&sample.input), self.estimator.spent + steps);
        let least = estimate.ulps.min(all_digits(estimate.slot.format)) / 4.0;
        let blamed = |it: &Estimate| it.blame.as_ref().map(|it| it.frame);
        let (estimator, mut simplest) = (&mut self.estimator, None);
        let mut accepts = |input: &Input| {
            if estimator.spent > end || !class.is_extreme && !input.is_ordinary() {
                return false;
            }
            let is_alike = |it: &Estimate| {
                it.output == estimate.output
                    && it.is_unstable()
                    && it.ulps >= least
                    && blamed(it) == blamed(estimate)
                    && it.is_swamped <= estimate.is_swamped
            };
            let found = estimator.estimate(input, STEPS_OF_A_SEQUENCE).into_iter().find(is_alike);
            found.map(|it| simplest = Some(it)).is_some()
        };
        let simple = self.sampler.simplify(Sample::clone(sample), &mut accepts);
        simplest.as_ref().and_then(|estimate| measure(&simple.input, estimate)).or(Some(first))
    }
}

/// An estimate of the ulps of error in an output, for each of some calls of one entry. It is `None`
/// where the run raises an exception, or does not give that output.
pub fn estimated_ulps(
    interpreter: &Interpreter<'_>,
    output: &str,
    inputs: &[Input],
) -> Vec<Option<f64>> {
    let Some(call) = inputs.first().and_then(|it| it.calls.last()) else { return Vec::new() };
    let mut estimator = Estimator::new(interpreter, call.function);
    let ulps = |input| {
        let estimates = estimator.estimate(input, STEPS / 10);
        estimates
            .iter()
            .filter(|it| estimator.outputs[it.output] == output)
            .map(|it| it.ulps)
            .reduce(f64::max)
    };
    inputs.iter().map(ulps).collect()
}

/// The measurement that is greatest by some size. Estimates are tried for as long as one could be.
fn greatest(
    measurer: &Measurer<'_>,
    elites: &[(Class, Elite)],
    estimated: fn(&Estimate) -> f64,
    measured: fn(&Measurement) -> f64,
) -> Option<Measurement> {
    let mut order = Vec::from_iter(elites);
    // An exact value that seems to be zero may be anything small, so only one such is tried.
    order.sort_by(|a, b| {
        a.0.is_forged
            .cmp(&b.0.is_forged)
            .then(estimated(&b.1.estimate).total_cmp(&estimated(&a.1.estimate)))
    });
    order.dedup_by(|a, b| {
        Rc::ptr_eq(&a.1.sample, &b.1.sample) && a.1.estimate.slot == b.1.estimate.slot
            || a.0.is_swamped && b.0.is_swamped
    });
    let mut best: Option<Measurement> = None;
    for (class, elite) in order.into_iter().take(MOST_ATTEMPTS) {
        if best
            .as_ref()
            .is_some_and(|it| class.is_forged || measured(it) >= 0.99 * estimated(&elite.estimate))
        {
            break;
        }
        let found = measurer.measure(&elite.sample.input, &elite.estimate);
        best = best.into_iter().chain(found).max_by(|a, b| measured(a).total_cmp(&measured(b)));
    }
    best.filter(|it| it.ulps > 0.0)
}
