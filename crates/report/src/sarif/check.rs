//! The log of `check`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Outcome, log, rule};
use crate::condition::accept_with;
use crate::{Check, Condition, Earlier, Kind, Report, Sources, Standing, counted};

const HELP: &str = "Guard the operation, or state the real input ranges in floatproof.toml. \
                    `floatproof explain FILE:LINE` shows the inputs for which it is safe.";

/// The findings as a SARIF log. With `open`, undecided and conditional checks are results too.
pub fn render(report: &Report, sources: &Sources, open: bool) -> String {
    let findings = report.findings().into_iter().map(|(check, _)| check);
    let is_undecided = |check: &&Check| open && check.finding().is_none() && check.lacks_proof();
    let results = findings.chain(report.checks.iter().filter(is_undecided));
    let rules = Kind::ALL.iter().map(|kind| rule(&kind.to_string(), kind.meaning(), HELP));
    let results = results.map(|check| result(check, sources)).collect();
    log(&report.header, rules.collect(), results, conditions(report))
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
            if finding.group() == crate::Group::Remote { "warning" } else { "error" },
            format!(
                "{}: {}.\nInput: {}\n{}",
                finding.message,
                finding.cause,
                finding.witness.text,
                finding.remarks().join("; ")
            ),
        ),
        None => ("note", check.verdict.describe()),
    };
    let text = [vec![text], check.condition_remarks()].concat().join("\n");
    let Check { id, place, function, kind, .. } = check;
    let rule = (*kind as usize, &*kind.to_string());
    let mut result = Outcome { rule, level, text, place, function, id }.result(sources);
    result["properties"] = json!(check.verdict);
    if !check.safe_if.is_empty() {
        result["properties"]["safe_if"] = json!(check.safe_if);
    }
    if let Some(reason) = &check.suppressed {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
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
    fn a_result_has_a_uri_character_columns_and_the_checks_id() {
        let mut finding = check(1, Kind::Invalid, raises(true));
        finding.place.file = "my src/é.c".into();
        let sources = Sources::default();
        sources.insert("my src/é.c", "/* é */ y=sqrt(x);");
        let report = report(vec![finding, check(2, Kind::Invalid, SAFE)]);
        let log: Value = serde_json::from_str(&render(&report, &sources, true)).unwrap();
        let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
        let location = &result["locations"][0]["physicalLocation"];
        assert_eq!(location["artifactLocation"]["uri"], "my%20src/%C3%A9.c");
        assert_eq!(location["region"], json!({"startLine": 1, "startColumn": 11, "endColumn": 15}));
        assert_eq!(result["partialFingerprints"]["floatproofId/v1"], report.checks[0].id);
    }
}
