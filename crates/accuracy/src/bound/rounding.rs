//! What one rounding does to the numbers of an interval.
//!
//! The absolute error is half an ulp of the greatest binade, which is the "improved model" of
//! Solovyev and others ("Rigorous Estimation of Floating-Point Round-off Errors with Symbolic
//! Taylor Expansions", 2018). A result with few enough digits has no error at all.

use floatproof_float::{Float, Format, Rounding};
use floatproof_range::Interval;

use super::graph::{Lattice, Operator, Rounder};
use super::intervals::{add_up, div_up, hull, is_point, mul_up, within};
use crate::binade::{TINY, exponent_of, power_of_two, ulp_exponent};

/// More than any format has, yet safe to add.
const MANY: i32 = 1 << 24;

/// Each value is a multiple of `2^grain`, with at most so many significant binary digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    grain: i32,
    digits: i32,
}

impl Grid {
    pub const UNKNOWN: Grid = Grid { grain: -MANY, digits: MANY };

    fn of_float(value: Float) -> Grid {
        if value.is_zero() {
            return Grid { grain: MANY, digits: 1 };
        }
        Grid { grain: value.lowest_bit(), digits: value.highest_bit() - value.lowest_bit() + 1 }
    }

    /// That of the members of a lattice in a range.
    pub fn of(lattice: Lattice, range: Interval) -> Grid {
        match lattice {
            _ if is_point(range) && range.low.is_finite() => {
                Grid::of_float(Float::from_f64(range.low))
            }
            Lattice::Integers => {
                Grid { grain: 0, digits: exponent_of(range.magnitude()).max(0) + 1 }
            }
            Lattice::Floats(format) => Grid {
                grain: ulp_exponent(range.mignitude(), format),
                digits: format.precision() as i32,
            },
            Lattice::Reals => Grid::UNKNOWN,
        }
    }

    /// That of an operator's results before they are rounded. `divisor` is the second operand.
    pub fn after(operator: Operator, [a, b]: [Grid; 2], divisor: Interval) -> Grid {
        use floatproof_float::MathFunction::{Fabs, Fmax, Fmin};
        let (grain, digits) = match operator {
            Operator::Identity | Operator::Negate | Operator::Function(Fabs) => return a,
            Operator::Function(Fmin | Fmax) => (a.grain.min(b.grain), a.digits.max(b.digits)),
            Operator::Add => (a.grain.min(b.grain), MANY),
            _ if a.grain == -MANY || b.grain == -MANY => return Grid::UNKNOWN,
            // A power of two adds no digit.
            Operator::Mul if a.digits.min(b.digits) == 1 => {
                (a.grain + b.grain, a.digits.max(b.digits))
            }
            Operator::Mul => (a.grain + b.grain, a.digits + b.digits),
            Operator::Div if b.digits == 1 => {
                (a.grain - exponent_of(divisor.magnitude()), a.digits)
            }
            _ => return Grid::UNKNOWN,
        };
        // No format is fine enough to make use of a grain this low, so raising it is harmless.
        Grid { grain: grain.clamp(-MANY, MANY), digits: digits.min(MANY) }
    }

    /// What both tell.
    pub fn meet(self, other: Grid) -> Grid {
        Grid { grain: self.grain.max(other.grain), digits: self.digits.min(other.digits) }
    }

    /// Whether a format holds each value that is not too large.
    pub fn fits(self, format: Format) -> bool {
        self.grain >= format.subnormal_exponent() && self.digits <= format.precision() as i32
    }
}

/// The outcome of a rounding that does not overflow.
#[derive(Clone, Copy, Debug)]
pub struct Rounded {
    pub range: Interval,
    /// Bounds the error.
    pub absolute: f64,
    /// The error is also at most `relative` times the unrounded magnitude, plus `subnormals` times
    /// the least positive float of the format.
    pub relative: f64,
    pub subnormals: f64,
}

impl Rounder {
    pub fn format(self) -> Option<Format> {
        match self {
            Rounder::None => None,
            Rounder::Correct(format) | Rounder::Loose(format) => Some(format),
            Rounder::Library(format, _) | Rounder::Flush(format) => Some(format),
        }
    }

