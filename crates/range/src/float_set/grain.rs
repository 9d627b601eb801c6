//! The grain of a set: a power of two of which every finite member is a multiple.
//!
//! Spans here hold the encodings of finite non-zero magnitudes.

use floatproof_float::Format;

use crate::span::Span;

/// The grain of a set with no finite non-zero member. Two of these can be added.
pub(crate) const COARSEST: i32 = 1 << 29;
/// A grain that says nothing.
pub(crate) const FINEST: i32 = -COARSEST;

/// The exponent of the spacing of floats at this magnitude.
#[inline]
pub(crate) fn ulp_exponent(format: Format, magnitude: u128) -> i32 {
    format.subnormal_exponent() + ((magnitude >> format.fraction_bits()) as i32 - 1).max(0)
}

/// The exponent of the lowest set bit of a magnitude.
#[inline]
pub(crate) fn lowest_bit(format: Format, magnitude: u128) -> i32 {
    ulp_exponent(format, magnitude) + magnitude.trailing_zeros().min(format.fraction_bits()) as i32
}

/// The grain of the multiples of `2^grain` in a span, whose ends are such multiples.
#[inline]
pub(crate) fn of_span(format: Format, span: Span, grain: i32) -> i32 {
    if span.is_empty() {
        COARSEST
    } else if span.is_point() {
        lowest_bit(format, span.lo)
    } else {
        // Spacing never shrinks as magnitudes grow.
        grain.max(ulp_exponent(format, span.lo))
    }
}

/// Moves a span's ends inward to multiples of `2^grain`.
#[inline]
pub(crate) fn trim(format: Format, span: Span, grain: i32) -> Span {
    if span.is_empty() || grain <= ulp_exponent(format, span.lo) {
        return span;
    }
    // The bits of an encoding that lie below the grain; `None` if the whole value does.
    let below = |magnitude| {
        let count = (grain - ulp_exponent(format, magnitude)).max(0) as u32;
        (count <= format.fraction_bits()).then(|| (1u128 << count) - 1)
    };
    let Some(high) = below(span.hi) else { return Span::EMPTY };
    let lo = match below(span.lo) {
        Some(low) => (span.lo + low) & !low,
        None => ((grain + format.max_exponent()) as u128) << format.fraction_bits(),
    };
    Span::new(lo, span.hi & !high)
}
