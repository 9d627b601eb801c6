//! The math functions whose results the standard fixes.

use floatproof_float::{BinaryOp, Flags, Float, MathFunction as F, MathValue, Rounding};

use super::{MathOutcome, Value};
use crate::float_set::grain::{COARSEST, FINEST};
use crate::outcome::{Gatherer, rounded_magnitude};
use crate::span::Span;
use crate::{FloatSet, IntSet, Outcome, Piece, Relation, compare, forward};

/// The direction in which `function` rounds to an integer, if it does.
pub fn integral_direction(function: F, rounding: Rounding) -> Option<Rounding> {
    Some(match function {
        F::Ceil => Rounding::TowardPositive,
        F::Floor => Rounding::TowardNegative,
        F::Trunc => Rounding::TowardZero,
        F::Round | F::Lround | F::Llround => Rounding::NearestAway,
        F::Roundeven => Rounding::NearestEven,
        F::Rint | F::Nearbyint | F::Lrint | F::Llrint => rounding,
        _ => return None,
    })
}

pub(super) fn forward(function: F, rounding: Rounding, operands: &[Value]) -> MathOutcome {
    use Value::{Float as Real, Int};
    let direction = integral_direction(function, rounding).unwrap_or(rounding);
    let outcome = match (function, operands) {
        (F::Lrint | F::Llrint | F::Lround | F::Llround, [Real(x)]) => {
            let conversion = forward::to_int(x, 64, true, direction);
            return integers(conversion.valid, conversion.may_fail);
        }
        (F::Ilogb, [Real(x)]) => {
            return integers(exponents(x, 0), *x != x.finite_part().without_zero());
        }
        (F::FrexpExponent, [Real(x)]) => {
            let of_specials = if *x == x.finite_part().without_zero() {
                IntSet::empty(32)
            } else {
                IntSet::singleton(32, 0)
            };
            return integers(exponents(x, 1).join(&of_specials), false);
        }
        (F::LgammaSign, [Real(x)]) => {
            return integers(
                IntSet::signed(32, if x.with_sign(true).is_empty() { 1 } else { -1 }, 1).without(0),
                false,
            );
        }
        // C fixes only the quotient's sign and its three lowest bits.
        (F::RemquoQuotient, [Real(_), Real(_)]) => return integers(IntSet::full(32), false),
        (F::Fabs, [Real(x)]) => Outcome::quiet(x.abs()),
        (F::Sqrt, [Real(x)]) => forward::sqrt(x, rounding),
        (F::Logb, [Real(x)]) => logb(x),
        (F::FrexpFraction, [Real(x)]) => Outcome::quiet(frexp_fraction(x)),
        (F::ModfFraction, [Real(x)]) => Outcome::quiet(modf_fraction(x)),
        (_, [Real(x)]) if integral_direction(function, rounding).is_some() => {
            forward::round_to_integral(x, direction)
        }
        (F::Copysign, [Real(x), Real(y)]) => Outcome::quiet(forward::copy_sign(x, y)),
        (F::Fmin, [Real(x), Real(y)]) => Outcome::quiet(forward::min(x, y)),
        (F::Fmax, [Real(x), Real(y)]) => Outcome::quiet(forward::max(x, y)),
        (F::Fdim, [Real(x), Real(y)]) => fdim(x, y, rounding),
        (F::Fmod | F::Remainder, [Real(x), Real(y)]) => remainder(function, x, y),
        (F::Nextafter | F::Nexttoward, [Real(x), Real(y)]) => next_toward(x, y),
        (F::Fma, [Real(x), Real(y), Real(z)]) => forward::fma(x, y, z, rounding),
        (F::Ldexp | F::Scalbn | F::Scalbln, [Real(x), Int(n)]) => scale(x, n, rounding),
        _ => panic!("the operands of {function} do not match its signature"),
    };
    outcome.into()
}

/// Integer results. An invalid call gives any value.
fn integers(clean: IntSet, invalid: bool) -> MathOutcome {
    let all = if invalid { IntSet::full(clean.width()) } else { clean };
    MathOutcome::new(Value::Int(all), Value::Int(clean), Flags::INVALID.when(invalid))
}

