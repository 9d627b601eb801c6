//! The operations of the program representation.

use floatproof_float::{BinaryOp, MathFunction};
use smallvec::{SmallVec, smallvec};

use crate::{FunctionId, ProbeId, SlotId, ValueId};

/// An operation. Result types are those of the instruction's results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Floating-point `+`, `-`, `*` or `/`.
    Float(BinaryOp, ValueId, ValueId),
    /// Flips the sign of a float.
    Negate(ValueId),
    /// A pure function of the math library, `sqrt`, `fabs` and `fma` included.
    Math(MathFunction, SmallVec<[ValueId; 3]>),
    /// Whether two floats stand in one of these relations.
    FloatCompare(FloatRelations, ValueId, ValueId),
    /// Integer arithmetic. It wraps; with a site, signed overflow raises `integer`.
    /// A division by zero, or a shift by the width or more, gives any value.
    Int(IntOp, ValueId, ValueId),
    /// Counts or reorders the bits of an integer.
    Bits(BitsOp, ValueId),
    /// Compares two integers or two pointers.
    IntCompare(IntPredicate, ValueId, ValueId),
    /// Converts a value to the result's type.
    Cast(Cast, ValueId),
    /// The second operand if the first is true, else the third.
    Select(ValueId, ValueId, ValueId),
    /// The address of a local.
    SlotAddress(SlotId),
    /// The address `base + index * scale + constant`, in the same object.
    Offset {
        /// A pointer.
        base: ValueId,
        /// An integer of any width, read as signed.
        index: Option<ValueId>,
        /// Bytes for each step of the index.
        scale: i64,
        /// Bytes to add.
        constant: i64,
    },
    /// Reads memory. An uninitialised or out-of-bounds read gives any bits.
    Load {
        /// Where.
        address: ValueId,
        /// A volatile read of anything but a local gives any value that an input could have. A proof
        /// must also allow for what the program wrote there.
        volatile: bool,
    },
    /// Writes memory.
    Store {
        /// Where.
        address: ValueId,
        /// What.
        value: ValueId,
    },
    /// `memmove`.
    Copy {
        /// Where to.
        target: ValueId,
        /// Where from.
        source: ValueId,
        /// The number of bytes.
        length: ValueId,
    },
    /// `memset`.
    Fill {
        /// Where to.
        target: ValueId,
        /// An 8-bit integer.
        byte: ValueId,
        /// The number of bytes.
        length: ValueId,
    },
    /// Makes a new object, as `malloc` or a variable-length array does.
    Allocate {
        /// The number of bytes.
        size: ValueId,
        /// Whether they start as zero, rather than uninitialised.
        zeroed: bool,
        /// Whether the result can be null.
        fallible: bool,
    },
    /// Ends the life of an allocated object; null is allowed.
    Free(ValueId),
    /// Calls a function.
    Call(Callee, Vec<ValueId>),
    /// Any value that an input could have, afresh each time; nothing else changes.
    Nondet(NondetReason),
    /// Lets code outside the program run.
    Havoc(Havoc),
    /// Tells coverage that a statement ran, or what a decision or a condition came to.
    Probe(ProbeId, Option<ValueId>),
    /// Raises `contract` at its site. Unlike a failed assertion, it ends a run only as other
    /// exceptions do, since the compiled code has no such test.
    Breach,
    /// Something that is not modelled, by name. A run cannot pass it, and a proof must take it
    /// to give any result and to do anything to memory. Directly before [`crate::Stop::Exit`] it may
    /// also go on anywhere in the function and its callees, and return anything.
    Unsupported(Box<str>),
}

impl Op {
    /// Every value that it reads.
    pub fn operands(&self) -> SmallVec<[ValueId; 4]> {
        match *self {
            Op::Float(_, a, b)
            | Op::FloatCompare(_, a, b)
            | Op::Int(_, a, b)
            | Op::IntCompare(_, a, b)
            | Op::Store { address: a, value: b } => smallvec![a, b],
            Op::Negate(a)
            | Op::Bits(_, a)
            | Op::Cast(_, a)
            | Op::Load { address: a, .. }
            | Op::Allocate { size: a, .. }
            | Op::Free(a) => smallvec![a],
            Op::Select(a, b, c)
            | Op::Copy { target: a, source: b, length: c }
            | Op::Fill { target: a, byte: b, length: c } => smallvec![a, b, c],
            Op::Offset { base, index, .. } => [base].into_iter().chain(index).collect(),
            Op::Math(_, ref operands) => operands.iter().copied().collect(),
            Op::Call(Callee::Direct(_), ref arguments) | Op::Havoc(Havoc { ref arguments, .. }) => {
                arguments.iter().copied().collect()
            }
            Op::Call(Callee::Indirect { pointer, .. }, ref arguments) => {
                [pointer].into_iter().chain(arguments.iter().copied()).collect()
            }
            Op::Probe(_, truth) => truth.into_iter().collect(),
            Op::SlotAddress(_) | Op::Nondet(_) | Op::Breach | Op::Unsupported(_) => smallvec![],
        }
    }
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A known function. Arguments and results match its signature.
    Direct(FunctionId),
    /// Whatever function a pointer holds.
    Indirect {
        /// The pointer.
        pointer: ValueId,
        /// A function with the call's own types. It runs if the pointer holds no function of the
        /// program, or a generated one with other types, which would miss some arguments.
        unknown: FunctionId,
    },
}

