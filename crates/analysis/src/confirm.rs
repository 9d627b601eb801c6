//! From an input that an engine proposes to a finding: shrunk, interpreted, and run natively.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::time::Instant;

use floatproof_environment::is_possible;
use floatproof_native::Runner;
use floatproof_precise::Consequence;
use floatproof_program::interpreter::{Ending, Interpreter, Scalar, Taint};
use floatproof_program::{Check, ContractPoint, Datum, Goal, Input, Kind, Type};
use floatproof_prover::guarded;
use floatproof_search::Judgement;
use rayon::prelude::*;

use crate::context::Context;
use crate::ledger::Ledger;
use crate::{Confirmation, Finding, Merit};

/// How many inputs for one goal are tried in one batch.
const MOST_ATTEMPTS: usize = 3;
/// How many are interpreted to choose those.
const MOST_CANDIDATES: usize = 12;
/// Against a deadline, a batch of more goals leaves near misses of the range to later rounds.
const LARGE_BATCH: usize = 300;
/// About how often the report runs a witness again.
const RUNS_TO_DESCRIBE: u32 = 3;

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
            let merit = || Merit::at_most(&self.project.program, goal, &input);
            if ledger.states.get(&goal).is_some_and(|state| state.would_take(merit())) {
                by_goal.entry(goal).or_default().push(input);
            }
        }
        if by_goal.is_empty() {
            return Vec::new();
        }
        let runner = self.runner();
        // If time runs out, the goals with the smallest inputs are done.
        let mut by_goal = Vec::from_iter(by_goal);
        by_goal.sort_by_cached_key(|(_, inputs)| inputs.iter().map(|it| it.data().count()).min());
        let is_large = self.settings.deadline.is_some() && by_goal.len() > LARGE_BATCH;
        let in_time = by_goal.into_iter().take_while(|_| !self.clock.all_must_stop());
        let trials: BTreeMap<Goal, Vec<(Input, Trial)>> = in_time
            .par_bridge()
            .map(|(goal, inputs)| {
                let known = ledger.states[&goal].merit();
                let is_hurried = is_large && known.is_none() && is_out_of_range(goal);
                (goal, self.try_until_confirmed(runner, goal, known, inputs, is_hurried))
            })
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

    /// Tries the most convincing inputs that are better than `known`, until one is confirmed.
    fn try_until_confirmed(
        &self,
        runner: Option<&Runner>,
        goal: Goal,
        known: Option<Merit>,
        mut inputs: Vec<Input>,
        is_hurried: bool,
    ) -> Vec<(Input, Trial)> {
        let merit_of = |input: &Input| match is_hurried {
            true => Merit::at_least(&self.project.program, goal, input),
            false => Merit::of(self.interpreter(), goal, input),
        };
        inputs.sort_by_cached_key(|input| {
            let merit = Reverse(Merit::at_most(&self.project.program, goal, input));
            (merit, input.stub_calls.len(), input.globals.len(), input.calls.len())
        });
        inputs.truncate(MOST_CANDIDATES);
        let judged = inputs.into_iter().map(|it| (merit_of(&it), it));
        let mut inputs = Vec::from_iter(judged.filter(|&(merit, _)| known < Some(merit)));
        // One that rests on undefined bits may behave otherwise in the next build.
        let taint = |input: &Input| self.interpreter().run_to(input, goal).taint_at(goal);
        if inputs.len() > 1 {
            inputs.sort_by_cached_key(|(merit, input)| {
                (taint(input).is_none_or(|taint| taint.contains(Taint::UNDEFINED)), Reverse(*merit))
            });
        }
        let mut trials = Vec::new();
        for (merit, input) in inputs.into_iter().take(MOST_ATTEMPTS) {
            if runner.is_some() && self.clock.all_must_stop() {
                break;
            }
            let shrunk = self.shrink(goal, &input, merit, &merit_of);
            let trial = (shrunk.map(|(merit, shrunk)| self.trial(runner, goal, shrunk, merit)))
                .filter(|trial| matches!(trial, Trial::Confirmed(_)))
                .unwrap_or_else(|| self.trial(runner, goal, input.clone(), merit));
            let is_confirmed = matches!(trial, Trial::Confirmed(_));
            trials.push((input, trial));
            if is_confirmed {
                break;
            }
        }
        trials
    }

    /// A simpler input of no less merit, unless time is so short that it is better spent on
    /// confirming. Judging each step is slow, so that is done only if the plain way loses merit.
    fn shrink(
        &self,
        goal: Goal,
        input: &Input,
        merit: Merit,
        merit_of: &dyn Fn(&Input) -> Merit,
    ) -> Option<(Merit, Input)> {
        let compiled = self.compiled().filter(|_| !self.clock.engines_must_stop())?;
        let judge = |input: &Input| self.judge(goal, input, |it| it >= merit);
        for judge in [None, Some(&judge as _)] {
            let shrunk = guarded(|| compiled.shrink_while(goal, input, judge)).ok();
            let shrunk = shrunk.filter(|shrunk| shrunk != input)?;
            let own = merit_of(&shrunk);
            if own >= merit {
                return Some((own, shrunk));
            }
        }
        None
    }

    /// Whether an input that meets a goal has enough merit.
    pub fn judge(&self, goal: Goal, input: &Input, suffices: impl Fn(Merit) -> bool) -> Judgement {
        if !suffices(Merit::at_most(&self.project.program, goal, input)) {
            return Judgement { is_accepted: false, steps: 0 };
        }
        let (merit, steps) = Merit::with_steps(self.interpreter(), goal, input);
        Judgement { is_accepted: suffices(merit), steps }
    }

    fn trial(&self, runner: Option<&Runner>, goal: Goal, input: Input, merit: Merit) -> Trial {
        let ends_in_writer =
            input.calls.last().is_some_and(|it| self.rules.writers.contains(&it.function));
        let is_possible = is_possible(&self.project.program, self.rules, &input)
            && input.calls.iter().all(|it| self.callable().contains(&it.function));
        let (interpreter, start) = (self.interpreter(), Instant::now());
        if ends_in_writer || !is_possible || !interpreter.run_to(&input, goal).meets(goal) {
            return Trial::Missed;
        }
        self.clock.set_aside(start.elapsed() * RUNS_TO_DESCRIBE / self.settings.jobs as u32);
        let confirmed = runner.map_or(Ok(Some(Confirmation::Interpreter)), |runner| {
            run_natively(runner, self.interpreter(), goal, &input)
        });
        match confirmed {
            Ok(Some(confirmed)) => Trial::Confirmed(Finding { input, confirmed, merit }),
            _ => Trial::Rejected,
        }
    }
}

