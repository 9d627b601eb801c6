//! The values that terms take.

use std::fmt;

use floatproof_float::Rounding;
use floatproof_solver::Sort;

/// A binary floating-point format, with subnormals, signed zeros, infinities and NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format(pub(super) floatproof_float::Format);

impl Format {
    /// IEEE 754 binary16.
    pub const BINARY16: Self = Self(floatproof_float::Format::BINARY16);
    /// IEEE 754 binary32: `f32`, and C's `float`.
    pub const BINARY32: Self = Self(floatproof_float::Format::BINARY32);
    /// IEEE 754 binary64: `f64`, and C's `double`.
    pub const BINARY64: Self = Self(floatproof_float::Format::BINARY64);
    /// IEEE 754 binary128.
    pub const BINARY128: Self = Self(floatproof_float::Format::BINARY128);

    /// SMT-LIB's `(_ FloatingPoint exponent_bits precision)`; the precision counts the hidden bit.
    ///
    /// `None` unless both are at least 2, their sum is at most 128, and the exponent has at most 28 bits.
    pub fn new(exponent_bits: u32, precision: u32) -> Option<Self> {
        floatproof_float::Format::new(exponent_bits, precision).map(Self)
    }

    /// The width of the exponent field.
    pub fn exponent_bits(self) -> u32 {
        self.0.exponent_bits()
    }

    /// The number of significand bits, the hidden one included.
    pub fn precision(self) -> u32 {
        self.0.precision()
    }
}

/// A float of some [`Format`]. As in SMT-LIB, there is one NaN, which equals itself, and the zeros differ.
///
/// It prints as the shortest decimal that reads back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float(floatproof_float::Float);

impl Float {
    /// The float whose interchange encoding is the low bits of `bits`.
    pub fn from_bits(format: Format, bits: u128) -> Self {
        Self(floatproof_float::Float::from_bits(format.0, bits).canonical())
    }

    /// The float nearest to a decimal or hexadecimal number, or `inf` or `nan`, as C's `strtod`
    /// reads them. `None` for any other text.
    pub fn parse(format: Format, text: &str) -> Option<Self> {
        let parsed = floatproof_float::Float::parse(format.0, text, Rounding::NearestEven);
        parsed.ok().map(|(value, _)| Self(value))
    }

    /// The value's format.
    pub fn format(self) -> Format {
        Format(self.0.format())
    }

    /// The interchange encoding.
    pub fn to_bits(self) -> u128 {
        self.0.bits()
    }

    /// The nearest `f32`.
    pub fn to_f32(self) -> f32 {
        self.0.to_f32()
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        self.0.to_f64()
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self::from_bits(Format::BINARY32, value.to_bits().into())
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self::from_bits(Format::BINARY64, value.to_bits().into())
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A bit-vector of 1 to 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    width: u32,
    bits: u128,
}

impl Bits {
    /// The low `width` bits of `bits`.
    ///
    /// # Panics
    ///
    /// Unless the width is from 1 to 128.
    pub fn new(width: u32, bits: u128) -> Self {
        assert!((1..=Sort::MAX_WIDTH).contains(&width), "a bit-vector of {width} bits");
        Self { width, bits: bits & u128::MAX >> (u128::BITS - width) }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The bits as an unsigned number.
    pub fn to_unsigned(self) -> u128 {
        self.bits
    }

    /// The bits as a number in two's complement.
    pub fn to_signed(self) -> i128 {
        let spare = u128::BITS - self.width;
        (self.bits << spare) as i128 >> spare
    }
}

/// What a [`Term`](super::Term) can stand for: `bool`, [`Float`], [`Bits`] or [`Rounding`].
pub trait Value: Copy + sealed::Convert {}

impl Value for bool {}
impl Value for Float {}
impl Value for Bits {}
impl Value for Rounding {}

pub(super) mod sealed {
    use floatproof_solver::Value as Untyped;

    use super::{Bits, Float, Rounding};

    /// To and from the solver's own values. The builders keep each term's type true to its sort.
    pub trait Convert: Sized {
        fn untyped(self) -> Untyped;
        fn typed(value: Untyped) -> Option<Self>;
    }

    impl Convert for bool {
        fn untyped(self) -> Untyped {
            Untyped::Bool(self)
        }

        fn typed(value: Untyped) -> Option<Self> {
            if let Untyped::Bool(truth) = value { Some(truth) } else { None }
        }
    }

    impl Convert for Float {
        fn untyped(self) -> Untyped {
            Untyped::Float(self.0)
        }

        fn typed(value: Untyped) -> Option<Self> {
            value.float().map(Self)
        }
    }

    impl Convert for Bits {
        fn untyped(self) -> Untyped {
            Untyped::Bits { width: self.width, bits: self.bits }
        }

        fn typed(value: Untyped) -> Option<Self> {
            if let Untyped::Bits { width, bits } = value {
                Some(Self { width, bits })
            } else {
                None
            }
        }
    }

    impl Convert for Rounding {
        fn untyped(self) -> Untyped {
            Untyped::Rounding(self)
        }

        fn typed(value: Untyped) -> Option<Self> {
            if let Untyped::Rounding(mode) = value { Some(mode) } else { None }
        }
    }
}
