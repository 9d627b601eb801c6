//! Comparing a report with an earlier one.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{EntryStatus, Report, Verdict};

/// What a baseline said of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Earlier {
    /// It did not have the check.
    Absent,
    /// It raised on ordinary input.
    Ordinary,
    /// It raised on extreme input only.
    Extreme,
    /// It was `bounded` or `unknown`.
    Open,
    /// It was proved.
    Safe,
}

impl Report {
    /// Notes on each check and entry what `baseline` said of it. Checks are matched by id.
    pub fn compare_with(&mut self, baseline: &Report) {
        let verdicts: HashMap<&str, &Verdict> =
            baseline.checks.iter().map(|check| (check.id.as_str(), &check.verdict)).collect();
        for check in &mut self.checks {
            check.baseline = Some(match verdicts.get(check.id.as_str()) {
                None => Earlier::Absent,
                Some(Verdict::Raises(finding)) if finding.ordinary => Earlier::Ordinary,
                Some(Verdict::Raises(_)) => Earlier::Extreme,
                Some(Verdict::Bounded { .. } | Verdict::Unknown(_)) => Earlier::Open,
                Some(Verdict::Safe { .. }) => Earlier::Safe,
            });
        }
        let entries = baseline.header.entries.iter();
        let skipped: HashSet<&str> = entries
            .filter(|entry| entry.status != EntryStatus::Analysed)
            .map(|entry| entry.function.as_str())
            .collect();
        for entry in &mut self.header.entries {
            if let EntryStatus::Skipped { known, .. } = &mut entry.status {
                *known = skipped.contains(entry.function.as_str());
            }
        }
    }
}
