//! The values of a gene in their order, so that search can step and bisect among them.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{ORDINARY_MAGNITUDES, Signedness};

use crate::genome::Domain;

/// The float nearest to `value`.
#[inline]
pub fn nearest(format: Format, value: f64) -> Float {
    match format {
        Format::BINARY64 => Float::from_f64(value),
        Format::BINARY32 => Float::from_f32(value as f32),
        _ => Float::from_f64(value).convert(format, Rounding::NearestEven).0,
    }
}

/// Numbers the values of a domain. Both zeros have the position 0.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    domain: Domain,
    /// The magnitudes above zero that are left out.
    gap: i128,
    pub low: i128,
    pub high: i128,
}

impl Scale {
    /// The finite values of a domain, or only its ordinary ones.
    #[inline]
    pub fn new(domain: Domain, ordinary: bool) -> Self {
        let (gap, low, high) = match domain {
            Domain::Float(format) => {
                let mut ends = [1, Float::max_finite(format).magnitude() as i128];
                if ordinary {
                    let (least, most) = (*ORDINARY_MAGNITUDES.start(), *ORDINARY_MAGNITUDES.end());
                    let (low, high) = (nearest(format, least), nearest(format, most));
                    ends[0] = low.magnitude() as i128 + i128::from(low.to_f64() < least);
                    ends[1] = ends[1].min(high.magnitude() as i128);
                }
                (ends[0] - 1, ends[0] - 1 - ends[1], ends[1] + 1 - ends[0])
            }
            Domain::Int(width, Signedness::Signed) => {
                let high = i128::MAX >> (128 - u32::from(width));
                (0, !high, high)
            }
            Domain::Int(width, Signedness::Unsigned) => {
                (0, 0, i128::MAX >> 127u32.saturating_sub(width.into()))
            }
            Domain::Count(most) => (0, 0, most.into()),
            Domain::Pointer { .. } | Domain::Entry => (0, 0, 0),
        };
        Self { domain, gap, low, high }
    }

    /// The nearest position to a value.
    #[inline]
    pub fn position(&self, bits: u128) -> i128 {
        let position = match self.domain {
            Domain::Float(format) => {
                let value = Float::from_memory(format, bits);
                let magnitude = value.magnitude() as i128;
                let size = if magnitude == 0 { 0 } else { (magnitude - self.gap).max(1) };
                if value.is_negative() { -size } else { size }
            }
            Domain::Int(width, signedness) => Scalar::int(width, bits).extended(signedness),
            _ => bits as i128,
        };
        position.clamp(self.low, self.high)
    }

    /// The value at the nearest position.
    #[inline]
    pub fn bits(&self, position: i128) -> u128 {
        let position = position.clamp(self.low, self.high);
        match self.domain {
            Domain::Float(_) if position == 0 => 0,
            Domain::Float(format) => {
                let magnitude = (position.abs() + self.gap) as u128;
                Float::from_bits(format, magnitude).with_sign(position < 0).to_memory()
            }
            Domain::Int(width, _) => Scalar::int(width, position as u128).bits(),
            _ => position as u128,
        }
    }

    /// The number of bits in the greatest position.
    pub fn width(&self) -> u32 {
        128 - self.high.leading_zeros()
    }
}
