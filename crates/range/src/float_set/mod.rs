//! Sets of floats: their representation and lattice.

mod bounds;
pub(crate) mod grain;
mod piece;
mod split;

use floatproof_float::{Float, Format};

pub use piece::Piece;

use crate::span::Span;

const SPANS: u8 = Piece::Negative.bit() | Piece::Positive.bit();
const ZEROS: u8 = Piece::NegativeZero.bit() | Piece::PositiveZero.bit();
const INFINITIES: u8 = Piece::NegativeInfinity.bit() | Piece::PositiveInfinity.bit();
const NAN: u8 = Piece::Nan.bit();

/// A set of floats of one format.
///
/// It is made of seven [`Piece`]s, of which the two finite non-zero ones are intervals, so it can
/// have a hole around zero. It also has a [grain](FloatSet::grain). The ends of each interval are
/// members, and equal sets compare equal. Bounds are exact in every format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloatSet {
    /// The encodings of the finite non-zero magnitudes: of the positive members, then the negative.
    spans: [Span; 2],
    grain: i32,
    format: Format,
    pieces: u8,
    signalling: bool,
}

impl FloatSet {
    /// The set with no member.
    pub const fn empty(format: Format) -> Self {
        Self {
            spans: [Span::EMPTY; 2],
            grain: grain::COARSEST,
            format,
            pieces: 0,
            signalling: false,
        }
    }

    /// Every value of the format, with a quiet NaN.
    pub fn full(format: Format) -> Self {
        Self::finite(format).with_mask(INFINITIES | NAN)
    }

    /// Whatever any bits can hold: [`FloatSet::full`], and the NaN may be signalling.
    pub fn any_bits(format: Format) -> Self {
        Self::full(format).with_signalling_nan()
    }

    /// Every finite value of the format.
    pub fn finite(format: Format) -> Self {
        let span = Span::new(1, format.infinity_bits() - 1);
        Self {
            spans: [span; 2],
            grain: format.subnormal_exponent(),
            format,
            pieces: SPANS | ZEROS,
            signalling: false,
        }
    }

    /// NaN alone.
    pub const fn nan(format: Format) -> Self {
        Self::empty(format).with_mask(NAN)
    }

    /// One value alone.
    pub fn singleton(value: Float) -> Self {
        let (format, piece) = (value.format(), Piece::of(value));
        let mut set =
            Self { pieces: piece.bit(), signalling: value.is_signalling(), ..Self::empty(format) };
        if piece.is_span() {
            set.spans[usize::from(piece.is_negative())] = Span::point(value.magnitude());
            set.grain = grain::lowest_bit(format, value.magnitude());
        }
        set
    }

    /// Every value of these pieces.
    pub fn of_pieces(format: Format, pieces: &[Piece]) -> Self {
        Self::full(format).only(pieces)
    }

    /// The set with the single-valued pieces of `mask`, and the multiples of `2^grain` in `spans`.
    #[inline]
    pub(crate) fn from_parts(format: Format, mask: u8, spans: [Span; 2], grain: i32) -> Self {
        // The same code twice, so that binary64's field widths become constants.
        if format == Format::BINARY64 {
            Self::normalise(Format::BINARY64, mask, spans, grain)
        } else {
            Self::normalise(format, mask, spans, grain)
        }
    }

    #[inline(always)]
    fn normalise(format: Format, mask: u8, spans: [Span; 2], grain: i32) -> Self {
        let (positive, negative) =
            (grain::trim(format, spans[0], grain), grain::trim(format, spans[1], grain));
        let present = |span: Span, piece: Piece| if span.is_empty() { 0 } else { piece.bit() };
        Self {
            spans: [positive, negative],
            grain: grain::of_span(format, positive, grain)
                .min(grain::of_span(format, negative, grain)),
            format,
            pieces: mask & !SPANS
                | present(positive, Piece::Positive)
                | present(negative, Piece::Negative),
            signalling: false,
        }
    }

    /// The members in the single-valued pieces of `mask`, and in `spans`.
    #[inline]
    pub(crate) fn restrict(&self, mask: u8, spans: [Span; 2]) -> Self {
        self.restrict_to_grain(mask, spans, self.grain)
    }

    #[inline]
    fn restrict_to_grain(&self, mask: u8, spans: [Span; 2], grain: i32) -> Self {
        let spans = [self.spans[0].meet(spans[0]), self.spans[1].meet(spans[1])];
        let signalling = self.signalling && mask & NAN != 0;
        if spans == self.spans && grain <= self.grain {
            return Self { pieces: self.pieces & (mask | SPANS), signalling, ..*self };
        }
        Self {
            signalling,
            ..Self::from_parts(self.format, self.pieces & mask, spans, grain.max(self.grain))
        }
    }

    /// Adds the single-valued pieces of `mask`.
    pub(crate) const fn with_mask(self, mask: u8) -> Self {
        Self { pieces: self.pieces | mask & !SPANS, ..self }
    }

    pub(crate) const fn with_signalling_nan(self) -> Self {
        Self { signalling: true, ..self.with_mask(NAN) }
    }

    pub(crate) const fn mask(&self) -> u8 {
        self.pieces
    }

    /// The encodings of the finite non-zero magnitudes with this sign.
    #[inline]
    pub(crate) const fn span(&self, negative: bool) -> Span {
        self.spans[negative as usize]
    }

    /// The grain of the members with this sign.
    pub(crate) fn span_grain(&self, negative: bool) -> i32 {
        grain::of_span(self.format, self.span(negative), self.grain)
    }

