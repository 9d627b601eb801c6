//! The domain of order facts: how two nodes compare, from tests and from the way that they were
//! computed. The rules for floats, and why they are sound, are in [`monotone`].

use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::{Cast, Signedness, Type};
use floatproof_range::monotone::{self, chained, is_open, rounded};
use floatproof_range::{IntOp, IntSet, Relation};

use crate::domains::correspondence::{Join, Link};
use crate::domains::domain::{Domain, Infeasible, Narrowing};
use crate::domains::queries::{Neighbours, Queries};
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::backward::related;
use crate::operators::forward::{possible_relations, signs_agree, truth};
use crate::operators::operator::Operator;
use crate::sets::set::Set;
use crate::sets::widen::Widening;

/// The oldest facts are forgotten beyond this many.
const MOST_FACTS: usize = 40;

const LESS: Relation = Relation::LESS;
const EQUAL: Relation = Relation::EQUAL;
const GREATER: Relation = Relation::GREATER;

/// How two nodes compare; integers are read as signed.
#[derive(Clone, Copy, Debug)]
struct Fact {
    left: NodeId,
    relation: Relation,
    right: NodeId,
}

impl Fact {
    fn about(&self, left: NodeId, right: NodeId) -> Option<Relation> {
        self.seen_from(left).and_then(|(relation, other)| (other == right).then_some(relation))
    }

    /// How `node` compares with the other node of this fact.
    fn seen_from(&self, node: NodeId) -> Option<(Relation, NodeId)> {
        if self.left == node {
            Some((self.relation, self.right))
        } else {
            (self.right == node).then(|| (self.relation.swapped(), self.left))
        }
    }
}

/// The oldest fact comes first.
#[derive(Clone, Debug, Default)]
pub(crate) struct OrderDomain(Vec<Fact>);

impl OrderDomain {
    /// What a single fact says of two nodes.
    fn stored(&self, left: NodeId, right: NodeId) -> Relation {
        self.0.iter().find_map(|fact| fact.about(left, right)).unwrap_or(Relation::ANY)
    }

    /// Relates the joined nodes that stand for the two of each fact of one `side`.
    fn carry_over(
        &mut self,
        facts: &Self,
        side: fn(&Link) -> NodeId,
        graph: &mut Graph,
        join: &Join<impl Queries>,
    ) {
        for fact in &facts.0 {
            for a in join.images(graph, fact.left, side) {
                for b in join.images(graph, fact.right, side) {
                    self.relate(a, b, graph, join);
                }
            }
        }
    }

    /// Two joined nodes compare as their left nodes do, or as their right nodes do.
    fn relate(&mut self, a: Link, b: Link, graph: &mut Graph, join: &Join<impl Queries>) {
        let [first, second] = [a, b].map(|link| join.joined.set(graph, link.joined));
        if a.joined == b.joined
            || matches!(first, Set::Pointer(_))
            || self.stored(a.joined, b.joined) != Relation::ANY
        {
            return;
        }
        let possible = possible_relations(first, second, Signedness::Signed);
        let depth = graph.order_depth.min(1);
        graph.steps += 2;
        let relation = join.left.order(graph, a.left, b.left, depth);
        if possible.intersects(!relation) {
            let relation = relation | join.right.order(graph, a.right, b.right, depth);
            self.assume(graph, join.joined, a.joined, relation, b.joined);
        }
    }
}

impl Domain for OrderDomain {
    fn includes(
        &self,
        _: &Self,
        graph: &Graph,
        env: &impl Queries,
        image: &impl Fn(NodeId) -> NodeId,
    ) -> bool {
        self.0.iter().all(|fact| {
            let found = env.order(graph, image(fact.left), image(fact.right), graph.order_depth);
            !found.intersects(!fact.relation)
        })
    }

    fn join(&self, right: &Self, graph: &mut Graph, join: &Join<impl Queries>) -> Self {
        let mut joined = Self::default();
        joined.carry_over(self, |link| link.left, graph, join);
        joined.carry_over(right, |link| link.right, graph, join);
        // Nodes that are one and the same on one side may be ordered on the other.
        for link in join.leaves() {
            let equals = [
                join.images(graph, link.left, |link| link.left),
                join.images(graph, link.right, |link| link.right),
            ];
            equals.into_iter().flatten().for_each(|other| joined.relate(link, other, graph, join));
        }
        joined
    }

    /// Facts are only weakened or dropped, which cannot go on for long.
    fn widen(&self, _: &Self, graph: &mut Graph, join: &Join<impl Queries>, _: Widening) -> Self {
        let mut widened = Self::default();
        widened.carry_over(self, |link| link.left, graph, join);
        widened
    }

