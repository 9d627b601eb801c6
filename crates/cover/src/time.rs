//! Sharing the time among the parts of a run.

use std::sync::atomic::Ordering;
use std::time::Instant;

use floatproof_analysis::Settings;
use floatproof_solver::Limits;

/// The same settings for a share of the time that is left.
pub(crate) fn part_of(settings: &Settings, share: f64) -> Settings {
    Settings { deadline: settings.after_part(share), ..settings.clone() }
}

pub(crate) fn must_stop(settings: &Settings) -> bool {
    settings.stop.load(Ordering::Relaxed)
        || settings.deadline.is_some_and(|end| Instant::now() >= end)
}

/// The limits for work of at most `steps` that also ends with the run.
pub(crate) fn limits(settings: &Settings, steps: Option<u64>) -> Limits {
    Limits { steps, deadline: settings.deadline, stop: Some(settings.stop.clone()), memory: None }
}
