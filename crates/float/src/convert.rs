//! Conversions between formats, and to and from integers and the host's types.

use crate::arithmetic::propagate_nan;
use crate::{Flags, Float, Format, Rounding};

const X87_INTEGER_BIT: u128 = 1 << 63;

impl Float {
    /// The binary64 value with the same bits.
    #[inline]
    pub const fn from_f64(value: f64) -> Self {
        Self::from_bits(Format::BINARY64, value.to_bits() as u128)
    }

    /// The binary32 value with the same bits.
    #[inline]
    pub const fn from_f32(value: f32) -> Self {
        Self::from_bits(Format::BINARY32, value.to_bits() as u128)
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.format() {
            Format::BINARY64 => f64::from_bits(self.bits() as u64),
            Format::BINARY32 => f32::from_bits(self.bits() as u32).into(),
            _ => {
                f64::from_bits(self.convert(Format::BINARY64, Rounding::NearestEven).0.bits() as u64)
            }
        }
    }

    /// The nearest `f32`.
    #[inline]
    pub fn to_f32(self) -> f32 {
        match self.format() {
            Format::BINARY32 => f32::from_bits(self.bits() as u32),
            _ => {
                f32::from_bits(self.convert(Format::BINARY32, Rounding::NearestEven).0.bits() as u32)
            }
        }
    }

    /// Reads x87's 80-bit layout, which stores the leading bit. The encodings that the hardware
    /// rejects (a clear leading bit with a non-zero exponent) become a signalling NaN.
    pub fn from_x87(memory: u128) -> Self {
        let (negative, field) = (memory >> 79 & 1 == 1, memory >> 64 & 0x7fff);
        let bits = match (field, memory & X87_INTEGER_BIT != 0) {
            (0, _) => memory & u128::from(u64::MAX),
            (_, true) => field << 63 | memory & (X87_INTEGER_BIT - 1),
            (_, false) => Format::X87.infinity_bits() | 1,
        };
        Self::from_bits(Format::X87, bits).with_sign(negative)
    }

    /// The 80-bit layout of a value of [`Format::X87`].
    pub fn to_x87(self) -> u128 {
        let leading = if self.magnitude() >= X87_INTEGER_BIT { X87_INTEGER_BIT } else { 0 };
        self.bits() >> 63 << 64 | leading | self.bits() & (X87_INTEGER_BIT - 1)
    }

    /// The value that these bits of memory hold: [`Float::from_x87`] or [`Float::from_bits`].
    pub fn from_memory(format: Format, memory: u128) -> Self {
        if format == Format::X87 { Self::from_x87(memory) } else { Self::from_bits(format, memory) }
    }

    /// The bits that hold the value in memory: [`Float::to_x87`] or [`Float::bits`].
    pub fn to_memory(self) -> u128 {
        if self.format() == Format::X87 { self.to_x87() } else { self.bits() }
    }

    /// The value rounded into another format.
    pub fn convert(self, format: Format, rounding: Rounding) -> (Self, Flags) {
        if let Some(nan) = propagate_nan(format, &[self]) {
            return nan;
        } else if self.is_infinite() {
            return (Self::infinity(format, self.is_negative()), Flags::NONE);
        }
        let (significand, exponent) = self.decompose();
        Self::from_scaled(format, self.is_negative(), significand, exponent.into(), rounding)
    }

    /// A signed integer, rounded.
    pub fn from_i128(format: Format, value: i128, rounding: Rounding) -> (Self, Flags) {
        Self::from_scaled(format, value < 0, value.unsigned_abs(), 0, rounding)
    }

    /// An unsigned integer, rounded.
    pub fn from_u128(format: Format, value: u128, rounding: Rounding) -> (Self, Flags) {
        Self::from_scaled(format, false, value, 0, rounding)
    }

    /// The integer in the low `width` bits (1 to 128) of `bits`, rounded.
    pub fn from_int(
        format: Format,
        bits: u128,
        width: u32,
        signed: bool,
        rounding: Rounding,
    ) -> (Self, Flags) {
        let spare = 128 - width;
        if signed {
            Self::from_i128(format, (bits << spare) as i128 >> spare, rounding)
        } else {
            Self::from_u128(format, bits << spare >> spare, rounding)
        }
    }

    /// The value rounded to an integer of `width` bits (1 to 128), as those bits zero-extended.
    /// `None`, with invalid, for NaN and for a result outside the type. C's casts round toward zero.
    pub fn to_int(self, width: u32, signed: bool, rounding: Rounding) -> (Option<u128>, Flags) {
        let mask = u128::MAX >> (128 - width);
        let limit = match (signed, self.is_negative()) {
            (true, true) => (mask >> 1) + 1,
            (true, false) => mask >> 1,
            (false, true) => 0,
            (false, false) => mask,
        };
        match self.integer_magnitude(rounding) {
            Some((magnitude, inexact)) if magnitude <= limit => {
                let bits = if self.is_negative() { magnitude.wrapping_neg() } else { magnitude };
                (Some(bits & mask), Flags::INEXACT.when(inexact))
            }
            _ => (None, Flags::INVALID),
        }
    }

    fn integer_magnitude(self, rounding: Rounding) -> Option<(u128, bool)> {
        let (significand, exponent) = self.decompose();
        if !self.is_finite() {
            None
        } else if exponent <= 0 {
            Some(rounding.shift_right(self.is_negative(), significand, exponent.unsigned_abs()))
        } else {
            (exponent.unsigned_abs() <= significand.leading_zeros())
                .then(|| (significand << exponent, false))
        }
    }
}
