//! Bounds on a linear system by the sum of its impulse response, and the choice among all methods.
//!
//! Let `l₀ x` be a weighted sum of the state, and `l₁, l₂, …` any rows. If `x = A x' + w`, then
//! `lₖ x = lₖ₊₁ x' + (lₖ A − lₖ₊₁) x' + lₖ w`. Following the history back gives `l₀ x` as a sum of
//! inputs, plus small multiples of earlier states. With `lₖ₊₁` near `lₖ A`, those multiples hold just
//! the rounding and the uncertainty of the coefficients. So no proof of stability is needed: a box
//! that holds its own bound is an invariant. This is the small-gain theorem (Zames, 1966).

use floatproof_range::Interval;
use floatproof_range::affine::upper_bound;

use crate::algebra::interval::{IntervalExt, sum};
use crate::algebra::system::{Allowance, Input, System};

/// A response is followed for at most two to this power of steps.
const MOST_SQUARINGS: u32 = 20;
/// It ends once it has decayed by this factor.
const NEGLIGIBLE: f64 = 1e-6;
const MOST_GAIN_ROUNDS: u32 = 400;
const GAIN_MARGIN: f64 = 1.000_5;
/// Slow growth is sought from a factor of e to this power, over the whole horizon.
const LEAST_GROWTH: f64 = 0.125;

/// A weighted sum of the state lies in `offset`, give or take `gains` times the greatest
/// magnitudes of earlier states.
pub(crate) struct Response {
    offset: Interval,
    gains: Vec<f64>,
}

impl Response {
    pub fn bound(&self, magnitudes: &[f64]) -> Interval {
        let parts = self.gains.iter().zip(magnitudes);
        self.offset + sum(parts.map(|(&gain, &it)| Interval::point(gain) * Interval::within(it)))
    }
}

/// What limits the growth of a system that is not stable.
#[derive(Clone, Copy)]
pub(crate) struct Horizon {
    /// No state is more steps than this from a reset.
    pub steps: u64,
    /// The logarithm of the most growth that is of use.
    pub growth: f64,
}

fn weighted(row: &[f64], values: impl IntoIterator<Item = Interval>) -> Interval {
    sum(row.iter().zip(values).map(|(&weight, value)| Interval::point(weight) * value))
}

fn through(row: &[f64], inputs: &[Input]) -> Interval {
    sum(inputs.iter().map(|input| weighted(row, input.weights.iter().copied()) * input.range))
}

fn times(row: &[f64], matrix: &[Vec<f64>]) -> Vec<f64> {
    let entry = |column: usize| row.iter().zip(matrix).map(|(a, b)| a * b[column]).sum();
    // Subnormal numbers are slow, and any row will do.
    (0..row.len()).map(entry).map(|it: f64| if it.abs() < 1e-100 { 0.0 } else { it }).collect()
}

fn largest(row: &[f64]) -> f64 {
    row.iter().map(|it| it.abs()).sum()
}

/// The tighter of two boxes that hold the same states.
pub(crate) fn tighter(a: Option<Vec<Interval>>, b: Option<Vec<Interval>>) -> Option<Vec<Interval>> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.into_iter().zip(b).map(|(a, b)| a.tightened(b)).collect()),
        (a, b) => a.or(b),
    }
}

impl System {
    /// The matrix in the middle of all steps.
    fn nominal(&self) -> Vec<Vec<f64>> {
        let entry = |row: usize, column: usize| {
            let all = self.steps.iter().map(|step| step.matrix[row][column]).reduce(Interval::hull);
            all.map_or(0.0, Interval::middle)
        };
        (0..self.size).map(|row| (0..self.size).map(|it| entry(row, it)).collect()).collect()
    }

    /// About how many steps the nominal response takes to die away, if it does.
    pub fn settling_time(&self) -> Option<usize> {
        let mut power = self.nominal();
        (0..=MOST_SQUARINGS).map(|squarings| 1 << squarings).find(|_| {
            let has_settled = power.iter().all(|row| largest(row) < NEGLIGIBLE);
            power = power.iter().map(|row| times(row, &power)).collect();
            has_settled
        })
    }

