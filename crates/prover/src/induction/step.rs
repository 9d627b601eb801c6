//! The ways from one state to the next, and their recurrence.

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_range::Interval;

use crate::algebra::polynomial::{Monomial, product, range_of};
use crate::algebra::recurrence::{Product, Recurrence, Row, Update};
use crate::domains::AbstractEnv;
use crate::graph::{Graph, NodeId};
use crate::relations::evaluate::cone;
use crate::relations::expand::{expand, form_of, leads_to_state, real_range};
use crate::sets::set::Set;

/// Some paths that lead to a state.
#[derive(Clone)]
pub(crate) struct Step {
    /// What holds at their end.
    pub env: AbstractEnv,
    /// The variables in some earlier state, if there is one.
    pub before: Option<Rc<[NodeId]>>,
    pub after: Vec<NodeId>,
}

/// The recurrence that some steps make.
pub(crate) struct Dynamics {
    /// With one update for each step.
    pub recurrence: Recurrence,
    /// The factor of each product of each update.
    pub factors: Vec<Vec<Monomial<NodeId>>>,
}

impl Step {
    pub fn keeps(&self, variable: usize) -> bool {
        self.before.as_ref().is_some_and(|before| before[variable] == self.after[variable])
    }

    /// The variable whose earlier value a node is.
    pub fn variable_of(&self, node: NodeId) -> Option<usize> {
        self.before.as_ref()?.iter().position(|&it| it == node)
    }

    /// A monomial as a factor times one float variable, by preference one that the step changes.
    fn product(&self, graph: &Graph, monomial: &Monomial<NodeId>) -> (Product, Monomial<NodeId>) {
        let range = |node| real_range(graph, &self.env, node);
        let variables = monomial.iter().filter_map(|&(node, exponent)| {
            let is_float = matches!(self.env.set(graph, node), Set::Float(_));
            let fits = exponent > 0 && (is_float || monomial[..] == [(node, 1)]);
            Some((self.variable_of(node).filter(|_| fits)?, node))
        });
        let chosen = variables.min_by_key(|&(variable, _)| self.keeps(variable));
        let rest = chosen.map_or(monomial.clone(), |(_, node)| product(monomial, &[(node, -1)]));
        let variable = chosen.map(|(variable, node)| (variable, range(node)));
        (Product { factor: range_of(&rest, range), variable }, rest)
    }

    fn update(&self, graph: &Graph) -> (Update, Vec<Monomial<NodeId>>) {
        let (mut products, mut factors) = (Vec::new(), Vec::new());
        let mut indices: BTreeMap<Monomial<NodeId>, usize> = BTreeMap::new();
        let rows = self.after.iter().enumerate().map(|(variable, &node)| {
            if self.keeps(variable) {
                return Row::Unchanged;
            }
            let Some(form) = form_of(graph, &self.env, node) else { return Row::NonFinite };
            let form = expand(graph, &self.env, form, |_, atom, own| {
                self.variable_of(atom).is_none() && leads_to_state(graph, atom, own)
            });
            let term = |(monomial, weight): (&Monomial<NodeId>, Interval)| {
                let index = indices.entry(monomial.clone()).or_insert_with(|| {
                    let (product, factor) = self.product(graph, monomial);
                    products.push(product);
                    factors.push(factor);
                    products.len() - 1
                });
                (weight, *index)
            };
            Row::Sum(form.terms().map(term).collect())
        });
        (Update { rows: rows.collect(), products }, factors)
    }
}

impl Dynamics {
    pub fn of(graph: &Graph, steps: &[Step]) -> Self {
        let (updates, factors) = steps.iter().map(|step| step.update(graph)).unzip();
        Self { recurrence: Recurrence { updates }, factors }
    }

    /// Whether no factor in the rows of a variable is computed from a float that changes with it.
    pub fn is_linear(&self, graph: &Graph, steps: &[Step], variable: usize) -> bool {
        let mut all = steps.iter().zip(&self.recurrence.updates).zip(&self.factors);
        all.all(|((step, update), factors)| {
            let atoms = update.terms(variable).iter().flat_map(|&(_, it)| &factors[it]);
            let atoms = atoms.map(|it| it.0).filter(|&it| graph.nodes[it].follows_state);
            let sources = cone(graph, &step.env, atoms, |it| step.variable_of(it).is_some());
            sources.into_iter().all(|node| {
                step.variable_of(node).is_none_or(|it| step.keeps(it))
                    || matches!(step.env.set(graph, node), Set::Int(_))
            })
        })
    }
}