    /// The members' format.
    pub const fn format(&self) -> Format {
        self.format
    }

    /// The greatest `g` such that every finite member is a multiple of `2^g`; huge if all are zero.
    pub const fn grain(&self) -> i32 {
        self.grain
    }

    /// Drops the finite members that are not multiples of `2^grain`.
    pub fn multiples_of(&self, grain: i32) -> Self {
        self.restrict_to_grain(self.pieces, self.spans, grain.min(grain::COARSEST))
    }

    /// The set with the gaps that its grain leaves filled in.
    pub fn without_grain(&self) -> Self {
        Self {
            signalling: self.signalling,
            ..Self::from_parts(self.format, self.pieces, self.spans, grain::FINEST)
        }
    }

    /// Whether every finite member is an integer.
    pub const fn is_integral(&self) -> bool {
        self.grain >= 0
    }

    /// Whether there is no member.
    pub const fn is_empty(&self) -> bool {
        self.pieces == 0
    }

    /// Whether some member lies in `piece`.
    pub const fn has(&self, piece: Piece) -> bool {
        self.pieces & piece.bit() != 0
    }

    /// Whether NaN is a member.
    pub const fn has_nan(&self) -> bool {
        self.pieces & NAN != 0
    }

    /// Whether the set's NaN may be signalling. Only arbitrary bits give such a set.
    pub const fn has_signalling_nan(&self) -> bool {
        self.signalling
    }

    /// Whether a zero is a member.
    pub const fn has_zero(&self) -> bool {
        self.pieces & ZEROS != 0
    }

    /// Whether an infinity is a member.
    pub const fn has_infinity(&self) -> bool {
        self.pieces & INFINITIES != 0
    }

    /// Whether a subnormal value is a member.
    pub fn has_subnormal(&self) -> bool {
        self.spans[0].hull(self.spans[1]).lo < Float::min_normal(self.format).bits()
    }

    /// Whether every member is finite.
    pub const fn is_finite(&self) -> bool {
        self.pieces & (INFINITIES | NAN) == 0
    }

    /// Whether `value` is a member. All NaNs count as one value.
    pub fn contains(&self, value: Float) -> bool {
        let piece = Piece::of(value);
        self.has(piece)
            && (!piece.is_span()
                || self.span(piece.is_negative()).contains(value.magnitude())
                    && value.lowest_bit() >= self.grain)
    }

    /// The only member, if there is exactly one and it cannot be a signalling NaN.
    pub fn as_singleton(&self) -> Option<Float> {
        if !self.pieces.is_power_of_two() || self.signalling {
            return None;
        }
        let (lo, hi) = self.piece(self.pieces().next()?)?;
        (lo == hi).then_some(lo)
    }

    /// Whether every member is one of `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.pieces & !other.pieces == 0
            && self.signalling <= other.signalling
            && self.grain >= other.grain
            && other.spans[0].includes(self.spans[0])
            && other.spans[1].includes(self.spans[1])
    }

    /// The least set that holds the members of both.
    pub fn join(&self, other: &Self) -> Self {
        Self {
            spans: [self.spans[0].hull(other.spans[0]), self.spans[1].hull(other.spans[1])],
            grain: self.grain.min(other.grain),
            format: self.format,
            pieces: self.pieces | other.pieces,
            signalling: self.signalling || other.signalling,
        }
    }

    /// The members of both. A NaN that is kept stays as signalling as it was in `self`.
    pub fn meet(&self, other: &Self) -> Self {
        self.restrict_to_grain(other.pieces, other.spans, other.grain)
    }

    /// The members that lie in these pieces.
    pub fn only(&self, pieces: &[Piece]) -> Self {
        self.only_mask(pieces.iter().fold(0, |mask, piece| mask | piece.bit()))
    }

    /// The members that lie in none of these pieces.
    pub fn without(&self, pieces: &[Piece]) -> Self {
        self.only_mask(pieces.iter().fold(self.pieces, |mask, piece| mask & !piece.bit()))
    }

    pub(crate) fn only_mask(&self, mask: u8) -> Self {
        let keep = |negative| {
            if mask & Piece::span(negative).bit() == 0 { Span::EMPTY } else { self.span(negative) }
        };
        self.restrict(mask, [keep(false), keep(true)])
    }

    /// The members other than NaN.
    pub fn without_nan(&self) -> Self {
        self.only_mask(!NAN)
    }

    /// The members other than the zeros.
    pub fn without_zero(&self) -> Self {
        self.only_mask(!ZEROS)
    }

    /// The finite members.
    pub fn finite_part(&self) -> Self {
        self.only_mask(SPANS | ZEROS)
    }

    /// The members with this sign, and NaN if it is one.
    pub fn with_sign(&self, negative: bool) -> Self {
        self.only(&[
            Piece::zero(negative),
            Piece::span(negative),
            Piece::infinity(negative),
            Piece::Nan,
        ])
    }

    /// The negations of the members.
    pub fn negated(&self) -> Self {
        // The six signed pieces are in rising order, so negation reverses their bits.
        let pieces = self.pieces.reverse_bits() >> 2 | self.pieces & NAN;
        Self { spans: [self.spans[1], self.spans[0]], pieces, ..*self }
    }

    /// The absolute values of the members.
    pub fn abs(&self) -> Self {
        self.symmetric().with_sign(false)
    }

    /// The members and their negations.
    pub fn symmetric(&self) -> Self {
        self.join(&self.negated())
    }
}
