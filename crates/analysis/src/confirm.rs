//! From an input that an engine proposes to a finding: shrunk, interpreted, and run natively.

use std::collections::BTreeMap;

use floatproof_environment::is_possible;
use floatproof_native::Runner;
use floatproof_program::interpreter::Taint;
use floatproof_program::{Goal, Input};
use floatproof_prover::guarded;
use rayon::prelude::*;

use crate::context::Context;
use crate::ledger::Ledger;
use crate::{Confirmation, Finding};

/// How many inputs for one goal are tried in one batch.
const MOST_ATTEMPTS: usize = 3;
/// How many are interpreted to choose those.
const MOST_CANDIDATES: usize = 12;

/// What became of a proposed input.
enum Trial {
    /// The interpreter does not meet the goal with it, in a call of an entry.
    Missed,
    /// The interpreter does, but the native program does not.
    Rejected,
    Confirmed(Finding),
}

impl Context<'_> {
    /// Enters the best of `proposals` for each goal that can use one, and returns the new findings.
    pub fn confirm(
        &self,
        ledger: &mut Ledger,
        proposals: Vec<(Goal, Input)>,
    ) -> Vec<(Goal, Input)> {
        let mut by_goal: BTreeMap<Goal, Vec<Input>> = BTreeMap::new();
        for (goal, input) in proposals {
            if ledger
                .states
                .get(&goal)
                .is_some_and(|state| state.wants_witness(input.is_ordinary()))
            {
                by_goal.entry(goal).or_default().push(input);
            }
        }
        if by_goal.is_empty() {
            return Vec::new();
        }
        let runner = self.runner();
        let trials: Vec<(Goal, Vec<(Input, Trial)>)> = by_goal
            .into_par_iter()
            .map(|(goal, inputs)| (goal, self.try_until_confirmed(runner, goal, inputs)))
            .collect();
        let mut found = Vec::new();
        for (goal, (input, trial)) in trials
            .into_iter()
            .flat_map(|(goal, trials)| trials.into_iter().map(move |trial| (goal, trial)))
        {
            match trial {
                Trial::Missed => continue,
                Trial::Rejected => ledger.reject(goal),
                Trial::Confirmed(finding) => {
                    found.push((goal, finding.input.clone()));
                    ledger.accept(goal, finding);
                }
            }
            ledger.note_hit(goal, &input);
        }
        found
    }

    /// Tries the most convincing inputs first, until one is confirmed.
    fn try_until_confirmed(
        &self,
        runner: Option<&Runner>,
        goal: Goal,
        mut inputs: Vec<Input>,
    ) -> Vec<(Input, Trial)> {
        inputs.sort_by_key(|input| {
            (!input.is_ordinary(), input.stub_calls.len(), input.globals.len(), input.calls.len())
        });
        inputs.truncate(MOST_CANDIDATES);
        // One that rests on undefined bits may behave otherwise in the next build.
        let taint = |input: &Input| self.interpreter().run_to(input, goal).taint_at(goal);
        if inputs.len() > 1 {
            inputs.sort_by_cached_key(|input| {
                taint(input).is_none_or(|taint| taint.contains(Taint::UNDEFINED))
            });
        }
        let mut trials = Vec::new();
        for input in inputs.into_iter().take(MOST_ATTEMPTS) {
            if runner.is_some() && self.clock.all_must_stop() {
                break;
            }
            let shrunk = self.shrink(goal, &input).map(|shrunk| self.trial(runner, goal, shrunk));
            let trial = shrunk
                .filter(|trial| matches!(trial, Trial::Confirmed(_)))
                .unwrap_or_else(|| self.trial(runner, goal, input.clone()));
            let is_confirmed = matches!(trial, Trial::Confirmed(_));
            trials.push((input, trial));
            if is_confirmed {
                break;
            }
        }
        trials
    }

    /// A simpler input, unless time is so short that it is better spent on confirming.
    fn shrink(&self, goal: Goal, input: &Input) -> Option<Input> {
        let compiled = self.compiled().filter(|_| !self.clock.engines_must_stop())?;
        guarded(|| compiled.shrink(goal, input)).ok().filter(|shrunk| shrunk != input)
    }

    fn trial(&self, runner: Option<&Runner>, goal: Goal, input: Input) -> Trial {
        let ends_in_writer =
            input.calls.last().is_some_and(|it| self.rules.writers.contains(&it.function));
        let is_possible = is_possible(&self.project.program, self.rules, &input);
        if ends_in_writer || !is_possible || !self.interpreter().run_to(&input, goal).meets(goal) {
            return Trial::Missed;
        }
        let confirmed = match runner.map(|runner| runner.run_to(&input, goal)) {
            None => Confirmation::Interpreter,
            Some(Ok(run)) if run.meets(goal) => Confirmation::Native,
            Some(_) => return Trial::Rejected,
        };
        Trial::Confirmed(Finding { input, confirmed })
    }
}
