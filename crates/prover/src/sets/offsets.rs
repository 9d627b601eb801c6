//! Sets of byte offsets: evenly spaced, between two bounds.

use floatproof_environment::{Starts, gcd, modulo};

/// No object is this large, so an offset beyond it is as far out of bounds as the limit itself.
const LIMIT: i128 = 1 << 60;

/// The offsets `low`, `low + stride`, ... `high`. The stride is 0 for a single offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Offsets {
    pub low: i64,
    pub high: i64,
    pub stride: i64,
}

/// How two accesses can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlap {
    /// They share no byte.
    None,
    /// They share no byte or all their bytes.
    Exact,
    /// They may share only some bytes.
    Partial,
}

impl Offsets {
    pub const ZERO: Self = Self::at(0);
    pub const ALL: Self = Self { low: -LIMIT as i64, high: LIMIT as i64, stride: 1 };

    pub const fn at(offset: i64) -> Self {
        Self { low: offset, high: offset, stride: 0 }
    }

    /// The offsets from `low` to `high` that differ from `anchor` by a multiple of `stride`.
    pub fn spaced(low: i128, high: i128, anchor: i128, stride: i128) -> Option<Self> {
        let stride = if (1..LIMIT / 4).contains(&stride.abs()) { stride.abs() } else { 1 };
        let (low, high) = (low.clamp(-LIMIT, LIMIT / 2), high.clamp(-LIMIT / 2, LIMIT));
        let low = low + modulo(anchor - low, stride);
        let high = high - modulo(high - anchor, stride);
        let stride = if low == high { 0 } else { stride as i64 };
        (low <= high).then_some(Self { low: low as i64, high: high as i64, stride })
    }

    /// `scale` times each integer from `low` to `high`.
    pub fn scaled(low: i128, high: i128, scale: i64) -> Self {
        let scale = i128::from(scale);
        let [a, b] = [low, high].map(|end| end.clamp(-LIMIT, LIMIT) * scale);
        Self::spaced(a.min(b), a.max(b), 0, scale).unwrap_or(Self::ALL)
    }

    /// A number of bytes, cut to what reaches beyond any object.
    pub fn clamped_length(bytes: u128) -> u64 {
        bytes.min(LIMIT as u128) as u64
    }

    fn wide(self) -> (i128, i128, i128) {
        (self.low.into(), self.high.into(), self.stride.into())
    }

    pub fn single(self) -> Option<i64> {
        (self.stride == 0).then_some(self.low)
    }

    /// Whether `step` divides each of them.
    pub fn are_multiples(self, step: u64) -> bool {
        [self.low, self.stride].iter().all(|part| part.unsigned_abs().is_multiple_of(step))
    }

    pub fn count(self) -> u64 {
        self.high.abs_diff(self.low) / self.stride.max(1) as u64 + 1
    }

    pub fn plus(self, other: Self) -> Self {
        let ((low, high, stride), (other_low, other_high, other_stride)) =
            (self.wide(), other.wide());
        let low = low + other_low;
        Self::spaced(low, high + other_high, low, gcd(stride, other_stride)).unwrap_or(Self::ALL)
    }

    pub fn join(self, other: Self) -> Self {
        let ((low, high, stride), (other_low, other_high, other_stride)) =
            (self.wide(), other.wide());
        let stride = gcd(gcd(stride, other_stride), low - other_low);
        Self::spaced(low.min(other_low), high.max(other_high), low, stride).unwrap_or(Self::ALL)
    }

    /// The join, with each bound that moved sent to the limit.
    pub fn widen(self, other: Self) -> Self {
        let (low, high, stride) = self.join(other).wide();
        let far_low = if other.low < self.low { -LIMIT } else { low };
        let far_high = if other.high > self.high { LIMIT } else { high };
        Self::spaced(far_low, far_high, low, stride).unwrap_or(Self::ALL)
    }

    /// The members from `low` to `high`.
    pub fn within(self, low: i64, high: i64) -> Option<Self> {
        let (low, high) = (self.low.max(low), self.high.min(high));
        (low <= high).then_some(())?;
        Self::spaced(low.into(), high.into(), self.low.into(), self.stride.into())
    }

    pub fn includes(self, other: Self) -> bool {
        self.join(other) == self
    }

    /// How `size` bytes at these offsets can meet `other_size` bytes at the others.
    pub fn overlap(self, size: u64, other: Self, other_size: u64) -> Overlap {
        let ((low, high, stride), (other_low, other_high, other_stride)) =
            (self.wide(), other.wide());
        let (size, other_size) = (i128::from(size), i128::from(other_size));
        if high + size <= other_low || other_high + other_size <= low {
            return Overlap::None;
        }
        // Any two starts differ by `phase` plus a multiple of `period`.
        let period = gcd(stride, other_stride);
        let phase = if period == 0 { low - other_low } else { modulo(low - other_low, period) };
        if phase == 0 && size == other_size && (period == 0 || period >= size) {
            Overlap::Exact
        } else if period != 0 && phase >= other_size && period - phase >= size {
            Overlap::None
        } else {
            Overlap::Partial
        }
    }
}

impl From<Offsets> for Starts {
    fn from(offsets: Offsets) -> Self {
        let (low, high, stride) = offsets.wide();
        Starts::new(low, high, stride)
    }
}

impl From<Starts> for Offsets {
    fn from(starts: Starts) -> Self {
        let (low, high, stride) = starts.bounds();
        Self::spaced(low, high, low, stride).unwrap_or(Self::ALL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_sets() -> Vec<(Offsets, Vec<i64>)> {
        let shapes = (-3..6).flat_map(|low| [1, 2, 4, 6].map(|stride| (low, stride)));
        let sets = shapes.flat_map(|(low, stride)| {
            (0..3).map(move |steps| {
                let set = Offsets::scaled(0, steps.into(), stride).plus(Offsets::at(low));
                (set, (0..=steps).map(|step: i64| low + step * stride).collect())
            })
        });
        sets.collect()
    }

    #[test]
    fn operations_agree_with_enumeration() {
        for (a, a_members) in small_sets() {
            assert_eq!(a.count(), a_members.len() as u64);
            for (b, b_members) in small_sets() {
                for (&x, &y) in a_members.iter().flat_map(|x| b_members.iter().map(move |y| (x, y)))
                {
                    assert!(a.plus(b).includes(Offsets::at(x + y)));
                    assert!(
                        a.widen(b).includes(Offsets::at(x)) && a.widen(b).includes(Offsets::at(y))
                    );
                    for (size, other_size) in [(1, 1), (2, 2), (2, 4), (4, 1)] {
                        let disjoint = x + size <= y || y + other_size <= x;
                        match a.overlap(size as u64, b, other_size as u64) {
                            Overlap::None => assert!(disjoint),
                            Overlap::Exact => assert!(disjoint || x == y && size == other_size),
                            Overlap::Partial => {}
                        }
                    }
                }
            }
        }
    }
}
