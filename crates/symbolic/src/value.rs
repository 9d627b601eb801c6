//! The values of a symbolic run.

use floatproof_program::{FunctionId, GlobalId, define_ids};
use floatproof_solver::Term;

define_ids! {
    /// A region of memory whose values are created when they are first read.
    RegionId;
    /// One such value.
    CellId;
}

/// A value of the program, as a function of the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    /// A bit-vector, or a Boolean if the width is 1.
    Int(Term),
    Float(FloatTerm),
    Pointer(Pointer),
}

/// A float. The solver has one NaN, so what tells NaNs apart is kept beside the term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FloatTerm {
    pub term: Term,
    /// Its interchange encoding, if that is known even where it is NaN.
    pub encoding: Option<Term>,
    /// Whether it can be a signalling NaN.
    pub may_signal: bool,
}

impl From<Term> for FloatTerm {
    /// The result of an operation: if it is NaN, it is some quiet one.
    fn from(term: Term) -> Self {
        Self { term, encoding: None, may_signal: false }
    }
}

/// The address `base + offset + index · scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub base: Base,
    /// Where this holds, the base is [`Base::Address`] instead.
    pub null: Option<Term>,
    pub offset: i64,
    /// A signed term of 64 bits, and its positive scale.
    pub index: Option<(Term, i64)>,
}

impl Pointer {
    pub const NULL: Pointer = Pointer::to(Base::Address);

    pub const fn to(base: Base) -> Pointer {
        Pointer { base, null: None, offset: 0, index: None }
    }

    /// Whether it may point into any object at all.
    pub fn is_top(&self) -> bool {
        self.base == Base::Address && self.index.is_some()
    }
}

/// What a pointer counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    /// Address zero. Without an index, the pointer is null or a device's.
    Address,
    Object(ObjectId),
    Function(FunctionId),
}

/// A block of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ObjectId {
    Global(GlobalId),
    /// What an input pointer points to.
    Pointee(RegionId),
    /// A local, numbered along the path.
    Local(u32),
    /// An allocation, numbered along the path.
    Heap(u32),
}
