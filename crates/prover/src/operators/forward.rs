//! From the operands of an operation to its results and exceptions.

use floatproof_float::{Float, Rounding};
use floatproof_program::{BitsOp, Cast, Kind, Kinds, Signedness, Type};
use floatproof_range::{FloatSet, IntOp, IntSet, Relation, compare, forward};

use crate::operators::math;
use crate::operators::operator::{Application, Effect, Operator};
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;

impl Application {
    pub fn forward(self, operands: &[&Set]) -> Effect {
        let first = operands[0];
        match self.operator {
            Operator::Float(op) if self.diagonal => {
                Effect::of(forward::diagonal(op, first.float(), self.rounding), self.fatal)
            }
            Operator::Float(op) => Effect::of(
                forward::binary(op, first.float(), operands[1].float(), self.rounding),
                self.fatal,
            ),
            Operator::Negate => Effect::raising_nothing(first.float().negated()),
            Operator::Math(function) | Operator::FlushingMath(function) => {
                math::forward(self, function, operands)
            }
            Operator::Compare(wanted, sign) => {
                Effect::raising_nothing(truth(wanted, possible_relations(first, operands[1], sign)))
            }
            Operator::Int(op) => self.integer(op, first.int(), operands[1].int()),
            Operator::Bits(op) => Effect::raising_nothing(bits(op, first.int())),
            Operator::Cast(cast) => self.cast(cast, first),
            Operator::Select => Effect::raising_nothing(match first.int().as_singleton() {
                Some(0) => operands[2].clone(),
                Some(_) => operands[1].clone(),
                None => operands[1].join(operands[2]),
            }),
            Operator::Offset { scale, constant } => {
                let steps =
                    operands.get(1).map_or(Offsets::ZERO, |index| steps(index.int(), scale));
                Effect::raising_nothing(first.pointers().moved(steps.plus(Offsets::at(constant))))
            }
            Operator::FlushOperand | Operator::FlushResult => {
                let [kept, flushed] = self.flush_parts(first.float());
                let zero = |negative| FloatSet::singleton(Float::zero(kept.format(), negative));
                let signs = flushed.pieces().map(|piece| zero(piece.is_negative()));
                Effect::raising_nothing(signs.fold(kept, |set, zero| set.join(&zero)))
            }
        }
    }

    /// The members that a flush may keep, and those that it may turn into zero.
    pub fn flush_parts(self, set: &FloatSet) -> [FloatSet; 2] {
        let format = set.format();
        let least = Float::min_normal(format);
        let greatest_flushed =
            if self.operator == Operator::FlushResult { least } else { least.pred() };
        let tiny = FloatSet::between(Float::min_subnormal(format), greatest_flushed).symmetric();
        let others =
            FloatSet::full(format).without(&[false, true].map(floatproof_range::Piece::span));
        [set.meet(&FloatSet::at_least(least).symmetric().join(&others)), set.meet(&tiny)]
    }

    fn integer(self, op: IntOp, left: &IntSet, right: &IntSet) -> Effect {
        if self.diagonal && matches!(op, IntOp::Sub | IntOp::Xor) {
            return Effect::raising_nothing(Set::zero(self.ty));
        }
        let outcome = left.binary(op, right);
        let raises = outcome.may_overflow
            || outcome.may_divide_by_zero
            || op == IntOp::Shl && may_shift_out(left, right);
        let surviving = (raises && op != IntOp::Shl && self.fatal.contains(Kind::Integer))
            .then(|| outcome.clean.into());
        Effect {
            all: outcome.all.into(),
            surviving,
            kinds: Kinds::from(Kind::Integer).when(raises),
        }
    }

    fn cast(self, cast: Cast, value: &Set) -> Effect {
        let signed = |sign| sign == Signedness::Signed;
        match (cast, self.ty) {
            (Cast::Truncate, _) => Effect::raising_nothing(value.int().truncate(self.width())),
            (Cast::Extend(sign), _) => {
                Effect::raising_nothing(value.int().extend(self.width(), signed(sign)))
            }
            (Cast::FloatToFloat, Type::Float(format)) => {
                Effect::of(forward::convert(value.float(), format, self.rounding), self.fatal)
            }
            (Cast::FloatToInt(sign), _) => {
                let result = forward::to_int(
                    value.float(),
                    self.width(),
                    signed(sign),
                    Rounding::TowardZero,
                );
                Effect::fallible(result.valid, result.may_fail, Kind::Conversion, self.fatal)
            }
            (Cast::IntToFloat(sign), Type::Float(format)) => Effect::of(
                forward::from_int(value.int(), signed(sign), format, self.rounding),
                self.fatal,
            ),
            (Cast::Reinterpret, _) => Effect::raising_nothing(value.reinterpreted(self.ty)),
            (Cast::IntToPointer, _) => {
                Effect::raising_nothing(match value.int().unsigned_bounds() {
                    Some((_, 0)) => Pointers::to(Target::Null).into(),
                    Some(_) if is_small_device(value.int()) => Set::undefined(Type::Pointer),
                    _ => Set::any(Type::Pointer),
                })
            }
            _ => Effect::raising_nothing(Set::any(self.ty)),
        }
    }
}

