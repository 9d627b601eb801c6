//! One floating-point value: its encoding, class, order and neighbours.

use std::cmp::Ordering;
use std::ops::Neg;

use crate::Format;

/// A value of some [`Format`]. Equality and hashing are by bits; see [`Float::compare`] for IEEE's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    bits: u128,
    format: Format,
}

/// What kind of value a [`Float`] is, sign aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// +0 or −0.
    Zero,
    /// Not zero, and below the least normal magnitude.
    Subnormal,
    /// Finite, with full precision.
    Normal,
    /// +∞ or −∞.
    Infinite,
    /// Not a number.
    Nan,
}

impl Float {
    /// The value with this interchange encoding; bits beyond the format's width are ignored.
    #[inline]
    pub const fn from_bits(format: Format, bits: u128) -> Self {
        Self { bits: bits & (u128::MAX >> (128 - format.width())), format }
    }

    /// The interchange encoding.
    #[inline]
    pub const fn bits(self) -> u128 {
        self.bits
    }

    /// The value's format.
    #[inline]
    pub const fn format(self) -> Format {
        self.format
    }

    /// A zero.
    pub const fn zero(format: Format, negative: bool) -> Self {
        Self { bits: 0, format }.with_sign(negative)
    }

    /// The value 1.
    pub const fn one(format: Format) -> Self {
        Self { bits: (format.max_exponent() as u128) << format.fraction_bits(), format }
    }

    /// An infinity.
    pub const fn infinity(format: Format, negative: bool) -> Self {
        Self { bits: format.infinity_bits(), format }.with_sign(negative)
    }

    /// The quiet NaN with a clear sign bit and no payload.
    pub const fn nan(format: Format) -> Self {
        Self { bits: format.infinity_bits() | 1 << (format.fraction_bits() - 1), format }
    }

    /// The greatest finite value.
    pub const fn max_finite(format: Format) -> Self {
        Self { bits: format.infinity_bits() - 1, format }
    }

    /// The least positive normal value.
    pub const fn min_normal(format: Format) -> Self {
        Self { bits: 1 << format.fraction_bits(), format }
    }

    /// The least positive value.
    pub const fn min_subnormal(format: Format) -> Self {
        Self { bits: 1, format }
    }

    /// The encoding without its sign bit. Magnitudes compare as these integers do.
    #[inline]
    pub const fn magnitude(self) -> u128 {
        self.bits & (self.format.sign_mask() - 1)
    }

    /// Whether the sign bit is set; true of −0, and of some NaNs.
    #[inline]
    pub const fn is_negative(self) -> bool {
        self.bits & self.format.sign_mask() != 0
    }

    /// The same magnitude with this sign.
    #[inline]
    pub const fn with_sign(self, negative: bool) -> Self {
        let sign = if negative { self.format.sign_mask() } else { 0 };
        Self { bits: self.magnitude() | sign, format: self.format }
    }

    /// The value with its sign bit cleared.
    pub const fn abs(self) -> Self {
        self.with_sign(false)
    }

    /// The value itself, or [`Float::nan`] for every NaN.
    pub const fn canonical(self) -> Self {
        if self.is_nan() { Self::nan(self.format) } else { self }
    }

    /// The value's class.
    #[inline]
    pub const fn class(self) -> Class {
        match self.magnitude() {
            0 => Class::Zero,
            m if m >> self.format.fraction_bits() == 0 => Class::Subnormal,
            m if m < self.format.infinity_bits() => Class::Normal,
            m if m == self.format.infinity_bits() => Class::Infinite,
            _ => Class::Nan,
        }
    }

    /// Whether this is a NaN.
    #[inline]
    pub const fn is_nan(self) -> bool {
        self.magnitude() > self.format.infinity_bits()
    }

    /// Whether this is a NaN that makes an operation raise invalid.
    pub const fn is_signalling(self) -> bool {
        self.is_nan() && self.bits >> (self.format.fraction_bits() - 1) & 1 == 0
    }

