//! Where libgcc's sum of doubles for 32-bit Arm is not correctly rounded.
//!
//! If the operands cancel, their exponents differ by 33 and the result has a lower exponent than
//! the larger, the routine loses the bit that it rounds by. The result is then one float nearer zero.

use floatproof_float::{BinaryOp, Float, Format, MathFunction};
use floatproof_program::{FloatRelations, IntOp, NondetReason, Op, Type, ValueId};

use super::expansion::{Expansion, Linking};

impl<L: Linking> Expansion<'_, L> {
    /// What proofs take the routine to give, where `exact` is the correctly rounded result.
    pub fn soft_sum(&mut self, op: BinaryOp, [a, b]: [ValueId; 2], exact: ValueId) -> ValueId {
        let (code, ty) = (&mut *self.code, Type::Float(Format::BINARY64));
        if code.ty(exact) != ty {
            return exact;
        }
        let (is_summary, done) = (code.is_summary(), code.new_block());
        let (in_proofs, in_runs) = code.fork(is_summary);
        code.block = in_runs;
        code.jump(done, &[exact]);
        code.block = in_proofs;

        let numbers = [0.0, 1.0, 1.0 - 2f64.powi(-53), 2f64.powi(31), 2f64.powi(35)];
        let [zero, one, below_one, least, most] = numbers.map(|it| code.float(Float::from_f64(it)));
        let b = if op == BinaryOp::Sub { code.emit(Op::Negate(b), ty) } else { b };
        let mut may_err = code.int(1, 0);
        for (large, small) in [(a, b), (b, a)] {
            let [size, part] = [large, small]
                .map(|it| code.emit(Op::Math(MathFunction::Fabs, [it].into_iter().collect()), ty));
            let [low, high] =
                [least, most].map(|it| code.emit(Op::Float(BinaryOp::Mul, part, it), ty));
            let signs = [(large, small), (small, large)].map(|(x, y)| {
                let tests = [(x, zero), (zero, y)]
                    .map(|(x, y)| code.compare_floats(FloatRelations::LESS, x, y));
                code.arithmetic(IntOp::And, tests[0], tests[1])
            });
            let mut holds = code.arithmetic(IntOp::Or, signs[0], signs[1]);
            for (x, y) in [(low, size), (size, high)] {
                let is_below = code.compare_floats(FloatRelations::LESS, x, y);
                holds = code.arithmetic(IntOp::And, holds, is_below);
            }
            may_err = code.arithmetic(IntOp::Or, may_err, holds);
        }
        let is_other = code.emit(Op::Nondet(NondetReason::OtherBuild), Type::BOOL);
        let errs = code.arithmetic(IntOp::And, may_err, is_other);
        // As a product, the result keeps its sign and its bounds, and is zero only if `exact` is.
        let factor = code.select(errs, below_one, one);
        let result = code.emit(Op::Float(BinaryOp::Mul, exact, factor), ty);
        code.jump(done, &[result]);
        code.block = done;
        code.add_parameters(done, &[ty])[0]
    }
}
