//! Sums of squares: the length of a vector after it is turned, and after it is scaled by a
//! function of that length.

use floatproof_float::BinaryOp;
use floatproof_program::Type;
use floatproof_range::Interval;

use crate::algebra::interval::{IntervalExt, sum};
use crate::algebra::polynomial::exponent_of;
use crate::domains::queries::Queries;
use crate::graph::{Definition, Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::relations::evaluate::{Case, cone, even_halves, real_numbers};
use crate::relations::expand::{Form, expand, form_of, real_range, rewriting, rounding_factor};
use crate::sets::set::Set;

/// A sum of squares is sought among this many of the nodes that a factor is computed from.
const MOST_CANDIDATES: usize = 24;
/// The range of a sum is cut this often, unless the result is within this relative width.
const MOST_CUTS: usize = 96;
const TIGHT: f64 = 1e-4;

/// Multiplication or division by a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scaling {
    factor: NodeId,
    divides: bool,
}

/// A node that is `constant`, plus the square of each of `members` times one of `weights`.
struct SumOfSquares {
    node: NodeId,
    members: Vec<NodeId>,
    weights: Interval,
    constant: Interval,
}

/// The ways to read an expression as a scaled node.
pub(crate) fn scalings(expression: &Expression) -> Vec<(NodeId, Scaling)> {
    let scaled = |node, factor, divides| (node, Scaling { factor, divides });
    match (expression.operator, expression.operands()) {
        (Operator::Float(BinaryOp::Mul), &[a, b]) => vec![scaled(a, b, false), scaled(b, a, false)],
        (Operator::Float(BinaryOp::Div), &[a, b]) => vec![scaled(a, b, true)],
        _ => Vec::new(),
    }
}

fn is_constant(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.nodes[node].definition, Definition::Constant(_))
}

/// Holds a form, by the known sums of squares among the nodes that it is computed from.
pub(crate) fn bound_by_norms(graph: &Graph, env: &impl Queries, form: Form) -> Interval {
    let bound = |form: &Form| {
        graph.facts.charge(form.terms().len() as u64);
        let norms = graph.facts.norms.iter();
        let reduced = norms
            .fold(form.clone(), |form, (nodes, total)| form.with_sum_of_squares(nodes, *total));
        reduced.evaluate(|it| real_range(graph, env, it))
    };
    if graph.facts.norms.is_empty() {
        return bound(&form);
    }
    let mut best = Interval::WHOLE;
    let last = expand(graph, env, form, |form, atom, _| {
        let follows_state = graph.nodes[atom].follows_state;
        if follows_state {
            best = best.tightened(bound(form));
        }
        follows_state
    });
    best.tightened(bound(&last))
}

impl SumOfSquares {
    fn of(graph: &Graph, env: &impl Queries, node: NodeId) -> Option<Self> {
        let form = expand(graph, env, form_of(graph, env, node)?, |form, atom, own| {
            own.power == 1
                && form
                    .terms()
                    .all(|(it, _)| matches!(it[..], [] | [(_, 1 | 2)]) && exponent_of(it, atom) < 2)
        });
        let (mut members, mut weights) = (Vec::new(), None::<Interval>);
        for (monomial, weight) in form.terms().filter(|(it, _)| !it.is_empty()) {
            let [(member, 2)] = monomial[..] else { return None };
            members.push(member);
            weights = Some(weights.map_or(weight, |all| all.hull(weight)));
        }
        let weights = weights.filter(|it| it.low > 0.0)?;
        Some(Self { node, members, weights, constant: form.coefficient(&[]) })
    }

    /// The sum that a factor is computed from, and that has the square of `member` in it.
    fn under(graph: &Graph, env: &impl Queries, factor: NodeId, member: NodeId) -> Option<Self> {
        let ty = env.range(graph, member)?.ty();
        let square =
            graph.find(&Expression::new(Operator::Float(BinaryOp::Mul), ty, &[member; 2]))?;
        let later = cone(graph, env, [factor], |it| it <= square).into_iter().rev();
        let mut candidates =
            later.take_while(|&it| it > square).take(MOST_CANDIDATES).filter(|&it| {
                graph.expression(it).is_none_or(|it| it.operator == Operator::Float(BinaryOp::Add))
            });
        candidates.find_map(|it| Self::of(graph, env, it).filter(|it| it.members.contains(&member)))
    }