/// One action of code outside the program. Its results are any values that an input could have.
///
/// A run takes the results and the writes from a [`crate::StubCall`] of its input. A proof must
/// allow for more: writes to all that the arguments lead to, and results that point there. Unless
/// it is confined, it may also write all that outside code can reach, and call back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Havoc {
    /// Whose records in an input it takes: a stub's, or those of unknown functions.
    pub stub: Option<FunctionId>,
    /// The values that the outside code is given.
    pub arguments: Vec<ValueId>,
    /// The indices of the arguments that a search for witnesses may write through.
    pub outputs: Vec<usize>,
    /// Whether it is known to meet [`crate::Condition::Stub`], so that it reaches only what its
    /// arguments lead to.
    pub confined: bool,
}

/// What a nondeterministic value stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NondetReason {
    /// The result of this library function, which has no effect that matters (`printf`, `rand`).
    Library(Box<str>),
    /// Whether the compiler fuses a product into a sum.
    Fusion,
    /// Whether the summary of a library function stands in for its exact code. It is true in
    /// proofs and false in runs, so it is no part of an input.
    Summary,
    /// Whether the code does what another build of it may. Only proofs consider that: a concrete
    /// run takes false, and nothing from its input.
    OtherBuild,
}

/// A set of the four relations in which two floats can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatRelations {
    /// The first is less.
    pub less: bool,
    /// They are equal; the two zeros are.
    pub equal: bool,
    /// The first is greater.
    pub greater: bool,
    /// One of them is NaN.
    pub unordered: bool,
}

impl FloatRelations {
    /// `<`
    pub const LESS: Self = Self { less: true, equal: false, greater: false, unordered: false };
    /// `<=`
    pub const AT_MOST: Self = Self { equal: true, ..Self::LESS };
    /// `==`
    pub const EQUAL: Self = Self { less: false, ..Self::AT_MOST };
    /// `>=`
    pub const AT_LEAST: Self = Self { greater: true, ..Self::EQUAL };
    /// `>`
    pub const GREATER: Self = Self { equal: false, ..Self::AT_LEAST };
    /// One of them is NaN.
    pub const UNORDERED: Self = Self { less: false, unordered: true, ..Self::LESS };

    /// The relations that hold when these do not.
    pub fn negated(self) -> Self {
        Self {
            less: !self.less,
            equal: !self.equal,
            greater: !self.greater,
            unordered: !self.unordered,
        }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        Self { less: self.greater, greater: self.less, ..self }
    }
}

/// Whether an integer's top bit is a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// Two's complement.
    Signed,
    /// Never negative.
    Unsigned,
}

/// A binary operation on integers of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`, rounding towards zero.
    Div(Signedness),
    /// `%`
    Rem(Signedness),
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight(Signedness),
}

/// A unary operation on the bits of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitsOp {
    /// The zeros above the highest one; the width for zero.
    LeadingZeros,
    /// The zeros below the lowest one; the width for zero.
    TrailingZeros,
    /// The number of ones.
    Ones,
    /// The bytes in reverse order.
    SwapBytes,
}

/// A comparison of integers. `>` and `>=` are these with their operands exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less(Signedness),
    /// `<=`
    LessOrEqual(Signedness),
}

/// A conversion between types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// Keeps the low bits of an integer.
    Truncate,
    /// Widens an integer.
    Extend(Signedness),
    /// Rounds a float to another format.
    FloatToFloat,
    /// Rounds a float towards zero. Out of range or NaN, it raises `conversion` and gives any value.
    FloatToInt(Signedness),
    /// Rounds an integer to a float.
    IntToFloat(Signedness),
    /// Reads the bits of a float as an integer, or the reverse; x87 uses its 80-bit layout.
    Reinterpret,
    /// The address as a number. Only differences within one object have a meaning.
    PointerToInt,
    /// The reverse of [`Cast::PointerToInt`]; any other number is a device's address.
    IntToPointer,
}
