//! The operands on which an engine is known to differ from the interpreter. Each function excuses
//! only the comparisons that it names.

use floatproof_float::{Float, Format};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Kind, Type};

use crate::harness::{Case, Subject};

/// Whether symbolic execution admits more than the interpreter does on a row that is exact elsewhere.
pub fn symbolic_over_approximates(subject: Subject<'_>, case: &Case) -> bool {
    // To decide overflow and underflow at the very ends of the normal range takes a format with a
    // wider exponent, and binary128 has none.
    let format = Format::BINARY128;
    let ends = [Float::min_normal(format), Float::max_finite(format)];
    let result = case.result.and_then(Scalar::float);
    subject.row.result == Type::Float(format)
        && (case.raised.contains(&Kind::Overflow)
            || result.is_some_and(|result| ends.contains(&result.abs())))
}
