//! Seeded operands, crowded where libraries change method or lose accuracy.

use std::f64::consts::FRAC_PI_2;

use floatproof_float::{BinaryOp, Float, Format, MathFunction as F, MathType, MathValue, Rounding};
use rand::Rng;
use rand::seq::IndexedRandom;

const NEAREST: Rounding = Rounding::NearestEven;

fn rounded(value: f64, format: Format) -> Float {
    Float::from_f64(value).convert(format, NEAREST).0
}

/// A value up to a significand's worth of floats away, and as likely to be near as far.
fn near(random: &mut impl Rng, value: Float) -> Float {
    let format = value.format();
    let reach = 1 << random.random_range(0..format.precision());
    let magnitude = value.magnitude().saturating_add_signed(random.random_range(-reach..=reach));
    Float::from_bits(format, magnitude.min(format.infinity_bits())).with_sign(value.is_negative())
}

fn number(random: &mut impl Rng, format: Format) -> Float {
    let (one, infinity) = (Float::one(format), Float::infinity(format, false));
    let (zero, least) = (Float::zero(format, false), Float::min_normal(format));
    let edges = [zero, least, one, infinity, Float::max_finite(format), Float::nan(format)];
    let range = f64::from(format.max_exponent());
    let precision = i64::from(format.precision());
    let whole = |random: &mut dyn rand::RngCore, bits| {
        let reach = 1u32 << random.random_range(0..bits);
        f64::from(random.random_range(0..=reach))
    };
    let centre = match random.random_range(0..12) {
        0 => return edges.choose(random).unwrap().with_sign(random.random()).canonical(),
        1 => return rounded(whole(random, 12) / 2.0, format).with_sign(random.random()),
        2 => *edges[..4].choose(random).unwrap(),
        3 => one,
        4 => rounded(whole(random, 12) / 2.0, format),
        5 => rounded(whole(random, 30) * FRAC_PI_2, format),
        // Where exponentials leave the format.
        6 => rounded(random.random_range(0.0..1.2 * range), format),
        7 => rounded(random.random_range(0.0..32.0), format),
        8 | 9 => one.scale(random.random_range(-precision..2 * precision), NEAREST).0,
        _ => Float::from_bits(format, random.random_range(0..infinity.bits())),
    };
    near(random, centre).with_sign(random.random())
}

/// Operands of a function. No NaN among them signals.
pub fn sample(random: &mut impl Rng, function: F, format: Format) -> Vec<MathValue> {
    let (x, y) = (number(random, format), number(random, format));
    let related = match function {
        _ if random.random() => None,
        // A power that is within the format, or just beyond it.
        F::Pow => {
            let binades = 1.2 * f64::from(format.max_exponent());
            let binades = rounded(random.random_range(-binades..binades), format);
            let base = F::Log2.approximate(format, &[MathValue::Float(x.abs())]).unwrap();
            let exponent = BinaryOp::Div.value(binades, base, NEAREST);
            let whole = exponent.round_to_integral(NEAREST).0;
            Some(vec![x, if x.is_negative() { whole } else { exponent }])
        }
        F::Fma => {
            let product = BinaryOp::Mul.value(x, y, NEAREST);
            Some(vec![x, y, near(random, -product)])
        }
        _ if function.signature().operands == [MathType::Float; 2] => {
            Some(vec![x, near(random, x)])
        }
        _ => None,
    };
    if let Some(operands) = related {
        return operands.into_iter().map(|it| MathValue::Float(it.canonical())).collect();
    }
    let reach = if function.is_exact() { 3 * i64::from(format.max_exponent()) } else { 40 };
    let operand = |kind: &MathType| match kind {
        MathType::Float => MathValue::Float(number(random, format)),
        MathType::LongDouble => MathValue::Float(number(random, Format::X87)),
        MathType::Int | MathType::Long => MathValue::Int(random.random_range(-reach..reach)),
    };
    function.signature().operands.iter().map(operand).collect()
}
