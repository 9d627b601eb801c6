//! `tgamma` and `lgamma` of finite negative operands.

use std::f64::consts::{LN_2, PI};

use floatproof_float::{Flags, Float, Format, MathFunction as F, MathValue};

use super::enclosure::{Enclosure, Facts};
use crate::{FloatSet, Piece};

/// Encloses by reflection: `|Γ(-t)| = π / (|sin πt| · Γ(1 + t))`.
pub(super) fn enclose_negative(results: &mut Enclosure, x: &FloatSet) {
    let logarithmic = results.function == F::Lgamma;
    if !x.multiples_of(0).is_empty() {
        let (piece, flags) = if logarithmic {
            (Piece::PositiveInfinity, Flags::DIVIDE_BY_ZERO)
        } else {
            (Piece::Nan, Flags::INVALID)
        };
        results.special(piece, flags);
    }
    let Some((lo, hi)) = x.f64_bounds().filter(|_| !x.is_integral()) else { return };
    let (nearest, farthest) = (-hi, (-lo).min(2f64.powi(results.format.precision() as i32)));
    // Off the integers, |sin πt| is at least twice the operands' grain. ln Γ(1 + t) is above -1/8,
    // and rises from t = 1. The factors and terms added to the bounds cover all rounding errors.
    let sine = f64::from(x.grain() + 1) * LN_2;
    let lower = PI.ln() - log_gamma(1.0 + farthest).max(0.0) * 1.001 - 0.01;
    let upper = PI.ln() - sine - log_gamma(1.0 + nearest.max(1.0)) * 0.999 + 0.2;
    if logarithmic {
        results.oscillating(lower, upper);
    } else {
        let (least, greatest) = (
            results.power_of_two((lower / LN_2).floor() as i64),
            results.power_of_two((upper / LN_2).ceil() as i64),
        );
        results.between(false, least, greatest, Facts::NONE);
        results.between(true, least, greatest, Facts::NONE);
    }
}

fn log_gamma(t: f64) -> f64 {
    F::Lgamma
        .approximate(Format::BINARY64, &[MathValue::Float(Float::from_f64(t))])
        .expect("the host has lgamma")
        .to_f64()
}
