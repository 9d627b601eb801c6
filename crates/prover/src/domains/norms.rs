//! The domain of norms: sums of squares of the state, and components of normalised vectors.

use floatproof_float::{BinaryOp, MathFunction};

use crate::domains::domain::Domain;
use crate::domains::queries::Queries;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::relations::expand::exact;
use crate::relations::squares::{bound_by_norms, scaled_component};
use crate::sets::set::Set;

#[derive(Clone, Debug, Default)]
pub(crate) struct NormDomain;

impl Domain for NormDomain {
    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let (Set::Float(set), true) = (results, graph.relational && depth > 0) else { return };
        let bound = match !graph.facts.norms.is_empty() && adds_square(graph, expression) {
            true => exact(graph, env, expression).map(|form| bound_by_norms(graph, env, form)),
            false => scaled_component(graph, env, expression),
        };
        if let Some(bound) = bound {
            *set = set.meet(&bound.rounded(set.format()));
        }
    }
}

fn adds_square(graph: &Graph, expression: &Expression) -> bool {
    let is_square = |&node: &NodeId| {
        graph.expression(node).is_some_and(|it| {
            it.operator == Operator::Float(BinaryOp::Mul) && it.operands()[0] == it.operands()[1]
        })
    };
    match (expression.operator, expression.operands()) {
        (Operator::Float(BinaryOp::Add), operands) => operands.iter().any(is_square),
        (Operator::Math(MathFunction::Fma), [a, b, _]) => a == b,
        _ => false,
    }
}
