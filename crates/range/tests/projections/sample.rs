//! Seeded random sets, and the checks that the tests share.

use floatproof_float::{Flags, Float, Format, Rounding};
use floatproof_range::{FloatSet, IntSet, Outcome};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub fn format(exponent_bits: u32, precision: u32) -> Format {
    Format::new(exponent_bits, precision).unwrap()
}

pub struct Sampler(pub Xoshiro256PlusPlus);

impl Sampler {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.0).unwrap()
    }

    pub fn small_format(&mut self) -> Format {
        self.pick(&[
            format(2, 2),
            format(2, 4),
            format(3, 2),
            format(3, 3),
            format(4, 3),
            format(3, 4),
        ])
    }

    /// A format of real machines, or one at the limits of the field widths.
    pub fn wide_format(&mut self) -> Format {
        let real = [Format::BINARY32, Format::BINARY64, Format::X87, Format::BINARY128];
        let extreme = [format(2, 126), format(5, 123), format(28, 100), format(28, 2)];
        if self.0.random_bool(0.7) { self.pick(&real) } else { self.pick(&extreme) }
    }

    pub fn rounding(&mut self) -> Rounding {
        self.pick(&Rounding::ALL)
    }

    pub fn forbidden(&mut self) -> Flags {
        self.pick(&[
            Flags::NONE,
            Flags::NONE,
            Flags::SEVERE,
            Flags::INVALID,
            Flags::OVERFLOW,
            Flags::DIVIDE_BY_ZERO,
        ])
    }

    /// Any value but NaN; often one at or near an edge of the format, or of moderate size.
    pub fn number(&mut self, format: Format) -> Float {
        let infinity = format.infinity_bits();
        let one = Float::one(format).bits();
        let binade = Float::min_normal(format).bits();
        let magnitude = match self.0.random_range(0..6) {
            0 => (self.pick(&[0, binade, one, one + binade, infinity]) + self.0.random_range(0..5))
                .saturating_sub(2),
            1 => {
                Float::from_u128(format, self.0.random_range(0..12), Rounding::NearestEven).0.bits()
            }
            2 | 3 => {
                let offset = self.0.random_range(0..binade.saturating_mul(16));
                one.wrapping_add(offset).saturating_sub(5 * binade) % infinity
            }
            _ => self.0.random_range(0..=infinity),
        };
        Float::from_bits(format, magnitude.min(infinity)).with_sign(self.0.random())
    }

    fn interval(&mut self, format: Format) -> FloatSet {
        let start = self.number(format).ordinal();
        let end = match self.0.random_range(0..4) {
            0 => start,
            1 => start + self.0.random_range(0..4),
            2 => start.saturating_add(self.0.random_range(0..1 << format.precision())),
            _ => self.number(format).ordinal(),
        };
        FloatSet::from_ordinals(format, start.min(end), start.max(end))
    }

    /// A non-empty set, which may have holes, a coarse grain or NaN.
    pub fn set(&mut self, format: Format) -> FloatSet {
        let mut set = self.interval(format);
        if self.0.random_bool(0.3) {
            set = set.join(&self.interval(format));
        }
        if self.0.random_bool(0.2) {
            set = set.multiples_of(self.0.random_range(-3..4));
        }
        if set.is_empty() || self.0.random_bool(0.1) {
            set.join(&FloatSet::nan(format))
        } else {
            set
        }
    }

    /// A member of a non-empty set; often the end of a piece.
    pub fn member(&mut self, set: &FloatSet) -> Float {
        let part = self.pick(&set.split().collect::<Vec<_>>());
        let wish = self.number(set.format());
        let position = match self.0.random_range(0..5) {
            0 => 0,
            1 => part.count() - 1,
            2 | 3 if part.contains(wish) => return wish,
            _ => self.0.random_range(0..part.count()),
        };
        part.nth(position).unwrap()
    }

    /// A non-empty set of integers, which may wrap around, have a gap or have known bits.
    pub fn integers(&mut self, width: u32) -> IntSet {
        let ranges: Vec<_> = (0..self.0.random_range(1..3))
            .map(|_| {
                let start = (self.0.random::<i128>()
                    >> self.pick(&[0, 0, 128 - width.div_ceil(2), 125]))
                    as u128;
                let length = self.0.random::<u128>().unbounded_shr(
                    self.0.random_range(128 - width..=128) + self.pick(&[0, 0, 128]),
                );
                (start, start.wrapping_add(length))
            })
            .collect();
        let set = IntSet::from_wrapping_ranges(width, ranges);
        let (known, pattern) =
            (self.0.random::<u128>() & self.0.random::<u128>(), self.integer(&set));
        if self.0.random_bool(0.3) {
            set.with_known_bits(known & !pattern, known & pattern)
        } else {
            set
        }
    }

    /// A member of a non-empty set of integers.
    pub fn integer(&mut self, set: &IntSet) -> u128 {
        let (lo, hi) = self.pick(&set.ranges().collect::<Vec<_>>());
        let inside = self.0.random_range(lo..=hi);
        set.meet(&IntSet::unsigned(set.width(), self.pick(&[lo, hi, inside]), hi))
            .unsigned_bounds()
            .unwrap()
            .0
    }
}

/// The least set that holds the values.
pub fn hull(format: Format, values: impl IntoIterator<Item = Float>) -> FloatSet {
    values
        .into_iter()
        .fold(FloatSet::empty(format), |set, value| set.join(&FloatSet::singleton(value)))
}

/// Whether the outcome allows this concrete result.
pub fn allows(outcome: &Outcome, (value, flags): (Float, Flags)) -> bool {
    let survives = |fatal| flags.intersects(fatal) || outcome.surviving(fatal).contains(value);
    outcome.all.contains(value)
        && outcome.flags.contains(flags.without(Flags::INEXACT))
        && [Flags::SEVERE, Flags::INVALID, Flags::OVERFLOW, Flags::OVERFLOW | Flags::DIVIDE_BY_ZERO]
            .into_iter()
            .all(survives)
}

/// Whether a concrete result is one that a backward projection must keep the operands of.
pub fn solves(wanted: &FloatSet, forbidden: Flags, (value, flags): (Float, Flags)) -> bool {
    wanted.contains(value) && !flags.intersects(forbidden)
}
