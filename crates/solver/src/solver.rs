//! One check from end to end: simplify, propagate, run the engines, verify the model.

use std::fmt;

use crate::answer::{Answer, Reason};
use crate::limits::{Limits, Meter};
use crate::model::Model;
use crate::options::Options;
use crate::portfolio;
use crate::problem::Problem;
use crate::propagate::{Domain, Propagator};
use crate::simplify::Simplified;
use crate::statistics::Statistics;
use crate::term::{Term, Terms};
use crate::tree::Pruner;
use crate::value::{Sort, Value};

/// The values that propagation leaves to a term. It holds the term's value in every model, and perhaps more.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    domain: Domain,
    sort: Sort,
}

impl Range {
    /// The least and greatest values. Floats are ordered with −0 below +0, and give `None` if only NaN is left.
    pub fn bounds(&self) -> Option<(Value, Value)> {
        self.domain.bounds().map(|(low, high)| {
            (Value::from_bits(self.sort, low), Value::from_bits(self.sort, high))
        })
    }

    /// Whether the value is one of those left.
    pub fn contains(&self, value: Value) -> bool {
        value.sort() == self.sort && self.domain.contains(value.bits())
    }
}

/// As `[-1, 2] or 5 or nan`.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = match self.domain {
            Domain::Float(set) => return set.fmt(f),
            Domain::Bits(set) => set
                .ranges()
                .map(
                    |(low, high)| {
                        if low == high { low.to_string() } else { format!("[{low}, {high}]") }
                    },
                )
                .collect(),
            Domain::Few(few) => {
                few.members().map(|bits| Value::from_bits(self.sort, bits).to_string()).collect()
            }
        };
        f.pad(&parts.join(" or "))
    }
}

/// Decides whether assertions can all be true. It keeps nothing between checks but its statistics.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    /// The switches for later checks.
    pub options: Options,
    /// The work of all checks so far.
    pub statistics: Statistics,
}

impl Solver {
    /// A solver with these options.
    pub fn new(options: Options) -> Solver {
        Solver { options, statistics: Statistics::default() }
    }

    /// Looks for values of the variables that make every assertion true.
    ///
    /// # Panics
    ///
    /// If an assertion is not a Boolean term of `terms`.
    pub fn check(&mut self, terms: &Terms, assertions: &[Term], limits: &Limits) -> Answer {
        self.check_from(terms, assertions, limits, &Model::default())
    }

    /// As [`Solver::check`], but the search starts from `hint`, such as the model of a similar query. It may be partial.
    pub fn check_from(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        limits: &Limits,
        hint: &Model,
    ) -> Answer {
        assert!(
            assertions.iter().all(|&assertion| terms.sort(assertion) == Sort::Bool),
            "assertions must be Boolean"
        );
        let mut meter = Meter::new(limits);
        let answer =
            self.decide(terms, assertions, hint, &mut meter).unwrap_or_else(Answer::Unknown);
        self.statistics.absorb(&Statistics { checks: 1, ..meter.statistics });
        answer
    }

    fn decide(
        &self,
        terms: &Terms,
        assertions: &[Term],
        hint: &Model,
        meter: &mut Meter,
    ) -> Result<Answer, Reason> {
        let simplified = Simplified::new(terms, assertions, self.options.simplify, meter)?;
        meter.reserve(simplified.problem.terms.len())?;
        let hint = simplified.translate(hint);
        let model = match portfolio::solve(&simplified.problem, &self.options, &hint, meter) {
            Answer::Sat(model) => simplified.restore(model).ok_or(Reason::MathLibrary)?,
            other => return Ok(other),
        };
        let truths = terms.evaluate_all(assertions, &model).ok_or(Reason::MathLibrary)?;
        let holds = truths.iter().all(|&truth| truth == Value::Bool(true));
        if holds { Ok(Answer::Sat(model)) } else { Err(Reason::ModelRejected) }
    }

    /// The range of each of the `wanted` terms after propagation and the relaxation, without branching. `None` if those refute the assertions.
    pub fn ranges(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        wanted: &[Term],
    ) -> Option<Vec<Range>> {
        let (problem, copies) = Problem::extract(terms, assertions, wanted);
        let mut meter = Meter::new(&Limits::default());
        let propagator =
            Propagator::at_root(&problem, &self.options, &mut meter).and_then(|mut root| {
                Pruner::new(&problem.terms, &self.options).run(&mut root, true, &mut meter)?;
                Ok(root)
            });
        self.statistics.absorb(&meter.statistics);
        let propagator = propagator.ok()?;
        Some(
            wanted
                .iter()
                .map(|term| Range {
                    domain: propagator.domains[copies[term]],
                    sort: terms.sort(*term),
                })
                .collect(),
        )
    }
}
