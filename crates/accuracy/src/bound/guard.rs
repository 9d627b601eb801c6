//! Comparisons that decide a path, and what they tell of their operands.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::FloatRelations;
use floatproof_range::Interval;

use super::graph::{Lattice, NodeId};
use super::intervals::is_point;

/// The claim that two numbers stand in one of some relations. They are never unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub relations: FloatRelations,
    pub operands: [NodeId; 2],
}

impl Guard {
    pub fn when(self, truth: bool) -> Self {
        if truth { self } else { Self { relations: self.relations.negated(), ..self } }
    }

    /// Its relations, if it compares these two nodes in either order.
    pub fn between(self, [a, b]: [NodeId; 2]) -> Option<FloatRelations> {
        if self.operands == [a, b] {
            Some(self.relations)
        } else {
            (self.operands == [b, a]).then(|| self.relations.swapped())
        }
    }
}

/// The ordered relations that are in both sets; `None` if there is none.
pub fn common(a: FloatRelations, b: FloatRelations) -> Option<FloatRelations> {
    let (less, equal, greater) = (a.less && b.less, a.equal && b.equal, a.greater && b.greater);
    (less || equal || greater).then_some(FloatRelations { less, equal, greater, unordered: false })
}

impl Lattice {
    /// What is known of the exact value of a node that rounds somewhere.
    pub fn when_exact(self) -> Lattice {
        if self == Lattice::Integers { self } else { Lattice::Reals }
    }

    /// At least the greatest member that is less than `limit`.
    pub fn below(self, limit: f64) -> f64 {
        match self {
            Lattice::Integers => (Interval::point(limit.ceil()) - Interval::ONE).high,
            Lattice::Floats(format) if Format::BINARY64.includes(format) => limit.next_down(),
            _ => limit,
        }
    }

    /// An interval with its ends moved in to members; `None` if it holds none.
    pub fn snap(self, range: Interval) -> Option<Interval> {
        let inward = |end, format, way| Float::from_f64(end).convert(format, way).0.to_f64();
        let (low, high) = match self {
            Lattice::Integers => (range.low.ceil(), range.high.floor()),
            Lattice::Floats(format) if !format.includes(Format::BINARY64) => (
                inward(range.low, format, Rounding::TowardPositive),
                inward(range.high, format, Rounding::TowardNegative),
            ),
            _ => (range.low, range.high),
        };
        (low <= high).then_some(Interval::new(low, high))
    }
}

/// The members of two ranges that may stand in one of the relations; `None` if none do.
pub fn narrow(
    relations: FloatRelations,
    [a, b]: [Interval; 2],
    [of_a, of_b]: [Lattice; 2],
) -> Option<[Interval; 2]> {
    let FloatRelations { less, equal, greater, .. } = relations;
    let at_most = |high| Interval::new(f64::NEG_INFINITY, high);
    let without = |range: Interval, lattice: Lattice, other: Interval| {
        let trimmed = |end: f64, point| {
            if is_point(other) && end == point { lattice.below(end) } else { end }
        };
        range.meet(Interval::new(-trimmed(-range.low, -other.low), trimmed(range.high, other.low)))
    };
    match (less, equal, greater) {
        (true, true, true) => Some([a, b]),
        (false, false, false) => None,
        (false, true, false) => a.meet(b).map(|both| [both; 2]),
        (false, _, true) => narrow(relations.swapped(), [b, a], [of_b, of_a]).map(|[b, a]| [a, b]),
        (true, true, false) => Some([a.meet(at_most(b.high))?, b.meet(-at_most(-a.low))?]),
        (true, false, false) if a.low >= b.high => None,
        (true, false, false) => {
            Some([a.meet(at_most(of_a.below(b.high)))?, b.meet(-at_most(of_b.below(-a.low)))?])
        }
        (true, false, true) if is_point(a) && a == b => None,
        (true, false, true) => Some([without(a, of_a, b)?, without(b, of_b, a)?]),
    }
}
