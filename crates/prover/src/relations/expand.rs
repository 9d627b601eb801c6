//! Nodes as polynomials in older nodes, rounding included.
//!
//! A finite result that is no clamped overflow is the exact one times `1 + δ`, plus less than the
//! least subnormal number if it may be tiny. `|δ|` is at most 2^−p to nearest, and twice that in the
//! other modes. Every rewriting is an identity, so an expansion may stop anywhere.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, Rounding};
use floatproof_program::{Cast, Signedness};
use floatproof_range::{FloatSet, IntOp, Interval};

use crate::algebra::interval::IntervalExt;
use crate::algebra::polynomial::{Polynomial, Rewriting};
use crate::domains::queries::Queries;
use crate::graph::{Definition, Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::sets::set::Set;

/// An expansion stops at this many terms, or after this many atoms.
const MOST_TERMS: usize = 160;
const MOST_ATOMS: usize = 400;
/// Two sides of a join must come to the same terms within this many atoms.
const MOST_JOINED_ATOMS: usize = 8;
/// Their coefficients may differ by this fraction, and their constants by this much more.
const NEARLY: f64 = 1e-2;
const NEGLIGIBLE: f64 = 1e-30;

pub(crate) type Form = Polynomial<NodeId>;

/// The range of a node as real numbers, or all of them.
pub(crate) fn real_range(graph: &Graph, env: &impl Queries, node: NodeId) -> Interval {
    env.interval(graph, node).unwrap_or(Interval::WHOLE)
}

/// A node by itself; `None` unless it is a finite number.
pub(crate) fn form_of(graph: &Graph, env: &impl Queries, node: NodeId) -> Option<Form> {
    let range = env.interval(graph, node)?;
    Some(match graph.nodes[node].definition {
        Definition::Constant(_) => Form::constant(range),
        _ => Form::atom(node),
    })
}

/// The factor by which rounding can change a result that is not tiny.
pub(crate) fn rounding_factor(format: Format, rounding: Rounding) -> Interval {
    let is_nearest = matches!(rounding, Rounding::NearestEven | Rounding::NearestAway);
    Interval::around(1.0, 0.5f64.powi(format.precision() as i32 - i32::from(!is_nearest)))
}

/// An `f64` that is at least this positive number.
fn at_least(value: Float) -> f64 {
    value.convert(Format::BINARY64, Rounding::TowardPositive).0.to_f64()
}

/// The result of an arithmetic expression before it is rounded.
pub(crate) fn exact(graph: &Graph, env: &impl Queries, expression: &Expression) -> Option<Form> {
    let operands = expression.operands();
    let operand = |index: usize| form_of(graph, env, operands[index]);
    let range = |index: usize| real_range(graph, env, operands[index]);
    Some(match expression.operator {
        Operator::Float(BinaryOp::Add) | Operator::Int(IntOp::Add) => {
            operand(0)?.plus(&operand(1)?)
        }
        Operator::Float(BinaryOp::Sub) | Operator::Int(IntOp::Sub) => {
            operand(0)?.plus(&operand(1)?.scaled(-Interval::ONE))
        }
        Operator::Float(BinaryOp::Mul) | Operator::Int(IntOp::Mul) => {
            operand(0)?.times(&operand(1)?)
        }
        Operator::Float(BinaryOp::Div) if range(1).mignitude() > 0.0 => {
            operand(0)?.times(&operand(1)?.power(-1)?)
        }
        Operator::Math(MathFunction::Fma) => operand(0)?.times(&operand(1)?).plus(&operand(2)?),
        Operator::Negate => operand(0)?.scaled(-Interval::ONE),
        Operator::FlushOperand | Operator::FlushResult | Operator::Cast(Cast::FloatToFloat) => {
            operand(0)?
        }
        Operator::Cast(Cast::IntToFloat(sign) | Cast::Extend(sign))
            if sign == Signedness::Signed || range(0).low >= 0.0 =>
        {
            operand(0)?
        }
        _ => return None,
    })
}

/// A node in terms of older ones, in all the runs that `env` stands for.
pub(crate) fn rewriting(
    graph: &Graph,
    env: &impl Queries,
    node: NodeId,
) -> Option<Rewriting<NodeId>> {
    let Some(expression) = graph.expression(node) else {
        let definition = graph.facts.definitions.get(&node)?;
        let is_known = definition.value.atoms().all(|atom| env.interval(graph, atom).is_some());
        return is_known.then(|| definition.clone());
    };
    let operands = env.operand_sets(graph, expression)?;
    match (env.range(graph, node)?, expression.operator) {
        (Set::Int(_), Operator::Int(op))
            if operands[0].int().binary(op, operands[1].int()).may_overflow =>
        {
            None
        }
        (Set::Int(_), _) => {
            Some(Rewriting { value: exact(graph, env, expression)?, power: 1, error: 0.0 })
        }
        (Set::Float(results), _) => rounded(graph, env, expression, results),
        (Set::Pointer(_), _) => None,
    }
}

fn rounded(
    graph: &Graph,
    env: &impl Queries,
    expression: &Expression,
    results: &FloatSet,
) -> Option<Rewriting<NodeId>> {
    let format = results.format();
    let greatest = Float::max_finite(format);
    let may_be_clamped = graph.rounding != Rounding::NearestEven
        && (results.contains(greatest) || results.contains(-greatest));
    if !results.is_finite() || may_be_clamped {
        return None;
    }
    let (factor, least) = (rounding_factor(format, graph.rounding), Float::min_normal(format));
    let first = expression.operands()[0];
    if expression.operator == Operator::Math(MathFunction::Sqrt) {
        let value = form_of(graph, env, first)?.scaled(factor.power(2));
        let is_never_tiny = format.subnormal_exponent() >= 2 * format.min_exponent();
        return is_never_tiny.then_some(Rewriting { value, power: 2, error: 0.0 });
    }
    let value = exact(graph, env, expression)?;
    let (factor, error) = match expression.operator {
        Operator::Negate => (Interval::ONE, 0.0),
        Operator::FlushOperand | Operator::FlushResult => (Interval::ONE, at_least(least)),
        Operator::Cast(Cast::FloatToFloat)
            if format.includes(env.set(graph, first).float().format()) =>
        {
            (Interval::ONE, 0.0)
        }
        // A tiny sum is exact.
        Operator::Float(BinaryOp::Add | BinaryOp::Sub) => (factor, 0.0),
        _ if results.meet(&FloatSet::between(-least, least)).is_empty() => (factor, 0.0),
        _ => (factor, at_least(Float::min_subnormal(format))),
    };
    Some(Rewriting { value: value.scaled(factor), power: 1, error })
}

/// Rewrites the atoms that are `wanted`, newest first. That is asked with the form so far.
pub(crate) fn expand(
    graph: &Graph,
    env: &impl Queries,
    mut form: Form,
    mut wanted: impl FnMut(&Form, NodeId, &Rewriting<NodeId>) -> bool,
) -> Form {
    let mut last = NodeId(u32::MAX);
    for _ in 0..MOST_ATOMS {
        let newest = form.atoms().filter(|&atom| atom < last).max();
        let Some(atom) = newest.filter(|_| form.terms().len() < MOST_TERMS) else { break };
        last = atom;
        graph.facts.charge(2);
        if let Some(own) = rewriting(graph, env, atom).filter(|it| wanted(&form, atom, it)) {
            graph.facts.charge(form.terms().len() as u64);
            form = form.rewritten(atom, &own, |it| real_range(graph, env, it));
        }
    }
    form
}

/// Whether an atom is worth rewriting to find out how it depends on the state. Products of other
/// values are kept, since their ranges say more than those of their factors.
pub(crate) fn leads_to_state(graph: &Graph, atom: NodeId, own: &Rewriting<NodeId>) -> bool {
    graph.nodes[atom].follows_state
        || own.power == 1 && own.value.terms().all(|(it, _)| matches!(it[..], [] | [(_, 1)]))
}

/// What a node equals on either side of a join, if the two differ only by about their rounding, as
/// a fused sum and a plain one do.
pub(crate) fn common_form<E: Queries>(
    graph: &Graph,
    sides: [(&E, NodeId); 2],
) -> Option<Rewriting<NodeId>> {
    let [left, right] = sides.map(|(env, node)| form_of(graph, env, node));
    let (mut forms, mut last) = ([left?, right?], NodeId(u32::MAX));
    for _ in 0..MOST_JOINED_ATOMS {
        last = forms.iter().flat_map(Form::atoms).filter(|&atom| atom < last).max()?;
        graph.facts.charge(8);
        for (form, (env, _)) in forms.iter_mut().zip(sides) {
            if let Some(own) = env.range(graph, last).and_then(|_| rewriting(graph, env, last)) {
                *form = form.rewritten(last, &own, |it| real_range(graph, env, it));
            }
        }
        let mut value = forms[0].hull(&forms[1]);
        let constant = value.coefficient(&[]);
        let error = if constant.magnitude() < NEGLIGIBLE { constant.magnitude() } else { 0.0 };
        if error > 0.0 {
            value = value.without_constant();
        }
        let is_shared = |atom| sides.iter().all(|(env, _)| env.interval(graph, atom).is_some());
        if value.terms().all(|(_, it)| it.width() <= NEARLY * it.mignitude())
            && value.atoms().all(is_shared)
        {
            return Some(Rewriting { value, power: 1, error });
        }
    }
    None
}
