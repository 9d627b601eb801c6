//! The walk over one function in one context, with the calls that it analyses in place.

mod alarm;
mod blocks;
mod call;
mod copy;
mod function;
mod load;
mod step;
mod store;
mod stub;
mod table;

use floatproof_program::{BlockId, Body, FunctionId, Goal, IdVec, Program, Rules, ValueId};
use rustc_hash::FxHashMap;

use crate::calls::job::{Halt, Job};
use crate::calls::summary::{Alarm, Context};
use crate::flow::layout::Layout;
use crate::sets::set::Set;
use crate::states::partition::Partition;
use crate::states::state::{Key, State};
use crate::statics::world::World;
use crate::values::graph::{Graph, NodeId};
use crate::values::knowledge::Infeasible;

/// Why a state goes no further.
#[derive(Debug)]
enum End {
    /// No run does.
    Infeasible,
    Halt(Halt),
}

impl From<Infeasible> for End {
    fn from(_: Infeasible) -> Self {
        End::Infeasible
    }
}

impl From<Halt> for End {
    fn from(halt: Halt) -> Self {
        End::Halt(halt)
    }
}

/// Whether the state goes on.
fn goes_on(outcome: Result<(), End>) -> Result<bool, Halt> {
    match outcome {
        Ok(()) => Ok(true),
        Err(End::Infeasible) => Ok(false),
        Err(End::Halt(halt)) => Err(halt),
    }
}

struct Walk<'w, 'a> {
    job: &'w mut Job<'a>,
    program: &'a Program,
    rules: &'a Rules,
    world: &'a World<'a>,
    context: &'w Context,
    graph: Graph,
    parameters: Vec<NodeId>,
    alarms: FxHashMap<Goal, Alarm>,
    /// Whether a loop's state is still being guessed; a last turn will raise the alarms.
    guessing: bool,
    /// The block of the outermost frame that is being analysed.
    block: BlockId,
}

/// One call in progress.
struct Frame<'a> {
    function: FunctionId,
    body: &'a Body,
    layout: &'a Layout,
    base: Key,
    /// How many states are kept apart.
    width: usize,
    /// The only blocks that matter, if not all do.
    wanted: Option<IdVec<BlockId, bool>>,
    pending: IdVec<BlockId, Partition>,
    /// For each block, how many states have been sent there.
    arrivals: IdVec<BlockId, u64>,
    /// Their results are bound from `base` on.
    returned: Partition,
}

impl Frame<'_> {
    fn key(&self, value: ValueId) -> Key {
        self.base + value.0
    }

    /// The base for a callee's frame.
    fn next_base(&self) -> Key {
        self.base + self.body.values.len().max(self.body.slots.len()) as Key + 1
    }
}

impl<'a> Walk<'_, 'a> {
    fn frame(&self, function: FunctionId, base: Key, width: usize) -> Frame<'a> {
        let body = self.program.functions[function].body.as_ref().expect("stubs are not walked");
        Frame {
            function,
            body,
            layout: self.job.prover.layout(function, body),
            base,
            width,
            wanted: None,
            pending: body.blocks.map(|_| Partition::default()),
            arrivals: body.blocks.map(|_| 0),
            returned: Partition::default(),
        }
    }

    fn node(&mut self, frame: &Frame, state: &mut State, value: ValueId) -> NodeId {
        match frame.body.values[value].constant {
            Some(constant) => state.knowledge.constant(&mut self.graph, constant),
            None => state.value(frame.key(value)),
        }
    }

    fn nodes(&mut self, frame: &Frame, state: &mut State, values: &[ValueId]) -> Vec<NodeId> {
        values.iter().map(|&value| self.node(frame, state, value)).collect()
    }

    fn set(&self, state: &State, node: NodeId) -> &Set {
        state.knowledge.set(&self.graph, node)
    }

    fn sets(&self, state: &State, nodes: &[NodeId]) -> Vec<Set> {
        nodes.iter().map(|&node| self.set(state, node).clone()).collect()
    }

    fn leaf(&mut self, state: &mut State, set: Set) -> NodeId {
        state.knowledge.leaf(&mut self.graph, set)
    }

    fn define(&mut self, frame: &Frame, state: &mut State, value: ValueId, node: NodeId) {
        self.record(frame, state, value, node);
        state.bind(frame.key(value), node);
    }

    fn record(&mut self, frame: &Frame, state: &State, value: ValueId, node: NodeId) {
        if let Some(ranges) = self.job.ranges.as_mut().filter(|_| !self.guessing) {
            ranges.add_value((frame.function, value), state.knowledge.set(&self.graph, node));
        }
    }

    fn charge(&mut self) -> Result<(), Halt> {
        self.job.charge(std::mem::take(&mut self.graph.steps) + 1)
    }
}
