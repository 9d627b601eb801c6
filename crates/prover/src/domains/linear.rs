//! The domain of linear forms, after Miné, "Relational abstract domains for the detection of
//! floating-point run-time errors" (2004). It bounds a sum whose terms share a node, such as
//! `(a + b) - a` or `x - floor(x)`.
//!
//! The sum is rewritten over the reals, newest node first: a node is its exact expression plus a
//! rounding error of less than one unit in its last place. Every rewriting is an identity, so
//! each form that arises bounds the sum.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, Rounding};
use floatproof_program::{Cast, Signedness};
use floatproof_range::{FloatSet, IntOp, Interval, Relation, forward};
use smallvec::{SmallVec, smallvec};

use crate::domains::domain::Domain;
use crate::domains::queries::{LinearForm, Queries};
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::sets::set::Set;

/// The most nodes that are rewritten for one sum.
const MOST_REWRITES: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct LinearDomain;

impl Domain for LinearDomain {
    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let sign = match (expression.operator, depth) {
            (Operator::Float(BinaryOp::Add), 1..) => Interval::ONE,
            (Operator::Float(BinaryOp::Sub), 1..) => -Interval::ONE,
            _ => return,
        };
        let (&[left, right], Set::Float(set)) = (expression.operands(), results) else { return };
        let plain = bound_sum(graph, env, [(Interval::ONE, left), (sign, right)]);
        let limited = (depth > 1).then(|| {
            let swapped = (sign == Interval::ONE).then_some((right, left));
            let orders = [(left, right)].into_iter().chain(swapped);
            orders.flat_map(|(value, step)| limited_step(graph, env, value, (sign, step)))
        });
        for sum in plain.into_iter().chain(limited.into_iter().flatten()) {
            *set = set.meet(&sum.rounded(set.format()));
        }
    }

    fn linear_form(&self, graph: &Graph, env: &impl Queries, node: NodeId) -> Option<LinearForm> {
        linearise(graph, env, node)
    }
}

/// Bounds on the exact sum of a value and a step that has been compared with the value's distance
/// from something, as in a rate limiter. That distance stands in for the step on one side.
fn limited_step(
    graph: &Graph,
    env: &impl Queries,
    value: NodeId,
    (sign, step): (Interval, NodeId),
) -> SmallVec<[Interval; 2]> {
    let negation = Expression::new(Operator::Negate, env.set(graph, step).ty(), &[step]);
    let spellings = [(sign, step)].into_iter().chain(graph.find(&negation).map(|it| (-sign, it)));
    let mut bounds = SmallVec::new();
    for (sign, step) in spellings.filter(|&(_, it)| env.interval(graph, it).is_some()) {
        for (relation, other) in env.neighbours(graph, step) {
            let is_distance = graph.expression(other).is_some_and(|it| {
                it.operator == Operator::Float(BinaryOp::Sub) && it.operands().contains(&value)
            });
            let terms = [(Interval::ONE, value), (sign, other)];
            let Some(sum) = is_distance.then(|| bound_sum(graph, env, terms)).flatten() else {
                continue;
            };
            // The step less the distance.
            let end = |case, infinity| if relation.intersects(case) { infinity } else { 0.0 };
            let rest = Interval::new(
                end(Relation::LESS, f64::NEG_INFINITY),
                end(Relation::GREATER, f64::INFINITY),
            );
            bounds.push(sum + sign * rest);
        }
    }
    bounds
}

/// Holds the exact sum of two weighted nodes, if some node cancels in it.
fn bound_sum(
    graph: &Graph,
    env: &impl Queries,
    terms: [(Interval, NodeId); 2],
) -> Option<Interval> {
    let mut terms: SmallVec<[_; 8]> = terms.into_iter().collect();
    let mut rest = Interval::ZERO;
    let mut best: Option<Interval> = None;
    for _ in 0..MOST_REWRITES {
        let Some(newest) = (0..terms.len()).max_by_key(|&index| terms[index].1) else { break };
        let (weight, node) = terms.swap_remove(newest);
        let range = env.interval(graph, node)?;
        let form =
            env.linear_form(graph, node).unwrap_or(LinearForm { terms: smallvec![], error: range });
        rest = rest + weight * form.error;
        let mut merged = false;
        for (factor, operand) in form.terms {
            match terms.iter_mut().find(|(_, other)| *other == operand) {
                Some((old, _)) => (*old, merged) = (*old + weight * factor, true),
                None => terms.push((weight * factor, operand)),
            }
        }
        if merged {
            let sum = terms.iter().try_fold(rest, |sum, &(weight, node)| {
                Some(sum + weight * env.interval(graph, node)?)
            })?;
            best = Some(best.map_or(Some(sum), |best| best.meet(sum))?);
        }
    }
    best
}

