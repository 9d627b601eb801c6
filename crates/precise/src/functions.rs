//! The elementary functions of the math library, on reals.

use dashu::base::Approximation;
use dashu::float::FBig;
use dashu::float::round::mode::HalfEven;
use floatproof_float::{Format, MathFunction, MathValue};

use crate::error_function::error_function;
use crate::real::{
    Context, MAX_EXPONENT_OF_POWER, Real, exponent_above, from_finite, is_negative, is_zero,
    scaled, to_float, with_sign,
};

/// An operand whose exponent is beyond plus or minus this would take too long.
const MAX_EXPONENT: isize = 20_000;

/// The value of a function and whether it is exact; `None` outside its domain, for operands that
/// are too large, and for a function that is not elementary.
pub fn apply(function: MathFunction, operands: &[Real], context: Context) -> Option<(Real, bool)> {
    use MathFunction as M;
    let (x, y) = (operands.first()?, operands.get(1).unwrap_or(&operands[0]));
    let exactly = |value: Real| Some((value, true));
    let whole = || FBig::<HalfEven>::from_repr(x.clone(), Context::new(0));
    let is_affordable = operands.iter().all(|value| exponent_above(value).abs() <= MAX_EXPONENT);
    let is_small_exponent = is_affordable && exponent_above(x) <= MAX_EXPONENT_OF_POWER;
    let is_tiny = exponent_above(x) < -4 * context.precision() as isize;
    let is_huge = exponent_above(x) > MAX_EXPONENT_OF_POWER;
    let outcome = match function {
        M::Fabs => return exactly(with_sign(x, false)),
        M::Copysign => return exactly(with_sign(x, is_negative(y))),
        M::Fmax => return exactly(x.max(y).clone()),
        M::Fmin => return exactly(x.min(y).clone()),
        M::Ldexp | M::Scalbn | M::Scalbln if exponent_above(y) <= MAX_EXPONENT_OF_POWER => {
            return exactly(scaled(x, y.to_int().value().try_into().ok()?));
        }
        M::Floor | M::Ceil | M::Trunc | M::Round if x.exponent() >= 0 => return exactly(x.clone()),
        M::Floor if is_affordable => return exactly(whole().floor().into_repr()),
        M::Ceil if is_affordable => return exactly(whole().ceil().into_repr()),
        M::Trunc if is_affordable => return exactly(whole().trunc().into_repr()),
        M::Round if is_affordable => return exactly(whole().round().into_repr()),
        M::Fmod if is_affordable && !is_zero(y) => {
            let unit = x.exponent().min(y.exponent());
            let [x, y] = [x, y].map(|it| it.significand() << (it.exponent() - unit) as usize);
            return exactly(Real::new(x % y, unit));
        }
        M::Fdim if x <= y => return exactly(Real::zero()),
        M::Fdim => context.sub(x, y),
        // Each of these is its first term, to far more bits than any precision here.
        M::Sin
        | M::Tan
        | M::Asin
        | M::Atan
        | M::Sinh
        | M::Tanh
        | M::Asinh
        | M::Atanh
        | M::Expm1
        | M::Log1p
            if is_tiny =>
        {
            return Some((x.clone(), false));
        }
        M::Exp | M::Cos | M::Cosh if is_tiny => return Some((Real::one(), false)),
        M::Tanh if is_huge => return Some((with_sign(&Real::one(), is_negative(x)), false)),
        M::Expm1 if is_huge && is_negative(x) => return Some((Real::neg_one(), false)),
        M::Exp | M::Expm1 if is_huge => return Some((vast(x), false)),
        M::Sinh | M::Cosh if is_huge => {
            let negative = function == M::Sinh && is_negative(x);
            return Some((with_sign(&vast(&with_sign(x, false)), negative), false));
        }
        M::Tgamma if !is_negative(x) && exponent_above(x) > 4 => {
            let operand = MathValue::Float(to_float(x, Format::BINARY64).0);
            let logarithm = M::Lgamma.approximate(Format::BINARY64, &[operand])?;
            let logarithm = logarithm.is_finite().then(|| from_finite(logarithm))?;
            return apply(M::Exp, &[logarithm], context);
        }
        M::Erf | M::Erfc if is_affordable => {
            return error_function(x, function == M::Erfc, context);
        }
        M::Sqrt => context.sqrt(x),
        M::Cbrt => context.cbrt(x),
        M::Hypot if is_affordable => context.hypot(x, y),
        M::Log => context.ln(x, None),
        M::Log2 => context.log2(x, None),
        M::Log10 => context.log10(x, None),
        M::Log1p if is_affordable => context.ln_1p(x, None),
        M::Exp if is_small_exponent => context.exp(x, None),
        M::Expm1 if is_small_exponent => context.exp_m1(x, None),
        M::Exp2 => return power(&Real::new(2.into(), 0), x, context),
        M::Exp10 => return power(&Real::new(10.into(), 0), x, context),
        M::Pow => return power(x, y, context),
        M::Sinh if is_small_exponent => context.sinh(x, None),
        M::Cosh if is_small_exponent => context.cosh(x, None),
        M::Tanh if is_small_exponent => context.tanh(x, None),
        M::Asinh if is_affordable => context.asinh(x, None),
        M::Acosh if is_affordable => context.acosh(x, None),
        M::Atanh if is_affordable => context.atanh(x, None),
        M::Sin if is_affordable => context.sin(x, None),
        M::Cos if is_affordable => context.cos(x, None),
        M::Tan if is_affordable => context.tan(x, None),
        M::Asin if is_affordable => context.asin(x, None),
        M::Acos if is_affordable => context.acos(x, None),
        M::Atan if is_affordable => context.atan(x, None),
        M::Atan2 if is_affordable => context.atan2(x, y, None),
        _ => return None,
    };
    finite(outcome.ok()?)
}

