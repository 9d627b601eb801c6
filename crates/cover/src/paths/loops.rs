//! The loops of a function, as far as the bound on paths needs them.

use std::collections::BTreeMap;

use floatproof_program::{BlockId, Body, IdVec, Loop, Terminator};

/// The loops of a body, each named by its header.
pub(super) struct Loops<'p> {
    pub body: &'p Body,
    all: BTreeMap<BlockId, Loop>,
    around: IdVec<BlockId, Vec<BlockId>>,
}

impl<'p> Loops<'p> {
    pub fn of(body: &'p Body) -> Self {
        let (all, mut around) = (body.loops(), body.blocks.map(|_| Vec::new()));
        for (&header, found) in &all {
            found.blocks.iter().for_each(|&id| around[id].push(header));
        }
        Self { body, all, around }
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.around[block].contains(&header)
    }

    pub fn around(&self, block: BlockId) -> &[BlockId] {
        &self.around[block]
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.all.get(&to).is_some_and(|found| found.latches.contains(&from))
    }

    /// Whether a block of a loop has an edge out of it.
    pub fn can_leave(&self, header: BlockId, block: BlockId) -> bool {
        let edges = self.body.blocks[block].terminator.edges();
        self.contains(header, block) && edges.iter().any(|it| !self.contains(header, it.target))
    }

    /// Whether an edge leads to an empty latch of a loop that is tested at its end, as a
    /// `do`-`while` is. Taking it counts as starting the next iteration.
    pub fn starts_over(&self, header: BlockId, from: BlockId, to: BlockId) -> bool {
        let latch = &self.body.blocks[to];
        latch.instructions.is_empty()
            && matches!(&latch.terminator, Terminator::Jump(edge) if edge.target == header)
            && (from == header || !self.can_leave(header, header))
    }
}
