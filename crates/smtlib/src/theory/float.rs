//! The theory of floating-point numbers.

use floatproof_float::{BinaryOp, Float, Format, Rounding};
use floatproof_solver::{Class, Sort, Term, Terms};

use super::unspecified::{Choice, Conversion};
use super::{Call, Theory};
use crate::error::Result;
use crate::sort::{bits_sort, format};

const FUNCTIONS: [&str; 28] = [
    "fp",
    "+zero",
    "-zero",
    "+oo",
    "-oo",
    "NaN",
    "fp.abs",
    "fp.neg",
    "fp.add",
    "fp.sub",
    "fp.mul",
    "fp.div",
    "fp.fma",
    "fp.sqrt",
    "fp.rem",
    "fp.roundToIntegral",
    "fp.min",
    "fp.max",
    "fp.leq",
    "fp.lt",
    "fp.geq",
    "fp.gt",
    "fp.eq",
    "to_fp",
    "to_fp_unsigned",
    "fp.to_ubv",
    "fp.to_sbv",
    "fp.to_ieee_bv",
];

fn rounding_mode(name: &str) -> Option<Rounding> {
    Some(match name {
        "RNE" | "roundNearestTiesToEven" => Rounding::NearestEven,
        "RNA" | "roundNearestTiesToAway" => Rounding::NearestAway,
        "RTP" | "roundTowardPositive" => Rounding::TowardPositive,
        "RTN" | "roundTowardNegative" => Rounding::TowardNegative,
        "RTZ" | "roundTowardZero" => Rounding::TowardZero,
        _ => return None,
    })
}

fn class(name: &str) -> Option<Class> {
    Class::ALL.into_iter().find(|class| class.name() == name)
}

pub(super) fn owns(name: &str) -> bool {
    FUNCTIONS.contains(&name) || rounding_mode(name).is_some() || class(name).is_some()
}

impl Theory {
    pub(super) fn float(&mut self, call: &Call, args: &[Term]) -> Result<Option<Term>> {
        let sorts: Vec<Sort> = args.iter().map(|&arg| self.terms.sort(arg)).collect();
        Ok(match (call.name, call.indices, &sorts[..]) {
            (name, [], []) => rounding_mode(name).map(|mode| self.terms.rounding(mode)),
            ("fp", [], &[Sort::Bits(1), Sort::Bits(exponent), Sort::Bits(fraction)]) => {
                let format = format(exponent, fraction + 1, call.at)?;
                let bits = args.iter().copied().reduce(|high, low| self.terms.concat(high, low));
                bits.map(|bits| self.terms.bits_to_float(bits, format))
            }
            ("fp.to_ubv" | "fp.to_sbv", &[width], &[Sort::Rounding, Sort::Float(_)]) => {
                bits_sort(width.into(), call.at)?;
                let (signed, mode, operand) = (call.name == "fp.to_sbv", args[0], args[1]);
                Some(self.convert_to_integer(Conversion { signed, width, mode, operand }))
            }
            (name, &[exponent, precision], sorts) => {
                self.make_float(name, format(exponent, precision, call.at)?, args, sorts)
            }
            (name, [], [Sort::Rounding, Sort::Float(_), ..])
                if self.common_sort(&args[1..]).is_some() =>
            {
                self.rounded(name, args[0], &args[1..])
            }
            (name, [], &[Sort::Float(format), ..]) if self.common_sort(args).is_some() => {
                self.exact(name, format, args)
            }
            _ => None,
        })
    }

    fn make_float(
        &mut self,
        name: &str,
        to: Format,
        args: &[Term],
        sorts: &[Sort],
    ) -> Option<Term> {
        let terms = &mut self.terms;
        Some(match (name, sorts) {
            ("+zero" | "-zero", []) => terms.float(Float::zero(to, name == "-zero")),
            ("+oo" | "-oo", []) => terms.float(Float::infinity(to, name == "-oo")),
            ("NaN", []) => terms.float(Float::nan(to)),
            ("to_fp", &[Sort::Bits(width)]) if width == to.width() => {
                terms.bits_to_float(args[0], to)
            }
            ("to_fp", [Sort::Rounding, Sort::Float(_)]) => terms.convert(args[0], args[1], to),
            ("to_fp" | "to_fp_unsigned", [Sort::Rounding, Sort::Bits(_)]) => {
                terms.int_to_float(args[0], args[1], name == "to_fp", to)
            }
            _ => return None,
        })
    }

    fn rounded(&mut self, name: &str, mode: Term, args: &[Term]) -> Option<Term> {
        let terms = &mut self.terms;
        Some(match (name, args) {
            ("fp.add", &[a, b]) => terms.arithmetic(BinaryOp::Add, mode, a, b),
            ("fp.sub", &[a, b]) => terms.arithmetic(BinaryOp::Sub, mode, a, b),
            ("fp.mul", &[a, b]) => terms.arithmetic(BinaryOp::Mul, mode, a, b),
            ("fp.div", &[a, b]) => terms.arithmetic(BinaryOp::Div, mode, a, b),
            ("fp.fma", &[a, b, c]) => terms.fma(mode, a, b, c),
            ("fp.sqrt", &[a]) => terms.sqrt(mode, a),
            ("fp.roundToIntegral", &[a]) => terms.round_to_integral(mode, a),
            _ => return None,
        })
    }

    fn exact(&mut self, name: &str, format: Format, args: &[Term]) -> Option<Term> {
        Some(match (name, args) {
            ("fp.abs", &[a]) => self.terms.abs(a),
            ("fp.neg", &[a]) => self.terms.neg(a),
            ("fp.rem", &[a, b]) => self.terms.remainder(a, b),
            ("fp.min" | "fp.max", &[a, b]) => {
                let is_min = name == "fp.min";
                let [positive, negative] = [false, true].map(|first_is_negative| {
                    self.choice(Choice::Tie { is_min, first_is_negative }, format)
                });
                let first_is_negative = self.terms.is(Class::Negative, a);
                let first_on_tie = self.terms.ite(first_is_negative, negative, positive);
                if is_min {
                    self.terms.min(a, b, first_on_tie)
                } else {
                    self.terms.max(a, b, first_on_tie)
                }
            }
            ("fp.to_ieee_bv", &[a]) => {
                let nan_bits = self.choice(Choice::NanBits, format);
                self.terms.float_to_bits(a, nan_bits)
            }
            ("fp.lt", [_, _, ..]) => self.chain(args, Terms::less),
            ("fp.leq", [_, _, ..]) => self.chain(args, Terms::less_equal),
            ("fp.gt", [_, _, ..]) => self.chain(args, |terms, a, b| terms.less(b, a)),
            ("fp.geq", [_, _, ..]) => self.chain(args, |terms, a, b| terms.less_equal(b, a)),
            ("fp.eq", [_, _, ..]) => self.chain(args, Terms::float_equal),
            (_, &[a]) => self.terms.is(class(name)?, a),
            _ => return None,
        })
    }
}
