//! One run of coverage from start to end.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_analysis::{self as analysis, Settings};
use floatproof_frontend::Project;
use floatproof_program::{Goal, ProbeId, ProbeRole, Rules};

use crate::decisions::Decisions;
use crate::ledger::Ledger;
use crate::probes::{self, note, outcomes};
use crate::runner::TestRunner;
use crate::suite::Suite;
use crate::time::part_of;
use crate::{Coverage, Criterion, PathError, Progress, Request, paths, vectors};

/// Finds a small suite of confirmed tests, and a verdict on each objective. The project must have
/// probes, and is the same afterwards; the rules must select no kind of exception.
pub fn cover(
    project: &mut Project,
    rules: &Rules,
    request: &Request,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Coverage, PathError> {
    let chosen = match &request.criterion {
        Criterion::Path(letters) => Some(paths::fit(project, rules, letters)?),
        _ => None,
    };
    let probes = probes::within(&project.program, &rules.entries);
    let is_mcdc = request.criterion == Criterion::Mcdc;
    let decisions = Decisions::new(project, if is_mcdc { &probes } else { &[] });
    let (mut program, vector_goals) = vectors::instrument(&project.program, &decisions);
    let mut goals = goals(project, rules, &probes, request);
    goals.extend(vector_goals.values());

    // The engines leave time for the native runs, and for the paths or boundaries that follow.
    let share = match request.criterion {
        Criterion::Paths | Criterion::Path(_) => 0.25,
        _ if request.boundary => 0.75,
        _ => 0.85,
    };
    let first_part = Settings { native: false, ..part_of(settings, share) };
    let show = |analysis::Progress { checks, raising, safe, .. }| {
        progress(Progress { decided: raising + safe, total: checks });
    };
    // Only the engines see the instrumented program.
    std::mem::swap(&mut project.program, &mut program);
    let outcome = analysis::decide(project, rules, &goals, &first_part, &show);
    project.program = program;

    let project = &*project;
    Ok(analysis::on_threads(settings.jobs, || {
        let runner = TestRunner::new(project, rules, settings);
        let (suite, open) = (Suite::default(), BTreeMap::new());
        let mut ledger = Ledger { project, rules, settings, runner, outcome, suite, open };
        ledger.run_witnesses(&decisions);
        match (chosen, &request.criterion) {
            (Some(path), _) => paths::cover_one(&mut ledger, request, path),
            (None, Criterion::Paths) => paths::cover_all(&mut ledger, request, progress),
            (None, criterion) => ledger.judge(&probes, criterion, &decisions, &vector_goals),
        }
        if matches!(request.criterion, Criterion::Paths | Criterion::Path(_)) {
            paths::add_conditions(&mut ledger, request);
        }
        if request.boundary {
            ledger.add_boundaries(&probes);
        }
        let impossible = ledger.impossible_vectors(&decisions, &vector_goals);
        Coverage { impossible, ..ledger.finish(&probes) }
    }))
}

/// The goals for the engines. Those of branches also give paths and boundaries their first tests,
/// and the start of an entry gives a test to one that has no condition.
fn goals(
    project: &Project,
    rules: &Rules,
    probes: &[ProbeId],
    request: &Request,
) -> BTreeSet<Goal> {
    let program = &project.program;
    let entries = rules.entries.iter().map(|&id| &program.functions[id].body);
    let starts: BTreeSet<ProbeId> =
        entries.filter_map(|body| probes::fired_in(body).next()).collect();
    let is_wanted = |&&probe: &&ProbeId| match (&request.criterion, &program.probes[probe].role) {
        (Criterion::Path(_), _) => false,
        (criterion, ProbeRole::Statement) => {
            *criterion == Criterion::Statement || starts.contains(&probe)
        }
        (criterion, _) => *criterion != Criterion::Statement || request.boundary,
    };
    let wanted = probes.iter().filter(is_wanted).filter(|&&probe| !note(project, probe).lost);
    wanted
        .flat_map(|&it| outcomes(program, it).iter().map(move |&truth| Goal::Pass(it, truth)))
        .collect()
}
