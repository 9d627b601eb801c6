//! Tests of a float's class: `isnan`, `isfinite` and their like.

use floatproof_float::{Float, MathFunction};
use floatproof_program::{FloatRelations, IntOp, ValueId};

use super::expansion::{Expansion, Linking};

/// Sets of classes, with the bits of the mask of `llvm.is.fpclass`.
pub mod class {
    /// The signalling and the quiet NaNs.
    pub const NAN: u32 = 0b11;
    /// All but the infinities and NaN.
    pub const FINITE: u32 = 0b01_1111_1000;
    /// From −∞ to +∞: an infinity, the normal and subnormal numbers, a zero, and the reverse.
    pub const NUMBERS: std::ops::Range<u32> = 2..10;
}

impl<L: Linking> Expansion<'_, L> {
    /// A test of classes as comparisons, which engines can narrow ranges by. Masks that tell the
    /// two zeros or the two kinds of NaN apart are not modelled.
    pub fn is_in_class(&mut self, value: ValueId, mask: u32) -> Option<ValueId> {
        let format = self.code.format(value)?;
        let members: Vec<bool> = class::NUMBERS.map(|bit| mask >> bit & 1 == 1).collect();
        let with_nan = mask & class::NAN != 0;
        if members[3] != members[4] || with_nan && mask & class::NAN != class::NAN {
            return None;
        }
        let (normal, tiny) = (Float::min_normal(format), Float::min_subnormal(format));
        let (infinity, greatest) = (Float::infinity(format, false), Float::max_finite(format));
        let zero = Float::zero(format, false);
        let positive =
            [(zero, zero), (tiny, normal.pred()), (normal, greatest), (infinity, infinity)];
        let negative = positive.iter().rev().map(|&(low, high)| (-high, -low));
        let mut pieces: Vec<(bool, (Float, Float))> =
            members.iter().copied().zip(negative.chain(positive)).collect();
        let (mut subject, mut least) = (value, -infinity);
        if members.iter().eq(members.iter().rev()) {
            (subject, least) = (self.math(MathFunction::Fabs, &[value])?, zero);
            pieces.drain(..4);
        }
        let mut tests = Vec::new();
        for run in pieces.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0) {
            let (low, high) = (run[0].1.0, run[run.len() - 1].1.1);
            let (from, to) = (self.code.float(low), self.code.float(high));
            tests.push(if low == least {
                self.code.compare_floats(FloatRelations::AT_MOST, subject, to)
            } else if high == infinity {
                self.code.compare_floats(FloatRelations::AT_LEAST, subject, from)
            } else {
                let above = self.code.compare_floats(FloatRelations::AT_LEAST, subject, from);
                let below = self.code.compare_floats(FloatRelations::AT_MOST, subject, to);
                self.code.arithmetic(IntOp::And, above, below)
            });
        }
        if with_nan {
            tests.push(self.code.compare_floats(FloatRelations::UNORDERED, value, value));
        }
        let any = tests.into_iter().reduce(|a, b| self.code.arithmetic(IntOp::Or, a, b));
        Some(any.unwrap_or_else(|| self.code.int(1, 0)))
    }
}
