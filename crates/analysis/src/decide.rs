//! One analysis from start to end.

use std::collections::BTreeSet;
use std::time::Instant;

use floatproof_frontend::Project;
use floatproof_program::{Goal, Rules};
use floatproof_prover::Prover;

use crate::clock::Clock;
use crate::engines::Workshop;
use crate::ledger::Ledger;
use crate::{Outcome, Progress, Settings, on_threads, schedule, verdicts};

/// The survey is given up after this part of the time, so that search has some too.
const SURVEY_SHARE: f64 = 0.7;

/// Decides every check that the entries can reach in the call graph.
pub fn check(
    project: &Project,
    rules: &Rules,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome {
    let program = &project.program;
    let entries = settings.share.as_ref().unwrap_or(&rules.entries);
    // An entry may call a function whose address setup or an entry outside the share has stored.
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
    let survey_end = settings.after_share(SURVEY_SHARE);
    on_threads(settings.jobs, || {
        Clock::during(settings, |clock| {
            progress(Progress { checks: goals.len(), ..Progress::default() });
            let mut prover = Prover::survey(program, rules, &|| {
                clock.engines_must_stop() || survey_end.is_some_and(|end| Instant::now() >= end)
            });
            decide_with(&mut prover, project, rules, goals, settings, clock, progress)
        })
    })
}

/// The part of [`decide`] that follows the survey.
pub(crate) fn decide_with(
    prover: &mut Prover,
    project: &Project,
    rules: &Rules,
    goals: &BTreeSet<Goal>,
    settings: &Settings,
    clock: &Clock,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome<Goal> {
    let mut ledger = Ledger::new(&project.program, prover, &rules.entries, goals, settings);
    let workshop = Workshop::new(project, rules, settings, clock);
    let known =
        settings.known_witnesses.iter().map(|(check, input)| (Goal::Raise(*check), input.clone()));
    workshop.confirm(&mut ledger, known.collect());
    schedule::run(&workshop, prover, &mut ledger, progress);
    verdicts::outcome(ledger, prover, rules, settings, workshop.native.failure())
}
