//! The operands on which an engine is known to differ from the interpreter. Each function excuses
//! only the comparisons that it names.

use floatproof_float::{Float, Format, MathFunction as F};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Kind, Type};

use crate::harness::{Case, Subject};

fn floats(case: &Case) -> impl Iterator<Item = Float> {
    case.operands.iter().filter_map(|operand| operand.float())
}

/// Compiled code calls the host's `fmin` and `fmax`. Those may give NaN for a signalling operand,
/// and either of two zeros. The proving engines allow both answers.
pub fn jit_may_differ(subject: Subject<'_>, case: &Case) -> bool {
    matches!(subject.row.function, Some(F::Fmin | F::Fmax))
        && (floats(case).any(Float::is_signalling) || floats(case).all(Float::is_zero))
}

/// glibc's `jnl` and `ynl` take a NaN for an infinity if its payload is all in the low 32 bits, and
/// return zero. That breaks Annex F, which proofs assume, and the interpreter calls the host.
/// The proving engines do not get these operands.
pub fn host_breaks_annex_f(subject: Subject<'_>, case: &Case) -> bool {
    let has_low_payload = |it: Float| it.magnitude() >> 32 == it.format().infinity_bits() >> 32;
    matches!(subject.row.function, Some(F::Jn | F::Yn))
        && floats(case).any(|it| it.format() == Format::X87 && it.is_nan() && has_low_payload(it))
        && case.result.and_then(Scalar::float).is_some_and(|result| !result.is_nan())
}

/// Whether symbolic execution admits more than the interpreter does on a row that is exact elsewhere.
pub fn symbolic_over_approximates(subject: Subject<'_>, case: &Case) -> bool {
    // Out of range the result is unspecified. The interpreter gives the least integer, as x86 does.
    let is_unspecified =
        matches!(subject.row.function, Some(F::Lrint | F::Llrint | F::Lround | F::Llround))
            && case.result == Some(Scalar::int(64, 1 << 63));
    // To decide overflow and underflow at the very ends of the normal range takes a format with a
    // wider exponent, and binary128 has none.
    let format = Format::BINARY128;
    let ends = [Float::min_normal(format), Float::max_finite(format)];
    let result = case.result.and_then(Scalar::float);
    let is_at_an_end = subject.row.result == Type::Float(format)
        && (case.raised.contains(&Kind::Overflow)
            || result.is_some_and(|result| ends.contains(&result.abs())));
    is_unspecified || is_at_an_end
}
