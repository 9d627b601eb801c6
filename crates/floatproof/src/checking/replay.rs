//! Running the inputs of a report on the code as it is now.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use floatproof_analysis::{self as analysis, Confirmation};
use floatproof_native::{BuildError, Runner};
use floatproof_program::interpreter::{Ending, Run};
use floatproof_program::{Check, Goal};
use floatproof_report::{self as report, Header, Kind, Witness};
use serde::Deserialize;

use super::{Reporter, program_kind};
use crate::budget::Budget;
use crate::load::Loaded;
use crate::options::Code;

/// Loads the code with the options that a report was made with.
pub(crate) fn load_again(header: &Header, budget: &Budget) -> anyhow::Result<Loaded> {
    #[derive(Deserialize)]
    struct Options {
        #[serde(flatten)]
        code: Code,
        kinds: Vec<Kind>,
    }

    let Options { code, kinds } =
        Options::deserialize(&header.options).context("the report's `options` are damaged")?;
    Loaded::for_checking(&code, kinds.into_iter().map(program_kind).collect(), budget)
}

/// What an old input does now.
pub(crate) enum Replayed {
    /// It raises this check, which may be another than before.
    Raises(Box<report::Check>),
    /// It raises nothing, and ends like this.
    Clean(&'static str),
    /// This kept it from running to its end.
    Undecided(String),
}

pub(crate) struct Replayer<'a> {
    reporter: Reporter<'a>,
    pub runner: Result<Runner, BuildError>,
}

impl<'a> Replayer<'a> {
    pub fn new(loaded: &'a Loaded, budget: &'a Budget) -> Self {
        let Loaded { project, rules, code, .. } = loaded;
        let runner = Runner::build(project, rules, &code.link, &AtomicBool::new(false));
        Self { reporter: Reporter::new(loaded, budget), runner }
    }

    pub fn replay(&self, old: &report::Check, witness: &Witness) -> Replayed {
        let reporter = &self.reporter;
        let input = match reporter.loaded.input(witness) {
            Ok(input) => input,
            Err(error) => return Replayed::Undecided(format!("{error:#}")),
        };
        let run = reporter.narrator.interpreter.run(&input);
        let Some(check) = successor(reporter, old, &run) else {
            return match run.ending {
                Ending::Returned | Ending::Exception(_) => Replayed::Clean("the call returns"),
                Ending::Exited => Replayed::Clean("the program exits"),
                Ending::BrokenAssumption => Replayed::Clean("the assumptions rule out the input"),
                Ending::Crashed(_) => Replayed::Undecided("the code crashes".into()),
                Ending::OverLimit(_) => {
                    Replayed::Undecided("the run is too long or too large".into())
                }
                Ending::Unsupported(what) => Replayed::Undecided(format!("{what} is not modelled")),
            };
        };
        let goal = Goal::Raise(check);
        let confirmed = match self.runner.as_ref().map(|runner| runner.run_to(&input, goal)) {
            Ok(Ok(native)) if native.meets(goal) => Confirmation::Native,
            Ok(Ok(_)) => return Replayed::Undecided("only the interpreter raises it".into()),
            Ok(Err(error)) => {
                return Replayed::Undecided(format!("the native run failed: {error}"));
            }
            Err(_) => Confirmation::Interpreter,
        };
        let verdict = analysis::Verdict::Raises(Box::new(analysis::Finding { input, confirmed }));
        let mut reported = reporter.check(check, &verdict);
        reporter.classify([(&mut reported, &verdict)].into_iter());
        Replayed::Raises(Box::new(reported))
    }
}

/// The old check if the run raises it; else, as an edit changes ids, one of its kind in the same
/// function; else the exception that ends the run.
fn successor(reporter: &Reporter<'_>, old: &report::Check, run: &Run) -> Option<Check> {
    let raised = || run.raised.iter().map(|raised| raised.check);
    let is_alike = |check: &Check| {
        let site = &reporter.loaded.project.program.sites[check.site];
        check.kind == program_kind(old.kind) && site.function == old.function
    };
    let last = if let Ending::Exception(check) = run.ending { Some(check) } else { None };
    let same = raised().find(|&check| reporter.loaded.id(check) == old.id);
    same.or_else(|| raised().find(is_alike)).or(last)
}

/// A C program, to be saved at `path`, that runs the input of a finding.
pub(crate) fn reproducer(
    loaded: &Loaded,
    budget: &Budget,
    old: &report::Check,
    witness: &Witness,
    path: &Path,
) -> anyhow::Result<String> {
    let reporter = Reporter::new(loaded, budget);
    let input = loaded.input(witness).context("the input no longer fits the code")?;
    let run = reporter.narrator.interpreter.run(&input);
    let check = successor(&reporter, old, &run).context("the input no longer raises anything")?;
    Ok(floatproof_native::reproducer(&loaded.project, &loaded.rules, &input, check, path)?)
}
