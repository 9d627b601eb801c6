//! Value numbering: one node for each value that the analysis of a function tells apart.
//!
//! A node means one concrete value in any one run. An expression over the same nodes is the same
//! node, so what a branch learns of it holds wherever it is computed again.

use floatproof_float::{MathLibrary, Rounding};
use floatproof_program::{Constant, IdVec, Kinds, Rules, Type, define_ids};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::algebra::facts::Facts;
use crate::operators::operator::{Application, Operator};
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;

define_ids! {
    /// A node. Its operands have lower ids.
    NodeId;
    /// A stored set; states share them.
    SetId;
}

/// An operator applied to nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expression {
    pub operator: Operator,
    pub ty: Type,
    arity: u8,
    operands: [NodeId; 3],
}

impl Expression {
    pub fn new(operator: Operator, ty: Type, given: &[NodeId]) -> Self {
        let mut operands = [NodeId(0); 3];
        operands[..given.len()].copy_from_slice(given);
        if operator.is_commutative() {
            operands[..2].sort_unstable();
        }
        Self { operator, ty, arity: given.len() as u8, operands }
    }

    pub fn operands(&self) -> &[NodeId] {
        &self.operands[..self.arity.into()]
    }
}

/// What a node stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition {
    /// The same in every state.
    Constant(SetId),
    /// A parameter, a join, or something read or returned: only its set is known.
    Leaf,
    Expression(Expression),
}

#[derive(Debug)]
pub(crate) struct Node {
    pub definition: Definition,
    /// The last propagation pass in which its set shrank.
    pub narrowed_in: u64,
    /// Whether it is computed from a variable of a recurrence. This only guides choices.
    pub follows_state: bool,
}

/// The nodes and sets of one analysis of one function.
#[derive(Debug)]
pub(crate) struct Graph {
    pub nodes: IdVec<NodeId, Node>,
    pub sets: Vec<Set>,
    expressions: FxHashMap<Expression, NodeId>,
    constants: FxHashMap<Constant, NodeId>,
    addresses: FxHashMap<ObjectId, NodeId>,
    /// The locations that have held a float where none is declared.
    pub punned: FxHashSet<(ObjectId, i64, Type)>,
    pub rounding: Rounding,
    pub library: MathLibrary,
    /// Whether inputs include the infinities and NaN.
    pub non_finite: bool,
    /// How many links a chain of order facts may have.
    pub order_depth: u8,
    /// Whether relations are sought and used that take polynomials.
    pub relational: bool,
    pub facts: Facts<NodeId>,
    /// Counts propagation passes.
    pub pass: u64,
    /// Work that has not been charged to the budget yet.
    pub steps: u64,
}

impl Graph {
    pub fn new(rules: &Rules, library: MathLibrary, order_depth: u8) -> Self {
        Self {
            nodes: IdVec::new(),
            sets: Vec::new(),
            expressions: FxHashMap::default(),
            constants: FxHashMap::default(),
            addresses: FxHashMap::default(),
            punned: FxHashSet::default(),
            rounding: rules.rounding,
            library,
            non_finite: rules.non_finite,
            order_depth,
            relational: false,
            facts: Facts::default(),
            pass: 0,
            steps: 0,
        }
    }

    pub fn store(&mut self, set: Set) -> SetId {
        self.sets.push(set);
        SetId(self.sets.len() as u32 - 1)
    }

    pub fn set(&self, id: SetId) -> &Set {
        &self.sets[id.0 as usize]
    }

    pub fn add(&mut self, definition: Definition) -> NodeId {
        let follows_state = self.relational
            && matches!(definition, Definition::Expression(it) if self.any_follows_state(it.operands()));
        self.nodes.push(Node { definition, narrowed_in: 0, follows_state })
    }

    /// The id that the next node will get.
    pub fn next_node(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    pub fn are_leaves(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().all(|&node| matches!(self.nodes[node].definition, Definition::Leaf))
    }

    pub fn any_follows_state(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().any(|&node| self.nodes[node].follows_state)
    }

    /// Takes the leaves among some nodes for variables of a recurrence.
    pub fn mark_as_state(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            self.nodes[node].follows_state |= self.are_leaves(&[node]);
        }
    }

    /// The node of a constant that is one value.
    pub fn constant(&mut self, constant: Constant) -> NodeId {
        if let Some(&node) = self.constants.get(&constant) {
            return node;
        }
        let set = self.store(constant.into());
        let node = self.add(Definition::Constant(set));
        self.constants.insert(constant, node);
        node
    }

    /// The node of the address of a local.
    pub fn address(&mut self, id: ObjectId) -> NodeId {
        if let Some(&node) = self.addresses.get(&id) {
            return node;
        }
        let set = self.store(Pointers::to(Target::Object(id)).into());
        let node = self.add(Definition::Constant(set));
        self.addresses.insert(id, node);
        node
    }

    pub fn find(&self, expression: &Expression) -> Option<NodeId> {
        self.expressions.get(expression).copied()
    }

    pub fn intern(&mut self, expression: Expression) -> NodeId {
        self.find(&expression).unwrap_or_else(|| {
            let node = self.add(Definition::Expression(expression));
            self.expressions.insert(expression, node);
            node
        })
    }

    pub fn expression(&self, node: NodeId) -> Option<&Expression> {
        match &self.nodes[node].definition {
            Definition::Expression(expression) => Some(expression),
            _ => None,
        }
    }

    pub fn application(&self, expression: &Expression, fatal: Kinds) -> Application {
        let diagonal = matches!(expression.operands(), [a, b] if a == b);
        Application {
            operator: expression.operator,
            ty: expression.ty,
            diagonal,
            rounding: self.rounding,
            library: self.library,
            fatal,
        }
    }
}
