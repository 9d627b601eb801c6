//! Changing the width of a set of integers, forward and backward.

use super::IntSet;
use super::bits::{Known, low_mask};
use super::union::Union;
use crate::span::Span;

impl IntSet {
    /// The members' low `width` bits.
    pub fn truncate(&self, width: u32) -> Self {
        let mut union = Union::new(width);
        self.spans().for_each(|span| union.add_wrapping(span.lo, span.hi - span.lo));
        union.finish(self.known)
    }

    /// The members extended to `width` bits, with their sign if `signed` and else with zeros.
    pub fn extend(&self, width: u32, signed: bool) -> Self {
        if !signed {
            let above = Known { zeros: !low_mask(self.width), ones: 0 };
            return Self::from_parts(width, self.spans, self.known.both(above));
        }
        let mut union = Union::new(width);
        self.signed_ranges().for_each(|(lo, hi)| union.add_signed(lo, hi));
        union.finish(self.known)
    }

    /// [`IntSet::truncate`] or [`IntSet::extend`], whichever `width` calls for.
    pub fn resize(&self, width: u32, signed: bool) -> Self {
        if width <= self.width { self.truncate(width) } else { self.extend(width, signed) }
    }

    /// The members whose [resizing](IntSet::resize) to the width of `result` lies in it.
    pub fn narrow_resize(&self, result: &Self, signed: bool) -> Self {
        if result.width > self.width {
            let greatest = low_mask(self.width - 1) as i128;
            let image = if signed {
                Self::signed(result.width, !greatest, greatest)
            } else {
                Self::unsigned(result.width, 0, low_mask(self.width))
            };
            return self.meet(&image.meet(result).truncate(self.width));
        }
        let low = low_mask(result.width);
        self.refine(result.known, |span, union| {
            // The low bits repeat in blocks. Only the first and the last can move a bound.
            let (first, last) = (span.lo & !low, span.hi & !low);
            for block in [first, last] {
                result.spans().for_each(|wanted| {
                    union.add(span.meet(Span::new(block | wanted.lo, block | wanted.hi)))
                });
            }
            if let Some((lo, hi)) = result.unsigned_bounds()
                && first != last
            {
                union.add(Span::new((first | low) + 1 + lo, (last - 1) & !low | hi));
            }
        })
    }
}
