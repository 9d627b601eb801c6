//! Polynomials and rational functions of one variable, and where they change sign.

use floatproof_float::{BinaryOp, Float, Format, Rounding};

/// Stands in for the reals: no product of a few floats leaves its range, and it has twice the
/// precision of a `double`.
const REALS: Format = Format::new(22, 106).expect("it has 128 bits");

/// The steps that one operation on coefficients takes.
const STEPS: u64 = 5;

fn real(value: Float) -> Float {
    value.convert(REALS, Rounding::NearestEven).0
}

fn apply(op: BinaryOp, a: Float, b: Float) -> Float {
    op.value(a, b, Rounding::NearestEven)
}

/// The coefficients, from the constant one up to the last that is not zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Polynomial(Vec<Float>);

impl Polynomial {
    fn new(mut coefficients: Vec<Float>) -> Self {
        while coefficients.pop_if(|last| last.is_zero()).is_some() {}
        Self(coefficients)
    }

    fn degree(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    /// A sum or a difference.
    fn combine(&self, op: BinaryOp, other: &Self) -> Self {
        let at = |it: &Self, power| it.0.get(power).copied().unwrap_or(Float::zero(REALS, false));
        let powers = 0..self.0.len().max(other.0.len());
        Self::new(powers.map(|power| apply(op, at(self, power), at(other, power))).collect())
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = vec![Float::zero(REALS, false); self.0.len() + other.0.len()];
        for (low, &a) in self.0.iter().enumerate() {
            for (sum, &b) in product[low..].iter_mut().zip(&other.0) {
                *sum = apply(BinaryOp::Add, *sum, apply(BinaryOp::Mul, a, b));
            }
        }
        Self::new(product)
    }

    fn derivative(&self) -> Self {
        let power = |power| Float::from_u128(REALS, power, Rounding::NearestEven).0;
        let terms = self.0.iter().zip(0..).skip(1);
        Self::new(terms.map(|(&it, own)| apply(BinaryOp::Mul, it, power(own))).collect())
    }

    fn is_negative_at(&self, x: Float, steps: &mut u64) -> bool {
        *steps += 2 * STEPS * self.0.len() as u64;
        let x = real(x);
        let step = |sum, &next| apply(BinaryOp::Add, apply(BinaryOp::Mul, sum, x), next);
        let value = self.0.iter().rfold(Float::zero(REALS, false), step);
        value.is_negative() && !value.is_zero()
    }

    /// For each change of sign, the float just after it, in rising order. A polynomial is
    /// monotone between those of its derivative, so each stretch is bisected.
    fn crossings(&self, extrema: &[Float], format: Format, steps: &mut u64) -> Vec<Float> {
        let greatest = Float::max_finite(format);
        let ends = [&[-greatest], extrema, &[greatest]].concat();
        let mut is_negative =
            |ordinal| self.is_negative_at(Float::from_ordinal(format, ordinal), steps);
        let mut found = Vec::new();
        for pair in ends.windows(2) {
            let (mut low, mut high) = (pair[0].ordinal(), pair[1].ordinal());
            let first = is_negative(low);
            if first == is_negative(high) {
                continue;
            }
            while low + 1 < high {
                let middle = low.midpoint(high);
                if is_negative(middle) == first { low = middle } else { high = middle }
            }
            found.push(Float::from_ordinal(format, high));
        }
        found
    }

    /// A float next to each real root, and to each extremum, where it may only touch zero.
    pub fn roots_and_extrema(&self, format: Format, steps: &mut u64) -> Vec<Float> {
        let mut derivatives = vec![self.clone()];
        while let Some(last) = derivatives.last().filter(|last| last.degree() > 1) {
            derivatives.push(last.derivative());
        }
        let (mut extrema, mut roots) = (Vec::new(), Vec::new());
        for polynomial in derivatives.iter().rev() {
            extrema = std::mem::take(&mut roots);
            roots = polynomial.crossings(&extrema, format, steps);
        }
        [roots, extrema].concat()
    }
}

/// A quotient of polynomials.
#[derive(Clone, Debug)]
pub(super) struct Rational {
    pub numerator: Polynomial,
    pub denominator: Polynomial,
}

impl Rational {
    fn whole(coefficients: Vec<Float>) -> Self {
        let denominator = Polynomial::new(vec![Float::one(REALS)]);
        Self { numerator: Polynomial::new(coefficients), denominator }
    }

    pub fn constant(value: Float) -> Self {
        Self::whole(vec![real(value)])
    }

    pub fn variable() -> Self {
        Self::whole(vec![Float::zero(REALS, false), Float::one(REALS)])
    }

    pub fn degree(&self) -> usize {
        self.numerator.degree().max(self.denominator.degree())
    }

    pub fn negated(&self) -> Self {
        let numerator = Polynomial(self.numerator.0.iter().map(|&it| -it).collect());
        Self { numerator, denominator: self.denominator.clone() }
    }

    pub fn apply(&self, op: BinaryOp, other: &Self, steps: &mut u64) -> Self {
        *steps += 6 * STEPS * ((self.degree() + 1) * (other.degree() + 1)) as u64;
        let (a, b, c, d) =
            (&self.numerator, &self.denominator, &other.numerator, &other.denominator);
        let (numerator, denominator) = match op {
            BinaryOp::Mul => (a.times(c), b.times(d)),
            BinaryOp::Div => (a.times(d), b.times(c)),
            _ if b == d => (a.combine(op, c), b.clone()),
            _ => (a.times(d).combine(op, &c.times(b)), b.times(d)),
        };
        Self { numerator, denominator }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots_and_extrema(coefficients: &[f64]) -> Vec<f64> {
        let polynomial =
            Polynomial::new(coefficients.iter().map(|&it| real(Float::from_f64(it))).collect());
        polynomial
            .roots_and_extrema(Format::BINARY64, &mut 0)
            .into_iter()
            .map(Float::to_f64)
            .collect()
    }

    #[test]
    fn simple_roots_come_before_extrema() {
        let found = roots_and_extrema(&[-6.0, 11.0, -6.0, 1.0]);
        assert_eq!(found[..3], [1.0, 2.0f64.next_up(), 3.0]);
        assert_eq!(found.len(), 5);
    }

    #[test]
    fn a_double_root_is_an_extremum() {
        assert_eq!(roots_and_extrema(&[9.0, -6.0, 1.0]), [3.0]);
    }

    #[test]
    fn roots_far_apart_are_all_found() {
        let found = roots_and_extrema(&[1.0, -1e300, 1.0]);
        assert!((found[0] / 1e-300 - 1.0).abs() < 1e-15 && (found[1] / 1e300 - 1.0).abs() < 1e-15);
    }
}
