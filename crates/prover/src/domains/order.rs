//! How two nodes compare, from facts and from the way that they were computed.
//!
//! Rounding is monotone in every mode: if the exact result is at least some float, so is the
//! rounded one. Each rule speaks only of runs in which neither node is NaN.

use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_program::{Cast, Signedness, Type};
use floatproof_range::{FloatSet, IntOp, IntSet, Piece, Relation, compare};
use smallvec::SmallVec;

use crate::env::AbstractEnv;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::forward::{possible_relations, truth};
use crate::operators::operator::Operator;
use crate::sets::set::Set;

const LESS: Relation = Relation::LESS;
const EQUAL: Relation = Relation::EQUAL;
const GREATER: Relation = Relation::GREATER;

/// How `a` compares with `c`, given how `a` does with `b` and `b` with `c`.
fn chained(first: Relation, second: Relation) -> Relation {
    let has = Relation::intersects;
    let reverses =
        has(first, LESS) && has(second, GREATER) || has(first, GREATER) && has(second, LESS);
    let equal = reverses || has(first, EQUAL) && has(second, EQUAL);
    Relation::new(has(first | second, LESS), equal, has(first | second, GREATER), true)
}

/// Rounding can make unequal values equal.
fn weakened(relation: Relation) -> Relation {
    relation | EQUAL | Relation::UNORDERED
}

fn against(set: &FloatSet, bound: Float) -> Relation {
    compare::possible(set, &FloatSet::singleton(bound))
}

pub(super) fn sign(set: &FloatSet) -> Relation {
    against(set, Float::zero(set.format(), false))
}

/// The direction in which a factor of this sign turns a relation.
fn times(relation: Relation, sign: Relation) -> Relation {
    let part = |case, relation| if sign.intersects(case) { relation } else { Relation::NONE };
    weakened(part(GREATER, relation) | part(LESS, relation.swapped()))
}

impl AbstractEnv {
    /// The ways in which two numbers of one type can compare; integers are read as signed.
    pub fn relation(&self, graph: &Graph, left: NodeId, right: NodeId, depth: u8) -> Relation {
        let Some((a, b)) = self.get(graph, left).zip(self.get(graph, right)) else {
            return Relation::ANY;
        };
        let mut possible =
            possible_relations(a, b, Signedness::Signed) & self.recalled(left, right);
        if left == right {
            return possible & (EQUAL | Relation::UNORDERED);
        }
        let is_open =
            |possible: Relation| possible.intersects(LESS) && possible.intersects(GREATER);
        if depth == 0 || !is_open(possible) {
            return possible;
        }
        for (relation, anchor) in self.anchors(graph, left) {
            possible = possible & chained(relation, self.relation(graph, anchor, right, depth - 1));
        }
        for (relation, anchor) in self.anchors(graph, right) {
            possible = possible
                & chained(self.relation(graph, left, anchor, depth - 1), relation.swapped());
        }
        match graph.expression(left).zip(graph.expression(right)) {
            Some((a, b)) if a.operator == b.operator && is_open(possible) => {
                possible & self.by_operands(graph, a, b, depth - 1).unwrap_or(Relation::ANY)
            }
            _ => possible,
        }
    }

    /// Nodes that are never NaN, and that `node` is known to be on one side of.
    fn anchors(&self, graph: &Graph, node: NodeId) -> SmallVec<[(Relation, NodeId); 4]> {
        let mut anchors: SmallVec<[_; 4]> =
            self.facts.iter().filter_map(|fact| fact.seen_from(node)).collect();
        if let Some(expression) = graph.expression(node)
            && let Some(sets) = self.operand_sets(graph, expression)
        {
            for (index, &operand) in expression.operands().iter().enumerate() {
                anchors.extend(
                    against_operand(expression.operator, &sets, index)
                        .map(|found| (found, operand)),
                );
            }
        }
        anchors.retain(|&mut (relation, anchor)| {
            let may_be_nan = matches!(self.set(graph, anchor), Set::Float(set) if set.has_nan());
            !(may_be_nan || relation.intersects(LESS) && relation.intersects(GREATER))
        });
        anchors
    }