    /// Whether this is +∞ or −∞.
    #[inline]
    pub const fn is_infinite(self) -> bool {
        self.magnitude() == self.format.infinity_bits()
    }

    /// Whether this is neither infinite nor NaN.
    #[inline]
    pub const fn is_finite(self) -> bool {
        self.magnitude() < self.format.infinity_bits()
    }

    /// Whether this is +0 or −0.
    #[inline]
    pub const fn is_zero(self) -> bool {
        self.magnitude() == 0
    }

    /// Whether this is subnormal.
    pub const fn is_subnormal(self) -> bool {
        matches!(self.class(), Class::Subnormal)
    }

    /// Whether this is normal.
    pub const fn is_normal(self) -> bool {
        matches!(self.class(), Class::Normal)
    }

    /// Whether this is finite and has no fractional part.
    pub fn is_integer(self) -> bool {
        self.is_zero() || self.is_finite() && self.lowest_bit() >= 0
    }

    /// A finite value's magnitude as `significand · 2^exponent`, where `2^exponent` is its ulp.
    #[inline]
    pub const fn decompose(self) -> (u128, i32) {
        let hidden = 1 << self.format.fraction_bits();
        let field = (self.magnitude() >> self.format.fraction_bits()) as i32;
        let fraction = self.bits & (hidden - 1);
        if field == 0 {
            (fraction, self.format.subnormal_exponent())
        } else {
            (fraction | hidden, self.format.subnormal_exponent() + field - 1)
        }
    }

    /// The exponent of the highest set bit of a finite non-zero value: ⌊log₂|x|⌋.
    pub const fn highest_bit(self) -> i32 {
        let (significand, exponent) = self.decompose();
        exponent + 127 - significand.leading_zeros() as i32
    }

    /// The exponent of the lowest set bit of a finite non-zero value.
    pub const fn lowest_bit(self) -> i32 {
        let (significand, exponent) = self.decompose();
        exponent + significand.trailing_zeros() as i32
    }

    /// The position in the order −∞ < … < −0 < +0 < … < +∞, with +0 at 0 and −0 at −1.
    /// NaNs lie beyond the infinities.
    #[inline]
    pub const fn ordinal(self) -> i128 {
        let magnitude = self.magnitude() as i128;
        if self.is_negative() { !magnitude } else { magnitude }
    }

    /// The inverse of [`Float::ordinal`].
    #[inline]
    pub const fn from_ordinal(format: Format, ordinal: i128) -> Self {
        let magnitude = if ordinal < 0 { !ordinal } else { ordinal };
        Self::from_bits(format, magnitude as u128).with_sign(ordinal < 0)
    }

    /// The next value by ordinal, so +0 follows −0. +∞ and NaN stay.
    pub const fn succ(self) -> Self {
        if self.is_nan() || self.is_infinite() && !self.is_negative() {
            return self;
        }
        Self::from_ordinal(self.format, self.ordinal() + 1)
    }

    /// The previous value by ordinal, so −0 precedes +0. −∞ and NaN stay.
    pub fn pred(self) -> Self {
        -(-self).succ()
    }

    /// IEEE comparison with a value of the same format: the zeros are equal, and NaN is unordered.
    #[inline]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        if self.is_nan() || other.is_nan() {
            None
        } else if self.is_zero() && other.is_zero() {
            Some(Ordering::Equal)
        } else {
            Some(self.ordinal().cmp(&other.ordinal()))
        }
    }

    /// The lesser value, as C's `fmin`: a NaN is ignored. −0 counts as less than +0.
    pub fn min(self, other: Self) -> Self {
        if self.is_nan() || !other.is_nan() && other.ordinal() < self.ordinal() {
            other.canonical()
        } else {
            self
        }
    }

    /// The greater value, as C's `fmax`: a NaN is ignored. +0 counts as greater than −0.
    pub fn max(self, other: Self) -> Self {
        (-(-self).min(-other)).canonical()
    }
}

impl Neg for Float {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { bits: self.bits ^ self.format.sign_mask(), format: self.format }
    }
}
