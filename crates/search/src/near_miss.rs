//! Search for a near miss: a witness that exact arithmetic would not have.
//!
//! Only the caller can tell one, and that costs as much as some hundred runs. So compiled code picks
//! the failures that are worth it:
//!
//! - those that are *fragile*: a few ulps in the inputs make them pass, as with `acos(1.0000001)`;
//! - those on the *boundary* between a run that passes and one that fails, where an intermediate
//!   result has only just overflowed or been absorbed;
//! - a sample of the rest.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_float::Float;
use floatproof_program::{Datum, FunctionId, Goal, Input, PLAIN_MAGNITUDES};
use rand::Rng;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::compiled::Compiled;
use crate::convert::{to_genes, to_input};
use crate::fitness::{Observation, widest_windows};
use crate::fuzz::{FillMode, Generator, INTERPRETER_COST, Scale, USUAL_FUEL, counts, nearest};
use crate::genome::{Domain, Gene, Locus};
use crate::goals::Judge;
use crate::point::PointId;
use crate::points::Points;
use crate::run::{Executor, InputField, Instrumentation, MOST_FUEL, Observer, Trial};
use crate::searcher::FUEL_PER_STEP;

/// How many inputs of each outcome are kept to start from.
const POOL: usize = 16;
/// After so many runs, the descent towards the exception starts afresh.
const DESCENT_RUNS: u32 = 200;
/// How often a failure is nudged to see whether it is fragile.
const NUDGES: usize = 3;

/// One attempt to find a near miss.
#[derive(Clone, Copy)]
pub struct NearMissSearch<'a> {
    /// The exception.
    pub goal: Goal,
    /// An ordinary input that raises it. The near miss ends in the same entry.
    pub witness: &'a Input,
    /// Whether only plain inputs are of use. They are tried first in any case.
    pub plain_only: bool,
    /// Seeds its random choices.
    pub seed: u64,
    /// About how much it may do.
    pub steps: u64,
    /// Tells a near miss.
    pub judge: Judge<'a>,
    /// Ends it early.
    pub stop: &'a AtomicBool,
}

impl NearMissSearch<'_> {
    /// An input that the judge accepts, if one is found, and the steps that the search took.
    pub fn run(self, compiled: &Compiled<'_>) -> (Option<Input>, u64) {
        let Some(entry) = self.witness.calls.last().map(|call| call.function) else {
            return (None, 0);
        };
        let state_writers = compiled.call_graph.state_writers[entry].clone();
        let sequence = !state_writers.is_empty();
        let mut generator = Generator::new(self.seed, false, state_writers);
        generator.ordinary = true;
        let points = &compiled.runtime.code.points;
        let observer = Distance { points, goal: self.goal, generator, plain: true, least: None };
        compiled.with_executor(|executor| {
            let mut attempt = Attempt {
                search: self,
                compiled,
                executor,
                observer,
                entry,
                sequence,
                fuel: MOST_FUEL,
                spent: 0,
                judged: FxHashSet::default(),
            };
            (attempt.find(), attempt.spent.div_ceil(FUEL_PER_STEP))
        })
    }
}

/// Observes how near a run comes to one goal.
struct Distance<'a> {
    points: &'a Points<'a>,
    goal: Goal,
    generator: Generator,
    /// Whether floats are kept plain.
    plain: bool,
    /// Zero if the run has met the goal; `None` if it has not come to its operation.
    least: Option<u64>,
}

impl Distance<'_> {
    /// The same bits, or else a plain float of their sign if they are a float that should be one.
    fn admit(&mut self, domain: Domain, bits: u128) -> u128 {
        let Domain::Float(format) = domain else { return bits };
        let value = Float::from_memory(format, bits);
        if !self.plain || Datum::Float(value).is_within(&PLAIN_MAGNITUDES) {
            return bits;
        }
        let digits = self.generator.random.random_range(1..1000) as f64;
        let magnitude = digits / self.generator.pick(&[1.0, 10.0, 100.0, 1000.0]);
        nearest(format, magnitude).with_sign(value.is_negative()).to_memory()
    }
}