/// What stands for `exp(x)` where that is beyond all exponents. It rises with `x`, and that of `-x`
/// is its inverse, so such powers compare and cancel as they should.
fn vast(x: &Real) -> Real {
    let binades = exponent_above(x);
    let fraction = to_float(&scaled(x, -binades), Format::BINARY64).0.to_f64().abs();
    let rank = ((binades.min(MAX_EXPONENT) as f64 + fraction) * f64::from(1 << 30)) as isize;
    let exponent = (4 << MAX_EXPONENT_OF_POWER) + rank;
    Real::new(1.into(), if is_negative(x) { -exponent } else { exponent })
}

fn power(x: &Real, y: &Real, context: Context) -> Option<(Real, bool)> {
    let power_exponent =
        exponent_above(y) + (exponent_above(x).unsigned_abs() + 1).ilog2() as isize;
    if exponent_above(y) < -MAX_EXPONENT {
        return None;
    } else if power_exponent > MAX_EXPONENT_OF_POWER && !is_zero(x) {
        // The significand is odd, so `y` is an odd integer if its exponent is 0.
        if is_negative(x) && y.exponent() < 0 {
            return None;
        }
        let (logarithm, _) = apply(MathFunction::Log, &[with_sign(x, false)], context)?;
        let (product, _) = finite(context.mul(&logarithm, y).ok()?)?;
        let (size, _) = apply(MathFunction::Exp, &[product], context)?;
        return Some((with_sign(&size, is_negative(x) && y.exponent() == 0), false));
    }
    let outcome = match y.exponent() {
        0.. => context.powi(x, y.to_int().value()),
        _ => context.powf(x, y, None),
    };
    finite(outcome.ok()?)
}

/// The value of an operation and whether it is exact, if it is finite.
pub fn finite<E>(outcome: Approximation<FBig<HalfEven>, E>) -> Option<(Real, bool)> {
    let is_exact = matches!(outcome, Approximation::Exact(_));
    let value = outcome.value().into_repr();
    value.is_finite().then(|| (if is_zero(&value) { Real::zero() } else { value }, is_exact))
}
