//! `floatproof cover`

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::{ArgAction, Args, ValueEnum};
use floatproof_cover::{Letters, Progress, Request};
use floatproof_describe::test_program;
use floatproof_driver::{Budget, Effort, cover};
use floatproof_load::{Code, Loaded};
use floatproof_report::text::Detail;
use floatproof_report::{CoverReport, lcov};

use super::files::{ensure_distinct, ensure_no_source, ensure_writable, write_file};
use super::objectives;
use super::output::Output;
use super::status::Status;
use super::terminal::{progress_bar, tell};

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof cover filter.c --emit-c filter_test.c
  floatproof cover -p build --function 'alarm_*' --criterion mcdc --boundary --lcov alarm.info
  floatproof cover bisection.c --criterion path --loop-bound 4
  floatproof cover bisection.c --path TTTFF --emit-smt2 path.smt2

Exit status: 0 each objective is covered or proved infeasible, 2 bad usage or code that does not
compile, 3 some objective is open.")]
pub struct Arguments {
    #[command(flatten)]
    code: Code,
    /// What to cover [default: branch]
    #[arg(long, value_enum)]
    criterion: Option<Criterion>,
    /// Solve this one path or prefix: T or F for each condition in the order of evaluation
    #[arg(long, value_name = "TTFT...")]
    path: Option<Letters>,
    /// Add tests on the two adjacent floats at which each comparison flips
    #[arg(long)]
    boundary: bool,
    #[command(flatten)]
    pub effort: Effort,
    /// Solve paths without filtering by maximum ULP, to measure what it adds
    #[arg(long = "no-max-ulp", action = ArgAction::SetFalse)]
    #[arg(hide_short_help = true, help_heading = "Effort")]
    max_ulp: bool,
    #[command(flatten)]
    output: Output,
    /// Write the tests as a C program that asserts the outputs observed
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    emit_c: Option<PathBuf>,
    /// Write the condition of --path in SMT-LIB
    #[arg(long, value_name = "FILE", requires = "path", help_heading = "Report")]
    emit_smt2: Option<PathBuf>,
    /// Write the coverage of the tests as an lcov tracefile
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    lcov: Option<PathBuf>,
    /// Show every test and every objective
    #[arg(long, help_heading = "Report")]
    all: bool,
    /// List all that the proofs assume
    #[arg(long, help_heading = "Report")]
    assumptions: bool,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
enum Criterion {
    /// Each statement runs
    Statement,
    /// Each condition is true and false, and each switch chooses each of its labels
    Branch,
    /// Each condition alone changes its decision (unique-cause, with short-circuiting)
    Mcdc,
    /// Each path is followed, up to --loop-bound turns of each loop
    Path,
}

impl Arguments {
    fn criterion(&self) -> anyhow::Result<floatproof_cover::Criterion> {
        use floatproof_cover::Criterion as Asked;
        Ok(match (&self.path, self.criterion) {
            (Some(path), None | Some(Criterion::Path)) => Asked::Path(path.clone()),
            (Some(_), Some(_)) => bail!("--path is an objective of its own; leave out --criterion"),
            (None, Some(Criterion::Path)) => Asked::Paths,
            (None, Some(Criterion::Statement)) => Asked::Statement,
            (None, Some(Criterion::Branch) | None) => Asked::Branch,
            (None, Some(Criterion::Mcdc)) => Asked::Mcdc,
        })
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        let extras = [&self.emit_c, &self.emit_smt2, &self.lcov].map(Option::as_deref);
        extras.into_iter().chain([self.output.file()]).flatten()
    }

    fn present(&self, report: &CoverReport) -> anyhow::Result<Status> {
        let detail = Detail { all: self.all, unproved: false, assumptions: self.assumptions };
        objectives::present(report, &self.output, detail)
    }

    /// Refuses outputs that cannot be written, before the work is done.
    fn prepare(&self) -> anyhow::Result<()> {
        self.output.prepare()?;
        self.files().try_for_each(ensure_writable)?;
        ensure_distinct(self.files())
    }
}

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let criterion = arguments.criterion()?;
    arguments.prepare()?;
    let bar = progress_bar();
    let mut loaded = match Loaded::for_covering(&arguments.code, &budget.compile_limits()) {
        Ok(loaded) => loaded,
        Err(error) => {
            bar.finish_and_clear();
            arguments.present(&cover::report_without_code(&arguments.code, &criterion, error)?)?;
            return Ok(Status::Incomplete);
        }
    };
    arguments.files().try_for_each(|file| ensure_no_source(&loaded, file))?;
    if let (Some(file), Some(path)) = (&arguments.emit_smt2, &arguments.path) {
        write_file(file, &cover::path_condition(&loaded, budget, path)?)?;
    }

    bar.set_message("covering");
    let show = |Progress { decided, total }| {
        bar.set_length(total as u64);
        bar.set_position(decided as u64);
        bar.set_message(format!("{decided} of {total} goals decided"));
    };
    let request = Request { criterion, boundary: arguments.boundary, max_ulp: arguments.max_ulp };
    let (report, tests) = cover::run(&mut loaded, budget, &request, &show)?;
    bar.finish_and_clear();

    let status = arguments.present(&report)?;
    if let Some(file) = &arguments.emit_c {
        let program = test_program(&loaded, &report, &tests, file)?;
        program.warnings.iter().for_each(|warning| tell(format!("warning: {warning}")));
        write_file(file, &program.text)?;
    }
    if let Some(file) = &arguments.lcov {
        write_file(file, &lcov::render(&report))?;
    }
    Ok(status)
}
