//! The state of a run in progress, and its fuel.

use std::any::Any;

use floatproof_program::{FunctionId, Input, Instance};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::{Memory, Snapshot};
use super::observer::{Observer, Tags};
use super::signatures::Signatures;
use crate::context::{Context, EXECUTION, FUEL, STACK_LIMIT};
use crate::genome::{Gene, Locus};
use crate::jit::Code;

/// The stack that compiled code may use: a quarter of what Rust gives a thread.
const STACK_BYTES: u64 = 512 << 10;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its calls returned, or it exited.
    Finished,
    Exception,
    BrokenAssumption,
    /// It crashed, or came to something that is not modelled.
    Failed,
    /// It was out of fuel, stack or memory.
    Exhausted,
}

/// The result of a run.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// The fuel that it used: about one unit for an instruction.
    pub fuel: u64,
    /// That, and the work around it.
    pub cost: u64,
}

/// How far a run has come.
#[derive(Default)]
pub struct Progress {
    /// The call in progress, numbered as in a [`Locus`].
    pub call: u16,
    pub calls: usize,
    pub nondets: usize,
    pub nondets_in_call: u32,
    pub stub_calls: u32,
    pub objects: usize,
    /// The instances that a constructor has been called for, and how often the run has had to add such a call.
    pub constructed: SmallVec<[Instance; 2]>,
    pub constructions: u16,
}

/// How often a stub has been called.
#[derive(Clone, Copy, Default)]
pub struct StubCount {
    pub in_run: u32,
    pub in_call: u32,
}

#[derive(Clone, Copy)]
pub enum GeneIndex {
    Given(usize),
    Used(usize),
}

/// The genes of one run.
#[derive(Default)]
pub struct GeneTable {
    pub used: Vec<Gene>,
    /// Empty for as long as the run asks for the given genes in their order.
    pub index: FxHashMap<Locus, GeneIndex>,
}

impl GeneTable {
    pub fn reset(&mut self) {
        self.used.clear();
        if !self.index.is_empty() {
            self.index.clear();
        }
    }
}

/// A run in progress.
pub(super) struct Execution<'a> {
    pub code: &'a Code<'a>,
    pub signatures: &'a Signatures,
    pub snapshot: &'a Snapshot,
    pub context: &'a Context,
    pub tags: &'a mut Tags,
    pub memory: &'a mut Memory,
    pub gene_table: &'a mut GeneTable,
    pub stub_counts: &'a mut FxHashMap<Option<FunctionId>, StubCount>,
    pub genes: &'a [Gene],
    pub observer: &'a mut dyn Observer,
    pub record: Option<&'a mut Input>,
    pub omitted: &'a [Locus],
    pub in_setup: bool,
    pub ending: Option<Ending>,
    /// A panic cannot unwind through compiled code, so it waits here.
    pub panic: Option<Box<dyn Any + Send>>,
    /// The fuel that the run got; once it has ended, the fuel that it used.
    pub fuel: u64,
    pub overhead: u64,
    pub progress: Progress,
}

impl Execution<'_> {
    /// Calls a function whose arguments are in the slots.
    pub fn enter(&mut self, function: FunctionId) {
        let (code, context) = (self.code, self.context);
        if self.ending.is_some() {
            return;
        }
        context.set(STACK_LIMIT, (&raw const code as u64).saturating_sub(STACK_BYTES));
        context.set(EXECUTION, std::ptr::from_mut(self) as u64);
        // SAFETY: the context was made for this code; `Memory` keeps its object table pointing at
        // live buffers; `STACK_BYTES` leaves most of a thread's stack free; and `self` is not used
        // again until the call is over.
        unsafe { code.call(function, context) };
        // A short function can use up its fuel without coming to a check.
        self.spend(0);
    }

    /// Ends the run, unless it has ended already.
    pub fn stop(&mut self, ending: Ending) {
        if self.ending.is_none() {
            self.ending = Some(ending);
            self.fuel -= (self.context.get(FUEL) as i64).max(0) as u64;
            self.context.set(FUEL, (i64::MIN / 2) as u64);
        }
    }

    /// Pays for work in advance, and tells whether the run goes on.
    pub fn spend(&mut self, fuel: u64) -> bool {
        match (self.context.get(FUEL) as i64).checked_sub_unsigned(fuel) {
            Some(left @ 0..) => self.context.set(FUEL, left as u64),
            _ => self.stop(Ending::Exhausted),
        }
        self.ending.is_none()
    }

    pub fn finish(mut self) -> Outcome {
        if let Some(panic) = self.panic.take() {
            std::panic::resume_unwind(panic);
        }
        self.stop(Ending::Finished);
        if let Some(record) = &mut self.record {
            self.memory.size_input_objects(self.code.program, record);
        }
        let ending = self.ending.unwrap_or(Ending::Finished);
        Outcome { ending, fuel: self.fuel, cost: self.fuel + self.overhead }
    }
}
