//! The elementary functions of the math library, on reals.

use dashu::base::Approximation;
use dashu::float::FBig;
use dashu::float::round::mode::HalfEven;
use floatproof_float::MathFunction;

use crate::real::{Context, Real, exponent_above, is_negative, is_zero, scaled, with_sign};

/// An operand whose exponent is beyond plus or minus this would take too long.
const MAX_EXPONENT: isize = 20_000;
/// The same for the operand of an exponential function.
const MAX_EXPONENT_OF_POWER: isize = 44;

/// The value of a function and whether it is exact; `None` outside its domain, for operands that
/// are too large, and for a function that is not elementary.
pub fn apply(function: MathFunction, operands: &[Real], context: Context) -> Option<(Real, bool)> {
    use MathFunction as M;
    let (x, y) = (operands.first()?, operands.get(1).unwrap_or(&operands[0]));
    let exactly = |value: Real| Some((value, true));
    let whole = || FBig::<HalfEven>::from_repr(x.clone(), Context::new(0));
    let is_affordable = operands.iter().all(|value| exponent_above(value).abs() <= MAX_EXPONENT);
    let is_small_exponent = is_affordable && exponent_above(x) <= MAX_EXPONENT_OF_POWER;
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

fn power(x: &Real, y: &Real, context: Context) -> Option<(Real, bool)> {
    let power_exponent =
        exponent_above(y) + (exponent_above(x).unsigned_abs() + 1).ilog2() as isize;
    if power_exponent > MAX_EXPONENT_OF_POWER || exponent_above(y) < -MAX_EXPONENT {
        return None;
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
