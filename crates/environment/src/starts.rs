//! Evenly spaced byte offsets.

/// The byte offsets `low`, `low + stride`, ... up to `high`, at which an access may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Starts {
    pub(crate) low: i128,
    pub(crate) high: i128,
    pub(crate) stride: i128,
}

impl Starts {
    /// Evenly spaced offsets. The stride is ignored if there is only one.
    pub fn new(low: i128, high: i128, stride: i128) -> Self {
        Self { low, high, stride: stride.max(1) }
    }

    /// One offset.
    pub fn at(offset: i64) -> Self {
        Self::new(offset.into(), offset.into(), 1)
    }

    /// The first, the last, and the step between them, which is 0 if there is only one.
    pub fn bounds(self) -> (i128, i128, i128) {
        (self.low, self.high, if self.low == self.high { 0 } else { self.stride })
    }

    /// A superset of the sums of one of these and one of the others.
    pub(crate) fn plus(self, other: Self) -> Self {
        let stride = gcd(self.bounds().2, other.bounds().2);
        Self::new(self.low + other.low, self.high + other.high, stride)
    }

    /// Whether `size` bytes at one of these may share a byte with `other_size` at one of the others.
    pub(crate) fn may_meet(self, size: i128, other: Self, other_size: i128) -> bool {
        if self.high + size <= other.low || other.high + other_size <= self.low {
            return false;
        }
        let negated = Self { low: -other.high, high: -other.low, ..other };
        self.plus(negated).within(1 - size, other_size - 1).is_some()
    }

    pub(crate) fn within(self, low: i128, high: i128) -> Option<Self> {
        let (low, high) = (low.max(self.low), high.min(self.high));
        let low = low + modulo(self.low - low, self.stride);
        let high = high - modulo(high - self.low, self.stride);
        (low <= high).then_some(Self { low, high, ..self })
    }

    pub(crate) fn relative_to(self, origin: i128) -> Self {
        Self { low: self.low - origin, high: self.high - origin, ..self }
    }

    /// A superset of their remainders by `size`.
    pub(crate) fn wrapped(self, size: i128) -> Self {
        let near = self.relative_to(self.low - modulo(self.low, size));
        if near.high < size {
            return near;
        }
        let stride = gcd(size, self.stride);
        let low = near.low % stride;
        Self { low, high: low + size - stride, stride }
    }
}

/// The remainder that is not negative. Offsets nearly always fit the processor's own division.
pub fn modulo(a: i128, b: i128) -> i128 {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b @ 1..)) => a.rem_euclid(b).into(),
        _ => a.rem_euclid(b),
    }
}

/// The greatest common divisor of two strides.
pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, modulo(a, b)) }
}
