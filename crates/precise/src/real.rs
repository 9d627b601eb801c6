//! Binary numbers with any number of digits and a nearly unlimited exponent.

use dashu::base::{BitTest, Sign, UnsignedAbs};
use dashu::float::round::mode::HalfEven;
use dashu::float::{FBig, Repr};
use dashu::integer::IBig;
use floatproof_float::{Float, Format, Rounding};

pub type Real = Repr<2>;
pub type Context = dashu::float::Context<HalfEven>;

/// A power with an exponent of more bits than this is not computed, but only put in order.
pub const MAX_EXPONENT_OF_POWER: isize = 44;

pub fn from_finite(value: Float) -> Real {
    if value.is_zero() {
        return Real::zero();
    }
    let (significand, exponent) = value.decompose();
    let significand = IBig::from(significand);
    Real::new(if value.is_negative() { -significand } else { significand }, exponent as isize)
}

pub fn is_zero(value: &Real) -> bool {
    value.significand().is_zero()
}

pub fn is_negative(value: &Real) -> bool {
    value.significand().sign() == Sign::Negative
}

pub fn with_sign(value: &Real, negative: bool) -> Real {
    let magnitude = IBig::from(value.significand().unsigned_abs());
    scaled(&Real::new(if negative { -magnitude } else { magnitude }, 0), value.exponent())
}

/// `value` times two to the `power`.
pub fn scaled(value: &Real, power: isize) -> Real {
    if is_zero(value) {
        Real::zero()
    } else {
        Real::new(value.significand().clone(), value.exponent() + power)
    }
}

/// The exponent of the least power of two above the magnitude; 0 for zero.
pub fn exponent_above(value: &Real) -> isize {
    if is_zero(value) {
        0
    } else {
        value.exponent() + value.significand().unsigned_abs().bit_len() as isize
    }
}

/// The nearest float, and whether it is the value itself.
pub fn to_float(value: &Real, format: Format) -> (Float, bool) {
    // Rounding to odd keeps the second rounding right.
    let magnitude = value.significand().unsigned_abs();
    let dropped = magnitude.bit_len().saturating_sub(120);
    let top = u128::try_from(magnitude >> dropped).unwrap_or(0) | u128::from(dropped > 0);
    let power = (value.exponent() + dropped as isize) as i64;
    let (rounded, _) =
        Float::from_scaled(format, is_negative(value), top, power, Rounding::NearestEven);
    (rounded, rounded.is_finite() && (from_finite(rounded) == *value || is_zero(value)))
}

/// A value that is not zero with six digits; `None` if it may be a power that was not computed.
pub fn scientific(value: &Real) -> Option<String> {
    if exponent_above(value).abs() >> MAX_EXPONENT_OF_POWER != 0 {
        return None;
    }
    let context = Context::new(128);
    let logarithm: FBig<HalfEven> = context.log10(&with_sign(value, false), None).ok()?.value();
    let mut exponent = i64::try_from(logarithm.floor().to_int().value()).ok()?;
    let fraction = (logarithm - FBig::<HalfEven>::from(exponent)).to_f64().value();
    let mut digits = (10f64.powf(fraction) * 1e5).round() / 1e5;
    if digits >= 10.0 {
        (digits, exponent) = (1.0, exponent + 1);
    }
    Some(format!("{}{digits}e{exponent}", if is_negative(value) { "-" } else { "" }))
}
