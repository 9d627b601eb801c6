//! From the wanted results of an operation to the operands that can give them.

use floatproof_float::Rounding;
use floatproof_program::{Cast, Kind, Signedness};
use floatproof_range::backward::{self, Options};
use floatproof_range::{FloatSet, IntOp, IntSet, Relation, compare};
use smallvec::smallvec;

use crate::operators::forward::comparable_offsets;
use crate::operators::math;
use crate::operators::operator::{Application, Narrowed, Operator};
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{Pointers, Target};
use crate::sets::set::Set;

impl Application {
    /// The operands that can give a value in `result` without raising a fatal kind.
    pub fn backward(self, operands: &[&Set], result: &Set) -> Narrowed {
        let first = operands[0];
        let forbidden = self.fatal.flags();
        let options = Options { rounds: 1, ..Options::forbidding(forbidden) };
        match self.operator {
            Operator::Float(op) if self.diagonal => {
                smallvec![
                    backward::diagonal(op, first.float(), result.float(), self.rounding, forbidden)
                        .into()
                ]
            }
            Operator::Float(op) => {
                let (left, right) = (first.float(), operands[1].float());
                let narrowed =
                    backward::binary(op, left, right, result.float(), self.rounding, options);
                smallvec![narrowed.left.into(), narrowed.right.into()]
            }
            Operator::Negate => smallvec![result.float().negated().into()],
            Operator::Math(function) | Operator::FlushingMath(function) => {
                math::backward(self, function, operands, result)
            }
            Operator::Compare(wanted, sign) => match result.int().as_singleton() {
                Some(truth) => {
                    related(first, if truth == 0 { !wanted } else { wanted }, operands[1], sign)
                }
                None => smallvec![],
            },
            Operator::Int(op) => {
                let (left, mut right) = first.int().narrow(op, operands[1].int(), result.int());
                let divides = matches!(op, IntOp::SDiv | IntOp::UDiv | IntOp::SRem | IntOp::URem);
                if divides && self.fatal.contains(Kind::Integer) {
                    right = right.without(0);
                }
                smallvec![left.into(), right.into()]
            }
            Operator::Cast(cast) => self.uncast(cast, first, result).into_iter().collect(),
            Operator::Select => unselect(operands, result),
            Operator::Offset { .. } if !result.pointers().may_be_null() => {
                smallvec![first.pointers().without_null().into()]
            }
            Operator::FlushOperand | Operator::FlushResult => {
                let [kept, flushed] = self.flush_parts(first.float());
                let none = FloatSet::empty(kept.format());
                let flushed = if result.float().has_zero() { flushed } else { none };
                smallvec![kept.meet(result.float()).join(&flushed).into()]
            }
            Operator::Bits(_) | Operator::Offset { .. } => smallvec![],
        }
    }

    fn uncast(self, cast: Cast, value: &Set, result: &Set) -> Option<Set> {
        let signed = |sign| sign == Signedness::Signed;
        Some(match (cast, value) {
            (Cast::Truncate, Set::Int(value)) => value.narrow_resize(result.int(), false).into(),
            (Cast::Extend(sign), Set::Int(value)) => {
                value.narrow_resize(result.int(), signed(sign)).into()
            }
            (Cast::FloatToFloat, Set::Float(value)) => {
                backward::convert(value, result.float(), self.rounding, self.fatal.flags()).into()
            }
            (Cast::FloatToInt(sign), Set::Float(value)) => {
                let may_fail = !self.fatal.contains(Kind::Conversion);
                backward::to_int(value, result.int(), signed(sign), Rounding::TowardZero, may_fail)
                    .into()
            }
            (Cast::IntToFloat(sign), Set::Int(value)) => {
                backward::from_int(value, result.float(), signed(sign), self.rounding).into()
            }
            (Cast::Reinterpret, Set::Float(value)) => backward::to_bits(value, result.int()).into(),
            (Cast::Reinterpret, Set::Int(value)) => {
                backward::from_bits(value, result.float()).into()
            }
            _ => return None,
        })
    }
}

/// The members of both sets that stand in `relation` to some member of the other.
pub(crate) fn related(left: &Set, relation: Relation, right: &Set, sign: Signedness) -> Narrowed {
    match left {
        Set::Float(left) => {
            let (left, right) = compare::narrow(relation, left, right.float());
            smallvec![left.into(), right.into()]
        }
        Set::Int(left) => {
            let (left, right) =
                left.narrow_comparison(relation, right.int(), sign == Signedness::Signed);
            smallvec![left.into(), right.into()]
        }
        Set::Pointer(left) => {
            let right = right.pointers();
            smallvec![
                related_pointers(left, relation, right).into(),
                related_pointers(right, relation.swapped(), left).into()
            ]
        }
    }
}

fn related_pointers(own: &Pointers, relation: Relation, other: &Pointers) -> Pointers {
    if let Some([a, b]) = comparable_offsets(own, other) {
        let bounds = a.narrow_comparison(relation, &b, true).0.signed_bounds();
        let kept = |(target, offsets): (Target, Offsets)| {
            let (low, high) = bounds?;
            Some((target, offsets.within(low as i64, high as i64)?))
        };
        own.iter().filter_map(kept).collect()
    } else if other.is_null() && !relation.intersects(Relation::EQUAL) {
        own.without_null()
    } else if other.is_null() && !relation.intersects(Relation::LESS | Relation::GREATER) {
        own.meet(other)
    } else {
        own.clone()
    }
}

fn unselect(operands: &[&Set], result: &Set) -> Narrowed {
    let [then, otherwise] = [operands[1], operands[2]].map(|arm| arm.meet(result));
    let condition =
        operands[0].int().meet(&IntSet::boolean(!otherwise.is_empty(), !then.is_empty()));
    match condition.as_singleton() {
        Some(0) => smallvec![condition.into(), operands[1].clone(), otherwise],
        Some(_) => smallvec![condition.into(), then],
        None => smallvec![condition.into()],
    }
}
