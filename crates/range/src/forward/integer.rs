//! Between floats and integers: by value, and by bits.

use floatproof_float::{Float, Format, Rounding};

use crate::float_set::grain;
use crate::outcome::{Gatherer, rounded_magnitude};
use crate::span::Span;
use crate::{FloatSet, IntSet, Outcome, Piece};

/// What a conversion to an integer type can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// The results of the operands that the type can hold.
    pub valid: IntSet,
    /// Whether an operand is NaN or out of the type's range.
    pub may_fail: bool,
}

impl Conversion {
    /// Every result, where a failed conversion gives any value.
    pub fn all(&self) -> IntSet {
        if self.may_fail { IntSet::full(self.valid.width()) } else { self.valid }
    }
}

/// The members of `x` that round to a value of the integer type.
pub(crate) fn convertible(x: &FloatSet, width: u32, signed: bool, rounding: Rounding) -> FloatSet {
    let format = x.format();
    let spans = [false, true].map(|negative| {
        let exponent = if signed {
            width - 1
        } else if negative {
            0
        } else {
            width
        };
        let guess = || Float::from_scaled(format, false, 1, exponent.into(), rounding).0.bits();
        x.span(negative).prefix(guess, |magnitude| {
            Float::from_bits(format, magnitude)
                .with_sign(negative)
                .to_int(width, signed, rounding)
                .0
                .is_some()
        })
    });
    x.finite_part().restrict(u8::MAX, spans)
}

/// Conversion to an integer of `width` bits. C's casts round toward zero.
pub fn to_int(x: &FloatSet, width: u32, signed: bool, rounding: Rounding) -> Conversion {
    let inside = convertible(x, width, signed, rounding);
    let convert = |value: Float| value.to_int(width, signed, rounding).0;
    let ends = inside
        .pieces()
        .filter_map(|piece| inside.piece(piece))
        .filter_map(|(lo, hi)| convert(lo).zip(convert(hi)));
    let valid =
        IntSet::from_wrapping_ranges(width, ends).multiples_of(inside.grain().clamp(0, 128) as u32);
    Conversion { valid, may_fail: inside != *x }
}

/// Conversion from an integer.
pub fn from_int(x: &IntSet, signed: bool, format: Format, rounding: Rounding) -> Outcome {
    let mut results = Gatherer::new(format, rounding);
    for (negative, span) in x.magnitudes(signed) {
        let round = |magnitude| {
            rounded_magnitude(Float::from_scaled(format, negative, magnitude, 0, rounding))
        };
        results.rounded(
            negative,
            Span { lo: round(span.lo), hi: round(span.hi) },
            x.trailing_zeros() as i32,
        );
    }
    results.finish()
}

/// The bits in memory of the positive value with this encoding. It rises with the encoding.
fn magnitude_to_memory(format: Format, magnitude: u128) -> u128 {
    Float::from_bits(format, magnitude).to_memory()
}

fn memory_width(format: Format) -> u32 {
    format.width() + u32::from(format == Format::X87)
}

/// The bits that hold the members in memory: 80 of them for [`Format::X87`].
pub fn to_bits(x: &FloatSet) -> IntSet {
    let (format, width) = (x.format(), memory_width(x.format()));
    if format == Format::X87 && x.has_signalling_nan() {
        return IntSet::full(width);
    }
    let nan = if x.has_nan() {
        Span::new(format.infinity_bits() + 1, format.sign_mask() - 1)
    } else {
        Span::EMPTY
    };
    let ranges = [false, true].into_iter().filter_map(|negative| {
        let pieces =
            x.pieces().filter(|&piece| piece != Piece::Nan && piece.is_negative() == negative);
        let span = pieces.fold(nan, |span, piece| span.hull(x.magnitudes(piece)));
        let bits = |magnitude| {
            magnitude_to_memory(format, magnitude) | u128::from(negative) << (width - 1)
        };
        (!span.is_empty()).then(|| (bits(span.lo), bits(span.hi)))
    });
    IntSet::from_wrapping_ranges(width, ranges)
}

/// The floats that these bits of memory can hold: 80 of them for [`Format::X87`].
pub fn from_bits(bits: &IntSet, format: Format) -> FloatSet {
    let sign = 1 << (memory_width(format) - 1);
    let mut set = FloatSet::empty(format);
    for span in bits.halves() {
        let mut magnitudes = Span::new(span.lo & (sign - 1), span.hi & (sign - 1));
        let mut signalling = false;
        if format == Format::X87 {
            signalling = magnitudes.hi >> 64 != 0 && bits.known_ones() >> 63 & 1 == 0;
            magnitudes = x87_magnitudes(magnitudes);
        }
        let nans = magnitudes.meet(Span::new(format.infinity_bits() + 1, u128::MAX));
        signalling |= nans.lo < Float::nan(format).bits();
        let grain = grain::ulp_exponent(format, magnitudes.lo)
            + bits.trailing_zeros().min(format.fraction_bits()) as i32;
        let positive = FloatSet::from_magnitudes(format, [magnitudes, Span::EMPTY], grain);
        set = set.join(&if span.lo & sign == 0 { positive } else { positive.negated() });
        if signalling {
            set = set.with_signalling_nan();
        } else if !nans.is_empty() {
            set = set.with_mask(Piece::Nan.bit());
        }
    }
    set
}

/// The encodings of the values whose x87 layouts, sign aside, lie in `memory`.
fn x87_magnitudes(memory: Span) -> Span {
    let leading = 1 << 63;
    let encode = |bits: u128| match (bits >> 64, bits & leading) {
        (0, _) => bits,
        (field, 0) => field << 63,
        (field, _) => field << 63 | bits & (leading - 1),
    };
    let span = Span { lo: encode(memory.lo), hi: encode(memory.hi) };
    // With a zero exponent field, a set leading bit gives the values of the next exponent again.
    if memory.lo >> 64 == 0 && memory.hi >> 64 != 0 {
        span.hull(Span::new(leading, 2 * leading - 1))
    } else {
        span
    }
}