    /// Compares two applications of one monotone operator through their operands.
    fn by_operands(
        &self,
        graph: &Graph,
        a: &Expression,
        b: &Expression,
        depth: u8,
    ) -> Option<Relation> {
        let (a_sets, b_sets) = (self.operand_sets(graph, a)?, self.operand_sets(graph, b)?);
        if a_sets[0].ty() != b_sets[0].ty() {
            return None;
        }
        let pair =
            |i: usize, j: usize| self.relation(graph, a.operands()[i], b.operands()[j], depth);
        let unsigned = || self.unsigned_relation(graph, a.operands()[0], b.operands()[0], depth);
        let signs = |i: usize, j: usize| sign(a_sets[i].float()) | sign(b_sets[j].float());
        // The operands are changed one at a time, and neither step may go the other way.
        let product = |i, j| times(pair(0, i), signs(1, j)) | times(pair(1, j), signs(0, i));
        let finite = || a_sets.iter().chain(&b_sets).all(|set| set.float().is_finite());
        Some(match a.operator {
            Operator::Float(BinaryOp::Add) => {
                weakened(pair(0, 0) | pair(1, 1)) & weakened(pair(0, 1) | pair(1, 0))
            }
            Operator::Float(BinaryOp::Sub) => weakened(pair(0, 0) | pair(1, 1).swapped()),
            Operator::Float(BinaryOp::Mul) if finite() => product(0, 1) & product(1, 0),
            Operator::Float(BinaryOp::Div) if finite() && signs(1, 1) == GREATER => {
                weakened(pair(0, 0)) | times(pair(1, 1).swapped(), signs(0, 0))
            }
            Operator::Negate => pair(0, 0).swapped(),
            Operator::Cast(Cast::Extend(Signedness::Signed)) => pair(0, 0),
            Operator::Cast(Cast::Extend(Signedness::Unsigned)) => unsigned(),
            Operator::Cast(Cast::IntToFloat(Signedness::Unsigned)) => weakened(unsigned()),
            Operator::Cast(Cast::FloatToFloat | Cast::IntToFloat(Signedness::Signed))
            | Operator::Math(MathFunction::Sqrt | MathFunction::Floor | MathFunction::Ceil) => {
                weakened(pair(0, 0))
            }
            _ => return None,
        })
    }

    /// How two integers compare as unsigned. Facts read them as signed, so where that differs
    /// only the outcomes of their comparisons tell.
    fn unsigned_relation(&self, graph: &Graph, left: NodeId, right: NodeId, depth: u8) -> Relation {
        if self.signs_agree(graph, left, right) {
            return self.relation(graph, left, right, depth);
        }
        let tested = |wanted: Relation, operands: [NodeId; 2]| {
            let test = Expression::new(
                Operator::Compare(wanted, Signedness::Unsigned),
                Type::BOOL,
                &operands,
            );
            let truth =
                graph.find(&test).and_then(|node| self.get(graph, node)?.int().as_singleton());
            truth.map_or(Relation::ANY, |truth| if truth == 0 { !wanted } else { wanted })
        };
        [LESS, LESS | EQUAL].into_iter().fold(Relation::ANY, |possible, wanted| {
            possible & tested(wanted, [left, right]) & tested(wanted, [right, left]).swapped()
        })
    }

