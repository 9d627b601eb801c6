//! Why an output has no bound.

use floatproof_float::MathFunction;
use floatproof_program::{FunctionId, GlobalId, ObjectTypeId, Position};

/// What kept a bound from being proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A loop or a recursion may go on for too long to be unrolled.
    Loop,
    /// There are too many paths, or too many ways for rounding to change the path.
    Paths,
    /// This global may hold the errors of earlier calls.
    State(GlobalId),
    /// It is given an object of this type, which may hold the errors of earlier calls.
    Object(ObjectTypeId),
    /// It reads memory that may overlap what it has written.
    Overlap,
    /// It depends on what this function without a body does, or one behind a pointer.
    Stub(Option<FunctionId>),
    /// Nothing is known of the error of this function, for these operands.
    Function(MathFunction),
    /// It looks at the bits of a number or of an address.
    Bits,
    /// It computes with an infinity or NaN.
    NonFinite,
    /// An index or a size has too many values.
    Index,
    /// It uses a value that may be anything, as uninitialised memory is.
    Undefined,
    /// Rounding may decide whether the output is stored at all.
    Store,
    /// It comes to this construct, which is not modelled.
    Unsupported(Box<str>),
    /// The build may rewrite its arithmetic.
    UnsafeMath,
    /// Inputs may be infinite or NaN.
    NonFiniteInputs,
    /// The error may be as large as any number.
    Unbounded,
    /// No path seems to give it.
    NoResult,
    /// The time was over.
    Stopped,
    /// Floatproof is at fault.
    Internal,
}

/// An obstacle, and where it was met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoBound {
    /// What it is.
    pub obstacle: Obstacle,
    /// Where.
    pub position: Option<Position>,
}

impl From<Obstacle> for NoBound {
    fn from(obstacle: Obstacle) -> Self {
        Self { obstacle, position: None }
    }
}
