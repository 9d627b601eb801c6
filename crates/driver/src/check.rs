//! A whole run of `check`, from loaded code to a report.

use floatproof_analysis::{self as analysis, OpenReason, Outcome, Progress, Settings, Verdict};
use floatproof_cache::{Digests, Incremental, is_repeatable, method_key, report_key};
use floatproof_describe::{Reporter, header, header_without_code};
use floatproof_load::{Code, Loaded};
use floatproof_report::{Report, Shard};

use crate::budget::Budget;
use crate::shard;

/// An empty, partial report if the run ended while the code was compiled; else the error.
pub fn report_without_code(
    code: &Code,
    shard: Option<Shard>,
    error: anyhow::Error,
) -> anyhow::Result<Report> {
    let mut header = header_without_code(code, error)?;
    header.shard = shard;
    Ok(Report::new(header, Vec::new()))
}

/// Runs the engines and describes what they found, unless the cache has the answer.
pub fn run(
    loaded: &Loaded,
    budget: &Budget,
    shard: Option<Shard>,
    progress: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<Report> {
    let digests = &Digests::new(loaded);
    let header = || header(loaded, digests.fingerprint(), budget.stopped());
    let is_late = || budget.is_past_grace_period();
    let entries = shard::entries(loaded, shard);
    let settings = Settings { subset: shard.map(|_| entries.clone()), ..budget.settings(loaded) };
    let check_setup = || analysis::check_setup(&loaded.project, &loaded.rules, &settings);
    let describe = |mut outcome: Outcome, of_setup: Vec<Outcome>| {
        of_setup.into_iter().for_each(|it| outcome.absorb(it));
        let mut report = Reporter::new(loaded, &is_late).report(&entries, &outcome, header)?;
        if let Some(shard) = shard {
            shard::mark(&mut report, shard, loaded);
        }
        anyhow::Ok(report)
    };
    let Some(cache) = budget.cache() else {
        let of_setup = check_setup();
        return describe(
            analysis::check(&loaded.project, &loaded.rules, &settings, progress),
            of_setup,
        );
    };
    let method = method_key(loaded, digests, budget.digest());
    let key = report_key(loaded, &header(), method, shard);
    if let Some(report) = cache.get(key) {
        return Ok(report);
    }
    let (time, of_setup) = (budget.time(), check_setup());
    let outcome =
        Incremental { loaded, digests, method, cache, settings, time, progress }.outcome(&entries);
    let is_cut_short = |verdict: &_| matches!(verdict, Verdict::Unknown(OpenReason::Stopped));
    let is_whole =
        |it: &Outcome| is_repeatable(loaded, it) && !it.verdicts.values().any(is_cut_short);
    let whole = is_whole(&outcome) && of_setup.iter().all(is_whole);
    let report = describe(outcome, of_setup)?;
    if whole && report.header.stopped.is_none() {
        cache.put(key, &report);
    }
    cache.prune();
    Ok(report)
}
