//! Numbers of about 106 bits with an exponent of their own: double-double (Dekker, "A floating-point
//! technique for extending the available precision", 1971) that neither overflows nor underflows.

use std::ops::{Add, Div, Mul, Neg, Sub};

use floatproof_float::{Float, Format, MathFunction as F, MathValue, Rounding};
use smallvec::SmallVec;

use crate::binade::{exponent_of, power_of_two};
use crate::calculus::{Calculus, on_host};

const NEAREST: Rounding = Rounding::NearestEven;
/// `high` stays within so many binades of 1, so that no product of two leaves the range.
const MOST_BINADES: i32 = 400;
/// Beyond this, a number counts as zero or as infinite.
const MOST_SCALE: i32 = 1 << 19;

/// `(high + low) · 2^scale`
#[derive(Clone, Copy, Debug, Default)]
pub struct Wide {
    high: f64,
    low: f64,
    scale: i32,
}

/// A product with a power of two that may be out of range itself.
fn scaled(value: f64, power: i32) -> f64 {
    let power = power.clamp(-2000, 2000);
    value * power_of_two(power / 2) * power_of_two(power - power / 2)
}

impl Wide {
    pub const ZERO: Wide = Wide { high: 0.0, low: 0.0, scale: 0 };
    pub const ONE: Wide = Wide { high: 1.0, ..Wide::ZERO };

    fn new(first: f64, second: f64, scale: i32) -> Wide {
        let high = first + second;
        if high == 0.0 || !high.is_finite() {
            return Wide { high: if first.is_finite() { high } else { first }, ..Wide::ZERO };
        }
        let (part, exponent) = (high - first, exponent_of(high));
        let low = (first - (high - part)) + (second - part);
        match scale {
            _ if exponent.abs() <= MOST_BINADES && scale.abs() < MOST_SCALE => {
                Wide { high, low, scale }
            }
            MOST_SCALE.. => Wide { high: high * f64::INFINITY, ..Wide::ZERO },
            _ if scale <= -MOST_SCALE => Wide::ZERO,
            _ => Wide {
                high: scaled(high, -exponent),
                low: scaled(low, -exponent),
                scale: scale + exponent,
            },
        }
    }

    pub fn from_float(value: Float) -> Wide {
        if Format::BINARY64.includes(value.format()) || !value.is_finite() {
            return Wide::of(value.to_f64());
        }
        let (significand, exponent) = value.decompose();
        let size = Wide::from_integer(significand as i128).times_two_to(exponent);
        if value.is_negative() { -size } else { size }
    }

    pub fn from_integer(value: i128) -> Wide {
        let high = value as f64;
        Wide::new(high, value.wrapping_sub(high as i128) as f64, 0)
    }

    /// About the nearest float.
    pub fn to_float(self, format: Format) -> Float {
        let wide = |part| Float::from_f64(part).convert(Format::BINARY128, NEAREST).0;
        let sum = if self.low == 0.0 {
            wide(self.high)
        } else {
            wide(self.high).add(wide(self.low), NEAREST).0
        };
        sum.scale(self.scale.into(), NEAREST).0.convert(format, NEAREST).0
    }

    pub fn to_f64(self) -> f64 {
        if self.scale == 0 { self.high } else { scaled(self.high, self.scale) }
    }

    pub fn times_two_to(self, power: i32) -> Wide {
        Wide::new(self.high, self.low, self.scale.saturating_add(power))
    }

    pub fn is_zero(self) -> bool {
        self.high == 0.0
    }

    pub fn is_finite(self) -> bool {
        self.high.is_finite()
    }

    pub fn is_negative(self) -> bool {
        self.high < 0.0
    }

    pub fn abs(self) -> Wide {
        if self.is_negative() { -self } else { self }
    }

    /// ⌊log₂|x|⌋
    pub fn exponent(self) -> i32 {
        exponent_of(self.high) + self.scale
    }

