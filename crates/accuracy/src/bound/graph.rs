//! The expressions that the paths of one entry compute.
//!
//! A node has two values: the *computed* one, with every rounding, and the *exact* one, with none.

use floatproof_float::{Float, Format, MathFunction, Rounding};
use floatproof_program::{IdVec, define_ids};
use floatproof_range::Interval;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::functions;
use super::intervals::{product, quotient, square};
use crate::calculus::is_step;

define_ids! {
    /// An expression.
    NodeId;
    /// A number that both runs are given.
    VariableId;
}

/// An operation on reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Variable(VariableId),
    /// A finite constant.
    Float(Float),
    Integer(i128),
    Identity,
    Negate,
    Add,
    Mul,
    Div,
    Function(MathFunction),
}

/// What the computed run does to the result of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounder {
    None,
    /// It rounds it correctly.
    Correct(Format),
    /// It may move it as far as a rounding does. That stands for a product that may be fused.
    Loose(Format),
    /// It takes what the math library gives, within so many floats of the correctly rounded result.
    Library(Format, u32),
    /// It may flush it to zero if it is tiny.
    Flush(Format),
}

/// The numbers that the computed value of a node is among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lattice {
    /// So is its exact value.
    Integers,
    Floats(Format),
    Reals,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub operator: Operator,
    pub operands: SmallVec<[NodeId; 2]>,
    pub rounder: Rounder,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub expression: Expression,
    pub lattice: Lattice,
    /// Whether nothing in it rounds, so that its two values are equal.
    pub is_exact: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub lattice: Lattice,
    pub range: Interval,
    /// Its index among the entry's parameters, if it is the whole of one.
    pub parameter: Option<usize>,
}

/// Operands come before the nodes that use them.
#[derive(Default)]
pub struct Graph {
    pub nodes: IdVec<NodeId, Node>,
    pub variables: IdVec<VariableId, Variable>,
    known: FxHashMap<Expression, NodeId>,
}

impl Graph {
    /// The node of an expression. Equal ones share a node, and so a rounding error, unless the build
    /// or the library may treat them differently.
    pub fn node(&mut self, mut expression: Expression) -> NodeId {
        if matches!(expression.operator, Operator::Add | Operator::Mul) {
            expression.operands.sort_unstable();
        }
        let is_repeatable = matches!(expression.rounder, Rounder::None | Rounder::Correct(_));
        if let Some(&known) = self.known.get(&expression) {
            return known;
        }
        let are_exact = expression.operands.iter().all(|&it| self.nodes[it].is_exact);
        let is_exact = are_exact && expression.rounder == Rounder::None;
        let lattice = self.lattice(&expression);
        let id = self.nodes.push(Node { expression: expression.clone(), lattice, is_exact });
        if is_repeatable {
            self.known.insert(expression, id);
        }
        id
    }

    fn lattice(&self, Expression { operator, operands, rounder }: &Expression) -> Lattice {
        use MathFunction::{Fabs, Fmax, Fmin};
        let mut lattices = operands.iter().map(|&it| self.nodes[it].lattice);
        let shared = lattices.next().filter(|&first| lattices.all(|it| it == first));
        match (*rounder, *operator) {
            (Rounder::Correct(format) | Rounder::Library(format, _), _) => Lattice::Floats(format),
            (Rounder::Loose(_), _) => Lattice::Reals,
            (_, Operator::Variable(id)) => self.variables[id].lattice,
            (_, Operator::Float(value)) => Lattice::Floats(value.format()),
            (_, Operator::Integer(_)) => Lattice::Integers,
            (_, Operator::Function(function)) if is_step(function) => Lattice::Integers,
            (_, Operator::Identity | Operator::Negate | Operator::Function(Fabs | Fmin | Fmax)) => {
                shared.unwrap_or(Lattice::Reals)
            }
            (_, Operator::Add | Operator::Mul) if shared == Some(Lattice::Integers) => {
                Lattice::Integers
            }
            _ => Lattice::Reals,
        }
    }
}

impl Operator {
    /// Holds its results on reals; `None` if it has none. The range of a variable is `a`, and
    /// `is_square` says that both operands are the same number.
    pub fn range(self, a: Interval, b: Interval, is_square: bool) -> Option<Interval> {
        let enclosing = |round: &dyn Fn(Rounding) -> Float| {
            let [low, high] = [Rounding::TowardNegative, Rounding::TowardPositive].map(round);
            Interval::new(low.to_f64(), high.to_f64())
        };
        Some(match self {
            Operator::Variable(_) | Operator::Identity => a,
            Operator::Float(value) => enclosing(&|way| value.convert(Format::BINARY64, way).0),
            Operator::Integer(value) => {
                enclosing(&|way| Float::from_i128(Format::BINARY64, value, way).0)
            }
            Operator::Negate => -a,
            Operator::Add => a + b,
            Operator::Mul if is_square => square(a),
            Operator::Mul => product(a, b),
            Operator::Div if b == Interval::ZERO => return None,
            Operator::Div => quotient(a, b),
            Operator::Function(function) => functions::range(function, a, b)?,
        })
    }

    /// Whether [`Operator::operand`] can narrow its operand.
    pub fn is_invertible(self) -> bool {
        matches!(
            self,
            Operator::Negate | Operator::Identity | Operator::Function(MathFunction::Fabs)
        )
    }

    /// The members of `operand` that give one of `result`.
    pub fn operand(self, result: Interval, operand: Interval) -> Option<Interval> {
        match self {
            Operator::Negate => operand.meet(-result),
            Operator::Identity => operand.meet(result),
            _ => match (operand.meet(-result), operand.meet(result)) {
                (Some(a), Some(b)) => Some(super::intervals::hull(a, b)),
                (a, b) => a.or(b),
            },
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Operator::Float(_) | Operator::Integer(_))
    }
}
