//! Linear systems with uncertain coefficients and bounded inputs, and boxes that hold their states.
//!
//! A *state* is the result of a reset, or of a step from an earlier state. Each bound is proved by
//! induction on that history. How a bound is guessed does not matter.

use floatproof_range::Interval;

use crate::algebra::interval::{IntervalExt, sum};

/// A box that still grows after this many sweeps is given up.
const MOST_SWEEPS: i32 = 32;
/// The relative margin of the first sweep's guesses. It doubles with each sweep.
const FIRST_MARGIN: f64 = 1e-10;
/// About this many operations on intervals take the time of one step of the analysis.
const OPERATIONS_PER_STEP: u64 = 12;

/// The operations that may still be spent on guessing and checking.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    spent: u64,
    limit: u64,
}

impl Allowance {
    pub fn of_steps(steps: u64) -> Self {
        Self { spent: 0, limit: steps * OPERATIONS_PER_STEP }
    }

    /// `None` once it is used up.
    pub fn spend(&mut self, operations: usize) -> Option<()> {
        self.spent += operations as u64;
        (self.spent <= self.limit).then_some(())
    }

    pub fn spend_steps(&mut self, steps: u64) -> Option<()> {
        self.spend((steps * OPERATIONS_PER_STEP) as usize)
    }

    pub fn spent_steps(self) -> u64 {
        self.spent / OPERATIONS_PER_STEP
    }
}

/// One number that is added to each variable with a weight of its own.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub weights: Vec<Interval>,
    pub range: Interval,
}

/// The state becomes `matrix` times the state, plus the inputs.
#[derive(Clone, Debug)]
pub(crate) struct LinearMap {
    /// By rows.
    pub matrix: Vec<Vec<Interval>>,
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug)]
pub(crate) struct System {
    pub size: usize,
    /// They may come in any order.
    pub steps: Vec<LinearMap>,
    /// Each sets the state to the sum of its inputs.
    pub resets: Vec<Vec<Input>>,
}

/// What some inputs add to one variable.
fn added(inputs: &[Input], index: usize) -> Interval {
    sum(inputs.iter().map(|input| input.weights[index] * input.range))
}

impl System {
    fn after_reset(&self, index: usize) -> Option<Interval> {
        self.resets.iter().map(|inputs| added(inputs, index)).reduce(Interval::hull)
    }

    /// A box that every step maps into itself. The steps may differ freely, but none may turn the
    /// state much, as a resonant filter does.
    pub fn inductive_box(&self, allowance: &mut Allowance) -> Option<Vec<Interval>> {
        let mut sides: Vec<Interval> =
            (0..self.size).map(|index| self.after_reset(index)).collect::<Option<_>>()?;
        for sweep in 0..MOST_SWEEPS {
            let mut has_grown = false;
            for step in &self.steps {
                allowance.spend(2 * self.size * (self.size + step.inputs.len()))?;
                for (index, row) in step.matrix.iter().enumerate() {
                    let others = (0..self.size).filter(|&other| other != index);
                    let rest = sum(others.map(|other| row[other] * sides[other]))
                        + added(&step.inputs, index);
                    if !sides[index].includes(row[index] * sides[index] + rest) {
                        let Interval { low, high } = sides[index].hull(limit(row[index], rest)?);
                        let margin = FIRST_MARGIN * 2f64.powi(sweep);
                        sides[index] =
                            Interval::new(low - low.abs() * margin, high + high.abs() * margin);
                        has_grown = true;
                    }
                }
            }
            if !sides.iter().all(Interval::is_bounded) {
                break;
            } else if !has_grown {
                return Some(sides);
            }
        }
        None
    }

    /// A bound on the only variable within `horizon` steps of a reset, if no step changes its sign:
    /// an arithmetic-geometric progression (Feret, 2005).
    pub fn progression(&self, horizon: u64) -> Option<Interval> {
        let (mut ratio, mut increment) = (Interval::ONE, Interval::ZERO);
        for step in &self.steps {
            ratio = ratio.hull(step.matrix[0][0]);
            increment = increment.hull(added(&step.inputs, 0));
        }
        let total =
            self.after_reset(0)?.hull(Interval::ZERO) + increment * Interval::point(horizon as f64);
        let bound = total * Interval::new(1.0, ratio.high).raised(horizon);
        (self.size == 1 && ratio.low >= 0.0 && bound.is_bounded()).then_some(bound)
    }

    /// The system of the state divided by `rate` for each step since the last reset. The rate is
    /// at least 1, so inputs are scaled by something between 0 and 1.
    pub fn discounted(&self, rate: f64) -> Self {
        let (mut discounted, factor) = (self.clone(), Interval::point(rate).reciprocal());
        for step in &mut discounted.steps {
            step.matrix.iter_mut().flatten().for_each(|entry| *entry = *entry * factor);
            step.inputs.iter_mut().for_each(|it| it.range = it.range.hull(Interval::ZERO));
        }
        discounted
    }
}

/// About where `x = ratio * x + rest` leads.
fn limit(ratio: Interval, rest: Interval) -> Option<Interval> {
    (ratio.magnitude() < 1.0).then(|| match ratio.low >= 0.0 {
        true => rest * (Interval::ONE - ratio).reciprocal(),
        false => Interval::within(rest.magnitude() / (1.0 - ratio.magnitude())),
    })
}
