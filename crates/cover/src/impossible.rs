//! Why an objective of MC/DC is infeasible. This only explains a verdict, and never changes one.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::ProbeId;

use crate::decisions::{Decisions, Vector, links};
use crate::ledger::Ledger;
use crate::vectors::VectorGoals;
use crate::{Objective, Verdict};

impl Ledger<'_> {
    /// For each condition whose every pair has a vector that no run has, those vectors.
    pub fn impossible_vectors(
        &self,
        decisions: &Decisions,
        goals: &VectorGoals,
    ) -> BTreeMap<ProbeId, Vec<Vector>> {
        let explain = |open: (&Objective, &Verdict)| {
            let (&Objective::Independence(probe), Verdict::Infeasible(_)) = open else {
                return None;
            };
            let (first, _) = links(&self.project.program, probe)?;
            let decision = &decisions.0[&first];
            let is_impossible = |&index: &usize| {
                matches!(self.unmet(goals[&(first, index)]), Verdict::Infeasible(_))
            };
            let pairs = decision.pairs(probe).into_iter();
            let blamed: Option<BTreeSet<usize>> =
                pairs.map(|pair| pair.into_iter().find(is_impossible)).collect();
            Some((probe, blamed?.into_iter().map(|it| decision.vectors[it].clone()).collect()))
        };
        self.open.iter().filter_map(explain).collect()
    }
}
