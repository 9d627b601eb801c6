//! Noting the goals that a state may meet.

use floatproof_program::{FunctionId, Goal, Kinds, SiteId};

use super::Analyser;
use crate::env::refute::{Claim, Refutation};
use crate::sets::set::Set;
use crate::states::state::State;

/// Case splits on alarms may take this many steps, plus as many as the rest of the job takes.
const FREE_SPLITTING_STEPS: u64 = 20_000;

impl Analyser<'_, '_> {
    pub(super) fn reach(&mut self, site: SiteId) {
        if !self.seeking_invariant {
            self.job.observations.reached.insert(site);
            self.job.observations.reached_effect = true;
        }
    }

    pub(super) fn checked(&self, site: SiteId) -> Kinds {
        self.rules.checked(self.program, site).when(!self.job.reporting.in_setup)
    }

    /// Notes that `state` may meet `goal`, unless the `claim` that this needs can be refuted.
    pub(super) fn alarm(&mut self, state: &State, goal: Goal, claim: Option<&Claim>) {
        if self.seeking_invariant || self.context.effects_only || self.job.reporting.in_setup {
            return;
        }
        let arguments = match &self.job.reporting.watched {
            None => None,
            Some(watched) if watched.goals.binary_search(&goal).is_err() => return,
            Some(_) => match self.alarm_arguments(state, goal, claim) {
                None => return,
                some => some,
            },
        };
        let alarm = self.alarms.entry(goal).or_default();
        alarm.arguments = match (alarm.arguments.take(), arguments) {
            (_, arguments) if alarm.blocks.is_empty() => arguments,
            (Some(old), Some(new)) => Some(old.iter().zip(&new).map(|(a, b)| a.join(b)).collect()),
            _ => None,
        };
        if !alarm.blocks.contains(&self.block) {
            alarm.blocks.push(self.block);
        }
    }

    /// The arguments with which `state` may meet `goal`; `None` if it cannot.
    fn alarm_arguments(
        &mut self,
        state: &State,
        goal: Goal,
        claim: Option<&Claim>,
    ) -> Option<Vec<Set>> {
        let reaching = self.sets(state, &self.parameters);
        let earlier = self.alarms.get(&goal);
        let is_known = earlier.is_some_and(|alarm| {
            alarm
                .arguments
                .as_ref()
                .is_none_or(|old| old.iter().zip(&reaching).all(|(old, new)| old.includes(new)))
        });
        let Some(claim) = claim.filter(|_| !is_known) else { return Some(reaching) };
        let job = &mut *self.job;
        let affordable = 2 * job.budget.splitting_steps < job.budget.steps + FREE_SPLITTING_STEPS;
        let cases =
            if earlier.is_none() && affordable { job.precision.refutation_cases } else { 0 };
        let before = self.graph.steps;
        let alarm_arguments =
            Refutation::attempt(&mut self.graph, &state.env, claim, &self.parameters, cases);
        job.budget.splitting_steps += if cases > 0 { self.graph.steps - before } else { 0 };
        alarm_arguments
    }

    /// Notes every goal in a function and in all that it may call.
    pub(super) fn alarm_all(&mut self, state: &State, function: FunctionId) {
        for goal in self.job.shared.goals_within(function) {
            if let Goal::Raise(check) = goal {
                self.reach(check.site);
            }
            self.alarm(state, goal, None);
        }
    }
}
