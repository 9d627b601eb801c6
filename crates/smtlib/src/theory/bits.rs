//! The theory of fixed-size bit-vectors.

use floatproof_solver::{BitOp, Sort, Term};

use super::{Call, Theory};
use crate::error::Result;
use crate::sort::bits_sort;

const DERIVED: [&str; 24] = [
    "concat",
    "extract",
    "repeat",
    "zero_extend",
    "sign_extend",
    "rotate_left",
    "rotate_right",
    "bvnot",
    "bvneg",
    "bvnand",
    "bvnor",
    "bvxnor",
    "bvcomp",
    "bvsdiv",
    "bvsrem",
    "bvsmod",
    "bvult",
    "bvule",
    "bvugt",
    "bvuge",
    "bvslt",
    "bvsle",
    "bvsgt",
    "bvsge",
];

fn bit_op(name: &str) -> Option<BitOp> {
    BitOp::ALL.into_iter().find(|op| op.name() == name)
}

pub(super) fn owns(name: &str) -> bool {
    DERIVED.contains(&name) || bit_op(name).is_some()
}

/// The low 128 bits of the number in a name such as `bv13`.
fn numbered(name: &str) -> Option<u128> {
    let digits = name.strip_prefix("bv").filter(|digits| !digits.is_empty())?;
    digits.chars().try_fold(0u128, |value, digit| {
        Some(value.wrapping_mul(10).wrapping_add(digit.to_digit(10)?.into()))
    })
}

impl Theory {
    pub(super) fn bits(&mut self, call: &Call, args: &[Term]) -> Result<Option<Term>> {
        if !args.iter().all(|&arg| matches!(self.terms.sort(arg), Sort::Bits(_))) {
            return Ok(None);
        }
        Ok(match (call.name, call.indices, args) {
            (name, &[width], []) if let Some(bits) = numbered(name) => {
                Some(self.terms.bits(bits_sort(width.into(), call.at)?.width(), bits))
            }
            ("concat", [], [_, _, ..]) => {
                bits_sort(
                    args.iter().map(|&arg| u64::from(self.terms.sort(arg).width())).sum(),
                    call.at,
                )?;
                args.iter().copied().reduce(|high, low| self.terms.concat(high, low))
            }
            (_, [_, ..], &[a]) => self.reshape(call, a)?,
            ("bvnot", [], &[a]) => Some(self.terms.bit_not(a)),
            ("bvneg", [], &[a]) => Some(self.terms.bit_neg(a)),
            _ if !call.indices.is_empty() || self.common_sort(args).is_none() => None,
            (name, _, &[a, b]) => self.binary(name, a, b),
            (
                name @ ("bvadd" | "bvsub" | "bvmul" | "bvand" | "bvor" | "bvxor"),
                _,
                [first, rest @ ..],
            ) if !rest.is_empty() => rest.iter().try_fold(*first, |a, &b| self.binary(name, a, b)),
            _ => None,
        })
    }

    fn reshape(&mut self, call: &Call, a: Term) -> Result<Option<Term>> {
        let width = self.terms.sort(a).width();
        Ok(match (call.name, call.indices) {
            ("extract", &[high, low]) if low <= high && high < width => {
                Some(self.terms.extract(a, high, low))
            }
            ("zero_extend" | "sign_extend", &[extra]) => {
                let wider = bits_sort(u64::from(width) + u64::from(extra), call.at)?;
                Some(self.terms.resize(a, wider.width(), call.name == "sign_extend"))
            }
            ("repeat", &[count]) => {
                bits_sort(u64::from(width) * u64::from(count), call.at)?;
                Some((1..count).fold(a, |high, _| self.terms.concat(high, a)))
            }
            ("rotate_left" | "rotate_right", &[distance]) if distance % width == 0 => Some(a),
            ("rotate_left" | "rotate_right", &[distance]) => {
                let split = if call.name == "rotate_right" {
                    distance % width
                } else {
                    width - distance % width
                };
                let (high, low) =
                    (self.terms.extract(a, split - 1, 0), self.terms.extract(a, width - 1, split));
                Some(self.terms.concat(high, low))
            }
            _ => None,
        })
    }

    fn binary(&mut self, name: &str, a: Term, b: Term) -> Option<Term> {
        let terms = &mut self.terms;
        let signed = name.starts_with("bvs");
        let mut inverted = |op| {
            let plain = terms.bit_op(op, a, b);
            terms.bit_not(plain)
        };
        Some(match name {
            "bvnand" => inverted(BitOp::And),
            "bvnor" => inverted(BitOp::Or),
            "bvxnor" => inverted(BitOp::Xor),
            "bvcomp" => {
                let (equal, one, zero) = (terms.equal(a, b), terms.bits(1, 1), terms.bits(1, 0));
                terms.ite(equal, one, zero)
            }
            "bvsdiv" => terms.signed_div(a, b),
            "bvsrem" => terms.signed_rem(a, b),
            "bvsmod" => terms.signed_mod(a, b),
            "bvult" | "bvslt" => terms.bits_less(a, b, signed),
            "bvugt" | "bvsgt" => terms.bits_less(b, a, signed),
            "bvule" | "bvsle" => terms.bits_less_equal(a, b, signed),
            "bvuge" | "bvsge" => terms.bits_less_equal(b, a, signed),
            _ => terms.bit_op(bit_op(name)?, a, b),
        })
    }
}
