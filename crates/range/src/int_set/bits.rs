//! Bits that are the same in every member of a set.

use crate::span::Span;

/// The mask of the low `count` bits.
#[inline]
pub(super) const fn low_mask(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

/// The mask of the highest set bit of `bits` and all below it.
#[inline]
pub(super) const fn smear(bits: u128) -> u128 {
    u128::MAX.unbounded_shr(bits.leading_zeros())
}

/// The bits that are not the same throughout a span.
#[inline]
pub(super) const fn varying(span: Span) -> u128 {
    smear(span.lo ^ span.hi)
}

/// The bits known to be 0, and those known to be 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(8))]
pub(super) struct Known {
    pub zeros: u128,
    pub ones: u128,
}

impl Known {
    pub const NOTHING: Self = Self { zeros: 0, ones: 0 };
    /// What holds of no value; the identity of [`Known::either`].
    pub const CONFLICT: Self = Self { zeros: u128::MAX, ones: u128::MAX };

    pub const fn of_span(span: Span) -> Self {
        if span.is_empty() {
            return Self::CONFLICT;
        }
        Self { zeros: !span.lo & !varying(span), ones: span.lo & !varying(span) }
    }

    pub const fn mask(self) -> u128 {
        self.zeros | self.ones
    }

    pub const fn both(self, other: Self) -> Self {
        Self { zeros: self.zeros | other.zeros, ones: self.ones | other.ones }
    }

    pub const fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// What is known of the bits in `mask` alone.
    pub const fn within(self, mask: u128) -> Self {
        Self { zeros: self.zeros & mask, ones: self.ones & mask }
    }

    /// What is known of the complement.
    pub const fn inverted(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    /// What is known of a sum, with a carry into the lowest bit.
    pub fn sum(self, other: Self, carry: bool) -> Self {
        // A carry that is the same in the least and the greatest sum is the same in all.
        let add = |a: u128, b: u128| a.wrapping_add(b).wrapping_add(carry.into());
        let (least, greatest) = (add(self.ones, other.ones), add(!self.zeros, !other.zeros));
        Self { zeros: !least, ones: least }.within(self.mask() & other.mask() & !(least ^ greatest))
    }

    /// What is known of a product.
    pub fn product(self, other: Self) -> Self {
        let low = low_mask(self.mask().trailing_ones().min(other.mask().trailing_ones()));
        let value = self.ones.wrapping_mul(other.ones);
        let zeros = low_mask(self.zeros.trailing_ones() + other.zeros.trailing_ones());
        Self { zeros: !value & low | zeros, ones: value & low }
    }

    /// The least value from `start` up that has these bits.
    fn next(self, start: u128) -> Option<u128> {
        let wrong = (start ^ self.ones) & self.mask();
        if wrong == 0 {
            return Some(start);
        }
        let highest = 1 << wrong.ilog2();
        // Raise that bit if it must be 1, and otherwise the lowest free bit above it that is 0.
        let raisable = if self.ones & highest != 0 {
            highest
        } else {
            !start & !self.mask() & !smear(highest)
        };
        let raised = raisable & raisable.wrapping_neg();
        (raised != 0).then(|| start & !smear(raised) | raised | self.ones & smear(raised))
    }

    /// Moves a span's ends inward to values that have these bits.
    #[inline]
    pub fn trim(self, span: Span) -> Span {
        if span.is_empty() {
            return Span::EMPTY;
        }
        self.next(span.lo)
            .zip(self.inverted().next(!span.hi))
            .map_or(Span::EMPTY, |(lo, hi)| Span::new(lo, !hi))
    }
}
