//! The domain of interpolation: `y + (x - y) * weight` lies between `y` and `x`, as in a running
//! mean, a smoothing filter or a table.
//!
//! With a weight from 0 to 1, the rounded step has the sign of the rounded difference and is no
//! larger. So the sum can pass `x` only by the difference's rounding error. It cannot at all if the
//! difference is exact, or if the weight is so far below 1 that the step is at most the difference's
//! predecessor, which is less than the exact difference. Rounding the sum is monotone.

use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_range::{FloatSet, Interval};

use crate::algebra::interval::IntervalExt;
use crate::domains::domain::Domain;
use crate::domains::queries::Queries;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::relations::expand::rounding_factor;
use crate::sets::set::Set;

#[derive(Clone, Debug, Default)]
pub(crate) struct BetweenDomain;

/// A sum that goes from one finite node towards another.
struct Interpolation {
    from: NodeId,
    to: NodeId,
    /// How far it may pass `to`.
    overshoot: Interval,
}

impl Domain for BetweenDomain {
    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let (Set::Float(set), 1..) = (results, depth) else { return };
        if let Some(Interpolation { from, to, overshoot }) = interpolation(graph, env, expression)
            && let Some((from, to)) = env.interval(graph, from).zip(env.interval(graph, to))
        {
            *set = set.meet(&from.hull(to + overshoot).rounded(set.format()));
        }
        let least = match (expression.operator, expression.operands()) {
            (Operator::Float(BinaryOp::Mul), &[a, b]) if signs_agree(graph, env, a, b) => {
                Some(Float::zero(set.format(), true))
            }
            (Operator::Math(MathFunction::Fma), &[a, b, c]) if signs_agree(graph, env, a, b) => {
                Some(env.set(graph, c).float()).filter(|it| !it.has_nan()).and_then(FloatSet::min)
            }
            _ => None,
        };
        if let Some(least) = least {
            *set = set.meet(&FloatSet::at_least(least));
        }
    }
}

fn difference(graph: &Graph, node: NodeId) -> Option<[NodeId; 2]> {
    let expression = graph.expression(node)?;
    let &[left, right] = expression.operands() else { return None };
    (expression.operator == Operator::Float(BinaryOp::Sub)).then_some([left, right])
}

/// Whether two nodes are the finite distances to one goal, before and after a step towards it that
/// does not pass it. That is Welford's update of a variance.
fn signs_agree(graph: &Graph, env: &impl Queries, a: NodeId, b: NodeId) -> bool {
    let Some((first, second)) = difference(graph, a.min(b)).zip(difference(graph, a.max(b))) else {
        return false;
    };
    [(0, 1), (1, 0)].into_iter().any(|(goal, moved)| {
        let step = graph.expression(second[moved]).and_then(|it| interpolation(graph, env, it));
        first[goal] == second[goal]
            && [a, b].iter().all(|&it| env.interval(graph, it).is_some())
            && step.is_some_and(|it| {
                (it.from, it.to, it.overshoot) == (first[moved], first[goal], Interval::ZERO)
            })
    })
}

fn interpolation(
    graph: &Graph,
    env: &impl Queries,
    expression: &Expression,
) -> Option<Interpolation> {
    let scaled = |from, step: NodeId, subtracts| {
        let step = graph.expression(step)?;
        match (step.operator, step.operands()) {
            (Operator::Float(op @ (BinaryOp::Mul | BinaryOp::Div)), &[a, b]) => {
                towards(graph, env, from, op, [a, b], subtracts)
            }
            _ => None,
        }
    };
    match (expression.operator, expression.operands()) {
        (Operator::Float(BinaryOp::Add), &[a, b]) => scaled(a.min(b), a.max(b), false),
        (Operator::Float(BinaryOp::Sub), &[a, b]) => scaled(a, b, true),
        (Operator::Math(MathFunction::Fma), &[a, b, c]) => {
            towards(graph, env, c, BinaryOp::Mul, [a, b], false)
        }
        _ => None,
    }
}

/// The sum of `from` and a product or quotient, or their difference if it `subtracts`.
fn towards(
    graph: &Graph,
    env: &impl Queries,
    from: NodeId,
    op: BinaryOp,
    [a, b]: [NodeId; 2],
    subtracts: bool,
) -> Option<Interpolation> {
    let orders = [(a, b), (b, a)].into_iter().take(if op == BinaryOp::Mul { 2 } else { 1 });
    orders.into_iter().find_map(|(distance, weight)| {
        let ends = difference(graph, distance).filter(|it| it[usize::from(!subtracts)] == from)?;
        let (start, range) = (env.interval(graph, from)?, env.interval(graph, distance)?);
        let weights = env.range(graph, weight)?.float();
        let (one, zero) = (Float::one(weights.format()), Float::zero(weights.format(), true));
        let [at_most_all, less] = match op {
            BinaryOp::Mul => [one, one.pred().pred()].map(|it| FloatSet::between(zero, it)),
            _ => [one, one.succ().succ()].map(FloatSet::at_least),
        };
        // A difference that is clamped to the greatest float is less than the exact one.
        let overshoot = match weights.is_subset(&less) || start == Interval::ZERO {
            true => Interval::ZERO,
            false => {
                let error = rounding_factor(weights.format(), graph.rounding) - Interval::ONE;
                Interval::point(2.0) * range * error
            }
        };
        let to = ends[usize::from(subtracts)];
        weights.is_subset(&at_most_all).then_some(Interpolation { from, to, overshoot })
    })
}
