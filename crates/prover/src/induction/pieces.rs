//! Linear recurrences whose coefficients lie in a wide range, but do not change between resets.
//!
//! A *parameter* is a variable in the coefficients that no step of a block changes. Follow any state
//! back to the last *setter*: an update that changes a parameter, or has no earlier state. Since then
//! the parameters have been what the setter computed from its own leaves. So those leaves are split
//! into pieces, each of which gives a system of its own that starts with the setter. Leaves that are
//! older than a loop never change, and are split likewise.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_range::Interval;

use crate::algebra::interval::IntervalExt;
use crate::algebra::polynomial::range_of;
use crate::algebra::recurrence::{Role, Update, system_of};
use crate::algebra::system::{Allowance, Input, LinearMap, System};
use crate::domains::AbstractEnv;
use crate::domains::queries::Queries;
use crate::graph::{Graph, NodeId};
use crate::induction::step::{Dynamics, Step};
use crate::relations::evaluate::{Case, cone, even_halves};
use crate::sets::set::Set;

const DEEPEST_SPLIT: u32 = 24;
const MOST_LEAVES: usize = 8;

/// Narrower sets for some leaves.
type Piece = Vec<(NodeId, Set)>;
/// Finds a box that holds the states of a system.
pub(crate) type Method<'m> = &'m dyn Fn(&System, &mut Allowance) -> Option<Vec<Interval>>;

/// Some steps, and what is known of their variables.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub graph: &'a Graph,
    pub steps: &'a [Step],
    pub dynamics: &'a Dynamics,
    /// The nodes that have one value throughout.
    pub fixed: &'a AbstractEnv,
    /// The guess, which holds all earlier states.
    pub guess: &'a [Interval],
}

/// The pieces of one block.
pub(crate) struct Pieces<'a> {
    problem: Problem<'a>,
    block: &'a [usize],
    solved: &'a [Option<Interval>],
    parameters: BTreeSet<usize>,
    fixed_leaves: BTreeMap<NodeId, Set>,
}

impl<'a> Pieces<'a> {
    /// `None` if there is nothing to split.
    pub fn of(
        problem: Problem<'a>,
        block: &'a [usize],
        solved: &'a [Option<Interval>],
    ) -> Option<Self> {
        let Problem { graph, steps, dynamics, fixed, .. } = problem;
        let updates = &dynamics.recurrence.updates;
        let moving =
            Vec::from_iter((0..steps.len()).filter(|&it| updates[it].role(block) == Role::Step));
        let (mut parameters, mut fixed_leaves) = (BTreeSet::new(), BTreeMap::new());
        for &index in &moving {
            let (step, update) = (&steps[index], &updates[index]);
            let products = block.iter().flat_map(|&it| update.terms(it)).filter(|&&(_, it)| {
                update.products[it].variable.is_some_and(|(own, _)| block.contains(&own))
            });
            let atoms = products.flat_map(|&(_, it)| &dynamics.factors[index][it]).map(|it| it.0);
            for node in cone(graph, &step.env, atoms, |it| step.variable_of(it).is_some()) {
                if let Some(variable) = step.variable_of(node) {
                    parameters.extend(
                        moving.iter().all(|&it| steps[it].keeps(variable)).then_some(variable),
                    );
                } else if let (None, Some(set)) = (graph.expression(node), fixed.range(graph, node))
                {
                    fixed_leaves.insert(node, set.clone());
                }
            }
        }
        (!parameters.is_empty() || !fixed_leaves.is_empty()).then_some(Self {
            problem,
            block,
            solved,
            parameters,
            fixed_leaves,
        })
    }

    /// A box that holds the states of all pieces.
    pub fn bounds(&self, method: Method, allowance: &mut Allowance) -> Option<Vec<Interval>> {
        let (Problem { graph, steps, .. }, mut found) = (self.problem, None);
        for (index, setter) in steps.iter().enumerate().filter(|(_, it)| self.is_setter(it)) {
            let results = self.parameters.iter().map(|&it| setter.after[it]);
            let mut leaves = self.fixed_leaves.clone();
            for node in cone(graph, &setter.env, results, |_| false) {
                if graph.expression(node).is_none() {
                    leaves.entry(node).or_insert_with(|| setter.env.set(graph, node).clone());
                }
            }
            leaves.retain(|_, set| even_halves(set).is_some());
            let mut pending = vec![(Piece::from_iter(leaves.into_iter().take(MOST_LEAVES)), 0)];
            while let Some((piece, depth)) = pending.pop() {
                let Some(system) = self.system(index, &piece, allowance)? else { continue };
                if let Some(own) = method(&system, allowance) {
                    let earlier: Vec<Interval> = found.unwrap_or_else(|| own.clone());
                    found = Some(earlier.into_iter().zip(own).map(|(a, b)| a.hull(b)).collect());
                } else if depth < DEEPEST_SPLIT {
                    pending
                        .extend(self.halves(index, &piece, allowance)?.map(|it| (it, depth + 1)));
                } else {
                    return None;
                }
            }
        }
        found
    }

