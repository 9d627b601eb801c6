//! How much attention a check needs, and whether a report passes.

use crate::{Check, Earlier, EntryStatus, Group, Report, Verdict};

/// How much attention a check or an operation needs, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Standing {
    /// It raises on ordinary input that is not forged: its finding is of the first two groups.
    Ordinary,
    /// It raises on extreme input only.
    Extreme,
    /// It raises on forged input only.
    Forged,
    /// It raises, as it did in the baseline.
    Known,
    /// It is not decided.
    Unknown,
    /// It does not raise within a bound.
    Bounded,
    /// It is proved only under conditions that are not accepted.
    Conditional,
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
        match (&self.verdict, self.baseline.filter(|_| self.new_entries.is_empty())) {
            (Verdict::Safe { unreachable: true }, _) => Standing::Unreachable,
            (Verdict::Safe { .. }, _) => Standing::Safe,
            _ if self.suppressed.is_some() => Standing::Suppressed,
            (Verdict::Raises(_), Some(Earlier::Ordinary)) => Standing::Known,
            (Verdict::Raises(finding), _) if finding.group() != Group::Remote => Standing::Ordinary,
            (Verdict::Raises(_), Some(Earlier::Extreme)) => Standing::Known,
            (Verdict::Raises(finding), _) if finding.forged.is_empty() => Standing::Extreme,
            (Verdict::Raises(_), _) => Standing::Forged,
            (Verdict::Bounded { .. }, _) => Standing::Bounded,
            (Verdict::Unknown(_), _) if self.is_conditional() => Standing::Conditional,
            (Verdict::Unknown(_), _) => Standing::Unknown,
        }
    }

    /// Whether it has a finding of the first group that is neither known nor suppressed.
    pub fn is_likely_fault(&self) -> bool {
        self.standing() == Standing::Ordinary
            && self.finding().is_some_and(|finding| finding.group() == Group::Likely)
    }

    /// Whether `--require-proof` objects to it. An edit gives a check a new id, so one that the
    /// baseline lacks counts as a lost proof.
    pub fn lacks_proof(&self) -> bool {
        let tolerated =
            matches!(self.baseline, Some(Earlier::Ordinary | Earlier::Extreme | Earlier::Open))
                && self.new_entries.is_empty();
        !self.verdict.is_safe() && self.suppressed.is_none() && !tolerated
    }
}

/// What makes a report fail.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Policy {
    /// Whether findings on extreme or forged input pass.
    pub ordinary_only: bool,
    /// Whether all findings pass but those of the first group.
    pub likely_only: bool,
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
            _ if policy.likely_only => check.is_likely_fault(),
            Standing::Ordinary => true,
            Standing::Extreme | Standing::Forged => !policy.ordinary_only,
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;
    use crate::{Kind, OpenReason};

    const PROOF: Policy = Policy { ordinary_only: false, likely_only: false, require_proof: true };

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
    fn a_forged_finding_is_worse_once_a_real_caller_has_it() {
        let plain = Policy::default();
        assert_eq!(after(Some(raises(true)), forged(), plain), Conclusion::Clean);
        assert_eq!(after(Some(forged()), forged(), plain), Conclusion::Clean);
        assert_eq!(after(Some(forged()), raises(true), plain), Conclusion::Findings);
    }

    #[test]
    fn likely_only_fails_on_the_first_group_alone() {
        let policy = Policy { likely_only: true, ..Policy::default() };
        assert_eq!(after(None, near_miss(), policy), Conclusion::Findings);
        assert_eq!(after(Some(near_miss()), near_miss(), policy), Conclusion::Clean);
        for other in [raises(true), raises(false), forged()] {
            assert_eq!(after(None, other, policy), Conclusion::Clean);
        }
    }
}