    /// Its magnitude over another's. It is zero if it is zero.
    pub fn ratio(self, other: Wide) -> f64 {
        if self.is_zero() {
            0.0
        } else {
            scaled((self.high / other.high).abs(), self.scale - other.scale)
        }
    }

    /// The distance between the floats of a format at this number.
    pub fn ulp(self, format: Format) -> Wide {
        Wide::ONE.times_two_to(
            self.exponent().max(format.min_exponent()) - format.fraction_bits() as i32,
        )
    }

    fn sqrt(self) -> Wide {
        let (odd, half) = (f64::from(1 + (self.scale & 1)), self.scale >> 1);
        let (high, low) = (self.high * odd, self.low * odd);
        let root = high.sqrt();
        if root == 0.0 {
            self
        } else {
            Wide::new(root, (root.mul_add(-root, high) + low) / (2.0 * root), half)
        }
    }

    /// The format in which the host computes a function most precisely.
    pub fn host_format(function: F) -> Format {
        if function.is_on_host(Format::X87) { Format::X87 } else { Format::BINARY64 }
    }
}

impl Add for Wide {
    type Output = Wide;

    fn add(self, other: Wide) -> Wide {
        let (mut a, mut b) = (self, other);
        if a.is_zero() || b.is_zero() {
            return if a.is_zero() { b } else { a };
        } else if a.scale != b.scale {
            if a.exponent() < b.exponent() {
                (a, b) = (b, a);
            }
            b = Wide {
                high: scaled(b.high, b.scale - a.scale),
                low: scaled(b.low, b.scale - a.scale),
                ..a
            };
        }
        let high = a.high + b.high;
        let part = high - a.high;
        Wide::new(high, (a.high - (high - part)) + (b.high - part) + (a.low + b.low), a.scale)
    }
}

impl Neg for Wide {
    type Output = Wide;

    fn neg(self) -> Wide {
        Wide { high: -self.high, low: -self.low, ..self }
    }
}

impl Sub for Wide {
    type Output = Wide;

    fn sub(self, other: Wide) -> Wide {
        self.add(-other)
    }
}

impl Mul for Wide {
    type Output = Wide;

    fn mul(self, other: Wide) -> Wide {
        let high = self.high * other.high;
        let low =
            self.high.mul_add(other.high, -high) + (self.high * other.low + self.low * other.high);
        Wide::new(high, low, self.scale + other.scale)
    }
}

impl Div for Wide {
    type Output = Wide;

    fn div(self, other: Wide) -> Wide {
        let high = self.high / other.high;
        let rest = high.mul_add(-other.high, self.high) + self.low - high * other.low;
        Wide::new(high, rest / other.high, self.scale - other.scale)
    }
}

impl Calculus for Wide {
    fn of(value: f64) -> Wide {
        Wide::new(value, 0.0, 0)
    }

    fn times(self, other: Wide) -> Wide {
        self * other
    }

    fn over(self, other: Wide) -> Wide {
        self / other
    }

    fn squared(self) -> Wide {
        self * self
    }

    /// As precise as the host is. What is nearly 1 is computed by its distance from there.
    fn apply(self, function: F, second: Wide) -> Wide {
        let of_half =
            |function| self.times_two_to(-1).apply(function, second).squared().times_two_to(1);
        let (format, is_small) = (Wide::host_format(function), self.exponent() < -2);
        match function {
            F::Sqrt => self.sqrt(),
            F::Exp if is_small => Wide::ONE + self.apply(F::Expm1, second),
            F::Cos if is_small => Wide::ONE - of_half(F::Sin),
            F::Cosh if is_small => Wide::ONE + of_half(F::Sinh),
            _ if format == Format::BINARY64 => {
                Wide::of(on_host(function, self.to_f64(), second.to_f64()))
            }
            _ => {
                let operands = [self, second].into_iter().take(function.signature().operands.len());
                let operands: SmallVec<[_; 2]> =
                    operands.map(|it| MathValue::Float(it.to_float(format))).collect();
                function.approximate(format, &operands).map_or(Wide::of(f64::NAN), Wide::from_float)
            }
        }
    }
}
