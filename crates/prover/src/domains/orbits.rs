//! The domain of orbits: a weighted sum of the variables of a linear recurrence is bounded by its
//! own impulse response. That is often far less than the box around the variables gives.

use std::collections::BTreeMap;

use floatproof_float::{BinaryOp, MathFunction};
use floatproof_range::Interval;

use crate::algebra::facts::Orbit;
use crate::algebra::interval::IntervalExt;
use crate::algebra::polynomial::{product, range_of};
use crate::algebra::recurrence::LARGEST_BLOCK;
use crate::algebra::system::Allowance;
use crate::domains::domain::Domain;
use crate::domains::queries::Queries;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::relations::expand::{Form, exact, expand, leads_to_state, real_range};
use crate::sets::set::Set;

/// Only the latest orbits are asked, each for at most this many steps.
const MOST_ORBITS: usize = 4;
const QUERY_STEPS: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct OrbitDomain;

impl Domain for OrbitDomain {
    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let (Set::Float(set), false) = (results, graph.facts.orbits.is_empty() || depth == 0)
        else {
            return;
        };
        let is_sum = matches!(
            expression.operator,
            Operator::Float(BinaryOp::Add | BinaryOp::Sub) | Operator::Math(MathFunction::Fma)
        );
        let follows_state = graph.any_follows_state(expression.operands());
        let Some(form) = (is_sum && follows_state).then(|| exact(graph, env, expression)).flatten()
        else {
            return;
        };
        let form = expand(graph, env, form, |_, atom, own| leads_to_state(graph, atom, own));
        for (variables, orbit) in graph.facts.orbits.iter().rev().take(MOST_ORBITS) {
            if let Some(bound) = bound(graph, env, &form, variables, orbit) {
                *set = set.meet(&bound.rounded(set.format()));
            }
        }
    }
}

fn bound(
    graph: &Graph,
    env: &impl Queries,
    form: &Form,
    variables: &BTreeMap<NodeId, usize>,
    orbit: &Orbit,
) -> Option<Interval> {
    let range = |node| real_range(graph, env, node);
    let (mut weights, mut rest) = (BTreeMap::<NodeId, Interval>::new(), Interval::ZERO);
    for (monomial, coefficient) in form.terms() {
        // Of a coefficient and a value that are both variables, the value varies more.
        let spread = |&node: &NodeId| range(node).width() / range(node).magnitude().max(1e-300);
        let factors =
            monomial.iter().filter(|(it, power)| *power == 1 && variables.contains_key(it));
        match factors.map(|&(it, _)| it).max_by(|a, b| spread(a).total_cmp(&spread(b))) {
            Some(node) if range(node).width() > 0.0 => {
                let weight = weights.entry(node).or_insert(Interval::ZERO);
                *weight =
                    *weight + coefficient * range_of(&product(monomial, &[(node, -1)]), range);
            }
            _ => rest = rest + coefficient * range_of(monomial, range),
        }
    }
    let fits = (2..=LARGEST_BLOCK).contains(&weights.len());
    (fits && weights.values().all(Interval::is_bounded)).then_some(())?;
    let mut terms = Vec::new();
    for (node, weight) in weights {
        rest = rest + (weight - Interval::point(weight.middle())) * range(node);
        terms.push((variables[&node], weight.middle()));
    }
    let mut allowance = Allowance::of_steps(QUERY_STEPS);
    let sum = orbit.recurrence.bound_sum(&terms, &orbit.bounds, &mut allowance);
    graph.facts.charge(allowance.spent_steps() + 20);
    Some(sum? + rest)
}
