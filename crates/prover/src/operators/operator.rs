//! The pure operations that nodes stand for.

use floatproof_float::{BinaryOp, MathFunction, MathLibrary, MathMode, Rounding};
use floatproof_program::{self as program, BitsOp, Cast, Kind, Kinds, Op, Signedness, Type};
use floatproof_range::{IntOp, IntSet, Outcome, Relation};
use smallvec::SmallVec;

use crate::sets::set::Set;

/// A function of up to three values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Float(BinaryOp),
    Negate,
    Math(MathFunction),
    /// A math function that may or may not flush its operands and result. No rule relates it to them.
    FlushingMath(MathFunction),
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

/// Narrowed sets for the first operands; the others are left as they are.
pub(crate) type Narrowed = SmallVec<[Set; 3]>;

/// An operation together with what it needs to know besides its operands.
#[derive(Clone, Copy)]
pub(crate) struct Application {
    pub operator: Operator,
    pub ty: Type,
    /// Whether the first two operands are one value.
    pub diagonal: bool,
    pub rounding: Rounding,
    pub library: MathLibrary,
    /// The kinds that end the run here.
    pub fatal: Kinds,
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
    pub fn raising_nothing(results: impl Into<Set>) -> Self {
        Self { all: results.into(), surviving: None, kinds: Kinds::NONE }
    }

    pub fn of(outcome: Outcome, fatal: Kinds) -> Self {
        let raised = Kinds::of_flags(outcome.flags);
        let surviving =
            (!(raised & fatal).is_empty()).then(|| outcome.surviving(fatal.flags()).into());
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
    /// How a math function computes here. Any other flush is a node of its own.
    pub fn math_mode(self) -> MathMode {
        let flush_to_zero = matches!(self.operator, Operator::FlushingMath(_));
        MathMode { library: self.library, rounding: self.rounding, flush_to_zero }
    }

    pub fn width(self) -> u32 {
        let Type::Int(width) = self.ty else { unreachable!("the program is well typed") };
        width.into()
    }
}