    fn rename(&mut self, image: &impl Fn(NodeId) -> Option<NodeId>) {
        self.0.retain_mut(|fact| {
            let renamed = image(fact.left).zip(image(fact.right));
            renamed.map(|nodes| (fact.left, fact.right) = nodes).is_some()
        });
    }

    fn describe(&self, _: &Graph, name: &impl Fn(NodeId) -> Option<String>) -> Vec<String> {
        let describe = |fact: &Fact| {
            let (left, right) = (name(fact.left)?, name(fact.right)?);
            let nan = fact.relation.intersects(Relation::UNORDERED);
            let symbol = match [LESS, EQUAL, GREATER].map(|case| fact.relation.intersects(case)) {
                [false, false, false] => return Some(format!("{left} or {right} is nan")),
                [true, true, true] => return Some(format!("neither {left} nor {right} is nan")),
                [true, false, false] => "<",
                [true, true, false] => "<=",
                [false, true, false] => "==",
                [true, false, true] => "!=",
                [false, true, true] => ">=",
                [false, false, true] => ">",
            };
            Some(format!("{left} {symbol} {right}{}", if nan { " unless one is nan" } else { "" }))
        };
        self.0.iter().filter_map(describe).collect()
    }

    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let &[left, right] = expression.operands() else { return };
        let order = || env.order(graph, left, right, depth);
        let sets = || [left, right].map(|node| env.set(graph, node));
        match (expression.operator, results) {
            (Operator::Compare(wanted, sign), Set::Int(set)) if set.as_singleton().is_none() => {
                let [a, b] = sets();
                if a.ty() != Type::Pointer && (sign == Signedness::Signed || signs_agree(a, b)) {
                    *set = set.meet(&truth(wanted, order()));
                }
            }
            (Operator::Float(BinaryOp::Sub), Set::Float(set)) if set.has_zero() => {
                *set = monotone::differences(set, order());
            }
            (Operator::Int(IntOp::Sub), Set::Int(set)) if set.contains(0) => {
                let (relation, [a, b]) = (order(), sets());
                let wraps = a.int().binary(IntOp::Sub, b.int()).may_overflow;
                let relation =
                    if wraps && relation != EQUAL { relation | LESS | GREATER } else { relation };
                *set = set.narrow_comparison(relation, &IntSet::singleton(set.width(), 0), true).0;
            }
            _ => {}
        }
    }

    /// Stores a fact, unless the ranges already say as much.
    fn assume(
        &mut self,
        graph: &Graph,
        env: &impl Queries,
        left: NodeId,
        relation: Relation,
        right: NodeId,
    ) {
        let Some((a, b)) = env.range(graph, left).zip(env.range(graph, right)) else { return };
        let possible = possible_relations(a, b, Signedness::Signed) & self.stored(left, right);
        if left != right && !matches!(a, Set::Pointer(_)) && possible.intersects(!relation) {
            self.0.retain(|fact| fact.about(left, right).is_none());
            if self.0.len() == MOST_FACTS {
                self.0.remove(0);
            }
            self.0.push(Fact { left, relation: relation & possible, right });
        }
    }

    fn propagate(&self, ranges: &mut impl Narrowing) -> Result<(), Infeasible> {
        for &Fact { left, relation, right } in &self.0 {
            if ranges.was_narrowed(left) || ranges.was_narrowed(right) {
                ranges.charge(1);
                let sets =
                    related(ranges.set(left), relation, ranges.set(right), Signedness::Signed);
                ranges.narrow(left, &sets[0])?;
                ranges.narrow(right, &sets[1])?;
            }
        }
        Ok(())
    }

    fn visit_related(&self, visit: &mut impl FnMut(NodeId)) {
        self.0.iter().flat_map(|fact| [fact.left, fact.right]).for_each(visit);
    }

    fn order(
        &self,
        graph: &Graph,
        env: &impl Queries,
        [left, right]: [NodeId; 2],
        depth: u8,
        mut possible: Relation,
    ) -> Relation {
        possible = possible & self.stored(left, right);
        if left == right {
            return possible & (EQUAL | Relation::UNORDERED);
        }
        let is_known = |node| env.range(graph, node).is_some();
        if depth == 0 || !is_open(possible) || !is_known(left) || !is_known(right) {
            return possible;
        }
        for (relation, middle) in env.neighbours(graph, left) {
            possible = possible & chained(relation, env.order(graph, middle, right, depth - 1));
        }
        for (relation, middle) in env.neighbours(graph, right) {
            possible =
                possible & chained(env.order(graph, left, middle, depth - 1), relation.swapped());
        }
        match graph.expression(left).zip(graph.expression(right)) {
            Some((a, b)) if a.operator == b.operator && is_open(possible) => {
                possible & by_operands(graph, env, a, b, depth - 1).unwrap_or(Relation::ANY)
            }
            _ => possible,
        }
    }

    fn neighbours(&self, graph: &Graph, env: &impl Queries, node: NodeId, found: &mut Neighbours) {
        let is_bound = |&(relation, other): &(Relation, NodeId)| {
            !is_open(relation) && !matches!(env.set(graph, other), Set::Float(set) if set.has_nan())
        };
        found.extend(self.0.iter().filter_map(|fact| fact.seen_from(node)).filter(is_bound));
        if let Some(expression) = graph.expression(node)
            && let Some(sets) = env.operand_sets(graph, expression)
        {
            let operands =
                expression.operands().iter().enumerate().filter_map(|(index, &operand)| {
                    Some((against_operand(expression.operator, &sets, index)?, operand))
                });
            found.extend(operands.filter(is_bound));
        }
    }
}

