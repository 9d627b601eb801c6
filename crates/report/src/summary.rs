//! The counts that a report ends with.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Check, Report, Standing, counted};

pub(crate) const EARLIER_EXCEPTION: &str =
    "\"safe\" holds unless an earlier exception comes first: a run ends at its first one";

impl Report {
    /// The number of operations of each standing. An operation stands as its worst check does.
    pub fn summary(&self) -> Summary {
        let (mut counts, mut conditions) = (BTreeMap::new(), BTreeSet::new());
        for checks in self.operations() {
            if let Some(standing) = checks.iter().map(Check::standing).min() {
                *counts.entry(standing).or_default() += 1;
                let needing = checks.iter().filter(|check| {
                    standing == Standing::Conditional && check.standing() == standing
                });
                conditions.extend(needing.flat_map(|check| &check.safe_if));
            }
        }
        let likely = self.operations().filter(|it| it.iter().any(Check::is_likely_fault)).count();
        Summary { counts, likely, conditions: conditions.len() }
    }

    /// The caveat on `safe`, while there is both a proof and something that may come before it.
    pub(crate) fn caveat_on_safe(&self) -> Option<&'static str> {
        let safe = self.checks.iter().filter(|check| check.verdict.is_safe()).count();
        (0 < safe && safe < self.checks.len()).then_some(EARLIER_EXCEPTION)
    }
}

/// The number of operations of each standing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    counts: BTreeMap<Standing, usize>,
    likely: usize,
    /// How many conditions the conditional operations have between them.
    conditions: usize,
}

impl Summary {
    /// The number of operations of this standing.
    pub fn count(&self, standing: Standing) -> usize {
        self.counts.get(&standing).copied().unwrap_or(0)
    }

    /// How many of the operations that fail on ordinary input have a finding of the first group.
    pub fn likely_faults(&self) -> usize {
        self.likely
    }

    /// The standings that occur, with their counts.
    pub fn counts(&self) -> impl Iterator<Item = (Standing, usize)> {
        self.counts.iter().map(|(&standing, &count)| (standing, count))
    }

    /// `21 operations`.
    pub(crate) fn total(&self) -> String {
        counted(self.counts.values().sum(), "operation")
    }

    /// What follows the count of a standing in a sentence.
    pub(crate) fn phrase(&self, standing: Standing) -> String {
        let one = self.count(standing) == 1;
        let phrase = match standing {
            Standing::Ordinary if self.likely > 0 => {
                let verb = if one { "fails" } else { "fail" };
                &format!("{verb} on ordinary input ({})", counted(self.likely, "likely fault"))
            }
            Standing::Ordinary if one => "fails on ordinary input",
            Standing::Ordinary => "fail on ordinary input",
            Standing::Extreme if self.count(Standing::Ordinary) > 0 => "only on extreme input",
            Standing::Extreme if one => "fails only on extreme input",
            Standing::Extreme => "fail only on extreme input",
            Standing::Forged if self.counts.range(..standing).next().is_some() => {
                "only on forged input"
            }
            Standing::Forged if one => "fails only on forged input",
            Standing::Forged => "fail only on forged input",
            Standing::Known => "known from the baseline",
            Standing::Unknown => "unknown",
            Standing::Bounded => "clear only up to a loop bound",
            Standing::Conditional => {
                &format!("safe under {}", counted(self.conditions, "condition"))
            }
            Standing::Suppressed => "suppressed",
            Standing::Safe => "proved safe",
            Standing::Unreachable => "safe because unreachable",
        };
        phrase.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;
    use crate::samples::*;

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
