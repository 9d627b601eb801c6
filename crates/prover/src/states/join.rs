//! One state that covers two, and the test that a loop's state has stopped growing.
//!
//! Where a variable holds different nodes in the two states, it gets a new leaf. Variables that
//! were equal on both sides get the same leaf, so equalities survive.

use std::rc::Rc;

use floatproof_program::Signedness;
use floatproof_range::Relation;
use rustc_hash::FxHashMap;

use crate::env::AbstractEnv;
use crate::graph::{Definition, Graph, NodeId};
use crate::operators::forward::possible_relations;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::fill::Access;
use crate::states::object::{Cell, Content, Object, Pairing};
use crate::states::state::{Allocation, Memory, State};

/// Order facts are carried over for this many of the new leaves.
const MOST_RELATED_LEAVES: usize = 24;

/// A join at the head of a loop, of its state so far with the state after one more iteration.
#[derive(Clone, Copy)]
pub(crate) struct LoopHead<'a> {
    pub widening: Option<Widening<'a>>,
    /// The nodes from this one on, in the state so far, are the leaves that its own join made.
    /// Nothing there is computed from them, so each stands for any value in its set.
    pub first_leaf: NodeId,
}

/// A node of the joined state, and the nodes that it stands for.
#[derive(Clone, Copy)]
struct Link {
    left: NodeId,
    right: NodeId,
    joined: NodeId,
}

struct Join<'a> {
    graph: &'a mut Graph,
    left: &'a AbstractEnv,
    right: &'a AbstractEnv,
    iteration: Option<LoopHead<'a>>,
    /// The new leaves, in the order of their making.
    links: Vec<Link>,
    leaves: FxHashMap<(NodeId, NodeId), NodeId>,
    /// What each node of the left state first stood beside.
    partners: FxHashMap<NodeId, NodeId>,
    joined: AbstractEnv,
    /// Whether the left state has been found to cover the right one so far.
    covers: bool,
}

impl State {
    pub fn join(self, other: State, graph: &mut Graph) -> State {
        self.join_in_loop(other, graph, None).0
    }

    /// The join, and whether `self` already covered `other`.
    pub fn join_in_loop(
        mut self,
        mut other: State,
        graph: &mut Graph,
        iteration: Option<LoopHead>,
    ) -> (State, bool) {
        let first_new = NodeId(graph.nodes.len() as u32);
        mirror_cells(&self, &mut other, graph);
        let unchanged =
            !mirror_cells(&other, &mut self, graph) && self.values.len() == other.values.len();
        graph.steps += 4 + (self.env.sets.len() / 8 + self.values.len()) as u64;
        let mut join = Join {
            graph,
            left: &self.env,
            right: &other.env,
            iteration,
            links: Vec::new(),
            leaves: FxHashMap::default(),
            partners: FxHashMap::default(),
            joined: AbstractEnv::default(),
            covers: unchanged,
        };
        let pairs = self.values.iter().zip(&other.values);
        let values =
            pairs.map(|((key, left), (_, right))| (*key, join.pair(left, right))).collect();
        let memory = join.memories(&self.memory, &other.memory);
        join.common_nodes(first_new);
        join.facts();
        (State { env: join.joined, values, memory, kept_nodes: self.kept_nodes }, join.covers)
    }
}

/// Gives `state` a scalar cell wherever `model` has one and `state` knows those bytes in some
/// other form, so that the two can be paired. Tells whether it added any.
fn mirror_cells(model: &State, state: &mut State, graph: &mut Graph) -> bool {
    let mut added = false;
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
            added = true;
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
                    added = true;
                }
            }
        }
    }
    added
}

impl Pairing<NodeId> for Join<'_> {
    fn pair(&mut self, &left: &NodeId, &right: &NodeId) -> NodeId {
        if self.is_loop_leaf(left) {
            self.covers &= *self.partners.entry(left).or_insert(right) == right;
        }
        if left == right {
            self.leaves.insert((left, right), left);
            return left;
        }
        if let Some(&joined) = self.leaves.get(&(left, right)) {
            return joined;
        }
        let (old, new) = (self.left.set(self.graph, left), self.right.set(self.graph, right));
        self.covers &= self.is_loop_leaf(left) && old.includes(new);
        let set = old.join_or_widen(new, self.widening());
        let joined = self.graph.add(Definition::Leaf);
        self.joined.put(self.graph, joined, set);
        self.leaves.insert((left, right), joined);
        self.links.push(Link { left, right, joined });
        joined
    }

    fn left_set(&self, &node: &NodeId) -> Set {
        self.left.set(self.graph, node).clone()
    }

    fn right_set(&self, &node: &NodeId) -> Set {
        self.right.set(self.graph, node).clone()
    }

    fn widening(&self) -> Option<Widening<'_>> {
        self.iteration.and_then(|iteration| iteration.widening)
    }
}

