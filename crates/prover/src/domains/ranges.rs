//! The domain of ranges: a set of values for each node. Its transfer functions are the `operators`.

use floatproof_program::Signedness;
use floatproof_range::Relation;

use crate::domains::correspondence::Join;
use crate::domains::domain::Domain;
use crate::domains::queries::Queries;
use crate::graph::{Definition, Graph, NodeId, SetId};
use crate::operators::forward::possible_relations;
use crate::sets::set::Set;
use crate::sets::widen::Widening;

/// By rising node. Constants are left out; any other node that is not listed is forgotten.
#[derive(Clone, Debug, Default)]
pub(crate) struct RangeDomain(Vec<(NodeId, SetId)>);

impl RangeDomain {
    pub fn entries(&self) -> &[(NodeId, SetId)] {
        &self.0
    }

    pub fn position(&self, node: NodeId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&node, |&(known, _)| known)
    }

    pub fn get<'g>(&self, graph: &'g Graph, node: NodeId) -> Option<&'g Set> {
        match graph.nodes[node].definition {
            Definition::Constant(set) => Some(graph.set(set)),
            _ => self.position(node).ok().map(|index| graph.set(self.0[index].1)),
        }
    }

    pub fn put(&mut self, graph: &mut Graph, node: NodeId, set: Set) {
        let set = graph.store(set);
        match self.position(node) {
            Ok(index) => self.0[index].1 = set,
            Err(index) => self.0.insert(index, (node, set)),
        }
    }

    /// The nodes that both sides know, and then the new leaves, which have the highest ids.
    fn join_or_widen(
        &self,
        right: &Self,
        graph: &mut Graph,
        join: &Join<impl Queries>,
        widening: Option<Widening>,
    ) -> Self {
        let mut joined = Vec::with_capacity(self.0.len() + join.links.made.len());
        let mut others = right.0.iter().peekable();
        for &(node, own) in &self.0 {
            while others.next_if(|(other, _)| *other < node).is_some() {}
            let Some(&(_, other)) = others.next_if(|(other, _)| *other == node) else { continue };
            if join.links.is_outdated(graph, node) {
                continue;
            }
            if own == other || graph.set(own).includes(graph.set(other)) {
                joined.push((node, own));
            } else {
                let set = graph.set(own).join_or_widen(graph.set(other), widening);
                joined.push((node, graph.store(set)));
            }
        }
        for link in &join.links.made {
            let (old, new) = (join.left.set(graph, link.left), join.right.set(graph, link.right));
            let set = old.join_or_widen(new, widening);
            joined.push((link.joined, graph.store(set)));
        }
        Self(joined)
    }
}

impl Domain for RangeDomain {
    /// A node that the other side has forgotten counts as not included, since code may still use it.
    fn includes(
        &self,
        other: &Self,
        graph: &Graph,
        _: &impl Queries,
        image: &impl Fn(NodeId) -> NodeId,
    ) -> bool {
        // The newest nodes are the likeliest to have grown.
        self.0.iter().rev().all(|&(node, own)| {
            let own = graph.set(own);
            other
                .get(graph, image(node))
                .is_some_and(|set| std::ptr::eq(own, set) || own.includes(set))
        })
    }

    fn join(&self, right: &Self, graph: &mut Graph, join: &Join<impl Queries>) -> Self {
        self.join_or_widen(right, graph, join, None)
    }

    fn widen(
        &self,
        right: &Self,
        graph: &mut Graph,
        join: &Join<impl Queries>,
        widening: Widening,
    ) -> Self {
        self.join_or_widen(right, graph, join, Some(widening))
    }

    fn rename(&mut self, image: &impl Fn(NodeId) -> Option<NodeId>) {
        self.0.retain_mut(|(node, _)| image(*node).map(|renamed| *node = renamed).is_some());
        self.0.sort_unstable_by_key(|&(node, _)| node);
    }

    fn describe(&self, graph: &Graph, name: &impl Fn(NodeId) -> Option<String>) -> Vec<String> {
        let described = self.0.iter().filter_map(|&(node, set)| match graph.set(set) {
            set if set.includes(&Set::any(set.ty())) => None,
            Set::Float(set) => Some(format!("{} in {set}", name(node)?)),
            Set::Int(set) => Some(format!("{} in {set}", name(node)?)),
            Set::Pointer(_) => None,
        });
        described.collect()
    }

    fn order(
        &self,
        graph: &Graph,
        _: &impl Queries,
        [left, right]: [NodeId; 2],
        _: u8,
        possible: Relation,
    ) -> Relation {
        let sets = self.get(graph, left).zip(self.get(graph, right));
        sets.map_or(possible, |(a, b)| possible & possible_relations(a, b, Signedness::Signed))
    }
}
