//! What is known of the nodes on some paths: a set for each, and order facts between them.

pub mod propagate;
pub mod refute;

use floatproof_program::{Constant, Kinds, Signedness};
use floatproof_range::Relation;
use smallvec::SmallVec;

use crate::domains::domain::Infeasible;
use crate::graph::{Definition, Expression, Graph, NodeId, SetId};
use crate::operators::forward::possible_relations;
use crate::operators::operator::{Effect, Operator};
use crate::sets::set::Set;

/// The oldest facts are forgotten beyond this many.
const MOST_FACTS: usize = 40;

/// How two nodes compare; integers are read as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub left: NodeId,
    pub relation: Relation,
    pub right: NodeId,
}

/// Constraints that all hold. Forgetting any of them is sound.
#[derive(Clone, Debug, Default)]
pub(crate) struct AbstractEnv {
    /// By rising node; constants are left out.
    pub sets: Vec<(NodeId, SetId)>,
    pub facts: Vec<Fact>,
}

impl AbstractEnv {
    pub fn position(&self, node: NodeId) -> Result<usize, usize> {
        self.sets.binary_search_by_key(&node, |&(known, _)| known)
    }

    /// The set of a node, unless it was forgotten.
    pub fn get<'g>(&self, graph: &'g Graph, node: NodeId) -> Option<&'g Set> {
        match graph.nodes[node].definition {
            Definition::Constant(set) => Some(graph.set(set)),
            _ => self.position(node).ok().map(|index| graph.set(self.sets[index].1)),
        }
    }

    /// The set of a node that a variable or a cell holds.
    pub fn set<'g>(&self, graph: &'g Graph, node: NodeId) -> &'g Set {
        self.get(graph, node).expect("nodes in use are never forgotten")
    }

    pub fn operand_sets<'g>(
        &self,
        graph: &'g Graph,
        expression: &Expression,
    ) -> Option<SmallVec<[&'g Set; 3]>> {
        expression.operands().iter().map(|&operand| self.get(graph, operand)).collect()
    }

    pub fn put(&mut self, graph: &mut Graph, node: NodeId, set: Set) {
        let set = graph.store(set);
        match self.position(node) {
            Ok(index) => self.sets[index].1 = set,
            Err(index) => self.sets.insert(index, (node, set)),
        }
    }

    /// A new value of which only the set is known.
    pub fn leaf(&mut self, graph: &mut Graph, set: Set) -> NodeId {
        if let Some(constant) = set.as_number() {
            return graph.constant(constant);
        }
        let node = graph.add(Definition::Leaf);
        self.put(graph, node, set);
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
            self.sharpen(graph, &expression, &mut effect.all, graph.order_depth);
            if let Some(known) = graph.find(&expression).and_then(|node| self.get(graph, node)) {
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
        self.put(graph, node, effect.all.clone());
        Ok((node, effect))
    }

    /// Notes how two nodes compare, unless their sets already say so.
    pub fn learn(&mut self, graph: &Graph, left: NodeId, relation: Relation, right: NodeId) {
        let Some((a, b)) = self.get(graph, left).zip(self.get(graph, right)) else { return };
        let possible = possible_relations(a, b, Signedness::Signed) & self.recalled(left, right);
        if left != right && !matches!(a, Set::Pointer(_)) && possible.intersects(!relation) {
            self.facts.retain(|fact| fact.about(left, right).is_none());
            if self.facts.len() == MOST_FACTS {
                self.facts.remove(0);
            }
            self.facts.push(Fact { left, relation: relation & possible, right });
        }
    }

    /// Notes what a comparison with a known outcome says of its operands.
    pub fn learn_from(&mut self, graph: &Graph, comparison: &Expression, truth: bool) {
        let (Operator::Compare(wanted, sign), &[left, right]) =
            (comparison.operator, comparison.operands())
        else {
            return;
        };
        if sign == Signedness::Signed || self.signs_agree(graph, left, right) {
            self.learn(graph, left, if truth { wanted } else { !wanted }, right);
        }
    }

    /// Whether two integers compare alike as signed and as unsigned.
    pub fn signs_agree(&self, graph: &Graph, left: NodeId, right: NodeId) -> bool {
        [left, right].into_iter().all(|node| {
            matches!(self.get(graph, node), Some(Set::Int(set)) if set.signed_bounds().is_some_and(|(low, _)| low >= 0))
        })
    }

    /// What a single fact says of two nodes.
    pub fn recalled(&self, left: NodeId, right: NodeId) -> Relation {
        self.facts.iter().find_map(|fact| fact.about(left, right)).unwrap_or(Relation::ANY)
    }

    /// Forgets every node that `keep` rejects.
    pub fn retain(&mut self, graph: &Graph, mut keep: impl FnMut(usize, NodeId) -> bool) {
        let mut indices = 0..;
        self.sets.retain(|&(node, _)| indices.next().is_some_and(|index| keep(index, node)));
        let mut facts = std::mem::take(&mut self.facts);
        facts.retain(|fact| self.get(graph, fact.left).and(self.get(graph, fact.right)).is_some());
        self.facts = facts;
    }
}

impl Fact {
    pub fn about(&self, left: NodeId, right: NodeId) -> Option<Relation> {
        self.seen_from(left).and_then(|(relation, other)| (other == right).then_some(relation))
    }

    /// How `node` compares with the other node of this fact.
    pub fn seen_from(&self, node: NodeId) -> Option<(Relation, NodeId)> {
        if self.left == node {
            Some((self.relation, self.right))
        } else {
            (self.right == node).then(|| (self.relation.swapped(), self.left))
        }
    }
}
