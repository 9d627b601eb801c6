//! Paths: sequences of the truth values of conditions.

mod automaton;
mod conditional;
mod enumerate;
mod letters;
mod loops;
mod solve;

use floatproof_analysis::Settings;
use floatproof_frontend::Project;
use floatproof_program::{FunctionId, Rules};
use floatproof_symbolic::Explorer;

use crate::ledger::Ledger;
use crate::suite::Fact;
use crate::time::{limits, must_stop};
use crate::{Letters, Objective, Path, PathError, Request};
use automaton::Automaton;
pub(crate) use conditional::add_conditions;
pub(crate) use enumerate::cover_all;
use solve::{Attempt, PathSolver};

/// The solver's steps for a chosen path if there is no deadline: about a minute.
const CHOSEN_STEPS: u64 = 6_000_000_000;

fn only_entry(rules: &Rules) -> Result<FunctionId, PathError> {
    match rules.entries[..] {
        [entry] => Ok(entry),
        _ => Err(PathError::SeveralEntries(rules.entries.len())),
    }
}

/// The path of the only entry that has these letters.
pub(crate) fn fit(project: &Project, rules: &Rules, letters: &Letters) -> Result<Path, PathError> {
    let (entry, automaton) = (only_entry(rules)?, Automaton::new(project, u32::MAX));
    let mut states = automaton.start(entry);
    for (fitting, &letter) in letters.0.iter().enumerate() {
        if states.is_end() {
            return Err(PathError::Departs { fitting, last: states.last });
        }
        states = automaton.step(&states, letter);
    }
    Ok(states.path(entry, letters.0.clone()))
}

/// Solves a path that fits.
pub(crate) fn cover_one(ledger: &mut Ledger<'_>, request: &Request, path: Path) {
    let solver = PathSolver::new(ledger.project, ledger.rules, ledger.settings, request);
    let steps = ledger.settings.deadline.is_none().then_some(CHOSEN_STEPS);
    match solver.attempt(&ledger.runner, &path, None, steps) {
        Attempt::Met(run) => {
            let test = ledger.suite.add(run.test, []);
            ledger.suite.claim(Objective::Path(path), vec![vec![Fact::Is(test)]]);
        }
        Attempt::Unmet(verdict) => drop(ledger.open.insert(Objective::Path(path), verdict)),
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
