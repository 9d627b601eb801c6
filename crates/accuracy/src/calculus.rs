//! The derivatives of the math library, for numbers and for intervals alike.

use std::ops::{Add, Neg, Sub};

use floatproof_float::{Float, Format, MathFunction as F, MathValue};

/// What a derivative is computed in.
pub trait Calculus: Copy + Add<Output = Self> + Sub<Output = Self> + Neg<Output = Self> {
    fn of(value: f64) -> Self;
    fn times(self, other: Self) -> Self;
    fn over(self, other: Self) -> Self;
    fn squared(self) -> Self;
    /// A function of one operand ignores `second`.
    fn apply(self, function: F, second: Self) -> Self;
}

/// The partial derivatives of a smooth function; `None` for any other. The second is zero for a
/// function of one operand.
pub fn derivatives<T: Calculus>(function: F, x: T, y: T) -> Option<[T; 2]> {
    let (one, at) = (T::of(1.0), |function, x: T| x.apply(function, x));
    let log = |base| at(F::Log, T::of(base));
    let inverse_root = |x: T| one.over(at(F::Sqrt, x));
    let below_one = || (one - x).times(one + x);
    // atan(1) is a quarter of pi.
    let bell = || at(F::Exp, -x.squared()).times(inverse_root(at(F::Atan, one)));
    let only = match function {
        F::Pow => {
            let by_exponent = x.apply(F::Pow, y).times(at(F::Log, x));
            return Some([y.times(x.apply(F::Pow, y - one)), by_exponent]);
        }
        F::Hypot => return Some([x, y].map(|side| side.over(x.apply(F::Hypot, y)))),
        F::Atan2 => return Some([y, -x].map(|side| side.over(x.squared() + y.squared()))),
        F::Sqrt => T::of(0.5).times(inverse_root(x)),
        F::Cbrt => one.over(T::of(3.0).times(at(F::Cbrt, x).squared())),
        F::Exp | F::Expm1 => at(F::Exp, x),
        F::Exp2 => at(F::Exp2, x).times(log(2.0)),
        F::Exp10 => at(F::Exp10, x).times(log(10.0)),
        F::Log => one.over(x),
        F::Log2 => one.over(x.times(log(2.0))),
        F::Log10 => one.over(x.times(log(10.0))),
        F::Log1p => one.over(one + x),
        F::Sin => at(F::Cos, x),
        F::Cos => -at(F::Sin, x),
        F::Tan => one + at(F::Tan, x).squared(),
        F::Asin => inverse_root(below_one()),
        F::Acos => -inverse_root(below_one()),
        F::Atan => one.over(one + x.squared()),
        F::Sinh => at(F::Cosh, x),
        F::Cosh => at(F::Sinh, x),
        F::Tanh => one.over(at(F::Cosh, x).squared()),
        F::Asinh => inverse_root(one + x.squared()),
        F::Acosh => inverse_root(-below_one()),
        F::Atanh => one.over(below_one()),
        F::Erf => bell(),
        F::Erfc => -bell(),
        _ => return None,
    };
    Some([only, T::of(0.0)])
}

/// Whether a function has [`derivatives`].
pub fn is_smooth(function: F) -> bool {
    derivatives(function, 0.5, 0.5).is_some()
}

/// Whether a function rounds to an integer.
pub fn is_step(function: F) -> bool {
    matches!(function, F::Floor | F::Ceil | F::Trunc | F::Round | F::Roundeven)
        || matches!(function, F::Rint | F::Nearbyint)
}

/// The host's value of a function that is not exactly specified; NaN if it has none.
pub fn on_host(function: F, x: f64, y: f64) -> f64 {
    let operands = [x, y].map(|it| MathValue::Float(Float::from_f64(it)));
    let operands = &operands[..function.signature().operands.len()];
    function.approximate(Format::BINARY64, operands).map_or(f64::NAN, Float::to_f64)
}

impl Calculus for f64 {
    fn of(value: f64) -> Self {
        value
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn over(self, other: Self) -> Self {
        self / other
    }

    fn squared(self) -> Self {
        self * self
    }

    fn apply(self, function: F, second: Self) -> Self {
        if function == F::Sqrt { self.sqrt() } else { on_host(function, self, second) }
    }
}
