//! The report of `cover`.

use std::collections::{BTreeMap, HashMap};

use floatproof_analysis::InternalError;
use floatproof_cover::{self as cover, Coverage, Reason, TestEnding, Verdict};
use floatproof_load::{ConditionNames, Loaded, numbered_id};
use floatproof_program::{Cell, Datum, Goal, Input};
use floatproof_report::{
    self as report, CoverReport, Criterion, FileLines, Header, Open, OpenReason, Witness, counted,
};
use floatproof_witness::name_input;

use crate::finding::confirmed;
use crate::objective::{self, condition};
use crate::outcome;

/// The text of a test spells out no more zeros in memory than this.
const MAX_ZEROS: usize = 3;

/// The report of `cover`.
pub fn coverage_report(
    loaded: &Loaded,
    header: Header,
    criterion: Criterion,
    coverage: &Coverage,
) -> anyhow::Result<CoverReport> {
    outcome::ensure_consistent(loaded, &coverage.entries)?;
    let names = loaded.condition_names();
    let mut objectives: Vec<report::Objective> = coverage
        .verdicts
        .iter()
        .map(|(it, verdict)| objective(loaded, &names, coverage, it, verdict))
        .collect();
    objectives.sort_by(|a, b| (&a.place, &a.path, b.outcome).cmp(&(&b.place, &b.path, a.outcome)));
    // An id has no line in it, only the number of like objectives before it.
    let mut seen = HashMap::new();
    for objective in &mut objectives {
        let file_name = objective.place.file.rsplit('/').next().unwrap_or_default();
        let what = objective.path.as_ref().unwrap_or(&objective.description).replace(' ', "");
        objective.id =
            numbered_id(format!("{file_name}\n{}\n{what}", objective.function), &mut seen);
    }
    Ok(CoverReport {
        header: complete(loaded, header, coverage),
        criterion,
        objectives,
        tests: coverage.tests.iter().map(|it| test(loaded, it)).collect(),
        files: lines(loaded, coverage),
    })
}

fn complete(loaded: &Loaded, mut header: Header, coverage: &Coverage) -> Header {
    let entries = loaded.rules.entries.iter();
    header.entries =
        entries.map(|&id| outcome::entry(loaded, id, coverage.entries.get(&id))).collect();
    for &function in &loaded.project.listing.links.unmapped {
        let reason = "the compiler's coverage mapping is not understood; use clang 14 or 19".into();
        let status = report::EntryStatus::Skipped { reason, known: false };
        let function = loaded.project.program.functions[function].name.clone();
        header.entries.retain(|entry| entry.function != function);
        header.entries.push(report::Entry::new(function, status));
    }
    header.entries.sort_by(|a, b| a.function.cmp(&b.function));
    let no_native_run = coverage.no_native_run.iter();
    header
        .warnings
        .extend(no_native_run.map(|why| format!("only the interpreter ran the tests: {why}")));
    header
        .warnings
        .extend(coverage.internal_errors.iter().map(|error| internal_error(loaded, error)));
    let is_left = |verdict: &&Verdict| **verdict == Verdict::Unknown(Reason::Unexplored);
    let left = coverage.verdicts.values().filter(is_left).count();
    if left > 0 {
        header.warnings.push(format!(
            "the budget ran out with {} left, each with all its extensions; lower --loop-bound, \
             choose one with --path, or allow more --time",
            counted(left, "unexplored path"),
        ));
    }
    header
}

fn internal_error(loaded: &Loaded, error: &InternalError<Goal>) -> String {
    let is_in_source = |probe| loaded.project.program.probes.ids().any(|known| known == probe);
    outcome::internal_error(loaded, error, |&goal| match goal {
        Goal::Pass(probe, truth) if is_in_source(probe) => {
            format!("{} in a run", condition(loaded, (probe, truth)))
        }
        _ => "a run meets a goal".to_owned(),
    })
}

