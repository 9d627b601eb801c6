//! Source operations that can go wrong, and what each can raise.

use floatproof_float::{BinaryOp, Format, MathFunction};

use crate::{Cast, FunctionId, IntOp, Kind, Kinds, Op, Position, Type};

/// A source operation that can raise an exception.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The operator, or the start of the call.
    pub position: Position,
    /// Tells apart the operations at one position, as in a macro.
    pub ordinal: u32,
    /// The name of the function that it is written in.
    pub function: String,
    /// What it does.
    pub operation: Operation,
    /// The type of its result.
    pub ty: Type,
    /// The kinds that this operation could raise for some operands: its checks.
    pub kinds: Kinds,
    /// False for an operation on literals alone, and for a product that may be fused away.
    pub ends_run: bool,
}

/// What a site does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Floating-point `+`, `-`, `*` or `/`.
    Float(BinaryOp),
    /// A call of the math library.
    Math(MathFunction),
    /// A conversion to a float that may not hold the value, or of what may be a signalling NaN.
    Narrow,
    /// A conversion from a float to an integer.
    ToInteger,
    /// Signed arithmetic, or a division, on integers.
    Int(IntOp),
    /// An assertion.
    Assert,
    /// The test of a [`Contract`].
    Contract,
}

/// Something that the user has stated, and that the code may break at one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contract {
    /// Its index among the user's statements.
    pub statement: usize,
    /// Where it is tested.
    pub point: ContractPoint,
}

/// Where a contract is tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractPoint {
    /// At an entry's return.
    Return,
    /// Before a call of this entry, which assumes it.
    Call(FunctionId),
    /// After a write of a global.
    Write,
}

impl Operation {
    /// What the site of an operation on floats does; `None` if it can raise nothing.
    pub fn of(op: &Op, first_operand: Type, result: Type) -> Option<Operation> {
        match *op {
            Op::Float(op, ..) => Some(Operation::Float(op)),
            Op::Math(function, _) => function.can_raise().then_some(Operation::Math(function)),
            Op::Cast(Cast::FloatToInt(_), _) => Some(Operation::ToInteger),
            Op::Cast(cast, _) => match (cast, first_operand, result) {
                (Cast::FloatToFloat, Type::Float(from), Type::Float(to)) => !to.includes(from),
                (Cast::IntToFloat(_), Type::Int(bits), Type::Float(to)) => can_overflow(bits, to),
                _ => false,
            }
            .then_some(Operation::Narrow),
            _ => None,
        }
    }

    /// The kinds that it raises for some operands.
    pub fn kinds(self) -> Kinds {
        use Kind::{DivideByZero, Invalid, Overflow, Subnormal, Underflow};
        Kinds::of(match self {
            Operation::Float(BinaryOp::Add | BinaryOp::Sub) => &[Overflow, Invalid, Subnormal],
            Operation::Float(BinaryOp::Mul) => &[Overflow, Invalid, Subnormal, Underflow],
            Operation::Float(BinaryOp::Div) => {
                &[Overflow, Invalid, Subnormal, Underflow, DivideByZero]
            }
            Operation::Math(function) => return math_kinds(function),
            Operation::Narrow => &[Overflow, Underflow, Subnormal],
            Operation::ToInteger => &[Kind::Conversion],
            Operation::Int(_) => &[Kind::Integer],
            Operation::Assert => &[Kind::Assert],
            Operation::Contract => &[Kind::Contract],
        })
    }
}

fn math_kinds(function: MathFunction) -> Kinds {
    use MathFunction as F;
    let (overflow, pole) = (Kinds::from(Kind::Overflow), Kinds::from(Kind::DivideByZero));
    let others = match function {
        F::Acos | F::Acosh | F::Cbrt | F::Cos | F::Sqrt | F::Ilogb => Kinds::NONE,
        F::Lrint | F::Llrint | F::Lround | F::Llround => Kinds::NONE,
        F::Log | F::Log2 | F::Log10 | F::Logb | F::Y0 => pole,
        F::Cosh => overflow,
        F::Asin | F::Asinh | F::Atan | F::Atan2 | F::Erf | F::Erfc => Kinds::TINY,
        F::Sin | F::Tan | F::Tanh | F::J0 | F::J1 | F::Jn => Kinds::TINY,
        F::Fmod | F::Remainder => Kinds::TINY,
        F::Atanh | F::Log1p => Kinds::TINY | pole,
        F::Lgamma | F::Y1 | F::Yn => overflow | pole,
        F::Pow | F::Tgamma => Kinds::TINY | overflow | pole,
        _ => Kinds::TINY | overflow,
    };
    others | Kind::Invalid.into()
}

/// Whether some integer of this many bits rounds beyond a format's range.
fn can_overflow(bits: u8, format: Format) -> bool {
    i32::from(bits) > format.max_exponent()
}
