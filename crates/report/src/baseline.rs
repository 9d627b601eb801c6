//! Comparing a report with an earlier one.

use std::collections::{HashMap, HashSet};

use crate::{Earlier, EntryStatus, Group, Report, Verdict};

impl Report {
    /// Notes on each check and entry what `baseline` said of it. Checks are matched by id.
    pub fn compare_with(&mut self, baseline: &Report) {
        let verdicts: HashMap<&str, &Verdict> =
            baseline.checks.iter().map(|check| (check.id.as_str(), &check.verdict)).collect();
        let known_entries: HashSet<&str> =
            baseline.header.entries.iter().map(|entry| entry.function.as_str()).collect();
        for check in &mut self.checks {
            check.baseline = Some(match verdicts.get(check.id.as_str()) {
                None => Earlier::Absent,
                Some(Verdict::Raises(finding)) if finding.group() != Group::Remote => {
                    Earlier::Ordinary
                }
                Some(Verdict::Raises(_)) => Earlier::Extreme,
                Some(Verdict::Bounded { .. } | Verdict::Unknown(_)) => Earlier::Open,
                Some(Verdict::Safe { .. }) => Earlier::Safe,
            });
            let is_known = matches!(check.baseline, Some(Earlier::Ordinary | Earlier::Extreme));
            let is_new = |entry: &&String| is_known && !known_entries.contains(entry.as_str());
            check.new_entries = check.reached_from.iter().filter(is_new).cloned().collect();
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