    /// Rounds numbers that lie in a range and on a grid.
    pub fn apply(self, range: Interval, grid: Grid, mode: Rounding) -> Rounded {
        let unchanged = Rounded { range, absolute: 0.0, relative: 0.0, subnormals: 0.0 };
        let is_nearest = matches!(mode, Rounding::NearestEven | Rounding::NearestAway);
        let half = if is_nearest { 0.5 } else { 1.0 };
        match self {
            Rounder::None => unchanged,
            Rounder::Correct(format) => correct(format, range, grid, mode, half),
            Rounder::Loose(format) => inexact(format, range, half),
            // Another mode is allowed four times as many floats.
            Rounder::Library(format, floats) => inexact(
                format,
                range,
                half + f64::from(floats) * if is_nearest { 1.0 } else { 4.0 },
            ),
            Rounder::Flush(format) => {
                let least = power_of_two(format.min_exponent()).max(TINY);
                if range.mignitude() > least {
                    return unchanged;
                }
                Rounded {
                    range: hull(range, Interval::ZERO),
                    absolute: least.min(range.magnitude()),
                    relative: 0.0,
                    subnormals: power_of_two(format.fraction_bits() as i32),
                }
            }
        }
    }
}

/// The finite floats of a format, as far as `f64` can tell.
pub fn finite(format: Format) -> Interval {
    let is_narrow = Format::BINARY64.includes(format);
    within(if is_narrow { Float::max_finite(format).to_f64() } else { f64::INFINITY })
}

fn clamp(range: Interval, limits: Interval) -> Interval {
    let inside = |end: f64| end.clamp(limits.low, limits.high);
    Interval::new(inside(range.low), inside(range.high))
}

/// So many ulps at a magnitude, rounded up.
fn ulps_at(count: f64, magnitude: f64, format: Format) -> f64 {
    mul_up(count, power_of_two(ulp_exponent(magnitude, format)).max(TINY))
}

fn correct(format: Format, unrounded: Interval, grid: Grid, mode: Rounding, half: f64) -> Rounded {
    // Rounding is monotone, and changes no end in a format that holds every `f64`.
    let round = |end: f64| match (format, mode) {
        (Format::BINARY32, Rounding::NearestEven) => f64::from(end as f32),
        _ if format.includes(Format::BINARY64) => end,
        _ => Float::from_f64(end).convert(format, mode).0.to_f64(),
    };
    let limits = finite(format);
    let range = clamp(Interval::new(round(unrounded.low), round(unrounded.high)), limits);
    // What does not overflow is in the greatest float's binade at most.
    let magnitude = unrounded.magnitude().min(limits.high);
    let precision = format.precision() as i32;
    let is_short = grid.digits <= precision
        || magnitude.is_finite() && unrounded.magnitude() <= power_of_two(grid.grain + precision);
    let may_underflow = grid.grain < format.subnormal_exponent()
        && exponent_of(unrounded.mignitude()) < format.min_exponent();
    let absolute = match (is_short, may_underflow) {
        _ if magnitude == 0.0 => 0.0,
        (true, false) => 0.0,
        (true, true) => ulps_at(half, 0.0, format),
        // A power of two is exact, so it adds no binade.
        _ if magnitude.is_finite() => ulps_at(half, magnitude.next_down(), format),
        _ => f64::INFINITY,
    };
    Rounded {
        range,
        absolute,
        relative: if is_short { 0.0 } else { half * power_of_two(1 - precision) },
        subnormals: if may_underflow { half } else { 0.0 },
    }
}

/// A result of the true value's sign that is up to so many ulps off. Those are the ulps of the
/// greater of the two, which may be in the next binade.
fn inexact(format: Format, unrounded: Interval, ulps: f64) -> Rounded {
    let of_greater = ulps * power_of_two(1 - format.precision() as i32);
    let relative = div_up(of_greater, (1.0 - of_greater).next_down().max(0.0));
    let may_underflow = exponent_of(unrounded.mignitude()) <= format.min_exponent();
    let (subnormals, least) =
        if may_underflow { (ulps, ulps_at(ulps, 0.0, format)) } else { (0.0, 0.0) };
    let highest = |end: f64| {
        let moved = match end > 0.0 {
            true => mul_up(end, add_up(1.0, relative)),
            false => mul_up(end, (1.0 - relative).next_down().max(0.0)),
        };
        let moved = (Interval::point(moved) + Interval::point(least)).high;
        if end < 0.0 { moved.min(0.0) } else { moved }
    };
    let range = Interval::new(-highest(-unrounded.low), highest(unrounded.high));
    Rounded { range, absolute: ulps_at(ulps, range.magnitude(), format), relative, subnormals }
}
