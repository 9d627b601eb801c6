//! Sine, cosine and tangent of finite non-zero operands.

use floatproof_float::{BinaryOp, Float, Format, MathFunction as F, Rounding};

use super::enclosure::{Enclosure, Facts};
use crate::span::Span;

/// No non-zero float is within `2^-n` of a non-zero multiple of π/2. The closest binary32 and
/// binary64 values are at about `2^-29.2` and `2^-60.9`; x87 is given a wide margin.
fn closest_approach(format: Format) -> i64 {
    match format {
        Format::BINARY32 => 30,
        Format::BINARY64 => 62,
        _ => 100,
    }
}

/// Operands of one sign. A stretch shorter than a period is halved until it is below π/2.
pub(super) fn enclose(results: &mut Enclosure, negative: bool, span: Span) {
    let flip = negative && results.function != F::Cos;
    let (lo, hi) = (results.value(false, span.lo), results.value(false, span.hi));
    let width = BinaryOp::Sub.value(hi, lo, Rounding::NearestEven);
    if width.to_f64() < 1.5 {
        short_stretch(results, flip, lo, hi);
    } else if width.to_f64() < 6.0 {
        let half = width.scale(-1, Rounding::NearestEven).0;
        let middle = BinaryOp::Add.value(lo, half, Rounding::NearestEven).bits().min(span.hi - 1);
        enclose(results, negative, Span::new(span.lo, middle));
        enclose(results, negative, Span::new(middle + 1, span.hi));
    } else {
        let (least, greatest) = extremes(results);
        for sign in [false, true] {
            results.between(sign, least, greatest, facts(results));
        }
        if span.lo < least {
            short_stretch(results, flip, lo, results.value(false, least));
        }
    }
}

/// The least and greatest magnitudes of a result, operands near zero aside.
fn extremes(results: &Enclosure) -> (u128, u128) {
    let distance = closest_approach(results.format);
    (
        results.power_of_two(-distance),
        if results.function == F::Tan { results.power_of_two(distance) } else { results.one },
    )
}

fn facts(results: &Enclosure) -> Facts {
    Facts::within(1, if results.function == F::Tan { u128::MAX } else { results.one })
}

/// Positive operands less than π/2 apart, so with at most one multiple of π/2 between them. The
/// error bound is relative, so the signs of the host's sine and cosine show whether there is one.
fn short_stretch(results: &mut Enclosure, flip: bool, lo: Float, hi: Float) {
    let (first, last) = (results.at([lo]), results.at([hi]));
    let crosses = |function| {
        lo != hi
            && results.host(function, [lo]).is_negative()
                != results.host(function, [hi]).is_negative()
    };
    let (zero, peak) = if results.function == F::Cos { (F::Cos, F::Sin) } else { (F::Sin, F::Cos) };
    let (least, greatest) = extremes(results);
    let turn = if crosses(zero) { Some(least) } else { crosses(peak).then_some(greatest) };
    let facts = facts(results);
    match turn {
        Some(turn) => [first, last].into_iter().for_each(|end| {
            results.between(end.is_negative() != flip, end.magnitude(), turn, facts)
        }),
        None => {
            results.between(first.is_negative() != flip, first.magnitude(), last.magnitude(), facts)
        }
    }
}