    fn is_setter(&self, step: &Step) -> bool {
        step.before.is_none() || !self.parameters.iter().all(|&it| step.keeps(it))
    }

    /// The cut that leaves the coefficients least uncertain.
    fn halves(
        &self,
        setter: usize,
        piece: &Piece,
        allowance: &mut Allowance,
    ) -> Option<[Piece; 2]> {
        let mut best: Option<(f64, [Piece; 2])> = None;
        for (index, (_, set)) in piece.iter().enumerate() {
            let Some(halves) = even_halves(set) else { continue };
            let halves = halves.map(|half| {
                let mut part = piece.clone();
                part[index].1 = half;
                part
            });
            let mut width = 0.0;
            for half in halves.iter().filter(|_| piece.len() > 1) {
                let system = self.system(setter, half, allowance)?;
                let rows = system.iter().flat_map(|it| &it.steps).flat_map(|it| &it.matrix);
                width += rows.flatten().map(|it| it.width()).sum::<f64>();
            }
            if best.as_ref().is_none_or(|(least, _)| width < *least) {
                best = Some((width, halves));
            }
        }
        best.map(|(_, halves)| halves)
    }

    /// The system that follows a setter within a piece; `Some(None)` if no run is in it.
    fn system(
        &self,
        setter: usize,
        piece: &Piece,
        allowance: &mut Allowance,
    ) -> Option<Option<System>> {
        let Problem { graph, steps, guess, .. } = self.problem;
        let before = graph.facts.steps.get();
        let start = Case::new(graph, &steps[setter].env, piece).and_then(|mut case| {
            let sets =
                self.parameters.iter().map(|&it| Some((it, case.set(steps[setter].after[it])?)));
            Some((sets.collect::<Option<Vec<_>>>()?, self.update(setter, &mut case)?))
        });
        let Some((parameters, start)) = start else { return Some(None) };
        let later = steps.iter().enumerate().filter(|(_, it)| !self.is_setter(it));
        let updates: Vec<Update> = later
            .filter_map(|(index, step)| {
                let before = step.before.as_ref()?;
                let fixed =
                    piece.iter().filter(|(it, _)| self.fixed_leaves.contains_key(it)).cloned();
                let given = parameters.iter().map(|(it, set)| (before[*it], set.clone()));
                let mut case = Case::new(graph, &step.env, &Vec::from_iter(fixed.chain(given)))?;
                self.update(index, &mut case)
            })
            .collect();
        let spent = graph.facts.steps.replace(before) - before;
        allowance.spend_steps(spent + 20)?;
        let mut system = system_of(&updates, self.block, self.solved)?;
        // What the setter keeps of the block comes from any piece.
        let LinearMap { matrix, mut inputs } = start.on(self.block, self.solved)?;
        inputs.extend(self.block.iter().enumerate().map(|(column, &variable)| Input {
            weights: matrix.iter().map(|row| row[column]).collect(),
            range: guess[variable],
        }));
        system.resets.push(inputs);
        Some(Some(system))
    }

    /// An update with the factors that it has in a case; `None` if no run is in it.
    fn update(&self, index: usize, case: &mut Case<AbstractEnv>) -> Option<Update> {
        let dynamics = self.problem.dynamics;
        let mut update = dynamics.recurrence.updates[index].clone();
        let used = self.block.iter().flat_map(|&it| update.terms(it)).map(|&(_, it)| it);
        for product in BTreeSet::from_iter(used) {
            let factor = &dynamics.factors[index][product];
            factor.iter().try_for_each(|&(node, _)| case.set(node).map(drop))?;
            update.products[product].factor =
                range_of(factor, |node| case.range(node).unwrap_or(Interval::WHOLE));
        }
        Some(update)
    }
}
