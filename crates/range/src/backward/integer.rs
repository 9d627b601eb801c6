//! The operands of conversions between floats and integers, by value and by bits.

use floatproof_float::{Flags, Float, Format, Rounding};

use super::Kept;
use crate::forward::{self, convertible};
use crate::outcome::{rounded_magnitude, wanted_magnitudes};
use crate::span::Span;
use crate::{FloatSet, IntSet, Piece};

/// Narrows the operand of a conversion to the integer `result`. The operands that are NaN or out
/// of range give any value, and are kept only if the conversion `may_fail`.
pub fn to_int(
    x: &FloatSet,
    result: &IntSet,
    signed: bool,
    rounding: Rounding,
    may_fail: bool,
) -> FloatSet {
    let (format, width) = (x.format(), result.width());
    let inside = convertible(x, width, signed, rounding);
    let mut kept = Kept::NOTHING;
    for piece in x.pieces() {
        let negative = piece.is_negative();
        if !inside.has(piece) {
            if may_fail {
                kept.add(piece, x.magnitudes(piece));
            }
            continue;
        }
        let span = inside.magnitudes(piece);
        if may_fail && piece.is_span() {
            kept.add(piece, Span::new(span.hi + 1, x.span(negative).hi));
        }
        let at = |magnitude| {
            let bits = Float::from_bits(format, magnitude)
                .with_sign(negative)
                .to_int(width, signed, rounding)
                .0
                .unwrap_or(0);
            if negative { bits.wrapping_neg() & u128::MAX >> (128 - width) } else { bits }
        };
        let guess = |integer| move || Float::from_u128(format, integer, rounding).0.bits();
        for (_, wanted) in
            result.magnitudes(signed).filter(|&(sign, wanted)| sign == negative || wanted.hi == 0)
        {
            let span = span
                .suffix(guess(wanted.lo), |x| at(x) >= wanted.lo)
                .prefix(guess(wanted.hi.saturating_add(1)), |x| at(x) <= wanted.hi);
            if !span.is_empty() {
                kept.add(piece, span);
            }
        }
    }
    kept.of(x)
}

/// Narrows the integer operand of a conversion to the float `result`.
pub fn from_int(x: &IntSet, result: &FloatSet, signed: bool, rounding: Rounding) -> IntSet {
    let format = result.format();
    let ranges = x.magnitudes(signed).flat_map(|(negative, span)| {
        let at = move |integer| {
            rounded_magnitude(Float::from_scaled(format, negative, integer, 0, rounding))
        };
        let guess = |magnitude| {
            move || {
                Float::from_bits(format, magnitude)
                    .to_int(128, false, rounding)
                    .0
                    .unwrap_or(u128::MAX)
            }
        };
        wanted_magnitudes(result, negative, rounding, Flags::NONE)
            .into_iter()
            .filter(|wanted| !wanted.is_empty())
            .map(move |wanted| {
                span.suffix(guess(wanted.lo), |x| at(x) >= wanted.lo)
                    .prefix(guess(wanted.hi), |x| at(x) <= wanted.hi)
            })
            .filter(|span| !span.is_empty())
            .map(move |span| {
                if negative {
                    (span.hi.wrapping_neg(), span.lo.wrapping_neg())
                } else {
                    (span.lo, span.hi)
                }
            })
    });
    x.meet(&IntSet::from_wrapping_ranges(x.width(), ranges))
}

/// Narrows a float whose bits in memory lie in `bits`.
pub fn to_bits(x: &FloatSet, bits: &IntSet) -> FloatSet {
    x.meet(&forward::from_bits(bits, x.format()))
}

/// Narrows bits of memory that hold a float in `value`.
pub fn from_bits(bits: &IntSet, value: &FloatSet) -> IntSet {
    let format = value.format();
    // x87 has a second layout for its least normal binade, and many that read as NaN.
    let least_binade = |negative| value.span(negative).lo < 2 * Float::min_normal(format).bits();
    if format == Format::X87 && (value.has(Piece::Nan) || least_binade(false) || least_binade(true))
    {
        return *bits;
    }
    bits.meet(&forward::to_bits(value))
}
