//! The approximate functions of two operands.

use floatproof_float::{Flags, Float, MathFunction as F};

use super::enclosure::{Enclosure, Facts, cut};
use crate::float_set::grain;
use crate::span::Span;
use crate::{FloatSet, Piece};

pub(super) fn pow(results: &mut Enclosure, x: &FloatSet, y: &FloatSet) {
    if y.has_zero() || x.contains(Float::one(results.format)) {
        results.unit(false);
    }
    let one_alone = x.as_singleton() == Some(Float::one(results.format));
    let signalling = x.has_signalling_nan() || y.has_signalling_nan();
    if x.has_nan() && !y.without_zero().is_empty() || y.has_nan() && !one_alone || signalling {
        results.special(Piece::Nan, Flags::NONE);
    }
    for base in x.without_nan().pieces() {
        for part in cut(x.magnitudes(base), &[results.one]) {
            for exponents in y.without_nan().without_zero().split() {
                signed_power(results, base, part, &exponents);
            }
        }
    }
}

/// Bases of one piece on one side of 1 in magnitude, and non-zero exponents of one piece.
fn signed_power(results: &mut Enclosure, base: Piece, magnitudes: Span, exponents: &FloatSet) {
    if !base.is_negative() || exponents.has_infinity() {
        return power(results, false, magnitudes, exponents);
    }
    if !exponents.is_integral() {
        if base.is_span() {
            results.special(Piece::Nan, Flags::INVALID)
        } else {
            power(results, false, magnitudes, exponents)
        }
    }
    let integers = exponents.multiples_of(0);
    power(results, false, magnitudes, &integers.multiples_of(1));
    if integers.grain() == 0 {
        power(results, true, magnitudes, &integers);
    }
}

fn power(results: &mut Enclosure, negative: bool, base: Span, exponents: &FloatSet) {
    let Some(piece) = exponents.pieces().next() else { return };
    let grows = (base.lo > results.one) != piece.is_negative();
    if base.lo == results.one {
        return results.unit(negative);
    } else if piece.is_infinite() || base.lo == 0 || base.lo == results.infinity {
        let pole = Flags::DIVIDE_BY_ZERO.when(base.lo == 0 && grows);
        // C leaves open whether pow(0, -∞) raises.
        results.may_raise(pole);
        return results.special(
            if grows { Piece::infinity(negative) } else { Piece::zero(negative) },
            pole.when(piece.is_span()),
        );
    }
    // The result is nearest to 1 where the base is, and the exponent nearest to zero.
    let span = exponents.magnitudes(piece);
    let (near, far) = if base.lo > results.one { (base.lo, base.hi) } else { (base.hi, base.lo) };
    let corner =
        |base, exponent| [results.value(false, base), results.value(piece.is_negative(), exponent)];
    let (near, far) = (corner(near, span.lo), corner(far, span.hi));
    let (first, last) = (results.at(near), results.at(far));
    let mut facts =
        if grows { Facts::within(results.one, u128::MAX) } else { Facts::within(0, results.one) };
    if first.is_infinite() {
        // Even the least true result is over twice the greatest float, far beyond any error.
        let binades = results.host(F::Log2, [near[0]]).to_f64() * near[1].to_f64();
        facts.overflows = binades > f64::from(results.format.max_exponent()) + 1.01;
    }
    if span.hi <= results.one && !piece.is_negative() {
        // The true result lies between 1 and the base, which are floats.
        facts.limits = base.hull(Span::point(results.one));
    }
    results.between(negative, first.magnitude(), last.magnitude(), facts);
}

pub(super) fn hypot(results: &mut Enclosure, x: &FloatSet, y: &FloatSet) {
    let (x, y) = (x.abs(), y.abs());
    for a in x.pieces() {
        for b in y.pieces() {
            let (p, q) = (x.magnitudes(a), y.magnitudes(b));
            if a.is_infinite() || b.is_infinite() {
                results.special(Piece::PositiveInfinity, Flags::NONE);
            } else if a == Piece::Nan || b == Piece::Nan {
                results.special(Piece::Nan, Flags::NONE);
            } else if a.is_zero() || b.is_zero() {
                results.finite(&if a.is_zero() { y.only(&[b]) } else { x.only(&[a]) });
            } else {
                let at = |p, q| {
                    results.at([results.value(false, p), results.value(false, q)]).magnitude()
                };
                // An operand far below the other's last bit does not show in the result.
                let (smaller, larger) = (p.hi.min(q.hi), p.hi.max(q.hi));
                let negligible = results.value(false, smaller).highest_bit() + 4
                    < grain::ulp_exponent(results.format, larger);
                let facts =
                    Facts::within(p.lo.max(q.lo), if negligible { larger } else { u128::MAX });
                results.between(false, at(p.lo, q.lo), at(p.hi, q.hi), facts);
            }
        }
    }
    if x.has_signalling_nan() || y.has_signalling_nan() {
        results.special(Piece::Nan, Flags::NONE);
    }
}

/// On each pair of pieces the angle is monotone in `|y| / |x|`, and has the sign of `y`.
pub(super) fn atan2(results: &mut Enclosure, y: &FloatSet, x: &FloatSet) {
    for rise in y.pieces() {
        for run in x.pieces() {
            if rise == Piece::Nan || run == Piece::Nan {
                results.special(Piece::Nan, Flags::NONE);
            } else if !run.is_negative() && (rise.is_zero() || run.is_infinite() && rise.is_span())
            {
                results.special(Piece::zero(rise.is_negative()), Flags::NONE);
            } else {
                let (p, q) = (y.magnitudes(rise), x.magnitudes(run));
                let at = |p, q| {
                    results
                        .at([results.value(false, p), results.value(run.is_negative(), q)])
                        .magnitude()
                };
                results.between(rise.is_negative(), at(p.lo, q.hi), at(p.hi, q.lo), Facts::NONE);
            }
        }
    }
}

/// `jn` and `yn`, of any order. Their recurrences can underflow on the way to any result.
pub(super) fn bessel(results: &mut Enclosure, x: &FloatSet) {
    let second_kind = results.function == F::Yn;
    for piece in x.pieces() {
        if piece == Piece::Nan {
            results.special(piece, Flags::NONE);
        } else if second_kind && piece.is_negative() && !piece.is_zero() {
            results.special(Piece::Nan, Flags::INVALID);
        } else {
            for negative in [false, true] {
                if second_kind && piece.is_zero() {
                    results.special(Piece::infinity(negative), Flags::DIVIDE_BY_ZERO);
                } else {
                    results.between(
                        negative,
                        0,
                        if second_kind { results.infinity } else { results.one },
                        Facts::NONE,
                    );
                }
            }
        }
    }
}
