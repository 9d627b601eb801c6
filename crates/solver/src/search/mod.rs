//! Numeric search for a model.
//!
//! This is local search with clause weighting, on branch distances (Korel, 1990).
//! It lowers the weighted sum of the assertions' distances from being true, by moves that invert
//! the operations under a false assertion and by line searches over the floats' ordinals.
//! At a local minimum the false assertion gains weight; after long without progress it starts afresh.
//! It takes the assertions on all at once, which suits simultaneous constraints, or in [`Stages`], which suits paths.

mod invert;
mod sample;
mod stages;
mod tape;

use std::sync::Arc;

use floatproof_float::Float;
use rand::Rng;
use rand::seq::IndexedRandom;
use smallvec::SmallVec;

use self::invert::Inverter;
pub(crate) use self::sample::from_f64;
use self::sample::{Style, sample, stepped};
use self::stages::{Cone, Stages, Variables};
use self::tape::Metric;
pub(crate) use self::tape::Tape;
use crate::answer::Answer;
use crate::limits::Meter;
use crate::problem::{Problem, Supports};
use crate::propagate::Domains;
use crate::term::{BitOp, Term, TermMap};
use crate::value::Sort;
use crate::worker::{Random, Shared, Worker};

/// How many inverted moves are tried on a false assertion before a line search.
const PROPOSALS: usize = 4;
/// With more variables than this, a staged search keeps to those near the false assertion.
const MANY_VARIABLES: usize = 32;
/// A staged search goes back once more assertions than this are false.
const AVALANCHE: usize = 8;
/// Keeps the weighted sum finite, and the other assertions visible in it.
const MAX_WEIGHT: f64 = 1e12;

pub(crate) struct Search<'a> {
    shared: &'a Shared<'a>,
    problem: &'a Problem,
    domains: Arc<Domains>,
    tape: Tape<'a>,
    random: Random,
    /// Zero for a term that is not an assertion in play.
    weights: TermMap<f64>,
    stages: Stages<'a>,
    /// Whether it takes the assertions on one at a time.
    staged: bool,
    /// The most stages that this run has had in play.
    furthest: usize,
    supports: Supports,
    violated: Vec<Term>,
    restarts: u32,
    /// The fewest false assertions since the last restart, and how many more steps are allowed without a new record.
    record: usize,
    patience: u64,
}

impl Worker for Search<'_> {
    fn run(&mut self, meter: &mut Meter) -> Option<Answer> {
        self.domains = self.shared.bounds();
        while !meter.must_pause() {
            if self.patience == 0 {
                self.restart();
            } else {
                self.patience -= 1;
                self.step(meter);
            }
            self.violated.retain(|&assertion| !self.tape.truth(assertion));
            self.violated.sort_by_key(|&assertion| self.stages.position(assertion));
            self.violated.dedup();
            if self.staged && self.violated.len() > AVALANCHE {
                self.retreat();
            }
            while self.violated.is_empty() && self.advance() {}
            meter.spend(std::mem::take(&mut self.tape.work) + 5 + self.violated.len() as u64 / 2);
            if self.violated.is_empty() {
                return Some(Answer::Sat(self.tape.model()));
            } else if self.violated.len() < self.record {
                self.record = self.violated.len();
                let size = if self.staged {
                    12 + self.stages.frontier / 8
                } else {
                    2 * self.problem.variables.len()
                };
                // Mostly short runs, and ever rarer long ones.
                self.patience = (12 + size as u64) << (self.restarts.trailing_zeros() / 2);
            }
        }
        None
    }
}

