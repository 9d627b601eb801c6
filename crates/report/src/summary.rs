//! What a report comes to: its counts, and whether it passes.

use std::collections::BTreeMap;

use crate::{Check, Earlier, EntryStatus, Report, Verdict, counted};

pub(crate) const EARLIER_EXCEPTION: &str =
    "\"safe\" holds unless an earlier exception comes first: a run ends at its first one";

/// How much attention a check or an operation needs, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It raises on ordinary input.
    Ordinary,
    /// It raises on extreme input only.
    Extreme,
    /// It raises, as it did in the baseline.
    Known,
    /// It is not decided.
    Unknown,
    /// It does not raise within a bound.
    Bounded,
    /// It is not proved, and the user accepts that.
    Suppressed,
    /// It is proved.
    Safe,
    /// No run gets there.
    Unreachable,
}

impl Check {
    /// How much attention it needs.
    pub fn standing(&self) -> Standing {
        match (&self.verdict, self.baseline) {
            (Verdict::Safe { unreachable: true }, _) => Standing::Unreachable,
            (Verdict::Safe { .. }, _) => Standing::Safe,
            _ if self.suppressed.is_some() => Standing::Suppressed,
            (Verdict::Raises(_), Some(Earlier::Ordinary)) => Standing::Known,
            (Verdict::Raises(finding), _) if finding.ordinary => Standing::Ordinary,
            (Verdict::Raises(_), Some(Earlier::Extreme)) => Standing::Known,
            (Verdict::Raises(_), _) => Standing::Extreme,
            (Verdict::Bounded { .. }, _) => Standing::Bounded,
            (Verdict::Unknown(_), _) => Standing::Unknown,
        }
    }

    /// Whether `--require-proof` objects to it. An edit gives a check a new id, so one that the
    /// baseline lacks counts as a lost proof.
    pub fn lacks_proof(&self) -> bool {
        let tolerated =
            matches!(self.baseline, Some(Earlier::Ordinary | Earlier::Extreme | Earlier::Open));
        !self.verdict.is_safe() && self.suppressed.is_none() && !tolerated
    }
}

/// What makes a report fail.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// Whether findings on extreme input pass.
    pub ordinary_only: bool,
    /// Whether every check must be `safe`.
    pub require_proof: bool,
}

/// Whether a report passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// Nothing was found.
    Clean,
    /// Something was found.
    Findings,
    /// Nothing was found, but an entry was not analysed or a required proof is missing.
    Incomplete,
}

impl Report {
    /// Whether it passes.
    pub fn conclusion(&self, policy: Policy) -> Conclusion {
        let fails = |check: &Check| match check.standing() {
            Standing::Ordinary => true,
            Standing::Extreme => !policy.ordinary_only,
            _ => false,
        };
        let mut statuses = self.header.entries.iter().map(|entry| &entry.status);
        // What other shards must still prove is for `merge` to judge.
        let unproved =
            |check: &Check| check.lacks_proof() && !check.in_shard.iter().any(Verdict::is_safe);
        if self.checks.iter().any(fails) {
            Conclusion::Findings
        } else if self.header.stopped.is_some()
            || statuses.any(|status| matches!(status, EntryStatus::Skipped { known: false, .. }))
            || policy.require_proof && self.checks.iter().any(unproved)
        {
            Conclusion::Incomplete
        } else {
            Conclusion::Clean
        }
    }

    /// The number of operations of each standing. An operation stands as its worst check does.
    pub fn summary(&self) -> Summary {
        let mut counts = BTreeMap::new();
        for checks in self.checks.chunk_by(|a, b| a.site() == b.site()) {
            if let Some(standing) = checks.iter().map(Check::standing).min() {
                *counts.entry(standing).or_default() += 1;
            }
        }
        Summary(counts)
    }
}

/// The number of operations of each standing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary(BTreeMap<Standing, usize>);

impl Summary {
    /// The number of operations of this standing.
    pub fn count(&self, standing: Standing) -> usize {
        self.0.get(&standing).copied().unwrap_or(0)
    }

    /// The standings that occur, with their counts.
    pub fn counts(&self) -> impl Iterator<Item = (Standing, usize)> {
        self.0.iter().map(|(&standing, &count)| (standing, count))
    }

    /// `21 operations`.
    pub fn total(&self) -> String {
        counted(self.0.values().sum(), "operation")
    }

    /// What follows the count of a standing in a sentence.
    pub fn phrase(&self, standing: Standing) -> &'static str {
        let one = self.count(standing) == 1;
        match standing {
            Standing::Ordinary if one => "fails on ordinary input",
            Standing::Ordinary => "fail on ordinary input",
            Standing::Extreme if self.count(Standing::Ordinary) > 0 => "only on extreme input",
            Standing::Extreme if one => "fails only on extreme input",
            Standing::Extreme => "fail only on extreme input",
            Standing::Known => "known from the baseline",
            Standing::Unknown => "unknown",
            Standing::Bounded => "clear only up to a loop bound",
            Standing::Suppressed => "suppressed",
            Standing::Safe => "proved safe",
            Standing::Unreachable => "safe because unreachable",
        }
    }

    /// The caveat on `safe`, while there is both a proof and something that may come before it.
    pub fn caveat(report: &Report) -> Option<&'static str> {
        let safe = report.checks.iter().filter(|check| check.verdict.is_safe()).count();
        (0 < safe && safe < report.checks.len()).then_some(EARLIER_EXCEPTION)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;
    use crate::{Kind, OpenReason};

    const PROOF: Policy = Policy { ordinary_only: false, require_proof: true };

    fn after(before: Option<Verdict>, now: Verdict, policy: Policy) -> Conclusion {
        let single = |verdict| check(1, Kind::Overflow, verdict);
        let mut current = report(vec![single(now)]);
        current.compare_with(&report(before.map(single).into_iter().collect()));
        current.conclusion(policy)
    }

    #[test]
    fn only_what_got_worse_fails_against_a_baseline() {
        let unknown = || Verdict::Unknown(OpenReason::Budget.into());
        let plain = Policy::default();
        assert_eq!(after(Some(raises(true)), raises(true), PROOF), Conclusion::Clean);
        assert_eq!(after(Some(raises(false)), raises(false), plain), Conclusion::Clean);
        assert_eq!(after(Some(raises(false)), raises(true), plain), Conclusion::Findings);
        assert_eq!(after(Some(unknown()), raises(false), plain), Conclusion::Findings);
        assert_eq!(after(Some(SAFE), unknown(), plain), Conclusion::Clean);
        assert_eq!(after(Some(SAFE), unknown(), PROOF), Conclusion::Incomplete);
        assert_eq!(after(None, unknown(), PROOF), Conclusion::Incomplete);
        assert_eq!(after(Some(unknown()), unknown(), PROOF), Conclusion::Clean);
    }

    #[test]
    fn an_operation_stands_as_its_worst_check() {
        let summary = report(vec![
            check(1, Kind::Invalid, SAFE),
            check(1, Kind::Overflow, raises(false)),
            check(2, Kind::Invalid, SAFE),
        ])
        .summary();
        let counts: Vec<_> = summary.counts().collect();
        assert_eq!(counts, [(Standing::Extreme, 1), (Standing::Safe, 1)]);
    }
}
