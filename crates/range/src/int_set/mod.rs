//! Sets of machine integers: their representation and lattice.

mod arithmetic;
mod backward;
mod bits;
mod bitwise;
mod cast;
mod order;
mod union;

use std::fmt;

pub use arithmetic::{IntOp, IntOutcome};
use bits::{Known, low_mask};
use union::Union;

use crate::span::Span;

/// A set of integers of 1 to 128 bits, without a signedness of its own.
///
/// It is at most two intervals of bit patterns, and the bits that all members share. Two intervals
/// can be a signed range, a range less one value, or both signs of a float's bits, even shifted.
/// The ends of each interval are members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct IntSet {
    /// In rising order, with a gap between them; an empty one comes last.
    spans: [Span; 2],
    known: Known,
    width: u32,
}

impl IntSet {
    fn from_parts(width: u32, spans: [Span; 2], known: Known) -> Self {
        let mask = low_mask(width);
        let known = known.within(mask);
        let spans = match spans.map(|span| known.trim(span)) {
            _ if known.zeros & known.ones != 0 => [Span::EMPTY; 2],
            [low, high] if low.is_empty() => [high, low],
            [low, high] if !high.is_empty() && high.lo - low.hi == 1 => {
                [low.hull(high), Span::EMPTY]
            }
            spans => spans,
        };
        let known =
            known.both(Known::of_span(spans[0]).either(Known::of_span(spans[1]))).within(mask);
        Self { spans, known, width }
    }

    /// The set with no member.
    pub fn empty(width: u32) -> Self {
        Self { spans: [Span::EMPTY; 2], known: Known::CONFLICT.within(low_mask(width)), width }
    }

    /// Every integer of this width.
    pub fn full(width: u32) -> Self {
        Self { spans: [Span::new(0, low_mask(width)), Span::EMPTY], known: Known::NOTHING, width }
    }

    /// The integer in the low `width` bits of `bits`, alone.
    pub fn singleton(width: u32, bits: u128) -> Self {
        let (mask, bits) = (low_mask(width), bits & low_mask(width));
        Self {
            spans: [Span::point(bits), Span::EMPTY],
            known: Known { zeros: !bits & mask, ones: bits },
            width,
        }
    }

    /// The one-bit set of the truth values that are possible.
    pub fn boolean(can_be_false: bool, can_be_true: bool) -> Self {
        Self::unsigned(1, (!can_be_false).into(), can_be_true.into())
    }

    /// The integers from `lo` to `hi`, read as unsigned. Bounds beyond the type are clipped.
    pub fn unsigned(width: u32, lo: u128, hi: u128) -> Self {
        Self::from_parts(
            width,
            [Span::new(lo, hi.min(low_mask(width))), Span::EMPTY],
            Known::NOTHING,
        )
    }

    /// The integers from `lo` to `hi`, read as signed. Bounds beyond the type are clipped.
    pub fn signed(width: u32, lo: i128, hi: i128) -> Self {
        let greatest = low_mask(width - 1) as i128;
        let mut union = Union::new(width);
        union.add_signed(lo.max(!greatest), hi.min(greatest));
        union.finish(Known::NOTHING)
    }

    /// A set that holds each range, which runs up from its first value and may wrap around.
    pub fn from_wrapping_ranges(
        width: u32,
        ranges: impl IntoIterator<Item = (u128, u128)>,
    ) -> Self {
        let mut union = Union::new(width);
        for (first, last) in ranges {
            union.add_wrapping(first, last.wrapping_sub(first) & low_mask(width));
        }
        union.finish(Known::NOTHING)
    }

    /// The members' width in bits.
    pub const fn width(&self) -> u32 {
        self.width
    }

    /// Whether there is no member.
    pub const fn is_empty(&self) -> bool {
        self.spans[0].is_empty()
    }

    /// The only member's bits, if there is exactly one.
    pub const fn as_singleton(&self) -> Option<u128> {
        if self.spans[0].is_point() && self.spans[1].is_empty() {
            Some(self.spans[0].lo)
        } else {
            None
        }
    }

