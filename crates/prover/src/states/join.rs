//! Joins and widening of states.

use std::rc::Rc;

use floatproof_program::Type;

use crate::domains::AbstractEnv;
use crate::domains::correspondence::{Links, LoopLeaves};
use crate::graph::{Graph, NodeId};
use crate::sets::offsets::Offsets;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::fill::Access;
use crate::states::object::{Cell, Content, Object, Pairing};
use crate::states::state::{Allocation, Memory, Recent, State};

/// A join at the head of a loop, of its state so far with the state after one more iteration.
#[derive(Clone, Copy)]
pub(crate) struct LoopHead<'a> {
    pub widening: Option<Widening<'a>>,
    /// Those of the state so far.
    pub leaves: LoopLeaves,
}

/// Pairs the nodes that the variables and cells of two states hold.
struct NodePairing<'a> {
    graph: &'a mut Graph,
    left: &'a AbstractEnv,
    right: &'a AbstractEnv,
    head: Option<LoopHead<'a>>,
    links: Links,
}

impl State {
    pub fn join(self, other: State, graph: &mut Graph) -> State {
        self.join_at(other, graph, None)
    }

    /// A state that includes both. At the `head` of a loop it is widened if that asks for it.
    pub fn join_at(mut self, mut other: State, graph: &mut Graph, head: Option<LoopHead>) -> State {
        mirror_cells(&self, &mut other, graph);
        mirror_cells(&other, &mut self, graph);
        graph.steps += 4 + (self.env.size() / 8 + self.values.len()) as u64;
        let links = Links::new(head.map_or(LoopLeaves::NONE, |head| head.leaves));
        let mut pairing = NodePairing { graph, left: &self.env, right: &other.env, head, links };
        let pairs = self.values.iter().zip(&other.values);
        let values =
            pairs.map(|((key, left), (_, right))| (*key, pairing.pair(left, right))).collect();
        let mut memory = pairing.memories(&self.memory, &other.memory);
        if head.is_none() {
            memory.recent.extend(pairing.pointees(&self, &other));
        }
        let widening = head.and_then(|head| head.widening);
        let env = self.env.join_or_widen(&other.env, pairing.graph, &pairing.links, widening);
        State { env, values, memory, kept_nodes: self.kept_nodes }
    }
}

/// Gives `state` a scalar cell wherever `model` has one and `state` knows those bytes in some
/// other form, so that the two can be paired.
pub(super) fn mirror_cells(model: &State, state: &mut State, graph: &mut Graph) {
    for (id, object) in &model.memory.objects {
        let own = state.memory.object(*id).cloned().unwrap_or_default();
        // A block that was never allocated here cannot be read here, so it may hold anything.
        if matches!(id, ObjectId::Heap { .. }) && state.memory.allocation(*id).is_none() {
            let mut copy = |&node: &NodeId| {
                let set = model.env.set(graph, node).clone();
                state.env.leaf(graph, set)
            };
            let cells = object.cells.iter().map(|cell| cell.map(&mut copy)).collect();
            *state.memory.object_mut(*id) = Object { cells, weak_updates: Vec::new() };
        } else if !Rc::ptr_eq(&own, object)
            && own.cells.iter().any(|cell| matches!(cell.content, Content::Filled(_)))
        {
            for cell in &object.cells {
                let Content::Scalar(ty, _) = cell.content else { continue };
                let [Cell { content: Content::Filled(_), .. }] =
                    own.cells[own.touching(cell.offset, cell.end())]
                else {
                    continue;
                };
                let access = Access {
                    offsets: Offsets::at(cell.offset),
                    ty,
                    size: cell.size,
                    non_finite: graph.non_finite,
                };
                if let (set, false) = own.read(access, |&node| state.env.set(graph, node).clone()) {
                    let is_any_bits = graph.punned.contains(&(*id, cell.offset, ty))
                        && own.has_weak_input(access);
                    let set = if is_any_bits { Set::any(ty) } else { set };
                    let content = Content::Scalar(ty, state.env.leaf(graph, set));
                    state.memory.object_mut(*id).overwrite(Cell {
                        content,
                        written: true,
                        ..*cell
                    });
                }
            }
        }
    }
}

impl Pairing<NodeId> for NodePairing<'_> {
    fn pair(&mut self, &left: &NodeId, &right: &NodeId) -> NodeId {
        self.links.pair(self.graph, left, right)
    }

    fn left_set(&self, &node: &NodeId) -> Set {
        self.left.set(self.graph, node).clone()
    }

    fn right_set(&self, &node: &NodeId) -> Set {
        self.right.set(self.graph, node).clone()
    }

    fn widening(&self) -> Option<Widening<'_>> {
        self.head.and_then(|head| head.widening)
    }
}

impl NodePairing<'_> {
    /// The floats behind the pointers that differ, where each side knows its own. `std::min` and
    /// `std::clamp` return such a pointer, and a read of all its targets would lose their tests.
    fn pointees(&mut self, left: &State, right: &State) -> Vec<Recent> {
        let behind = |graph: &Graph, state: &State, address: NodeId| {
            let Set::Pointer(pointers) = state.env.set(graph, address) else { return None };
            let recent = state.memory.recent.iter().find(|it| it.address == address);
            let found = recent.map(|it| (it.ty, it.value)).or_else(|| {
                let (id, offsets) = pointers.sole_object()?;
                state.scalar_at(id, offsets.single()?)
            });
            found.filter(|(ty, _)| matches!(ty, Type::Float(_)))
        };
        let mut found: Vec<Recent> = Vec::new();
        for ((_, a), (_, b)) in left.values.iter().zip(&right.values).filter(|(a, b)| a != b) {
            if let Some((ty, own)) = behind(self.graph, left, *a)
                && let Some((_, other)) = behind(self.graph, right, *b).filter(|it| it.0 == ty)
            {
                found.push(Recent { address: self.pair(a, b), ty, value: self.pair(&own, &other) });
            }
        }
        found
    }

    fn memories(&mut self, left: &Memory, right: &Memory) -> Memory {
        let mut ids: Vec<ObjectId> =
            left.objects.iter().chain(&right.objects).map(|(id, _)| *id).collect();
        ids.sort_unstable();
        ids.dedup();
        let objects = ids.into_iter().map(|id| {
            let [a, b] = [left, right].map(|memory| memory.object(id).cloned().unwrap_or_default());
            if self.head.is_none() && Rc::ptr_eq(&a, &b) {
                return (id, a);
            }
            let object = a.join(&b, self);
            self.graph.steps += object.cells.len() as u64 / 4;
            (id, Rc::new(object))
        });
        let objects = objects.collect();
        let mut allocations = left.allocations.clone();
        for &new in &right.allocations {
            match allocations.iter_mut().find(|old| old.id == new.id) {
                Some(old) => {
                    let shrinks = self.widening().is_some() && new.least_size < old.least_size;
                    let least_size = if shrinks { 0 } else { old.least_size.min(new.least_size) };
                    *old = Allocation { least_size, many: old.many || new.many, ..new };
                }
                None => allocations.push(new),
            }
        }
        let recent: Vec<_> =
            left.recent.iter().copied().filter(|recent| right.recent.contains(recent)).collect();
        let numbered = &left.numbered | &right.numbered;
        Memory { objects, allocations, recent, numbered, havocked: left.havocked || right.havocked }
    }
}