    /// Holds the squares of the members, plus `more`, each scaled without rounding.
    fn scaled(
        &self,
        graph: &Graph,
        env: &impl Queries,
        Scaling { factor, divides }: Scaling,
        more: Interval,
    ) -> Option<Interval> {
        let slope = self.weights.reciprocal();
        let before = Form::atom(self.node).scaled(slope);
        let before = before.plus(&Form::constant(more - self.constant * slope));
        (!divides || real_range(graph, env, factor).mignitude() > 0.0).then_some(())?;
        let plain =
            before.times(&form_of(graph, env, factor)?.power(if divides { -2 } else { 2 })?);
        let expanded = expand(graph, env, plain.clone(), |_, atom, _| atom > self.node);
        let is_univariate = expanded.atoms().all(|it| it == self.node);
        let derivative = expanded.derivative(self.node);
        let bound = |set: &Set| {
            graph.facts.charge(8);
            let mut case = Case::new(graph, env, &[(self.node, set.clone())])?;
            case.set(factor)?;
            let [a, b] = [&plain, &expanded]
                .map(|form| form.evaluate(|it| case.range(it).unwrap_or(Interval::WHOLE)));
            let range = real_numbers(set);
            if !is_univariate || !range.is_bounded() {
                return Some(a.tightened(b));
            }
            // The mean value theorem holds for the coefficients of each run.
            let middle = Interval::point(range.middle());
            let centred =
                expanded.evaluate(|_| middle) + derivative.evaluate(|_| range) * (range - middle);
            Some(a.tightened(b).tightened(centred))
        };
        extremes(env.set(graph, self.node), bound)
    }
}

/// The hull of some bounds over cases that cover a set. The case with the greatest bound and that
/// with the least are cut in turn.
fn extremes(set: &Set, bound: impl Fn(&Set) -> Option<Interval>) -> Option<Interval> {
    let mut cases = vec![(set.clone(), bound(set)?)];
    let hull = |cases: &[(Set, Interval)]| cases.iter().map(|it| it.1).reduce(Interval::hull);
    for turn in 0..MOST_CUTS {
        let all = hull(&cases)?;
        if all.width() <= TIGHT * all.mignitude() {
            break;
        }
        let is_extreme =
            |it: Interval| if turn % 3 < 2 { it.high == all.high } else { it.low == all.low };
        let index = cases.iter().position(|it| is_extreme(it.1))?;
        if let Some(halves) = even_halves(&cases[index].0) {
            let (_, whole) = cases.swap_remove(index);
            let bounded = |half: Set| bound(&half).map(|it| (half, it.tightened(whole)));
            cases.extend(halves.into_iter().filter_map(bounded));
        }
    }
    hull(&cases)
}

/// Holds the exact result of an expression that scales one component of a vector by a function of
/// the vector's length.
pub(crate) fn scaled_component(
    graph: &Graph,
    env: &impl Queries,
    expression: &Expression,
) -> Option<Interval> {
    scalings(expression).into_iter().find_map(|(member, scaling)| {
        let squares = SumOfSquares::under(graph, env, scaling.factor, member)?;
        Some(Interval::within(squares.scaled(graph, env, scaling, Interval::ZERO)?.sqrt().high))
    })
}

/// The scaling by which a node is a component of such a vector, if it is one.
pub(crate) fn normalisation(graph: &Graph, env: &impl Queries, node: NodeId) -> Option<Scaling> {
    let mut readings = scalings(graph.expression(node)?).into_iter();
    let found =
        readings.find(|(member, it)| SumOfSquares::under(graph, env, it.factor, *member).is_some());
    found.map(|(_, scaling)| scaling)
}

/// Holds the sum of the squares of some floats; `None` if one may not be finite.
pub(crate) fn squared_norm(
    graph: &Graph,
    env: &impl Queries,
    nodes: &[NodeId],
) -> Option<Interval> {
    let squares = nodes.iter().map(|&node| form_of(graph, env, node)?.power(2));
    let squares = squares.collect::<Option<Vec<_>>>()?;
    let total = match normalised_norm(graph, env, nodes) {
        Some(total) => total,
        None => bound_by_norms(graph, env, squares.iter().fold(Form::zero(), Form::plus)),
    };
    Some(total.tightened(Interval::new(0.0, f64::INFINITY)))
}

/// The same if the nodes are constants, and a whole vector that is scaled by a function of its length.
fn normalised_norm(graph: &Graph, env: &impl Queries, nodes: &[NodeId]) -> Option<Interval> {
    let squares_of =
        |nodes: &[NodeId]| sum(nodes.iter().map(|&it| real_range(graph, env, it).power(2)));
    let (constants, results): (Vec<_>, Vec<_>) =
        nodes.iter().partition(|&&it| is_constant(graph, it));
    let scaling = results.iter().find_map(|&it| normalisation(graph, env, it))?;
    let (mut components, mut error) = (Vec::new(), Interval::ZERO);
    for &result in &results {
        let mut readings = scalings(graph.expression(result)?).into_iter();
        components.push(readings.find(|(_, own)| *own == scaling)?.0);
        error = error + Interval::within(rewriting(graph, env, result)?.error);
    }
    let (fixed, mut members): (Vec<_>, Vec<_>) =
        components.iter().partition(|&&it| is_constant(graph, it));
    members.sort_unstable();
    let squares = SumOfSquares::under(graph, env, scaling.factor, *members.first()?);
    let squares = squares.filter(|it| it.members == members)?;
    let Type::Float(format) = env.set(graph, results[0]).ty() else { return None };
    // The triangle inequality.
    let length = squares.scaled(graph, env, scaling, squares_of(&fixed))?.sqrt();
    Some(
        (length * rounding_factor(format, graph.rounding) + error).power(2)
            + squares_of(&constants),
    )
}
