//! What an operation can do on sets of operands.

use floatproof_float::{Flags, Float, Format, Rounding};

use crate::float_set::grain;
use crate::span::Span;
use crate::{FloatSet, Piece};

/// The possible results and flags of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Every result.
    pub all: FloatSet,
    /// The results of the operands that raise none of invalid, divide-by-zero and overflow.
    pub clean: FloatSet,
    /// The flags that may be raised. Inexact is not tracked.
    pub flags: Flags,
}

impl Outcome {
    /// An outcome that raises nothing.
    pub const fn quiet(results: FloatSet) -> Self {
        Self { all: results, clean: results, flags: Flags::NONE }
    }

    /// The outcome of one concrete operation.
    pub fn of((value, flags): (Float, Flags)) -> Self {
        let all = FloatSet::singleton(value);
        let clean =
            if flags.intersects(Flags::SEVERE) { FloatSet::empty(value.format()) } else { all };
        Self { all, clean, flags: flags.without(Flags::INEXACT) }
    }

    /// What either outcome allows.
    pub fn join(&self, other: &Self) -> Self {
        Self {
            all: self.all.join(&other.all),
            clean: self.clean.join(&other.clean),
            flags: self.flags | other.flags,
        }
    }

    /// The results of the operands that raise none of the severe flags in `fatal`.
    pub fn surviving(&self, fatal: Flags) -> FloatSet {
        let tolerated = (self.flags & Flags::SEVERE).without(fatal);
        if tolerated.is_empty() {
            self.clean
        } else if !tolerated.contains(Flags::INVALID) {
            // Only invalid comes with a NaN.
            self.clean.join(&self.all.without_nan())
        } else if tolerated == Flags::INVALID {
            self.clean.with_mask(Piece::Nan.bit())
        } else {
            self.all
        }
    }

    /// Whether a result may be subnormal, exact or not.
    pub fn may_be_subnormal(&self) -> bool {
        self.all.has_subnormal()
    }
}

/// Gathers an [`Outcome`] from the parts of an operation's domain.
pub(crate) struct Gatherer {
    format: Format,
    rounding: Rounding,
    /// The clean results: single-valued pieces, and the finite non-zero magnitudes by sign.
    mask: u8,
    spans: [Span; 2],
    grain: i32,
    /// The pieces that come with a severe flag. A finite piece stands for its greatest magnitude.
    raised: u8,
    pub flags: Flags,
}

impl Gatherer {
    #[inline]
    pub fn new(format: Format, rounding: Rounding) -> Self {
        Self {
            format,
            rounding,
            mask: 0,
            spans: [Span::EMPTY; 2],
            grain: grain::COARSEST,
            raised: 0,
            flags: Flags::NONE,
        }
    }

    /// Adds a zero, an infinity or NaN, which comes with `flags`.
    #[inline]
    pub fn special(&mut self, piece: Piece, flags: Flags) {
        *(if flags.is_empty() { &mut self.mask } else { &mut self.raised }) |= piece.bit();
        self.flags |= flags;
    }

    /// Notes that a signalling NaN in `operand` raises invalid.
    #[inline]
    pub fn signalling(&mut self, operand: &FloatSet) {
        self.flags |= Flags::INVALID.when(operand.has_signalling_nan());
    }

    /// Adds finite non-zero magnitudes that are multiples of `2^grain`.
    #[inline]
    pub fn exact(&mut self, negative: bool, span: Span, grain: i32) {
        self.spans[usize::from(negative)] = self.spans[usize::from(negative)].hull(span);
        self.grain = self.grain.min(grain);
    }

    /// Adds rounded magnitudes, among which infinity's stands for overflow.
    ///
    /// Rounding a multiple of `2^grain` gives such a multiple, so the exact values' grain holds.
    #[inline]
    pub fn rounded(&mut self, negative: bool, mut span: Span, grain: i32) {
        if span.lo == 0 {
            self.mask |= Piece::zero(negative).bit();
            span.lo = 1;
        }
        let infinity = self.format.infinity_bits();
        if span.hi >= infinity {
            let result = if self.rounding.truncates(negative) {
                Piece::span(negative)
            } else {
                Piece::infinity(negative)
            };
            self.special(result, Flags::OVERFLOW);
            span.hi = infinity - 1;
        }
        if !span.is_empty() {
            self.exact(negative, span, grain);
        }
    }

    #[inline]
    pub fn finish(&self) -> Outcome {
        let clean = FloatSet::from_parts(self.format, self.mask, self.spans, self.grain);
        let mut all = clean.with_mask(self.raised);
        for negative in [false, true] {
            if self.raised & Piece::span(negative).bit() != 0 {
                all = all
                    .join(&FloatSet::singleton(Float::max_finite(self.format).with_sign(negative)));
            }
        }
        Outcome { all, clean, flags: self.flags }
    }
}

/// A rounded result's magnitude for [`Gatherer::rounded`]: infinity's if it overflowed.
pub(crate) fn rounded_magnitude((value, flags): (Float, Flags)) -> u128 {
    if flags.contains(Flags::OVERFLOW) { value.format().infinity_bits() } else { value.magnitude() }
}

/// The magnitudes, as [`rounded_magnitude`] gives them, of the results of finite operands that
/// have this sign and lie in `results` without raising a `forbidden` overflow. Unused spans are empty.
#[inline]
pub(crate) fn wanted_magnitudes(
    results: &FloatSet,
    negative: bool,
    rounding: Rounding,
    forbidden: Flags,
) -> [Span; 3] {
    let infinity = results.format().infinity_bits();
    let mut middle = results.span(negative);
    let overflows = !forbidden.contains(Flags::OVERFLOW)
        && if rounding.truncates(negative) {
            middle.hi == infinity - 1
        } else {
            results.has(Piece::infinity(negative))
        };
    let mut end = |present: bool, magnitude: u128, touches: bool| {
        if present && touches {
            middle = middle.hull(Span::point(magnitude));
        }
        if present && !touches { Span::point(magnitude) } else { Span::EMPTY }
    };
    let span = results.span(negative);
    let zero = end(results.has(Piece::zero(negative)), 0, span.lo == 1);
    let overflow = end(overflows, infinity, span.hi == infinity - 1);
    [middle, zero, overflow]
}
