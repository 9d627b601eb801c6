//! Bounds and comparisons of sets of integers.

use super::IntSet;
use super::bits::Known;
use super::union::Union;
use crate::Relation;

impl IntSet {
    /// The least and greatest members, read as unsigned.
    pub fn unsigned_bounds(&self) -> Option<(u128, u128)> {
        let hull = self.spans[0].hull(self.spans[1]);
        (!hull.is_empty()).then_some((hull.lo, hull.hi))
    }

    /// The least and greatest members, read as signed.
    pub fn signed_bounds(&self) -> Option<(i128, i128)> {
        self.signed_ranges().reduce(|(lo, hi), (start, end)| (lo.min(start), hi.max(end)))
    }

    /// The ends of intervals that hold the members, read as signed. None has both signs.
    pub fn signed_ranges(&self) -> impl Iterator<Item = (i128, i128)> + Clone + use<> {
        let spare = 128 - self.width;
        self.halves().map(move |span| {
            ((span.lo << spare) as i128 >> spare, (span.hi << spare) as i128 >> spare)
        })
    }

    /// The least and greatest members, each less the least value of the type.
    fn ranks(&self, signed: bool) -> Option<(u128, u128)> {
        if !signed {
            return self.unsigned_bounds();
        }
        let least = -1i128 << (self.width - 1);
        self.signed_bounds().map(|(lo, hi)| (lo.abs_diff(least), hi.abs_diff(least)))
    }

    /// The ways in which a member can compare with one of `other`.
    pub fn compare(&self, other: &Self, signed: bool) -> Relation {
        match self.ranks(signed).zip(other.ranks(signed)) {
            Some(((lo, hi), (other_lo, other_hi))) => {
                Relation::new(lo < other_hi, !self.meet(other).is_empty(), hi > other_lo, false)
            }
            None => Relation::NONE,
        }
    }

    /// The members of `self` and of `other` that stand in `relation` to some member of the other.
    pub fn narrow_comparison(
        &self,
        relation: Relation,
        other: &Self,
        signed: bool,
    ) -> (Self, Self) {
        (self.related(relation, other, signed), other.related(relation.swapped(), self, signed))
    }

    fn related(&self, relation: Relation, other: &Self, signed: bool) -> Self {
        let Some((lo, hi)) = other.ranks(signed) else { return *other };
        let [less, equal, greater] = [Relation::LESS, Relation::EQUAL, Relation::GREATER]
            .map(|case| relation.intersects(case));
        match (less, equal, greater) {
            (false, true, false) => return self.meet(other),
            (true, false, true) => {
                return other.as_singleton().map_or(*self, |value| self.without(value));
            }
            _ => {}
        }
        let (least, last) =
            (u128::from(signed) << (self.width - 1), u128::MAX >> (128 - self.width));
        let strict = u128::from(!equal);
        let mut allowed = Union::new(self.width);
        if less && hi >= strict {
            allowed.add_wrapping(least, hi - strict);
        }
        if greater && last - lo >= strict {
            allowed.add_wrapping(least.wrapping_add(lo + strict), last - lo - strict);
        }
        self.meet(&allowed.finish(Known::NOTHING))
    }
}
