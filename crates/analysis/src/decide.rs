//! One analysis from start to end.

use std::collections::BTreeSet;

use floatproof_frontend::Project;
use floatproof_program::{Goal, Rules, SiteId};
use floatproof_prover::Prover;

use crate::allowance::Allowance;
use crate::clock::Clock;
use crate::conditional::{self, Attempts};
use crate::context::Context;
use crate::ledger::Ledger;
use crate::{Finding, Outcome, Progress, Settings, easy_findings, on_threads, schedule, verdicts};

/// After this part of the time, the first pass assumes the worst of static memory.
const SETTLING_PART: f64 = 0.55;
/// After this part it is given up, so that search has some too.
const FIRST_PASS_PART: f64 = 0.7;
/// The part of their patience that engines have for goals which are proved under conditions at once.
const PATIENCE_IF_CONDITIONAL: f64 = 0.2;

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
    on_threads(settings.jobs, || {
        progress(Progress { checks: goals.len(), ..Progress::default() });
        Clock::during(settings, |clock| {
            let context = Context::new(project, rules, settings, clock);
            let found = easy_findings::find(&context, goals, progress);
            clock.begin_stage(FIRST_PASS_PART);
            let (settle_by, stop) =
                (settings.after_part(SETTLING_PART), || clock.engines_must_stop());
            let mut prover = Prover::first_pass_by(program, rules, settle_by, &stop);
            run_engines(&context, &mut prover, goals, found, progress)
        })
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
        Clock::during(settings, |clock| {
            let context = Context::new(project, rules, settings, clock);
            run_engines(&context, prover, &goals, Vec::new(), &|_| {}).of_checks()
        })
    })
}

/// All that follows the first pass.
fn run_engines(
    context: &Context,
    prover: &mut Prover,
    goals: &BTreeSet<Goal>,
    found: Vec<(Goal, Finding)>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome<Goal> {
    let &Context { project, rules, settings, clock, .. } = context;
    let mut ledger = Ledger::new(&project.program, prover, rules, goals, settings);
    for (goal, finding) in found {
        ledger.note_hit(goal, &finding.input);
        ledger.accept(goal, finding);
    }
    let allowance = Allowance::of(settings, &ledger, clock.time_left());
    let conditions = &conditional::open_conditions(prover);
    clock.begin_stage(if conditions.is_empty() { 1.0 } else { 1.0 - conditional::PART_OF_TIME });
    let known = settings.known_witnesses.iter();
    let known = known.map(|(check, input)| (Goal::Raise(*check), input.clone()));
    context.confirm(&mut ledger, known.collect());

    // A goal that a condition settles so easily seldom holds without it. So a short stage may do.
    let hurried = allowance.less_patient(PATIENCE_IF_CONDITIONAL);
    let conditional = Attempts { context, prover, ledger: &ledger, conditions }.quickly_proved();
    let allowance_for = |ledger: &Ledger| {
        let mut open = ledger.states.iter().filter(|(_, state)| state.is_open()).peekable();
        let is_settled = open.peek().is_some() && open.all(|(goal, _)| conditional.contains(goal));
        if is_settled { hurried } else { allowance }
    };
    schedule::run(context, prover, &mut ledger, &allowance_for, progress);

    clock.begin_stage(1.0);
    let safe_if = Attempts { context, prover, ledger: &ledger, conditions }.safe_if(allowance);
    let mut outcome = verdicts::outcome(ledger, prover, rules, settings, context.native_failure());
    let needs_strict = rules.needs_strict(&project.program);
    conditional::enter(&mut outcome, safe_if, needs_strict);
    outcome
}
