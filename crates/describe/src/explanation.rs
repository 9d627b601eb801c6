//! What `explain` says of each operation.

use std::collections::BTreeMap;

use floatproof_analysis::{Explanation, Invariant, SafeInputs};
use floatproof_load::Loaded;
use floatproof_program::Check;
use floatproof_report::text::{Diagnostic, Severity, render_footer};
use floatproof_report::{
    self as report, ConditionClass, Report, Sources, Standing, conditional_remarks,
};

/// The text for a terminal. `report` must be made from the explanation's outcome.
pub fn render_explanation(loaded: &Loaded, explanation: &Explanation, report: &Report) -> String {
    let checks = explanation.outcome.verdicts.keys();
    let by_id = checks.map(|&check| (loaded.ids.of(check), check)).collect();
    let sources = Sources::default();
    let render = |checks| render_site(loaded, explanation, checks, &by_id, &sources);
    report.operations().map(render).collect::<String>() + &render_footer(report)
}

/// One operation with all its checks.
fn render_site(
    loaded: &Loaded,
    explanation: &Explanation,
    checks: &[report::Check],
    by_id: &BTreeMap<String, Check>,
    sources: &Sources,
) -> String {
    let first = &checks[0];
    let operands = explanation.operands.as_ref().map(|all| all.get(&by_id[&first.id].site));
    let mut notes = match operands {
        None => vec!["the ranges of the operands are not known".into()],
        Some(None) => Vec::new(),
        Some(Some(ranges)) => {
            let names: &[&str] = match ranges.len() {
                1 => &["operand"],
                2 => &["first operand", "second operand"],
                _ => &["first operand", "second operand", "third operand"],
            };
            names.iter().zip(ranges).map(|(name, range)| format!("{name}: {range}")).collect()
        }
    };
    notes.extend(
        explanation.invariants.get(&by_id[&first.id].site).into_iter().flatten().map(invariant),
    );
    if operands.is_some() && needs_strict(loaded) {
        let claim = if notes.is_empty() { "no run reaches it" } else { "these ranges hold only" };
        notes.push(format!("{claim} if {}", ConditionClass::Strict.meaning()));
    }
    for check in checks {
        let mut lines = vec![format!("{}: {}", check.kind, check.verdict.describe())];
        if let Some(finding) = check.finding() {
            lines.push(format!("input: {}", finding.witness.text));
            lines.extend(finding.remarks());
        }
        let remarks = conditional_remarks("it is safe", &check.safe_if);
        lines.extend(remarks.iter().flat_map(|remark| remark.lines()).map(String::from));
        lines.extend(check.suppressed.iter().map(|reason| format!("suppressed: {reason}")));
        let safe_inputs = explanation.safe_inputs.get(&by_id[&check.id]);
        lines.extend(safe_inputs.into_iter().flatten().map(|inputs| safe_with(loaded, inputs)));
        if safe_inputs.is_none() && !check.verdict.is_safe() && check.safe_if.is_empty() {
            lines.push("no range of the scalar parameters was found on which it is safe".into());
        }
        notes.push(lines.join("\n  "));
    }
    let (severity, label) = match checks.iter().map(report::Check::standing).min() {
        Some(Standing::Ordinary) => (Severity::Error, "fails on ordinary input"),
        Some(Standing::Extreme) => (Severity::Warning, "fails on extreme input"),
        Some(Standing::Forged) => (Severity::Warning, "fails on forged input"),
        Some(Standing::Safe | Standing::Unreachable) => (Severity::Note, "proved safe"),
        Some(Standing::Conditional) => (Severity::Note, "safe only under conditions"),
        _ => (Severity::Note, "not proved"),
    };
    let (code, title) = (first.operation.clone(), &format!("in {}", first.function));
    Diagnostic { severity, code, title, place: &first.place, label, notes }.render(sources)
}

fn invariant(Invariant { at_loop, constraints }: &Invariant) -> String {
    let when =
        at_loop.map_or("on every call".into(), |it| format!("in the loop at line {}", it.line));
    let lines: Vec<String> = constraints.iter().map(|it| format!("{it} {when}")).collect();
    format!("invariant: {}", lines.join("\n           "))
}

fn needs_strict(loaded: &Loaded) -> bool {
    loaded.rules.needs_strict(&loaded.project.program)
}

fn safe_with(loaded: &Loaded, SafeInputs { entry, condition }: &SafeInputs) -> String {
    let name = &loaded.project.program.functions[*entry].name;
    let trust = if needs_strict(loaded) { " --trust strict" } else { "" };
    format!("safe with: --function {} --assume '{condition}'{trust}", shell_words::quote(name))
}
