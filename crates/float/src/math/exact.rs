//! The math functions whose results the standard fixes, with glibc's choices where it does not.

use std::cmp::Ordering;

use crate::arithmetic::propagate_nan;
use crate::{Flags, Float, Format, MathFunction, MathValue, Rounding};

pub(super) fn evaluate(
    function: MathFunction,
    rounding: Rounding,
    operands: &[MathValue],
) -> Option<(MathValue, Flags)> {
    use MathFunction as F;
    use MathValue::{Float as Real, Int};
    let integer = |(value, flags)| Some((Int(value), flags));
    let quiet = |value| (value, Flags::NONE);
    let integral = |x: Float, direction| {
        let (value, flags) = x.round_to_integral(direction);
        (value, flags.without(Flags::INEXACT))
    };
    let (value, flags) = match (function, operands) {
        (F::Fabs, &[Real(x)]) => quiet(x.abs()),
        (F::Ceil, &[Real(x)]) => integral(x, Rounding::TowardPositive),
        (F::Floor, &[Real(x)]) => integral(x, Rounding::TowardNegative),
        (F::Trunc, &[Real(x)]) => integral(x, Rounding::TowardZero),
        (F::Round, &[Real(x)]) => integral(x, Rounding::NearestAway),
        (F::Roundeven, &[Real(x)]) => integral(x, Rounding::NearestEven),
        (F::Nearbyint, &[Real(x)]) => integral(x, rounding),
        (F::Rint, &[Real(x)]) => x.round_to_integral(rounding),
        (F::Sqrt, &[Real(x)]) => x.sqrt(rounding),
        (F::Logb, &[Real(x)]) => logb(x),
        (F::FrexpFraction, &[Real(x)]) => x.scale(-frexp_exponent(x), rounding),
        (F::ModfFraction, &[Real(x)]) => modf_fraction(x),
        (F::Copysign, &[Real(x), Real(y)]) => quiet(x.with_sign(y.is_negative())),
        (F::Fmin, &[Real(x), Real(y)]) => quiet(x.min(y)),
        (F::Fmax, &[Real(x), Real(y)]) => quiet(x.max(y)),
        (F::Fdim, &[Real(x), Real(y)]) => match x.compare(y) {
            Some(Ordering::Less | Ordering::Equal) => quiet(Float::zero(x.format(), false)),
            _ => x.sub(y, rounding),
        },
        (F::Fmod, &[Real(x), Real(y)]) => x.fmod(y),
        (F::Remainder, &[Real(x), Real(y)]) => x.remainder(y),
        (F::Nextafter | F::Nexttoward, &[Real(x), Real(y)]) => next_toward(x, y),
        (F::Fma, &[Real(x), Real(y), Real(z)]) => x.fma(y, z, rounding),
        (F::Ldexp | F::Scalbn | F::Scalbln, &[Real(x), Int(n)]) => x.scale(n, rounding),
        (F::FrexpExponent, &[Real(x)]) => return integer((frexp_exponent(x), Flags::NONE)),
        (F::Ilogb, &[Real(x)]) => return integer(ilogb(x)),
        (F::LgammaSign, &[Real(x)]) => return integer((gamma_sign(x), Flags::NONE)),
        (F::Lrint | F::Llrint, &[Real(x)]) => return integer(to_long(x, rounding)),
        (F::Lround | F::Llround, &[Real(x)]) => return integer(to_long(x, Rounding::NearestAway)),
        (F::RemquoQuotient, &[Real(x), Real(y)]) => {
            let quotient = i64::from(x.reduce(y, true).1);
            return integer((
                if x.is_negative() == y.is_negative() { quotient } else { -quotient },
                Flags::NONE,
            ));
        }
        _ => return None,
    };
    Some((Real(value), flags))
}

fn frexp_exponent(x: Float) -> i64 {
    if x.is_finite() && !x.is_zero() { i64::from(x.highest_bit()) + 1 } else { 0 }
}

fn logb(x: Float) -> (Float, Flags) {
    if x.is_zero() {
        (Float::infinity(x.format(), true), Flags::DIVIDE_BY_ZERO)
    } else if x.is_finite() {
        Float::from_i128(x.format(), x.highest_bit().into(), Rounding::NearestEven)
    } else {
        x.abs().convert(x.format(), Rounding::NearestEven)
    }
}

fn ilogb(x: Float) -> (i64, Flags) {
    if x.is_infinite() {
        (i32::MAX.into(), Flags::INVALID)
    } else if x.is_zero() || x.is_nan() {
        (i32::MIN.into(), Flags::INVALID)
    } else {
        (x.highest_bit().into(), Flags::NONE)
    }
}

fn modf_fraction(x: Float) -> (Float, Flags) {
    if x.is_infinite() {
        return (Float::zero(x.format(), x.is_negative()), Flags::NONE);
    }
    let (fraction, flags) =
        x.sub(x.round_to_integral(Rounding::TowardZero).0, Rounding::NearestEven);
    (fraction.with_sign(x.is_negative()).canonical(), flags)
}

/// Γ is negative at −0, and between each odd negative integer and the next integer up.
fn gamma_sign(x: Float) -> i64 {
    let floor = x.round_to_integral(Rounding::TowardNegative).0;
    let in_negative_lobe = x.is_finite() && !x.is_integer() && floor.lowest_bit() == 0;
    if x.is_negative() && (x.is_zero() || in_negative_lobe) { -1 } else { 1 }
}

fn to_long(x: Float, rounding: Rounding) -> (i64, Flags) {
    let (bits, flags) = x.to_int(64, true, rounding);
    (bits.map_or(i64::MIN, |bits| bits as i64), flags)
}

fn next_toward(x: Float, target: Float) -> (Float, Flags) {
    if let Some(nan) = propagate_nan(x.format(), &[x, target]) {
        return nan;
    }
    let widen = |value: Float| value.convert(Format::BINARY128, Rounding::NearestEven).0;
    let result = match widen(x).compare(widen(target)) {
        Some(Ordering::Less) if x.is_zero() => Float::min_subnormal(x.format()),
        Some(Ordering::Greater) if x.is_zero() => -Float::min_subnormal(x.format()),
        Some(Ordering::Less) => x.succ(),
        Some(Ordering::Greater) => x.pred(),
        _ => return (x.with_sign(target.is_negative()), Flags::NONE),
    };
    let flags = if result.is_infinite() { Flags::OVERFLOW } else { Flags::UNDERFLOW };
    (result, (flags | Flags::INEXACT).when(!result.is_normal()))
}
