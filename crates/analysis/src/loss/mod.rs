//! What the range analysis lost track of, on the way to a check that it could not prove.
//!
//! The ranges of all values are recorded, and the check's operands are traced back through those
//! that have no bound. It is a diagnosis for people: no verdict depends on it.

mod path;
mod trace;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use floatproof_program::{Check, FunctionId};
use floatproof_prover::{Precision, Prover, guarded};
use rayon::prelude::*;

use crate::settings::Settings;
pub use trace::Loss;
use trace::Tracer;

/// The roots are analysed again for as long as their first passes took no more steps than this.
const MOST_STEPS: u64 = 2_000_000;
/// How long that may go on after a deadline.
const GRACE: Duration = Duration::from_millis(200);

/// The losses that can be named for the checks that are open at some roots.
pub(crate) fn find(
    prover: &Prover,
    open: BTreeMap<FunctionId, Vec<Check>>,
    settings: &Settings,
) -> Vec<(Check, Loss)> {
    let mut roots = Vec::from_iter(open);
    roots.sort_by_key(|(_, checks)| Reverse(checks.len()));
    let mut left = MOST_STEPS;
    roots.retain(|(root, _)| {
        let facts = &prover.roots()[root];
        let rest = left.checked_sub(facts.steps).filter(|_| facts.failure.is_none());
        rest.inspect(|&rest| left = rest).is_some()
    });
    let end = settings.deadline.map(|deadline| deadline.max(Instant::now()) + GRACE);
    let stop =
        || settings.stop.load(Ordering::Relaxed) || end.is_some_and(|end| Instant::now() >= end);
    let program = prover.statics().program;
    let trace = |(root, checks): &(FunctionId, Vec<Check>)| {
        let analyse = || prover.ranges(*root, Precision::FIRST_PASS, &stop);
        let ranges = (!stop()).then(|| guarded(analyse).ok()).flatten()??;
        let tracer = Tracer::new(program, &ranges, *root);
        let in_time = checks.iter().take_while(|_| !stop());
        Some(Vec::from_iter(in_time.filter_map(|&it| Some((it, tracer.loss(it.site)?)))))
    };
    roots.par_iter().filter_map(trace).flatten().collect()
}
