//! Paths: sequences of the truth values of conditions.

mod enumerate;
mod follow;
mod letters;
mod loops;
mod walk;

use floatproof_analysis::Settings;
use floatproof_frontend::Project;
use floatproof_program::{FunctionId, Rules};
use floatproof_symbolic::Explorer;

use crate::suite::Fact;
use crate::time::{limits, must_stop};
use crate::work::Work;
use crate::{Letters, Objective, Path, PathError, Request};
pub(crate) use enumerate::cover_all;
use follow::{Attempt, Follower};
use walk::Walker;

/// The solver's steps for a chosen path if there is no deadline: about a minute.
const CHOSEN_STEPS: u64 = 6_000_000_000;

fn only_entry(rules: &Rules) -> Result<FunctionId, PathError> {
    match rules.entries[..] {
        [entry] => Ok(entry),
        _ => Err(PathError::SeveralEntries(rules.entries.len())),
    }
}

/// The path that these letters spell in the control flow of the only entry.
pub(crate) fn fit(project: &Project, rules: &Rules, letters: &Letters) -> Result<Path, PathError> {
    let (entry, walker) = (only_entry(rules)?, Walker::new(project, u32::MAX));
    let mut place = walker.start(entry);
    for (fitting, &letter) in letters.0.iter().enumerate() {
        if place.is_end() {
            return Err(PathError::Departs { fitting, last: place.last });
        }
        place = walker.step(&place, letter);
    }
    Ok(place.path(entry, letters.0.clone()))
}

/// Solves a path that fits.
pub(crate) fn cover_one(work: &mut Work<'_>, request: &Request, path: Path) {
    let follower = Follower::new(work.project, work.rules, work.settings, request);
    let steps = work.settings.deadline.is_none().then_some(CHOSEN_STEPS);
    match follower.attempt(&work.lab, &path, None, steps) {
        Attempt::Met(run) => {
            let test = work.suite.add(run.test, []);
            work.suite.claim(Objective::Path(path), vec![vec![Fact::Is(test)]]);
        }
        Attempt::Unmet(verdict) => drop(work.open.insert(Objective::Path(path), verdict)),
    }
}

/// An SMT-LIB script that is satisfiable if a run of the only entry follows these letters.
pub fn path_condition(
    project: &Project,
    rules: &Rules,
    letters: &Letters,
    settings: &Settings,
) -> Result<String, PathError> {
    let entry = fit(project, rules, letters)?.entry;
    let explorer = Explorer::new(&project.program, rules, &|| must_stop(settings));
    letters::with_route(project, &letters.0, |route| {
        explorer.path_condition(entry, route, &limits(settings, Some(CHOSEN_STEPS)))
    })
    .map_err(|obstacle| PathError::NoCondition(obstacle.to_string()))
}
