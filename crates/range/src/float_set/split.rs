//! Counting, listing and splitting a set of floats.

use floatproof_float::Float;

use super::{FloatSet, Piece};

impl FloatSet {
    /// The non-empty subsets that each lie in one piece, in rising order.
    pub fn split(&self) -> impl Iterator<Item = Self> + use<> {
        let set = *self;
        self.pieces().map(move |piece| set.only_mask(piece.bit()))
    }

    /// The ends of the maximal intervals, in rising order. NaN is left out, and the grain ignored.
    pub fn runs(&self) -> impl Iterator<Item = (Float, Float)> + use<> {
        let set = *self;
        let mut ends = Piece::in_mask(self.pieces & !Piece::Nan.bit())
            .filter_map(move |piece| set.piece(piece))
            .peekable();
        std::iter::from_fn(move || {
            let (lo, mut hi) = ends.next()?;
            while let Some((_, further)) =
                ends.next_if(|(start, _)| start.ordinal() == hi.ordinal() + 1)
            {
                hi = further;
            }
            Some((lo, hi))
        })
    }

    /// The number of members, with NaN as one. The grain is ignored, so it may be too high.
    pub fn count(&self) -> u128 {
        self.pieces().map(|piece| self.magnitudes(piece)).map(|span| span.hi - span.lo + 1).sum()
    }

    /// A member near the given position, from 0 to below [`FloatSet::count`], in rising order.
    pub fn nth(&self, mut position: u128) -> Option<Float> {
        for piece in self.pieces() {
            let (lo, hi) = self.piece(piece)?;
            let steps = hi.ordinal().abs_diff(lo.ordinal());
            if position == 0 {
                return Some(lo);
            } else if position <= steps {
                return self
                    .meet(&Self::from_ordinals(
                        self.format,
                        lo.ordinal(),
                        lo.ordinal() + position as i128,
                    ))
                    .max();
            }
            position -= steps + 1;
        }
        None
    }

    /// The member in the middle by ordinal; NaN only if there is no other.
    pub fn middle(&self) -> Option<Float> {
        self.nth(self.without_nan().count().saturating_sub(1) / 2)
    }

    /// Two disjoint non-empty subsets that together hold every member: the numbers and NaN if
    /// there are both, else the lower and upper halves by ordinal. `None` below two members.
    pub fn bisect(&self) -> Option<(Self, Self)> {
        let numbers = self.without_nan();
        let halves = if self.has_nan() {
            (numbers, self.only(&[Piece::Nan]))
        } else {
            let middle = self.middle()?.ordinal();
            let part = |lo, hi| self.meet(&Self::from_ordinals(self.format, lo, hi));
            (part(i128::MIN, middle), part(middle + 1, i128::MAX))
        };
        (!halves.0.is_empty() && !halves.1.is_empty()).then_some(halves)
    }

    /// Every member in rising order, then NaN.
    pub fn members(&self) -> impl Iterator<Item = Float> + use<> {
        let set = *self;
        let after = move |value: &Float| {
            set.meet(&Self::from_ordinals(set.format, value.ordinal() + 1, i128::MAX)).min()
        };
        std::iter::successors(self.min(), after)
            .chain(self.has_nan().then_some(Float::nan(self.format)))
    }
}
