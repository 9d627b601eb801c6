//! Moves found by working backwards: from the value that a term should have to a value for one of its variables.
//!
//! These are only guesses, since the other operands may depend on the same variable; the search judges each by evaluation.

use floatproof_float::{BinaryOp, Float, Rounding};
use rand::Rng;
use rand::seq::IteratorRandom;

use super::sample::{Style, any_length, sample, stepped};
use super::tape::Tape;
use crate::propagate::Domains;
use crate::term::{BitOp, Class, Op, Relation, Term, Terms};
use crate::value::{Sort, mask, signed};
use crate::worker::Random;

pub(super) struct Inverter<'a> {
    pub terms: &'a Terms,
    pub tape: &'a Tape<'a>,
    pub domains: &'a Domains,
    pub random: &'a mut Random,
}

impl Inverter<'_> {
    /// A variable and a value that may make `assertion` true, and the number of terms on the way.
    pub fn propose(&mut self, assertion: Term) -> (Option<(Term, u128)>, u64) {
        let (mut term, mut target, mut length) = (assertion, 1, 1);
        while !self.terms.is_variable(term) {
            let Some(position) = self.pick_operand(term, target) else { return (None, length) };
            let operand = self.terms.args(term)[position];
            let guess = self.invert(term, position, target);
            let domain = &self.domains[operand];
            target = match guess {
                Some(bits) if domain.contains(bits) || self.random.random() => domain.nearest(bits),
                _ => sample(domain, Style::random(self.random), self.random),
            };
            (term, length) = (operand, length + 1);
        }
        (Some((term, target)), length)
    }

    /// Prefers the operands that stand in the way.
    fn pick_operand(&mut self, term: Term, target: u128) -> Option<usize> {
        let (op, args, tape) = (self.terms.op(term), self.terms.args(term), self.tape);
        let open =
            (0..args.len()).filter(|&position| self.terms.constant_bits(args[position]).is_none());
        let outside =
            |&position: &usize| !self.domains[args[position]].contains(tape.bits(args[position]));
        let hinders = |&position: &usize| match op {
            Op::And => {
                tape.bits(args[position]) != target && self.domains[args[position]].contains(target)
            }
            Op::Ite => position != if tape.truth(args[0]) { 2 } else { 1 },
            _ => {
                outside(&position)
                    || self.terms.sort(args[position]).format().is_some()
                        && tape.float(args[position]).is_nan()
            }
        };
        let hindering = open.clone().filter(hinders).choose(self.random);
        hindering
            .filter(|_| matches!(op, Op::And | Op::Ite) || self.random.random_ratio(7, 8))
            .or_else(|| open.choose(self.random))
    }

    /// A value of the operand at `position` that gives `target` with the others unchanged.
    fn invert(&mut self, term: Term, position: usize, target: u128) -> Option<u128> {
        let (op, args, tape) = (self.terms.op(term), self.terms.args(term), self.tape);
        let (own, width) = (tape.bits(args[position]), self.terms.width(args[position]));
        let other = || args[1 - position];
        let wanted = target == 1;
        Some(match op {
            Op::Not => target ^ 1,
            Op::Ite if position == 0 => own ^ 1,
            Op::And | Op::Ite | Op::FromBits | Op::ToBits => target,
            Op::Same if wanted => tape.bits(other()),
            Op::Same if width == 1 => own ^ 1,
            Op::Compare(relation) => {
                self.compared(relation, wanted, position == 0, tape.float(other())).bits()
            }
            Op::Is(Class::Nan) if wanted => Float::nan(self.terms.format(args[0])).bits(),
            Op::Is(class) if self.random.random() => {
                class.nearest_change(tape.float(args[0]))?.bits()
            }
            Op::BitsLess { .. } => {
                let distance = u128::from(wanted) + self.margin(width - 1);
                (if wanted == (position == 0) { BitOp::Sub } else { BitOp::Add }).apply(
                    tape.bits(other()),
                    distance,
                    width,
                )
            }
            Op::Bits(op) => {
                invert_bits(op, position == 0, own, tape.bits(other()), target, width)?
                    & mask(width)
            }
            Op::Concat if position == 0 => target >> self.terms.width(args[1]),
            Op::Concat | Op::SignExtend => target & mask(width),
            Op::Extract { low } => own & !(mask(self.terms.width(term)) << low) | target << low,
            Op::ToInt { .. } if position == 2 => target,
            Op::ToInt { signed } if position == 1 => Float::from_int(
                self.terms.format(args[1]),
                target,
                self.terms.width(term),
                signed,
                Rounding::NearestEven,
            )
            .0
            .bits(),
            _ if self.terms.sort(args[position]) == Sort::Rounding => return None,
            _ => self.invert_float(
                term,
                position,
                Float::from_bits(self.terms.sort(term).format()?, target),
            )?,
        })
    }

    fn invert_float(&mut self, term: Term, position: usize, target: Float) -> Option<u128> {
        let (args, tape) = (self.terms.args(term), self.tape);
        let at = |op: BinaryOp, a, b| op.value(a, b, Rounding::NearestEven);
        let value = match self.terms.op(term) {
            Op::FromInt { signed } => {
                return target.to_int(self.terms.width(args[1]), signed, Rounding::NearestEven).0;
            }
            Op::Neg => -target,
            Op::Abs => target.with_sign(self.random.random()),
            Op::RoundToIntegral => target,
            Op::Remainder if position == 0 => target,
            Op::Convert => target.convert(self.terms.format(args[1]), Rounding::NearestEven).0,
            Op::Sqrt if target.is_nan() => return None,
            Op::Sqrt => at(BinaryOp::Mul, target, target),
            Op::Fma if position == 3 => at(
                BinaryOp::Sub,
                target,
                at(BinaryOp::Mul, tape.float(args[1]), tape.float(args[2])),
            ),
            Op::Fma => at(
                BinaryOp::Div,
                at(BinaryOp::Sub, target, tape.float(args[3])),
                tape.float(args[3 - position]),
            ),
            Op::Arithmetic(BinaryOp::Mul) if args[1] == args[2] => {
                target.sqrt(Rounding::NearestEven).0.with_sign(self.random.random())
            }
            Op::Arithmetic(op) => match (op, position, tape.float(args[3 - position])) {
                (BinaryOp::Add, _, other) => at(BinaryOp::Sub, target, other),
                (BinaryOp::Mul, _, other) => at(BinaryOp::Div, target, other),
                (BinaryOp::Sub, 1, other) => at(BinaryOp::Add, target, other),
                (BinaryOp::Div, 1, other) => at(BinaryOp::Mul, target, other),
                (_, _, other) => at(op, other, target),
            },
            _ => return None,
        };
        (target.is_nan() || !value.is_nan()).then_some(value.bits())
    }

    /// A value that makes a comparison with `other` come out as wanted.
    fn compared(&mut self, relation: Relation, wanted: bool, is_left: bool, other: Float) -> Float {
        if !wanted && self.random.random_ratio(1, 8) {
            return Float::nan(other.format());
        }
        let strict = (relation == Relation::Less) == wanted;
        let (distance, downward) = match relation {
            Relation::Equal if wanted => return other,
            Relation::Equal => (1, self.random.random()),
            _ => (u128::from(strict), wanted == is_left),
        };
        let distance = (distance
            + self.margin((other.format().precision() + 3).min(other.format().width() - 2)))
            as i128;
        stepped(
            other.with_sign(if other.is_zero() { downward } else { other.is_negative() }),
            if downward { -distance } else { distance },
        )
    }

    /// How far past a border to aim.
    fn margin(&mut self, width: u32) -> u128 {
        if self.random.random_ratio(1, 4) {
            0
        } else {
            any_length(self.random, width) | any_length(self.random, width)
        }
    }
}

