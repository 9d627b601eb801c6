//! Forward projections of the binary operations on integers.

use super::IntSet;
use super::bits::{Known, low_mask};
use super::union::Union;
use crate::span::Span;

/// A binary operation on integers of one width. Results wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    /// Addition.
    Add,
    /// Subtraction.
    Sub,
    /// Multiplication.
    Mul,
    /// Unsigned division.
    UDiv,
    /// Signed division, toward zero.
    SDiv,
    /// Unsigned remainder.
    URem,
    /// Signed remainder, with the dividend's sign.
    SRem,
    /// Shift left.
    Shl,
    /// Shift right, filling with zeros.
    LShr,
    /// Shift right, filling with the sign.
    AShr,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
}

/// What an operation on sets of integers can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntOutcome {
    /// Every result. A division by zero, or a shift by the width or more, gives any value.
    pub all: IntSet,
    /// The results of the operands that neither overflow, read as signed, nor divide by zero.
    pub clean: IntSet,
    /// Whether a sum, difference, product or signed division may overflow, read as signed.
    pub may_overflow: bool,
    /// Whether a divisor may be zero.
    pub may_divide_by_zero: bool,
}

impl IntSet {
    /// Every result of `self op other`: [`IntOutcome::all`] alone, which is faster.
    pub fn apply(&self, op: IntOp, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::empty(self.width);
        }
        match op {
            IntOp::Add | IntOp::Sub => self.sum(other, op == IntOp::Sub),
            IntOp::Mul => self.product(other),
            IntOp::And | IntOp::Or | IntOp::Xor => self.logic(op, other),
            IntOp::Shl | IntOp::LShr | IntOp::AShr
                if other.spans().all(|span| span.hi < self.width.into()) =>
            {
                self.shift(op, other)
            }
            IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem if !other.contains(0) => {
                self.divide(op, other)
            }
            _ => Self::full(self.width),
        }
    }

    /// The results of `self op other`, and what can go wrong.
    pub fn binary(&self, op: IntOp, other: &Self) -> IntOutcome {
        let all = self.apply(op, other);
        let mut outcome =
            IntOutcome { all, clean: all, may_overflow: false, may_divide_by_zero: false };
        match op {
            _ if all.is_empty() => {}
            IntOp::Add | IntOp::Sub | IntOp::Mul => {
                let greatest = low_mask(self.width - 1) as i128;
                let mut exact = Union::new(self.width);
                for (lo, hi, saturated) in self.exact_ranges(op, other) {
                    outcome.may_overflow |= saturated || lo < !greatest || hi > greatest;
                    exact.add_signed(lo.max(!greatest), hi.min(greatest));
                }
                if outcome.may_overflow {
                    outcome.clean = exact.finish(all.known);
                }
            }
            IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem => {
                let signed = matches!(op, IntOp::SDiv | IntOp::SRem);
                outcome.may_overflow =
                    signed && self.contains(1 << (self.width - 1)) && other.contains(u128::MAX);
                outcome.may_divide_by_zero = other.contains(0);
                if outcome.may_divide_by_zero {
                    outcome.clean = self.divide(op, other);
                }
            }
            _ => {}
        }
        outcome
    }

    /// The members' negations.
    pub fn negated(&self) -> Self {
        Self::singleton(self.width, 0).apply(IntOp::Sub, self)
    }

    /// Bounds on the unwrapped results of signed operands, and whether they left `i128`.
    fn exact_ranges(
        &self,
        op: IntOp,
        other: &Self,
    ) -> impl Iterator<Item = (i128, i128, bool)> + use<> {
        let others = other.signed_ranges();
        self.signed_ranges().flat_map(move |a| others.clone().map(move |b| (a, b))).map(
            move |((a, b), (c, d))| {
                let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| match op {
                    IntOp::Add => (x.saturating_add(y), x.checked_add(y).is_none()),
                    IntOp::Sub => (x.saturating_sub(y), x.checked_sub(y).is_none()),
                    _ => (x.saturating_mul(y), x.checked_mul(y).is_none()),
                });
                corners
                    .into_iter()
                    .fold((i128::MAX, i128::MIN, false), |(lo, hi, any), (value, left)| {
                        (lo.min(value), hi.max(value), any || left)
                    })
            },
        )
    }

    fn sum(&self, other: &Self, subtract: bool) -> Self {
        let mut union = Union::new(self.width);
        for a in self.spans() {
            for b in other.spans() {
                let start =
                    if subtract { a.lo.wrapping_sub(b.hi) } else { a.lo.wrapping_add(b.lo) };
                union.add_wrapping(start, (a.hi - a.lo).saturating_add(b.hi - b.lo));
            }
        }
        union.finish(
            self.known.sum(if subtract { other.known.inverted() } else { other.known }, subtract),
        )
    }

    fn product(&self, other: &Self) -> Self {
        let mut union = Union::new(self.width);
        for (lo, hi, saturated) in self.exact_ranges(IntOp::Mul, other) {
            if saturated { union.add_all() } else { union.add_signed(lo, hi) }
        }
        union.finish(self.known.product(other.known))
    }

    /// A quotient or remainder, for the divisors other than zero.
    fn divide(&self, op: IntOp, other: &Self) -> Self {
        let signed = matches!(op, IntOp::SDiv | IntOp::SRem);
        let mut union = Union::new(self.width);
        for (a_negative, a) in self.magnitudes(signed) {
            for (b_negative, b) in other.magnitudes(signed).filter(|(_, b)| b.hi != 0) {
                let quotient = Span::new(a.lo / b.hi, a.hi / b.lo);
                let (negative, span) = match op {
                    IntOp::UDiv | IntOp::SDiv => (a_negative != b_negative, quotient),
                    _ if quotient.is_point() => (
                        a_negative,
                        Span::new(a.lo - quotient.lo * b.hi, a.hi - quotient.lo * b.lo),
                    ),
                    _ => (a_negative, Span::new(0, a.hi.min(b.hi - 1))),
                };
                union.add_wrapping(
                    if negative { span.hi.wrapping_neg() } else { span.lo },
                    span.hi - span.lo,
                );
            }
        }
        // A remainder differs from the dividend by a multiple of the divisor.
        let remainder = matches!(op, IntOp::URem | IntOp::SRem);
        union.finish(if remainder {
            self.known.within(low_mask(other.trailing_zeros()))
        } else {
            Known::NOTHING
        })
    }
}
