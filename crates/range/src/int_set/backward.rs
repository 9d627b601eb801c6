//! Backward projections of the binary operations on integers.

use super::bits::{Known, low_mask, smear};
use super::union::Union;
use super::{IntOp, IntSet};
use crate::span::Span;

impl IntSet {
    /// The members of `self` and `other` for which `self op other`, wrapping, can lie in `result`.
    pub fn narrow(&self, op: IntOp, other: &Self, result: &Self) -> (Self, Self) {
        let (left, right) = match op {
            _ if result.is_empty() => (*result, *result),
            IntOp::Add => (
                self.meet(&result.apply(IntOp::Sub, other)),
                other.meet(&result.apply(IntOp::Sub, self)),
            ),
            IntOp::Sub => (
                self.meet(&result.apply(IntOp::Add, other)),
                other.meet(&self.apply(IntOp::Sub, result)),
            ),
            IntOp::Xor => {
                (self.meet(&result.apply(op, other)), other.meet(&result.apply(op, self)))
            }
            IntOp::Mul => (self.factor(other, result), other.factor(self, result)),
            IntOp::And => (self.conjunct(other, result), other.conjunct(self, result)),
            IntOp::Or => {
                let (left, right) =
                    self.complement().narrow(IntOp::And, &other.complement(), &result.complement());
                (self.meet(&left.complement()), other.meet(&right.complement()))
            }
            IntOp::Shl | IntOp::LShr | IntOp::AShr => match other.as_singleton() {
                Some(amount) if amount < self.width.into() => {
                    (self.shifted(op, amount as u32, result), *other)
                }
                _ => (*self, *other),
            },
            IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem => {
                (self.dividend(op, other, result), *other)
            }
        };
        if left.is_empty() || right.is_empty() {
            (Self::empty(self.width), Self::empty(self.width))
        } else {
            (left, right)
        }
    }

    fn shifted(&self, op: IntOp, amount: u32, result: &Self) -> Self {
        let kept = self.width - amount;
        if op == IntOp::Shl {
            return self.narrow_resize(
                &result.multiples_of(amount).shift_by(IntOp::LShr, amount).truncate(kept),
                false,
            );
        }
        let high = Self::full(kept).narrow_resize(result, op == IntOp::AShr);
        let known = Known { zeros: high.known.zeros << amount, ones: high.known.ones << amount };
        self.refine(known, |span, union| {
            high.spans().for_each(|wanted| {
                union.add(
                    span.meet(Span::new(
                        wanted.lo << amount,
                        wanted.hi << amount | low_mask(amount),
                    )),
                )
            });
        })
    }

    fn factor(&self, other: &Self, result: &Self) -> Self {
        match other.as_singleton() {
            Some(power) if power.is_power_of_two() => {
                self.shifted(IntOp::Shl, power.ilog2(), result)
            }
            Some(factor) if factor != 0 && !self.binary(IntOp::Mul, other).may_overflow => {
                self.meet(&result.apply(IntOp::SDiv, other))
            }
            _ if !result.contains(0) => self.without(0),
            _ => *self,
        }
    }

    fn conjunct(&self, other: &Self, result: &Self) -> Self {
        let forced = self.with_known_bits(result.known.zeros & other.known.ones, result.known.ones);
        let least = result.spans[0].lo;
        let Some(mask) = other
            .as_singleton()
            .filter(|&mask| mask != 0 && mask | low_mask(mask.trailing_zeros()) == smear(mask))
        else {
            // Clearing bits never raises a value.
            return forced.meet(&Self::unsigned(self.width, least, u128::MAX));
        };
        // The mask is one run of ones, so the bits from its top down rise with the result.
        let (top, below) = (mask.ilog2() + 1, mask.trailing_zeros());
        let field = result.with_known_bits(!mask, 0).shift_by(IntOp::LShr, below).truncate(top);
        forced.narrow_resize(&Self::full(top).shifted(IntOp::LShr, below, &field), false)
    }

    fn dividend(&self, op: IntOp, divisor: &Self, result: &Self) -> Self {
        let signed = matches!(op, IntOp::SDiv | IntOp::SRem);
        if divisor.contains(0) || signed && divisor.contains(u128::MAX) {
            return *self;
        }
        if matches!(op, IntOp::URem | IntOp::SRem) {
            // A remainder differs from the dividend by a multiple of the divisor.
            let low = result.known.within(low_mask(divisor.trailing_zeros()));
            let narrowed = self.with_known_bits(low.zeros, low.ones);
            return if result.contains(0) { narrowed } else { narrowed.without(0) };
        }
        let mut allowed = Union::new(self.width);
        let greatest = if signed { 1 << (self.width - 1) } else { low_mask(self.width) };
        for (b_negative, b) in divisor.magnitudes(signed) {
            for (q_negative, q) in result.magnitudes(signed) {
                let span = Span::new(
                    q.lo.saturating_mul(b.lo),
                    q.hi.saturating_mul(b.hi).saturating_add(b.hi - 1).min(greatest),
                );
                for negative in [false, true] {
                    if !span.is_empty()
                        && (negative == (b_negative != q_negative) || signed && q.hi == 0)
                    {
                        allowed.add_wrapping(
                            if negative { span.hi.wrapping_neg() } else { span.lo },
                            span.hi - span.lo,
                        );
                    }
                }
            }
        }
        self.meet(&allowed.finish(Known::NOTHING))
    }
}
