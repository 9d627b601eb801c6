//! Intervals of real numbers with outward rounding (Moore, "Interval Analysis", 1966).

use std::ops::{Add, Mul, Neg, Sub};

use floatproof_float::{Float, Format, Rounding};

use crate::{FloatSet, IntSet};

/// The real numbers from `low` to `high`. An infinite end means that there is no bound.
///
/// Each operation gives an interval that holds its exact result on any members.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Only zero.
    pub const ZERO: Self = Self::point(0.0);
    /// Only one.
    pub const ONE: Self = Self::point(1.0);
    /// Every real number.
    pub const WHOLE: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    /// The numbers from `low` to `high`.
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    /// One number.
    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    /// Holds `centre ± radius`.
    pub fn around(centre: f64, radius: f64) -> Self {
        Self::new((centre - radius).next_down(), (centre + radius).next_up())
    }

    /// Holds the members of a set; `None` if it is empty, or has an infinity or NaN.
    pub fn of_floats(set: &FloatSet) -> Option<Self> {
        set.is_finite().then(|| set.f64_bounds())?.map(|(low, high)| Self::new(low, high))
    }

    /// Holds the members of a set, read as signed; `None` if it is empty.
    pub fn of_integers(set: &IntSet) -> Option<Self> {
        let (low, high) = set.signed_bounds()?;
        let convert = |end, rounding| Float::from_i128(Format::BINARY64, end, rounding).0.to_f64();
        Some(Self::new(
            convert(low, Rounding::TowardNegative),
            convert(high, Rounding::TowardPositive),
        ))
    }

    /// Holds the rounding of each member to `format`, in any mode.
    pub fn rounded(self, format: Format) -> FloatSet {
        let round = |end, rounding| Float::from_f64(end).convert(format, rounding).0;
        let above = FloatSet::at_least(round(self.low, Rounding::TowardNegative));
        above.meet(&FloatSet::at_most(round(self.high, Rounding::TowardPositive)))
    }

    /// The common members, if there are any.
    pub fn meet(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|common| common.low <= common.high)
    }

    /// The greatest magnitude of a member.
    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The least magnitude of a member.
    pub fn mignitude(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    /// Holds `1 / x`; the whole line if zero is a member.
    pub fn reciprocal(self) -> Self {
        if self.mignitude() > 0.0 {
            Self::new(self.high.recip().next_down(), self.low.recip().next_up())
        } else {
            Self::WHOLE
        }
    }

    /// Holds each member to the power of `exponent`, which is not zero.
    pub fn power(self, exponent: i32) -> Self {
        let base =
            if exponent % 2 == 0 { Self::new(self.mignitude(), self.magnitude()) } else { self };
        let power = (1..exponent.abs()).fold(base, |power, _| power * base);
        if exponent < 0 { power.reciprocal() } else { power }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        // Taking the operand of greater magnitude from a rounded sum is exact (Dekker, 1971), so
        // this test tells an exact sum, which need not move.
        let end = |a: f64, b: f64, outward: fn(f64) -> f64| {
            let sum = a + b;
            if sum - a == b && sum - b == a { sum } else { outward(sum) }
        };
        // `max` and `min` replace the NaN of two opposite infinities.
        Self::new(
            end(self.low, other.low, f64::next_down).max(f64::NEG_INFINITY),
            end(self.high, other.high, f64::next_up).min(f64::INFINITY),
        )
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (Self { low: a, high: b }, Self { low: c, high: d }) = (self, other);
        let empty = Self::new(f64::INFINITY, f64::NEG_INFINITY);
        [(a, c), (a, d), (b, c), (b, d)].into_iter().fold(empty, |hull, (x, y)| {
            // An infinite end stands for real numbers, whose product with zero is zero.
            let product = if x == 0.0 || y == 0.0 { 0.0 } else { x * y };
            if [x, y].iter().any(|factor| *factor == 0.0 || factor.abs() == 1.0) {
                Self::new(hull.low.min(product), hull.high.max(product))
            } else {
                Self::new(hull.low.min(product.next_down()), hull.high.max(product.next_up()))
            }
        })
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}
