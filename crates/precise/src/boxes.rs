//! Reals that pass for floats.
//!
//! A real that no float holds is NaN-boxed: it passes through the interpreter as a NaN whose
//! payload is its index in a table. So memory, calls and copies need no change. A long run would
//! use up the payloads, so the table is collected conservatively: whatever looks like a box is one.

use floatproof_float::{Float, Format};
use floatproof_program::interpreter::Scalar;

use crate::real::{
    self, Context, Real, exponent_above, from_finite, is_negative, is_zero, to_float,
};

/// The tag of a NaN-boxed real: the first bits of the fraction, and their number.
const TAG: (u128, u32) = (0b1011, 4);
/// The least number of boxes between two collections.
const COLLECTION_INTERVAL: usize = 1 << 15;

/// A float of the program.
#[derive(Clone, Debug)]
pub enum Number {
    /// One that its format holds.
    Representable(Float),
    /// Any other, and whether it has been computed without rounding.
    Real(Real, Format, bool),
}

impl Number {
    pub fn real(&self) -> Option<Real> {
        match self {
            Number::Representable(value) => value.is_finite().then(|| from_finite(*value)),
            Number::Real(value, ..) => Some(value.clone()),
        }
    }

    pub fn is_exact(&self) -> bool {
        !matches!(self, Number::Real(.., false))
    }

    pub fn nearest(&self) -> Float {
        match self {
            Number::Representable(value) => *value,
            Number::Real(value, format, _) => to_float(value, *format).0,
        }
    }

    /// A finite float beside it, on the same side of each small integer. So it is in the domain of
    /// the same functions.
    pub fn stand_in(&self) -> Float {
        let nearest = self.nearest();
        let Number::Real(value, format, _) = self else { return nearest };
        if nearest.is_infinite() {
            return Float::max_finite(*format).with_sign(is_negative(value));
        } else if !nearest.is_integer() || from_finite(nearest) == *value {
            return nearest;
        }
        let outward = real::with_sign(value, false) > from_finite(nearest.abs());
        let magnitude = if outward { nearest.abs().succ() } else { nearest.abs().pred() };
        magnitude.min(Float::max_finite(*format)).with_sign(is_negative(value))
    }

    /// Whether it is zero or normal.
    pub fn is_in_range(&self) -> bool {
        self.nearest().is_normal() || self.real().is_some_and(|value| is_zero(&value))
    }

    /// Whether two results start with so many equal bits.
    pub fn is_near(&self, other: &Number, bits: isize) -> bool {
        let (Some(a), Some(b)) = (self.real(), other.real()) else {
            return self.nearest() == other.nearest();
        };
        Context::new(64).sub(&a, &b).is_ok_and(|gap| {
            let gap = gap.value().into_repr();
            is_zero(&gap) || !is_zero(&a) && exponent_above(&gap) < exponent_above(&a) - bits
        })
    }

    /// `None` if its exponent is too large to be known.
    pub fn text(&self) -> Option<String> {
        match self.real() {
            Some(value) if !self.is_in_range() => real::scientific(&value),
            _ if self.nearest().is_nan() => Some("NaN".into()),
            _ => Some(self.nearest().to_string()),
        }
    }
}

/// The reals of one run.
#[derive(Default)]
pub struct Boxes {
    table: Vec<Number>,
    /// The indices that can be used again, the least last.
    free: Vec<usize>,
    /// How many boxes the last collection left.
    live: usize,
    formats: Vec<Format>,
}

impl Boxes {
    /// The number that a float is, or stands for.
    pub fn open(&self, value: Float) -> Number {
        match index_in(value).and_then(|index| self.table.get(index)) {
            // The sign bit of the NaN negates the real.
            Some(Number::Real(real, format, exact)) if value.is_negative() => {
                Number::Real(real::with_sign(real, !is_negative(real)), *format, *exact)
            }
            Some(number) => number.clone(),
            None => Number::Representable(value),
        }
    }

    /// A float that stands for a real; `None` if its format has no payload left.
    pub fn add(&mut self, value: Real, format: Format, is_exact: bool) -> Option<Float> {
        let index = self.free.pop().unwrap_or(self.table.len());
        let float = boxed(format, index)?;
        if !self.formats.contains(&format) {
            self.formats.push(format);
        }
        let number = Number::Real(value, format, is_exact);
        match self.table.get_mut(index) {
            Some(place) => *place = number,
            None => self.table.push(number),
        }
        Some(float)
    }

    pub fn is_full(&self) -> bool {
        self.free.is_empty() && self.table.len() >= 2 * self.live + COLLECTION_INTERVAL
    }

    /// Frees the boxes that none of these bytes hold.
    pub fn collect(&mut self, live: &mut dyn Iterator<Item = Vec<u8>>) {
        let mut is_held = vec![false; self.table.len()];
        for bytes in live {
            for &format in &self.formats {
                let size = floatproof_program::Type::Float(format).bytes(0) as usize;
                // The exponent of a NaN fills most of its last byte.
                for window in bytes.windows(size).filter(|it| it[size - 1] & 0x7c == 0x7c) {
                    let bits = window.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
                    let index = index_in(Float::from_memory(format, bits));
                    if let Some(held) = index.and_then(|index| is_held.get_mut(index)) {
                        *held = true;
                    }
                }
            }
        }
        self.free = (0..is_held.len()).rev().filter(|&index| !is_held[index]).collect();
        self.live = self.table.len() - self.free.len();
    }

    /// Whether an integer looks like the bits, or the upper bits, of a box.
    pub fn is_punned(&self, value: Scalar) -> bool {
        let Scalar::Int { width, bits } = value else { return false };
        self.formats.iter().any(|&format| match format.width().checked_sub(width.into()) {
            _ if format == Format::X87 => width == 16 && bits & 0x7fff == 0x7fff,
            Some(lower) if width >= 32 => {
                index_in(Float::from_bits(format, bits << lower)).is_some()
            }
            _ => false,
        })
    }
}

/// The float that stands for the real with an index; `None` if its format has no such payload.
pub fn boxed(format: Format, index: usize) -> Option<Float> {
    let payload_bits = format.fraction_bits().checked_sub(TAG.1)?;
    let bits = format.infinity_bits() | TAG.0 << payload_bits | index as u128;
    (index as u128 >> payload_bits == 0).then(|| Float::from_bits(format, bits))
}

/// The index of the real that a float stands for.
pub fn index_in(value: Float) -> Option<usize> {
    let payload_bits = value.format().fraction_bits().checked_sub(TAG.1)?;
    let fraction = value.magnitude().checked_sub(value.format().infinity_bits())?;
    (fraction >> payload_bits == TAG.0).then(|| (fraction ^ TAG.0 << payload_bits) as usize)
}
