//! Gathering spans into at most two.

use super::IntSet;
use super::bits::{Known, low_mask};
use crate::span::Span;

/// A superset of the spans added so far: two in rising order, kept apart by the widest gap.
pub(super) struct Union {
    width: u32,
    spans: [Span; 2],
}

impl Union {
    pub fn new(width: u32) -> Self {
        Self { width, spans: [Span::EMPTY; 2] }
    }

    pub fn add(&mut self, span: Span) {
        if span.is_empty() {
            return;
        }
        let [low, high] = self.spans;
        let [a, b, c] = if span.lo < low.lo || low.is_empty() {
            [span, low, high]
        } else if span.lo < high.lo || high.is_empty() {
            [low, span, high]
        } else {
            [low, high, span]
        };
        let gap = |below: Span, above: Span| {
            if above.is_empty() { 0 } else { above.lo.saturating_sub(below.hi).saturating_sub(1) }
        };
        let (first, second) = (gap(a, b), gap(a.hull(b), c));
        self.spans = if first > second {
            [a, b.hull(c)]
        } else if second > 0 {
            [a.hull(b), c]
        } else {
            [a.hull(b).hull(c), Span::EMPTY]
        };
    }

    /// Adds the values from `start` to `start + steps`, modulo the width.
    pub fn add_wrapping(&mut self, start: u128, steps: u128) {
        let mask = low_mask(self.width);
        let (start, end) = (start & mask, start.wrapping_add(steps) & mask);
        if steps >= mask {
            self.add(Span::new(0, mask));
        } else if start <= end {
            self.add(Span::new(start, end));
        } else {
            self.add(Span::new(0, end));
            self.add(Span::new(start, mask));
        }
    }

    /// Adds the integers from `lo` to `hi`, modulo the width.
    pub fn add_signed(&mut self, lo: i128, hi: i128) {
        if lo <= hi {
            self.add_wrapping(lo as u128, hi.abs_diff(lo));
        }
    }

    pub fn add_all(&mut self) {
        self.add_wrapping(0, u128::MAX);
    }

    pub fn into_spans(self) -> [Span; 2] {
        self.spans
    }

    /// The gathered values that have the `known` bits.
    pub fn finish(&self, known: Known) -> IntSet {
        IntSet::from_parts(self.width, self.spans, known)
    }
}
