//! Which blocks lie on every path to which, after Cooper, Harvey and Kennedy (2001).

use std::collections::BTreeSet;

use crate::{BlockId, Body, IdVec};

pub(super) struct Dominance {
    /// The blocks that each is the immediate dominator of.
    pub children: IdVec<BlockId, Vec<BlockId>>,
    /// The first blocks after each that it does not strictly dominate.
    frontiers: IdVec<BlockId, Vec<BlockId>>,
}

impl Dominance {
    /// The blocks must be in reverse postorder, so that a dominator has the lower id.
    pub fn of(body: &Body) -> Self {
        let sources = body.predecessors();
        let mut parents: IdVec<BlockId, Option<BlockId>> = body.blocks.map(|_| None);
        parents[Body::ENTRY] = Some(Body::ENTRY);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for id in body.blocks.ids().skip(1) {
                let known = sources[id].iter().rev().copied().filter(|&it| parents[it].is_some());
                let parent = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if a > b { &mut a } else { &mut b };
                        *later = parents[*later].unwrap_or(Body::ENTRY);
                    }
                    a
                });
                changed |= std::mem::replace(&mut parents[id], parent) != parent;
            }
        }
        let parents = parents.map(|parent| parent.unwrap_or(Body::ENTRY));
        let mut children: IdVec<BlockId, Vec<BlockId>> = body.blocks.map(|_| Vec::new());
        let mut frontiers = children.clone();
        for id in body.blocks.ids().skip(1) {
            children[parents[id]].push(id);
            for &source in &sources[id] {
                let mut block = source;
                while block != parents[id] && frontiers[block].last() != Some(&id) {
                    frontiers[block].push(id);
                    block = parents[block];
                }
            }
        }
        Self { children, frontiers }
    }

    /// The blocks at which what these blocks write can meet something else.
    pub fn meeting_points(&self, writers: &[BlockId]) -> BTreeSet<BlockId> {
        let (mut found, mut pending) = (BTreeSet::new(), writers.to_vec());
        while let Some(block) = pending.pop() {
            pending.extend(self.frontiers[block].iter().filter(|&&next| found.insert(next)));
        }
        found
    }
}
