//! A whole run of `accuracy`, from loaded code to a report.

use floatproof_accuracy::{Limits, Obstacle, Outcome, Request, analyse, subjects};
use floatproof_analysis::Settings;
use floatproof_cache::{Digests, digest, method_key, report_key};
use floatproof_describe::{accuracy_report, header, header_without_code};
use floatproof_load::{AcceptedLosses, Code, Loaded};
use floatproof_native::Runner;
use floatproof_program::interpreter::StackFrame;
use floatproof_report::{AccuracyReport, ErrorLimits, Shard};

use crate::budget::Budget;
use crate::shard;

/// An empty, partial report if the run ended while the code was compiled; else the error.
pub fn report_without_code(
    code: &Code,
    limits: ErrorLimits,
    shard: Option<Shard>,
    error: anyhow::Error,
) -> anyhow::Result<AccuracyReport> {
    let mut header = header_without_code(code, error)?;
    header.shard = shard;
    Ok(AccuracyReport::new(header, limits, Vec::new()))
}

/// Measures and bounds the errors and describes them, unless the cache has the answer. `progress`
/// hears how many entries are done, and of how many.
pub fn run(
    (loaded, accepted): (&Loaded, &AcceptedLosses),
    budget: &Budget,
    limits: ErrorLimits,
    shard: Option<Shard>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> AccuracyReport {
    let (program, digests) = (&loaded.project.program, Digests::new(loaded));
    let header = || {
        let mut header = header(loaded, digests.fingerprint(), budget.stopped());
        (header.shard, header.partial) = (shard, header.partial || shard.is_some());
        header
    };
    let cache = budget.cache().map(|cache| {
        let asked = digest((
            "accuracy",
            [limits.ulps, limits.absolute].map(|it| it.map(f64::to_bits)),
            accepted,
            budget.digest(),
        ));
        (report_key(loaded, &header(), method_key(loaded, &digests, asked), shard), cache)
    });
    if let Some(report) = cache.as_ref().and_then(|(key, cache)| cache.get(key)) {
        return report;
    }
    let entries = shard::deal(subjects(program, &loaded.rules), shard);
    let settings = Settings { subset: Some(entries.clone()), ..budget.settings(loaded) };
    let is_suppressed = |StackFrame { function, position }| {
        let name = &program.functions[function].name;
        position.is_some_and(|it| accepted.reason(program, it, name, None).is_some())
    };
    let request = Request {
        limits: Limits { ulps: limits.ulps, absolute: limits.absolute },
        is_suppressed: &is_suppressed,
    };
    let outcome = analyse(&loaded.project, &loaded.rules, &settings, request, progress);
    let report = accuracy_report(loaded, accepted, header(), limits, &entries, &outcome);
    if let Some((key, cache)) = cache {
        if report.header.stopped.is_none()
            && outcome.entries.len() == entries.len()
            && is_repeatable(loaded, &outcome)
        {
            cache.put(key, &report);
        }
        cache.prune();
    }
    report
}

/// Whether another run would do no better for reasons that no key shows.
fn is_repeatable(loaded: &Loaded, outcome: &Outcome) -> bool {
    let mut bounds =
        outcome.entries.values().flat_map(|it| it.outputs.values()).map(|it| &it.bound);
    outcome.entries.values().all(|it| it.internal_errors.is_empty())
        && !bounds.any(|it| it.as_ref().is_err_and(|it| it.obstacle == Obstacle::Stopped))
        && (outcome.no_native_run.is_none() || !Runner::is_for_this_machine(&loaded.project))
}
