//! Rounding by its definition, on all values of small formats.

use floatproof_float::{BinaryOp, Flags, Float, Format, Rounding};

/// The neighbour of a positive `exact` that the direction picks among the multiples of `step`.
fn pick(exact: f64, step: f64, negative: bool, rounding: Rounding) -> f64 {
    let scaled = exact / step;
    step * match rounding {
        Rounding::NearestEven => scaled.round_ties_even(),
        Rounding::NearestAway => scaled.round(),
        _ if rounding.truncates(negative) => scaled.floor(),
        _ => scaled.ceil(),
    }
}

/// What a finite non-zero real rounds to. An `f64` stands for it, far more precise than `format`.
fn round(format: Format, exact: f64, rounding: Rounding) -> (f64, Flags) {
    let (negative, size) = (exact < 0.0, exact.abs());
    let ulp = 2f64.powi(size.log2().floor() as i32 - format.fraction_bits() as i32);
    let unbounded = pick(size, ulp, negative, rounding);
    let greatest = Float::max_finite(format).to_f64();
    if unbounded > greatest {
        let result = if rounding.truncates(negative) { greatest } else { f64::INFINITY };
        return (result.copysign(exact), Flags::OVERFLOW | Flags::INEXACT);
    }
    let result = pick(size, ulp.max(2f64.powi(format.subnormal_exponent())), negative, rounding);
    let tiny = unbounded < 2f64.powi(format.min_exponent());
    (result.copysign(exact), (Flags::INEXACT | Flags::UNDERFLOW.when(tiny)).when(result != size))
}

fn check(operands: &[Float], exact: f64, rounding: Rounding, (value, flags): (Float, Flags)) {
    let expected = if exact.is_nan() {
        (f64::NAN, Flags::INVALID)
    } else if exact.is_infinite() {
        (exact, Flags::DIVIDE_BY_ZERO.when(operands.iter().all(|operand| operand.is_finite())))
    } else if exact == 0.0 {
        (exact, Flags::NONE)
    } else {
        round(value.format(), exact, rounding)
    };
    assert_eq!(
        (value.to_f64().to_bits(), flags),
        (expected.0.to_bits(), expected.1),
        "{operands:?} {rounding:?}: {exact} gave {value}"
    );
}

fn numbers(format: Format) -> impl Iterator<Item = Float> {
    (0..1 << format.width())
        .map(move |bits| Float::from_bits(format, bits))
        .filter(|value| !value.is_nan())
}

/// An exact sum, with the sign that a zero has in this direction.
fn sum(a: f64, b: f64, rounding: Rounding) -> f64 {
    if rounding == Rounding::TowardNegative { -(-a - b) } else { a + b }
}

#[test]
fn every_pair_of_a_small_format_rounds_as_defined() {
    for (format, rounding) in [(2, 2), (3, 4), (4, 4), (5, 2)]
        .into_iter()
        .flat_map(|(e, p)| Rounding::ALL.map(|rounding| (Format::new(e, p).unwrap(), rounding)))
    {
        for a in numbers(format) {
            let x = a.to_f64();
            check(&[a], x.sqrt(), rounding, a.sqrt(rounding));
            check(&[a], x, rounding, a.convert(Format::new(3, 2).unwrap(), rounding));
            for b in numbers(format) {
                let y = b.to_f64();
                for (op, exact) in BinaryOp::ALL.into_iter().zip([
                    sum(x, y, rounding),
                    sum(x, -y, rounding),
                    x * y,
                    x / y,
                ]) {
                    check(&[a, b], exact, rounding, op.apply(a, b, rounding));
                }
                check(&[a, b], x % y, rounding, a.fmod(b));
            }
        }
    }
}

#[test]
fn every_triple_of_a_small_format_fuses_as_defined() {
    let format = Format::new(4, 2).unwrap();
    for (a, b) in numbers(format).flat_map(|a| numbers(format).map(move |b| (a, b))) {
        for (c, rounding) in
            numbers(format).flat_map(|c| Rounding::ALL.map(|rounding| (c, rounding)))
        {
            check(
                &[a, b, c],
                sum(a.to_f64() * b.to_f64(), c.to_f64(), rounding),
                rounding,
                a.fma(b, c, rounding),
            );
        }
    }
}

#[test]
fn tininess_is_detected_after_rounding() {
    let (least, below_one) = (Float::min_normal(Format::BINARY64), Float::from_f64(1.0).pred());
    let product = |a: Float, b| a.mul(b, Rounding::NearestEven);
    assert_eq!(product(least, below_one), (least, Flags::UNDERFLOW | Flags::INEXACT));
    assert_eq!(product(least.succ(), below_one.pred()), (least, Flags::INEXACT));
    assert_eq!(product(least, Float::from_f64(0.5)).1, Flags::NONE);
}