impl Observer for Distance<'_> {
    fn observe(
        &mut self,
        id: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    ) {
        let point = &self.points.all[id];
        let event = point.goals().find(|&(_, goal)| goal == self.goal).map(|(event, _)| event);
        if instrumentation.tag(id).is_none() {
            instrumentation.set_tag(id, 0);
            point.constants().for_each(|constant| self.generator.add_constant(constant));
            // The goal's own windows stay closed, so that each of its values is seen.
            if event.is_none() {
                instrumentation.set_windows(id, widest_windows(point, 0));
            }
        }
        let Some(event) = event else { return };
        let all = point.fitness_functions.clone();
        let own =
            all.map(|it| self.points.fitness_functions[it as usize]).filter(|it| it.event == event);
        let distance = match observation.events >> event & 1 {
            1 => 0,
            _ => own.map(|it| it.metric.distance(point, observation)).min().unwrap_or(u64::MAX),
        };
        self.least = Some(self.least.map_or(distance, |least| least.min(distance)));
    }

    fn generate(&mut self, _: Locus, domain: Domain, field: InputField, earlier: &[Gene]) -> u128 {
        let bits = self.generator.generate(domain, field, earlier);
        self.admit(domain, bits)
    }
}

struct Attempt<'a> {
    search: NearMissSearch<'a>,
    compiled: &'a Compiled<'a>,
    executor: &'a mut Executor,
    observer: Distance<'a>,
    entry: FunctionId,
    sequence: bool,
    /// The fuel of each run.
    fuel: u64,
    spent: u64,
    /// Hashes of the genes that the judge has seen.
    judged: FxHashSet<u64>,
}

