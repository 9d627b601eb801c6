//! Passes that straighten the control-flow graph.

use super::Draft;
use crate::{BlockId, Constant, IdVec, Terminator, ValueId};

impl Draft {
    /// Where a block only branches on its parameter, as after `a && b` in a loop's condition, its
    /// predecessors branch themselves. What each comparison showed then holds on the edge.
    pub(super) fn thread_jumps(&mut self) {
        let mut uses = self.body.values.map(|_| 0_u32);
        for block in self.body.blocks.iter() {
            let read = block.instructions.iter().flat_map(|step| step.op.operands());
            read.chain(block.terminator.operands()).for_each(|value| uses[value] += 1);
        }
        for id in self.body.blocks.ids() {
            let mut terminator = self.body.blocks[id].terminator.clone();
            for edge in terminator.edges_mut() {
                if let Some(Terminator::Branch { then, otherwise, .. }) =
                    self.pure_branch(edge.target, &uses)
                    && let Some(Constant::Int { bits, .. }) =
                        self.body.values[edge.arguments[0]].constant
                {
                    *edge = if bits == 1 { then.clone() } else { otherwise.clone() };
                }
            }
            if let Terminator::Jump(edge) = &terminator
                && let Some(Terminator::Branch { then, otherwise, .. }) =
                    self.pure_branch(edge.target, &uses)
            {
                let (then, otherwise) = (then.clone(), otherwise.clone());
                terminator = Terminator::Branch { condition: edge.arguments[0], then, otherwise };
            }
            self.body.blocks[id].terminator = terminator;
        }
    }

    fn pure_branch(&self, id: BlockId, uses: &IdVec<ValueId, u32>) -> Option<&Terminator> {
        let block = &self.body.blocks[id];
        let Terminator::Branch { condition, .. } = block.terminator else { return None };
        (block.parameters == [condition] && uses[condition] == 1 && block.instructions.is_empty())
            .then_some(&block.terminator)
    }

    /// Appends each block that only a jump leads to onto the block that jumps.
    pub(super) fn merge_blocks(&mut self) {
        let sources = self.body.predecessors();
        let mut merged = self.body.blocks.map(|_| false);
        for id in self.body.blocks.ids() {
            while let Terminator::Jump(edge) = self.body.blocks[id].terminator.clone()
                && !merged[id]
                && sources[edge.target].len() == 1
                && edge.target != id
            {
                merged[edge.target] = true;
                let next = self.body.blocks[edge.target].clone();
                for (&parameter, argument) in next.parameters.iter().zip(edge.arguments) {
                    self.replace(parameter, argument);
                }
                let block = &mut self.body.blocks[id];
                block.instructions.extend(next.instructions);
                (block.terminator, block.position) = (next.terminator, next.position);
            }
        }
        self.apply_replacements();
    }
}
