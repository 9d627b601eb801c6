//! The report of `floatproof check`.

use serde::{Deserialize, Serialize};

use crate::{Condition, Finding, Header, Kind, OpenReason, Place, Verdict, conditional_remarks};

/// The verdicts on all checks that the entries reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The run.
    #[serde(flatten)]
    pub header: Header,
    /// In source order.
    pub checks: Vec<Check>,
}

impl Report {
    /// A report of these checks, which may come in any order.
    pub fn new(header: Header, mut checks: Vec<Check>) -> Self {
        checks.sort_by(|a, b| (a.site(), a.kind).cmp(&(b.site(), b.kind)));
        Self { header, checks }
    }

    /// Every check that raises, the one most worth reading first.
    pub fn findings(&self) -> Vec<(&Check, &Finding)> {
        let mut findings: Vec<_> =
            self.checks.iter().filter_map(|check| Some((check, check.finding()?))).collect();
        findings.sort_by_key(|&(check, finding)| (finding.rank(), check.kind));
        findings
    }

    /// The checks of each operation, in source order.
    pub fn operations(&self) -> impl Iterator<Item = &[Check]> {
        self.checks.chunk_by(|a, b| a.site() == b.site())
    }
}

/// What a baseline said of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Earlier {
    /// It did not have the check.
    Absent,
    /// It raised on ordinary input.
    Ordinary,
    /// It raised on extreme or forged input only.
    Extreme,
    /// It was `bounded` or `unknown`.
    Open,
    /// It was proved.
    Safe,
}

/// One operation, one way in which it could go wrong, and the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// Stays the same when lines move or the code is checked out elsewhere.
    pub id: String,
    /// The operator, or the start of the call.
    #[serde(flatten)]
    pub place: Place,
    /// Tells apart the operations at one place, as in a macro.
    #[serde(default)]
    pub ordinal: u32,
    /// The function that the operation is written in.
    #[serde(default)]
    pub function: String,
    /// An operator, a function's name, or a cast.
    #[serde(default)]
    pub operation: String,
    /// The exception.
    pub kind: Kind,
    /// The answer.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// If it is not safe, conditions that make it so once all of them are accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub safe_if: Vec<Condition>,
    /// The answer for one shard's entries, if entries of other shards reach the check too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_shard: Option<Verdict>,
    /// The conditions for one shard's entries, if entries of other shards reach the check too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_shard_safe_if: Vec<Condition>,
    /// If it raises, the entries that are not proved to miss it. A shard lists them for any check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_from: Vec<String>,
    /// Why the user accepts this exception.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suppressed: Option<String>,
    /// What the baseline said of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Earlier>,
    /// If it raised in the baseline too, the entries that reach it and that the baseline lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_entries: Vec<String>,
}

impl Check {
    /// A check with the fields that every report has.
    pub fn new(id: String, place: Place, kind: Kind, verdict: Verdict) -> Self {
        Self {
            id,
            place,
            ordinal: 0,
            function: String::new(),
            operation: String::new(),
            kind,
            verdict,
            safe_if: Vec::new(),
            in_shard: None,
            in_shard_safe_if: Vec::new(),
            reached_from: Vec::new(),
            suppressed: None,
            baseline: None,
            new_entries: Vec::new(),
        }
    }

    /// The finding, if the check raises.
    pub fn finding(&self) -> Option<&Finding> {
        match &self.verdict {
            Verdict::Raises(finding) => Some(finding),
            _ => None,
        }
    }

    /// Whether all that keeps it from being safe is that its conditions are not accepted.
    pub(crate) fn is_conditional(&self) -> bool {
        matches!(&self.verdict, Verdict::Unknown(open) if open.reason == OpenReason::Conditional)
    }

    /// Its conditions and how to accept them, in sentences.
    pub(crate) fn condition_remarks(&self) -> Vec<String> {
        conditional_remarks("it is safe", &self.safe_if)
    }

    /// The operation as a sentence names it, with its code between backticks.
    pub(crate) fn operation_in_words(&self) -> String {
        match self.operation.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some("integer") => "a conversion to an integer".into(),
            Some(ty) => format!("a conversion to `{ty}`"),
            None => format!("`{}`", self.operation),
        }
    }

    /// What the checks of one operation have in common.
    pub(crate) fn site(&self) -> (&Place, u32, &str, &str) {
        (&self.place, self.ordinal, &self.function, &self.operation)
    }
}
