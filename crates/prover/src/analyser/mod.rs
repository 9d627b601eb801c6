//! The transfer functions and the fixpoint iterator, on one function in one context.

mod alarm;
mod blocks;
mod call;
mod copy;
mod dispatch;
mod fixpoint;
mod function;
mod havoc;
mod induction;
mod invariants;
mod load;
mod observe;
mod overlap;
mod pure;
mod remains;
mod scan;
mod segments;
mod select;
mod sorted;
mod store;
mod table;

use std::collections::BTreeMap;

use floatproof_program::{BlockId, Body, FunctionId, Goal, IdVec, Program, Rules, ValueId};
use rustc_hash::FxHashMap;

use crate::analyser::overlap::Landings;
use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::domains::domain::Infeasible;
use crate::flow::layout::{Layout, Loop};
use crate::graph::{Graph, NodeId};
use crate::induction::hypothesis::Observer;
use crate::sets::set::Set;
use crate::states::array::{Segment, Witness};
use crate::states::partition::Partition;
use crate::states::state::{Key, State};
use crate::statics::global_invariant::GlobalInvariant;
use crate::summary::{Alarm, Context};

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

struct Analyser<'w, 'a> {
    job: &'w mut Job<'a>,
    program: &'a Program,
    rules: &'a Rules,
    global_invariant: &'a GlobalInvariant<'a>,
    context: &'w Context,
    graph: Graph,
    parameters: Vec<NodeId>,
    alarms: FxHashMap<Goal, Alarm>,
    /// Whether a loop's invariant is still being sought. The states so far may be too small or too
    /// large, so alarms and records wait for one more iteration from the invariant.
    seeking_invariant: bool,
    /// Where writes have been found to land.
    landings: Landings,
    /// The block of the outermost frame that is being analysed.
    block: BlockId,
    /// If the job records ranges: for each loop of each frame, by the frame's base, the join of the
    /// states at its head.
    loop_states: BTreeMap<(FunctionId, Key, BlockId), State>,
    /// If an invariant of static memory is being sought.
    statics: Option<Observer>,
    /// What loops have established of arrays. Each holds in the states that remember its access.
    segments: Vec<Segment>,
    witnesses: Vec<Witness>,
}

/// One call in progress.
struct Frame<'a> {
    function: FunctionId,
    body: &'a Body,
    layout: &'a Layout,
    base: Key,
    /// How many states are kept apart.
    most_states: usize,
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

    /// How many states have left a loop.
    fn departures(&self, cycle: &Loop) -> u64 {
        cycle.exits.iter().map(|&exit| self.arrivals[exit]).sum()
    }

    /// The base for a callee's frame.
    fn next_base(&self) -> Key {
        self.base + self.body.values.len().max(self.body.slots.len()) as Key + 1
    }
}

impl<'a> Analyser<'_, 'a> {
    fn frame(&self, function: FunctionId, base: Key, most_states: usize) -> Frame<'a> {
        let body = &self.program.functions[function].body;
        Frame {
            function,
            body,
            layout: self.job.shared.layout(function, body),
            base,
            most_states,
            wanted: None,
            pending: body.blocks.map(|_| Partition::default()),
            arrivals: body.blocks.map(|_| 0),
            returned: Partition::default(),
        }
    }

    fn node(&mut self, frame: &Frame, state: &mut State, value: ValueId) -> NodeId {
        match frame.body.values[value].constant {
            Some(constant) => state.env.constant(&mut self.graph, constant),
            None => state.value(frame.key(value)),
        }
    }

    fn nodes(&mut self, frame: &Frame, state: &mut State, values: &[ValueId]) -> Vec<NodeId> {
        values.iter().map(|&value| self.node(frame, state, value)).collect()
    }

    fn set(&self, state: &State, node: NodeId) -> &Set {
        state.env.set(&self.graph, node)
    }

    fn sets(&self, state: &State, nodes: &[NodeId]) -> Vec<Set> {
        nodes.iter().map(|&node| self.set(state, node).clone()).collect()
    }

    fn leaf(&mut self, state: &mut State, set: Set) -> NodeId {
        state.env.leaf(&mut self.graph, set)
    }

    fn define(&mut self, frame: &Frame, state: &mut State, value: ValueId, node: NodeId) {
        self.record(frame, state, value, node);
        state.bind(frame.key(value), node);
    }

    fn record(&mut self, frame: &Frame, state: &State, value: ValueId, node: NodeId) {
        if let Some(ranges) = self.job.ranges.as_mut().filter(|_| !self.seeking_invariant) {
            ranges.add_value((frame.function, value), state.env.set(&self.graph, node));
        }
    }

    fn charge(&mut self) -> Result<(), Halt> {
        self.job
            .budget
            .charge(std::mem::take(&mut self.graph.steps) + self.graph.facts.steps.take() + 1)
    }
}
