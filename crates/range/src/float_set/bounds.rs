//! The ends of a set of floats, and sets made from ends.

use std::fmt;

use floatproof_float::{Float, Format, Rounding};

use super::{FloatSet, Piece, grain};
use crate::span::Span;

impl FloatSet {
    /// The values from `lo` to `hi` by ordinal, so −0 is below +0. Neither may be NaN.
    pub fn between(lo: Float, hi: Float) -> Self {
        debug_assert!(!lo.is_nan() && !hi.is_nan());
        Self::from_ordinals(lo.format(), lo.ordinal(), hi.ordinal())
    }

    /// The values whose [ordinals](Float::ordinal) run from `lo` to `hi`; never NaN.
    pub fn from_ordinals(format: Format, lo: i128, hi: i128) -> Self {
        let side = |lo: i128, hi: i128| {
            if hi < 0 { Span::EMPTY } else { Span::new(lo.max(0) as u128, hi as u128) }
        };
        Self::from_magnitudes(format, [side(lo, hi), side(!hi, !lo)], grain::FINEST)
    }

    /// The set with these positive and negative magnitudes, which may include zero and infinity.
    pub(crate) fn from_magnitudes(format: Format, magnitudes: [Span; 2], grain: i32) -> Self {
        let infinity = format.infinity_bits();
        let ends = |negative: bool| {
            let span = magnitudes[usize::from(negative)];
            let bit = |end, piece: Piece| if span.contains(end) { piece.bit() } else { 0 };
            bit(0, Piece::zero(negative)) | bit(infinity, Piece::infinity(negative))
        };
        Self::from_parts(
            format,
            ends(false) | ends(true),
            magnitudes.map(|span| span.meet(Span::new(1, infinity - 1))),
            grain,
        )
    }

    /// The values that are numerically between `lo` and `hi`, so a zero bound admits both zeros.
    /// Neither may be NaN.
    pub fn from_f64_bounds(format: Format, lo: f64, hi: f64) -> Self {
        let lo = Float::from_f64(lo).convert(format, Rounding::TowardPositive).0;
        let hi = Float::from_f64(hi).convert(format, Rounding::TowardNegative).0;
        Self::at_least(lo).meet(&Self::at_most(hi))
    }

    /// The values `x` with `x >= bound`.
    pub fn at_least(bound: Float) -> Self {
        let lo = if bound.is_zero() { -1 } else { bound.ordinal() };
        Self::from_ordinals(bound.format(), if bound.is_nan() { i128::MAX } else { lo }, i128::MAX)
    }

    /// The values `x` with `x <= bound`.
    pub fn at_most(bound: Float) -> Self {
        Self::at_least(-bound).negated()
    }

    /// The values `x` with `x > bound`.
    pub fn above(bound: Float) -> Self {
        let lo = if bound.is_nan() {
            i128::MAX
        } else if bound.is_zero() {
            1
        } else {
            bound.ordinal() + 1
        };
        Self::from_ordinals(bound.format(), lo, i128::MAX)
    }

    /// The values `x` with `x < bound`.
    pub fn below(bound: Float) -> Self {
        Self::above(-bound).negated()
    }