impl Attempt<'_> {
    fn find(&mut self) -> Option<Input> {
        let (runtime, NearMissSearch { witness, plain_only, stop, .. }) =
            (&self.compiled.runtime, self.search);
        let (first, outcome) = to_genes(
            runtime,
            self.executor,
            witness,
            self.sequence,
            self.fuel,
            &mut self.observer,
        )?;
        self.spent += outcome.cost;
        self.fuel = (2 * outcome.fuel + USUAL_FUEL).min(MOST_FUEL);
        let budget = self.search.steps * FUEL_PER_STEP;
        let (mut failing, mut passing) = (vec![first], Vec::new());
        let mut nearest: Option<(u64, Vec<Gene>)> = None;
        // What the boundaries and the sample have cost. Each gets a quarter of the whole.
        let (mut on_boundaries, mut on_sample) = (0, 0);
        for runs in 1.. {
            if self.spent >= budget || stop.load(Ordering::Relaxed) {
                break;
            }
            self.observer.plain = plain_only || 3 * self.spent < 2 * budget;
            nearest = nearest.filter(|_| runs % DESCENT_RUNS != 0);
            let genes = self.candidate(&failing, &passing, nearest.as_ref().map(|it| &it.1[..]));
            let Some(distance) = self.run(&genes) else { continue };
            let genes = self.executor.used().to_vec();
            if distance > 0 {
                if nearest.as_ref().is_none_or(|it| distance <= it.0) {
                    nearest = Some((distance, genes.clone()));
                }
                self.keep(&mut passing, genes);
                continue;
            }
            let start = self.spent;
            let found = if 4 * on_sample <= start {
                let found = self.judge(&genes);
                on_sample += self.spent - start;
                found
            } else if self.is_fragile(&genes) {
                self.judge(&genes)
            } else if 4 * on_boundaries <= start && !passing.is_empty() {
                let other = &passing[self.observer.generator.below(passing.len())];
                let boundary = self.boundary(genes.clone(), other);
                let found = self.judge(&boundary);
                on_boundaries += self.spent - start;
                found
            } else {
                None
            };
            if found.is_some() {
                return found;
            }
            self.keep(&mut failing, genes);
        }
        None
    }

    /// A new input, or a mutant of one that fails, that passes, or that comes nearest.
    fn candidate(
        &mut self,
        failing: &[Vec<Gene>],
        passing: &[Vec<Gene>],
        nearest: Option<&[Gene]>,
    ) -> Vec<Gene> {
        let generator = &mut self.observer.generator;
        let mut genes = match (generator.below(8), nearest) {
            (0, _) => {
                generator.fill_mode =
                    generator.pick(&[FillMode::Small, FillMode::Random, FillMode::Repeat]);
                return Vec::new();
            }
            (1..=3, Some(nearest)) => nearest.to_vec(),
            (4, _) if !passing.is_empty() => passing[generator.below(passing.len())].clone(),
            _ => failing[generator.below(failing.len())].clone(),
        };
        generator.mutate(&mut genes);
        for gene in &mut genes {
            gene.bits = self.observer.admit(gene.domain, gene.bits);
        }
        genes
    }

    fn keep(&mut self, pool: &mut Vec<Vec<Gene>>, genes: Vec<Gene>) {
        match pool.len() {
            ..POOL => pool.push(genes),
            // The first stays, since the witness may have passed tests that few inputs do.
            _ => pool[1 + self.observer.generator.below(POOL - 1)] = genes,
        }
    }

    fn trial<'g>(&self, genes: &'g [Gene]) -> Trial<'g> {
        Trial { entry: self.entry, sequence: self.sequence, genes, fuel: self.fuel }
    }

    /// The distance of a run from the goal, if it comes to the operation.
    fn run(&mut self, genes: &[Gene]) -> Option<u64> {
        self.observer.least = None;
        let trial = self.trial(genes);
        let outcome = self.executor.run(&self.compiled.runtime, trial, &mut self.observer, None);
        self.spent += outcome.cost + 10 * genes.len() as u64;
        self.observer.least.filter(|_| counts(self.search.goal, outcome.ending))
    }

    /// Whether a failure passes with a few ulps more or less. Zeros stay and equal magnitudes move
    /// alike, since what fails because of those does so in exact arithmetic too.
    fn is_fragile(&mut self, genes: &[Gene]) -> bool {
        (0..NUDGES).any(|_| {
            let pattern: u64 = self.observer.generator.random.random();
            let nudge = |gene: &Gene| {
                let scale = Scale::new(gene.domain, true);
                let position = gene.float().map_or(0, |_| scale.position(gene.bits));
                let ulps = i128::from(FxBuildHasher.hash_one((pattern, position.abs())) % 17) - 8;
                match position {
                    0 => *gene,
                    _ => Gene { bits: scale.bits(position + position.signum() * ulps), ..*gene },
                }
            };
            self.run(&Vec::from_iter(genes.iter().map(nudge))) != Some(0)
        })
    }

    /// The last input that still fails on the way from `failing` to the floats of `passing`.
    fn boundary(&mut self, mut failing: Vec<Gene>, passing: &[Gene]) -> Vec<Gene> {
        let other = |gene: &Gene| {
            let is_twin = |it: &&Gene| (it.locus, it.domain) == (gene.locus, gene.domain);
            gene.float().and(passing.iter().take(64).find(is_twin).copied()).unwrap_or(*gene)
        };
        let mut passing: Vec<Gene> = failing.iter().map(other).collect();
        let plain = self.observer.plain;
        let halfway = |(a, b): (&Gene, &Gene)| {
            let scale = Scale::new(a.domain, true);
            let bits = match a.float().zip(b.float()) {
                _ if a == b => a.bits,
                Some((x, y)) if plain => {
                    let middle = nearest(x.format(), x.to_f64().midpoint(y.to_f64()));
                    scale.bits(scale.position(middle.to_memory()))
                }
                _ => scale.bits(scale.position(a.bits).midpoint(scale.position(b.bits))),
            };
            Gene { bits, ..*a }
        };
        for _ in 0..64 {
            let middle: Vec<Gene> = failing.iter().zip(&passing).map(halfway).collect();
            if middle == failing || middle == passing {
                break;
            }
            let end = if self.run(&middle) == Some(0) { &mut failing } else { &mut passing };
            *end = middle;
        }
        failing
    }

    /// The input of some genes, if it is new and the judge accepts it.
    fn judge(&mut self, genes: &[Gene]) -> Option<Input> {
        let bits = Vec::from_iter(genes.iter().map(|gene| gene.bits));
        if !self.judged.insert(FxBuildHasher.hash_one(bits)) {
            return None;
        }
        // This run adds the genes that these lack.
        self.run(genes).filter(|&distance| distance == 0)?;
        let genes = self.executor.used().to_vec();
        let trial = self.trial(&genes);
        let input = to_input(&self.compiled.runtime, self.executor, trial, &[]);
        let judgement = (self.search.judge)(&input);
        self.spent += USUAL_FUEL + INTERPRETER_COST * judgement.steps;
        judgement.is_accepted.then_some(input)
    }
}
