//! What a run did.

use super::memory::Memory;
use super::{Ending, Pointer, Scalar, Taint};
use crate::{Check, Datum, FunctionId, GlobalId, Goal, NondetReason, Position, ProbeId, Type};

/// The record of one run.
#[derive(Clone, Debug)]
pub struct Run {
    /// The checks that were raised, in order, each at its first time.
    pub raised: Vec<Raised>,
    /// Every probe that was passed, in order.
    pub probes: Vec<(ProbeId, bool)>,
    /// What each call of an entry returned, for those that did.
    pub results: Vec<Vec<Scalar>>,
    /// The nondeterministic values that it took, in order.
    pub nondets: Vec<NondetValue>,
    /// Why it ended.
    pub ending: Ending,
    /// What its path and its exceptions depended on.
    pub taint: Taint,
    /// The steps that it took.
    pub steps: u64,
    /// The indices of the last result's scalars that hold the bad value, if one was followed.
    pub spoiled_results: Vec<usize>,
    /// The first time that the bad value was given to something outside the program.
    pub handed_out: Option<(Recipient, Scalar)>,
    pub(super) memory: Memory,
}

impl Run {
    /// The first time that `check` was raised.
    pub fn raised(&self, check: Check) -> Option<&Raised> {
        self.raised.iter().find(|raised| raised.check == check)
    }

    /// Whether it met `goal`.
    pub fn meets(&self, goal: Goal) -> bool {
        self.taint_at(goal).is_some()
    }

    /// What it depended on in meeting `goal`; `None` if it did not meet it.
    pub fn taint_at(&self, goal: Goal) -> Option<Taint> {
        match goal {
            Goal::Raise(check) => self.raised(check).map(|raised| raised.taint),
            Goal::Pass(probe, truth) => self.probes.contains(&(probe, truth)).then_some(self.taint),
        }
    }

    /// What memory held at the end; `None` if that is undefined, or in a global never used.
    pub fn load(&self, address: Pointer, ty: Type) -> Option<Scalar> {
        let (value, taint) = self.memory.load(address, ty).ok()?;
        (!taint.contains(Taint::UNDEFINED)).then_some(value)
    }

    /// What memory held at the end, if that is the bad value that was followed.
    pub fn load_spoiled(&self, address: Pointer, ty: Type) -> Option<Scalar> {
        let (value, taint) = self.memory.load(address, ty).ok()?;
        taint.contains(Taint::BAD).then_some(value)
    }

    /// The globals that the run or its setup has used.
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> {
        self.memory.globals()
    }

    /// Whether the run or its setup wrote to any part of the object that `address` points into.
    pub fn wrote(&self, address: Pointer) -> bool {
        self.memory.is_written(address.base)
    }
}

/// Something outside the program that takes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    /// A stub, or else a function that only a pointer is known of.
    Stub(Option<FunctionId>),
    /// A device's register.
    Device,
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
    /// The steps of the run up to it.
    pub steps: u64,
    /// The calls in progress, the entry first.
    pub stack: Vec<StackFrame>,
    /// What the operands, and the path to them, depended on.
    pub taint: Taint,
}

/// A function in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// The function.
    pub function: FunctionId,
    /// What it is doing: a call, or in the last frame the operation itself.
    pub position: Option<Position>,
}

/// One nondeterministic value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NondetValue {
    /// The value, in the type that the program asked for.
    pub value: Datum,
    /// What asked for it.
    pub source: NondetSource,
}

/// What asks for a nondeterministic value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NondetSource {
    /// A volatile read of this address.
    Volatile(Pointer),
    /// A [`crate::Op::Nondet`].
    Operation(NondetReason),
}
