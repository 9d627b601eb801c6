//! The order in which a function's blocks are analysed, and the values that each one needs.

use floatproof_environment::numbered_addresses;
use floatproof_program::{BlockId, Body, Id, IdVec, Op, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sets::widen::Thresholds;

/// One step of a weak topological order (Bourdoncle, 1993): every edge leads to a later
/// element, or to the head of a loop that holds its source.
#[derive(Debug)]
pub(crate) enum Element {
    Block(BlockId),
    Loop(Loop),
}

/// A strongly connected set of blocks.
#[derive(Debug)]
pub(crate) struct Loop {
    pub head: BlockId,
    /// The other blocks.
    pub rest: Vec<Element>,
    /// The blocks outside it that it jumps to.
    pub exits: Vec<BlockId>,
}

impl Loop {
    /// Whether one of its blocks passes a test.
    pub fn has_block(&self, test: &impl Fn(BlockId) -> bool) -> bool {
        test(self.head)
            || self.rest.iter().any(|element| match element {
                Element::Block(block) => test(*block),
                Element::Loop(inner) => inner.has_block(test),
            })
    }
}

/// What the analysis precomputes for one function.
#[derive(Debug)]
pub(crate) struct Layout {
    pub order: Vec<Element>,
    /// For each block, in rising order, the values defined before it that may still be read.
    pub live: IdVec<BlockId, Vec<ValueId>>,
    pub predecessors: IdVec<BlockId, Vec<BlockId>>,
    pub thresholds: Thresholds,
    /// See [`numbered_addresses`].
    pub numbered_addresses: FxHashSet<ValueId>,
    /// The number of instructions, if it has no loop and makes no call.
    pub leaf_size: Option<usize>,
    /// The number of instructions.
    pub size: usize,
    pub has_loop: bool,
}

impl Layout {
    pub fn of(body: &Body) -> Self {
        let successors: IdVec<BlockId, Vec<BlockId>> =
            body.blocks.map(|block| block.terminator.edges().iter().map(|e| e.target).collect());
        let predecessors = body.predecessors();
        let order = order(&body.reverse_postorder(), &successors, &predecessors);
        let has_loop = order.iter().any(|element| matches!(element, Element::Loop(_)));
        let size = body.instructions().count();
        let is_leaf = !has_loop && !body.instructions().any(|step| matches!(step.op, Op::Call(..)));
        Self {
            order,
            live: liveness(body, &predecessors),
            predecessors,
            thresholds: Thresholds::of([body]),
            numbered_addresses: numbered_addresses(body),
            leaf_size: is_leaf.then_some(size),
            size,
            has_loop,
        }
    }

    /// Marks the blocks from which one of `targets` can be reached.
    pub fn leading_to(&self, targets: impl Iterator<Item = BlockId>) -> IdVec<BlockId, bool> {
        let mut leads = self.predecessors.map(|_| false);
        let mut pending: Vec<BlockId> = targets.collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut leads[block], true) {
                pending.extend(&self.predecessors[block]);
            }
        }
        leads
    }
}

type Edges = IdVec<BlockId, Vec<BlockId>>;

/// Orders `blocks`, given in reverse postorder, by Kosaraju's second pass; each component with a
/// cycle is ordered again without its first block.
fn order(blocks: &[BlockId], successors: &Edges, predecessors: &Edges) -> Vec<Element> {
    let mut unplaced: FxHashMap<BlockId, usize> =
        blocks.iter().enumerate().map(|(rank, &block)| (block, rank)).collect();
    let mut elements = Vec::new();
    for &head in blocks {
        let mut ranks = Vec::new();
        let mut pending = vec![head];
        while let Some(block) = pending.pop() {
            if let Some(rank) = unplaced.remove(&block) {
                ranks.push(rank);
                pending.extend(&predecessors[block]);
            }
        }
        if ranks.len() > 1 || ranks.len() == 1 && successors[head].contains(&head) {
            ranks.sort_unstable();
            let members: Vec<BlockId> = ranks.into_iter().map(|rank| blocks[rank]).collect();
            let inside: FxHashSet<BlockId> = members.iter().copied().collect();
            let targets = members.iter().flat_map(|&block| &successors[block]).copied();
            let mut exits: Vec<BlockId> = targets.filter(|block| !inside.contains(block)).collect();
            exits.sort_unstable();
            exits.dedup();
            let rest = order(&members[1..], successors, predecessors);
            elements.push(Element::Loop(Loop { head, rest, exits }));
        } else if ranks.len() == 1 {
            elements.push(Element::Block(head));
        }
    }
    elements
}

/// Walks back from each use to the value's definition.
fn liveness(body: &Body, predecessors: &Edges) -> IdVec<BlockId, Vec<ValueId>> {
    let mut homes: IdVec<ValueId, Option<BlockId>> = body.values.map(|_| None);
    let mut users: IdVec<ValueId, Vec<BlockId>> = body.values.map(|_| Vec::new());
    for (id, block) in body.blocks.enumerated() {
        let results = block.instructions.iter().flat_map(|step| &step.results);
        block.parameters.iter().chain(results).for_each(|&value| homes[value] = Some(id));
        let operands = block.instructions.iter().flat_map(|step| step.op.operands());
        operands.chain(block.terminator.operands()).for_each(|value| users[value].push(id));
    }
    let mut live = body.blocks.map(|_| Vec::new());
    for (index, pending) in users.iter_mut().enumerate() {
        let value = ValueId::new(index);
        let Some(home) = homes[value] else { continue };
        while let Some(block) = pending.pop() {
            if block != home && live[block].last() != Some(&value) {
                live[block].push(value);
                pending.extend(&predecessors[block]);
            }
        }
    }
    live
}
