//! How a run ends.

use crate::Check;

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every call returned.
    Returned,
    /// This exception ended it.
    Exception(Check),
    /// It called `exit` or `abort`, or failed an assertion.
    Exited,
    /// The input breaks an assumption of the user's.
    BrokenAssumption,
    /// The compiled program would crash, or corrupt its memory.
    Crashed(Crash),
    /// It came to this construct, which is not modelled.
    Unsupported(Box<str>),
    /// It used up one of its [`super::Limits`].
    OverLimit(Resource),
}

/// A fault that no run goes on from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crash {
    /// A read or a write through null, or through a pointer to a function.
    BadPointer,
    /// A write outside any live object, or to a constant.
    BadWrite,
    /// A call of something that is no function of the expected type.
    BadCall,
    /// A `free` of something that is no live allocation.
    BadFree,
}

/// Something that a run has a limit on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Steps.
    Steps,
    /// Calls in progress.
    Depth,
    /// Memory.
    Bytes,
}
