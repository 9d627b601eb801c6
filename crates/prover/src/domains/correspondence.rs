//! Which nodes of two states stand for the same variable, in a join and in a test of inclusion.
//!
//! Where a variable holds different nodes in two states, their join gives it a new leaf. Variables
//! that were equal on both sides get the same leaf, so equalities survive.

use rustc_hash::FxHashMap;

use crate::domains::queries::Queries;
use crate::graph::{Definition, Graph, NodeId};

/// Relations are carried over for this many of the new leaves.
const MOST_RELATED_LEAVES: usize = 24;

/// The leaves that the last join at a loop's head made. Nothing in the joined state is computed
/// from them, so each stands for any value that its constraints allow, and not for one value.
#[derive(Clone, Copy)]
pub(crate) struct LoopLeaves(NodeId);

impl LoopLeaves {
    pub const NONE: Self = Self(NodeId(u32::MAX));

    /// Those of the join that is about to be made.
    pub fn of_next_join(graph: &Graph) -> Self {
        Self(graph.next_node())
    }

    fn contains(self, graph: &Graph, node: NodeId) -> bool {
        node >= self.0 && matches!(graph.nodes[node].definition, Definition::Leaf)
    }
}

/// The node of another state that each node of a loop's state stands for.
pub(crate) struct Matching {
    leaves: LoopLeaves,
    images: FxHashMap<NodeId, NodeId>,
}

impl Matching {
    pub fn new(leaves: LoopLeaves) -> Self {
        Self { leaves, images: FxHashMap::default() }
    }

    /// Notes what one variable holds in each state. False if `own` cannot stand for `other`.
    pub fn pair(&mut self, graph: &Graph, own: NodeId, other: NodeId) -> bool {
        if self.leaves.contains(graph, own) {
            *self.images.entry(own).or_insert(other) == other
        } else {
            own == other
        }
    }

    pub fn image(&self, node: NodeId) -> NodeId {
        self.images.get(&node).copied().unwrap_or(node)
    }
}

/// A node of a joined state, and the nodes that it stands for.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub left: NodeId,
    pub right: NodeId,
    pub joined: NodeId,
}

/// The new leaves of one join.
pub(crate) struct Links {
    /// In the order of their making.
    pub made: Vec<Link>,
    by_sides: FxHashMap<(NodeId, NodeId), NodeId>,
    /// The leaves of the left state's own join, and those that a variable holds on both sides.
    earlier: LoopLeaves,
    unchanged: Vec<NodeId>,
}

impl Links {
    pub fn new(earlier: LoopLeaves) -> Self {
        Self { made: Vec::new(), by_sides: FxHashMap::default(), earlier, unchanged: Vec::new() }
    }

    /// The node for a variable that holds `left` on one side and `right` on the other.
    pub fn pair(&mut self, graph: &mut Graph, left: NodeId, right: NodeId) -> NodeId {
        if left == right {
            self.unchanged.extend(self.earlier.contains(graph, left).then_some(left));
            return left;
        }
        *self.by_sides.entry((left, right)).or_insert_with(|| {
            let joined = graph.add(Definition::Leaf);
            graph.nodes[joined].follows_state = graph.any_follows_state(&[left, right]);
            self.made.push(Link { left, right, joined });
            joined
        })
    }

    /// Whether a node of the left state stands only for the value of the iteration before.
    pub fn is_outdated(&self, graph: &Graph, node: NodeId) -> bool {
        self.earlier.contains(graph, node) && !self.unchanged.contains(&node)
    }
}

/// What a domain sees of a join.
pub(crate) struct Join<'a, E> {
    pub left: &'a E,
    pub right: &'a E,
    /// The result, in which this domain and later ones are still top.
    pub joined: &'a E,
    pub links: &'a Links,
}

impl<E: Queries> Join<'_, E> {
    /// The new leaves between which relations are worth seeking.
    pub fn leaves(&self) -> impl Iterator<Item = Link> {
        self.links.made.iter().take(MOST_RELATED_LEAVES).copied()
    }

    /// The joined nodes that stand for `node`: itself, and the leaves that have it on their `side`.
    pub fn images(&self, graph: &Graph, node: NodeId, side: fn(&Link) -> NodeId) -> Vec<Link> {
        let itself =
            self.joined.range(graph, node).map(|_| Link { left: node, right: node, joined: node });
        self.leaves().filter(|link| side(link) == node).chain(itself).collect()
    }
}
