//! Logic operations and shifts of sets of integers.

use super::bits::{Known, low_mask, smear, varying};
use super::union::Union;
use super::{IntOp, IntSet};
use crate::span::Span;

/// The least and greatest `a | b` (after Warren, *Hacker's Delight*, section 4-3).
fn or_bounds(a: Span, b: Span) -> Span {
    // Raising one operand to a bit that the other has anyway clears all its lower bits.
    let (raise_a, raise_b) = (!a.lo & b.lo & varying(a), a.lo & !b.lo & varying(b));
    let lo = if raise_a > raise_b {
        a.lo & !smear(raise_a) | b.lo
    } else {
        a.lo | b.lo & !smear(raise_b)
    };
    // Giving up a bit that both have sets all lower bits.
    Span { lo, hi: a.hi | b.hi | smear(a.hi & b.hi & (varying(a) | varying(b))) }
}

fn complement(span: Span) -> Span {
    Span { lo: !span.hi, hi: !span.lo }
}

fn xor_bounds(a: Span, b: Span) -> Span {
    let (a, b) = if a.is_point() { (b, a) } else { (a, b) };
    let free = varying(a) | varying(b);
    match b.lo & free {
        0 if b.is_point() => Span::new(a.lo ^ b.lo, a.hi ^ b.lo),
        flipped if b.is_point() && flipped == free => Span::new(a.hi ^ b.lo, a.lo ^ b.lo),
        _ => Span::new((a.lo ^ b.lo) & !free, a.lo ^ b.lo | free),
    }
}

impl IntSet {
    /// `And`, `Or` or `Xor`.
    pub(super) fn logic(&self, op: IntOp, other: &Self) -> Self {
        let mut union = Union::new(self.width);
        for a in self.halves() {
            for b in other.halves() {
                union.add(match op {
                    IntOp::And => complement(or_bounds(complement(a), complement(b))),
                    IntOp::Or => or_bounds(a, b),
                    _ => xor_bounds(a, b),
                });
            }
        }
        let (a, b) = (self.known, other.known);
        union.finish(match op {
            IntOp::And => Known { zeros: a.zeros | b.zeros, ones: a.ones & b.ones },
            IntOp::Or => Known { zeros: a.zeros & b.zeros, ones: a.ones | b.ones },
            _ => Known { zeros: !(a.ones ^ b.ones), ones: a.ones ^ b.ones }
                .within(a.mask() & b.mask()),
        })
    }

    /// The members' complements.
    pub(super) fn complement(&self) -> Self {
        self.logic(IntOp::Xor, &Self::singleton(self.width, u128::MAX))
    }

    /// A shift by each of `amounts`, which are all below the width.
    pub(super) fn shift(&self, op: IntOp, amounts: &Self) -> Self {
        amounts.members().fold(Self::empty(self.width), |results, amount| {
            results.join(&self.shift_by(op, amount as u32))
        })
    }

    pub(super) fn shift_by(&self, op: IntOp, amount: u32) -> Self {
        let mut union = Union::new(self.width);
        let Known { zeros, ones } = self.known;
        let known = match op {
            IntOp::Shl => {
                self.spans().for_each(|span| {
                    union.add_wrapping(
                        span.lo << amount,
                        (span.hi - span.lo).saturating_mul(1 << amount),
                    )
                });
                Known { zeros: zeros << amount | low_mask(amount), ones: ones << amount }
            }
            IntOp::LShr => {
                self.spans()
                    .for_each(|span| union.add(Span::new(span.lo >> amount, span.hi >> amount)));
                Known { zeros: zeros >> amount, ones: ones >> amount }
            }
            _ => {
                self.signed_ranges()
                    .for_each(|(lo, hi)| union.add_signed(lo >> amount, hi >> amount));
                Known { zeros: zeros >> amount, ones: ones >> amount }
            }
        };
        union.finish(known)
    }
}