/// A node as its exact expression plus a rounding error, where that is linear.
fn linearise(graph: &Graph, env: &impl Queries, node: NodeId) -> Option<LinearForm> {
    let expression = graph.expression(node).filter(|_| env.range(graph, node).is_some())?;
    let (operands, sets) = (expression.operands(), env.operand_sets(graph, expression)?);
    let ranges: SmallVec<[Interval; 3]> =
        operands.iter().map(|&operand| env.interval(graph, operand)).collect::<Option<_>>()?;
    let rounding = || rounding_error(env.set(graph, node).float());
    let shifted =
        |low, high| Some((smallvec![(Interval::ONE, operands[0])], Interval::new(low, high)));
    let sum = |sign| smallvec![(Interval::ONE, operands[0]), (sign, operands[1])];
    let fixed = |index: usize| ranges[index].low == ranges[index].high;
    let scaled = || {
        let constant = (0..2).find(|&index| fixed(index))?;
        Some(smallvec![(ranges[constant], operands[1 - constant])])
    };
    let (terms, error) = match expression.operator {
        Operator::Float(BinaryOp::Add) => (sum(Interval::ONE), rounding()?),
        Operator::Float(BinaryOp::Sub) => (sum(-Interval::ONE), rounding()?),
        Operator::Float(BinaryOp::Mul) => (scaled()?, rounding()?),
        Operator::Float(BinaryOp::Div) if fixed(1) && ranges[1].low.is_normal() => {
            (smallvec![(ranges[1].reciprocal(), operands[0])], rounding()?)
        }
        Operator::Negate => (smallvec![(-Interval::ONE, operands[0])], Interval::ZERO),
        Operator::Math(MathFunction::Floor) => shifted(-1.0, 0.0)?,
        Operator::Math(MathFunction::Ceil) => shifted(0.0, 1.0)?,
        Operator::Math(MathFunction::Round) => shifted(-0.5, 0.5)?,
        Operator::Math(MathFunction::Rint | MathFunction::Nearbyint)
            if graph.rounding == Rounding::NearestEven =>
        {
            shifted(-0.5, 0.5)?
        }
        Operator::Cast(Cast::FloatToFloat | Cast::IntToFloat(Signedness::Signed))
            if converts_exactly(sets[0], ranges[0], env.set(graph, node).float().format()) =>
        {
            shifted(0.0, 0.0)?
        }
        Operator::Cast(Cast::FloatToFloat | Cast::IntToFloat(Signedness::Signed)) => {
            let Interval { low, high } = rounding()?;
            shifted(low, high)?
        }
        Operator::Cast(Cast::Extend(Signedness::Signed)) => shifted(0.0, 0.0)?,
        Operator::Cast(Cast::FloatToInt(Signedness::Signed))
            if may_not_fit(graph, env, node, sets[0]) =>
        {
            return None;
        }
        Operator::Cast(Cast::FloatToInt(Signedness::Signed))
        | Operator::Math(MathFunction::Trunc) => shifted(
            if ranges[0].high > 0.0 { -1.0 } else { 0.0 },
            if ranges[0].low < 0.0 { 1.0 } else { 0.0 },
        )?,
        Operator::Int(op) if sets[0].int().binary(op, sets[1].int()).may_overflow => {
            return None;
        }
        Operator::Int(IntOp::Add) => (sum(Interval::ONE), Interval::ZERO),
        Operator::Int(IntOp::Sub) => (sum(-Interval::ONE), Interval::ZERO),
        Operator::Int(IntOp::Mul) => (scaled()?, Interval::ZERO),
        _ => return None,
    };
    Some(LinearForm { terms, error })
}

/// Whether a format has every member of a set, which lies in `range`.
fn converts_exactly(set: &Set, range: Interval, format: Format) -> bool {
    match set {
        Set::Float(floats) => format.includes(floats.format()),
        _ => range.low.abs().max(range.high.abs()) < f64::from(format.precision().min(53)).exp2(),
    }
}

fn may_not_fit(graph: &Graph, env: &impl Queries, conversion: NodeId, operand: &Set) -> bool {
    let width = env.set(graph, conversion).int().width();
    forward::to_int(operand.float(), width, true, Rounding::TowardZero).may_fail
}

/// How far rounding moved any of these finite results; `None` if one may be a clamped overflow.
fn rounding_error(results: &FloatSet) -> Option<Interval> {
    let format = results.format();
    let greatest =
        results.nonzero_magnitudes().map_or(Float::zero(format, false), |(_, high)| high);
    let next = greatest.succ();
    if !next.is_finite() || !Format::BINARY64.includes(format) {
        return None;
    }
    let ulp = next.to_f64() - greatest.to_f64();
    Some(Interval::new(-ulp, ulp))
}
