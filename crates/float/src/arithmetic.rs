//! Correctly rounded arithmetic in software, for every format and rounding direction.

use dashu::base::{BitTest, DivRem, SquareRootRem};
use dashu::integer::UBig;
use dashu::integer::fast_div::ConstDivisor;

use crate::round::Exact;
use crate::{Flags, Float, Format, Rounding, hardware};

/// One of the four basic operations. Both operands must have the same format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BinaryOp {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`
    Div,
}

impl BinaryOp {
    /// All four operations.
    pub const ALL: [Self; 4] = [Self::Add, Self::Sub, Self::Mul, Self::Div];

    /// The operator as C writes it.
    pub const fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
        }
    }

    /// The rounded result and the flags raised.
    pub fn apply(self, a: Float, b: Float, rounding: Rounding) -> (Float, Flags) {
        hardware::apply(self, a, b, rounding)
            .unwrap_or_else(|| self.apply_in_software(a, b, rounding))
    }

    /// The rounded result alone, which is faster.
    #[inline]
    pub fn value(self, a: Float, b: Float, rounding: Rounding) -> Float {
        hardware::value(self, a, b, rounding)
            .unwrap_or_else(|| self.apply_in_software(a, b, rounding).0)
    }

    fn apply_in_software(self, a: Float, b: Float, rounding: Rounding) -> (Float, Flags) {
        debug_assert_eq!(a.format(), b.format());
        propagate_nan(a.format(), &[a, b]).unwrap_or_else(|| match self {
            Self::Add => add(a, b, rounding),
            Self::Sub => add(a, -b, rounding),
            Self::Mul => multiply(a, b, rounding),
            Self::Div => divide(a, b, rounding),
        })
    }
}

/// The outcome of an operation if an operand is NaN.
pub(crate) fn propagate_nan(format: Format, operands: &[Float]) -> Option<(Float, Flags)> {
    let any = |test: fn(Float) -> bool| operands.iter().copied().any(test);
    any(Float::is_nan).then(|| (Float::nan(format), Flags::INVALID.when(any(Float::is_signalling))))
}

fn invalid(format: Format) -> (Float, Flags) {
    (Float::nan(format), Flags::INVALID)
}

fn add(a: Float, b: Float, rounding: Rounding) -> (Float, Flags) {
    match (a.is_infinite(), b.is_infinite()) {
        (true, true) if a != b => invalid(a.format()),
        (true, _) => (a, Flags::NONE),
        (_, true) => (b, Flags::NONE),
        _ => round_sum(a.format(), Exact::of(a), Exact::of(b), rounding),
    }
}

fn round_sum(format: Format, a: Exact, b: Exact, rounding: Rounding) -> (Float, Flags) {
    let cancelled = (Float::zero(format, rounding == Rounding::TowardNegative), Flags::NONE);
    match (a.significand.is_zero(), b.significand.is_zero()) {
        (true, true) if a.negative != b.negative => return cancelled,
        (true, _) => return b.round(format, rounding),
        (_, true) => return a.round(format, rounding),
        _ => {}
    }
    let (large, mut small) = if a.top() >= b.top() { (a, b) } else { (b, a) };
    // Far below every bit of the other operand and of the result, only a term's sign matters.
    let negligible = large.exponent.min(large.top() - i64::from(format.precision())) - 3;
    if small.top() < negligible {
        small = Exact { significand: UBig::ONE, exponent: negligible, ..small };
    }
    let exponent = large.exponent.min(small.exponent);
    let x = large.significand << (large.exponent - exponent) as usize;
    let y = small.significand << (small.exponent - exponent) as usize;
    let (negative, significand) = if large.negative == small.negative {
        (large.negative, x + y)
    } else if x > y {
        (large.negative, x - y)
    } else if x < y {
        (small.negative, y - x)
    } else {
        return cancelled;
    };
    Exact { negative, significand, exponent }.round(format, rounding)
}

fn exact_product(a: Float, b: Float) -> Exact {
    let (a, b) = (Exact::of(a), Exact::of(b));
    Exact {
        negative: a.negative != b.negative,
        significand: a.significand * b.significand,
        exponent: a.exponent + b.exponent,
    }
}

fn multiply(a: Float, b: Float, rounding: Rounding) -> (Float, Flags) {
    if a.is_finite() && b.is_finite() {
        exact_product(a, b).round(a.format(), rounding)
    } else if a.is_zero() || b.is_zero() {
        invalid(a.format())
    } else {
        (Float::infinity(a.format(), a.is_negative() != b.is_negative()), Flags::NONE)
    }
}

fn divide(a: Float, b: Float, rounding: Rounding) -> (Float, Flags) {
    let (format, negative) = (a.format(), a.is_negative() != b.is_negative());
    if a.is_infinite() && b.is_infinite() || a.is_zero() && b.is_zero() {
        invalid(format)
    } else if a.is_infinite() || b.is_zero() {
        (Float::infinity(format, negative), Flags::DIVIDE_BY_ZERO.when(a.is_finite()))
    } else if b.is_infinite() {
        (Float::zero(format, negative), Flags::NONE)
    } else {
        let (a, b) = (Exact::of(a), Exact::of(b));
        Exact::quotient(format, negative, &a.significand, &b.significand, a.exponent - b.exponent)
            .round(format, rounding)
    }
}

