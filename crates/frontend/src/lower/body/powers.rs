//! Integer powers: Fortran's `x**n` and Rust's `powi`.
//!
//! They are products by repeated squaring, and a negative power is the inverse of the positive one.
//! That can overflow where `pow` would not.

use floatproof_environment::Mark;
use floatproof_float::{BinaryOp, Float};
use floatproof_program::Signedness::Unsigned;
use floatproof_program::{IntOp, IntPredicate, Op, Operation, Type, ValueId};

use super::Lowering;

impl Lowering<'_, '_> {
    pub fn integer_power(&mut self, base: ValueId, exponent: ValueId) -> Option<ValueId> {
        match self.code.known_bits(exponent) {
            Some(known @ 2..0x8000) => self.unrolled_power(base, known),
            _ => self.looped_power(base, exponent),
        }
    }

    /// Each product is a site, since a compiler can fuse the last into a sum.
    fn unrolled_power(&mut self, base: ValueId, exponent: u128) -> Option<ValueId> {
        let mut values = vec![base];
        let mut multiply = |a: usize, b: usize| {
            let product = Op::Float(BinaryOp::Mul, values[a], values[b]);
            values.push(self.compute(product, self.code.ty(base)));
            self.mark(Mark::Factors(a, b));
            values.len() - 1
        };
        let (mut square, mut result) = (0, None);
        for bit in 0..=exponent.ilog2() {
            if bit > 0 {
                square = multiply(square, square);
            }
            if exponent >> bit & 1 == 1 {
                result = Some(result.map_or(square, |so_far| multiply(so_far, square)));
            }
        }
        Some(values[result?])
    }

    fn looped_power(&mut self, base: ValueId, exponent: ValueId) -> Option<ValueId> {
        let (ty, width) = (self.code.ty(base), self.code.width(exponent)?);
        let unit = Float::one(self.code.format(base)?);
        let [product, quotient] =
            [BinaryOp::Mul, BinaryOp::Div].map(|op| Some(self.site(Operation::Float(op), ty)));
        let code = &mut self.code;
        let (unit, zero, one) = (code.float(unit), code.int(width, 0), code.int(width, 1));
        let (head, after_bit, end) = (code.new_block(), code.new_block(), code.new_block());
        let bits = code.absolute(exponent);
        code.jump(head, &[unit, base, bits]);

        code.block = head;
        let [so_far, square, bits] = code.add_parameters(head, &[ty, ty, Type::Int(width)])[..]
        else {
            return None;
        };
        let lowest = code.arithmetic(IntOp::And, bits, one);
        let is_set = code.compare(IntPredicate::NotEqual, lowest, zero);
        let (set, clear) = code.fork(is_set);
        code.block = set;
        let grown = code.push(Op::Float(BinaryOp::Mul, so_far, square), &[ty], product);
        code.jump(after_bit, &grown);
        code.block = clear;
        code.jump(after_bit, &[so_far]);

        code.block = after_bit;
        let so_far = code.add_parameters(after_bit, &[ty])[0];
        let rest = code.arithmetic(IntOp::ShiftRight(Unsigned), bits, one);
        let has_more = code.compare(IntPredicate::NotEqual, rest, zero);
        let (more, done) = code.fork(has_more);
        code.block = more;
        let next = code.push(Op::Float(BinaryOp::Mul, square, square), &[ty], product)[0];
        code.jump(head, &[so_far, next, rest]);

        code.block = done;
        let is_negative = code.is_negative(exponent);
        let (negative, positive) = code.fork(is_negative);
        code.block = negative;
        let inverse = code.push(Op::Float(BinaryOp::Div, unit, so_far), &[ty], quotient);
        code.jump(end, &inverse);
        code.block = positive;
        code.jump(end, &[so_far]);
        code.block = end;
        Some(code.add_parameters(end, &[ty])[0])
    }
}
