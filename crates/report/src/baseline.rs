//! Comparing a report with an earlier one.

use std::collections::{HashMap, HashSet};

use crate::{Check, Earlier, EntryStatus, Group, Header, Report, Standing, Verdict, listed};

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
        self.header.compare_with(&baseline.header);
    }
}

impl Header {
    /// Notes on each skipped entry whether `baseline` skipped it too.
    pub(crate) fn compare_with(&mut self, baseline: &Header) {
        let entries = baseline.entries.iter();
        let skipped: HashSet<&str> = entries
            .filter(|entry| entry.status != EntryStatus::Analysed)
            .map(|entry| entry.function.as_str())
            .collect();
        for entry in &mut self.entries {
            if let EntryStatus::Skipped { known, .. } = &mut entry.status {
                *known = skipped.contains(entry.function.as_str());
            }
        }
    }
}

impl Check {
    /// How a check that is not safe compares with the baseline, if that is worth saying.
    pub(crate) fn baseline_remark(&self) -> Option<String> {
        match self.baseline {
            _ if self.verdict.is_safe() => None,
            Some(Earlier::Safe) => Some("the baseline proved this safe".into()),
            _ if !self.new_entries.is_empty() => {
                let names: Vec<String> =
                    self.new_entries.iter().map(|it| format!("`{it}`")).collect();
                Some(format!("the baseline has it too, but not by way of {}", listed(&names)))
            }
            _ if self.standing() == Standing::Known => Some("known from the baseline".into()),
            _ => None,
        }
    }
}
