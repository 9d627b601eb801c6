//! Noting the goals that a state may meet.

use floatproof_program::{FunctionId, Goal};

use super::Walk;
use crate::sets::set::Set;
use crate::states::state::State;
use crate::values::refute::{Claim, Refutation};

/// Case splits on alarms may take this many steps, plus as many as the rest of the job takes.
const FREE_SPLITTING_STEPS: u64 = 20_000;

impl Walk<'_, '_> {
    /// Notes that `state` may meet `goal`, unless the `claim` that this needs can be refuted.
    pub(super) fn alarm(&mut self, state: &State, goal: Goal, claim: Option<&Claim>) {
        if self.guessing || self.context.quiet || self.job.silent {
            return;
        }
        let arguments = match &self.job.watched {
            None => None,
            Some(watched) if watched.goals.binary_search(&goal).is_err() => return,
            Some(_) => match self.suspects(state, goal, claim) {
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
    fn suspects(&mut self, state: &State, goal: Goal, claim: Option<&Claim>) -> Option<Vec<Set>> {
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
        let affordable = 2 * job.splitting_steps < job.steps + FREE_SPLITTING_STEPS;
        let cases = if earlier.is_none() && affordable { job.precision.cases } else { 0 };
        let before = self.graph.steps;
        let suspects =
            Refutation::attempt(&mut self.graph, &state.knowledge, claim, &self.parameters, cases);
        job.splitting_steps += if cases > 0 { self.graph.steps - before } else { 0 };
        suspects
    }

    /// Notes every goal in a function and in all that it may call.
    pub(super) fn alarm_all(&mut self, state: &State, function: FunctionId) {
        for goal in self.job.prover.goals_within(function) {
            if let Goal::Raise(check) = goal {
                self.reach(check.site);
            }
            self.alarm(state, goal, None);
        }
    }
}
