//! Comparisons of sets of floats. Those of integers are methods of [`IntSet`](crate::IntSet).

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, Not};

use crate::{FloatSet, Piece};

/// A set of the four ways in which two values can compare. `a <= b` is `LESS | EQUAL`, and its
/// negation, `!`, is `GREATER | UNORDERED`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relation(u8);

impl Relation {
    /// Never holds.
    pub const NONE: Self = Self(0);
    /// `a == b`
    pub const EQUAL: Self = Self(1);
    /// `a > b`
    pub const GREATER: Self = Self(2);
    /// `a < b`
    pub const LESS: Self = Self(4);
    /// One of the two is NaN.
    pub const UNORDERED: Self = Self(8);
    /// Always holds.
    pub const ANY: Self = Self(15);

    /// The relation that holds in the chosen cases.
    pub const fn new(less: bool, equal: bool, greater: bool, unordered: bool) -> Self {
        Self(equal as u8 | (greater as u8) << 1 | (less as u8) << 2 | (unordered as u8) << 3)
    }

    /// The single case that a concrete comparison gave.
    pub const fn of(ordering: Option<Ordering>) -> Self {
        match ordering {
            Some(Ordering::Less) => Self::LESS,
            Some(Ordering::Equal) => Self::EQUAL,
            Some(Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        }
    }

    /// Whether the two share a case.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The relation with its operands exchanged.
    pub const fn swapped(self) -> Self {
        Self::new(
            self.intersects(Self::GREATER),
            self.intersects(Self::EQUAL),
            self.intersects(Self::LESS),
            self.intersects(Self::UNORDERED),
        )
    }

    /// Whether a comparison is sure to be true or false, given the cases that are `possible`.
    pub const fn decide(self, possible: Self) -> Option<bool> {
        match (self.0 & possible.0 != 0, !self.0 & possible.0 != 0) {
            (true, true) => None,
            (holds, _) => Some(holds),
        }
    }
}

impl BitOr for Relation {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Relation {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Relation {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0 ^ Self::ANY.0)
    }
}

/// The members of `x` that compare equal to one of `y`.
fn equal_part(x: &FloatSet, y: &FloatSet) -> FloatSet {
    let zeros =
        if y.has_zero() { Piece::NegativeZero.bit() | Piece::PositiveZero.bit() } else { 0 };
    x.meet(&y.without_nan().with_mask(zeros))
}

/// The ways in which a member of `x` can compare with one of `y`.
pub fn possible(x: &FloatSet, y: &FloatSet) -> Relation {
    let unordered = x.has_nan() && !y.is_empty() || y.has_nan() && !x.is_empty();
    let Some(((x_min, x_max), (y_min, y_max))) = x.bounds().zip(y.bounds()) else {
        return Relation::new(false, false, false, unordered);
    };
    let less = x_min.compare(y_max) == Some(Ordering::Less);
    let greater = x_max.compare(y_min) == Some(Ordering::Greater);
    Relation::new(less, !equal_part(x, y).is_empty(), greater, unordered)
}

/// The members of `x` and of `y` that stand in `relation` to some member of the other.
pub fn narrow(relation: Relation, x: &FloatSet, y: &FloatSet) -> (FloatSet, FloatSet) {
    (narrow_left(relation, x, y), narrow_left(relation.swapped(), y, x))
}

/// The members of `x` that stand in `relation` to some member of `y`.
pub fn narrow_left(relation: Relation, x: &FloatSet, y: &FloatSet) -> FloatSet {
    let unordered = relation.intersects(Relation::UNORDERED);
    if unordered && y.has_nan() {
        return *x;
    }
    let Some((least, greatest)) = y.bounds() else { return FloatSet::empty(x.format()) };
    let mut kept = if unordered { x.only(&[Piece::Nan]) } else { FloatSet::empty(x.format()) };
    if relation.intersects(Relation::LESS) {
        kept = kept.join(&x.meet(&FloatSet::below(greatest)));
    }
    if relation.intersects(Relation::EQUAL) {
        kept = kept.join(&equal_part(x, y));
    }
    if relation.intersects(Relation::GREATER) {
        kept = kept.join(&x.meet(&FloatSet::above(least)));
    }
    kept
}
