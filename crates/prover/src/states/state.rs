//! What holds at one point of a function, on some of the paths that lead there.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use floatproof_program::Type;
use rustc_hash::{FxHashSet, FxHasher};

use crate::domains::AbstractEnv;
use crate::env::propagate::WINDOW;
use crate::graph::{Graph, NodeId};
use crate::sets::pointer::{ObjectId, Pointers};
use crate::sets::set::Set;
use crate::states::object::{Content, Object};

/// A value of a call in progress: its id, plus the base of the call's frame.
pub(crate) type Key = u32;

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub env: AbstractEnv,
    /// The nodes of the live values, by rising key.
    pub values: Vec<(Key, NodeId)>,
    pub memory: Memory,
    /// The number of nodes that were kept when the old ones were last forgotten.
    pub kept_nodes: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    /// By rising id. An object that is not listed holds its base.
    pub objects: Vec<(ObjectId, Rc<Object<NodeId>>)>,
    pub allocations: Vec<Allocation>,
    pub recent: Vec<Recent>,
    /// The objects whose address any stub may have: one has seen it, or it has become a number.
    pub numbered: BTreeSet<ObjectId>,
    /// Whether a write through the top pointer has made the base of every writable object any bits.
    pub havocked: bool,
}

/// A heap object that may exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allocation {
    pub id: ObjectId,
    pub least_size: u64,
    /// Whether the id stands for several blocks, so that no write to it is certain.
    pub many: bool,
}

/// What lies at an address whose offset or block is not known, as of the last access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recent {
    pub address: NodeId,
    pub ty: Type,
    pub value: NodeId,
}

impl Memory {
    pub fn object(&self, id: ObjectId) -> Option<&Rc<Object<NodeId>>> {
        let index = self.objects.binary_search_by_key(&id, |(known, _)| *known).ok()?;
        Some(&self.objects[index].1)
    }

    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object<NodeId> {
        let index =
            self.objects.binary_search_by_key(&id, |(known, _)| *known).unwrap_or_else(|index| {
                self.objects.insert(index, (id, Rc::default()));
                index
            });
        Rc::make_mut(&mut self.objects[index].1)
    }

    pub fn allocation(&self, id: ObjectId) -> Option<Allocation> {
        self.allocations.iter().copied().find(|allocation| allocation.id == id)
    }

    /// Notes that one of these addresses has been turned into a number.
    pub fn number(&mut self, pointers: &Pointers) {
        self.numbered.extend(pointers.objects().map(|(id, _)| id));
    }

    /// Whether outside code may have kept the address of an object that is not static.
    pub fn is_published(&self, id: ObjectId) -> bool {
        !id.is_static() && self.numbered.contains(&id)
    }

    pub fn havoc(&mut self) {
        self.objects.clear();
        self.recent.clear();
        self.havocked = true;
    }

    fn scalars(&self) -> impl Iterator<Item = NodeId> {
        let cells = self.objects.iter().flat_map(|(_, object)| &object.cells);
        cells.filter_map(|cell| match cell.content {
            Content::Scalar(_, node) => Some(node),
            Content::Filled(_) => None,
        })
    }
}

impl State {
    pub fn value(&self, key: Key) -> NodeId {
        let index = self.values.binary_search_by_key(&key, |&(known, _)| known);
        self.values[index.expect("a value is defined before it is used")].1
    }

    pub fn bind(&mut self, key: Key, node: NodeId) {
        match self.values.binary_search_by_key(&key, |&(known, _)| known) {
            Ok(index) => self.values[index].1 = node,
            Err(index) => self.values.insert(index, (key, node)),
        }
    }

    /// Removes the values from `base` on, and returns their nodes.
    pub fn pop_frame(&mut self, base: Key) -> Vec<NodeId> {
        let first = self.values.partition_point(|&(key, _)| key < base);
        self.values.drain(first..).map(|(_, node)| node).collect()
    }

    /// Forgets old nodes once there are many, but never one that is in use or `pinned`.
    pub fn forget_old(&mut self, graph: &Graph, pinned: &[NodeId]) {
        let count = self.env.size();
        // A recurrence is read from the nodes of a whole iteration.
        let room = if graph.relational { 8 * WINDOW } else { WINDOW / 2 };
        if count < self.kept_nodes + room {
            return;
        }
        let recent = self.memory.recent.iter().flat_map(|recent| [recent.address, recent.value]);
        let held =
            self.values.iter().map(|&(_, node)| node).chain(self.memory.scalars()).chain(recent);
        let mut kept: Vec<NodeId> = held.chain(pinned.iter().copied()).collect();
        let mut seen: FxHashSet<NodeId> = kept.iter().copied().collect();
        let limit = kept.len() + WINDOW / 4;
        for next in 0..limit {
            let Some(&node) = kept.get(next).filter(|_| kept.len() < limit) else { break };
            let operands =
                graph.expression(node).map_or(&[][..], |expression| expression.operands());
            kept.extend(operands.iter().filter(|&&operand| seen.insert(operand)));
        }
        // The first nodes are the tests on the parameters; the last are the likeliest to recur.
        let margin = WINDOW / 8;
        let [old, new] = [margin, count - margin].map(|index| self.env.ranges.entries()[index].0);
        self.env.retain(graph, |node| node < old || node >= new || seen.contains(&node));
        self.kept_nodes = self.env.size();
    }

    /// Equal for states that are cheap to join: alike in their flags, statuses and infinities.
    pub fn signature(&self, graph: &Graph) -> u64 {
        let mut hasher = FxHasher::default();
        for &(_, node) in &self.values {
            match self.env.set(graph, node) {
                Set::Float(set) => set.is_finite().hash(&mut hasher),
                Set::Int(set) => (set.as_singleton() == Some(0), set.contains(0)).hash(&mut hasher),
                Set::Pointer(set) => set.is_null().hash(&mut hasher),
            }
        }
        let is_special =
            |node| matches!(self.env.set(graph, node), Set::Float(set) if !set.is_finite());
        self.memory.scalars().take(WINDOW).any(is_special).hash(&mut hasher);
        // Which statics are written together is worth knowing in later calls.
        for (id, object) in self.memory.objects.iter().filter(|(id, _)| id.is_static()) {
            object
                .cells
                .iter()
                .take(WINDOW)
                .filter(|cell| cell.written)
                .for_each(|cell| (id, cell.offset).hash(&mut hasher));
        }
        hasher.finish()
    }
}