/// Compares two applications of one monotone operator through their operands.
fn by_operands(
    graph: &Graph,
    env: &impl Queries,
    a: &Expression,
    b: &Expression,
    depth: u8,
) -> Option<Relation> {
    let (a_sets, b_sets) = (env.operand_sets(graph, a)?, env.operand_sets(graph, b)?);
    if a_sets[0].ty() != b_sets[0].ty() {
        return None;
    }
    let pair = |i: usize, j: usize| env.order(graph, a.operands()[i], b.operands()[j], depth);
    let unsigned = || unsigned_order(graph, env, a.operands()[0], b.operands()[0], depth);
    // The operands of `a` are changed one at a time, into those of `b` at `i` and `j`.
    let by_slopes = |op, i: usize, j: usize| {
        let [first, second] =
            monotone::slopes(op, a_sets[1].float(), b_sets[i].float(), b_sets[j].float())?;
        let step = monotone::along(pair(0, i), first);
        (!is_open(step)).then(|| step | monotone::along(pair(1, j), second))
    };
    Some(match a.operator {
        Operator::Float(op) if a.operator.is_commutative() => {
            by_slopes(op, 0, 1).unwrap_or(Relation::ANY)
                & by_slopes(op, 1, 0).unwrap_or(Relation::ANY)
        }
        Operator::Float(op) => by_slopes(op, 0, 1)?,
        Operator::Negate => pair(0, 0).swapped(),
        Operator::Cast(Cast::Extend(Signedness::Signed)) => pair(0, 0),
        Operator::Cast(Cast::Extend(Signedness::Unsigned)) => unsigned(),
        Operator::Cast(Cast::IntToFloat(Signedness::Unsigned)) => rounded(unsigned()),
        Operator::Cast(Cast::FloatToFloat | Cast::IntToFloat(Signedness::Signed))
        | Operator::Math(MathFunction::Sqrt | MathFunction::Floor | MathFunction::Ceil) => {
            rounded(pair(0, 0))
        }
        _ => return None,
    })
}

/// How two integers compare as unsigned. Facts read them as signed, so where that differs only the
/// outcomes of their comparisons tell.
pub(crate) fn unsigned_order(
    graph: &Graph,
    env: &impl Queries,
    left: NodeId,
    right: NodeId,
    depth: u8,
) -> Relation {
    if signs_agree(env.set(graph, left), env.set(graph, right)) {
        return env.order(graph, left, right, depth);
    }
    let tested = |wanted: Relation, operands: [NodeId; 2]| {
        let test =
            Expression::new(Operator::Compare(wanted, Signedness::Unsigned), Type::BOOL, &operands);
        let truth = graph.find(&test).and_then(|node| env.range(graph, node)?.int().as_singleton());
        truth.map_or(Relation::ANY, |truth| if truth == 0 { !wanted } else { wanted })
    };
    [LESS, LESS | EQUAL].into_iter().fold(Relation::ANY, |possible, wanted| {
        possible & tested(wanted, [left, right]) & tested(wanted, [right, left]).swapped()
    })
}

/// How a result compares with its operand at `index`.
fn against_operand(operator: Operator, sets: &[&Set], index: usize) -> Option<Relation> {
    Some(match (operator, index) {
        (Operator::Float(op), _) => {
            monotone::against_operand(op, [sets[0].float(), sets[1].float()], index)?
        }
        (Operator::Math(MathFunction::Fabs | MathFunction::Fmax | MathFunction::Ceil), _) => {
            rounded(GREATER)
        }
        (Operator::Math(MathFunction::Fmin | MathFunction::Floor), _) => rounded(LESS),
        (Operator::Int(op @ IntOp::Add), _) | (Operator::Int(op @ IntOp::Sub), 0)
            if !sets[0].int().binary(op, sets[1].int()).may_overflow =>
        {
            let other = sets[1 - index].int();
            let sign = other.compare(&IntSet::singleton(other.width(), 0), true);
            if op == IntOp::Add { sign } else { sign.swapped() }
        }
        _ => return None,
    })
}
