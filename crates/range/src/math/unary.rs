//! The approximate functions of one operand.

use floatproof_float::{Flags, Float, MathFunction as F, Rounding};

use super::enclosure::{Enclosure, Facts, cut};
use super::{accuracy, gamma, trigonometric};
use crate::span::Span;
use crate::{FloatSet, Piece};

/// Where Γ is least on the positive axis.
const GAMMA_MINIMUM: f64 = 1.461_632_144_968_362_3;

pub(super) fn enclose(results: &mut Enclosure, x: &FloatSet) {
    for piece in x.pieces() {
        let (negative, span) = (piece.is_negative(), x.magnitudes(piece));
        match results.function {
            _ if piece == Piece::Nan => results.special(piece, Flags::NONE),
            _ if !piece.is_span() => landmark(results, results.value(negative, span.lo)),
            F::Sin | F::Cos | F::Tan => trigonometric::enclose(results, negative, span),
            F::Lgamma | F::Tgamma if negative => {
                gamma::enclose_negative(results, &x.only(&[piece]))
            }
            F::Lgamma | F::Tgamma => {
                let bits = |value| {
                    Float::from_f64(value).convert(results.format, Rounding::NearestEven).0.bits()
                };
                monotone_between(results, negative, span, &[1.0, GAMMA_MINIMUM, 2.0].map(bits));
            }
            F::Y0 | F::Y1 if negative => results.special(Piece::Nan, Flags::INVALID),
            F::J0 | F::J1 | F::Y0 | F::Y1 => bessel(results, negative, span),
            F::Acos | F::Acosh | F::Asin | F::Atanh | F::Log | F::Log2 | F::Log10 | F::Log1p => {
                monotone_between(results, negative, span, &[results.one])
            }
            _ => monotone(results, negative, span),
        }
    }
}

/// A zero, an infinity or a cut, where C's Annex F fixes the results 0, ∞ and NaN, and 1 at zero.
fn landmark(results: &mut Enclosure, x: Float) {
    let y = results.at([x]);
    match Piece::of(y) {
        Piece::Nan => results.special(Piece::Nan, Flags::INVALID),
        piece if piece.is_infinite() => {
            results.special(piece, Flags::DIVIDE_BY_ZERO.when(x.is_finite()))
        }
        piece if piece.is_zero() => {
            results.special(piece, Flags::NONE);
            // Rounding downward, a library may get an exact zero by cancellation.
            if !results.is_nearest() {
                results.special(Piece::zero(!piece.is_negative()), Flags::NONE);
            }
        }
        _ if y.magnitude() == results.one && Piece::of(x) != Piece::Positive => {
            results.unit(y.is_negative())
        }
        _ => results.between(y.is_negative(), y.magnitude(), y.magnitude(), Facts::NONE),
    }
}

/// A function that keeps its sign and direction, or is NaN throughout, between `cuts`.
fn monotone_between(results: &mut Enclosure, negative: bool, span: Span, cuts: &[u128]) {
    for part in cut(span, cuts) {
        if cuts.contains(&{ part.lo }) {
            landmark(results, results.value(negative, part.lo));
        } else {
            monotone(results, negative, part);
        }
    }
}

/// A stretch on which the function keeps its sign and direction, or is NaN throughout.
fn monotone(results: &mut Enclosure, negative: bool, span: Span) {
    let at = |magnitude| results.at([results.value(negative, magnitude)]);
    let first = at(span.lo);
    if first.is_nan() {
        return results.special(Piece::Nan, Flags::INVALID);
    }
    let last = if span.is_point() { first } else { at(span.hi) };
    let mut facts = facts(results, negative);
    // Near overflow these grow by far more than the error bound from one operand to the next.
    let steep = matches!(
        results.function,
        F::Exp | F::Exp2 | F::Exp10 | F::Expm1 | F::Sinh | F::Cosh | F::Tgamma
    ) && results.bound <= accuracy::ORDINARY;
    facts.overflows =
        steep && first.is_infinite() && span.lo > results.one && at(span.lo - 1).is_infinite();
    results.between(first.is_negative(), first.magnitude(), last.magnitude(), facts);
}

/// What every library keeps for finite non-zero operands of this sign.
fn facts(results: &Enclosure, negative: bool) -> Facts {
    let (one, any) = (results.one, u128::MAX);
    match (results.function, negative) {
        (F::Exp | F::Exp2 | F::Exp10, true) | (F::Erfc, false) => Facts::within(0, one),
        (F::Exp | F::Exp2 | F::Exp10 | F::Cosh, _) => Facts::within(one, any),
        (F::Erfc, true) => Facts::within(one, results.power_of_two(1)),
        // These are about their operand near zero, and so never round to zero.
        (F::Tanh | F::Erf, _) | (F::Expm1, true) => Facts::within(1, one),
        (F::Asin | F::Asinh | F::Atan | F::Atanh | F::Expm1 | F::Log1p | F::Sinh, _) => {
            Facts::within(1, any)
        }
        _ => Facts::NONE,
    }
}

/// Below 1/2 these are monotone and keep their sign. Beyond, they oscillate, and their error is
/// absolute; only their size is used there.
fn bessel(results: &mut Enclosure, negative: bool, span: Span) {
    let half = results.power_of_two(-1);
    let near = span.meet(Span::new(1, half));
    if !near.is_empty() {
        monotone(results, negative, near);
    }
    if span.hi > half {
        let size = if results.function == F::Y1 { 1.5 } else { 1.0 };
        results.oscillating(-size, size);
    }
}