impl Join<'_> {
    fn is_loop_leaf(&self, node: NodeId) -> bool {
        self.iteration.is_some_and(|iteration| node >= iteration.first_leaf)
            && matches!(self.graph.nodes[node].definition, Definition::Leaf)
    }

    /// Whether a node of the left state stands only for the value of the iteration before.
    fn is_outdated(&self, node: NodeId) -> bool {
        self.is_loop_leaf(node)
            && self.partners.contains_key(&node)
            && !self.leaves.contains_key(&(node, node))
    }

    fn memories(&mut self, left: &Memory, right: &Memory) -> Memory {
        let mut ids: Vec<ObjectId> =
            left.objects.iter().chain(&right.objects).map(|(id, _)| *id).collect();
        ids.sort_unstable();
        ids.dedup();
        let objects = ids.into_iter().map(|id| {
            let [a, b] = [left, right].map(|memory| memory.object(id).cloned().unwrap_or_default());
            if self.iteration.is_none() && Rc::ptr_eq(&a, &b) {
                return (id, a);
            }
            let (object, grew) = a.join(&b, self);
            self.graph.steps += object.cells.len() as u64 / 4;
            self.covers &= !grew;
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
        self.covers &= allocations == left.allocations
            && recent == left.recent
            && (left.havocked || !right.havocked);
        self.covers &= right.numbered.is_subset(&left.numbered);
        let numbered = &left.numbered | &right.numbered;
        Memory { objects, allocations, recent, numbered, havocked: left.havocked || right.havocked }
    }

    /// Adds the nodes that both states know, which come before the new leaves.
    fn common_nodes(&mut self, first_new: NodeId) {
        let mut common = Vec::with_capacity(self.left.sets.len() + self.joined.sets.len());
        let mut others = self.right.sets.iter().peekable();
        for &(node, own) in self.left.sets.iter().filter(|(node, _)| *node < first_new) {
            if self.is_outdated(node) {
                continue;
            }
            while others.next_if(|(other, _)| *other < node).is_some() {}
            match others.next_if(|(other, _)| *other == node) {
                Some(&(_, other))
                    if own == other || self.graph.set(own).includes(self.graph.set(other)) =>
                {
                    common.push((node, own));
                }
                Some(&(_, other)) => {
                    self.covers = false;
                    let set =
                        self.graph.set(own).join_or_widen(self.graph.set(other), self.widening());
                    common.push((node, self.graph.store(set)));
                }
                None => self.covers = false,
            }
        }
        common.append(&mut self.joined.sets);
        self.joined.sets = common;
    }

    /// The nodes of the joined state that stand for `node`, which belongs to one side.
    fn images(&self, node: NodeId, side: fn(&Link) -> NodeId) -> Vec<Link> {
        let itself = self.joined.get(self.graph, node).map(|_| Link {
            left: node,
            right: node,
            joined: node,
        });
        let leaves = self.links.iter().take(MOST_RELATED_LEAVES).copied();
        leaves.filter(|link| side(link) == node).chain(itself).collect()
    }

    fn facts(&mut self) {
        let (left, right) = (self.left, self.right);
        let depth = self.graph.order_depth;
        let image = |node: NodeId| self.partners.get(&node).copied().unwrap_or(node);
        self.covers = self.covers
            && left.facts.iter().all(|fact| {
                !right
                    .relation(self.graph, image(fact.left), image(fact.right), depth)
                    .intersects(!fact.relation)
            });
        self.carry_over(left, |link| link.left);
        // While widening, facts may only be dropped, so that the loop comes to rest.
        if self.widening().is_none() {
            self.carry_over(right, |link| link.right);
            for index in 0..self.links.len().min(MOST_RELATED_LEAVES) {
                let link = self.links[index];
                let counterparts = [
                    self.images(link.left, |link| link.left),
                    self.images(link.right, |link| link.right),
                ];
                counterparts
                    .into_iter()
                    .flatten()
                    .for_each(|counterpart| self.relate(link, counterpart));
            }
        }
    }

    fn carry_over(&mut self, from: &AbstractEnv, side: fn(&Link) -> NodeId) {
        for fact in &from.facts {
            for a in self.images(fact.left, side) {
                self.images(fact.right, side).into_iter().for_each(|b| self.relate(a, b));
            }
        }
    }

    /// Two joined nodes compare as their left nodes do, or as their right nodes do.
    fn relate(&mut self, a: Link, b: Link) {
        let [first, second] = [a, b].map(|link| self.joined.set(self.graph, link.joined));
        if a.joined == b.joined
            || matches!(first, Set::Pointer(_))
            || self.joined.recalled(a.joined, b.joined) != Relation::ANY
        {
            return;
        }
        let possible = possible_relations(first, second, Signedness::Signed);
        let depth = self.graph.order_depth.min(1);
        self.graph.steps += 2;
        let relation = self.left.relation(self.graph, a.left, b.left, depth);
        if possible.intersects(!relation) {
            let relation = relation | self.right.relation(self.graph, a.right, b.right, depth);
            self.joined.learn(self.graph, a.joined, relation, b.joined);
        }
    }
}
