//! The operations that run before any entry: in setup functions, and in the constructors of globals.

use floatproof_frontend::Project;
use floatproof_program::Rules;

use crate::{Outcome, Settings, check};

/// The part of the time that they get.
const PART_OF_TIME: f64 = 0.1;

/// One outcome for each setup function that has checks. It is analysed as a program that is called
/// once, after the setup before it.
pub fn check_setup(project: &Project, rules: &Rules, settings: &Settings) -> Vec<Outcome> {
    let program = &project.program;
    let own = rules.setup.iter().enumerate().filter(|(_, id)| project.checked_setup.contains(id));
    let checked = own.filter(|&(_, &id)| {
        rules.checks_at(program, program.reach([id]).sites(program)).next().is_some()
    });
    let checked = Vec::from_iter(checked);
    let outcome = |&(at, &id): &(usize, &_)| {
        let setup = rules.setup[..at].to_vec();
        let rules = Rules {
            entries: vec![id],
            writers: Vec::new(),
            setup,
            calls_once: true,
            ..rules.clone()
        };
        let deadline = settings.after_part(PART_OF_TIME / checked.len() as f64);
        check(project, &rules, &Settings { subset: None, deadline, ..settings.clone() }, &|_| {})
    };
    checked.iter().map(outcome).collect()
}
