//! Widening with thresholds (Blanchet and others, "A static analyzer for large safety-critical
//! software", 2003): a bound that keeps moving in a loop jumps to the next threshold.
//!
//! The thresholds only affect precision. Whichever are taken, the loop is analysed again until
//! nothing moves.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::{Body, Op};

use crate::sets::set::Set;

/// A sum of bounded terms stops growing once they are absorbed, some 2^p above them, so widely
/// spaced powers of two bound counters and series.
const EXPONENTS: [i64; 8] = [0, 8, 32, 64, 100, 128, 256, 512];
/// The last iterations in which the code's own constants are thresholds, and in which any are.
const LAST_WITH_CONSTANTS: u32 = 5;
const LAST_WITH_THRESHOLDS: u32 = 14;

/// The constants that some code compares with.
#[derive(Debug, Default)]
pub(crate) struct Thresholds {
    floats: Vec<Float>,
    ints: Vec<i128>,
}

impl Thresholds {
    pub fn of<'a>(bodies: impl IntoIterator<Item = &'a Body>) -> Self {
        let mut thresholds = Self::default();
        let compared = bodies.into_iter().flat_map(|body| {
            body.instructions().filter_map(|step| match step.op {
                Op::FloatCompare(_, a, b) | Op::IntCompare(_, a, b) => {
                    body.values[a].constant.or(body.values[b].constant)
                }
                _ => None,
            })
        });
        for constant in compared {
            match Set::from(constant) {
                Set::Float(set) => thresholds.floats.extend(set.max().map(Float::abs)),
                Set::Int(set) => {
                    let value = set.signed_bounds().map_or(0, |(low, _)| low);
                    thresholds.ints.extend([
                        value.saturating_sub(1),
                        value,
                        value.saturating_add(1),
                    ]);
                }
                Set::Pointer(_) => {}
            }
        }
        thresholds.floats.sort_unstable_by_key(|value| (value.format(), value.bits()));
        thresholds.floats.dedup();
        thresholds.ints.sort_unstable();
        thresholds.ints.dedup();
        thresholds
    }
}

/// One step of widening.
#[derive(Clone, Copy)]
pub(crate) struct Widening<'a> {
    pub thresholds: &'a Thresholds,
    /// How many steps came before; later ones have fewer thresholds.
    pub iteration: u32,
}

impl Set {
    /// The join, widened if a loop asks for that.
    pub(crate) fn join_or_widen(&self, other: &Self, widening: Option<Widening>) -> Self {
        match widening {
            Some(_) if self.includes(other) => self.clone(),
            Some(widening) => widening.apply(self, other),
            None => self.join(other),
        }
    }
}

impl Widening<'_> {
    /// An iteration that is so late that no threshold is left.
    pub const NO_THRESHOLDS: u32 = LAST_WITH_THRESHOLDS + 1;

    pub fn apply(self, old: &Set, new: &Set) -> Set {
        match old {
            Set::Float(old) => old.widen(new.float(), &self.float_thresholds(old.format())).into(),
            Set::Int(old) => old.widen(new.int(), &self.int_thresholds(old.width())).into(),
            Set::Pointer(old) => old.widen(new.pointers()).into(),
        }
    }

    fn float_thresholds(self, format: Format) -> Vec<Float> {
        let exponents = EXPONENTS.into_iter().flat_map(|exponent| [exponent, -exponent]);
        let powers =
            exponents.map(|exponent| Float::one(format).scale(exponent, Rounding::NearestEven).0);
        let own = self
            .thresholds
            .floats
            .iter()
            .copied()
            .filter(|_| self.iteration <= LAST_WITH_CONSTANTS);
        powers.chain(own).filter(|_| self.iteration <= LAST_WITH_THRESHOLDS).collect()
    }

    /// Thresholds just inside the type keep a counter from wrapping before its guard is seen.
    fn int_thresholds(self, width: u32) -> Vec<i128> {
        let greatest = i128::MAX >> (128 - width);
        let usual = [0, 1, -1, greatest - 1, -greatest].into_iter();
        let own =
            self.thresholds.ints.iter().copied().filter(|_| self.iteration <= LAST_WITH_CONSTANTS);
        usual.chain(own).collect()
    }
}
