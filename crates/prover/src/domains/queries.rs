//! The questions that domains ask each other. They exchange nothing in any other way.
//!
//! Each answer holds in every run that the environment stands for, and may be vaguer than the truth.

use floatproof_range::{Interval, Relation};
use smallvec::SmallVec;

use crate::graph::{Expression, Graph, NodeId};
use crate::sets::set::Set;

/// Other nodes, none of which is NaN, each with how some node compares with it.
pub(crate) type Neighbours = SmallVec<[(Relation, NodeId); 4]>;

/// A node as a weighted sum of finite nodes, plus an error. It is an identity over the reals, for
/// some member of each interval, in the runs in which the node is finite.
pub(crate) struct LinearForm {
    pub terms: SmallVec<[(Interval, NodeId); 2]>,
    pub error: Interval,
}

/// What all the domains of one abstract environment know together.
pub(crate) trait Queries {
    /// The values of a node, unless it was forgotten.
    fn range<'g>(&self, graph: &'g Graph, node: NodeId) -> Option<&'g Set>;

    /// The ways in which two numbers of one type can compare; integers are read as signed. A chain
    /// of reasoning may have `depth` links.
    fn order(&self, graph: &Graph, left: NodeId, right: NodeId, depth: u8) -> Relation;

    /// The nodes that `node` is known to be on one side of, without any chain of reasoning.
    fn neighbours(&self, graph: &Graph, node: NodeId) -> Neighbours;

    /// A node in terms of older ones.
    fn linear_form(&self, graph: &Graph, node: NodeId) -> Option<LinearForm>;

    /// The range of a node that is in use.
    fn set<'g>(&self, graph: &'g Graph, node: NodeId) -> &'g Set {
        self.range(graph, node).expect("nodes in use are never forgotten")
    }

    /// The range of a node as real numbers; `None` if it may be an infinity, NaN or an address.
    fn interval(&self, graph: &Graph, node: NodeId) -> Option<Interval> {
        match self.range(graph, node)? {
            Set::Float(set) => Interval::of_floats(set),
            Set::Int(set) => Interval::of_integers(set),
            Set::Pointer(_) => None,
        }
    }

    fn operand_sets<'g>(
        &self,
        graph: &'g Graph,
        expression: &Expression,
    ) -> Option<SmallVec<[&'g Set; 3]>> {
        expression.operands().iter().map(|&operand| self.range(graph, operand)).collect()
    }
}
