//! Joining the reports of shards.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::{
    AccuracyReport, Check, EntryStatus, Header, OpenReason, OutputResult, Report, Shard, Verdict,
    listed,
};

/// Missing shards are counted only so far, since a damaged report may claim billions.
const MOST_MISSING: usize = 100_000;

/// Why reports cannot be joined. Reports are named as the caller named them.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// There are none.
    #[error("there is no report to merge")]
    Empty,
    /// One was not made with `--shard`.
    #[error("{0} is not the report of a shard; write it with --shard K/N")]
    NotAShard(String),
    /// One was stopped before its code was compiled, so it does not say what its entries reach.
    #[error("{0} was stopped while its code was compiled; run that shard again")]
    NotStarted(String),
    /// Two divide the entries differently.
    #[error("{0} is shard {1}, but {2} is shard {3}; all must have the same N")]
    Count(String, Shard, String, Shard),
    /// Two are about different things.
    #[error("{0} and {1} differ in their code, their options or the version of floatproof")]
    Mismatch(String, String),
    /// Two are the same shard.
    #[error("{0} and {1} are both shard {2}")]
    Repeated(String, String, Shard),
    /// Some are missing.
    #[error("no report for shard {0}")]
    Missing(String),
}

/// Joins the reports of all shards of one run, in any order. Errors call each by its name.
///
/// # Errors
///
/// Unless the reports are exactly the shards 1 to N of the same code and options.
pub fn merge(mut shards: Vec<(String, Report)>) -> Result<Report, MergeError> {
    let header = merged_header(Vec::from_iter(shards.iter().map(|(name, it)| (name, &it.header))))?;
    shards.sort_by_key(|(_, report)| report.header.shard.map(|shard| shard.index));
    let mut checks: BTreeMap<String, Check> = BTreeMap::new();
    for (_, report) in shards {
        for mut check in report.checks {
            check.verdict = check.in_shard.take().unwrap_or(check.verdict);
            check.safe_if.append(&mut check.in_shard_safe_if);
            // A shard's baseline excuses nothing here: only the caller's does.
            check.baseline = None;
            check.new_entries.clear();
            match checks.entry(check.id.clone()) {
                Entry::Vacant(slot) => drop(slot.insert(check)),
                Entry::Occupied(mut slot) => join(slot.get_mut(), check),
            }
        }
    }
    for check in checks.values_mut().filter(|check| check.finding().is_none()) {
        check.reached_from.clear();
    }
    Ok(Report::new(header, checks.into_values().collect()))
}

/// The same for the shards of `accuracy`, each of which has its own outputs.
pub fn merge_accuracy(shards: Vec<(String, AccuracyReport)>) -> Result<AccuracyReport, MergeError> {
    let header = merged_header(Vec::from_iter(shards.iter().map(|(name, it)| (name, &it.header))))?;
    let limits = shards[0].1.limits;
    if let Some((name, _)) = shards.iter().find(|(_, it)| it.limits != limits) {
        return Err(MergeError::Mismatch(shards[0].0.clone(), name.clone()));
    }
    let results = shards.into_iter().flat_map(|(_, it)| it.results);
    Ok(AccuracyReport::new(
        header,
        limits,
        results.map(|it| OutputResult { known: None, ..it }).collect(),
    ))
}

fn merged_header(mut shards: Vec<(&String, &Header)>) -> Result<Header, MergeError> {
    validate(&shards)?;
    shards.sort_by_key(|(_, header)| header.shard.map(|shard| shard.index));
    let mut header = Header { shard: None, entries: Vec::new(), ..shards[0].1.clone() };
    for (_, own) in shards {
        header.stopped = header.stopped.or(own.stopped);
        header.entries.extend_from_slice(&own.entries);
        for warning in &own.warnings {
            if !header.warnings.contains(warning) {
                header.warnings.push(warning.clone());
            }
        }
    }
    for entry in &mut header.entries {
        if let EntryStatus::Skipped { known, .. } = &mut entry.status {
            *known = false;
        }
    }
    header.partial = header.stopped.is_some();
    header.entries.sort_by(|a, b| a.function.cmp(&b.function));
    Ok(header)
}

/// Adds what another shard says of a check. Conditions make it safe only if they do in both.
fn join(check: &mut Check, other: Check) {
    let has_proof = |it: &Check| it.verdict.is_safe() || !it.safe_if.is_empty();
    if has_proof(check) && has_proof(&other) {
        check.safe_if.extend(other.safe_if);
        check.safe_if.sort();
        check.safe_if.dedup();
    } else {
        check.safe_if.clear();
    }
    check.reached_from.extend(other.reached_from);
    check.reached_from.sort();
    check.reached_from.dedup();
    check.verdict = check.verdict.clone().join(other.verdict);
    if check.is_conditional() && check.safe_if.is_empty() {
        check.verdict = Verdict::Unknown(OpenReason::Budget.into());
    }
}

