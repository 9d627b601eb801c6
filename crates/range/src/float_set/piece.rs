//! The seven pieces into which every set of floats is cut.

use floatproof_float::{Class, Float};

/// A part of a format on which each basic operation is monotone, or NaN throughout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    /// −∞
    NegativeInfinity,
    /// The finite values below zero.
    Negative,
    /// −0
    NegativeZero,
    /// +0
    PositiveZero,
    /// The finite values above zero.
    Positive,
    /// +∞
    PositiveInfinity,
    /// Every NaN.
    Nan,
}

impl Piece {
    /// The infinities and NaN.
    pub const NON_FINITE: [Self; 3] = [Self::NegativeInfinity, Self::PositiveInfinity, Self::Nan];

    /// All pieces, in rising order, then NaN.
    pub const ALL: [Self; 7] = [
        Self::NegativeInfinity,
        Self::Negative,
        Self::NegativeZero,
        Self::PositiveZero,
        Self::Positive,
        Self::PositiveInfinity,
        Self::Nan,
    ];

    /// The piece that holds `value`.
    pub fn of(value: Float) -> Self {
        match value.class() {
            Class::Nan => Self::Nan,
            Class::Infinite => Self::infinity(value.is_negative()),
            Class::Zero => Self::zero(value.is_negative()),
            Class::Normal | Class::Subnormal => Self::span(value.is_negative()),
        }
    }

    /// The zero with this sign.
    pub const fn zero(negative: bool) -> Self {
        if negative { Self::NegativeZero } else { Self::PositiveZero }
    }

    /// The finite non-zero values with this sign.
    pub const fn span(negative: bool) -> Self {
        if negative { Self::Negative } else { Self::Positive }
    }

    /// The infinity with this sign.
    pub const fn infinity(negative: bool) -> Self {
        if negative { Self::NegativeInfinity } else { Self::PositiveInfinity }
    }

    /// Whether the piece's values have the sign bit set; false for NaN.
    pub const fn is_negative(self) -> bool {
        (self as u8) < Self::PositiveZero as u8
    }

    /// Whether this is one of the zeros.
    pub const fn is_zero(self) -> bool {
        matches!(self, Self::NegativeZero | Self::PositiveZero)
    }

    /// Whether this is one of the two pieces of finite non-zero values.
    pub const fn is_span(self) -> bool {
        matches!(self, Self::Negative | Self::Positive)
    }

    /// Whether this is one of the infinities.
    pub const fn is_infinite(self) -> bool {
        matches!(self, Self::NegativeInfinity | Self::PositiveInfinity)
    }

    /// The piece's place in a mask of pieces.
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The pieces in a mask.
    #[inline]
    pub(crate) fn in_mask(mut mask: u8) -> impl Iterator<Item = Self> + Clone {
        std::iter::from_fn(move || {
            let piece = *Self::ALL.get(mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
            Some(piece)
        })
    }
}
