//! Rounding an exact real number into a format.

use dashu::base::{BitTest, DivRem};
use dashu::integer::UBig;

use crate::{Flags, Float, Format};

/// An IEEE 754 rounding direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rounding {
    /// To nearest, ties to the even significand.
    #[default]
    NearestEven,
    /// To nearest, ties away from zero.
    NearestAway,
    /// Toward +∞.
    TowardPositive,
    /// Toward −∞.
    TowardNegative,
    /// Toward zero.
    TowardZero,
}

impl Rounding {
    /// All five directions.
    pub const ALL: [Self; 5] = [
        Self::NearestEven,
        Self::NearestAway,
        Self::TowardPositive,
        Self::TowardNegative,
        Self::TowardZero,
    ];

    /// Whether this direction never increases the magnitude of a value with this sign.
    pub const fn truncates(self, negative: bool) -> bool {
        match self {
            Self::NearestEven | Self::NearestAway => false,
            Self::TowardPositive => negative,
            Self::TowardNegative => !negative,
            Self::TowardZero => true,
        }
    }

    /// The magnitude `significand / 2^shift` rounded to an integer, and whether that was inexact.
    pub(crate) fn shift_right(self, negative: bool, significand: u128, shift: u32) -> (u128, bool) {
        if shift == 0 {
            return (significand, false);
        }
        let kept = significand.unbounded_shr(shift);
        let half = significand.unbounded_shr(shift - 1) & 1 == 1;
        let rest = significand != 0 && significand.trailing_zeros() < shift - 1;
        let increment = match self {
            Self::NearestEven => half && (rest || kept & 1 == 1),
            Self::NearestAway => half,
            _ => (half || rest) && !self.truncates(negative),
        };
        (kept + u128::from(increment), half || rest)
    }
}

impl Float {
    /// Rounds `±significand · 2^exponent`.
    ///
    /// A caller that has dropped non-zero bits sets the lowest one, and keeps at least two more
    /// bits than the precision. Rounding to odd in this way never changes the final result.
    pub fn from_scaled(
        format: Format,
        negative: bool,
        significand: u128,
        exponent: i64,
        rounding: Rounding,
    ) -> (Self, Flags) {
        if significand == 0 {
            return (Self::zero(format, negative), Flags::NONE);
        }
        // Beyond these limits every significand overflows, or lies below half the least subnormal.
        let limit = i64::from(format.max_exponent()) + 2 * i64::from(u128::BITS);
        let spare = significand.leading_zeros();
        let top = exponent.clamp(-limit, limit) + 127 - i64::from(spare);
        let significand = significand << spare;
        let normal_shift = 128 - format.precision();
        // How many bits of precision a subnormal result loses.
        let deficit = (i64::from(format.min_exponent()) - top).max(0) as u32;
        let (rounded, inexact) =
            rounding.shift_right(negative, significand, normal_shift + deficit);

        let carries = || {
            rounding.shift_right(negative, significand, normal_shift).0 >> format.precision() != 0
        };
        if top > i64::from(format.max_exponent())
            || top == i64::from(format.max_exponent()) && carries()
        {
            let result = if rounding.truncates(negative) {
                Self::max_finite(format)
            } else {
                Self::infinity(format, false)
            };
            return (result.with_sign(negative), Flags::OVERFLOW | Flags::INEXACT);
        }
        // The hidden bit, and any carry out of the significand, add to the exponent field.
        let field = (top - i64::from(format.min_exponent())).max(0) as u128;
        let result = Self::from_bits(format, (field << format.fraction_bits()) + rounded)
            .with_sign(negative);
        let tiny = deficit > 1 || deficit == 1 && !carries();
        (result, (Flags::INEXACT | Flags::UNDERFLOW.when(tiny)).when(inexact))
    }

    /// Rounds `±numerator / denominator`, of any size. The denominator must not be zero.
    pub fn from_rational(
        format: Format,
        negative: bool,
        numerator: &UBig,
        denominator: &UBig,
        rounding: Rounding,
    ) -> (Self, Flags) {
        Exact::quotient(format, negative, numerator, denominator, 0).round(format, rounding)
    }
}

/// The number `±significand · 2^exponent`, exact or rounded to odd with bits to spare.
pub(crate) struct Exact {
    pub negative: bool,
    pub significand: UBig,
    pub exponent: i64,
}

impl Exact {
    /// The value of a finite float.
    pub fn of(value: Float) -> Self {
        let (significand, exponent) = value.decompose();
        Self {
            negative: value.is_negative(),
            significand: significand.into(),
            exponent: exponent.into(),
        }
    }

    /// `±numerator / denominator · 2^exponent`, with enough bits to be rounded into `format`.
    pub fn quotient(
        format: Format,
        negative: bool,
        numerator: &UBig,
        denominator: &UBig,
        exponent: i64,
    ) -> Self {
        let shift = (denominator.bit_len() + format.precision() as usize + 2)
            .saturating_sub(numerator.bit_len());
        let (quotient, remainder) = (numerator << shift).div_rem(denominator);
        Self {
            negative,
            significand: quotient | UBig::from(!remainder.is_zero()),
            exponent: exponent - shift as i64,
        }
    }

    /// The exponent just above the highest set bit.
    pub fn top(&self) -> i64 {
        self.exponent + self.significand.bit_len() as i64
    }

    pub fn round(self, format: Format, rounding: Rounding) -> (Float, Flags) {
        let excess = self.significand.bit_len().saturating_sub(128);
        let sticky =
            excess > 0 && self.significand.trailing_zeros().is_some_and(|zeros| zeros < excess);
        let kept = u128::try_from(self.significand >> excess).expect("at most 128 bits are left");
        Float::from_scaled(
            format,
            self.negative,
            kept | u128::from(sticky),
            self.exponent.saturating_add(excess as i64),
            rounding,
        )
    }
}
