//! The loops of a function.

use floatproof_program::{BlockId, Body, Id, IdVec, Op};
use rustc_hash::FxHashMap;

/// One loop: the edges that go back to one block, and the blocks between.
#[derive(Default)]
pub(crate) struct Loop {
    /// The blocks that those edges leave.
    pub latches: Vec<BlockId>,
    /// Whether every way into the loop passes its header. Only then are the header's parameters
    /// the only values that differ from one turn to the next.
    pub single_entry: bool,
    /// Whether a turn may change memory.
    pub writes: bool,
}

/// The loops by their headers.
pub(crate) type Loops = FxHashMap<BlockId, Loop>;

pub(crate) fn find(body: &Body) -> Loops {
    let mut predecessors: IdVec<BlockId, Vec<BlockId>> = body.blocks.map(|_| Vec::new());
    let (mut loops, mut seen) = (Loops::default(), body.blocks.map(|_| false));
    let mut active = seen.clone();
    let successors: IdVec<BlockId, _> =
        body.blocks.iter().map(|it| it.terminator.edges()).collect();
    let mut stack = vec![(Body::ENTRY, 0)];
    while let Some((block, next)) = stack.pop() {
        let edge = successors[block].get(next);
        (seen[block], active[block]) = (true, edge.is_some());
        let Some(edge) = edge else { continue };
        stack.push((block, next + 1));
        predecessors[edge.target].push(block);
        if active[edge.target] {
            loops.entry(edge.target).or_default().latches.push(block);
        } else if !seen[edge.target] {
            stack.push((edge.target, 0));
        }
    }
    for (&header, found) in &mut loops {
        let mut inside = vec![false; body.blocks.len()];
        inside[header.index()] = true;
        let mut pending = found.latches.clone();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut inside[block.index()], true) {
                pending.extend(&predecessors[block]);
            }
        }
        found.single_entry = !inside[Body::ENTRY.index()];
        let blocks = body.blocks.iter().zip(inside).filter(|(_, inside)| *inside);
        found.writes = blocks.flat_map(|(block, _)| &block.instructions).any(|step| {
            matches!(
                step.op,
                Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Free(_) | Op::Call(..)
            )
        });
    }
    loops
}
