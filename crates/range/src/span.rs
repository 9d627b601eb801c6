//! Intervals of unsigned integers, and searching them.

/// The integers from `lo` to `hi`; empty if `lo > hi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(8))]
pub(crate) struct Span {
    pub lo: u128,
    pub hi: u128,
}

impl Span {
    /// The empty span that is the identity of [`Span::hull`].
    pub const EMPTY: Self = Self { lo: u128::MAX, hi: 0 };

    #[inline]
    pub const fn new(lo: u128, hi: u128) -> Self {
        if lo <= hi { Self { lo, hi } } else { Self::EMPTY }
    }

    pub const fn point(value: u128) -> Self {
        Self { lo: value, hi: value }
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    #[inline]
    pub const fn is_point(self) -> bool {
        self.lo == self.hi
    }

    pub const fn contains(self, value: u128) -> bool {
        self.lo <= value && value <= self.hi
    }

    #[inline]
    pub const fn includes(self, other: Self) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    #[inline]
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    /// The part on which `test`, false and then true as values rise, is true.
    /// The `guess` at where that starts only affects the speed.
    #[inline]
    pub fn suffix(self, guess: impl FnOnce() -> u128, test: impl Fn(u128) -> bool) -> Self {
        if self.is_empty() || test(self.lo) {
            self
        } else if self.is_point() || !test(self.hi) {
            Self::EMPTY
        } else {
            Self { lo: first_true(self.lo, self.hi, guess(), test), hi: self.hi }
        }
    }

    /// The part on which `test`, true and then false as values rise, is true.
    #[inline]
    pub fn prefix(self, guess: impl FnOnce() -> u128, test: impl Fn(u128) -> bool) -> Self {
        if self.is_empty() || test(self.hi) {
            self
        } else if self.is_point() || !test(self.lo) {
            Self::EMPTY
        } else {
            Self {
                lo: self.lo,
                hi: first_true(self.lo, self.hi, guess(), |value| !test(value)) - 1,
            }
        }
    }
}

/// Where `test` turns true, given that it is false at `below` and true at `above`.
#[inline]
fn first_true(
    mut below: u128,
    mut above: u128,
    mut guess: u128,
    test: impl Fn(u128) -> bool,
) -> u128 {
    // A guess is usually within a few steps, so walk from it before bisecting.
    let mut strides = [1, 1, 2, 8, 0].into_iter();
    while above - below > 1 {
        let stride = strides.next();
        let probe = if stride.is_some() {
            guess.clamp(below + 1, above - 1)
        } else {
            below.midpoint(above)
        };
        if test(probe) {
            (above, guess) = (probe, probe.saturating_sub(stride.unwrap_or(0)));
        } else {
            (below, guess) = (probe, probe.saturating_add(stride.unwrap_or(0)));
        }
    }
    above
}
