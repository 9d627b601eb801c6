//! Fast paths for binary32 and binary64 at nearest-even. Each returns `None` where it does not apply.

use crate::{BinaryOp, Flags, Float, Format, Rounding};

impl BinaryOp {
    /// The operation on the host's `f64`.
    #[inline]
    pub fn on_f64(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
        }
    }

    /// The operation on the host's `f32`.
    #[inline]
    pub fn on_f32(self, a: f32, b: f32) -> f32 {
        // binary64 has more than twice the precision, so rounding twice equals rounding once.
        self.on_f64(a.into(), b.into()) as f32
    }
}

#[inline]
pub(crate) fn value(op: BinaryOp, a: Float, b: Float, rounding: Rounding) -> Option<Float> {
    let result = match (a.format(), rounding) {
        (Format::BINARY64, Rounding::NearestEven) => {
            Float::from_f64(op.on_f64(a.to_f64(), b.to_f64()))
        }
        (Format::BINARY32, Rounding::NearestEven) => {
            Float::from_f32(op.on_f32(a.to_f32(), b.to_f32()))
        }
        _ => return None,
    };
    Some(result.canonical())
}

/// Applies where the result is so far from both ends of the range that only inexact can be raised.
pub(crate) fn apply(
    op: BinaryOp,
    a: Float,
    b: Float,
    rounding: Rounding,
) -> Option<(Float, Flags)> {
    let result = value(op, a, b, rounding)?;
    if !result.is_finite() || result.magnitude() <= Float::min_normal(a.format()).bits() {
        return None;
    }
    let exact = match op {
        BinaryOp::Add => is_sum(result, a, b),
        BinaryOp::Sub => is_sum(result, a, -b),
        BinaryOp::Mul => is_product(result, a, b),
        BinaryOp::Div => is_product(a, result, b),
    };
    Some((result, Flags::INEXACT.when(!exact)))
}

/// The root of a positive finite value.
pub(crate) fn sqrt(a: Float, rounding: Rounding) -> Option<(Float, Flags)> {
    let root = match (a.format(), rounding) {
        (Format::BINARY64, Rounding::NearestEven) => Float::from_f64(a.to_f64().sqrt()),
        (Format::BINARY32, Rounding::NearestEven) => Float::from_f32(a.to_f32().sqrt()),
        _ => return None,
    };
    Some((root, Flags::INEXACT.when(!is_product(a, root, root))))
}

/// Subtracting the larger term from a rounded sum is exact (Dekker), so it shows any error.
fn is_sum(sum: Float, a: Float, b: Float) -> bool {
    let (sum, a, b) = (sum.to_f64(), a.to_f64(), b.to_f64());
    sum - a == b && sum - b == a
}

/// Whether `product`, known to be within a factor of two of `a · b`, equals it.
fn is_product(product: Float, a: Float, b: Float) -> bool {
    let odd_part = |value: Float| {
        let significand = value.decompose().0;
        significand >> significand.trailing_zeros()
    };
    odd_part(a) * odd_part(b) == odd_part(product)
}