/// `⌊log₂|x|⌋ + offset` of the finite non-zero members.
fn exponents(x: &FloatSet, offset: i32) -> IntSet {
    let exponent = |value: Float| i128::from(value.highest_bit() + offset);
    x.nonzero_magnitudes()
        .map_or(IntSet::empty(32), |(lo, hi)| IntSet::signed(32, exponent(lo), exponent(hi)))
}

fn logb(x: &FloatSet) -> Outcome {
    let finite = forward::from_int(&exponents(x, 0), true, x.format(), Rounding::NearestEven);
    let outcome =
        finite.join(&Outcome::quiet(x.abs().only(&[Piece::PositiveInfinity, Piece::Nan])));
    if x.has_zero() {
        outcome.join(&Outcome::of((Float::infinity(x.format(), true), Flags::DIVIDE_BY_ZERO)))
    } else {
        outcome
    }
}

fn frexp_fraction(x: &FloatSet) -> FloatSet {
    let one = Float::one(x.format());
    let spans = [false, true].map(|negative| {
        let Some((lo, hi)) = x.with_sign(negative).nonzero_magnitudes() else { return Span::EMPTY };
        let fraction = |value: Float| {
            value.scale((-1 - value.highest_bit()).into(), Rounding::NearestEven).0.bits()
        };
        if lo.highest_bit() == hi.highest_bit() {
            Span::new(fraction(lo), fraction(hi))
        } else {
            Span::new(fraction(one), one.bits() - 1)
        }
    });
    FloatSet::from_parts(x.format(), x.mask(), spans, FINEST)
}

fn modf_fraction(x: &FloatSet) -> FloatSet {
    let one = FloatSet::singleton(Float::one(x.format()));
    let zero_for =
        |negative| if x.has(Piece::infinity(negative)) { Piece::zero(negative).bit() } else { 0 };
    remainder(F::Fmod, x, &one).clean.with_mask(zero_for(false) | zero_for(true))
}

fn fdim(x: &FloatSet, y: &FloatSet, rounding: Rounding) -> Outcome {
    let (greater, less) = compare::narrow(Relation::GREATER, x, y);
    let difference = forward::binary(BinaryOp::Sub, &greater, &less, rounding);
    let positive = |set: FloatSet| set.only(&[Piece::Positive, Piece::PositiveInfinity]);
    let cases = compare::possible(x, y);
    let zero = if cases.intersects(Relation::LESS | Relation::EQUAL) {
        Piece::PositiveZero.bit()
    } else {
        0
    };
    let others = zero | if cases.intersects(Relation::UNORDERED) { Piece::Nan.bit() } else { 0 };
    Outcome {
        all: positive(difference.all).with_mask(others),
        clean: positive(difference.clean).with_mask(others),
        flags: difference.flags & Flags::OVERFLOW,
    }
}

/// `fmod` or `remainder`. Both are exact, so the result is a multiple of the finer grain.
fn remainder(function: F, x: &FloatSet, y: &FloatSet) -> Outcome {
    let (format, nearest) = (x.format(), function == F::Remainder);
    let mut results = Gatherer::new(format, Rounding::NearestEven);
    let y = y.abs();
    for (a, b) in x.pieces().flat_map(|a| y.pieces().map(move |b| (a, b))) {
        let (negative, p, q) = (a.is_negative(), x.magnitudes(a), y.magnitudes(b));
        // The greatest magnitude that a remainder by this divisor has.
        let reach = |divisor| {
            if nearest {
                Float::from_bits(format, divisor).scale(-1, Rounding::TowardZero).0.bits()
            } else {
                divisor - 1
            }
        };
        if a == Piece::Nan || b == Piece::Nan {
            results.special(Piece::Nan, Flags::NONE);
        } else if a.is_infinite() || b.is_zero() {
            results.special(Piece::Nan, Flags::INVALID);
        } else if p.hi <= reach(q.lo) {
            results.rounded(negative, p, x.grain());
        } else if let Some((opposite, span)) = one_period(function, x, a, q) {
            results.rounded(negative != opposite, span, x.grain().min(y.grain()));
        } else {
            let span = Span::new(0, p.hi.min(reach(q.hi)));
            results.rounded(negative, span, x.grain().min(y.grain()));
            if nearest {
                results.exact(
                    !negative,
                    span.meet(Span::new(1, u128::MAX)),
                    x.grain().min(y.grain()),
                );
            }
        }
    }
    let outcome = results.finish();
    // glibc's `remainder` can return a zero of the wrong sign.
    let zeros = outcome.all.symmetric().only(if nearest {
        &[Piece::NegativeZero, Piece::PositiveZero]
    } else {
        &[]
    });
    outcome.join(&Outcome::quiet(zeros))
}