    /// Removes from the `results` of an expression what the relations of its operands rule out.
    pub fn sharpen(&self, graph: &Graph, expression: &Expression, results: &mut Set, depth: u8) {
        let &[left, right] = expression.operands() else { return };
        match (expression.operator, &mut *results) {
            (Operator::Compare(wanted, sign), Set::Int(set)) if set.as_singleton().is_none() => {
                let is_number = self.set(graph, left).ty() != Type::Pointer;
                if is_number && (sign == Signedness::Signed || self.signs_agree(graph, left, right))
                {
                    *set = set.meet(&truth(wanted, self.relation(graph, left, right, depth)));
                }
            }
            (Operator::Float(BinaryOp::Sub), Set::Float(set)) if set.has_zero() => {
                *set = difference(set, self.relation(graph, left, right, depth));
            }
            (Operator::Float(BinaryOp::Div), Set::Float(set)) => {
                *set = quotient(set, self.magnitudes(graph, left, right, depth));
                if let Some(bounds) = self.scaled_fraction(graph, left, right, depth) {
                    *set = set.meet(&bounds);
                }
            }
            (Operator::Float(BinaryOp::Mul), Set::Float(set))
                if self.is_fraction(graph, left, right, depth)
                    || self.is_fraction(graph, right, left, depth) =>
            {
                *set = quotient(set, LESS);
            }
            (Operator::Int(IntOp::Sub), Set::Int(set)) if set.contains(0) => {
                let relation = self.relation(graph, left, right, depth);
                let wraps = self
                    .set(graph, left)
                    .int()
                    .binary(IntOp::Sub, self.set(graph, right).int())
                    .may_overflow;
                let relation =
                    if wraps && relation != EQUAL { relation | LESS | GREATER } else { relation };
                *set = set.narrow_comparison(relation, &IntSet::singleton(set.width(), 0), true).0;
            }
            _ => {}
        }
        if let (Operator::Float(op @ (BinaryOp::Add | BinaryOp::Sub)), Set::Float(set), 1..) =
            (expression.operator, results, depth)
            && let Some(bounds) = self.linear_bounds(graph, left, op, right)
        {
            *set = set.meet(&bounds);
        }
    }
}

/// With gradual underflow a difference has the sign of the comparison, and is zero only for equals.
fn difference(results: &FloatSet, relation: Relation) -> FloatSet {
    let cases = [
        (LESS, [Piece::NegativeInfinity, Piece::Negative]),
        (EQUAL, [Piece::NegativeZero, Piece::PositiveZero]),
        (GREATER, [Piece::Positive, Piece::PositiveInfinity]),
    ];
    let excluded = cases.iter().filter(|(case, _)| !relation.intersects(*case));
    excluded.fold(*results, |set, (_, pieces)| set.without(pieces))
}

/// A quotient lies on the side of 1 on which its operands' magnitudes lie of each other.
fn quotient(results: &FloatSet, magnitudes: Relation) -> FloatSet {
    let one = FloatSet::singleton(Float::one(results.format()));
    let allowed = compare::narrow_left(weakened(magnitudes), &results.abs(), &one);
    results.meet(&allowed.symmetric())
}

/// How a result compares with its operand at `index`.
fn against_operand(operator: Operator, sets: &[&Set], index: usize) -> Option<Relation> {
    let other = || sets[1 - index];
    let one = || Float::one(other().float().format());
    Some(match (operator, index) {
        (Operator::Float(BinaryOp::Add), _) => weakened(sign(other().float())),
        (Operator::Float(BinaryOp::Sub), 0) => weakened(sign(other().float()).swapped()),
        (Operator::Float(BinaryOp::Mul), _) => {
            times(against(other().float(), one()), sign(sets[index].float()))
        }
        (Operator::Float(BinaryOp::Div), 0) if sign(other().float()) == GREATER => {
            times(against(other().float(), one()).swapped(), sign(sets[0].float()))
        }
        (Operator::Math(MathFunction::Fabs | MathFunction::Fmax | MathFunction::Ceil), _) => {
            weakened(GREATER)
        }
        (Operator::Math(MathFunction::Fmin | MathFunction::Floor), _) => weakened(LESS),
        (Operator::Int(op @ IntOp::Add), _) | (Operator::Int(op @ IntOp::Sub), 0)
            if !sets[0].int().binary(op, sets[1].int()).may_overflow =>
        {
            let sign = other().int().compare(&IntSet::singleton(other().int().width(), 0), true);
            if op == IntOp::Add { sign } else { sign.swapped() }
        }
        _ => return None,
    })
}
