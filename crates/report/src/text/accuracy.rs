//! The terminal report of `accuracy`.

use std::fmt::Write;

use annotate_snippets::renderer::Style;

use super::check::folded;
use super::{BOLD, Detail, Diagnostic, GREEN, RED, Severity, YELLOW};
use super::{push_assumptions, push_caveats, push_line, styled};
use crate::accuracy::{about, at_most};
use crate::{Accuracy, AccuracyReport, MeasuredError, OutputResult, Sources, listed, printable};

/// Without `--all`, so many findings are shown in full, and so many rows of the table.
const FINDINGS_IN_FULL: usize = 10;
const ROWS: usize = 20;

/// The findings in order of rank, a table of errors and bounds, and the summary.
pub fn render_accuracy(report: &AccuracyReport, sources: &Sources, detail: Detail) -> String {
    let mut out = String::new();
    push_findings(&mut out, report, sources, detail);
    push_table(&mut out, report, detail);
    push_caveats(&mut out, &report.header);
    push_summary(&mut out, report, detail);
    push_assumptions(&mut out, &report.header, detail);
    out
}

/// The caveats and the counts alone, for when the report itself goes to a file.
pub fn render_accuracy_summary(report: &AccuracyReport) -> String {
    let mut out = String::new();
    push_caveats(&mut out, &report.header);
    push_summary(&mut out, report, Detail { all: true, ..Detail::default() });
    out
}

/// Outputs that blame one operation are one finding.
fn push_findings(out: &mut String, report: &AccuracyReport, sources: &Sources, detail: Detail) {
    let mut groups: Vec<(Accuracy, &MeasuredError, Vec<&OutputResult>)> = Vec::new();
    for (accuracy, result) in report.ranked() {
        let is_shown = detail.all || accuracy <= Accuracy::Unstable;
        let Some(error) = result.finding(report.limits).filter(|_| is_shown) else { continue };
        let place = result.place_of(Some(error));
        match groups
            .iter_mut()
            .find(|it| it.0 == accuracy && it.2[0].place_of(Some(it.1)) == place && !detail.all)
        {
            Some((.., results)) => results.push(result),
            None => groups.push((accuracy, error, vec![result])),
        }
    }
    let code = if report.limits.are_set() { "limit" } else { "unstable" };
    let (first, rest) =
        groups.split_at(if detail.all { groups.len() } else { FINDINGS_IN_FULL.min(groups.len()) });
    for (accuracy, error, results) in first {
        let result = results[0];
        let mut notes = vec![format!("input: {}", folded(&error.witness.text))];
        notes.extend(result.remarks(error, report.limits));
        if let Some(last) = notes.last_mut() {
            let _ = write!(last, " (id {})", result.id);
        }
        let others = Vec::from_iter(results[1..].iter().map(|it| it.subject()));
        notes.extend((!others.is_empty()).then(|| format!("it also spoils {}", listed(&others))));
        let severity = match accuracy {
            Accuracy::Exceeds | Accuracy::Unstable => Severity::Error,
            Accuracy::Extreme => Severity::Warning,
            _ => Severity::Note,
        };
        let (title, place) = (&result.headline(error), result.place_of(Some(error)));
        let label = error.blame.as_ref().map_or("", |it| &it.message);
        out.push_str(
            &Diagnostic { severity, code: code.into(), title, place, label, notes }.render(sources),
        );
    }
    for (_, error, results) in rest {
        let text = format!("{}: {}", results[0].place_of(Some(error)), results[0].headline(error));
        push_line(out, RED, &format!("error[{code}]"), &text);
    }
    if !rest.is_empty() {
        out.push_str("--all shows these with their inputs\n\n");
    }
}

fn push_table(out: &mut String, report: &AccuracyReport, detail: Detail) {
    let ranked = report.ranked();
    let shown = &ranked[..if detail.all { ranked.len() } else { ROWS.min(ranked.len()) }];
    if shown.is_empty() {
        return;
    }
    let row = |(_, result): &(Accuracy, &OutputResult)| {
        let found =
            |size: Option<f64>| size.or(result.measured.then_some(0.0)).map_or("-".into(), about);
        let proved = |size: Option<f64>| size.map_or("-".into(), at_most);
        [
            printable(&result.subject().replace('`', "")),
            found(result.worst.iter().chain(&result.largest).map(|it| it.ulps).reduce(f64::max)),
            proved(result.bound.and_then(|it| it.ulps)),
            found(result.largest.as_ref().map(|it| it.absolute)),
            proved(result.bound.map(|it| it.absolute)),
        ]
    };
    let headings = ["output", "ulps found", "proved", "error found", "proved"].map(String::from);
    let rows = Vec::from_iter([headings].into_iter().chain(shown.iter().map(row)));
    let width = |column: usize| rows.iter().map(|it| it[column].chars().count()).max().unwrap_or(0);
    for (index, row) in rows.iter().enumerate() {
        let mut line = format!("{:1$}", row[0], width(0));
        (1..row.len()).for_each(|column| _ = write!(line, "  {:>1$}", row[column], width(column)));
        let _ = writeln!(out, "{}", if index == 0 { styled(BOLD, &line) } else { line });
    }
    if shown.len() < ranked.len() {
        let _ = writeln!(out, "and {} more (--all)", ranked.len() - shown.len());
    }
    out.push('\n');
    let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
    for (reason, result) in shown.iter().filter_map(|(_, it)| Some((it.reason.as_deref()?, it))) {
        match reasons.iter_mut().find(|it| it.0 == reason) {
            Some((_, subjects)) => subjects.push(result.subject()),
            None => reasons.push((reason, vec![result.subject()])),
        }
    }
    for (reason, subjects) in &reasons {
        push_line(out, BOLD, "no bound", &format!("{}: {reason}", listed(subjects)));
    }
    let unmeasured =
        Vec::from_iter(shown.iter().filter(|it| !it.1.measured).map(|it| it.1.subject()));
    if !unmeasured.is_empty() {
        let text = format!(
            "{}: no run that was tried has an exact value to compare with",
            listed(&unmeasured)
        );
        push_line(out, BOLD, "not measured", &text);
    }
    if !reasons.is_empty() || !unmeasured.is_empty() {
        out.push('\n');
    }
}

fn push_summary(out: &mut String, report: &AccuracyReport, detail: Detail) {
    if report.results.is_empty() {
        let is_whole = report.header.stopped.is_none();
        out.push_str(if is_whole {
            "no entry returns or stores a float\n"
        } else {
            "nothing was measured\n"
        });
        return;
    }
    let part = |(accuracy, count, phrase): (Accuracy, usize, String)| {
        let style = match accuracy {
            Accuracy::Exceeds | Accuracy::Unstable => RED,
            Accuracy::Extreme | Accuracy::Unproved => YELLOW,
            Accuracy::Bounded => GREEN,
            _ => Style::new(),
        };
        let hint = if accuracy == Accuracy::Extreme && !detail.all { " (--all)" } else { "" };
        styled(style, &format!("{count} {phrase}")) + hint
    };
    let parts = Vec::from_iter(report.counts().into_iter().map(part));
    let _ = writeln!(out, "{}: {}", styled(BOLD, &report.total()), parts.join(", "));
}
