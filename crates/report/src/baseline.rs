//! Comparing a report with an earlier one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::{Check, Earlier, EntryStatus, Group, Header, Report, Standing, Verdict, listed};

impl Report {
    /// Notes on each check and entry what `baseline` said of it. Checks are matched by id.
    pub fn compare_with(&mut self, baseline: &Report) {
        let verdicts: HashMap<&str, &Verdict> =
            baseline.checks.iter().map(|check| (check.id.as_str(), &check.verdict)).collect();
        let known_entries: HashSet<&str> =
            baseline.header.entries.iter().map(|entry| entry.function.as_str()).collect();
        let lost = self.lost_findings(baseline);
        for check in &mut self.checks {
            let by_id = verdicts.get(check.id.as_str()).copied();
            let renamed = || lost.iter().find(|it| check.continues(it)).map(|it| &it.verdict);
            check.baseline = Some(match by_id.or_else(renamed) {
                None => Earlier::Absent,
                Some(Verdict::Raises(finding)) if finding.group() != Group::Remote => {
                    Earlier::Ordinary
                }
                Some(Verdict::Raises(_)) => Earlier::Extreme,
                Some(Verdict::Bounded { .. } | Verdict::Unknown(_)) => Earlier::Open,
                Some(Verdict::Safe { .. }) => Earlier::Safe,
            });
            let is_known = matches!(by_id, Some(Verdict::Raises(_)));
            let is_new = |entry: &&String| is_known && !known_entries.contains(entry.as_str());
            check.new_entries = check.reached_from.iter().filter(is_new).cloned().collect();
        }
        self.header.compare_with(&baseline.header);
    }

    /// The findings of a baseline whose ids this report lacks.
    fn lost_findings<'b>(&self, baseline: &'b Report) -> Vec<&'b Check> {
        let ids: HashSet<&str> = self.checks.iter().map(|check| check.id.as_str()).collect();
        let findings = baseline.checks.iter().filter(|check| check.finding().is_some());
        findings.filter(|check| !ids.contains(check.id.as_str())).collect()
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
    /// Whether it is a stored finding under another id. Either its function has another path, as
    /// a file of Rust has alone and in its crate, or it lay in a library and is now at the call.
    fn continues(&self, stored: &Check) -> bool {
        let (Some(_), Some(finding)) = (self.finding(), stored.finding()) else { return false };
        let [name, stored_name] = [self, stored].map(|it| it.function.rsplit("::").next());
        let is_same_site = (&self.place, self.ordinal) == (&stored.place, stored.ordinal);
        let is_renamed = is_same_site && self.function != stored.function && name == stored_name;
        let is_moved = Path::new(&stored.place.file).is_absolute()
            && stored.place.file != self.place.file
            && self.reached_from.contains(&finding.witness.function);
        (self.kind, &self.operation) == (stored.kind, &stored.operation) && (is_renamed || is_moved)
    }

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