/// A proof needs every entry, so exactly the shards 1 to N of one run must be there.
fn validate(shards: &[(&String, &Header)]) -> Result<(), MergeError> {
    let shard_of = |&(name, header): &(&String, &Header)| {
        let shard = header.shard.filter(|shard| shard.exists());
        shard.ok_or_else(|| MergeError::NotAShard(name.clone()))
    };
    let first = shards.first().ok_or(MergeError::Empty)?;
    let expected = shard_of(first)?;
    let mut seen = BTreeMap::new();
    for named @ &(name, header) in shards {
        let shard = shard_of(named)?;
        if shard.count != expected.count {
            return Err(MergeError::Count(first.0.clone(), expected, name.clone(), shard));
        }
        if header.fingerprint.is_empty() && header.stopped.is_some() {
            return Err(MergeError::NotStarted(name.clone()));
        }
        if header.fingerprint != first.1.fingerprint {
            return Err(MergeError::Mismatch(first.0.clone(), name.clone()));
        }
        if let Some(earlier) = seen.insert(shard.index, name) {
            return Err(MergeError::Repeated(earlier.clone(), name.clone(), shard));
        }
    }
    let absent = (1..=expected.count).filter(|index| !seen.contains_key(index));
    let missing: Vec<String> =
        absent.take(MOST_MISSING).map(|index| Shard { index, ..expected }.to_string()).collect();
    if missing.is_empty() { Ok(()) } else { Err(MergeError::Missing(listed(&missing))) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;
    use crate::{Earlier, Kind, Stopped};

    fn shard(name: &str, verdict: Verdict) -> (String, Report) {
        let mut shared = check(1, Kind::Invalid, Verdict::Unknown(OpenReason::OtherShards.into()));
        shared.in_shard = Some(verdict);
        let mut report = report(vec![shared]);
        report.header.shard = name.parse().ok();
        (name.into(), report)
    }

    #[test]
    fn a_check_is_safe_only_if_every_shard_proves_it() {
        let merged = |other| merge(vec![shard("2/2", other), shard("1/2", SAFE)]).unwrap();
        let unknown = Verdict::Unknown(OpenReason::Budget.into());
        for verdict in [SAFE, raises(true), unknown, Verdict::Bounded { loop_bound: 3 }] {
            assert_eq!(merged(verdict.clone()).checks, [check(1, Kind::Invalid, verdict)]);
        }
    }

    #[test]
    fn conditions_add_up_and_hold_only_if_every_shard_has_a_proof() {
        let under = |name, global| {
            let (whole, mut part) = (conditional(1, &[global]), shard(name, SAFE));
            part.1.checks[0].in_shard = Some(whole.verdict);
            part.1.checks[0].in_shard_safe_if = whole.safe_if;
            part
        };
        let merged = |other| merge(vec![under("1/2", "b"), other]).unwrap().checks.remove(0);
        assert_eq!(merged(under("2/2", "a")), conditional(1, &["a", "b"]));
        assert_eq!(merged(shard("2/2", SAFE)), conditional(1, &["b"]));
        let unknown = check(1, Kind::Invalid, Verdict::Unknown(OpenReason::Budget.into()));
        assert_eq!(merged(shard("2/2", Verdict::Bounded { loop_bound: 3 })), unknown);
        assert_eq!(merged(shard("2/2", raises(true))), check(1, Kind::Invalid, raises(true)));
    }

    #[test]
    fn the_baseline_of_a_shard_is_dropped() {
        let mut only = shard("1/1", raises(true));
        only.1.checks[0].baseline = Some(Earlier::Ordinary);
        assert_eq!(merge(vec![only]).unwrap().checks[0].baseline, None);
    }

    #[test]
    fn refuses_anything_but_all_shards_of_one_run() {
        let error = |names: &[&str]| {
            merge(names.iter().map(|name| shard(name, SAFE)).collect()).unwrap_err().to_string()
        };
        assert_eq!(error(&["2/3"]), "no report for shard 1/3 and 3/3");
        assert!(error(&["1/2", "1/2"]).contains("both shard 1/2"));
        assert!(error(&["1/2", "2/3"]).contains("same N"));
        assert!(error(&["whole"]).contains("not the report of a shard"));
        let mut other = shard("2/2", SAFE);
        other.1.header.stopped = Some(Stopped::Time);
        let not_started = merge(vec![shard("1/2", SAFE), other.clone()]);
        assert_eq!(not_started, Err(MergeError::NotStarted("2/2".into())));
        other.1.header.fingerprint = "other".into();
        assert!(matches!(merge(vec![shard("1/2", SAFE), other]), Err(MergeError::Mismatch(..))));
    }
}
