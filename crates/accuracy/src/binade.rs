//! Powers of two, and the spacing of a format.

use floatproof_float::Format;

/// The least positive `f64`.
pub const TINY: f64 = 5e-324;

/// Two to a power; zero or infinity beyond the range of `f64`.
pub fn power_of_two(exponent: i32) -> f64 {
    match exponent {
        ..-1074 => 0.0,
        -1074..-1022 => f64::from_bits(1 << (exponent + 1074)),
        -1022..1024 => f64::from_bits(((exponent + 1023) as u64) << 52),
        _ => f64::INFINITY,
    }
}

/// ⌊log₂|x|⌋. Zero is below every format, and infinity above.
pub fn exponent_of(value: f64) -> i32 {
    let bits = value.abs().to_bits();
    match bits >> 52 {
        0 if bits == 0 => -(1 << 20),
        0 => -1011 - bits.leading_zeros() as i32,
        2047 => 1 << 20,
        field => field as i32 - 1023,
    }
}

/// The exponent of the distance between the floats of a format at a magnitude.
pub fn ulp_exponent(value: f64, format: Format) -> i32 {
    exponent_of(value).max(format.min_exponent()) - format.fraction_bits() as i32
}

/// The error, in ulps, at which no digit of a result is right.
pub fn all_digits(format: Format) -> f64 {
    power_of_two(format.precision() as i32)
}