fn is_out_of_range(goal: Goal) -> bool {
    matches!(goal, Goal::Raise(check) if matches!(check.kind, Kind::Overflow | Kind::Underflow))
}

/// What has confirmed an input that meets a goal in the interpreter, once it has run natively too.
/// `None` if the two disagree.
pub fn run_natively(
    runner: &Runner,
    interpreter: &Interpreter<'_>,
    goal: Goal,
    input: &Input,
) -> io::Result<Option<Confirmation>> {
    match goal {
        Goal::Raise(check) if check.kind == Kind::Contract => {
            compare_results(runner, interpreter, check, input)
        }
        _ => Ok(runner.run_to(input, goal)?.meets(goal).then_some(Confirmation::Native)),
    }
}

/// Compiled code has no test of a contract, so the two runs are compared by what they return. That
/// shows a broken one only if it can speak of nothing else than arguments and results.
fn compare_results(
    runner: &Runner,
    interpreter: &Interpreter<'_>,
    check: Check,
    input: &Input,
) -> io::Result<Option<Confirmation>> {
    let (program, native) = (interpreter.program(), runner.run(input)?);
    let expected = Consequence::of(interpreter, input, check).run;
    let is_same = |(own, other): (&Scalar, &Option<Datum>)| match other.map(Scalar::from) {
        Some(Scalar::Float(value)) if value.is_nan() => own.float().is_some_and(|it| it.is_nan()),
        other => other.is_none_or(|it| it == *own),
    };
    let mut results = expected.results.iter().zip(&native.results);
    if !results.all(|(own, other)| own.iter().zip(other).all(is_same)) {
        return Ok(None);
    }
    let shows_all = input.calls.last().is_some_and(|call| {
        let (entry, reach) = (&program.functions[call.function], program.reach([call.function]));
        !entry.parameters.iter().chain(&entry.results).any(|&ty| ty == Type::Pointer)
            && reach.globals.iter().all(|&id| program.globals[id].constant)
    });
    let is_seen = shows_all
        && program.contracts.get(&check.site).is_some_and(|it| it.point == ContractPoint::Return)
        && expected.ending == Ending::Returned
        && native.results.len() == input.calls.len();
    Ok(Some(if is_seen { Confirmation::Native } else { Confirmation::Interpreter }))
}