    /// Whether the integer in the low bits of `bits` is a member.
    pub fn contains(&self, bits: u128) -> bool {
        let bits = bits & low_mask(self.width);
        (bits ^ self.known.ones) & self.known.mask() == 0
            && self.spans().any(|span| span.contains(bits))
    }

    /// The bits that are 0 in every member.
    pub const fn known_zeros(&self) -> u128 {
        self.known.zeros
    }

    /// The bits that are 1 in every member.
    pub const fn known_ones(&self) -> u128 {
        self.known.ones
    }

    /// How many of the lowest bits are 0 in every member.
    pub const fn trailing_zeros(&self) -> u32 {
        self.known.zeros.trailing_ones()
    }

    /// The members that have 0 at each bit of `zeros` and 1 at each bit of `ones`.
    pub fn with_known_bits(&self, zeros: u128, ones: u128) -> Self {
        Self::from_parts(self.width, self.spans, self.known.both(Known { zeros, ones }))
    }

    /// The members that are multiples of `2^exponent`.
    pub fn multiples_of(&self, exponent: u32) -> Self {
        self.with_known_bits(low_mask(exponent), 0)
    }

    /// The members other than `bits`, as far as two intervals can express that.
    pub fn without(&self, bits: u128) -> Self {
        self.meet(&Self::from_wrapping_ranges(
            self.width,
            [(bits.wrapping_add(1), bits.wrapping_sub(1))],
        ))
    }

    /// The ends of the intervals of bit patterns, in rising order.
    pub fn ranges(&self) -> impl Iterator<Item = (u128, u128)> + use<> {
        self.spans().map(|span| (span.lo, span.hi))
    }

    fn spans(&self) -> impl Iterator<Item = Span> + Clone + use<> {
        self.spans.into_iter().filter(|span| !span.is_empty())
    }

    /// The spans, cut where the sign bit changes.
    pub(crate) fn halves(&self) -> impl Iterator<Item = Span> + Clone + use<> {
        let (greatest, known) = (low_mask(self.width - 1), self.known);
        self.spans()
            .flat_map(move |span| {
                [span.meet(Span::new(0, greatest)), span.meet(Span::new(greatest + 1, u128::MAX))]
            })
            .map(move |span| known.trim(span))
            .filter(|span| !span.is_empty())
    }

    /// The members as signs and spans of magnitudes, with zero in a span of its own.
    pub(crate) fn magnitudes(&self, signed: bool) -> impl Iterator<Item = (bool, Span)> + use<> {
        let mask = low_mask(self.width);
        self.halves()
            .flat_map(|span| [span.meet(Span::point(0)), span.meet(Span::new(1, u128::MAX))])
            .filter(|span| !span.is_empty())
            .map(move |span| {
                if signed && span.lo > mask >> 1 {
                    (true, Span::new(mask - span.hi + 1, mask - span.lo + 1))
                } else {
                    (false, span)
                }
            })
    }

    /// An upper bound on the number of members, saturating.
    pub fn count(&self) -> u128 {
        let by_spans = self
            .spans()
            .fold(0u128, |sum, span| sum.saturating_add(span.hi - span.lo).saturating_add(1));
        by_spans.min(low_mask(self.width - self.known.mask().count_ones()).saturating_add(1))
    }

    /// Every member's bits, in rising order.
    pub fn members(&self) -> impl Iterator<Item = u128> + use<> {
        let known = self.known;
        self.spans().flat_map(move |span| {
            std::iter::successors(Some(span.lo), move |&last| {
                (last < span.hi).then(|| known.trim(Span::new(last + 1, span.hi)).lo)
            })
        })
    }

    /// Two disjoint non-empty subsets that together hold every member; `None` below two members.
    pub fn bisect(&self) -> Option<(Self, Self)> {
        let [low, high] = self.spans;
        let middle = if high.is_empty() { low.lo.midpoint(low.hi) } else { low.hi };
        (middle < low.hull(high).hi && !self.is_empty()).then(|| {
            (
                self.meet(&Self::unsigned(self.width, 0, middle)),
                self.meet(&Self::unsigned(self.width, middle + 1, u128::MAX)),
            )
        })
    }

