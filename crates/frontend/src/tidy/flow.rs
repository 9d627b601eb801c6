//! The shape of the control-flow graph.

use floatproof_program::{BlockId, Body, Constant, Id, IdVec, Terminator, ValueId};

use super::Draft;

/// The nodes that node 0 reaches, each before its successors but for the back edges of loops.
pub(crate) fn reverse_postorder(
    count: usize,
    successors: impl Fn(usize) -> Vec<usize>,
) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    let mut stack = vec![(0, successors(0))];
    seen[0] = true;
    while let Some((node, open)) = stack.last_mut() {
        match open.pop() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => {
                stack.push((next, successors(next)));
            }
            Some(_) => {}
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The source of each edge into each block.
pub(super) fn predecessors(body: &Body) -> IdVec<BlockId, Vec<BlockId>> {
    let mut sources = body.blocks.map(|_| Vec::new());
    for (id, block) in body.blocks.enumerated() {
        block.terminator.edges().iter().for_each(|edge| sources[edge.target].push(id));
    }
    sources
}

impl Draft {
    /// Drops the blocks that cannot be reached, and puts the rest in reverse postorder.
    pub(super) fn order_blocks(&mut self) {
        let blocks = std::mem::take(&mut self.body.blocks);
        let targets = |index: usize| {
            let edges = blocks[BlockId::new(index)].terminator.edges();
            edges.iter().map(|edge| edge.target.index()).collect()
        };
        let order = reverse_postorder(blocks.len(), targets);
        let mut renamed = blocks.map(|_| Body::ENTRY);
        for (new, &old) in order.iter().enumerate() {
            renamed[BlockId::new(old)] = BlockId::new(new);
        }
        for old in order {
            let mut block = blocks[BlockId::new(old)].clone();
            block.terminator.edges_mut().into_iter().for_each(|e| e.target = renamed[e.target]);
            self.body.blocks.push(block);
        }
    }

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
        let sources = predecessors(&self.body);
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
