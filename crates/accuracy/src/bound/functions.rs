//! The ranges of the math library's true functions, over the reals.
//!
//! Each is the host's value at the ends of a monotone stretch, padded by the host's stated error.
//! The projections of `floatproof_range` will not do: they hold for floats, not for the reals
//! between them.

use std::f64::consts::PI;

use floatproof_float::{Format, MathFunction as F, MathLibrary};
use floatproof_range::Interval;
use floatproof_range::math::error_bound;

use super::intervals::{absolute, hull, is_point, product, quotient, root, square, within};
use crate::calculus::{Calculus, on_host};

const INFINITY: f64 = f64::INFINITY;

/// Holds the function's value wherever it has one; `None` if it has none.
pub fn range(function: F, x: Interval, y: Interval) -> Option<Interval> {
    let rising = |step: fn(f64) -> f64| Some(Interval::new(step(x.low), step(x.high)));
    let from = |low| x.meet(Interval::new(low, INFINITY));
    let ends = |x: Interval| corners(function, x, Interval::ZERO);
    Some(match function {
        F::Fabs => absolute(x),
        F::Fmin => Interval::new(x.low.min(y.low), x.high.min(y.high)),
        F::Fmax => Interval::new(x.low.max(y.low), x.high.max(y.high)),
        F::Floor => rising(f64::floor)?,
        F::Ceil => rising(f64::ceil)?,
        F::Trunc => rising(f64::trunc)?,
        F::Round => rising(f64::round)?,
        F::Roundeven => rising(f64::round_ties_even)?,
        F::Rint | F::Nearbyint => Interval::new(x.low.floor(), x.high.ceil()),
        F::Sqrt => root(from(0.0)?),
        F::Log | F::Log2 | F::Log10 => ends(absolute(from(0.0)?)),
        F::Log1p => ends(from(-1.0)?),
        F::Acosh => ends(from(1.0)?),
        F::Asin | F::Acos | F::Atanh => ends(x.meet(within(1.0))?),
        F::Exp | F::Exp2 | F::Exp10 | F::Expm1 | F::Cbrt | F::Atan => ends(x),
        F::Sinh | F::Asinh | F::Erfc => ends(x),
        F::Tanh | F::Erf => ends(x).meet(within(1.0))?,
        F::Cosh => ends(absolute(x)),
        F::Sin | F::Cos => wave(function, x),
        F::Tan if wave(F::Cos, x).mignitude() > 0.0 => ends(x),
        F::Hypot => corners(function, absolute(x), absolute(y)),
        F::Atan2 if misses_the_cut(x, y) => corners(function, x, y),
        F::Atan2 => within(PI.next_up()),
        F::Pow => power(x, y),
        _ => Interval::WHOLE,
    })
}

/// Whether `atan2` is continuous on a box.
pub fn misses_the_cut(y: Interval, x: Interval) -> bool {
    x.low > 0.0 || y.mignitude() > 0.0
}

/// The integer that is an interval's only member.
pub fn only_integer(a: Interval) -> Option<f64> {
    (is_point(a) && a.low.fract() == 0.0).then_some(a.low)
}

/// The range of a function whose extremes lie at the corners of a box.
fn corners(function: F, x: Interval, y: Interval) -> Interval {
    let floats = u64::from(error_bound(function, Format::BINARY64, MathLibrary::Glibc)) + 1;
    let at = |x, y| match on_host(function, x, y) {
        value if value.is_nan() => Interval::WHOLE,
        // A result has the sign of the true value, even if it underflows.
        value => {
            let bits = value.abs().to_bits();
            let ends = [bits.saturating_sub(floats), (bits + floats).min(INFINITY.to_bits())];
            let size = Interval::new(f64::from_bits(ends[0]), f64::from_bits(ends[1]));
            if value.is_sign_negative() { -size } else { size }
        }
    };
    let along = |y| if is_point(x) { at(x.low, y) } else { hull(at(x.low, y), at(x.high, y)) };
    if is_point(y) { along(y.low) } else { hull(along(y.low), along(y.high)) }
}

/// A stretch that is shorter than pi has at most one extreme, where the derivative changes sign.
fn wave(function: F, x: Interval) -> Interval {
    if x.high - x.low > 3.0 {
        return within(1.0);
    }
    let slope = |x| if function == F::Sin { on_host(F::Cos, x, x) } else { -on_host(F::Sin, x, x) };
    let (before, after) = (slope(x.low), slope(x.high));
    let Interval { low, high } = corners(function, x, Interval::ZERO);
    Interval::new(
        if before < 0.0 && after > 0.0 { -1.0 } else { low.max(-1.0) },
        if before > 0.0 && after < 0.0 { 1.0 } else { high.min(1.0) },
    )
}

fn power(x: Interval, y: Interval) -> Interval {
    // The powers of -0 may be negative.
    let sizes = Interval::new(x.mignitude().abs(), x.magnitude());
    let size = corners(F::Pow, sizes, y);
    match only_integer(y) {
        _ if x.low >= 0.0 => size,
        Some(exponent) if exponent % 2.0 == 0.0 => size,
        Some(_) if x.high <= 0.0 => -size,
        _ => within(size.high),
    }
}

impl Calculus for Interval {
    fn of(value: f64) -> Self {
        Self::point(value)
    }

    fn times(self, other: Self) -> Self {
        product(self, other)
    }

    fn over(self, other: Self) -> Self {
        if other == Self::ZERO { Self::WHOLE } else { quotient(self, other) }
    }

    fn squared(self) -> Self {
        square(self)
    }

    fn apply(self, function: F, second: Self) -> Self {
        range(function, self, second).unwrap_or(Self::WHOLE)
    }
}
