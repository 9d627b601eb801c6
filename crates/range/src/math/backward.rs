//! The operands of math functions.

use floatproof_float::{Flags, Format, MathFunction as F, MathLibrary, MathMode};
use smallvec::SmallVec;

use super::exact::integral_direction;
use super::{Value, forward};
use crate::span::Span;
use crate::{FloatSet, backward as exact};

/// Narrows the operands to those that can give a value in `result` without raising one of the
/// severe flags in `forbidden`.
///
/// # Panics
/// If the operands do not match the function's signature.
pub fn backward(
    function: F,
    format: Format,
    mode: MathMode,
    operands: &mut [Value],
    result: &Value,
    forbidden: Flags,
) {
    use Value::{Float as Real, Int};
    let rounding = mode.rounding;
    // The exact projections know nothing of flushing or of defects.
    let is_exact = !mode.flush_to_zero
        && (mode.library == MathLibrary::Glibc
            || !forward(function, format, mode, operands).deviates);
    match (function, &mut *operands, result, integral_direction(function, rounding)) {
        _ if !is_exact && !function.is_on_sign() => {
            by_trial(function, format, mode, operands, result, forbidden)
        }
        (_, [Real(x)], Real(result), Some(direction)) => {
            *x = exact::round_to_integral(x, result, direction)
        }
        (_, [Real(x)], Int(result), Some(direction)) => {
            *x = exact::to_int(x, result, true, direction, !forbidden.contains(Flags::INVALID))
        }
        (F::Fabs, [Real(x)], Real(result), _) => *x = exact::abs(x, result),
        (F::Sqrt, [Real(x)], Real(result), _) => *x = exact::sqrt(x, result, rounding, forbidden),
        (F::Fmin, [Real(x), Real(y)], Real(result), _) => (*x, *y) = exact::min(x, y, result),
        (F::Fmax, [Real(x), Real(y)], Real(result), _) => (*x, *y) = exact::max(x, y, result),
        (F::Copysign, [Real(x), Real(y)], Real(result), _) => {
            (*x, *y) = exact::copy_sign(x, y, result)
        }
        (F::Fma, [Real(x), Real(y), Real(z)], Real(result), _) => {
            [*x, *y, *z] = exact::fma(x, y, z, result, rounding, forbidden)
        }
        _ => by_trial(function, format, mode, operands, result, forbidden),
    }
}

fn by_trial(
    function: F,
    format: Format,
    mode: MathMode,
    operands: &mut [Value],
    result: &Value,
    forbidden: Flags,
) {
    for index in 0..operands.len() {
        let Value::Float(operand) = operands[index] else { continue };
        let possible = |part: FloatSet| {
            let mut trial = SmallVec::<[Value; 3]>::from_slice(operands);
            trial[index] = Value::Float(part);
            forward(function, format, mode, &trial).surviving(forbidden).intersects(result)
        };
        operands[index] = Value::Float(shave(&operand, possible));
    }
}

/// Cuts from each end of each piece a part that the forward projection shows to be impossible.
/// The whole of that part is tested, so this is sound for a function of any shape.
fn shave(x: &FloatSet, possible: impl Fn(FloatSet) -> bool) -> FloatSet {
    let (mut mask, mut spans) = (0, [Span::EMPTY; 2]);
    for piece in x.pieces() {
        if !piece.is_span() {
            mask |= if possible(x.only_mask(piece.bit())) { piece.bit() } else { 0 };
            continue;
        }
        let test = |lo, hi| {
            possible(x.restrict(
                0,
                if piece.is_negative() {
                    [Span::EMPTY, Span::new(lo, hi)]
                } else {
                    [Span::new(lo, hi), Span::EMPTY]
                },
            ))
        };
        let whole = x.magnitudes(piece);
        let rest = whole.suffix(|| whole.lo, |end| test(whole.lo, end));
        spans[usize::from(piece.is_negative())] =
            rest.prefix(|| rest.hi, |start| test(start, rest.hi));
    }
    x.restrict(mask, spans)
}
