//! The abstract environment at work: new nodes, propagation, and refuting alarms.

pub mod propagate;
pub mod refute;

use floatproof_program::{Constant, Kinds};

use crate::domains::AbstractEnv;
use crate::domains::domain::Infeasible;
use crate::domains::queries::Queries;
use crate::graph::{Definition, Expression, Graph, NodeId};
use crate::operators::operator::Effect;
use crate::sets::set::Set;

impl AbstractEnv {
    /// The set of a node that a variable or a cell holds.
    pub fn set<'g>(&self, graph: &'g Graph, node: NodeId) -> &'g Set {
        Queries::set(self, graph, node)
    }

    /// How many nodes it knows, constants aside.
    pub fn size(&self) -> usize {
        self.ranges.entries().len()
    }

    /// A new value of which only the set is known.
    pub fn leaf(&mut self, graph: &mut Graph, set: Set) -> NodeId {
        if let Some(constant) = set.as_number() {
            return graph.constant(constant);
        }
        let node = graph.add(Definition::Leaf);
        self.ranges.put(graph, node, set);
        node
    }

    /// The node of a constant of the program; each use of an undefined one is a new value.
    pub fn constant(&mut self, graph: &mut Graph, constant: Constant) -> NodeId {
        match constant {
            Constant::Undefined(_) => self.leaf(graph, constant.into()),
            _ => graph.constant(constant),
        }
    }

    /// The node of an expression over nodes in use, and what computing it can do.
    pub fn compute(
        &mut self,
        graph: &mut Graph,
        expression: Expression,
        fatal: Kinds,
    ) -> Result<(NodeId, Effect), Infeasible> {
        graph.steps += 2;
        let operands =
            self.operand_sets(graph, &expression).expect("nodes in use are never forgotten");
        let mut effect = graph.application(&expression, fatal).forward(&operands);
        drop(operands);
        if effect.all.as_number().is_none() {
            self.refine(graph, &expression, &mut effect.all, graph.order_depth);
            if let Some(known) = graph.find(&expression).and_then(|node| self.range(graph, node)) {
                effect.all = known.meet(&effect.all);
            }
        }
        if effect.all.is_empty() {
            return Err(Infeasible);
        }
        if let Some(constant) = effect.all.as_number() {
            return Ok((graph.constant(constant), effect));
        }
        let node = graph.intern(expression);
        self.ranges.put(graph, node, effect.all.clone());
        self.assign(graph, node);
        Ok((node, effect))
    }

    /// Forgets every node that `keep` rejects, other than constants.
    pub fn retain(&mut self, graph: &Graph, keep: impl Fn(NodeId) -> bool) {
        let is_constant = |node| matches!(graph.nodes[node].definition, Definition::Constant(_));
        self.rename(&|node| (keep(node) || is_constant(node)).then_some(node));
    }
}
