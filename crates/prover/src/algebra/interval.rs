//! More operations on intervals.

use floatproof_range::Interval;

/// Each method rounds outwards, and each test is false if an end is NaN.
pub(crate) trait IntervalExt: Sized {
    /// The numbers of at most this magnitude.
    fn within(magnitude: f64) -> Self;
    fn hull(self, other: Self) -> Self;
    fn includes(self, other: Self) -> bool;
    fn is_bounded(&self) -> bool;
    /// The common members of two intervals that hold one number. If there are none, no run gets
    /// here, and either will do.
    fn tightened(self, other: Self) -> Self;
    fn middle(self) -> f64;
    fn width(self) -> f64;
    /// The roots of the members that are not negative.
    fn sqrt(self) -> Self;
    /// The members to a power that may be large.
    fn raised(self, exponent: u64) -> Self;
}

impl IntervalExt for Interval {
    fn within(magnitude: f64) -> Self {
        Self::new(-magnitude, magnitude)
    }

    fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    fn is_bounded(&self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    fn tightened(self, other: Self) -> Self {
        self.meet(other).unwrap_or(self)
    }

    fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    fn width(self) -> f64 {
        self.high - self.low
    }

    fn sqrt(self) -> Self {
        let [low, high] = [self.low, self.high].map(|end| end.max(0.0).sqrt());
        Self::new(low.next_down().max(0.0), high.next_up())
    }

    fn raised(self, exponent: u64) -> Self {
        match exponent {
            0 => Self::ONE,
            _ if exponent % 2 == 1 => self * self.raised(exponent - 1),
            _ => self.power(2).raised(exponent / 2),
        }
    }
}

/// Holds the sum of some intervals.
pub(crate) fn sum(terms: impl IntoIterator<Item = Interval>) -> Interval {
    terms.into_iter().fold(Interval::ZERO, |sum, term| sum + term)
}

/// That a term lies in an interval, which is rounded outwards to a few digits.
pub(crate) fn constraint(term: &str, Interval { low, high }: Interval) -> String {
    let text = |value: f64| match value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
        true => format!("{}", value + 0.0),
        false => format!("{value:e}"),
    };
    match (-rounded_up(-low), rounded_up(high)) {
        (low, high) if low == -high => format!("|{term}| <= {}", text(high)),
        (low, high) => format!("{} <= {term} <= {}", text(low), text(high)),
    }
}

/// A number of four digits that is no less.
fn rounded_up(value: f64) -> f64 {
    let digits = |value: f64| format!("{value:.3e}").parse().unwrap_or(f64::INFINITY);
    let nearby = (0..=10).map(|step| digits(value + value.abs() * 1e-4 * f64::from(step)));
    nearby.into_iter().find(|&it| it >= value).unwrap_or(value)
}