    /// The response of the sum with these weights, followed for at most `length` steps.
    pub fn response(
        &self,
        weights: &[f64],
        length: usize,
        allowance: &mut Allowance,
    ) -> Option<Response> {
        let (nominal, mut row) = (self.nominal(), weights.to_vec());
        let inputs = self.steps.iter().map(|it| it.inputs.len() + self.size);
        let cost = 2 * self.size * inputs.chain(self.resets.iter().map(Vec::len)).sum::<usize>();
        let (mut total, mut ends) = (Interval::ZERO, None::<Interval>);
        let mut gains = vec![0.0; self.size];
        for _ in 0..length {
            allowance.spend(cost)?;
            let next = times(&row, &nominal);
            if !row.iter().chain(&next).all(|it| it.is_finite()) {
                return None;
            }
            let resets = self.resets.iter().map(|inputs| total + through(&row, inputs));
            ends = resets.chain(ends).reduce(Interval::hull);
            let inputs = self.steps.iter().map(|step| through(&row, &step.inputs));
            let Some(inputs) = inputs.reduce(Interval::hull) else {
                return Some(Response { offset: ends?, gains });
            };
            total = total + inputs;
            for (column, gain) in gains.iter_mut().enumerate() {
                let residues = self.steps.iter().map(|step| {
                    let exact = weighted(&row, step.matrix.iter().map(|it| it[column]));
                    (exact - Interval::point(next[column])).magnitude()
                });
                *gain = upper_bound(*gain + residues.fold(0.0, f64::max));
            }
            // By then the box of the earlier states says as much.
            if weights.iter().zip(&gains).all(|(weight, gain)| weight.abs() <= *gain) {
                return None;
            }
            row = next;
            if largest(&row) < NEGLIGIBLE * largest(weights) {
                break;
            }
        }
        // A longer history has an earlier state at this point.
        gains.iter_mut().zip(&row).for_each(|(gain, it)| *gain = upper_bound(*gain + it.abs()));
        Some(Response { offset: ends?.hull(total), gains })
    }

    /// A box that holds the bounds of the responses that start from it.
    fn response_box(&self, allowance: &mut Allowance) -> Option<Vec<Interval>> {
        let length = self.settling_time()?;
        let mut responses = Vec::new();
        for index in 0..self.size {
            let unit: Vec<f64> = (0..self.size).map(|it| f64::from(it == index)).collect();
            responses.push(self.response(&unit, length, allowance)?);
        }
        let mut magnitudes = vec![0.0; self.size];
        for _ in 0..MOST_GAIN_ROUNDS {
            allowance.spend(2 * self.size * self.size)?;
            let sides: Vec<Interval> = responses.iter().map(|it| it.bound(&magnitudes)).collect();
            sides.iter().all(Interval::is_bounded).then_some(())?;
            if sides.iter().zip(&magnitudes).all(|(side, &most)| side.magnitude() <= most) {
                return Some(sides);
            }
            magnitudes = sides.iter().map(|side| side.magnitude() * GAIN_MARGIN).collect();
        }
        None
    }

    /// A box that holds every state.
    pub fn bounds(&self, allowance: &mut Allowance) -> Option<Vec<Interval>> {
        let plain = self.inductive_box(allowance);
        if self.size == 1 { plain } else { tighter(plain, self.response_box(allowance)) }
    }

    /// A box that holds every state within a horizon, for which they may grow by up to `e ^ growth`.
    pub fn bounds_by(&self, horizon: Horizon, allowance: &mut Allowance) -> Option<Vec<Interval>> {
        let rate = (horizon.growth / horizon.steps as f64).exp().max(1.0);
        let growth = Interval::new(1.0, rate).raised(horizon.steps);
        let sides = self.discounted(rate).bounds(allowance)?.into_iter().map(|it| it * growth);
        Some(sides.collect::<Vec<_>>()).filter(|it| it.iter().all(Interval::is_bounded))
    }

    /// The same, with the least growth that is found to do.
    pub fn least_bounds_by(
        &self,
        horizon: Horizon,
        allowance: &mut Allowance,
    ) -> Option<Vec<Interval>> {
        let direct = self.progression(horizon.steps).map(|side| vec![side]);
        let Some(most) = self.bounds_by(horizon, allowance) else { return direct };
        let (mut best, mut low, mut high) =
            (tighter(direct, Some(most)), LEAST_GROWTH, horizon.growth);
        while high > 1.5 * low {
            let growth = (low * high).sqrt();
            let found = self.bounds_by(Horizon { growth, ..horizon }, allowance);
            *(if found.is_some() { &mut high } else { &mut low }) = growth;
            best = tighter(best, found);
        }
        best
    }
}
