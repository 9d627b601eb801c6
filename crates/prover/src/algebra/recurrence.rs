//! How some variables follow from their earlier values, and the linear systems within that.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_range::Interval;

use crate::algebra::interval::{IntervalExt, sum};
use crate::algebra::system::{Allowance, Input, LinearMap, System};

/// Variables that feed a block are solved together with it up to this size.
pub(crate) const LARGEST_BLOCK: usize = 12;
/// A longer count of steps limits nothing.
const FARTHEST_HORIZON: f64 = 1e12;
/// A query follows a response for at most this many steps.
const LONGEST_QUERY: usize = 1 << 10;

/// A factor, times the earlier value of a variable if there is one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Product {
    pub factor: Interval,
    /// With the range that it has in this update.
    pub variable: Option<(usize, Interval)>,
}

/// The new value of one variable.
#[derive(Clone, Debug)]
pub(crate) enum Row {
    Unchanged,
    /// A weighted sum of products, by their indices. It is a real number.
    Sum(Vec<(Interval, usize)>),
    /// It may be an infinity or NaN.
    NonFinite,
}

/// One way to get from an earlier state to a new one.
#[derive(Clone, Debug)]
pub(crate) struct Update {
    pub rows: Vec<Row>,
    pub products: Vec<Product>,
}

/// What an update does to a block of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Idle,
    Reset,
    Step,
}

/// Every state comes from one of these updates.
#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    pub updates: Vec<Update>,
}

impl Update {
    /// The weighted products of a row.
    pub fn terms(&self, variable: usize) -> &[(Interval, usize)] {
        if let Row::Sum(terms) = &self.rows[variable] { terms } else { &[] }
    }

    fn sources(&self, variable: usize) -> impl Iterator<Item = usize> {
        self.terms(variable).iter().filter_map(|&(_, it)| Some(self.products[it].variable?.0))
    }

    pub fn keeps(&self, variable: usize) -> bool {
        matches!(self.rows[variable], Row::Unchanged)
    }

    pub fn role(&self, block: &[usize]) -> Role {
        let recurs = |&it: &usize| self.keeps(it) || self.sources(it).any(|it| block.contains(&it));
        if block.iter().all(|&it| self.keeps(it)) {
            Role::Idle
        } else if block.iter().any(recurs) {
            Role::Step
        } else {
            Role::Reset
        }
    }

    /// Its effect on a block. Other variables are inputs, within their `solved` bounds if they
    /// have any.
    pub fn on(&self, block: &[usize], solved: &[Option<Interval>]) -> Option<LinearMap> {
        let zeros = vec![Interval::ZERO; block.len()];
        let (mut matrix, mut inputs) = (vec![zeros.clone(); block.len()], BTreeMap::new());
        for (row, &variable) in block.iter().enumerate() {
            match self.rows[variable] {
                Row::Unchanged => matrix[row][row] = Interval::ONE,
                Row::NonFinite => return None,
                Row::Sum(_) => {}
            }
            for &(weight, index) in self.terms(variable) {
                let Product { factor, variable } = self.products[index];
                match variable.and_then(|(own, _)| block.iter().position(|&it| it == own)) {
                    Some(column) => matrix[row][column] = matrix[row][column] + weight * factor,
                    None => {
                        let value = variable.map(|(own, range)| solved[own].unwrap_or(range));
                        let range = factor * value.unwrap_or(Interval::ONE);
                        let input = Input { weights: zeros.clone(), range };
                        let own = &mut inputs.entry(index).or_insert(input).weights[row];
                        *own = *own + weight;
                    }
                }
            }
        }
        Some(LinearMap { matrix, inputs: inputs.into_values().collect() })
    }

    /// What it adds to a variable, if that is all that it does to it.
    fn increment(&self, variable: usize) -> Option<Interval> {
        let LinearMap { matrix, inputs } = self.on(&[variable], &vec![None; self.rows.len()])?;
        (matrix[0][0] == Interval::ONE)
            .then(|| sum(inputs.iter().map(|it| it.weights[0] * it.range)))
    }
}

/// The system that some updates make of a block.
pub(crate) fn system_of<'u>(
    updates: impl IntoIterator<Item = &'u Update>,
    block: &[usize],
    solved: &[Option<Interval>],
) -> Option<System> {
    let mut system = System { size: block.len(), steps: Vec::new(), resets: Vec::new() };
    for update in updates {
        match update.role(block) {
            Role::Idle => {}
            Role::Reset => system.resets.push(update.on(block, solved)?.inputs),
            Role::Step => system.steps.push(update.on(block, solved)?),
        }
    }
    Some(system)
}

impl Recurrence {
    /// A variable, and all that its value depends on.
    pub fn upstream(&self, variable: usize) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![variable]);
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(self.updates.iter().flat_map(|update| update.sources(next)));
            }
        }
        found
    }

    /// A block with the variables that feed it and move in step with it, as far as there is room.
    /// Solved together, they keep their correlation.
    pub fn with_feeders(&self, block: &[usize]) -> Vec<usize> {
        let (mut all, mut next) = (block.to_vec(), 0);
        while let Some(&variable) = all.get(next) {
            for source in self.updates.iter().flat_map(|update| update.sources(variable)) {
                let moves_along = |update: &Update| {
                    update.keeps(source) == update.keeps(variable)
                        && !matches!(update.rows[source], Row::NonFinite)
                };
                if all.len() < LARGEST_BLOCK
                    && !all.contains(&source)
                    && self.updates.iter().all(moves_along)
                {
                    all.push(source);
                }
            }
            next += 1;
        }
        all
    }

    /// The most steps that a block can take after a reset. Each must move some counter by at least
    /// 1, always the same way, and the counter stays within its `bounds`.
    pub fn horizon(&self, block: &[usize], bounds: &[Interval]) -> Option<u64> {
        let counts = |counter: usize, sign: Interval| {
            self.updates.iter().all(|update| {
                let moves =
                    |least| update.increment(counter).is_some_and(|it| (it * sign).low >= least);
                match update.role(block) {
                    Role::Reset => true,
                    Role::Idle => moves(0.0),
                    Role::Step => moves(1.0),
                }
            })
        };
        let lengths = bounds.iter().map(|it| it.width().next_up().ceil() + 1.0).enumerate();
        let limits = lengths.filter(|&(counter, length)| {
            length <= FARTHEST_HORIZON
                && [Interval::ONE, -Interval::ONE].into_iter().any(|sign| counts(counter, sign))
        });
        limits.map(|(_, length)| length as u64).min()
    }

    /// Holds a weighted sum of variables in every state, given `bounds` that hold all states.
    pub fn bound_sum(
        &self,
        terms: &[(usize, f64)],
        bounds: &[Interval],
        allowance: &mut Allowance,
    ) -> Option<Interval> {
        let block = self.with_feeders(&Vec::from_iter(terms.iter().map(|&(it, _)| it)));
        let system = system_of(&self.updates, &block, &vec![None; bounds.len()])?;
        let mut weights: Vec<f64> = terms.iter().map(|&(_, weight)| weight).collect();
        weights.resize(block.len(), 0.0);
        let length = system.settling_time()?.min(LONGEST_QUERY);
        let magnitudes: Vec<f64> = block.iter().map(|&it| bounds[it].magnitude()).collect();
        Some(system.response(&weights, length, allowance)?.bound(&magnitudes))
            .filter(Interval::is_bounded)
    }
}
