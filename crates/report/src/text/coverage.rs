//! The terminal report of `cover`.

use std::fmt::Write;

use super::{BOLD, Detail, Diagnostic, GREEN, Severity, YELLOW};
use super::{printable, push_assumptions, push_caveats, styled};
use crate::{CoverReport, Coverage, Criterion, Objective, Sources, Tally, counted};

/// Without `--all`, no list is longer than this.
const SHOWN: usize = 20;

/// The tests, what they do not cover, and a table by function.
pub fn render_coverage(report: &CoverReport, sources: &Sources, detail: Detail) -> String {
    let mut out = String::new();
    let limit = if detail.all { usize::MAX } else { SHOWN };
    let tests = report.tests.iter().enumerate();
    let tests = tests.map(|(index, test)| {
        let remark = test.ending.remark().map(|remark| format!(" ({remark})"));
        format!("test {index}: {}{}\n", printable(&test.input.text), remark.unwrap_or_default())
    });
    push_list(&mut out, tests.collect(), limit, "test");

    let named = |objective: &&Objective| {
        matches!(objective.verdict, Coverage::Covered { .. })
            && objective.kind != Criterion::Statement
            && (detail.all || objective.kind != Criterion::Branch)
    };
    push_list(
        &mut out,
        report.objectives.iter().filter(named).map(line).collect(),
        limit,
        "objective",
    );

    let mut rest: Vec<&Objective> = report.objectives.iter().collect();
    rest.retain(|objective| !matches!(objective.verdict, Coverage::Covered { .. }));
    rest.sort_by_key(|objective| matches!(objective.verdict, Coverage::Infeasible { .. }));
    let rest = rest.into_iter().map(|objective| match objective.kind {
        Criterion::Path => line(objective),
        _ => snippet(objective, sources),
    });
    push_list(&mut out, rest.collect(), limit, "uncovered objective");

    push_caveats(&mut out, &report.header);
    push_table(&mut out, report);
    push_assumptions(&mut out, &report.header, detail);
    out
}

fn push_list(out: &mut String, items: Vec<String>, limit: usize, noun: &str) {
    out.extend(items.iter().take(limit).map(String::as_str));
    if items.len() > limit {
        let _ =
            writeln!(out, "and {} (--all)", counted(items.len() - limit, &format!("more {noun}")));
    }
    if !items.is_empty() && !out.ends_with("\n\n") {
        out.push('\n');
    }
}

fn line(objective: &Objective) -> String {
    let open = Tally::of([objective]).open > 0;
    let verdict = styled(if open { YELLOW } else { GREEN }, objective.verdict.name());
    let mut parts = vec![format!("{}: {}", objective.place, objective.description)];
    parts.extend(objective.evidence());
    let text = if objective.infeasible_if.is_empty() {
        parts.join("; ")
    } else {
        parts.join("\n").replace('\n', "\n  ")
    };
    format!("{verdict}: {}\n", printable(&text))
}

fn snippet(objective: &Objective, sources: &Sources) -> String {
    let (severity, label) = match objective.verdict {
        Coverage::Infeasible { .. } if objective.kind == Criterion::Statement => {
            (Severity::Note, "dead code")
        }
        Coverage::Infeasible { .. } => (Severity::Note, "proved impossible"),
        _ if !objective.infeasible_if.is_empty() => {
            (Severity::Warning, "impossible under conditions")
        }
        _ => (Severity::Warning, "not decided"),
    };
    let diagnostic = Diagnostic {
        severity,
        code: objective.verdict.name().into(),
        title: &objective.lack(),
        place: &objective.place,
        label,
        notes: objective.evidence(),
    };
    diagnostic.render(sources)
}

fn push_table(out: &mut String, report: &CoverReport) {
    let functions = report.by_function();
    let width = functions.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).max(8);
    let heading = format!("{:width$}  covered  infeasible  open", "function");
    let _ = writeln!(out, "{}", styled(BOLD, &heading));
    for (name, objectives) in functions {
        let Tally { covered, infeasible, open } = Tally::of(objectives);
        let _ = writeln!(out, "{:width$}  {covered:7}  {infeasible:10}  {open:4}", printable(name));
    }
    out.push('\n');
    out.push_str(&render_coverage_summary(report));
}

/// One line with the totals.
pub fn render_coverage_summary(report: &CoverReport) -> String {
    let Tally { covered, infeasible, open } = Tally::of(&report.objectives);
    let total = report.total();
    format!(
        "{}: {covered} covered by {}, {infeasible} proved infeasible, {}\n",
        styled(BOLD, &total),
        counted(report.tests.len(), "test"),
        styled(if open == 0 { GREEN } else { YELLOW }, &format!("{open} open")),
    )
}