impl<'a> Search<'a> {
    pub fn new(shared: &'a Shared<'a>, random: Random, staged: bool) -> Search<'a> {
        let problem = shared.problem;
        Search {
            shared,
            problem,
            domains: shared.bounds(),
            tape: Tape::new(problem),
            random,
            weights: TermMap::new(&problem.terms, |_| 0.0),
            stages: Stages::new(problem),
            staged,
            furthest: 0,
            supports: Supports::default(),
            violated: Vec::new(),
            restarts: 0,
            record: usize::MAX,
            patience: 0,
        }
    }

    fn restart(&mut self) {
        let style =
            if self.restarts == 0 { Style::Uniform } else { Style::random(&mut self.random) };
        let (mixed, hinted) = (self.random.random_ratio(1, 4), self.restarts.is_multiple_of(4));
        for &variable in &self.problem.variables {
            let style = if mixed { Style::random(&mut self.random) } else { style };
            let bits = match self.shared.hint.get(variable) {
                Some(value) if hinted => self.domains[variable].nearest(value.bits()),
                _ => sample(&self.domains[variable], style, &mut self.random),
            };
            self.tape.set(variable, bits);
        }
        self.problem.assertions.iter().for_each(|&assertion| self.weights[assertion] = 0.0);
        self.tape.metric = if self.random.random() { Metric::Ulps } else { Metric::Real };
        self.violated.clear();
        (self.stages.frontier, self.furthest) = (0, 0);
        while !self.staged && self.advance() {}
        self.tape.work += 10 * self.problem.variables.len() as u64;
        (self.restarts, self.record) = (self.restarts + 1, usize::MAX);
    }

    /// Takes on the next assertion, if there is one.
    fn advance(&mut self) -> bool {
        let Some((assertion, operations)) = self.stages.advance() else { return false };
        self.tape.evaluate(operations);
        self.tape.work += 2;
        self.violated.extend((!self.tape.truth(assertion)).then_some(assertion));
        self.weights[assertion] = 1.0;
        if self.stages.frontier > self.furthest {
            (self.furthest, self.record) = (self.stages.frontier, usize::MAX);
        }
        true
    }

    /// Goes back to the first false assertion. After a move that broke many, it is easier to take them on again in order.
    fn retreat(&mut self) {
        self.violated.truncate(1);
        while let Some(&last) = self.stages.assertions[..self.stages.frontier].last()
            && last != self.violated[0]
        {
            self.weights[last] = 0.0;
            self.stages.frontier -= 1;
        }
    }

    /// Lists the assertions that a move has left false.
    fn keep_move(&mut self, cone: &Cone) {
        let is_false =
            |&&assertion: &&Term| self.weights[assertion] > 0.0 && !self.tape.truth(assertion);
        self.violated.extend(cone.assertions.iter().filter(is_false));
    }

    /// Works on one false assertion.
    fn step(&mut self, meter: &mut Meter) {
        let assertion = self.violated[if self.random.random() {
            0
        } else {
            self.random.random_range(0..self.violated.len())
        }];
        let (mut last, mut nearby) = (None, Variables::new());
        for _ in 0..PROPOSALS {
            let mut inverter = Inverter {
                terms: &self.problem.terms,
                tape: &self.tape,
                domains: &self.domains,
                random: &mut self.random,
            };
            let (proposal, length) = inverter.propose(assertion);
            meter.spend(8 * length);
            let Some((variable, bits)) = proposal else { continue };
            if self.try_value(variable, bits, false, meter) {
                return;
            }
            last = proposal;
            nearby.extend((!nearby.contains(&variable)).then_some(variable));
        }
        if self.random.random() {
            // On a long path, moving an early variable would mean running all of it again and again.
            let is_long = self.staged && self.problem.variables.len() > MANY_VARIABLES;
            let support =
                (!is_long).then(|| self.supports.of(&self.problem.terms, assertion, meter));
            if self.line_search(support.as_deref().unwrap_or(&nearby), meter) {
                return;
            }
        }
        // A local minimum: the assertion gains weight, and now and then a worse move is taken.
        self.weights[assertion] = (self.weights[assertion] * 1.25 + 0.5).min(MAX_WEIGHT);
        if let Some((variable, bits)) = last.filter(|_| self.random.random_ratio(1, 16)) {
            self.try_value(variable, bits, true, meter);
        }
    }

    /// Keeps the value if it is no worse, or if it is `forced`. Says whether it was better.
    fn try_value(&mut self, variable: Term, bits: u128, forced: bool, meter: &mut Meter) -> bool {
        let cone = self.stages.cone(&[variable], &mut self.tape.work);
        let (old, before) = (self.tape.bits(variable), self.cost(&cone));
        self.tape.set(variable, bits);
        let after = self.evaluate(&cone, meter);
        if after > before && !forced {
            self.tape.set(variable, old);
            self.tape.evaluate(self.stages.operations(&cone));
        } else {
            self.keep_move(&cone);
        }
        after < before
    }

    /// Moves a few of these variables along a random direction. The stride falls until a move gains, and grows while moves do.
    fn line_search(&mut self, support: &[Term], meter: &mut Meter) -> bool {
        let terms = &self.problem.terms;
        let count = [1, 1, 2, 3][self.random.random_range(0..4)];
        let mut variables: Variables =
            support.choose_multiple(&mut self.random, count).copied().collect();
        variables
            .retain(|variable| matches!(terms.sort(*variable), Sort::Float(_) | Sort::Bits(_)));
        variables.sort_unstable();
        let Some(width) = variables.iter().map(|&variable| terms.width(variable)).max() else {
            return false;
        };
        let direction: SmallVec<[f64; 4]> =
            variables.iter().map(|_| self.random.random_range(-1.0..1.0)).collect();
        let cone = self.stages.cone(&variables, &mut self.tape.work);
        let mut point: SmallVec<[u128; 4]> =
            variables.iter().map(|&variable| self.tape.bits(variable)).collect();
        let start = self.cost(&cone);
        let (mut best, mut stride, mut failures) =
            (start, f64::from(width - self.random.random_range(0..width.min(12))).exp2(), 0);
        for _ in 0..4 * width {
            if stride.abs() < 1.0 || best == 0.0 || meter.limit_reached().is_some() {
                break;
            }
            for ((&variable, &from), share) in variables.iter().zip(&point).zip(&direction) {
                self.tape
                    .set(variable, self.moved(variable, from, (stride * share).round() as i128));
            }
            let cost = self.evaluate(&cone, meter);
            if cost < best {
                point = variables.iter().map(|&variable| self.tape.bits(variable)).collect();
                (best, stride, failures) = (cost, stride * 2.0, 0);
            } else {
                failures += 1;
                stride /= if failures % 2 == 1 {
                    -1.0
                } else if best < start {
                    3.0
                } else {
                    8.0
                };
            }
        }
        variables.iter().zip(&point).for_each(|(&variable, &bits)| self.tape.set(variable, bits));
        self.tape.evaluate(self.stages.operations(&cone));
        self.keep_move(&cone);
        best < start - 1e-3
    }

    fn moved(&self, variable: Term, from: u128, steps: i128) -> u128 {
        self.domains[variable].nearest(match self.problem.terms.sort(variable) {
            Sort::Float(format) => stepped(Float::from_bits(format, from), steps).bits(),
            sort => BitOp::Add.apply(from, steps as u128, sort.width()),
        })
    }

    fn evaluate(&mut self, cone: &Cone, meter: &mut Meter) -> f64 {
        meter.statistics.moves += 1;
        self.tape.evaluate(self.stages.operations(cone));
        meter.spend(std::mem::take(&mut self.tape.work) + 6);
        self.cost(cone)
    }

    fn cost(&self, cone: &Cone) -> f64 {
        cone.assertions
            .iter()
            .map(|&assertion| self.weights[assertion] * self.tape.distance(assertion, true))
            .sum()
    }
}
