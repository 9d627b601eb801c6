//! What a run did.

use super::memory::Memory;
use super::{Marks, Pointer, Scalar};
use crate::{Check, Datum, DrawReason, FunctionId, GlobalId, Goal, Position, ProbeId, Type};

/// The record of one run.
#[derive(Clone, Debug)]
pub struct Run {
    /// The checks that were raised, in order, each at its first time.
    pub raised: Vec<Raised>,
    /// Every probe that was passed, in order.
    pub probes: Vec<(ProbeId, bool)>,
    /// What each call of an entry returned, for those that did.
    pub results: Vec<Vec<Scalar>>,
    /// The values that were drawn, in order.
    pub draws: Vec<Drawn>,
    /// Why it ended.
    pub ending: Ending,
    /// What its path and its exceptions depended on.
    pub rests_on: Marks,
    /// The steps that it took.
    pub steps: u64,
    pub(super) bad_result: bool,
    pub(super) memory: Memory,
}

impl Run {
    /// The first time that `check` was raised.
    pub fn raised(&self, check: Check) -> Option<&Raised> {
        self.raised.iter().find(|raised| raised.check == check)
    }

    /// Whether it met `goal`.
    pub fn meets(&self, goal: Goal) -> bool {
        self.basis(goal).is_some()
    }

    /// What it depended on in meeting `goal`; `None` if it did not meet it.
    pub fn basis(&self, goal: Goal) -> Option<Marks> {
        match goal {
            Goal::Raise(check) => self.raised(check).map(|raised| raised.rests_on),
            Goal::Pass(probe, truth) => {
                self.probes.contains(&(probe, truth)).then_some(self.rests_on)
            }
        }
    }

    /// What memory held at the end; `None` if that is undefined, or in a global never used.
    pub fn load(&self, address: Pointer, ty: Type) -> Option<Scalar> {
        let (value, marks) = self.memory.load(address, ty).ok()?;
        (!marks.contains(Marks::UNDEFINED)).then_some(value)
    }

    /// Whether the run or its setup wrote to any part of the object that `address` points into.
    pub fn wrote(&self, address: Pointer) -> bool {
        self.memory.is_written(address.base)
    }
}

/// An exception, and the operation that raised it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raised {
    /// The site and the kind.
    pub check: Check,
    /// The operands, in the source's order.
    pub operands: Vec<Scalar>,
    /// The result, unless the semantics give none.
    pub result: Option<Scalar>,
    /// The index of the input's call in which it happened.
    pub call: usize,
    /// The calls in progress, the entry first.
    pub stack: Vec<StackFrame>,
    /// What the operands, and the path to them, depended on.
    pub rests_on: Marks,
}

/// A function in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// The function.
    pub function: FunctionId,
    /// What it is doing: a call, or in the last frame the operation itself.
    pub position: Option<Position>,
}

/// One drawn value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawn {
    /// The value, in the type that the program asked for.
    pub value: Datum,
    /// What asked for it.
    pub source: DrawSource,
}

/// What asks for a drawn value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DrawSource {
    /// A volatile read of this address.
    Volatile(Pointer),
    /// A [`crate::Op::Draw`].
    Operation(DrawReason),
}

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

/// Where a caller can see a bad value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escape {
    /// In the value that an entry returns.
    Result,
    /// In memory behind a pointer parameter.
    OutParameter,
    /// In this global.
    Global(GlobalId),
}
