//! Arithmetic on real constants, and their rounding into floats.

use dashu::base::{BitTest, Sign, UnsignedAbs};
use dashu::integer::UBig;
use dashu::rational::RBig;
use floatproof_float::{Float, Format, Rounding};
use floatproof_solver::{Sort, Term, Value};

use super::{Call, Theory};
use crate::error::Result;
use crate::limits::MAX_DIGITS;
use crate::scope::{Kind, Meaning};
use crate::sort::format;

const FUNCTIONS: [&str; 14] =
    ["+", "-", "*", "/", "to_real", "<", "<=", ">", ">=", "div", "mod", "abs", "to_int", "is_int"];

pub(super) fn owns(name: &str) -> bool {
    FUNCTIONS.contains(&name)
}

/// The value of a numeral or a decimal.
pub(super) fn decimal(text: &str) -> Option<RBig> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits = Some(whole.to_owned() + fraction)
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    Some(RBig::from_parts(digits.parse().ok()?, UBig::from(10u8).pow(fraction.len())))
}

impl Theory {
    /// A call with at least one real operand.
    pub(super) fn real(&mut self, call: &Call) -> Result<Option<Meaning>> {
        if let ("to_fp", &[exponent, precision], [Meaning::Term(mode), Meaning::Real(value)]) =
            (call.name, call.indices, call.args)
            && self.terms.sort(*mode) == Sort::Rounding
        {
            return Ok(Some(Meaning::Term(self.round(
                *mode,
                value,
                format(exponent, precision, call.at)?,
            ))));
        }
        let as_real =
            |arg: &Meaning| if let Meaning::Real(value) = arg { Some(value.clone()) } else { None };
        match call.args.iter().map(as_real).collect::<Option<Vec<RBig>>>() {
            Some(values) if owns(call.name) || ["=", "distinct"].contains(&call.name) => {
                fold(call, values).map(|value| Some(Meaning::Real(value)))
            }
            None if call.name == "ite"
                && call.args[1..].iter().all(|arg| self.kind(arg) == Kind::Real) =>
            {
                call.at.unsupported("ite on reals")
            }
            None if call.name == "to_fp" && call.args.len() == 3 => {
                call.at.unsupported("to_fp of a significand and an exponent")
            }
            _ => Ok(None),
        }
    }

    fn round(&mut self, mode: Term, value: &RBig, to: Format) -> Term {
        let magnitude = value.numerator().unsigned_abs();
        let rounded = |rounding| {
            Float::from_rational(
                to,
                value.sign() == Sign::Negative,
                &magnitude,
                value.denominator(),
                rounding,
            )
            .0
        };
        if let Some(Value::Rounding(rounding)) = self.terms.as_constant(mode) {
            return self.terms.float(rounded(rounding));
        }
        let nearest = self.terms.float(rounded(Rounding::NearestEven));
        Rounding::ALL[1..].iter().fold(nearest, |otherwise, &rounding| {
            let (candidate, result) =
                (self.terms.rounding(rounding), self.terms.float(rounded(rounding)));
            let chosen = self.terms.equal(mode, candidate);
            self.terms.ite(chosen, result, otherwise)
        })
    }
}

/// Repeated squaring through `let` could otherwise exhaust memory. A digit takes under 4 bits.
fn is_long(value: &RBig) -> bool {
    value.numerator().bit_len().max(value.denominator().bit_len()) > 4 * MAX_DIGITS
}

fn fold(call: &Call, values: Vec<RBig>) -> Result<RBig> {
    match (call.name, &values[..]) {
        ("-", [only]) => Ok(-only),
        ("to_real", [only]) => Ok(only.clone()),
        ("+" | "-" | "*" | "/", [first, rest @ ..]) => {
            rest.iter().try_fold(first.clone(), |a, b| match call.name {
                _ if is_long(&a) || is_long(b) => {
                    call.at.invalid(format!("a number may have at most {MAX_DIGITS} digits"))
                }
                "+" => Ok(a + b),
                "-" => Ok(a - b),
                "*" => Ok(a * b),
                _ if b.is_zero() => call.at.unsupported("a real division by zero"),
                _ => Ok(a / b),
            })
        }
        _ => call.at.unsupported(format!("{} on reals", call.name)),
    }
}
