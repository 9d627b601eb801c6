//! The terminal report of `check`.

use std::fmt::Write;

use annotate_snippets::renderer::Style;

use super::conditions::push_conditions;
use super::{BOLD, Detail, Diagnostic, GREEN, RED, Severity, YELLOW};
use super::{printable, push_assumptions, push_caveats, push_line, styled};
use crate::summary::EARLIER_EXCEPTION;
use crate::{Check, Earlier, Finding, Report, Sources, Standing, by_cause, counted, listed};

/// Past this many, findings take one line each, so that the best ones stay in sight.
const FINDINGS_IN_FULL: usize = 10;
/// How many undecided checks are named without `--all`.
const OPEN_CHECKS_NAMED: usize = 5;

/// The findings in order of rank, what is still open, and the summary.
pub fn render(report: &Report, sources: &Sources, detail: Detail) -> String {
    let mut out = String::new();
    push_findings(&mut out, report, sources, detail);
    push_open_checks(&mut out, report, detail);
    push_conditions(&mut out, report, detail);
    push_caveats(&mut out, &report.header);
    push_summary(&mut out, report, detail);
    push_assumptions(&mut out, &report.header, detail);
    out
}

/// The caveats and the counts alone, for when the report itself goes to a file.
pub fn render_summary(report: &Report) -> String {
    let mut out = String::new();
    push_caveats(&mut out, &report.header);
    push_summary(&mut out, report, Detail { all: true, ..Detail::default() });
    out
}

/// The caveats and the assumptions, for under a few checks that were picked out.
pub fn render_footer(report: &Report) -> String {
    let mut out = String::new();
    push_caveats(&mut out, &report.header);
    let _ = writeln!(out, "{EARLIER_EXCEPTION}\nassuming {}", printable(&report.header.assuming));
    out
}

/// One finding with its snippet and its input.
pub fn render_finding(check: &Check, finding: &Finding, sources: &Sources) -> String {
    render_cause(check, finding, &[], sources)
}

/// The same, with the places of other findings that have its cause.
fn render_cause(
    check: &Check,
    finding: &Finding,
    others: &[(&Check, &Finding)],
    sources: &Sources,
) -> String {
    let mut notes = vec![format!("input: {}", folded(&finding.witness.text))];
    notes.extend(finding.remarks());
    notes.extend(check.suppressed.iter().map(|reason| format!("suppressed: {reason}")));
    notes.extend(check.baseline_remark());
    if let Some(last) = notes.last_mut() {
        let _ = write!(last, " (id {})", check.id);
    }
    if !others.is_empty() {
        let places = others.iter().map(|(other, _)| match other.site() == check.site() {
            true => format!("{} here", other.kind),
            false => format!("{} at {}", other.kind, other.place),
        });
        notes.push(format!("with the same cause: {}", listed(&Vec::from_iter(places))));
    }
    notes.extend(check.condition_remarks());
    let severity = match check.standing() {
        Standing::Ordinary => Severity::Error,
        Standing::Extreme | Standing::Forged => Severity::Warning,
        _ => Severity::Note,
    };
    let (title, label) = (&finding.message, &finding.cause);
    Diagnostic { severity, code: check.kind.to_string(), title, place: &check.place, label, notes }
        .render(sources)
}

/// A long input with each call, and what surrounds the calls, on a line of its own.
pub(super) fn folded(input: &str) -> String {
    const LONGEST: usize = 88;
    if input.len() <= LONGEST {
        return input.into();
    }
    input.replace("; then ", "\n  then ").replacen(") with ", ")\n  with ", 1)
}

fn push_findings(out: &mut String, report: &Report, sources: &Sources, detail: Detail) {
    let mut findings = report.findings();
    findings.retain(|(check, _)| {
        detail.all
            || check.standing() == Standing::Ordinary
            || detail.unproved && check.lacks_proof()
    });
    findings.sort_by_key(|(check, _)| check.standing());
    if detail.all {
        out.extend(findings.iter().map(|(check, it)| render_finding(check, it, sources)));
        return;
    }
    let causes = by_cause(&findings);
    let (first, rest) = causes.split_at(FINDINGS_IN_FULL.min(causes.len()));
    for cause in first {
        out.push_str(&render_cause(cause[0].0, cause[0].1, &cause[1..], sources));
    }
    for cause in rest {
        let (check, finding) = cause[0];
        let is_error = check.standing() == Standing::Ordinary;
        let (style, word) = if is_error { (RED, "error") } else { (YELLOW, "warning") };
        let mut text = format!("{}: {}", check.place, finding.message);
        text.extend(finding.precondition.iter().map(|it| format!("; {}", it.text)));
        if cause.len() > 1 {
            let _ = write!(text, " (and {} more)", cause.len() - 1);
        }
        push_line(out, style, &format!("{word}[{}]", check.kind), &text);
    }
    if !rest.is_empty() {
        out.push_str("--all shows these with their inputs\n\n");
    }
}

