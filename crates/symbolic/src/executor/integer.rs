//! Operations on integers.

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{BitsOp, IntOp, IntPredicate, Kind, Type, ValueId};
use floatproof_solver::{BitOp, Sort, Term};

use super::{Event, Executor, Step};
use crate::raises::Raises;

impl Executor<'_> {
    /// An integer as a bit-vector.
    pub(super) fn vector(&mut self, term: Term) -> Term {
        if self.terms.sort(term) != Sort::Bool {
            return term;
        }
        let (one, zero) = (self.terms.bits(1, 1), self.terms.bits(1, 0));
        self.terms.ite(term, one, zero)
    }

    /// The reverse of [`Executor::vector`].
    pub(super) fn scalar(&mut self, term: Term) -> Term {
        let one = self.terms.bits(1, 1);
        if self.terms.sort(term) == Sort::Bits(1) { self.terms.equal(term, one) } else { term }
    }

    /// An integer as a bit-vector of this width.
    pub(super) fn resize(&mut self, term: Term, width: u32, signed: bool) -> Term {
        if self.terms.sort(term) != Sort::Bool {
            return self.terms.resize(term, width, signed);
        }
        let set = self.terms.bits(width, if signed { u128::MAX } else { 1 });
        let zero = self.terms.bits(width, 0);
        self.terms.ite(term, set, zero)
    }

    pub(super) fn integer(
        &mut self,
        op: IntOp,
        a: ValueId,
        b: ValueId,
        raises: &mut Raises,
    ) -> Step<Term> {
        let (a, b) = (self.int(a)?, self.int(b)?);
        match (op, self.terms.sort(a)) {
            (IntOp::And, Sort::Bool) => return Ok(self.terms.and(&[a, b])),
            (IntOp::Or, Sort::Bool) => return Ok(self.terms.or(&[a, b])),
            (IntOp::Xor, Sort::Bool) if b == self.terms.boolean(true) => {
                return Ok(self.terms.not(a));
            }
            (IntOp::Sub, _) if raises.kinds.is_empty() => {
                if let Some(difference) = self.address_difference(a, b) {
                    return Ok(difference);
                }
            }
            _ => {}
        }
        let (a, b) = (self.vector(a), self.vector(b));
        let mut result = self.wrapping(op, a, b);
        let undefined = self.is_undefined(op, b);
        if raises.kinds.contains(Kind::Integer) {
            let overflows = self.overflows(op, a, b, result);
            let divides = matches!(op, IntOp::Div(_) | IntOp::Rem(_));
            let raised = self.terms.boolean(divides);
            let raised = self.terms.ite(undefined, raised, overflows);
            raises.add(Kind::Integer, self.simplified(raised));
        }
        if self.truth(undefined) != Some(false) {
            let any = self.unspecified(self.terms.sort(a));
            result = self.terms.ite(undefined, any, result);
        }
        Ok(self.scalar(result))
    }

    fn wrapping(&mut self, op: IntOp, a: Term, b: Term) -> Term {
        let op = match op {
            IntOp::Div(Signed) => return self.terms.signed_div(a, b),
            IntOp::Rem(Signed) => return self.terms.signed_rem(a, b),
            IntOp::Add => BitOp::Add,
            IntOp::Sub => BitOp::Sub,
            IntOp::Mul => BitOp::Mul,
            IntOp::Div(Unsigned) => BitOp::UnsignedDiv,
            IntOp::Rem(Unsigned) => BitOp::UnsignedRem,
            IntOp::And => BitOp::And,
            IntOp::Or => BitOp::Or,
            IntOp::Xor => BitOp::Xor,
            IntOp::ShiftLeft => BitOp::ShiftLeft,
            IntOp::ShiftRight(Signed) => BitOp::ArithmeticShiftRight,
            IntOp::ShiftRight(Unsigned) => BitOp::ShiftRight,
        };
        self.terms.bit_op(op, a, b)
    }

    /// Whether this second operand lets the result be any value.
    fn is_undefined(&mut self, op: IntOp, b: Term) -> Term {
        let width = self.terms.sort(b).width();
        let condition = match op {
            IntOp::Div(_) | IntOp::Rem(_) => {
                let zero = self.terms.bits(width, 0);
                self.terms.equal(b, zero)
            }
            IntOp::ShiftLeft | IntOp::ShiftRight(_) => {
                let last = self.terms.bits(width, u128::from(width) - 1);
                self.terms.bits_less(last, b, false)
            }
            _ => self.terms.boolean(false),
        };
        self.simplified(condition)
    }

    /// Whether the true result of a signed operation differs from the wrapped `result`.
    fn overflows(&mut self, op: IntOp, a: Term, b: Term, result: Term) -> Term {
        let width = self.terms.sort(a).width();
        let (zero, least) = (self.terms.bits(width, 0), self.terms.bits(width, 1 << (width - 1)));
        let minus_one = self.terms.bits(width, u128::MAX);
        let extreme = [self.terms.equal(a, least), self.terms.equal(b, minus_one)];
        match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul if width <= 64 => {
                let [a, b] = [a, b].map(|side| self.resize(side, 2 * width, true));
                let exact = self.wrapping(op, a, b);
                let (low, high) = (-1i128 << (width - 1), (1u128 << (width - 1)) - 1);
                let [low, high] = [low as u128, high].map(|end| self.terms.bits(2 * width, end));
                let outside = [
                    self.terms.bits_less(exact, low, true),
                    self.terms.bits_less(high, exact, true),
                ];
                self.terms.or(&outside)
            }
            IntOp::Add | IntOp::Sub => {
                let (before, after) = if op == IntOp::Add { (a, result) } else { (result, a) };
                let fell = self.terms.bits_less(after, before, true);
                let negative = self.terms.bits_less(b, zero, true);
                self.terms.distinct(fell, negative)
            }
            IntOp::Mul => {
                let back = self.terms.signed_div(result, b);
                let differs = [self.terms.distinct(b, zero), self.terms.distinct(back, a)];
                let either = [self.terms.and(&differs), self.terms.and(&extreme)];
                self.terms.or(&either)
            }
            IntOp::Div(Signed) | IntOp::Rem(Signed) => self.terms.and(&extreme),
            IntOp::ShiftLeft => {
                let back = self.terms.bit_op(BitOp::ArithmeticShiftRight, result, b);
                self.terms.distinct(back, a)
            }
            _ => self.terms.boolean(false),
        }
    }

    pub(super) fn compare_integers(&mut self, predicate: IntPredicate, a: Term, b: Term) -> Term {
        let (a, b) = (self.vector(a), self.vector(b));
        match predicate {
            IntPredicate::Equal => self.terms.equal(a, b),
            IntPredicate::NotEqual => self.terms.distinct(a, b),
            IntPredicate::Less(sign) => self.terms.bits_less(a, b, sign == Signed),
            IntPredicate::LessOrEqual(sign) => self.terms.bits_less_equal(a, b, sign == Signed),
        }
    }

    pub(super) fn count_or_swap(&mut self, op: BitsOp, operand: ValueId, ty: Type) -> Step<Term> {
        let a = self.int(operand)?;
        let (a, Type::Int(result_width)) = (self.vector(a), ty) else {
            return Err(Event::Unmodelled);
        };
        let width = self.terms.sort(a).width();
        self.steps += 40 * u64::from(width);
        let result = match op {
            BitsOp::LeadingZeros => self.by_highest_bit(a, |bit| width - 1 - bit),
            BitsOp::TrailingZeros => {
                let negated = self.terms.bit_neg(a);
                let lowest = self.terms.bit_op(BitOp::And, a, negated);
                self.by_highest_bit(lowest, |bit| bit)
            }
            BitsOp::Ones => (0..width).fold(self.terms.bits(width, 0), |sum, position| {
                let bit = self.terms.extract(a, position, position);
                let bit = self.resize(bit, width, false);
                self.terms.bit_op(BitOp::Add, sum, bit)
            }),
            BitsOp::SwapBytes if width.is_multiple_of(8) => {
                (1..width / 8).fold(self.terms.extract(a, 7, 0), |high, byte| {
                    let low = self.terms.extract(a, 8 * byte + 7, 8 * byte);
                    self.terms.concat(high, low)
                })
            }
            BitsOp::SwapBytes => return Err(Event::Unmodelled),
        };
        let result = self.resize(result, result_width.into(), false);
        Ok(self.scalar(result))
    }

    /// A function of the position of the highest one; the width for zero.
    fn by_highest_bit(&mut self, a: Term, count: impl Fn(u32) -> u32) -> Term {
        let width = self.terms.sort(a).width();
        (0..width).fold(self.terms.bits(width, width.into()), |lower, bit| {
            let (power, own) =
                (self.terms.bits(width, 1 << bit), self.terms.bits(width, count(bit).into()));
            let below = self.terms.bits_less(a, power, false);
            self.terms.ite(below, lower, own)
        })
    }
}
