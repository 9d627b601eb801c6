//! The operands on which an engine is known to differ from the interpreter. Each function excuses
//! only the comparisons that it names.

use floatproof_float::{Float, Format, MathMode};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Kind, Type};

use crate::harness::{Case, Mode, Subject};

/// Whether symbolic execution admits more than the interpreter does on a row that is exact elsewhere.
pub fn symbolic_over_approximates(subject: Subject<'_>, case: &Case) -> bool {
    // The interpreter reads a subnormal operand in one way, and a library may do so in another.
    let is_subnormal = |operand: &Scalar| operand.float().is_some_and(Float::is_subnormal);
    let flushing = MathMode { flush_to_zero: true, ..MathMode::default() };
    if let Some(function) = subject.row.function
        && subject.mode == Mode::FlushToZero
        && flushing.may_skip_flush(function)
        && case.operands.iter().any(is_subnormal)
    {
        return true;
    }
    // To decide overflow and underflow at the very ends of the normal range takes a format with a
    // wider exponent, and binary128 has none.
    let format = Format::BINARY128;
    let ends = [Float::min_normal(format), Float::max_finite(format)];
    let result = case.result.and_then(Scalar::float);
    subject.row.result == Type::Float(format)
        && (case.raised.contains(&Kind::Overflow)
            || result.is_some_and(|result| ends.contains(&result.abs())))
}
