//! The domain of magnitudes: how those of two floats compare, which bounds their quotient.
//!
//! Two facts of binary arithmetic at nearest-even, without underflow, keep the parts of a
//! normalised vector within [−1, 1]: `sqrt(x * x)` is `|x|` (Boldo, 2015), and `x * (1 / x)` is at
//! most 1. Each rule speaks only of runs in which neither node is NaN.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, Rounding};
use floatproof_program::{Cast, Type};
use floatproof_range::monotone::{is_open, quotients, sign};
use floatproof_range::{FloatSet, Relation};

use crate::domains::domain::Domain;
use crate::domains::queries::Queries;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::sets::set::Set;

/// How deep in a sum a square is looked for.
const DEEPEST_TERM: u8 = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct MagnitudeDomain;

impl Domain for MagnitudeDomain {
    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let (&[left, right], Set::Float(set)) = (expression.operands(), results) else { return };
        match expression.operator {
            Operator::Float(BinaryOp::Div) => {
                let magnitudes = magnitudes(graph, env, left, right, depth);
                if !is_open(magnitudes) {
                    *set = set.meet(&quotients(set.format(), magnitudes));
                }
                if let Some(bounds) = scaled_fraction(graph, env, left, right, depth) {
                    *set = set.meet(&bounds);
                }
            }
            Operator::Float(BinaryOp::Mul)
                if is_fraction(graph, env, left, right, depth)
                    || is_fraction(graph, env, right, left, depth) =>
            {
                *set = set.meet(&quotients(set.format(), Relation::LESS));
            }
            _ => {}
        }
    }
}

/// The ways in which `|left|` can compare with `|right|`.
fn magnitudes(
    graph: &Graph,
    env: &impl Queries,
    left: NodeId,
    right: NodeId,
    depth: u8,
) -> Relation {
    if is_norm_of(graph, env, right, left) {
        return !Relation::GREATER;
    }
    let both = absolute(graph, env, left).zip(absolute(graph, env, right));
    both.map_or(Relation::ANY, |(left, right)| env.order(graph, left, right, depth))
}

/// Whether `factor` is the reciprocal of a number that `part` does not exceed in magnitude.
fn is_fraction(graph: &Graph, env: &impl Queries, part: NodeId, factor: NodeId, depth: u8) -> bool {
    let Some(&[one, whole]) = operands_of(graph, factor, Operator::Float(BinaryOp::Div)) else {
        return false;
    };
    let reciprocals = env.set(graph, factor).float();
    let format = reciprocals.format();
    let is_one = |set: &Set| set.float().as_singleton() == Some(Float::one(format));
    graph.rounding == Rounding::NearestEven
        && env.range(graph, one).is_some_and(is_one)
        && reciprocals.is_finite()
        && exceeds(reciprocals, Float::min_normal(format))
        && !magnitudes(graph, env, part, whole, depth).intersects(Relation::GREATER)
}

/// A set that holds `dividend / divisor`, if that is `scale * part / divisor` for a `part` that
/// does not exceed the divisor. Rounding a normal product moves it by less than one part in
/// 2^(p-1), which is less than two floats of the scale, and not at all for a power of two.
fn scaled_fraction(
    graph: &Graph,
    env: &impl Queries,
    dividend: NodeId,
    divisor: NodeId,
    depth: u8,
) -> Option<FloatSet> {
    let &[a, b] = operands_of(graph, dividend, Operator::Float(BinaryOp::Mul))? else {
        return None;
    };
    let products = env.set(graph, dividend).float();
    let format = products.format();
    if depth == 0 || !products.is_finite() || !exceeds(products, Float::min_normal(format)) {
        return None;
    }
    let (scale, _) = [(a, b), (b, a)].into_iter().find(|&(_, part)| {
        !magnitudes(graph, env, part, divisor, depth).intersects(Relation::GREATER)
    })?;
    let (least, greatest) = env.range(graph, scale)?.float().nonzero_magnitudes()?;
    let is_exact = least == greatest && greatest.bits().trailing_zeros() >= format.fraction_bits();
    let bound = if is_exact { greatest } else { greatest.succ().succ() };
    let bounded = FloatSet::between(Float::zero(format, false), bound).symmetric();
    Some(bounded.join(&FloatSet::nan(format)))
}

