//! The error of one rounding.

use floatproof_float::{Float, Format, Rounding};

/// A bound on the distance between an exact value and its finite rounding, given bounds on both magnitudes.
/// It is one ulp at the lesser of them, or half of that to nearest. `None` if an overflow could be clamped to the greatest float.
pub(super) fn rounding_error(
    format: Format,
    mode: Option<Rounding>,
    rounded: f64,
    exact: f64,
) -> Option<f64> {
    let nearest = matches!(mode, Some(Rounding::NearestEven | Rounding::NearestAway));
    let exponent = Float::from_f64(rounded.min(exact).max(f64::MIN_POSITIVE)).highest_bit();
    let ulp =
        exponent.max(format.min_exponent()) - format.fraction_bits() as i32 - i32::from(nearest);
    (nearest || exponent < format.max_exponent()).then(|| power_of_two_above(ulp))
}

/// `2^exponent`, rounded up to a normal `f64` or to infinity.
fn power_of_two_above(exponent: i32) -> f64 {
    let (least, bias) = (Format::BINARY64.min_exponent(), Format::BINARY64.max_exponent());
    let field = exponent.clamp(least, bias + 1) + bias;
    f64::from_bits((field as u64) << Format::BINARY64.fraction_bits())
}
