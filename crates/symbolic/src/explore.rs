//! Explores an entry for goals, and shares out the budget among the traversals that do so.

use std::collections::BTreeSet;

use floatproof_program::{FunctionId, Goal, Input};

use crate::budget::Budget;
use crate::campaign::Campaign;
use crate::executor::{Bounds, Mode};
use crate::explorer::Explorer;
use crate::solving::Method;
use crate::traversal::Traversal;

/// The steps of each traversal's first slice. Each round doubles them.
const FIRST_SLICE: u64 = 200_000;
/// A goal that only the loop bound leaves open is tried again with this many times the bound.
const DEEPER: u32 = 16;

/// What an exploration of one entry found. No goal is in two of these.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// Inputs with which the interpreter meets these goals.
    pub witnesses: Vec<(Goal, Input)>,
    /// No call of the entry meets these, after any earlier calls.
    pub refuted: BTreeSet<Goal>,
    /// None meets these within [`Budget::loop_bound`] iterations of each loop and levels of
    /// recursion.
    pub bounded: BTreeSet<Goal>,
    /// The queries that need more steps, for the goals whose proof lacks nothing else.
    pub queries_left: usize,
    /// The steps that it took.
    pub steps: u64,
    /// Whether it ended by itself, so that more steps would change nothing.
    pub complete: bool,
}

impl Explorer<'_> {
    /// Looks for runs of `entry` that meet the goals, and for proofs that there are none.
    ///
    /// Up to three traversals alternate. The first proves within the loop bound. A deeper one
    /// starts if only that bound is in the way, and one in [`Mode::Witness`] if a spurious model
    /// may be due to over-approximation.
    pub fn explore(&self, entry: FunctionId, goals: &[Goal], budget: &Budget) -> Exploration {
        let mut campaign = Campaign::new(self, entry, goals, Method::Solver, budget);
        let bounds = Bounds { iterations: budget.loop_bound, calls: 1 };
        let deep = Bounds { iterations: bounds.iterations.max(1).saturating_mul(DEEPER), calls: 1 };
        let all = campaign.reach.all.clone();
        let mut first = Traversal::new(&campaign, Mode::Proof, bounds, all);
        let (mut deeper, mut concrete) = (None, None);
        let (mut slice, mut busy) = (FIRST_SLICE, true);
        while busy && !campaign.meter.is_over() {
            busy = first.work(&mut campaign, slice);
            if deeper.is_none() && first.has_seen_all_paths() && !first.beyond_bound().is_empty() {
                deeper = Some(Traversal::new(&campaign, Mode::Proof, deep, first.beyond_bound()));
            }
            if concrete.is_none()
                && [&first].into_iter().chain(&deeper).any(Traversal::has_spurious_models)
            {
                let calls = bounds.iterations.max(1) as usize;
                let refuted = first.refuted(&mut campaign).0;
                let all = campaign.reach.all.without(&refuted);
                concrete =
                    Some(Traversal::new(&campaign, Mode::Witness, Bounds { calls, ..deep }, all));
            }
            for traversal in deeper.iter_mut().chain(&mut concrete) {
                busy |= traversal.work(&mut campaign, slice);
            }
            slice = slice.saturating_mul(2);
        }

        let (mut refuted, bounded) = first.refuted(&mut campaign);
        let queries_left = first.queries_before_proofs(&mut campaign);
        if let Some(deeper) = deeper {
            refuted.add(&deeper.refuted(&mut campaign).0);
        }
        let Campaign { goals, met, witnesses, meter, .. } = campaign;
        let (refuted, bounded) = (refuted.without(&met), bounded.without(&met).without(&refuted));
        Exploration {
            witnesses,
            refuted: refuted.members().map(|index| goals[index]).collect(),
            bounded: bounded.members().map(|index| goals[index]).collect(),
            queries_left,
            steps: meter.spent,
            complete: !busy,
        }
    }

    /// Looks for runs of `entry` that meet the goals among the real roots of path conditions.
    /// This finds witnesses only.
    pub fn try_roots(&self, entry: FunctionId, goals: &[Goal], budget: &Budget) -> Exploration {
        let mut campaign = Campaign::new(self, entry, goals, Method::Roots, budget);
        let (bounds, all) =
            (Bounds { iterations: budget.loop_bound, calls: 1 }, campaign.reach.all.clone());
        let mut traversal = Traversal::new(&campaign, Mode::Witness, bounds, all);
        let mut busy = true;
        while busy && !campaign.meter.is_over() {
            busy = traversal.work(&mut campaign, FIRST_SLICE);
        }
        let Campaign { witnesses, meter, .. } = campaign;
        Exploration { witnesses, steps: meter.spent, complete: !busy, ..Exploration::default() }
    }
}
