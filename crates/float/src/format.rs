//! Binary floating-point formats.

use std::fmt;

/// A binary format with subnormals, signed zeros, infinities and NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Format {
    exponent_bits: u8,
    precision: u8,
}

impl Format {
    /// IEEE 754 binary16.
    pub const BINARY16: Self = Self { exponent_bits: 5, precision: 11 };
    /// IEEE 754 binary32, C's `float`.
    pub const BINARY32: Self = Self { exponent_bits: 8, precision: 24 };
    /// IEEE 754 binary64, C's `double`.
    pub const BINARY64: Self = Self { exponent_bits: 11, precision: 53 };
    /// IEEE 754 binary128.
    pub const BINARY128: Self = Self { exponent_bits: 15, precision: 113 };
    /// The values of x87's `long double`, encoded in 79 bits with a hidden leading bit.
    /// [`Float::to_x87`](crate::Float::to_x87) gives the layout in memory.
    pub const X87: Self = Self { exponent_bits: 15, precision: 64 };
    /// The widest exponent field; exponents and their sums then fit an `i32`.
    pub const MAX_EXPONENT_BITS: u32 = 28;

    /// The format with these field widths; `precision` includes the hidden bit.
    ///
    /// `None` unless both are at least 2, the encoding fits 128 bits, and the exponent field is
    /// no wider than [`Self::MAX_EXPONENT_BITS`].
    pub const fn new(exponent_bits: u32, precision: u32) -> Option<Self> {
        if exponent_bits < 2
            || exponent_bits > Self::MAX_EXPONENT_BITS
            || precision < 2
            || precision > 128 - exponent_bits
        {
            return None;
        }
        Some(Self { exponent_bits: exponent_bits as u8, precision: precision as u8 })
    }

    /// The width of the exponent field.
    pub const fn exponent_bits(self) -> u32 {
        self.exponent_bits as u32
    }

    /// The number of significand bits, the hidden one included.
    pub const fn precision(self) -> u32 {
        self.precision as u32
    }

    /// The width of the fraction field.
    pub const fn fraction_bits(self) -> u32 {
        self.precision as u32 - 1
    }

    /// The width of the whole encoding.
    pub const fn width(self) -> u32 {
        self.exponent_bits() + self.precision()
    }

    /// The exponent of the greatest finite value, which is also the bias.
    pub const fn max_exponent(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The exponent of the least normal value.
    pub const fn min_exponent(self) -> i32 {
        1 - self.max_exponent()
    }

    /// The exponent of the least subnormal value.
    pub const fn subnormal_exponent(self) -> i32 {
        self.min_exponent() - self.fraction_bits() as i32
    }

    /// Whether every value of `other` is also a value of this format.
    pub const fn includes(self, other: Self) -> bool {
        self.exponent_bits >= other.exponent_bits && self.precision >= other.precision
    }

    /// The encoding's sign bit.
    #[inline]
    pub const fn sign_mask(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// The encoding of +∞, which is also the mask of the exponent field.
    #[inline]
    pub const fn infinity_bits(self) -> u128 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BINARY16 | Self::BINARY32 | Self::BINARY64 | Self::BINARY128 => {
                write!(f, "binary{}", self.width())
            }
            Self::X87 => f.write_str("x87"),
            _ => write!(f, "float({},{})", self.exponent_bits, self.precision),
        }
    }
}
