//! The log of `check`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Outcome, log, rule};
use crate::condition::accept_with;
use crate::text::Detail;
use crate::{Check, Condition, Earlier, Group, Kind, Report, Sources, Standing, counted};

const HELP: &str = "Guard the operation, or state the real input ranges in floatproof.toml. \
                    `floatproof explain FILE:LINE` shows the inputs for which it is safe.";

/// The findings as a SARIF log. GitHub opens an alert even for a result that is marked as
/// suppressed, so those are results only with `all`.
pub fn render(report: &Report, sources: &Sources, Detail { all, unproved, .. }: Detail) -> String {
    let findings = report.findings().into_iter().map(|(check, _)| check);
    let (mut checks, left_out): (Vec<&Check>, Vec<&Check>) =
        findings.partition(|check| all || check.suppressed.is_none());
    let is_undecided = |check: &&Check| check.finding().is_none() && check.lacks_proof();
    checks.extend(report.checks.iter().filter(|_| all || unproved).filter(is_undecided));
    let mut results: Vec<Value> = checks.iter().map(|check| result(check, sources)).collect();
    // The standard wants `suppressions` on all results of a run, or on none (section 3.27.23).
    if checks.iter().any(|check| check.suppressed.is_some()) {
        let suppression = |reason| json!({"kind": "external", "justification": reason});
        for (result, check) in results.iter_mut().zip(checks) {
            result["suppressions"] = check.suppressed.iter().map(suppression).collect();
        }
    }
    let mut notes = conditions(report);
    if !left_out.is_empty() {
        let findings = counted(left_out.len(), "suppressed finding");
        notes.push(format!("this log leaves out {findings} (--all)"));
    }
    let rules = Kind::ALL.iter().map(|kind| rule(&kind.to_string(), kind.meaning(), HELP));
    log(&report.header, rules.collect(), results, notes)
}

/// One note for each condition that is not accepted, since its checks may be no results.
fn conditions(report: &Report) -> Vec<String> {
    let mut counts: BTreeMap<&Condition, usize> = BTreeMap::new();
    let conditional = report.checks.iter().filter(|it| it.standing() == Standing::Conditional);
    for condition in conditional.flat_map(|check| &check.safe_if) {
        *counts.entry(condition).or_default() += 1;
    }
    let note = |(condition, count): (&Condition, usize)| {
        let checks = counted(count, "check");
        format!("proving {checks} needs that {}\n{}", condition.text, accept_with(condition))
    };
    counts.into_iter().map(note).collect()
}

fn result(check: &Check, sources: &Sources) -> Value {
    let (level, text) = match check.finding() {
        Some(finding) => (
            if finding.group() == Group::Remote { "warning" } else { "error" },
            format!(
                "{}{}: {}.\nInput: {}\n{}",
                if finding.group() == Group::Likely { "Likely fault: " } else { "" },
                finding.message,
                finding.cause,
                finding.witness.text,
                finding.remarks().join("; ")
            ),
        ),
        None => ("note", check.verdict.describe()),
    };
    let text = [vec![text], Vec::from_iter(check.baseline_remark()), check.condition_remarks()]
        .concat()
        .join("\n");
    let Check { id, place, function, kind, .. } = check;
    let rule = (*kind as usize, &*kind.to_string());
    let mut result = Outcome { rule, level, text, place, function, id }.result(sources);
    result["properties"] = json!(check.verdict);
    if let Some(finding) = check.finding() {
        let (group, rank) = match finding.group() {
            Group::Likely => ("likely", 90),
            Group::Domain => ("domain", 50),
            Group::Remote => ("remote", 10),
        };
        (result["properties"]["group"], result["rank"]) = (group.into(), rank.into());
    }
    if !check.safe_if.is_empty() {
        result["properties"]["safe_if"] = json!(check.safe_if);
    }
    if let Some(earlier) = check.baseline {
        result["baselineState"] = json!(match earlier {
            _ if check.standing() == Standing::Known => "unchanged",
            Earlier::Ordinary | Earlier::Extreme => "updated",
            Earlier::Absent | Earlier::Open | Earlier::Safe => "new",
        });
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;

    #[test]
    fn results_are_ranked_by_their_groups() {
        let verdicts = [forged(), raises(true), near_miss()];
        let checks = (1..).zip(verdicts).map(|(line, it)| check(line, Kind::Contract, it));
        let text = render(&report(checks.collect()), &Sources::default(), Detail::default());
        let log: Value = serde_json::from_str(&text).unwrap();
        let run = &log["runs"][0];
        let row = |it: &Value| json!([it["properties"]["group"], it["level"], it["rank"]]);
        let rows: Value = run["results"].as_array().unwrap().iter().map(row).collect();
        let expected =
            [("likely", "error", 90), ("domain", "error", 50), ("remote", "warning", 10)];
        assert_eq!(rows, json!(expected));
        let rule = run["results"][0]["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][rule]["id"], "contract");
    }

    #[test]
    fn a_result_has_a_uri_character_columns_and_the_checks_id() {
        let mut finding = check(1, Kind::Invalid, raises(true));
        finding.place.file = "my src/é.c".into();
        let sources = Sources::default();
        sources.insert("my src/é.c", "/* é */ y=sqrt(x);");
        let report = report(vec![finding, check(2, Kind::Invalid, SAFE)]);
        let log: Value =
            serde_json::from_str(&render(&report, &sources, Detail::default())).unwrap();
        let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
        let location = &result["locations"][0]["physicalLocation"];
        assert_eq!(location["artifactLocation"]["uri"], "my%20src/%C3%A9.c");
        assert_eq!(location["region"], json!({"startLine": 1, "startColumn": 11, "endColumn": 15}));
        assert_eq!(result["partialFingerprints"]["floatproofId/v1"], report.checks[0].id);
    }
}