fn objective(
    loaded: &Loaded,
    names: &ConditionNames,
    coverage: &Coverage,
    objective: &cover::Objective,
    verdict: &Verdict,
) -> report::Objective {
    use cover::Objective::{Boundary, Branch, Independence, Path, Statement};
    let program = &loaded.project.program;
    let of_probe = |probe| (program.probes[probe].function, Some(program.probes[probe].start));
    let (kind, (function, position)) = match *objective {
        Statement(probe) => (Criterion::Statement, of_probe(probe)),
        Branch(probe, _) => (Criterion::Branch, of_probe(probe)),
        Independence(probe) => (Criterion::Mcdc, of_probe(probe)),
        Boundary(probe) => (Criterion::Boundary, of_probe(probe)),
        Path(ref path) => (Criterion::Path, (path.entry, program.functions[path.entry].position)),
    };
    let path = if let Path(path) = objective { Some(path) } else { None };
    let impossible = match (objective, verdict) {
        (Independence(probe), Verdict::Infeasible(_)) => coverage.impossible.get(probe),
        _ => None,
    };
    let conditions = |outcomes: &Vec<_>| outcomes.iter().map(|&it| condition(loaded, it)).collect();
    report::Objective {
        id: String::new(),
        place: position.map(|position| loaded.place(position)).unwrap_or_default(),
        function: program.functions[function].name.clone(),
        kind,
        description: objective::description(loaded, objective, verdict),
        outcome: if let Branch(_, truth) = *objective { Some(truth) } else { None },
        impossible: impossible.into_iter().flatten().map(conditions).collect(),
        path: path.map(|path| path.letters.to_string()),
        complete: path.map(|path| path.complete),
        infeasible_if: names.of(&verdict.infeasible_if().unwrap_or_default()),
        verdict: match verdict {
            Verdict::Covered(tests) => report::Coverage::Covered { tests: tests.clone() },
            Verdict::Infeasible(conflict) => {
                report::Coverage::Infeasible { conflict: conditions(conflict) }
            }
            &Verdict::Bounded(loop_bound) => report::Coverage::Bounded { loop_bound },
            Verdict::Unknown(reason) => report::Coverage::Unknown(open(loaded, reason)),
        },
    }
}

fn open(loaded: &Loaded, reason: &Reason) -> Open {
    let (reason, help) = match reason {
        Reason::Open(reason) => return outcome::open(loaded, reason),
        Reason::Conditional(_) => return OpenReason::Conditional.into(),
        Reason::Unmodelled => return OpenReason::Unsupported.into(),
        Reason::NoWitness => (
            OpenReason::Unconfirmed,
            "it may depend on earlier calls, on undefined values or on the errors of libm",
        ),
        Reason::Unexplored => (OpenReason::Stopped, "the budget ran out before it was looked at"),
        Reason::Unmapped => (
            OpenReason::Unsupported,
            "its code cannot be told from the compiler's coverage mapping",
        ),
        Reason::TooManyVectors => {
            (OpenReason::Unsupported, "its decision has too many conditions; split it in two")
        }
        Reason::NoFlip => (OpenReason::Budget, "moving one input of a test did not flip it"),
    };
    Open::new(reason, help.into())
}

/// The text leaves out memory that is zero, if there is much of it.
fn witness(loaded: &Loaded, input: &Input) -> Witness {
    let is_set = |cell: &Cell| cell.value != Datum::fitted(None, cell.value.ty());
    let mut short = input.clone();
    short.objects.iter_mut().for_each(|object| object.cells.retain(is_set));
    short.globals.retain(|(_, cell)| is_set(cell));
    let mut witness = name_input(&loaded.project.program, &loaded.rules, input);
    if input.data().count() - short.data().count() > MAX_ZEROS {
        witness.text =
            name_input(&loaded.project.program, &loaded.rules, &short).text + "; the rest is 0";
    }
    witness
}

fn test(loaded: &Loaded, test: &cover::Test) -> report::Test {
    report::Test {
        input: witness(loaded, &test.input),
        confirmed: confirmed(test.confirmed),
        ending: match test.ending {
            TestEnding::Returns => report::TestEnding::Returns,
            TestEnding::Unpredictable => report::TestEnding::Unpredictable,
            TestEnding::Exits => report::TestEnding::Exits,
            TestEnding::Breaks => report::TestEnding::Breaks,
        },
    }
}

/// A line is run if any of the code on it is.
fn lines(loaded: &Loaded, coverage: &Coverage) -> Vec<FileLines> {
    let mut files: BTreeMap<String, BTreeMap<u32, bool>> = BTreeMap::new();
    for (&probe, &is_run) in &coverage.statements {
        let note = &loaded.project.listing.links.probe_notes[probe];
        let place = loaded.place(loaded.project.program.probes[probe].start);
        let lines = files.entry(place.file).or_default();
        for &line in note.lines.iter().chain([&place.line]).filter(|_| !note.lost) {
            *lines.entry(line).or_default() |= is_run;
        }
    }
    let rows = files.into_iter().map(|(file, lines)| {
        let with =
            |is_run| lines.iter().filter(|line| *line.1 == is_run).map(|line| *line.0).collect();
        FileLines { file, run: with(true), missed: with(false) }
    });
    rows.collect()
}