impl Float {
    /// `self + other`.
    pub fn add(self, other: Self, rounding: Rounding) -> (Self, Flags) {
        BinaryOp::Add.apply(self, other, rounding)
    }

    /// `self - other`.
    pub fn sub(self, other: Self, rounding: Rounding) -> (Self, Flags) {
        BinaryOp::Sub.apply(self, other, rounding)
    }

    /// `self * other`.
    pub fn mul(self, other: Self, rounding: Rounding) -> (Self, Flags) {
        BinaryOp::Mul.apply(self, other, rounding)
    }

    /// `self / other`.
    pub fn div(self, other: Self, rounding: Rounding) -> (Self, Flags) {
        BinaryOp::Div.apply(self, other, rounding)
    }

    /// The square root.
    pub fn sqrt(self, rounding: Rounding) -> (Self, Flags) {
        let format = self.format();
        if let Some(nan) = propagate_nan(format, &[self]) {
            return nan;
        } else if self.is_negative() && !self.is_zero() {
            return invalid(format);
        } else if self.is_zero() || self.is_infinite() {
            return (self, Flags::NONE);
        } else if let Some(outcome) = hardware::sqrt(self, rounding) {
            return outcome;
        }
        let Exact { significand, exponent, .. } = Exact::of(self);
        let mut shift = 2 * (i64::from(format.precision()) + 2) - significand.bit_len() as i64;
        shift += (exponent - shift) & 1;
        let (root, remainder) = (significand << shift as usize).sqrt_rem();
        let significand = root | UBig::from(!remainder.is_zero());
        Exact { negative: false, significand, exponent: (exponent - shift) / 2 }
            .round(format, rounding)
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: Self, addend: Self, rounding: Rounding) -> (Self, Flags) {
        let format = self.format();
        if let Some(nan) = propagate_nan(format, &[self, factor, addend]) {
            nan
        } else if self.is_infinite() || factor.is_infinite() {
            let (product, flags) = multiply(self, factor, rounding);
            if product.is_nan() { (product, flags) } else { add(product, addend, rounding) }
        } else if addend.is_infinite() {
            (addend, Flags::NONE)
        } else {
            round_sum(format, exact_product(self, factor), Exact::of(addend), rounding)
        }
    }

    /// C's `fmod`: the remainder of the quotient rounded toward zero.
    pub fn fmod(self, divisor: Self) -> (Self, Flags) {
        self.reduce(divisor, false).0
    }

    /// IEEE 754's remainder: that of the quotient rounded to nearest, ties to even.
    pub fn remainder(self, divisor: Self) -> (Self, Flags) {
        self.reduce(divisor, true).0
    }

    /// The remainder, and the quotient's magnitude modulo 8 (before it is rounded up).
    pub(crate) fn reduce(self, divisor: Self, to_nearest: bool) -> ((Self, Flags), u8) {
        let format = self.format();
        if let Some(nan) = propagate_nan(format, &[self, divisor]) {
            return (nan, 0);
        } else if self.is_infinite() || divisor.is_zero() {
            return (invalid(format), 0);
        }
        let (x, y) = (Exact::of(self), Exact::of(divisor));
        if divisor.is_infinite() || self.is_zero() || x.top() + 1 < y.top() {
            return ((self, Flags::NONE), 0);
        }
        let exponent = x.exponent.min(y.exponent);
        let modulus = y.significand << (y.exponent - exponent) as usize;
        // The exponents may be far apart, so the power of two is reduced without being built.
        let ring = ConstDivisor::new(&modulus << 3);
        let scale = ring.reduce(2u8).pow(&UBig::from((x.exponent - exponent) as u64));
        let (quotient, rest) = (ring.reduce(x.significand) * scale).residue().div_rem(&modulus);
        let quotient = u8::try_from(quotient).expect("the quotient is below 8");
        let twice = &rest << 1;
        let up = to_nearest && (twice > modulus || twice == modulus && quotient & 1 == 1);
        let significand = if up { modulus - rest } else { rest };
        let result = Exact { negative: x.negative != up, significand, exponent };
        (result.round(format, Rounding::NearestEven), quotient + u8::from(up))
    }

    /// The nearest integer in the given direction; inexact if that differs from the value.
    pub fn round_to_integral(self, rounding: Rounding) -> (Self, Flags) {
        if let Some(nan) = propagate_nan(self.format(), &[self]) {
            return nan;
        }
        let (significand, exponent) = self.decompose();
        if self.is_infinite() || exponent >= 0 {
            return (self, Flags::NONE);
        }
        let (integer, inexact) =
            rounding.shift_right(self.is_negative(), significand, exponent.unsigned_abs());
        // Only a format with very few exponents can overflow here.
        let (result, flags) =
            Self::from_scaled(self.format(), self.is_negative(), integer, 0, rounding);
        (result, flags | Flags::INEXACT.when(inexact))
    }

    /// `self · 2^exponent`, as C's `ldexp`.
    pub fn scale(self, exponent: i64, rounding: Rounding) -> (Self, Flags) {
        if !self.is_finite() {
            return self.convert(self.format(), rounding);
        }
        let (significand, own) = self.decompose();
        Self::from_scaled(
            self.format(),
            self.is_negative(),
            significand,
            exponent.saturating_add(own.into()),
            rounding,
        )
    }
}
