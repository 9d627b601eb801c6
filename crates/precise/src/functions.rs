//! The elementary functions of the math library, on reals.

use dashu::base::Approximation;
use dashu::float::FBig;
use dashu::float::round::mode::HalfEven;
use floatproof_float::MathFunction;

use crate::real::{Context, Real, is_negative, is_zero, scaled, size, with_sign};

/// Operands beyond two to this power, or below its inverse, would take too long.
const LARGEST_SIZE: isize = 20_000;
/// The same for an operand that becomes an exponent.
const LARGEST_EXPONENT_SIZE: isize = 44;

/// The value of a function and whether it is exact; `None` outside its domain, for operands that
/// are too large, and for a function that is not elementary.
pub fn apply(function: MathFunction, operands: &[Real], context: Context) -> Option<(Real, bool)> {
    use MathFunction as M;
    let (x, y) = (operands.first()?, operands.get(1).unwrap_or(&operands[0]));
    let exactly = |value: Real| Some((value, true));
    let whole = || FBig::<HalfEven>::from_repr(x.clone(), Context::new(0));
    let is_tame = operands.iter().all(|value| size(value).abs() <= LARGEST_SIZE);
    let grows_tamely = is_tame && size(x) <= LARGEST_EXPONENT_SIZE;
    let outcome = match function {
        M::Fabs => return exactly(with_sign(x, false)),
        M::Copysign => return exactly(with_sign(x, is_negative(y))),
        M::Fmax => return exactly(x.max(y).clone()),
        M::Fmin => return exactly(x.min(y).clone()),
        M::Ldexp | M::Scalbn | M::Scalbln if size(y) <= LARGEST_EXPONENT_SIZE => {
            return exactly(scaled(x, y.to_int().value().try_into().ok()?));
        }
        M::Floor | M::Ceil | M::Trunc | M::Round if x.exponent() >= 0 => return exactly(x.clone()),
        M::Floor if is_tame => return exactly(whole().floor().into_repr()),
        M::Ceil if is_tame => return exactly(whole().ceil().into_repr()),
        M::Trunc if is_tame => return exactly(whole().trunc().into_repr()),
        M::Round if is_tame => return exactly(whole().round().into_repr()),
        M::Fmod if is_tame && !is_zero(y) => {
            let unit = x.exponent().min(y.exponent());
            let [x, y] = [x, y].map(|it| it.significand() << (it.exponent() - unit) as usize);
            return exactly(Real::new(x % y, unit));
        }
        M::Fdim if x <= y => return exactly(Real::zero()),
        M::Fdim => context.sub(x, y),
        M::Sqrt => context.sqrt(x),
        M::Cbrt => context.cbrt(x),
        M::Hypot if is_tame => context.hypot(x, y),
        M::Log => context.ln(x, None),
        M::Log2 => context.log2(x, None),
        M::Log10 => context.log10(x, None),
        M::Log1p if is_tame => context.ln_1p(x, None),
        M::Exp if grows_tamely => context.exp(x, None),
        M::Expm1 if grows_tamely => context.exp_m1(x, None),
        M::Exp2 => return power(&Real::new(2.into(), 0), x, context),
        M::Exp10 => return power(&Real::new(10.into(), 0), x, context),
        M::Pow => return power(x, y, context),
        M::Sinh if grows_tamely => context.sinh(x, None),
        M::Cosh if grows_tamely => context.cosh(x, None),
        M::Tanh if grows_tamely => context.tanh(x, None),
        M::Asinh if is_tame => context.asinh(x, None),
        M::Acosh if is_tame => context.acosh(x, None),
        M::Atanh if is_tame => context.atanh(x, None),
        M::Sin if is_tame => context.sin(x, None),
        M::Cos if is_tame => context.cos(x, None),
        M::Tan if is_tame => context.tan(x, None),
        M::Asin if is_tame => context.asin(x, None),
        M::Acos if is_tame => context.acos(x, None),
        M::Atan if is_tame => context.atan(x, None),
        M::Atan2 if is_tame => context.atan2(x, y, None),
        _ => return None,
    };
    finite(outcome.ok()?)
}

fn power(x: &Real, y: &Real, context: Context) -> Option<(Real, bool)> {
    let exponent_size = size(y) + (size(x).unsigned_abs() + 1).ilog2() as isize;
    if exponent_size > LARGEST_EXPONENT_SIZE || size(y) < -LARGEST_SIZE {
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
