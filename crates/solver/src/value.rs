//! Sorts and values.

use floatproof_float::{Float, Format, Rounding};

/// The type of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// True or false.
    Bool,
    /// A bit-vector of this width, from 1 to [`Sort::MAX_WIDTH`].
    Bits(u32),
    /// A float of this format. There is one NaN, without sign or payload.
    Float(Format),
    /// A rounding mode.
    Rounding,
}

impl Sort {
    /// The width of the widest bit-vector.
    pub const MAX_WIDTH: u32 = 128;

    /// How many bits hold a value.
    pub fn width(self) -> u32 {
        match self {
            Sort::Bool => 1,
            Sort::Bits(width) => width,
            Sort::Float(format) => format.width(),
            Sort::Rounding => 3,
        }
    }

    /// The format, if this is a float sort.
    pub fn format(self) -> Option<Format> {
        if let Sort::Float(format) = self { Some(format) } else { None }
    }
}

/// The value of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A bit-vector.
    Bits {
        /// How many bits it has.
        width: u32,
        /// Those bits, zero-extended.
        bits: u128,
    },
    /// A float.
    Float(Float),
    /// A rounding mode.
    Rounding(Rounding),
}

impl Value {
    /// The value's sort.
    pub fn sort(self) -> Sort {
        match self {
            Value::Bool(_) => Sort::Bool,
            Value::Bits { width, .. } => Sort::Bits(width),
            Value::Float(float) => Sort::Float(float.format()),
            Value::Rounding(_) => Sort::Rounding,
        }
    }

    /// The encoding, in which equal values have equal bits.
    pub fn bits(self) -> u128 {
        match self {
            Value::Bool(truth) => truth.into(),
            Value::Bits { width, bits } => bits & mask(width),
            Value::Float(float) => float.canonical().bits(),
            Value::Rounding(mode) => rounding_bits(mode),
        }
    }

    /// The inverse of [`Value::bits`].
    pub fn from_bits(sort: Sort, bits: u128) -> Value {
        match sort {
            Sort::Bool => Value::Bool(bits & 1 == 1),
            Sort::Bits(width) => Value::Bits { width, bits: bits & mask(width) },
            Sort::Float(format) => Value::Float(Float::from_bits(format, bits).canonical()),
            Sort::Rounding => Value::Rounding(rounding_of(bits)),
        }
    }

    /// The float, if this is one.
    pub fn float(self) -> Option<Float> {
        if let Value::Float(float) = self { Some(float) } else { None }
    }
}

/// The low `width` bits set.
pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - width)
}

/// The two's complement reading of `width` bits.
pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

/// The mode's place in [`Rounding::ALL`].
pub(crate) fn rounding_bits(mode: Rounding) -> u128 {
    mode as u128
}

pub(crate) fn rounding_of(bits: u128) -> Rounding {
    Rounding::ALL[bits as usize % Rounding::ALL.len()]
}
