//! The four operations on the encodings of finite non-zero magnitudes.

use floatproof_float::{BinaryOp, Flags, Float, Format, Rounding};

use crate::outcome::rounded_magnitude;
use crate::span::Span;

/// An operation on magnitudes whose result has a known sign. It rises with its first operand;
/// sums and products rise with the second, and differences and quotients fall.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub op: BinaryOp,
    pub format: Format,
    /// The rounding direction as it acts on magnitudes.
    rounding: Rounding,
}

impl Kernel {
    #[inline]
    pub fn new(op: BinaryOp, format: Format, rounding: Rounding, negative: bool) -> Self {
        let rounding = match rounding {
            Rounding::TowardPositive if negative => Rounding::TowardNegative,
            Rounding::TowardNegative if negative => Rounding::TowardPositive,
            symmetric => symmetric,
        };
        Self { op, format, rounding }
    }

    /// The same format and rounding with another operation.
    #[inline]
    pub fn with(self, op: BinaryOp) -> Self {
        Self { op, ..self }
    }

    #[inline]
    pub fn falls(self) -> bool {
        matches!(self.op, BinaryOp::Sub | BinaryOp::Div)
    }

    /// The result's magnitude: infinity's on overflow, and 0 for a difference that is not positive.
    #[inline(always)]
    pub fn eval(self, x: u128, y: u128) -> u128 {
        match (self.format, self.rounding) {
            _ if self.op == BinaryOp::Sub && x <= y => 0,
            (Format::BINARY64, Rounding::NearestEven) => {
                self.op.on_f64(f64::from_bits(x as u64), f64::from_bits(y as u64)).to_bits().into()
            }
            (Format::BINARY32, Rounding::NearestEven) => {
                self.op.on_f32(f32::from_bits(x as u32), f32::from_bits(y as u32)).to_bits().into()
            }
            _ => rounded_magnitude(self.apply(x, y)),
        }
    }

    #[inline(never)]
    pub fn apply(self, x: u128, y: u128) -> (Float, Flags) {
        self.op.apply(
            Float::from_bits(self.format, x),
            Float::from_bits(self.format, y),
            self.rounding,
        )
    }

    /// The ends of `y` that make the result least and greatest.
    #[inline]
    pub fn extremes(self, y: Span) -> (u128, u128) {
        if self.falls() { (y.hi, y.lo) } else { (y.lo, y.hi) }
    }

    /// The least and greatest results.
    #[inline(always)]
    pub fn image(self, x: Span, y: Span) -> Span {
        let (least, greatest) = self.extremes(y);
        Span { lo: self.eval(x.lo, least), hi: self.eval(x.hi, greatest) }
    }
}
