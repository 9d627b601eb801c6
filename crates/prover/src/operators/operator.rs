//! The pure operations that nodes stand for, and what they give on sets.

use floatproof_float::{BinaryOp, Flags, Float, MathFunction, Rounding};
use floatproof_program::{self as program, BitsOp, Cast, Kind, Kinds, Op, Signedness, Type};
use floatproof_range::{FloatSet, IntOp, IntSet, Outcome, Relation, compare, forward};

use crate::operators::math;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;

/// A function of up to three values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Float(BinaryOp),
    Negate,
    Math(MathFunction),
    /// Of floats, integers or pointers; the sign matters for integers only.
    Compare(Relation, Signedness),
    Int(IntOp),
    Bits(BitsOp),
    Cast(Cast),
    Select,
    Offset {
        scale: i64,
        constant: i64,
    },
    /// Replaces a subnormal value by zero.
    FlushOperand,
    /// Replaces a tiny result by zero. The least normal value may have been tiny before rounding.
    FlushResult,
}

/// What an operation can do on some operands.
pub(crate) struct Effect {
    pub all: Set,
    /// The results with which the run goes on; `None` if that is all of them.
    pub surviving: Option<Set>,
    pub kinds: Kinds,
}

/// An operation together with what it needs to know besides its operands.
#[derive(Clone, Copy)]
pub(crate) struct Application {
    pub operator: Operator,
    pub ty: Type,
    /// Whether the first two operands are one value.
    pub diagonal: bool,
    pub rounding: Rounding,
    /// The kinds that end the run here.
    pub fatal: Kinds,
}

const FLAG_KINDS: [(Flags, Kind); 4] = [
    (Flags::INVALID, Kind::Invalid),
    (Flags::DIVIDE_BY_ZERO, Kind::DivideByZero),
    (Flags::OVERFLOW, Kind::Overflow),
    (Flags::UNDERFLOW, Kind::Underflow),
];

pub(crate) fn kinds_of(flags: Flags) -> Kinds {
    FLAG_KINDS.iter().filter(|(flag, _)| flags.contains(*flag)).map(|&(_, kind)| kind).collect()
}

pub(crate) fn flags_of(kinds: Kinds) -> Flags {
    FLAG_KINDS
        .iter()
        .fold(Flags::NONE, |flags, &(flag, kind)| flags | flag.when(kinds.contains(kind)))
}

impl Operator {
    /// The operator of a pure instruction.
    pub fn of(op: &Op) -> Option<Self> {
        use program::IntPredicate::{Equal, Less, LessOrEqual, NotEqual};
        let signed = Signedness::Signed;
        Some(match *op {
            Op::Float(op, ..) => Self::Float(op),
            Op::Negate(_) => Self::Negate,
            Op::Math(function, _) => Self::Math(function),
            Op::FloatCompare(r, ..) => {
                Self::Compare(Relation::new(r.less, r.equal, r.greater, r.unordered), signed)
            }
            Op::IntCompare(Equal, ..) => Self::Compare(Relation::EQUAL, signed),
            Op::IntCompare(NotEqual, ..) => {
                Self::Compare(Relation::LESS | Relation::GREATER, signed)
            }
            Op::IntCompare(Less(sign), ..) => Self::Compare(Relation::LESS, sign),
            Op::IntCompare(LessOrEqual(sign), ..) => {
                Self::Compare(Relation::LESS | Relation::EQUAL, sign)
            }
            Op::Int(op, ..) => Self::Int(int_op(op)),
            Op::Bits(op, _) => Self::Bits(op),
            Op::Cast(cast, _) => Self::Cast(cast),
            Op::Select(..) => Self::Select,
            Op::Offset { scale, constant, .. } => Self::Offset { scale, constant },
            _ => return None,
        })
    }

    pub fn is_commutative(self) -> bool {
        matches!(
            self,
            Self::Float(BinaryOp::Add | BinaryOp::Mul)
                | Self::Int(IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor)
        )
    }

    /// Whether flush-to-zero changes its operands and result.
    pub fn flushes(self) -> bool {
        match self {
            Self::Math(function) => function.can_raise(),
            _ => {
                matches!(self, Self::Float(_) | Self::Compare(..) | Self::Cast(Cast::FloatToFloat))
            }
        }
    }
}

