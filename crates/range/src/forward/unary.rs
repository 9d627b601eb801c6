//! Roots, conversions between formats, rounding to integers, and the operations that select.

use floatproof_float::{Flags, Float, Format, Rounding};

use crate::float_set::grain;
use crate::outcome::{Gatherer, rounded_magnitude};
use crate::span::Span;
use crate::{FloatSet, Outcome, Piece};

/// Projects an operation that keeps signs, zeros, infinities and NaN, and whose magnitude rises
/// with its operand's. Before they are rounded, its results are multiples of `2^grain`.
fn rising(
    x: &FloatSet,
    format: Format,
    rounding: Rounding,
    grain: i32,
    apply: impl Fn(Float) -> (Float, Flags),
) -> Gatherer {
    let mut results = Gatherer::new(format, rounding);
    results.signalling(x);
    for piece in x.pieces() {
        if !piece.is_span() {
            results.special(piece, Flags::NONE);
            continue;
        }
        let (negative, span) = (piece.is_negative(), x.span(piece.is_negative()));
        let at = |magnitude| apply(Float::from_bits(x.format(), magnitude).with_sign(negative));
        let least = at(span.lo);
        let more_are_tiny =
            !span.is_point() && least.0.magnitude() < Float::min_normal(format).bits();
        results.flags |= least.1 & Flags::UNDERFLOW
            | Flags::UNDERFLOW.when(more_are_tiny && grain < format.subnormal_exponent());
        results.rounded(
            negative,
            Span { lo: rounded_magnitude(least), hi: rounded_magnitude(at(span.hi)) },
            grain,
        );
    }
    results
}

/// The square root.
pub fn sqrt(x: &FloatSet, rounding: Rounding) -> Outcome {
    let domain = x.without(&[Piece::NegativeInfinity, Piece::Negative]);
    let mut results =
        rising(&domain, x.format(), rounding, grain::FINEST, |value| value.sqrt(rounding));
    if domain.mask() != x.mask() {
        results.special(Piece::Nan, Flags::INVALID);
    }
    results.finish()
}

/// Conversion to another format.
pub fn convert(x: &FloatSet, format: Format, rounding: Rounding) -> Outcome {
    rising(x, format, rounding, x.grain(), |value| value.convert(format, rounding)).finish()
}

/// Rounding to an integer in the operand's format: `floor`, `ceil`, `trunc`, `round` or `rint`.
pub fn round_to_integral(x: &FloatSet, rounding: Rounding) -> Outcome {
    rising(x, x.format(), rounding, x.grain().max(0), |value| value.round_to_integral(rounding))
        .finish()
}

/// C's `fmin`, which ignores a NaN and may return either of two zeros.
pub fn min(x: &FloatSet, y: &FloatSet) -> FloatSet {
    let chosen = |own: &FloatSet, other: &FloatSet| match other.max() {
        _ if other.has_nan() => own.without_nan(),
        Some(greatest) => own.meet(&FloatSet::at_most(greatest)),
        None => *other,
    };
    // Libraries differ on whether a signalling NaN is ignored.
    let nan = x.has_nan() && y.has_nan() || x.has_signalling_nan() || y.has_signalling_nan();
    chosen(x, y).join(&chosen(y, x)).with_mask(if nan { Piece::Nan.bit() } else { 0 })
}

/// C's `fmax`, which ignores a NaN and may return either of two zeros.
pub fn max(x: &FloatSet, y: &FloatSet) -> FloatSet {
    min(&x.negated(), &y.negated()).negated()
}

/// The magnitudes of `x` with the signs of `sign`, whose NaN may have either.
pub fn copy_sign(x: &FloatSet, sign: &FloatSet) -> FloatSet {
    let part = |negative, values: FloatSet| {
        if sign.with_sign(negative).is_empty() { FloatSet::empty(x.format()) } else { values }
    };
    part(false, x.abs()).join(&part(true, x.abs().negated()))
}
