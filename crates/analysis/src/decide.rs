//! One analysis from start to end.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use floatproof_frontend::Project;
use floatproof_program::{Goal, Rules, SiteId};
use floatproof_prover::Prover;

use crate::clock::Clock;
use crate::conditional::{self, Attempts};
use crate::context::Context;
use crate::ledger::Ledger;
use crate::{Outcome, Progress, Settings, on_threads, schedule, verdicts};

/// The first pass is given up after this part of the time, so that search has some too.
const FIRST_PASS_PART: f64 = 0.7;

/// Decides every check that the entries can reach in the call graph.
pub fn check(
    project: &Project,
    rules: &Rules,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome {
    let program = &project.program;
    let entries = settings.subset.as_ref().unwrap_or(&rules.entries);
    // An entry may call a function whose address setup or an entry outside the subset has stored.
    let pointed_to = program.reach(rules.entries.iter().chain(&rules.setup).copied()).address_taken;
    let sites = program.reach(entries.iter().copied().chain(pointed_to)).sites(program);
    let goals = rules.checks_at(program, sites).map(Goal::Raise).collect();
    decide(project, rules, &goals, settings, progress).of_checks()
}

/// Looks for a confirmed input that meets each goal, or a proof that there is none. An exception
/// must be of a kind that `rules` select.
pub fn decide(
    project: &Project,
    rules: &Rules,
    goals: &BTreeSet<Goal>,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome<Goal> {
    let program = &project.program;
    // The prover raises no alarm for other kinds, which would read as a proof.
    let is_watched = |goal: &Goal| match goal {
        Goal::Raise(check) => rules.checked(program, check.site).contains(check.kind),
        Goal::Pass(..) => true,
    };
    assert!(goals.iter().all(is_watched), "a goal is of a kind that is not selected");
    let first_pass_end = settings.after_part(FIRST_PASS_PART);
    on_threads(settings.jobs, || {
        progress(Progress { checks: goals.len(), ..Progress::default() });
        let mut prover = Clock::during(settings, |clock| {
            Prover::first_pass(program, rules, &|| {
                clock.engines_must_stop() || first_pass_end.is_some_and(|end| Instant::now() >= end)
            })
        });
        run_engines(&mut prover, project, rules, goals, settings, progress)
    })
}

/// Decides the checks at `sites`, given a `prover` that has made its first pass.
pub fn check_with(
    prover: &mut Prover,
    project: &Project,
    rules: &Rules,
    sites: &BTreeSet<SiteId>,
    settings: &Settings,
) -> Outcome {
    let goals = rules.checks_at(&project.program, sites.iter().copied()).map(Goal::Raise).collect();
    on_threads(settings.jobs, || {
        run_engines(prover, project, rules, &goals, settings, &|_| {}).of_checks()
    })
}

/// All that follows the first pass.
fn run_engines(
    prover: &mut Prover,
    project: &Project,
    rules: &Rules,
    goals: &BTreeSet<Goal>,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome<Goal> {
    let mut ledger = Ledger::new(&project.program, prover, rules, goals, settings);
    let budget = schedule::default_budget(settings, &ledger);
    let has_conditions = !conditional::open_conditions(prover).is_empty();
    let share = if has_conditions { 1.0 - conditional::SHARE } else { 1.0 };
    let unconditional = Settings { deadline: settings.after_part(share), ..settings.clone() };
    let no_native_run = Clock::during(&unconditional, |clock| {
        let context = Context::new(project, rules, &unconditional, clock);
        let known = settings
            .known_witnesses
            .iter()
            .map(|(check, input)| (Goal::Raise(*check), input.clone()));
        context.confirm(&mut ledger, known.collect());
        let budget =
            if settings.deadline.is_some() { Duration::MAX } else { budget.mul_f64(share) };
        schedule::run(&context, prover, &mut ledger, budget, progress);
        context.native_failure()
    });
    let safe_if = Clock::during(settings, |clock| {
        let left = settings.deadline.map(|end| end.saturating_duration_since(Instant::now()) / 4);
        let budget = left.unwrap_or(budget.mul_f64(conditional::SHARE));
        Attempts { project, rules, settings, clock, prover, ledger: &ledger }.safe_if(budget)
    });
    let mut outcome = verdicts::outcome(ledger, prover, rules, settings, no_native_run);
    let needs_strict = rules.needs_strict(&project.program);
    conditional::enter(&mut outcome, safe_if, needs_strict);
    outcome
}
