//! What an abstract domain is.

use floatproof_range::Relation;

use crate::domains::correspondence::Join;
use crate::domains::queries::{LinearForm, Neighbours, Queries};
use crate::graph::{Expression, Graph, NodeId};
use crate::sets::set::Set;
use crate::sets::widen::Widening;

/// No run takes the paths in question.
#[derive(Debug)]
pub(crate) struct Infeasible;

/// The ranges of an environment while a propagation narrows them.
pub(crate) trait Narrowing {
    /// The range of a node that is in use.
    fn set(&self, node: NodeId) -> &Set;
    /// Whether the range of a node has shrunk in this pass.
    fn was_narrowed(&self, node: NodeId) -> bool;
    /// Keeps the runs in which `node` lies in `set`.
    fn narrow(&mut self, node: NodeId, set: &Set) -> Result<(), Infeasible>;
    fn charge(&mut self, steps: u64);
}

/// Constraints on nodes, all of which hold in some runs. The default has none, and so is top.
///
/// A node has one value in a run, so no assignment ever makes a constraint false. Each method is
/// given the whole environment as `env`; where it changes `self`, this domain is top in `env`.
///
/// Every default is sound. A domain that only draws conclusions from the graph is a unit struct.
/// One that stores constraints does not compile without inclusion, renaming and printing.
pub(crate) trait Domain: Clone + std::fmt::Debug + Default {
    // The lattice.

    /// Whether each constraint, said of the `image` of its nodes, follows from `env`, of which
    /// `other` is part. Loops end on this, so `true` must be certain.
    fn includes(
        &self,
        _other: &Self,
        _graph: &Graph,
        _env: &impl Queries,
        _image: &impl Fn(NodeId) -> NodeId,
    ) -> bool {
        const { assert!(size_of::<Self>() == 0, "a domain with constraints must compare them") };
        true
    }

    /// Constraints on the joined nodes that hold on the left, of which `self` is part, and on the
    /// right.
    fn join(&self, _right: &Self, _graph: &mut Graph, _join: &Join<impl Queries>) -> Self {
        Self::default()
    }

    /// As [`Domain::join`], but repeating it must soon give a result that includes the right side.
    fn widen(
        &self,
        _right: &Self,
        _graph: &mut Graph,
        _join: &Join<impl Queries>,
        _widening: Widening,
    ) -> Self {
        Self::default()
    }

    /// Replaces each node by its `image`, and drops the constraints on those that have none. No
    /// two nodes have the same image.
    fn rename(&mut self, _image: &impl Fn(NodeId) -> Option<NodeId>) {
        const { assert!(size_of::<Self>() == 0, "a domain with constraints must rename them") };
    }

    /// The constraints on the nodes that have a `name`, for a person to read.
    fn describe(&self, _graph: &Graph, _name: &impl Fn(NodeId) -> Option<String>) -> Vec<String> {
        const { assert!(size_of::<Self>() == 0, "a domain with constraints must print them") };
        Vec::new()
    }

    // The transfer functions.

    /// Removes impossible values from the `results` of an expression. At `depth` 0 this is called
    /// very often, and must be quick.
    fn refine(
        &self,
        _graph: &Graph,
        _env: &impl Queries,
        _expression: &Expression,
        _results: &mut Set,
        _depth: u8,
    ) {
    }

    /// Takes in that `node`, whose range is in `env` by now, has just been computed.
    fn assign(&mut self, _graph: &Graph, _env: &impl Queries, _node: NodeId) {}

    /// Takes in the outcome of a test; integers are read as signed.
    fn assume(
        &mut self,
        _graph: &Graph,
        _env: &impl Queries,
        _left: NodeId,
        _relation: Relation,
        _right: NodeId,
    ) {
    }

    /// Narrows ranges by the constraints on the nodes whose range has just shrunk.
    fn propagate(&self, _ranges: &mut impl Narrowing) -> Result<(), Infeasible> {
        Ok(())
    }

    /// Visits each node of each constraint. A refutation keeps these, and may split on them.
    fn visit_related(&self, _visit: &mut impl FnMut(NodeId)) {}

    // This domain's part of the answers to `Queries`.

    /// Removes impossible cases from what earlier domains have left `possible`.
    fn order(
        &self,
        _graph: &Graph,
        _env: &impl Queries,
        _nodes: [NodeId; 2],
        _depth: u8,
        possible: Relation,
    ) -> Relation {
        possible
    }

    /// Adds to those `found` by earlier domains.
    fn neighbours(
        &self,
        _graph: &Graph,
        _env: &impl Queries,
        _node: NodeId,
        _found: &mut Neighbours,
    ) {
    }

    /// The first domain that has an answer gives it.
    fn linear_form(
        &self,
        _graph: &Graph,
        _env: &impl Queries,
        _node: NodeId,
    ) -> Option<LinearForm> {
        None
    }
}
