//! The shape of a function's control flow: the order of its blocks, and its loops.

use std::collections::{BTreeMap, BTreeSet};

use crate::{BlockId, Body, Id, IdVec};

/// The edges that go back to one block, which is the loop's header, and the blocks between.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// The blocks that those edges leave.
    pub latches: Vec<BlockId>,
    /// The header, and the later blocks that lead to a latch without passing it.
    pub blocks: BTreeSet<BlockId>,
    /// Whether a `goto` or a `switch` leads into the loop past its header.
    pub has_side_entry: bool,
}

/// The nodes that node 0 reaches, each before its successors but for the back edges of loops.
pub fn reverse_postorder<Nodes>(count: usize, successors: impl Fn(usize) -> Nodes) -> Vec<usize>
where
    Nodes: IntoIterator<Item = usize, IntoIter: DoubleEndedIterator>,
{
    let leaving = |node| (node, successors(node).into_iter());
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    let mut path = vec![leaving(0)];
    seen[0] = true;
    while let Some((node, open)) = path.last_mut() {
        match open.next_back() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => path.push(leaving(next)),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

impl Body {
    /// The source of each edge into each block.
    pub fn predecessors(&self) -> IdVec<BlockId, Vec<BlockId>> {
        let mut sources = self.blocks.map(|_| Vec::new());
        for (id, block) in self.blocks.enumerated() {
            block.terminator.edges().iter().for_each(|edge| sources[edge.target].push(id));
        }
        sources
    }

    /// The blocks that can be reached, each before its successors but for the back edges of loops.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let targets = |index| {
            let edges = self.blocks[BlockId::new(index)].terminator.edges();
            edges.into_iter().map(|edge| edge.target.index())
        };
        reverse_postorder(self.blocks.len(), targets).into_iter().map(BlockId::new).collect()
    }

    /// Drops the blocks that cannot be reached, and numbers the rest in reverse postorder.
    pub fn order_blocks(&mut self) {
        let order = self.reverse_postorder();
        let renamed = self.places_in(&order);
        self.blocks = order.iter().map(|&old| self.blocks[old].clone()).collect();
        for edge in self.blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
            edge.target = BlockId::new(renamed[edge.target]);
        }
    }

    /// Its loops by their headers. Every cycle has an edge from a latch to its header.
    pub fn loops(&self) -> BTreeMap<BlockId, Loop> {
        let (place, sources) = (self.places_in(&self.reverse_postorder()), self.predecessors());
        let loop_at = |header: BlockId| {
            let mut latches = sources[header].clone();
            latches.retain(|&source| place[source] >= place[header]);
            if latches.is_empty() {
                return None;
            }
            let mut pending = latches.clone();
            let mut found = Loop { latches, blocks: [header].into(), has_side_entry: false };
            while let Some(id) = pending.pop() {
                if place[id] < place[header] {
                    found.has_side_entry = true;
                } else if found.blocks.insert(id) {
                    pending.extend(&sources[id]);
                }
            }
            Some((header, found))
        };
        self.blocks.ids().filter_map(loop_at).collect()
    }

    fn places_in(&self, order: &[BlockId]) -> IdVec<BlockId, usize> {
        let mut places = self.blocks.map(|_| 0);
        order.iter().enumerate().for_each(|(place, &id)| places[id] = place);
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Block, Edge, Terminator, ValueId};

    /// A body whose blocks have these successors.
    fn graph(successors: &[&[u32]]) -> Body {
        let edge = |&target: &u32| Edge { target: BlockId(target), arguments: Vec::new() };
        let blocks = successors.iter().map(|targets| Block {
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: match targets {
                [] => Terminator::Return(Vec::new()),
                [only] => Terminator::Jump(edge(only)),
                [a, b, ..] => {
                    Terminator::Branch { condition: ValueId(0), then: edge(a), otherwise: edge(b) }
                }
            },
            position: None,
        });
        Body { blocks: blocks.collect(), ..Body::default() }
    }

    #[test]
    fn an_outer_loop_holds_the_inner_one() {
        let loops = graph(&[&[3], &[1, 2], &[3], &[1, 4], &[]]).loops();
        let rows = loops.iter().map(|(header, it)| (header.0, it.blocks.len(), it.has_side_entry));
        assert_eq!(rows.collect::<Vec<_>>(), [(1, 1, false), (3, 3, false)]);
    }

    #[test]
    fn a_jump_into_a_loop_is_a_side_entry() {
        let loops = graph(&[&[1, 2], &[2], &[1, 3], &[]]).loops();
        assert_eq!(loops.values().map(|it| it.has_side_entry).collect::<Vec<_>>(), [true]);
    }

    #[test]
    fn ordering_drops_what_cannot_be_reached() {
        let mut body = graph(&[&[3], &[], &[1], &[1]]);
        body.order_blocks();
        let sources: Vec<_> = body.predecessors().iter().cloned().collect();
        assert_eq!(sources, [vec![], vec![BlockId(0)], vec![BlockId(1)]]);
    }
}
