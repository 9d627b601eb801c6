//! Bounds on variables from their recurrence: one block at a time, by the tightest method that works.
//!
//! Each bound holds for a state if all earlier states lie within the guess.

use std::collections::BTreeSet;

use floatproof_float::Format;
use floatproof_range::Interval;

use crate::algebra::recurrence::{LARGEST_BLOCK, system_of};
use crate::algebra::response::{Horizon, tighter};
use crate::algebra::system::Allowance;
use crate::induction::pieces::{Pieces, Problem};

/// Growth within a horizon may take up this part of a format's exponents.
const USEFUL_GROWTH: f64 = 0.82;

impl Problem<'_> {
    /// Bounds for the `wanted` variables, as far as any are found, and for others of their blocks.
    pub fn solve(
        self,
        wanted: &[(usize, Format)],
        allowance: &mut Allowance,
    ) -> Vec<Option<Interval>> {
        let recurrence = &self.dynamics.recurrence;
        let upstream = Vec::from_iter((0..self.guess.len()).map(|it| recurrence.upstream(it)));
        let mut order = wanted.to_vec();
        order.sort_by_key(|&(it, _)| upstream[it].len());
        let (mut solved, mut tried) = (vec![None; self.guess.len()], BTreeSet::new());
        for (variable, format) in order {
            let cycle =
                upstream[variable].iter().copied().filter(|&it| upstream[it].contains(&variable));
            let mut block: Vec<usize> = cycle.collect();
            if !tried.insert(block.clone()) {
                continue;
            }
            let mut found = self.block_bounds(&block, format, &solved, allowance);
            // Those that are bounded anyway, as a clamped one is, may serve as inputs.
            let is_wanted = |it: &usize| wanted.iter().any(|(own, _)| own == it);
            if found.is_none() && !block.iter().all(is_wanted) {
                block.retain(is_wanted);
                found = self.block_bounds(&block, format, &solved, allowance);
            }
            block
                .iter()
                .zip(found.into_iter().flatten())
                .for_each(|(&it, own)| solved[it] = Some(own));
        }
        solved
    }

    fn block_bounds(
        self,
        block: &[usize],
        format: Format,
        solved: &[Option<Interval>],
        allowance: &mut Allowance,
    ) -> Option<Vec<Interval>> {
        let recurrence = &self.dynamics.recurrence;
        (block.len() <= 2 * LARGEST_BLOCK).then_some(())?;
        let system = system_of(&recurrence.updates, block, solved)?;
        if let Some(alone) = system.bounds(allowance) {
            let fed = recurrence.with_feeders(block);
            let joint =
                (fed.len() > block.len()).then(|| system_of(&recurrence.updates, &fed, solved));
            return tighter(Some(alone), joint.flatten().and_then(|it| it.bounds(allowance)));
        }
        let pieces = Pieces::of(self, block, solved);
        if let found @ Some(_) =
            pieces.as_ref().and_then(|it| it.bounds(&|system, left| system.bounds(left), allowance))
        {
            return found;
        }
        let growth = USEFUL_GROWTH * f64::from(format.max_exponent().min(1023)) * 2f64.ln();
        let horizon = Horizon { steps: recurrence.horizon(block, self.guess)?, growth };
        system
            .least_bounds_by(horizon, allowance)
            .or_else(|| pieces?.bounds(&|system, left| system.bounds_by(horizon, left), allowance))
    }
}
