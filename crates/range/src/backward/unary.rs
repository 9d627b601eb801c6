//! The operands of roots, conversions, rounding to integers, and the operations that select.

use floatproof_float::{BinaryOp, Flags, Float, Rounding};

use super::Kept;
use crate::outcome::{rounded_magnitude, wanted_magnitudes};
use crate::{FloatSet, Piece};

/// Narrows the operand of an operation that keeps signs, zeros, infinities and NaN, and whose
/// magnitude rises with its operand's. `guess` roughly inverts it.
fn rising(
    x: &FloatSet,
    result: &FloatSet,
    rounding: Rounding,
    forbidden: Flags,
    apply: impl Fn(Float) -> (Float, Flags),
    guess: impl Fn(Float) -> Float,
) -> FloatSet {
    let mut kept = Kept { mask: result.mask(), ..Kept::NOTHING };
    let guess = |magnitude| guess(Float::from_bits(result.format(), magnitude)).magnitude();
    for negative in [false, true] {
        let at = |magnitude| {
            rounded_magnitude(apply(Float::from_bits(x.format(), magnitude).with_sign(negative)))
        };
        for wanted in wanted_magnitudes(result, negative, rounding, forbidden)
            .into_iter()
            .filter(|wanted| !wanted.is_empty())
        {
            let reaching = x.span(negative).suffix(|| guess(wanted.lo), |x| at(x) >= wanted.lo);
            kept.add(
                Piece::span(negative),
                reaching.prefix(|| guess(wanted.hi), |x| at(x) <= wanted.hi),
            );
        }
    }
    kept.of(x)
}

/// Narrows the operand of `result = sqrt(x)`.
pub fn sqrt(x: &FloatSet, result: &FloatSet, rounding: Rounding, forbidden: Flags) -> FloatSet {
    let below_zero = [Piece::NegativeInfinity, Piece::Negative];
    let square = |root| BinaryOp::Mul.value(root, root, Rounding::NearestEven);
    let kept = rising(
        &x.without(&below_zero),
        result,
        rounding,
        forbidden,
        |value| value.sqrt(rounding),
        square,
    );
    if result.has_nan() && !forbidden.contains(Flags::INVALID) {
        kept.join(&x.only(&below_zero))
    } else {
        kept
    }
}

/// Narrows the operand of a conversion to the format of `result`.
pub fn convert(x: &FloatSet, result: &FloatSet, rounding: Rounding, forbidden: Flags) -> FloatSet {
    let kept = rising(
        x,
        result,
        rounding,
        forbidden,
        |value| value.convert(result.format(), rounding),
        |value| value.convert(x.format(), rounding).0,
    );
    if result.format().includes(x.format()) { kept.multiples_of(result.grain()) } else { kept }
}

/// Narrows the operand of a rounding to an integer.
pub fn round_to_integral(x: &FloatSet, result: &FloatSet, rounding: Rounding) -> FloatSet {
    rising(
        x,
        result,
        rounding,
        Flags::NONE,
        |value| value.round_to_integral(rounding),
        |value| value,
    )
}

/// Narrows the operand of `result = |x|`.
pub fn abs(x: &FloatSet, result: &FloatSet) -> FloatSet {
    x.meet(&result.with_sign(false).symmetric())
}

/// Narrows the operands of `result = fmin(x, y)`.
pub fn min(x: &FloatSet, y: &FloatSet, result: &FloatSet) -> (FloatSet, FloatSet) {
    let narrow = |own: &FloatSet, other: &FloatSet| {
        // An operand is the result, or else the other one is, and this one is NaN or no less.
        let chosen = other.meet(result);
        if result.has_nan() && (own.has_signalling_nan() || other.has_signalling_nan()) {
            return *own;
        }
        let ignored = chosen.min().map_or(FloatSet::empty(own.format()), |least| {
            FloatSet::at_least(least).with_mask(Piece::Nan.bit())
        });
        own.meet(result).join(&own.meet(&ignored))
    };
    (narrow(x, y), narrow(y, x))
}

/// Narrows the operands of `result = fmax(x, y)`.
pub fn max(x: &FloatSet, y: &FloatSet, result: &FloatSet) -> (FloatSet, FloatSet) {
    let (x, y) = min(&x.negated(), &y.negated(), &result.negated());
    (x.negated(), y.negated())
}

/// Narrows the operands of `result = copysign(x, sign)`.
pub fn copy_sign(x: &FloatSet, sign: &FloatSet, result: &FloatSet) -> (FloatSet, FloatSet) {
    let mut kept = (FloatSet::empty(x.format()), FloatSet::empty(sign.format()));
    for negative in [false, true] {
        let part = (x.meet(&result.with_sign(negative).symmetric()), sign.with_sign(negative));
        if !part.0.is_empty() && !part.1.is_empty() {
            kept = (kept.0.join(&part.0), kept.1.join(&part.1));
        }
    }
    kept
}
