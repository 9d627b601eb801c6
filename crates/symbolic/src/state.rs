//! The symbolic state of one path. Copies share whatever they have not changed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use floatproof_environment::{Access, Region, Separation};
use floatproof_program::{BlockId, Body, FunctionId, Id, ValueId};
use floatproof_prover::Set;
use floatproof_solver::Term;
use smallvec::SmallVec;

use crate::object::Object;
use crate::value::{CellId, ObjectId, RegionId, Value};

/// How many values are copied together when one of them changes.
const CHUNK: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct State<'p> {
    /// The calls in progress, the outermost first.
    pub frames: Vec<Frame<'p>>,
    /// The objects that have been used.
    pub objects: BTreeMap<ObjectId, Rc<Object>>,
    /// How many locals and allocations there have been.
    pub created: u32,
    /// Whether the objects that have not been used yet may hold any bits.
    pub havocked: bool,
    /// Whether it has passed a havoc that is not confined.
    pub has_run_outside_code: bool,
    /// The roots with a write to an object that may overlap others, which then may hold any bits.
    pub written_roots: SmallVec<[RegionId; 2]>,
    /// The writes that may have landed in objects which have not been used yet.
    pub shared_writes: Vec<SharedWrite>,
    /// The path condition.
    pub conditions: Vec<Term>,
    /// How many instructions it has run.
    pub length: u64,
    /// How often the path has had a choice.
    pub forks: u32,
    /// Whether some loop was widened, so that the path stands for all further iterations and for no
    /// single run.
    pub widened: bool,
    /// Whether the latest call of an entry has written memory that a further call can find.
    pub has_left_state: bool,
    /// How many setup functions have been called.
    pub set_up: usize,
    pub inputs: Inputs,
}

/// A write to an object that others may overlap.
#[derive(Clone, Copy)]
pub(crate) struct SharedWrite {
    pub separation: Separation,
    pub declared: Region,
    pub access: Access,
    /// What was written, if it is one scalar.
    pub value: Option<Value>,
    /// Whether an input could have that value.
    pub is_like_input: bool,
}

/// The inputs that a path has taken, in order.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// Each entry that was called, with its arguments.
    pub calls: Vec<(FunctionId, Rc<[Value]>)>,
    pub cells: BTreeSet<CellId>,
    /// Each stub that was called, with its results.
    pub stub_calls: Vec<(Option<FunctionId>, Rc<[Value]>)>,
    pub nondets: Vec<Value>,
    /// The input pointers that have been called.
    pub functions: BTreeSet<RegionId>,
}

impl State<'_> {
    /// About how many bytes a copy takes.
    pub fn size_in_bytes(&self) -> usize {
        let Inputs { cells, stub_calls, nondets, .. } = &self.inputs;
        let chunks: usize = self.frames.iter().map(|frame| 16 + frame.values.len()).sum();
        2048 + 8 * (chunks + self.conditions.len() + cells.len())
            + 48 * (self.objects.len() + stub_calls.len() + nondets.len())
            + size_of_val(&self.shared_writes[..])
    }
}

/// A call in progress.
#[derive(Clone)]
pub(crate) struct Frame<'p> {
    pub function: FunctionId,
    pub body: &'p Body,
    pub block: BlockId,
    /// The instruction to run next; in a caller, the one after the call.
    pub next: usize,
    /// The number of its first local; the others follow.
    pub first_local: u32,
    /// The loops that it has entered, by their headers.
    pub iterations: SmallVec<[(BlockId, Iterations); 2]>,
    values: Vec<Option<Rc<[Option<Value>; CHUNK]>>>,
}

/// The iterations of a loop since it was last entered.
#[derive(Clone, Default)]
pub(crate) struct Iterations {
    pub all: u32,
    /// Those in which the path had a choice.
    pub chosen: u32,
    /// [`State::forks`] at the start of this iteration.
    pub forks: u32,
    /// If this iteration was widened, the values that it allows the header's parameters. A pointer
    /// has none, and may be anything.
    pub widened: Option<Rc<[Option<Set>]>>,
}

impl<'p> Frame<'p> {
    pub fn new(function: FunctionId, body: &'p Body, first_local: u32) -> Self {
        let values = vec![None; body.values.len().div_ceil(CHUNK)];
        let iterations = SmallVec::new();
        Self { function, body, block: Body::ENTRY, next: 0, first_local, iterations, values }
    }

    pub fn get(&self, id: ValueId) -> Option<Value> {
        self.values[id.index() / CHUNK].as_ref()?[id.index() % CHUNK]
    }

    pub fn set(&mut self, id: ValueId, value: Value) {
        let chunk = self.values[id.index() / CHUNK].get_or_insert_default();
        Rc::make_mut(chunk)[id.index() % CHUNK] = Some(value);
    }

    pub fn iterations_of(&mut self, header: BlockId) -> &mut Iterations {
        let index =
            self.iterations.iter().position(|&(own, _)| own == header).unwrap_or_else(|| {
                self.iterations.push((header, Iterations::default()));
                self.iterations.len() - 1
            });
        &mut self.iterations[index].1
    }
}
