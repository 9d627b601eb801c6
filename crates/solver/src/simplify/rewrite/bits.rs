//! Rules for bit-vectors.

use super::Rewriter;
use crate::term::{BitOp, Op, Term};
use crate::value::{Sort, mask};

impl Rewriter {
    pub(super) fn bit_op(&mut self, op: BitOp, a: Term, b: Term) -> Option<Term> {
        let (sort, width) = (self.terms.sort(a), self.terms.width(a));
        match op {
            BitOp::And | BitOp::Or if a == b => return Some(a),
            BitOp::Sub | BitOp::Xor if a == b => return Some(self.terms.bits(width, 0)),
            _ => {}
        }
        match (op, self.terms.constant_bits(b)?) {
            (BitOp::Mul | BitOp::And, 0) => Some(b),
            (BitOp::UnsignedDiv, 0) => None,
            (_, 0) | (BitOp::Mul | BitOp::UnsignedDiv, 1) => Some(a),
            (BitOp::And, ones) if ones == mask(width) => Some(a),
            (BitOp::Or, ones) if ones == mask(width) => Some(b),
            (BitOp::Sub, bits) => {
                let negated = self.terms.bits(width, bits.wrapping_neg());
                Some(self.make(Op::Bits(BitOp::Add), sort, &[a, negated]))
            }
            (BitOp::Add | BitOp::Mul | BitOp::And | BitOp::Or | BitOp::Xor, outer) => {
                let inner = self.terms.constant_bits(self.under(Op::Bits(op), a)?)?;
                let merged = self.terms.bits(width, op.apply(inner, outer, width));
                Some(self.make(Op::Bits(op), sort, &[self.terms.args(a)[0], merged]))
            }
            _ => None,
        }
    }

    /// Neighbouring slices of one vector are one slice.
    pub(super) fn rejoin(&mut self, sort: Sort, high: Term, low: Term) -> Option<Term> {
        let (Op::Extract { low: upper }, Op::Extract { low: lower }) =
            (self.terms.op(high), self.terms.op(low))
        else {
            return None;
        };
        let whole = self.terms.args(low)[0];
        (self.terms.args(high)[0] == whole && upper == lower + self.terms.width(low))
            .then(|| self.make(Op::Extract { low: lower }, sort, &[whole]))
    }

    pub(super) fn extract(&mut self, sort: Sort, low: u32, a: Term) -> Option<Term> {
        if sort == self.terms.sort(a) {
            return Some(a);
        }
        let fits_in = |part: Term| low + sort.width() <= self.terms.width(part);
        let (part, low) = match (self.terms.op(a), self.terms.args(a)) {
            (Op::Extract { low: offset }, &[whole]) => (whole, low + offset),
            (Op::SignExtend, &[part]) | (Op::Concat, &[_, part]) if fits_in(part) => (part, low),
            (Op::Concat, &[high, part]) => (high, low.checked_sub(self.terms.width(part))?),
            _ => return None,
        };
        Some(self.make(Op::Extract { low }, sort, &[part]))
    }
}
