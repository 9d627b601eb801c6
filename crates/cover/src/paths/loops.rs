//! The loops of a function, as far as the bound on paths needs them.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{BlockId, Body, IdVec};

/// The loops that each block is in, by their first blocks.
pub(super) struct Loops {
    around: IdVec<BlockId, Vec<BlockId>>,
}

impl Loops {
    /// Blocks are in reverse postorder, so an edge that does not go forward closes a loop.
    pub fn of(body: &Body) -> Self {
        let mut sources = body.blocks.map(|_| Vec::new());
        let mut latches: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        for (id, block) in body.blocks.enumerated() {
            for edge in block.terminator.edges() {
                sources[edge.target].push(id);
                if edge.target <= id {
                    latches.entry(edge.target).or_default().push(id);
                }
            }
        }
        let mut around = body.blocks.map(|_| Vec::new());
        for (head, mut open) in latches {
            let mut members = BTreeSet::from([head]);
            while let Some(id) = open.pop() {
                if id > head && members.insert(id) {
                    open.extend(&sources[id]);
                }
            }
            members.into_iter().for_each(|id| around[id].push(head));
        }
        Self { around }
    }

    pub fn contains(&self, head: BlockId, block: BlockId) -> bool {
        self.around[block].contains(&head)
    }

    pub fn around(&self, block: BlockId) -> &[BlockId] {
        &self.around[block]
    }
}
