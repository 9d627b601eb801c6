//! Math functions on a processor that flushes subnormal values to zero.
//!
//! A library reads an operand with arithmetic, which flushes it, or by its bits, which does not.
//! It makes its result in either way too. So each tiny value stands for itself and for zero.

use floatproof_float::{Flags, Float};

use super::{MathOutcome, Value};
use crate::FloatSet;

/// The set with a zero for each sign that has members up to `greatest` in magnitude.
fn with_zeros(value: Value, greatest: impl Fn(Float) -> Float) -> Value {
    let Value::Float(set) = value else { return value };
    let format = set.format();
    let tiny = FloatSet::between(Float::min_subnormal(format), greatest(Float::min_normal(format)));
    let zeros =
        set.meet(&tiny.symmetric()).pieces().map(|it| Float::zero(format, it.is_negative()));
    Value::Float(zeros.fold(set, |set, zero| set.join(&FloatSet::singleton(zero))))
}

pub(super) fn operand(value: Value) -> Value {
    with_zeros(value, Float::pred)
}

/// The least normal value may have been tiny before rounding.
pub(super) fn result(outcome: MathOutcome) -> MathOutcome {
    let [all, clean] = [outcome.all, outcome.clean].map(|set| with_zeros(set, |least| least));
    let underflows = outcome.may_be_subnormal() || all != outcome.all;
    MathOutcome { all, clean, flags: outcome.flags | Flags::UNDERFLOW.when(underflows), ..outcome }
}
