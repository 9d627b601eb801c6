//! Inclusion of states: the test that a loop's state has stopped growing.

use crate::domains::correspondence::{LoopLeaves, Matching};
use crate::graph::{Graph, NodeId};
use crate::states::join::mirror_cells;
use crate::states::object::Object;
use crate::states::state::{Allocation, Memory, State};

impl State {
    /// Whether every run of `other` is one of `self`, for some values of the `leaves`. False is
    /// always sound.
    pub fn includes(&self, other: &State, graph: &mut Graph, leaves: LoopLeaves) -> bool {
        let mut matching = Matching::new(leaves);
        let mut values = self.values.iter().zip(&other.values);
        if self.values.len() != other.values.len()
            || !values.all(|(own, other)| own.0 == other.0 && matching.pair(graph, own.1, other.1))
        {
            return false;
        }
        graph.steps += 1 + self.env.size() as u64 / 16;
        let mut other = other.clone();
        mirror_cells(self, &mut other, graph);
        self.memory.includes(&other, graph, &mut matching)
            && self.env.includes(&other.env, graph, &|node| matching.image(node))
    }
}

impl Memory {
    /// Whether it includes the memory of `state`, if the nodes that it adds to `matching` do.
    fn includes(&self, state: &State, graph: &Graph, matching: &mut Matching) -> bool {
        let other = &state.memory;
        let has_allocation = |new: &Allocation| {
            self.allocation(new.id)
                .is_some_and(|old| old.least_size <= new.least_size && (old.many || !new.many))
        };
        let unwritten = Object::default();
        let mut ids = self.objects.iter().map(|(id, _)| *id);
        let mut new_objects = other.objects.iter().filter(|(id, _)| self.object(*id).is_none());
        let mut includes = |own: &Object<NodeId>, other: &Object<NodeId>| {
            let set_of = |&node: &NodeId| state.env.set(graph, node).clone();
            own.includes(other, set_of, |&own, &other| matching.pair(graph, own, other))
        };
        (self.havocked || !other.havocked)
            && other.numbered.is_subset(&self.numbered)
            && other.allocations.iter().all(has_allocation)
            && self.recent.iter().all(|recent| other.recent.contains(recent))
            && new_objects.all(|(_, object)| includes(&unwritten, object))
            && ids.all(|id| {
                let [a, b] =
                    [self, other].map(|memory| memory.object(id).map_or(&unwritten, |it| it));
                includes(a, b)
            })
    }
}
