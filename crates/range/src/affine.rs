//! Affine arithmetic (Comba and Stolfi, "Affine arithmetic and its applications to computer
//! graphics", 1993).
//!
//! The forms are computed in `f64`. Every operation adds a bound on its own rounding errors to the
//! form's error, so a form encloses the real number that it stands for, while it is finite.

use smallvec::SmallVec;

use crate::Interval;

/// Bounds the relative error of up to eight `f64` operations.
pub const ROUNDING_SLACK: f64 = 4.0 * f64::EPSILON;
/// Bounds the absolute error of any feasible number of underflows.
const TINY: f64 = 1e-300;

/// A bound above a non-negative value that a few `f64` operations gave.
pub fn upper_bound(value: f64) -> f64 {
    value * (1.0 + ROUNDING_SLACK) + TINY
}

/// `centre + Σ coefficient·symbol ± error`, where each symbol ranges over [−1, 1].
#[derive(Clone, Debug, Default)]
pub struct AffineForm {
    /// The value where every symbol is zero.
    pub centre: f64,
    /// Each symbol with its coefficient, by rising symbol.
    pub coefficients: SmallVec<[(usize, f64); 4]>,
    /// A bound on what the symbols do not account for.
    pub error: f64,
}

impl AffineForm {
    /// Exactly one number.
    pub fn constant(centre: f64) -> AffineForm {
        AffineForm { centre, ..AffineForm::default() }
    }

    /// A bound on the sum of the coefficients' magnitudes.
    pub fn spread(&self) -> f64 {
        let sum: f64 = self.coefficients.iter().map(|(_, coefficient)| coefficient.abs()).sum();
        sum * (1.0 + (self.coefficients.len() + 1) as f64 * f64::EPSILON)
    }

    /// A bound on the distance from the centre.
    pub fn radius(&self) -> f64 {
        upper_bound(self.spread() + self.error)
    }

    /// A bound on the absolute value.
    pub fn magnitude(&self) -> f64 {
        upper_bound(self.centre.abs() + self.radius())
    }

    /// Holds every value.
    pub fn range(&self) -> Interval {
        Interval::around(self.centre, self.radius())
    }

    /// `a·self + b·other`.
    pub fn combine(&self, a: f64, other: &AffineForm, b: f64) -> AffineForm {
        let mut coefficients = SmallVec::new();
        let mut rest = other.coefficients.iter().peekable();
        for &(symbol, own) in &self.coefficients {
            while let Some(&(earlier, theirs)) = rest.next_if(|entry| entry.0 < symbol) {
                coefficients.push((earlier, b * theirs));
            }
            coefficients.push((
                symbol,
                a * own + rest.next_if(|entry| entry.0 == symbol).map_or(0.0, |entry| b * entry.1),
            ));
        }
        coefficients.extend(rest.map(|&(symbol, theirs)| (symbol, b * theirs)));
        let rounding =
            ROUNDING_SLACK / 2.0 * (a.abs() * self.magnitude() + b.abs() * other.magnitude());
        AffineForm {
            centre: a * self.centre + b * other.centre,
            coefficients,
            error: upper_bound(a.abs() * self.error + b.abs() * other.error + rounding),
        }
    }

    /// `self + offset ± error`.
    pub fn shifted(mut self, offset: f64, error: f64) -> AffineForm {
        self.error = upper_bound(
            self.error + error + f64::EPSILON * (self.centre.abs() + 2.0 * offset.abs()),
        );
        self.centre += offset;
        self
    }

    /// `factor·self`.
    pub fn scaled(&self, factor: f64) -> AffineForm {
        self.combine(factor, &AffineForm::default(), 0.0)
    }

    /// With x = c + s and y = d + t, the product is d·x + c·y − c·d + s·t.
    pub fn times(&self, other: &AffineForm) -> AffineForm {
        if other.coefficients.is_empty() && other.error == 0.0 {
            return self.scaled(other.centre);
        }
        self.combine(other.centre, other, self.centre)
            .shifted(-self.centre * other.centre, self.radius() * other.radius())
    }

    /// As [`AffineForm::times`], but here s·s lies between 0 and the squared radius.
    pub fn squared(&self) -> AffineForm {
        let half = upper_bound(self.radius() * self.radius() / 2.0);
        self.scaled(2.0 * self.centre).shifted(-self.centre * self.centre, 0.0).shifted(half, half)
    }

    /// `f(self)`, given that `f(x) − slope·x` lies between `low` and `high`, each
    /// computed with a relative error below [`ROUNDING_SLACK`] of `size`.
    fn along(&self, slope: f64, low: f64, high: f64, size: f64) -> AffineForm {
        self.scaled(slope)
            .shifted((low + high) / 2.0, (high - low).abs() / 2.0 + 2.0 * ROUNDING_SLACK * size)
    }

    /// `1/self`, for a value known to lie between `low` and `high`.
    pub fn reciprocal(&self, Interval { low, high }: Interval) -> Option<AffineForm> {
        if high < 0.0 {
            return Some(self.scaled(-1.0).reciprocal(Interval::new(-high, -low))?.scaled(-1.0));
        }
        // 1/x + k·x is convex: greatest at an end, and never below 2√k.
        let k = 1.0 / (low * high);
        let greatest = (1.0 / low + k * low).max(1.0 / high + k * high);
        is_moderate(low, high).then(|| self.along(-k, 2.0 * k.sqrt(), greatest, greatest))
    }

    /// The square root, for a value known to lie between `low` and `high`.
    pub fn sqrt(&self, Interval { low, high }: Interval) -> Option<AffineForm> {
        // √x − k·x is concave: least at an end, and never above 1/(4k).
        let k = 1.0 / (low.sqrt() + high.sqrt());
        let least = (low.sqrt() - k * low).min(high.sqrt() - k * high);
        (low >= 0.0 && is_moderate(high, high)).then(|| self.along(k, least, 0.25 / k, high.sqrt()))
    }

    /// The magnitude, for a value known to lie between `low` and `high`.
    pub fn abs(&self, Interval { low, high }: Interval) -> AffineForm {
        if low >= 0.0 || high <= 0.0 {
            return self.scaled(if low >= 0.0 { 1.0 } else { -1.0 });
        }
        // For |k| ≤ 1, |x| − k·x is convex and never negative.
        let k = ((high + low) / (high - low)).clamp(-1.0, 1.0);
        self.along(k, 0.0, (high - k * high).max(-low - k * low), high - low)
    }
}

/// Whether the bounds are positive, and so far from the ends of `f64` that a slope between
/// them neither overflows nor underflows.
fn is_moderate(low: f64, high: f64) -> bool {
    low > 1e-100 && high < 1e100
}