fn int_op(op: program::IntOp) -> IntOp {
    use Signedness::{Signed, Unsigned};
    match op {
        program::IntOp::Add => IntOp::Add,
        program::IntOp::Sub => IntOp::Sub,
        program::IntOp::Mul => IntOp::Mul,
        program::IntOp::Div(Signed) => IntOp::SDiv,
        program::IntOp::Div(Unsigned) => IntOp::UDiv,
        program::IntOp::Rem(Signed) => IntOp::SRem,
        program::IntOp::Rem(Unsigned) => IntOp::URem,
        program::IntOp::And => IntOp::And,
        program::IntOp::Or => IntOp::Or,
        program::IntOp::Xor => IntOp::Xor,
        program::IntOp::ShiftLeft => IntOp::Shl,
        program::IntOp::ShiftRight(Signed) => IntOp::AShr,
        program::IntOp::ShiftRight(Unsigned) => IntOp::LShr,
    }
}

impl Effect {
    pub fn quiet(results: impl Into<Set>) -> Self {
        Self { all: results.into(), surviving: None, kinds: Kinds::NONE }
    }

    pub fn of(outcome: Outcome, fatal: Kinds) -> Self {
        let raised = kinds_of(outcome.flags);
        let surviving =
            (!(raised & fatal).is_empty()).then(|| outcome.surviving(flags_of(fatal)).into());
        let subnormal = Kinds::from(Kind::Subnormal).when(outcome.may_be_subnormal());
        Self { all: outcome.all.into(), surviving, kinds: raised | subnormal }
    }

    /// An integer result that is any value if `kind` is raised.
    pub fn fallible(valid: IntSet, may_fail: bool, kind: Kind, fatal: Kinds) -> Self {
        let all = if may_fail { IntSet::full(valid.width()) } else { valid };
        let surviving = (may_fail && fatal.contains(kind)).then(|| valid.into());
        Self { all: all.into(), surviving, kinds: Kinds::from(kind).when(may_fail) }
    }
}

impl Application {
    pub fn width(self) -> u32 {
        let Type::Int(width) = self.ty else { unreachable!("the program is well typed") };
        width.into()
    }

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
            Operator::Negate => Effect::quiet(first.float().negated()),
            Operator::Math(function) => math::forward(self, function, operands),
            Operator::Compare(wanted, sign) => {
                Effect::quiet(truth(wanted, possible_relations(first, operands[1], sign)))
            }
            Operator::Int(op) => self.integer(op, first.int(), operands[1].int()),
            Operator::Bits(op) => Effect::quiet(bits(op, first.int())),
            Operator::Cast(cast) => self.cast(cast, first),
            Operator::Select => Effect::quiet(match first.int().as_singleton() {
                Some(0) => operands[2].clone(),
                Some(_) => operands[1].clone(),
                None => operands[1].join(operands[2]),
            }),
            Operator::Offset { scale, constant } => {
                let steps =
                    operands.get(1).map_or(Offsets::ZERO, |index| steps(index.int(), scale));
                Effect::quiet(first.pointers().moved(steps.plus(Offsets::at(constant))))
            }
            Operator::FlushOperand | Operator::FlushResult => {
                let [kept, flushed] = self.flush_parts(first.float());
                let zero = |negative| FloatSet::singleton(Float::zero(kept.format(), negative));
                let signs = flushed.pieces().map(|piece| zero(piece.is_negative()));
                Effect::quiet(signs.fold(kept, |set, zero| set.join(&zero)))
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
            return Effect::quiet(Set::zero(self.ty));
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
            (Cast::Truncate, _) => Effect::quiet(value.int().truncate(self.width())),
            (Cast::Extend(sign), _) => {
                Effect::quiet(value.int().extend(self.width(), signed(sign)))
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
            (Cast::Reinterpret, _) => Effect::quiet(value.reinterpreted(self.ty)),
            (Cast::IntToPointer, _) => Effect::quiet(match value.int().unsigned_bounds() {
                Some((_, 0)) => Pointers::to(Target::Null).into(),
                Some((low, high)) if high - low < widest_device(value.int().width()) => {
                    Set::undefined(Type::Pointer)
                }
                _ => Set::any(Type::Pointer),
            }),
            _ => Effect::quiet(Set::any(self.ty)),
        }
    }
}

/// Integers that span less than this are taken for a device's registers when used as addresses.
/// It is a small part of their type, so that the number of an unknown address is not among them.
fn widest_device(width: u32) -> u128 {
    1 << width.saturating_sub(8).min(24)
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
