//! Gathering the outcome of an approximate function from the host's values at corners.

use floatproof_float::{Flags, Float, Format, MathFunction, MathMode, MathValue, Rounding};

use super::accuracy::{error_bound, glibc_bound};
use crate::float_set::grain::FINEST;
use crate::outcome::Gatherer;
use crate::span::Span;
use crate::{FloatSet, Outcome, Piece};

/// What is known of a stretch of results beyond the error bound, at nearest-even.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// The encodings of the least and greatest magnitudes that any library returns.
    pub limits: Span,
    /// Whether every result overflows.
    pub overflows: bool,
}

impl Facts {
    pub const NONE: Self = Self::within(0, u128::MAX);

    pub const fn within(lo: u128, hi: u128) -> Self {
        Self { limits: Span::new(lo, hi), overflows: false }
    }
}

/// The results and flags of one approximate function, gathered stretch by stretch.
pub(super) struct Enclosure {
    pub function: MathFunction,
    pub format: Format,
    /// The encodings of 1 and of infinity.
    pub one: u128,
    pub infinity: u128,
    /// How many floats the library's result may be off at nearest-even.
    pub bound: u32,
    nearest: bool,
    results: Gatherer,
}

impl Enclosure {
    pub fn new(function: MathFunction, format: Format, mode: MathMode) -> Self {
        let (one, infinity) = (Float::one(format).bits(), format.infinity_bits());
        Self {
            function,
            format,
            one,
            infinity,
            bound: error_bound(function, format, mode.library),
            nearest: mode.rounding == Rounding::NearestEven,
            results: Gatherer::new(format, Rounding::NearestEven),
        }
    }

    pub fn is_nearest(&self) -> bool {
        self.nearest
    }

    /// The value with this sign and magnitude.
    pub fn value(&self, negative: bool, magnitude: u128) -> Float {
        Float::from_bits(self.format, magnitude).with_sign(negative)
    }

    /// The encoding of `2^exponent`, which is 0 or infinity's beyond the format.
    pub fn power_of_two(&self, exponent: i64) -> u128 {
        Float::from_scaled(self.format, false, 1, exponent, Rounding::NearestEven).0.bits()
    }

    /// The host's value of `function`.
    pub fn host<const N: usize>(&self, function: MathFunction, operands: [Float; N]) -> Float {
        function
            .approximate(self.format, &operands.map(MathValue::Float))
            .expect("the host has the function being enclosed, and so the rest of C99")
    }

    /// The host's value of the function being enclosed.
    pub fn at<const N: usize>(&self, operands: [Float; N]) -> Float {
        self.host(self.function, operands)
    }

    /// Adds a zero, an infinity or NaN, which comes with `flags`.
    pub fn special(&mut self, piece: Piece, flags: Flags) {
        self.results.special(piece, flags);
    }

    /// Adds ±1, exactly.
    pub fn unit(&mut self, negative: bool) {
        self.results.exact(negative, Span::point(self.one), 0);
    }

    /// Adds finite results that need no padding, and raise nothing.
    pub fn finite(&mut self, values: &FloatSet) {
        for piece in values.finite_part().pieces() {
            self.results.rounded(piece.is_negative(), values.magnitudes(piece), FINEST);
        }
    }

    /// Adds results from `lo` to `hi` of a function that passes through zero too steeply for any
    /// of them to be subnormal.
    pub fn oscillating(&mut self, lo: f64, hi: f64) {
        let normal = Span::new(Float::min_normal(self.format).bits(), self.infinity);
        self.finite(&FloatSet::from_f64_bounds(self.format, lo, hi).restrict(u8::MAX, [normal; 2]));
    }

    /// Notes flags that may come with results that are added as clean.
    pub fn may_raise(&mut self, flags: Flags) {
        self.results.flags |= flags;
    }

    /// Adds the results of a stretch on which the true magnitude lies between those at two
    /// corners, where the host gave the magnitudes `a` and `b`.
    pub fn between(&mut self, negative: bool, a: u128, b: u128, facts: Facts) {
        // The host's error at nearest-even, and the analysed library's in its own direction.
        let padding =
            u128::from(glibc_bound(self.function) + self.bound * if self.nearest { 1 } else { 4 });
        let mut span =
            Span::new(a.min(b).saturating_sub(padding), (a.max(b) + padding).min(self.infinity));
        if self.nearest && facts.overflows {
            span = Span::point(self.infinity);
        } else if self.nearest {
            span = Span {
                lo: span.lo.clamp(facts.limits.lo, facts.limits.hi),
                hi: span.hi.clamp(facts.limits.lo, facts.limits.hi),
            };
        }
        self.may_raise(Flags::UNDERFLOW.when(span.lo <= Float::min_normal(self.format).bits()));
        // A directed overflow may give the greatest finite value, which the padded span holds.
        self.results.rounded(negative, span, FINEST);
    }

    pub fn finish(&self) -> Outcome {
        self.results.finish()
    }
}

/// The non-empty parts of `span` below, at and between the rising `cuts`, and above them.
pub(super) fn cut(span: Span, cuts: &[u128]) -> impl Iterator<Item = Span> {
    let starts = std::iter::once(0).chain(cuts.iter().flat_map(|&cut| [cut, cut + 1]));
    let ends = cuts.iter().flat_map(|&cut| [cut - 1, cut]).chain([u128::MAX]);
    starts
        .zip(ends)
        .map(move |(lo, hi)| span.meet(Span::new(lo, hi)))
        .filter(|part| !part.is_empty())
}
