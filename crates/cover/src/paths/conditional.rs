//! The conditions under which paths that no run was found to follow are infeasible.
//!
//! Such a path may need pointers that overlap, or a stub that does more than a test can make it do.
//! It is solved again with every condition accepted, and conditions are then dropped one by one for
//! as long as the proof holds. Each answer has been proved with just the conditions that it lists.

use std::collections::BTreeSet;

use floatproof_environment::Surroundings;
use floatproof_program::{Condition, Rules};
use rayon::prelude::*;

use super::solve::{Attempt, PathSolver};
use crate::ledger::Ledger;
use crate::time::must_stop;
use crate::{Objective, Path, Reason, Request, Verdict};

/// The solver's steps for one path in one attempt.
const STEPS: u64 = 20_000_000;
/// The most paths that are tried, and the most attempts at them.
const MAX_PATHS: usize = 256;
const MAX_ATTEMPTS: usize = 24;

/// Gives conditions to the paths that are neither ruled out nor followed.
pub(crate) fn add_conditions(ledger: &mut Ledger<'_>, request: &Request) {
    let open = ledger.open.iter().filter_map(|objective| match objective {
        (Objective::Path(path), Verdict::Unknown(Reason::NoWitness)) => Some(path.clone()),
        _ => None,
    });
    let paths: Vec<Path> = open.take(MAX_PATHS).collect();
    let surroundings = Surroundings::of(&ledger.project.program, ledger.rules);
    let mut all = surroundings.open_conditions();
    all.remove(&Condition::Strict);
    let (proved, _) = attempt(ledger, request, paths, &all);

    // Paths with the conditions that prove them, and the number of those that they are known to need.
    let mut groups = vec![(proved, all, 0)];
    let mut attempts = 0..MAX_ATTEMPTS;
    while let Some((paths, conditions, needed)) = groups.pop() {
        if paths.is_empty() {
            continue;
        }
        if let Some(&dropped) = conditions.iter().nth(needed)
            && attempts.next().is_some()
        {
            let fewer = &conditions - &BTreeSet::from([dropped]);
            let (proved, rest) = attempt(ledger, request, paths, &fewer);
            groups.extend([(rest, conditions, needed + 1), (proved, fewer, needed)]);
        } else {
            let verdict = Verdict::Unknown(Reason::Conditional(conditions));
            ledger.open.extend(paths.into_iter().map(|it| (Objective::Path(it), verdict.clone())));
        }
    }
}

/// The paths that are infeasible under some conditions, and the others.
fn attempt(
    ledger: &Ledger<'_>,
    request: &Request,
    paths: Vec<Path>,
    conditions: &BTreeSet<Condition>,
) -> (Vec<Path>, Vec<Path>) {
    // With no condition at all, the solver has failed already.
    if paths.is_empty() || conditions.is_empty() || must_stop(ledger.settings) {
        return (Vec::new(), paths);
    }
    let rules = Rules { accepted: &ledger.rules.accepted | conditions, ..ledger.rules.clone() };
    let solver = PathSolver::new(ledger.project, &rules, ledger.settings, request);
    paths.into_par_iter().partition(|path| {
        let attempt = solver.attempt(&ledger.runner, path, None, Some(STEPS));
        matches!(attempt, Attempt::Unmet(Verdict::Infeasible(_)))
    })
}