    /// Whether every member is one of `other`. It may miss that, if only known bits show it.
    pub fn is_subset(&self, other: &Self) -> bool {
        // A span may bridge the other's gap if its known bits leave it no member there.
        let [low, high] = other.spans;
        let bridges = |span: Span| {
            !high.is_empty()
                && low.hull(high).includes(span)
                && self.known.trim(span.meet(Span::new(low.hi + 1, high.lo - 1))).is_empty()
        };
        self.known.both(other.known) == self.known
            && self
                .spans()
                .all(|span| other.spans().any(|outer| outer.includes(span)) || bridges(span))
    }

    /// A set that holds the members of both.
    pub fn join(&self, other: &Self) -> Self {
        if other.is_subset(self) {
            return *self;
        }
        let mut union = Union::new(self.width);
        self.spans().chain(other.spans()).for_each(|span| union.add(span));
        union.finish(self.known.either(other.known))
    }

    /// A subset of `self` that holds the members of both.
    pub fn meet(&self, other: &Self) -> Self {
        self.refine(other.known, |span, union| {
            other.spans().for_each(|outer| union.add(span.meet(outer)))
        })
    }

    /// The subset with the `known` bits, and the parts of each span that `keep` adds.
    fn refine(&self, known: Known, keep: impl Fn(Span, &mut Union)) -> Self {
        let known = self.known.both(known);
        let [low, high] = self.spans.map(|span| {
            let mut union = Union::new(self.width);
            if !span.is_empty() {
                keep(span, &mut union);
            }
            union.into_spans()
        });
        // The gap between the two spans stays, so that narrowing never adds a value.
        let spans = match (low[0].is_empty(), high[0].is_empty()) {
            (_, true) => low,
            (true, _) => high,
            _ => [low[0].hull(low[1]), high[0].hull(high[1])],
        };
        if spans == self.spans && known == self.known {
            *self
        } else {
            Self::from_parts(self.width, spans, known)
        }
    }

    /// A superset of both sets, such that repeated widening stops: each signed bound that moved
    /// goes on to the next of `thresholds`, or to the end of the type.
    pub fn widen(&self, newer: &Self, thresholds: &[i128]) -> Self {
        if newer.is_subset(self) {
            return *self;
        }
        let Some(((old_lo, old_hi), (lo, hi))) = self.signed_bounds().zip(newer.signed_bounds())
        else {
            return *newer;
        };
        let candidates = || thresholds.iter().copied();
        let lo = if lo < old_lo {
            candidates().filter(|&threshold| threshold <= lo).max().unwrap_or(i128::MIN)
        } else {
            old_lo
        };
        let hi = if hi > old_hi {
            candidates().filter(|&threshold| threshold >= hi).min().unwrap_or(i128::MAX)
        } else {
            old_hi
        };
        let shared = self.known.either(newer.known);
        let low_bits = shared.within(low_mask(shared.mask().trailing_ones()));
        let widened =
            Self::signed(self.width, lo, hi).with_known_bits(low_bits.zeros, low_bits.ones);
        if self.contains(0) || newer.contains(0) { widened } else { widened.without(0) }
    }
}

/// As `[-5, -1] or 3`, read as signed unless the width is one bit.
impl fmt::Display for IntSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ranges: Vec<_> = if self.width == 1 {
            self.ranges().map(|(lo, hi)| (lo as i128, hi as i128)).collect()
        } else {
            self.signed_ranges().collect()
        };
        ranges.sort_unstable();
        ranges.dedup_by(|next, run| {
            let touches = run.1 + 1 == next.0;
            run.1 = if touches { next.1 } else { run.1 };
            touches
        });
        let parts: Vec<_> = ranges
            .iter()
            .map(|(lo, hi)| if lo == hi { lo.to_string() } else { format!("[{lo}, {hi}]") })
            .collect();
        f.pad(&if parts.is_empty() { "nothing".to_owned() } else { parts.join(" or ") })
    }
}

impl fmt::Debug for IntSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "i{}{{{self}, zeros {:#x}, ones {:#x}}}",
            self.width,
            self.known_zeros(),
            self.known_ones()
        )
    }
}