    /// The pieces that have members, in rising order.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> + Clone + use<> {
        Piece::in_mask(self.pieces)
    }

    /// The least and greatest members in `piece`.
    pub fn piece(&self, piece: Piece) -> Option<(Float, Float)> {
        if !self.has(piece) {
            return None;
        }
        let (lo, hi) = {
            let span = self.magnitudes(piece);
            let value =
                |magnitude| Float::from_bits(self.format, magnitude).with_sign(piece.is_negative());
            (value(span.lo), value(span.hi))
        };
        Some(if piece.is_negative() { (hi, lo) } else { (lo, hi) })
    }

    /// The encodings of the magnitudes in a piece that has members.
    pub(crate) fn magnitudes(&self, piece: Piece) -> Span {
        match piece {
            Piece::Negative | Piece::Positive => self.span(piece.is_negative()),
            Piece::NegativeZero | Piece::PositiveZero => Span::point(0),
            Piece::NegativeInfinity | Piece::PositiveInfinity => {
                Span::point(self.format.infinity_bits())
            }
            Piece::Nan => Span::point(Float::nan(self.format).bits()),
        }
    }

    /// The least member other than NaN.
    pub fn min(&self) -> Option<Float> {
        Some(self.piece(self.pieces().find(|&piece| piece != Piece::Nan)?)?.0)
    }

    /// The greatest member other than NaN.
    pub fn max(&self) -> Option<Float> {
        self.negated().min().map(|least| -least)
    }

    /// The least and greatest members other than NaN.
    pub fn bounds(&self) -> Option<(Float, Float)> {
        self.min().zip(self.max())
    }

    /// [`FloatSet::bounds`] as `f64`, rounded outward.
    pub fn f64_bounds(&self) -> Option<(f64, f64)> {
        self.bounds().map(outward)
    }

    /// The least and greatest magnitudes among the finite non-zero members.
    pub fn nonzero_magnitudes(&self) -> Option<(Float, Float)> {
        let span = self.span(false).hull(self.span(true));
        (!span.is_empty()).then(|| {
            (Float::from_bits(self.format, span.lo), Float::from_bits(self.format, span.hi))
        })
    }

    /// A superset of both sets, such that repeated widening stops: each end that moved goes on to
    /// the next of the magnitudes in `thresholds`, and a grain that fell goes to 0 or is dropped.
    pub fn widen(&self, newer: &Self, thresholds: &[Float]) -> Self {
        let joined = self.join(newer);
        let limits = Span::new(1, self.format.infinity_bits() - 1);
        let candidates = || {
            thresholds
                .iter()
                .filter(|threshold| threshold.format() == self.format)
                .map(|threshold| threshold.magnitude())
                .filter(|&threshold| limits.contains(threshold))
        };
        let spans = [false, true].map(|negative| {
            let (old, mut span) = (self.span(negative), joined.span(negative));
            if !old.is_empty() && span.lo < old.lo {
                span.lo = candidates()
                    .filter(|&threshold| threshold <= span.lo)
                    .max()
                    .unwrap_or(limits.lo);
            }
            if !old.is_empty() && span.hi > old.hi {
                span.hi = candidates()
                    .filter(|&threshold| threshold >= span.hi)
                    .min()
                    .unwrap_or(limits.hi);
            }
            span
        });
        let grain = match joined.grain {
            same if same == self.grain || self.grain == grain::COARSEST => same,
            0.. => 0,
            _ => grain::FINEST,
        };
        Self {
            signalling: joined.signalling,
            ..Self::from_parts(self.format, joined.pieces, spans, grain)
        }
    }
}

fn outward((lo, hi): (Float, Float)) -> (f64, f64) {
    if Format::BINARY64.includes(lo.format()) {
        return (lo.to_f64(), hi.to_f64());
    }
    let round = |value: Float, rounding| value.convert(Format::BINARY64, rounding).0.to_f64();
    (round(lo, Rounding::TowardNegative), round(hi, Rounding::TowardPositive))
}

/// As `[-1, 2] or 5 or nan`, with pieces that touch merged.
impl fmt::Display for FloatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self
            .runs()
            .map(|(lo, hi)| if lo == hi { lo.to_string() } else { format!("[{lo}, {hi}]") })
            .collect();
        parts.extend(self.has_nan().then(|| "nan".to_owned()));
        f.pad(&if parts.is_empty() { "nothing".to_owned() } else { parts.join(" or ") })
    }
}

impl fmt::Debug for FloatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}")?;
        if self.grain != self.without_grain().grain {
            write!(f, ", step 2^{}", self.grain)?;
        }
        f.write_str(if self.signalling { ", signalling}" } else { "}" })
    }
}