/// Whether integers are taken for a device's registers when used as addresses. They are so few that
/// no test of a range, such as that of all RAM, has narrowed the address of an object down to them.
fn is_small_device(numbers: &IntSet) -> bool {
    const MOST_REGISTERS: u128 = 1 << 8;
    numbers.unsigned_bounds().is_some_and(|(low, high)| {
        (high - low).checked_shr(numbers.trailing_zeros()).unwrap_or(0) < MOST_REGISTERS
    }) && may_be_device(numbers)
}

/// Whether integers span a small part of their type, so that the number of an unknown address is
/// not among them.
pub(crate) fn may_be_device(numbers: &IntSet) -> bool {
    let widest = 1 << numbers.width().saturating_sub(8).min(24);
    numbers.unsigned_bounds().is_some_and(|(low, high)| high - low < widest)
}

/// The truth values of a test for `wanted`.
pub(crate) fn truth(wanted: Relation, possible: Relation) -> IntSet {
    IntSet::boolean(possible.intersects(!wanted), possible.intersects(wanted))
}

/// The ways in which a member of `left` can compare with one of `right`.
pub(crate) fn possible_relations(left: &Set, right: &Set, sign: Signedness) -> Relation {
    match left {
        Set::Float(left) => compare::possible(left, right.float()),
        Set::Int(left) => left.compare(right.int(), sign == Signedness::Signed),
        Set::Pointer(left) => compare_pointers(left, right.pointers()),
    }
}

/// Whether two sets hold integers that compare alike as signed and as unsigned.
pub(crate) fn signs_agree(left: &Set, right: &Set) -> bool {
    [left, right].into_iter().all(
        |set| matches!(set, Set::Int(set) if set.signed_bounds().is_some_and(|(low, _)| low >= 0)),
    )
}

/// The offsets of two pointers into one and the same block of memory.
pub(crate) fn comparable_offsets(left: &Pointers, right: &Pointers) -> Option<[IntSet; 2]> {
    let ((object, a), (other, b)) = (left.sole_object()?, right.sole_object()?);
    let is_one_block =
        !matches!(object, ObjectId::Heap { .. } | ObjectId::Behind(..) | ObjectId::Integers);
    (object == other && is_one_block && !left.may_be_null() && !right.may_be_null())
        .then(|| [a, b].map(|offsets| IntSet::signed(64, offsets.low.into(), offsets.high.into())))
}

fn compare_pointers(left: &Pointers, right: &Pointers) -> Relation {
    let unequal = Relation::LESS | Relation::GREATER;
    if let Some([a, b]) = comparable_offsets(left, right) {
        a.compare(&b, true)
    } else if left.is_null() && right.is_null() {
        Relation::EQUAL
    } else if left.is_null() && !right.may_be_null() || right.is_null() && !left.may_be_null() {
        unequal
    } else {
        unequal | Relation::EQUAL
    }
}

fn steps(index: &IntSet, scale: i64) -> Offsets {
    let Some((low, high)) = index.signed_bounds() else { return Offsets::ZERO };
    let spacing = if low == high { 0 } else { index.trailing_zeros().min(8) };
    match scale.checked_mul(1 << spacing) {
        Some(stride) => Offsets::scaled(low >> spacing, high >> spacing, stride),
        None => Offsets::ALL,
    }
}

fn may_shift_out(value: &IntSet, distance: &IntSet) -> bool {
    let Some(((low, high), (_, farthest))) = value.signed_bounds().zip(distance.unsigned_bounds())
    else {
        return false;
    };
    let room = (i128::MAX >> (128 - value.width())) >> farthest.min(127);
    high > room || low < -room - 1
}

fn bits(op: BitsOp, value: &IntSet) -> IntSet {
    let width = value.width();
    let leading = |bits: u128| u128::from(bits.leading_zeros() - (128 - width));
    match (op, value.unsigned_bounds()) {
        (_, None) => *value,
        (BitsOp::LeadingZeros, Some((low, high))) => {
            IntSet::unsigned(width, leading(high), leading(low))
        }
        (BitsOp::SwapBytes, _) => IntSet::full(width),
        (BitsOp::TrailingZeros | BitsOp::Ones, _) => IntSet::unsigned(width, 0, width.into()),
    }
}
