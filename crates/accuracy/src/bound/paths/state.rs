//! A path in progress: its values, its memory, and what it has decided.

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_float::{Float, Format};
use floatproof_program::interpreter::{Base, Scalar};
use floatproof_program::{BlockId, FunctionId, Signedness, Type};
use floatproof_range::Interval;
use rustc_hash::FxHashMap;

use crate::bound::graph::{Graph, NodeId};
use crate::bound::guard::Guard;
use crate::bound::obstacle::Obstacle;
use crate::output::Slot;

/// What a register or a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The same in both runs, for all inputs.
    Known(Scalar),
    /// A finite float.
    Float(NodeId),
    /// An integer, whose bits are those of the node's value. That fits them with this sign.
    Integer(NodeId, Signedness),
    /// A truth value that has not been needed yet.
    Test(Guard),
    /// An integer that holds other scalars, each at its offset.
    Packed(Rc<[(i64, Cell)]>),
    Undefined,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub ty: Type,
    pub value: Value,
    /// Whether the call has stored it.
    pub is_stored: bool,
}

/// What an object holds where it has no cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Zero,
    Undefined,
    Input,
    /// What earlier calls have left.
    State,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub cells: BTreeMap<i64, Cell>,
    pub rest: Rest,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub function: FunctionId,
    pub block: BlockId,
    /// The index of the instruction in progress.
    pub next: usize,
    pub values: Vec<Value>,
    pub first_local: u64,
    /// Set between the choices of whether to fuse and their sum: whether an operand that is not a
    /// product here may be one in another build.
    pub fusing: Option<bool>,
    /// Whether it has taken a summary in place of a library function's code.
    pub is_summarised: bool,
}

/// What a path forks on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Test(Guard),
    /// Whether two pointers are equal.
    Same(Base, Base),
    /// Something that the instruction in progress leaves open.
    Choice,
}

#[derive(Clone, Copy, Debug)]
pub struct Decision {
    pub question: Question,
    pub answer: bool,
    /// Whether the exact run may answer in any way. An assumption is about the computed values.
    pub is_loose: bool,
}

impl Decision {
    /// Whether the two runs may answer differently.
    pub fn may_differ(&self, graph: &Graph) -> bool {
        self.is_loose
            || self
                .guard()
                .is_some_and(|it| it.operands.iter().any(|&id| !graph.nodes[id].is_exact))
    }

    pub fn guard(&self) -> Option<Guard> {
        if let Question::Test(guard) = self.question { Some(guard.when(self.answer)) } else { None }
    }
}

/// Why a step did not finish.
pub enum Halt {
    /// It has to be tried again with each answer. The flag is [`Decision::is_loose`].
    Fork(Question, bool),
    /// No run that has a result goes on from here.
    End,
    GiveUp(Obstacle),
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Halt::GiveUp(obstacle)
    }
}

pub type Step<T = ()> = Result<T, Halt>;

#[derive(Clone, Default)]
pub struct State {
    pub frames: Vec<Frame>,
    pub objects: FxHashMap<Base, Rc<Object>>,
    /// Holds both values of each node, for whichever run takes this path.
    pub hulls: FxHashMap<NodeId, Interval>,
    pub decisions: Vec<Decision>,
    /// How many of those were made before the instruction in progress.
    pub earlier_decisions: usize,
    /// The number of the next local or allocation.
    pub created: u64,
    /// The objects that outside code can reach, and that the call has written.
    pub written: Vec<Base>,
    /// Whether outside code can reach a local or an allocation.
    pub has_escaped: bool,
    /// Whether outside code can have seen a value with an error.
    pub has_leaked: bool,
    /// The stub that may have written whatever outside code can reach.
    pub havoc: Option<Option<FunctionId>>,
}

/// A path to its end.
pub struct Path {
    pub decisions: Vec<Decision>,
    /// What it gives the caller, if it returns. `Err` holds a constant infinity or NaN.
    pub outputs: Option<BTreeMap<Slot, Result<NodeId, Float>>>,
}

impl Path {
    /// What the computed run meets on it, and what the exact run does.
    pub fn guards(&self) -> [Vec<Guard>; 2] {
        [true, false].map(|with_loose| {
            let binding = self.decisions.iter().filter(|it| with_loose || !it.is_loose);
            binding.filter_map(Decision::guard).collect()
        })
    }

    /// The number of decisions before it parts from another path.
    pub fn shared_with(&self, other: &Path) -> usize {
        self.decisions
            .iter()
            .zip(&other.decisions)
            .take_while(|(a, b)| a.answer == b.answer)
            .count()
    }
}

impl Value {
    pub fn truth(truth: bool) -> Value {
        Value::Known(truth.into())
    }

    /// Whether it is the same in both runs.
    pub fn is_exact(&self, graph: &Graph) -> bool {
        match self {
            Value::Known(_) | Value::Undefined => true,
            Value::Float(id) | Value::Integer(id, _) => graph.nodes[*id].is_exact,
            Value::Test(guard) => guard.operands.iter().all(|&id| graph.nodes[id].is_exact),
            Value::Packed(parts) => parts.iter().all(|(_, cell)| cell.value.is_exact(graph)),
        }
    }
}

pub fn format_of(ty: Type) -> Step<Format> {
    if let Type::Float(format) = ty { Ok(format) } else { Err(Obstacle::Bits.into()) }
}