/// A node that equals the absolute value of `node`.
fn absolute(graph: &Graph, env: &impl Queries, node: NodeId) -> Option<NodeId> {
    if is_never_negative(graph, env, node) {
        return Some(node);
    }
    let ty = env.range(graph, node)?.ty();
    graph.find(&Expression::new(Operator::Math(MathFunction::Fabs), ty, &[node]))
}

fn is_never_negative(graph: &Graph, env: &impl Queries, node: NodeId) -> bool {
    env.range(graph, node).is_some_and(|set| !sign(set.float()).intersects(Relation::LESS))
}

/// Whether `norm` is the length of a vector that has `part`, and so is at least `|part|`.
fn is_norm_of(graph: &Graph, env: &impl Queries, norm: NodeId, part: NodeId) -> bool {
    if graph.rounding != Rounding::NearestEven {
        return false;
    }
    if let Some(sides) = operands_of(graph, norm, Operator::Math(MathFunction::Hypot)) {
        // The library's bounds are known for these.
        let is_standard = |ty| matches!(ty, Type::Float(Format::BINARY32 | Format::BINARY64));
        return sides.contains(&part)
            && env.range(graph, norm).is_some_and(|set| is_standard(set.ty()));
    }
    let Some((sum, norms)) = radicand(graph, env, norm).zip(env.range(graph, norm)) else {
        return false;
    };
    // A part whose square underflows is below this bound, and so below the norm.
    let format = norms.float().format();
    let bound = Float::one(format).scale(i64::from(format.min_exponent()) / 2, graph.rounding).0;
    !norms.float().has_zero()
        && exceeds(norms.float(), bound)
        && holds_square(graph, env, sum, part, DEEPEST_TERM)
}

/// What `root` is the correctly rounded square root of. That holds for C's `sqrt` on a `float`
/// too, since binary64 is wide enough to round a root of binary32 twice without harm.
fn radicand(graph: &Graph, env: &impl Queries, root: NodeId) -> Option<NodeId> {
    let (sqrt, convert) = (Operator::Math(MathFunction::Sqrt), Operator::Cast(Cast::FloatToFloat));
    if let Some(&[radicand]) = operands_of(graph, root, sqrt) {
        return Some(radicand);
    }
    let wide = operands_of(graph, root, convert)?[0];
    let radicand = operands_of(graph, operands_of(graph, wide, sqrt)?[0], convert)?[0];
    let types = [root, wide, radicand].map(|node| env.range(graph, node).map(Set::ty));
    let wanted = [Format::BINARY32, Format::BINARY64, Format::BINARY32];
    (types == wanted.map(|format| Some(Type::Float(format)))).then_some(radicand)
}

/// Whether `sum` is `part * part` plus terms that are not negative.
fn holds_square(graph: &Graph, env: &impl Queries, sum: NodeId, part: NodeId, depth: u8) -> bool {
    let Some(expression) = graph.expression(sum) else { return false };
    let holds = |term, other| {
        depth > 0
            && is_never_negative(graph, env, other)
            && holds_square(graph, env, term, part, depth - 1)
    };
    match (expression.operator, expression.operands()) {
        (Operator::Float(BinaryOp::Mul), factors) => factors == [part, part],
        (Operator::Float(BinaryOp::Add), &[a, b]) => holds(a, b) || holds(b, a),
        _ => false,
    }
}

fn operands_of(graph: &Graph, node: NodeId, operator: Operator) -> Option<&[NodeId]> {
    graph
        .expression(node)
        .filter(|expression| expression.operator == operator)
        .map(Expression::operands)
}

/// Whether each finite member but zero is greater in magnitude than the positive `bound`.
fn exceeds(set: &FloatSet, bound: Float) -> bool {
    set.nonzero_magnitudes().is_some_and(|(least, _)| least.bits() > bound.bits())
}

#[cfg(test)]
mod tests {
    /// Scaling by four changes no rounding, so two binades stand for all.
    #[test]
    fn the_two_facts_hold_for_every_significand() {
        for x in (1f32.to_bits()..4f32.to_bits()).map(f32::from_bits) {
            assert!((x * x).sqrt() == x && x * (1.0 / x) <= 1.0, "{x}");
        }
    }
}
