//! The log of `cover`.

use super::{Outcome, log, rule};
use crate::{CoverReport, Objective, Sources};

/// The name of each verdict that is a result, its level, its meaning, and what to do.
const RULES: [(&str, &str, &str, &str); 3] = [
    (
        "infeasible",
        "note",
        "No run from the entries meets this objective.",
        "Remove the dead code, or mend the conditions that contradict each other.",
    ),
    (
        "bounded",
        "warning",
        "No run meets this objective within the loop bound.",
        "Raise --loop-bound to look further.",
    ),
    (
        "unknown",
        "warning",
        "Neither a test nor a proof was found for this objective.",
        "Allow more --time, or write a test for it yourself.",
    ),
];

/// The objectives that no test meets, as a SARIF log.
pub fn render_coverage(report: &CoverReport, sources: &Sources) -> String {
    let result = |objective: &Objective| {
        let Objective { id, place, function, verdict, .. } = objective;
        let index = RULES.iter().position(|&(name, ..)| name == verdict.name())?;
        let (name, level, ..) = RULES[index];
        let text = [vec![objective.lack()], objective.evidence()].concat().join("\n");
        Some(Outcome { rule: (index, name), level, text, place, function, id }.result(sources))
    };
    let rules = RULES.iter().map(|(name, _, meaning, help)| rule(name, meaning, help));
    log(
        &report.header,
        rules.collect(),
        report.objectives.iter().filter_map(result).collect(),
        Vec::new(),
    )
}