/// Undecided checks, grouped by what would help.
fn push_open_checks(out: &mut String, report: &Report, detail: Detail) {
    let mut groups: Vec<(String, Vec<&Check>)> = Vec::new();
    for check in &report.checks {
        let open = matches!(check.standing(), Standing::Unknown | Standing::Bounded);
        if open && (detail.all || check.lacks_proof()) {
            let why = check.verdict.describe();
            match groups.iter_mut().find(|(other, _)| *other == why) {
                Some((_, checks)) => checks.push(check),
                None => groups.push((why, vec![check])),
            }
        }
    }
    groups.sort_by_key(|(_, checks)| std::cmp::Reverse(checks.len()));
    let named = if detail.all || detail.unproved { usize::MAX } else { OPEN_CHECKS_NAMED };
    for (why, checks) in groups.iter().take(named) {
        let (verdict, help) = why.split_once(": ").unwrap_or(("unknown", why));
        push_line(out, BOLD, verdict, help);
        for check in checks.iter().take(named) {
            let lost = check.baseline == Some(Earlier::Safe);
            let line = format!("{}: {} in `{}`", check.place, check.kind, check.operation);
            let remark = if lost { " (the baseline proved it)" } else { "" };
            let _ = writeln!(out, "  {}{remark}", printable(&line));
        }
        if checks.len() > named {
            let _ = writeln!(out, "  and {} more (--all)", checks.len() - named);
        }
        out.push('\n');
    }
    let others: usize = groups.iter().skip(named).map(|(_, checks)| checks.len()).sum();
    if others > 0 {
        let text = format!("{} with other causes (--all)\n", counted(others, "more check"));
        push_line(out, BOLD, "unknown", &text);
    }
}

fn push_summary(out: &mut String, report: &Report, detail: Detail) {
    let summary = report.summary();
    if report.checks.is_empty() && report.header.stopped.is_some() {
        out.push_str("nothing was checked\n");
        return;
    } else if report.checks.is_empty() {
        let entries = counted(report.header.entries.len(), "entry");
        let _ = writeln!(out, "no operation in {entries} can raise the selected kinds");
        return;
    }
    let parts: Vec<String> = summary
        .counts()
        .map(|(standing, count)| {
            let (style, hidden) = match standing {
                Standing::Ordinary => (RED, false),
                Standing::Extreme | Standing::Forged => (YELLOW, !detail.all),
                Standing::Safe => (GREEN, false),
                _ => (Style::new(), false),
            };
            let hint = if hidden { " (--all)" } else { "" };
            styled(style, &format!("{count} {}", summary.phrase(standing))) + hint
        })
        .collect();
    let _ = writeln!(out, "{}: {}", styled(BOLD, &summary.total()), parts.join(", "));
    if let Some(caveat) = report.caveat_on_safe() {
        let _ = writeln!(out, "{caveat}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;
    use crate::samples::*;

    #[test]
    fn the_first_screen_shows_ordinary_findings_and_counts_the_rest() {
        let sources = Sources::default();
        sources.insert("f.c", "double f(double x) {\n    return sqrt(x);\n}\n");
        let report = report(vec![
            check(1, Kind::Overflow, raises(false)),
            check(2, Kind::Invalid, raises(true)),
            check(3, Kind::Invalid, SAFE),
        ]);
        let text = render(&report, &sources, Detail::default());
        let expected = r#"error[invalid]: sqrt(-1) is NaN
 --> f.c:2:12
  |
2 |     return sqrt(x);
  |            ^^^^ argument is negative
  |
  = input: f(x = -1)
  = the NaN reaches a result
  = confirmed by running the compiled code (id 000002000000)

3 operations: 1 fails on ordinary input, 1 only on extreme input (--all), 1 proved safe
"safe" holds unless an earlier exception comes first: a run ends at its first one
assuming finite inputs (--assumptions)
"#;
        assert_eq!(anstream::adapter::strip_str(&text).to_string(), expected);
    }
}
