//! `erf` and `erfc`, on reals.

use dashu::float::FBig;
use dashu::float::round::mode::HalfEven;
use floatproof_float::Format;

use crate::real::{Context, Real, exponent_above, is_zero, to_float};

type Big = FBig<HalfEven>;

/// Beyond this the series is too long. `erfc` has underflowed in binary64 by then.
const LARGEST: f64 = 30.0;

/// `erf(x)`, or with `complement` one less that; `None` for a large operand.
///
/// It sums 2/√π · exp(-x²) · Σ 2ⁿ x²ⁿ⁺¹ / (1·3···(2n+1)), whose terms all have one sign.
pub fn error_function(x: &Real, complement: bool, context: Context) -> Option<(Real, bool)> {
    let size = to_float(x, Format::BINARY64).0.to_f64();
    if is_zero(x) {
        return Some((if complement { Real::one() } else { Real::zero() }, true));
    } else if size.abs() > LARGEST {
        return None;
    }
    // The complement is about exp(-x²), so that many more bits cancel.
    let precision =
        context.precision() + 32 + if complement { (1.5 * size * size) as usize } else { 0 };
    let big =
        |value: Real| Big::from_repr(value, Context::new(0)).with_precision(precision).value();
    let (one, x) = (big(Real::one()), big(x.clone()));
    let square = &x * &x;
    let (mut term, mut sum, mut odd) = (x.clone(), x, 1_u32);
    while exponent_above(term.repr()) > exponent_above(sum.repr()) - precision as isize {
        odd += 2;
        term = term * &square * Big::from(2) / Big::from(odd);
        sum += &term;
    }
    let wide = Context::new(precision);
    // atan(1) is a quarter of pi.
    let quarter = wide.atan(one.repr(), None).ok()?.value();
    let bell = wide.exp((-square).repr(), None).ok()?.value();
    let value = sum * bell / wide.sqrt(quarter.repr()).ok()?.value();
    let value = if complement { one - value } else { value };
    Some((value.with_precision(context.precision()).value().into_repr(), false))
}
