//! Splitting the entries between runs.

use std::collections::HashSet;

use floatproof_load::Loaded;
use floatproof_program::FunctionId;
use floatproof_report::{OpenReason, Report, Shard, Verdict};

/// The entries that a shard works on. They are dealt round-robin, since neighbours cost alike.
pub(super) fn entries(loaded: &Loaded, shard: Option<Shard>) -> Vec<FunctionId> {
    deal(loaded.rules.entries.clone(), shard)
}

/// A shard's part of some entries.
pub(super) fn deal(all: Vec<FunctionId>, shard: Option<Shard>) -> Vec<FunctionId> {
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    all.into_iter().skip(index as usize - 1).step_by(count as usize).collect()
}

/// Marks a report as a shard's, and withholds its proofs of what other shards can reach too.
pub(super) fn mark(report: &mut Report, shard: Shard, loaded: &Loaded) {
    (report.header.shard, report.header.partial) = (Some(shard), true);
    let rules = &loaded.rules;
    let own: HashSet<FunctionId> = entries(loaded, Some(shard)).into_iter().collect();
    let mut others: Vec<FunctionId> =
        rules.entries.iter().copied().filter(|entry| !own.contains(entry)).collect();
    if !others.is_empty() {
        others.extend(loaded.indirect_callees());
    }
    let shared: HashSet<String> = loaded.checks_of(others).map(|it| loaded.ids.of(it)).collect();
    for check in report.checks.iter_mut().filter(|check| shared.contains(&check.id)) {
        check.in_shard_safe_if = std::mem::take(&mut check.safe_if);
        if check.finding().is_none() {
            let withheld = Verdict::Unknown(OpenReason::OtherShards.into());
            check.in_shard = Some(std::mem::replace(&mut check.verdict, withheld));
        }
    }
}
