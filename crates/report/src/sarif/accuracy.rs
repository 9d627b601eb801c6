//! The log of `accuracy`.

use serde_json::{Value, json};

use super::{Outcome, log, rule};
use crate::text::Detail;
use crate::{Accuracy, AccuracyReport, OutputResult, Sources};

/// The id of each rule, its meaning, and what to do.
const RULES: [(&str, &str, &str); 3] = [
    (
        "unstable",
        "A result has far more error than a change of the inputs by an ulp explains.",
        "Rewrite the blamed operation, or state the real input ranges in floatproof.toml.",
    ),
    (
        "limit",
        "An error exceeds the limit of --max-ulps or --max-error.",
        "Rewrite the blamed operation, state the real input ranges in floatproof.toml, or raise the limit.",
    ),
    (
        "unproved",
        "The limit of --max-ulps or --max-error is neither proved nor exceeded.",
        "State the real input ranges in floatproof.toml, or allow more --time.",
    ),
];

/// The findings and the limits that are not proved. As for `check`, suppressed ones need `all`.
pub fn render_accuracy(report: &AccuracyReport, sources: &Sources, detail: Detail) -> String {
    let limits = report.limits;
    let result = |(accuracy, result): (Accuracy, &OutputResult)| {
        let error = result.finding(limits);
        let (index, level, text) = match (error, accuracy) {
            (_, Accuracy::Suppressed) if !detail.all => return None,
            (Some(error), _) => {
                let blamed = error.blame.iter().map(|it| format!(" Here {}.", it.message));
                let (headline, remarks) =
                    (result.headline(error), result.remarks(error, limits).join("; "));
                let text = format!(
                    "{headline}.{}\nInput: {}\n{remarks}",
                    String::from_iter(blamed),
                    error.witness.text
                );
                let is_remote = !limits.are_set() && (!error.ordinary || error.forged);
                (usize::from(limits.are_set()), if is_remote { "warning" } else { "error" }, text)
            }
            (_, Accuracy::Unproved | Accuracy::Known) => {
                let text = format!(
                    "{} is not proved within {}; {}",
                    result.subject(),
                    limits.describe(),
                    result.proof()
                );
                (2, "warning", text)
            }
            _ => return None,
        };
        let (rule, place) = ((index, RULES[index].0), result.place_of(error));
        let mut value =
            Outcome { rule, level, text, place, function: &result.function, id: &result.id }
                .result(sources);
        value["properties"] =
            json!({"output": result.output, "error": error, "bound": result.bound});
        if let Some(known) = result.known {
            value["baselineState"] = if known { "unchanged" } else { "new" }.into();
        }
        if detail.all {
            let suppression = |reason| json!({"kind": "external", "justification": reason});
            value["suppressions"] = result.suppressed.iter().map(suppression).collect::<Value>();
        }
        Some(value)
    };
    let rules = RULES.iter().map(|(id, meaning, help)| rule(id, meaning, help));
    log(
        &report.header,
        rules.collect(),
        report.ranked().into_iter().filter_map(result).collect(),
        Vec::new(),
    )
}
