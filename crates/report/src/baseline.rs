//! Comparing a report with an earlier one.

use std::collections::{HashMap, HashSet};

use crate::{Earlier, EntryStatus, Report, Verdict};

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