/// The remainders' magnitudes, and whether their sign is opposite to the dividend's, if the
/// divisor is one value and the quotient is the same throughout.
fn one_period(function: F, x: &FloatSet, piece: Piece, divisor: Span) -> Option<(bool, Span)> {
    let value = |magnitude| Float::from_bits(x.format(), magnitude);
    let span = x.magnitudes(piece);
    let width = value(span.hi).sub(value(span.lo), Rounding::TowardPositive).0;
    if !divisor.is_point()
        || width.magnitude() >= divisor.lo
        || function == F::Remainder && !span.is_point()
    {
        return None;
    }
    let at = |magnitude| match function.evaluate(
        x.format(),
        Rounding::NearestEven,
        &[value(magnitude), value(divisor.lo)].map(MathValue::Float),
    )? {
        (MathValue::Float(rest), _) => Some(rest),
        _ => None,
    };
    // Less than a period apart, the remainders are in order only if they did not wrap.
    let (first, last) = (at(span.lo)?, at(span.hi)?);
    (first.magnitude() <= last.magnitude())
        .then(|| (first.is_negative(), Span::new(first.magnitude(), last.magnitude())))
}

fn next_toward(x: &FloatSet, target: &FloatSet) -> Outcome {
    let format = x.format();
    let cases =
        if target.format() == format { compare::possible(x, target) } else { Relation::ANY };
    let nan = if cases.intersects(Relation::UNORDERED) {
        FloatSet::nan(format)
    } else {
        FloatSet::empty(format)
    };
    let stays = if cases.intersects(Relation::EQUAL) {
        x.join(&x.symmetric().only(&[Piece::NegativeZero, Piece::PositiveZero]))
    } else {
        FloatSet::empty(format)
    };
    let mut outcome = Outcome::quiet(nan.join(&stays));
    for (case, flip) in [(Relation::LESS, false), (Relation::GREATER, true)] {
        let rising =
            if flip { x.negated() } else { *x }.without(&[Piece::PositiveInfinity, Piece::Nan]);
        for (lo, hi) in rising
            .pieces()
            .filter_map(|piece| rising.piece(piece))
            .filter(|_| cases.intersects(case))
        {
            let up = |value: Float| {
                if value.is_zero() { Float::min_subnormal(format) } else { value.succ() }
            };
            let all = FloatSet::between(up(lo), up(hi));
            let all = if flip { all.negated() } else { all };
            let flags = Flags::OVERFLOW.when(all.has_infinity())
                | Flags::UNDERFLOW.when(all.has_zero() || all.has_subnormal());
            outcome = outcome.join(&Outcome { all, clean: all.finite_part(), flags });
        }
    }
    outcome
}

fn scale(x: &FloatSet, n: &IntSet, rounding: Rounding) -> Outcome {
    let format = x.format();
    let mut results = Gatherer::new(format, rounding);
    let Some((least, greatest)) = n.signed_bounds() else { return results.finish() };
    // Beyond these, every operand of every format overflows or vanishes.
    let [least, greatest] =
        [least, greatest].map(|n| n.clamp((2 * FINEST).into(), (2 * COARSEST).into()) as i32);
    for piece in x.pieces() {
        let (negative, span) = (piece.is_negative(), x.magnitudes(piece));
        if !piece.is_span() {
            results.special(piece, Flags::NONE);
            continue;
        }
        let at = |magnitude, n: i32| {
            rounded_magnitude(
                Float::from_bits(format, magnitude).with_sign(negative).scale(n.into(), rounding),
            )
        };
        let (scaled, grain) = (
            Span::new(at(span.lo, least), at(span.hi, greatest)),
            (x.span_grain(negative) + least).max(FINEST),
        );
        results.flags |= Flags::UNDERFLOW.when(
            scaled.lo <= Float::min_normal(format).bits() && grain < format.subnormal_exponent(),
        );
        results.rounded(negative, scaled, grain);
    }
    results.finish()
}
