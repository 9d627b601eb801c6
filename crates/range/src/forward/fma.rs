//! The fused multiply-add of sets.

use floatproof_float::{Flags, Float, Format, Rounding};

use crate::outcome::Gatherer;
use crate::span::Span;
use crate::{FloatSet, Outcome, Piece};

/// One piece of each operand of `x * y + z`. On it the result is NaN everywhere or nowhere, and
/// monotone in each operand's magnitude.
#[derive(Clone, Copy)]
pub(crate) struct FmaBox {
    format: Format,
    rounding: Rounding,
    pub pieces: [Piece; 3],
    pub magnitudes: [Span; 3],
}

impl FmaBox {
    pub fn all(operands: [&FloatSet; 3], rounding: Rounding) -> impl Iterator<Item = Self> {
        let [x, y, z] = operands;
        x.pieces()
            .flat_map(move |a| y.pieces().flat_map(move |b| z.pieces().map(move |c| [a, b, c])))
            .map(move |pieces| Self {
                format: x.format(),
                rounding,
                pieces,
                magnitudes: std::array::from_fn(|index| operands[index].magnitudes(pieces[index])),
            })
    }

    /// Whether the result rises with this operand's magnitude.
    pub fn rises(&self, operand: usize) -> bool {
        let [a, b, c] = self.pieces.map(Piece::is_negative);
        if operand == 2 { !c } else { a == b }
    }

    /// The magnitudes at which the result is greatest, or least.
    pub fn corner(&self, greatest: bool) -> [u128; 3] {
        std::array::from_fn(|index| {
            if self.rises(index) == greatest {
                self.magnitudes[index].hi
            } else {
                self.magnitudes[index].lo
            }
        })
    }

    fn operands(&self, magnitudes: [u128; 3]) -> [Float; 3] {
        std::array::from_fn(|index| {
            Float::from_bits(self.format, magnitudes[index])
                .with_sign(self.pieces[index].is_negative())
        })
    }

    pub fn apply(&self, magnitudes: [u128; 3]) -> (Float, Flags) {
        let [x, y, z] = self.operands(magnitudes);
        x.fma(y, z, self.rounding)
    }

    pub fn value(&self, magnitudes: [u128; 3]) -> Float {
        let [x, y, z] = self.operands(magnitudes);
        match (self.format, self.rounding) {
            (Format::BINARY64, Rounding::NearestEven) => {
                Float::from_f64(x.to_f64().mul_add(y.to_f64(), z.to_f64()))
            }
            (Format::BINARY32, Rounding::NearestEven) => {
                Float::from_f32(x.to_f32().mul_add(y.to_f32(), z.to_f32()))
            }
            _ => x.fma(y, z, self.rounding).0,
        }
    }

    pub fn is_finite(&self) -> bool {
        self.pieces.iter().all(|piece| piece.is_span() || piece.is_zero())
    }

    /// A corner's ordinal, which is an infinity's if it overflows.
    fn extreme(&self, greatest: bool) -> i128 {
        let corner = self.corner(greatest);
        let value = self.value(corner);
        let truncated = value.abs() == Float::max_finite(self.format)
            && self.apply(corner).1.contains(Flags::OVERFLOW);
        if truncated { Float::infinity(self.format, value.is_negative()) } else { value }.ordinal()
    }
}

/// `x * y + z`, rounded once.
pub fn fma(x: &FloatSet, y: &FloatSet, z: &FloatSet, rounding: Rounding) -> Outcome {
    let (format, operands) = (x.format(), [x, y, z]);
    let mut results = Gatherer::new(format, rounding);
    for part in FmaBox::all(operands, rounding) {
        operands.iter().for_each(|operand| results.signalling(operand));
        if !part.is_finite() {
            let (value, flags) = part.apply(part.corner(true));
            results.special(Piece::of(value), flags);
            // Whether 0 · ∞ + NaN raises invalid is left to the platform.
            let [a, b, _] = part.pieces;
            results.flags |= Flags::INVALID
                .when(a.is_zero() && b.is_infinite() || a.is_infinite() && b.is_zero());
            continue;
        }
        let grain_of = |index: usize| operands[index].only(&[part.pieces[index]]).grain();
        let has_product = part.pieces[0].is_span() && part.pieces[1].is_span();
        let grain =
            if has_product { grain_of(2).min(grain_of(0) + grain_of(1)) } else { grain_of(2) };
        let (lo, hi) = (part.extreme(false), part.extreme(true));
        for (negative, lo, hi) in [(false, lo.max(0), hi), (true, (!hi).max(0), !lo)] {
            if lo <= hi {
                let tiny = lo as u128 <= Float::min_normal(format).bits();
                results.flags |= Flags::UNDERFLOW.when(tiny && grain < format.subnormal_exponent());
                results.rounded(negative, Span::new(lo as u128, hi as u128), grain);
            }
        }
    }
    results.finish()
}