fn invert_bits(
    op: BitOp,
    is_left: bool,
    own: u128,
    other: u128,
    target: u128,
    width: u32,
) -> Option<u128> {
    let distance = other.min(width.into()) as u32;
    Some(match op {
        BitOp::Add => target.wrapping_sub(other),
        BitOp::Sub if is_left => target.wrapping_add(other),
        BitOp::Sub => other.wrapping_sub(target),
        BitOp::Xor => target ^ other,
        BitOp::And => target | own & !other,
        BitOp::Or => target & !other | own & other,
        BitOp::Mul => signed(target, width).checked_div(signed(other, width))? as u128,
        BitOp::UnsignedDiv if is_left => target.wrapping_mul(other),
        BitOp::UnsignedDiv => other.checked_div(target)?,
        BitOp::UnsignedRem if is_left => (own - own.checked_rem(other)?).wrapping_add(target),
        BitOp::UnsignedRem => other.checked_sub(target)?,
        _ if !is_left => {
            (0..=width.into()).find(|&distance| op.apply(other, distance, width) == target)?
        }
        BitOp::ShiftLeft => target.unbounded_shr(distance) | own & !mask(width - distance),
        BitOp::ShiftRight | BitOp::ArithmeticShiftRight => {
            target.unbounded_shl(distance) | own & mask(distance)
        }
    })
}
