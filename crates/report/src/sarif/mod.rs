//! SARIF 2.1.0, which code-review tools read.

mod accuracy;
mod check;
mod coverage;

use serde_json::{Value, json};

pub use accuracy::render_accuracy;
pub use check::render;
pub use coverage::render_coverage;

use crate::{Header, Place, Sources, to_json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// A whole log of one run.
fn log(header: &Header, rules: Vec<Value>, results: Vec<Value>, notes: Vec<String>) -> String {
    let notice = |level, text: String| json!({"level": level, "message": message(&text)});
    let warnings = header.caveats().into_iter().map(|text| notice("warning", text));
    let notices: Vec<Value> =
        warnings.chain(notes.into_iter().map(|text| notice("note", text))).collect();
    to_json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "floatproof",
                "semanticVersion": header.version,
                "rules": rules,
            }},
            "invocations": [{
                "executionSuccessful": header.stopped.is_none(),
                "toolExecutionNotifications": notices,
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {"assumptions": header.assumptions, "partial": header.partial},
        }],
    }))
}

fn rule(id: &str, meaning: &str, help: &str) -> Value {
    json!({
        "id": id,
        "shortDescription": message(meaning),
        "fullDescription": message(meaning),
        "help": message(help),
        "properties": {"tags": ["correctness", "floating-point"], "precision": "very-high"},
    })
}

/// What all results have in common.
struct Outcome<'a> {
    /// The rule's index in the log, and its id.
    rule: (usize, &'a str),
    level: &'a str,
    text: String,
    place: &'a Place,
    function: &'a str,
    id: &'a str,
}

impl Outcome<'_> {
    fn result(&self, sources: &Sources) -> Value {
        json!({
            "ruleIndex": self.rule.0,
            "ruleId": self.rule.1,
            "level": self.level,
            "message": message(&self.text),
            "locations": [{
                "physicalLocation": location(self.place, sources),
                "logicalLocations": [{"name": self.function, "kind": "function"}],
            }],
            "partialFingerprints": {"floatproofId/v1": self.id},
        })
    }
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

    #[test]
    fn an_initialiser_is_neither_a_placeholder_nor_a_link() {
        assert_eq!(message("f(a = {0}) g[1](x)")["text"], "f(a = {{0}}) g[1] (x)");
    }
}
