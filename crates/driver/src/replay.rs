//! Running the inputs of a report on the code as it is now.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use floatproof_analysis::{self as analysis, Confirmation, Merit, run_natively};
use floatproof_describe::{Reporter, cpp_test, rust_test};
use floatproof_load::{Code, Loaded, program_kind};
use floatproof_native::{BuildError, Runner};
use floatproof_program::interpreter::{Ending, Interpreter, Run};
use floatproof_program::{Check, Goal};
use floatproof_report::{self as report, Header, Kind, Witness};
use floatproof_witness::parse_witness;
use serde::Deserialize;

use crate::budget::Budget;

/// Loads the code with the options that a report was made with.
pub fn load_again(header: &Header, budget: &Budget) -> anyhow::Result<Loaded> {
    #[derive(Deserialize)]
    struct Options {
        #[serde(flatten)]
        code: Code,
        kinds: Vec<Kind>,
    }

    let Options { code, kinds } =
        Options::deserialize(&header.options).context("the report's `options` are damaged")?;
    Loaded::for_checking(
        &code,
        kinds.into_iter().map(program_kind).collect(),
        &budget.compile_limits(),
    )
}

/// What an old input does now.
pub enum Replayed {
    /// It raises this check, which may be another than before.
    Raises(Box<report::Check>),
    /// It raises nothing, and ends like this.
    Clean(&'static str),
    /// This kept it from running to its end.
    Undecided(String),
}

/// Runs old inputs in the interpreter and natively.
pub struct Replayer<'a> {
    loaded: &'a Loaded,
    reporter: Reporter<'a>,
    /// The native program, or why it could not be built.
    pub runner: Result<Runner, BuildError>,
}

impl<'a> Replayer<'a> {
    /// Builds the native program. Once it `is_late`, findings are no longer classified.
    pub fn new(loaded: &'a Loaded, is_late: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let Loaded { project, rules, code, .. } = loaded;
        let runner = Runner::build(project, rules, &code.link, &AtomicBool::new(false));
        Self { loaded, reporter: Reporter::new(loaded, is_late), runner }
    }

    /// What the witness of an old check does now.
    pub fn replay(&self, old: &report::Check, witness: &Witness) -> Replayed {
        let Self { loaded, reporter, .. } = self;
        let input = match parse_witness(&loaded.project.program, &loaded.rules, witness) {
            Ok(input) => input,
            Err(error) => return Replayed::Undecided(format!("{error:#}")),
        };
        let run = reporter.interpreter().run(&input);
        let Some(check) = successor(loaded, old, &run) else {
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
        let interpreter = reporter.interpreter();
        let native = self.runner.as_ref().map(|it| run_natively(it, interpreter, goal, &input));
        let confirmed = match native {
            Ok(Ok(Some(confirmed))) => confirmed,
            Ok(Ok(None)) => return Replayed::Undecided("only the interpreter raises it".into()),
            Ok(Err(error)) => {
                return Replayed::Undecided(format!("the native run failed: {error}"));
            }
            Err(_) => Confirmation::Interpreter,
        };
        let merit = Merit::of(interpreter, goal, &input);
        let finding = analysis::Finding { input, confirmed, merit };
        let verdict = analysis::Verdict::Raises(Box::new(finding));
        let mut reported = reporter.check(check, &verdict);
        reporter.classify([(&mut reported, (&check, &verdict))].into_iter());
        Replayed::Raises(Box::new(reported))
    }
}

/// The old check if the run raises it; else, as an edit changes ids, one of its kind in the same
/// function; else the exception that ends the run.
fn successor(loaded: &Loaded, old: &report::Check, run: &Run) -> Option<Check> {
    let raised = || run.raised.iter().map(|raised| raised.check);
    let is_alike = |check: &Check| {
        let site = &loaded.project.program.sites[check.site];
        check.kind == program_kind(old.kind) && site.function == old.function
    };
    let last = if let Ending::Exception(check) = run.ending { Some(check) } else { None };
    let same = raised().find(|&check| loaded.ids.of(check) == old.id);
    same.or_else(|| raised().find(is_alike)).or(last)
}

/// The language of a test that runs the input of a finding.
#[derive(Clone, Copy)]
pub enum TestLanguage {
    /// A program that includes a source in C, and links any other.
    C,
    /// A program that includes the source.
    Cpp,
    /// A module for the crate.
    Rust,
}

/// A test, to be saved at `path`, that runs the input of a finding.
pub fn reproducer(
    loaded: &Loaded,
    old: &report::Check,
    witness: &Witness,
    (language, path): (TestLanguage, &Path),
) -> anyhow::Result<String> {
    let input = parse_witness(&loaded.project.program, &loaded.rules, witness)
        .context("the input no longer fits the code")?;
    let run = Interpreter::new(&loaded.project.program, &loaded.rules).run(&input);
    let check = successor(loaded, old, &run).context("the input no longer raises anything")?;
    match language {
        TestLanguage::C => {
            Ok(floatproof_native::reproducer(&loaded.project, &loaded.rules, &input, check, path)?)
        }
        TestLanguage::Cpp => cpp_test(loaded, &input, check, path),
        TestLanguage::Rust => rust_test(loaded, &input, check),
    }
}
