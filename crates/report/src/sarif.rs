//! SARIF 2.1.0, which code-review tools read.

use serde_json::{Value, json};

use crate::{Check, Earlier, Kind, Place, Report, Sources, Standing, to_json};

/// The findings as a SARIF log. With `open`, undecided checks are results too.
pub fn render(report: &Report, sources: &Sources, open: bool) -> String {
    let findings = report.findings().into_iter().map(|(check, _)| check);
    let undecided = report.checks.iter().filter(|check| open && check.finding().is_none());
    let results: Vec<Value> = findings
        .chain(undecided.filter(|check| check.lacks_proof()))
        .map(|check| result(check, sources))
        .collect();
    to_json(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "floatproof",
                "semanticVersion": report.header.version,
                "rules": Vec::from_iter(Kind::ALL.iter().copied().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": report.header.stopped.is_none(),
                "toolExecutionNotifications": notifications(report),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {
                "assumptions": report.header.assumptions,
                "partial": report.header.partial,
            },
        }],
    }))
}

fn rule(kind: Kind) -> Value {
    json!({
        "id": kind,
        "shortDescription": {"text": kind.meaning()},
        "fullDescription": {"text": kind.meaning()},
        "help": {"text": "Guard the operation, or state the real input ranges in floatproof.toml. \
                          `floatproof explain FILE:LINE` shows the inputs for which it is safe."},
        "properties": {"tags": ["correctness", "floating-point"], "precision": "very-high"},
    })
}

fn notifications(report: &Report) -> Vec<Value> {
    let warning = |text: &String| json!({"level": "warning", "message": message(text)});
    report.header.caveats().iter().map(warning).collect()
}

fn result(check: &Check, sources: &Sources) -> Value {
    let (level, text) = match check.finding() {
        Some(finding) => (
            if finding.ordinary { "error" } else { "warning" },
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
    let mut result = json!({
        "ruleId": check.kind,
        "ruleIndex": check.kind as usize,
        "level": level,
        "message": message(&text),
        "locations": [{
            "physicalLocation": location(&check.place, sources),
            "logicalLocations": [{"name": check.function, "kind": "function"}],
        }],
        "partialFingerprints": {"floatproofId/v1": check.id},
        "properties": check.verdict,
    });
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

/// Viewers read `{0}` in a message as a placeholder, and `[a](b)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn location(place: &Place, sources: &Sources) -> Value {
    let mut region = json!({"startLine": place.line.max(1)});
    if let Some(excerpt) = sources.excerpt(place) {
        let column = |offset: usize| excerpt.text[..offset].chars().count() + 1;
        region["startColumn"] = column(excerpt.token.start).into();
        region["endColumn"] = column(excerpt.token.end).into();
    }
    let path = percent_encoded(&place.file);
    let artifact = if path.starts_with('/') {
        json!({"uri": format!("file://{path}")})
    } else {
        json!({"uri": path, "uriBaseId": "%SRCROOT%"})
    };
    json!({"artifactLocation": artifact, "region": region})
}

fn percent_encoded(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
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

    #[test]
    fn an_initialiser_is_neither_a_placeholder_nor_a_link() {
        assert_eq!(message("f(a = {0}) g[1](x)")["text"], "f(a = {{0}}) g[1] (x)");
    }
}
