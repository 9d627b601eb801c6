//! Reading numbers, and printing the shortest decimal that reads back.

use std::f64::consts::{LOG2_10, LOG10_2};
use std::fmt;

use dashu::base::{BitTest, DivRem};
use dashu::integer::UBig;

use crate::round::Exact;
use crate::{Flags, Float, Format, Rounding};

/// Binades beyond a format's greatest exponent, either way, that lie well outside its subnormals.
const FAR_OUTSIDE: f64 = 200.0;
/// Written exponents are capped at this, far outside every format, so that their sums cannot wrap.
const MAX_WRITTEN_EXPONENT: i64 = 1 << 48;

/// The text is neither a decimal nor a hexadecimal number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseFloatError(String);

impl fmt::Display for ParseFloatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not a floating-point number", self.0)
    }
}

impl std::error::Error for ParseFloatError {}

impl Float {
    /// Reads a decimal or hexadecimal number of any length, `inf`, `infinity` or `nan`, as `strtod`.
    pub fn parse(
        format: Format,
        text: &str,
        rounding: Rounding,
    ) -> Result<(Self, Flags), ParseFloatError> {
        let lower = text.to_ascii_lowercase();
        let (negative, body) = split_sign(&lower);
        let exact = match body {
            "inf" | "infinity" => return Ok((Self::infinity(format, negative), Flags::NONE)),
            "nan" => return Ok((Self::nan(format), Flags::NONE)),
            _ => match body.strip_prefix("0x") {
                Some(hex) => split_number(hex, 16, 'p').map(|(significand, places, exponent)| {
                    Exact { negative, significand, exponent: exponent - 4 * places }
                }),
                None => split_number(body, 10, 'e').map(|(digits, places, exponent)| {
                    decimal(format, negative, digits, exponent - places)
                }),
            },
        };
        exact
            .map(|exact| exact.round(format, rounding))
            .ok_or_else(|| ParseFloatError(text.to_owned()))
    }

    /// The digits of the shortest decimal that reads back as this finite non-zero magnitude, and
    /// the power of ten of the first digit.
    fn shortest_digits(self) -> (String, i64) {
        let scientific = match self.format() {
            Format::BINARY64 => format!("{:e}", self.abs().to_f64()),
            Format::BINARY32 => format!("{:e}", self.abs().to_f32()),
            _ => return self.abs().search_digits(),
        };
        let (digits, exponent) = scientific.split_once('e').expect("`{:e}` prints an exponent");
        (digits.replace('.', ""), exponent.parse().expect("`{:e}` prints an integer exponent"))
    }

    /// [`Self::shortest_digits`] in any format: tries ever finer decimal places.
    fn search_digits(self) -> (String, i64) {
        let Exact { significand, exponent, .. } = Exact::of(self);
        let mut place = (f64::from(self.highest_bit() + 1) * LOG10_2).ceil() as i64;
        loop {
            let numerator = (&significand << exponent.max(0) as usize) * power_of_ten(-place);
            let denominator = power_of_ten(place) << (-exponent).max(0) as usize;
            let (below, rest) = numerator.div_rem(&denominator);
            let above = &below + 1u8;
            let nearest_first =
                if rest << 1 < denominator { [below, above] } else { [above, below] };
            for digits in nearest_first {
                let read = decimal(self.format(), false, digits.clone(), place);
                if read.round(self.format(), Rounding::NearestEven).0 == self {
                    let text = digits.to_string();
                    return (text.trim_end_matches('0').to_owned(), place + text.len() as i64 - 1);
                }
            }
            place -= 1;
        }
    }
}

/// `10^exponent`, or 1 for a negative exponent.
fn power_of_ten(exponent: i64) -> UBig {
    UBig::from(10u8).pow(exponent.max(0) as usize)
}

/// `±digits · 10^exponent`, precise enough to be rounded into `format`.
fn decimal(format: Format, negative: bool, digits: UBig, exponent: i64) -> Exact {
    let scale = exponent as f64 * LOG2_10;
    if (scale + digits.bit_len() as f64).abs() > f64::from(format.max_exponent()) + FAR_OUTSIDE {
        // Far outside the format the power of ten need not be built: any value nearby rounds alike.
        return Exact { negative, significand: digits, exponent: scale as i64 };
    }
    Exact::quotient(
        format,
        negative,
        &(digits * power_of_ten(exponent)),
        &power_of_ten(-exponent),
        0,
    )
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// All the digits as one integer, how many follow the point, and the written exponent.
fn split_number(text: &str, radix: u32, marker: char) -> Option<(UBig, i64, i64)> {
    let is_number =
        |digits: &str, radix| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
    let (mantissa, exponent) = text.split_once(marker).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let (negative, exponent) = split_sign(exponent);
    if !is_number(&digits, radix) || !is_number(exponent, 10) {
        return None;
    }
    let exponent = exponent.parse().unwrap_or(i64::MAX).min(MAX_WRITTEN_EXPONENT);
    Some((
        UBig::from_str_radix(&digits, radix).ok()?,
        fraction.len() as i64,
        if negative { -exponent } else { exponent },
    ))
}

/// The shortest decimal that reads back at nearest-even: `12`, `0.001`, `1.5e300`, `-0`, `inf`, `nan`.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        // Powers of ten for the widest exponent fields would take minutes to build.
        if !self.is_finite() || self.highest_bit().abs() > 1 << 15 && !self.is_zero() {
            return f.pad(&self.to_hex());
        } else if self.is_zero() {
            return f.pad(&format!("{sign}0"));
        }
        let (digits, exponent) = self.shortest_digits();
        let with_point = |whole: usize| match digits.split_at_checked(whole) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{whole}.{fraction}"),
            _ => format!("{digits:0<whole$}"),
        };
        f.pad(&match exponent {
            -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
            0..16 if exponent < digits.len() as i64 + 5 => {
                format!("{sign}{}", with_point(exponent as usize + 1))
            }
            _ => format!("{sign}{}e{exponent}", with_point(1)),
        })
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.format())
    }
}
