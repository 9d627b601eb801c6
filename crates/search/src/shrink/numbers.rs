//! Simpler numbers to try in place of a given one.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::Datum;

use crate::fuzz::nearest;

/// The numbers that are tried first, the simplest first.
const SIMPLE: [f64; 9] = [0.0, 1.0, -1.0, 2.0, -2.0, 0.5, 3.0, -0.5, 10.0];

/// Offers simpler integers. The last one that is accepted is the simplest.
pub fn shrink_integer(number: i128, accepts: &mut dyn FnMut(i128) -> bool) {
    for simple in [0, 1, -1, 2, -2, 3, 4, 5] {
        if simple == number || accepts(simple) {
            return;
        }
    }
    let number = if number < 0 && accepts(number.saturating_neg()) {
        number.saturating_neg()
    } else {
        number
    };
    let least = bisect(0, number, accepts);
    let units = (1..38)
        .rev()
        .map(|digits| 10i128.pow(digits))
        .filter(|&unit| unit <= least.saturating_abs() / 10 * 10 && least.saturating_abs() > 1000);
    for unit in units {
        if least % unit == 0 || accepts((least / unit + least.signum()).saturating_mul(unit)) {
            return;
        }
    }
}

/// An accepted number next to one that is not, between `failing` and `accepted`.
pub fn bisect(
    mut failing: i128,
    mut accepted: i128,
    accepts: &mut dyn FnMut(i128) -> bool,
) -> i128 {
    while failing.abs_diff(accepted) > 1 {
        let middle = failing.midpoint(accepted);
        *(if accepts(middle) { &mut accepted } else { &mut failing }) = middle;
    }
    accepted
}

/// Offers simpler floats. The last one that is accepted is the simplest.
pub fn shrink_float(mut value: Float, accepts: &mut dyn FnMut(Float) -> bool) {
    let format = value.format();
    for simple in SIMPLE.map(|simple| nearest(format, simple)) {
        if simple == value || accepts(simple) {
            return;
        }
    }
    if value.is_negative() && accepts(-value) {
        value = -value;
    }
    if !value.is_finite() || value.is_zero() {
        return;
    }
    let (negative, was_ordinary) = (value.is_negative(), Datum::Float(value).is_ordinary());
    let mut accepts = |digits: i128, exponent: i128| {
        let candidate = decimal(format, digits, exponent).with_sign(negative);
        let is_allowed =
            candidate.is_finite() && (!was_ordinary || Datum::Float(candidate).is_ordinary());
        is_allowed && !candidate.is_zero() && (candidate == value || accepts(candidate))
    };
    let (digits, exponent) = decimal_parts(value);
    let length = digits.ilog10();
    let scale = exponent + i128::from(length);
    // A power of ten, as near to 1 as can be.
    let outward = if scale < 0 { scale } else { scale + 1 };
    let powers = [outward.signum() * 9, outward - outward.signum(), outward].into_iter();
    if let Some(power) =
        powers.filter(|power| power.abs() <= outward.abs()).find(|&power| accepts(1, power))
    {
        bisect(0, power, &mut |power| accepts(1, power));
        return;
    }
    for dropped in (1..=length).rev() {
        let (unit, exponent) = (10i128.pow(dropped), exponent + i128::from(dropped));
        let rounded = (digits + unit / 2) / unit;
        let other = if rounded * unit > digits { rounded - 1 } else { rounded + 1 };
        if accepts(rounded, exponent) || accepts(other, exponent) {
            return;
        }
    }
}

/// The float nearest to `digits` times ten to the `exponent`.
fn decimal(format: Format, digits: i128, exponent: i128) -> Float {
    let text = format!("{digits}e{exponent}");
    let parsed = match format {
        Format::BINARY64 => text.parse().ok().map(Float::from_f64),
        Format::BINARY32 => text.parse().ok().map(Float::from_f32),
        _ => Float::parse(format, &text, Rounding::NearestEven).ok().map(|(value, _)| value),
    };
    parsed.unwrap_or(Float::nan(format))
}

/// The digits and the exponent of the shortest decimal for a finite magnitude that is not zero.
fn decimal_parts(value: Float) -> (i128, i128) {
    let text = value.abs().to_string();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}").parse().unwrap_or(1);
    (digits, exponent.parse::<i128>().unwrap_or(0) - fraction.len() as i128)
}
