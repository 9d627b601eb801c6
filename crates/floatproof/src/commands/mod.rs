//! The command line: one file for each subcommand, with its `Arguments` and its `run`. The
//! modules `errors`, `files`, `kinds`, `objectives`, `output`, `status`, `terminal` and `verdicts` serve
//! several of them.

mod accuracy;
mod check;
mod completions;
mod cover;
mod errors;
mod explain;
mod files;
mod init;
mod kinds;
mod manual;
mod merge;
mod objectives;
mod output;
mod replay;
mod report;
mod so_far;
mod solve;
mod status;
mod terminal;
mod verdicts;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
use floatproof_driver::{Budget, Effort};

pub use self::status::Status;

/// Finds or rules out floating-point exceptions in C, C++, Fortran and Rust
#[derive(Parser)]
#[command(name = "floatproof", version)]
#[command(after_help = "Examples:
  floatproof check filter.c -- -Iinclude
  floatproof check -p build -o report.html
  floatproof explain filter.c:42

floatproof compiles and runs the code that you give it.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find inputs that raise floating-point exceptions, or prove that there are none
    Check(Box<check::Arguments>),
    /// Find inputs with large rounding errors, and prove bounds on those errors
    Accuracy(Box<accuracy::Arguments>),
    /// Generate tests for statements, branches, MC/DC or paths, and prove the rest infeasible
    Cover(Box<cover::Arguments>),
    /// Show the ranges at one line, its verdicts, and inputs for which it is safe
    Explain(Box<explain::Arguments>),
    /// Run the inputs of a report again, or write one as a test in C, C++ or Rust
    Replay(replay::Arguments),
    /// Draft a floatproof.toml, with a line to fill in for each input
    Init(Box<init::Arguments>),
    /// Show a saved report again, in any format
    Report(report::Arguments),
    /// Join the reports of shards
    Merge(merge::Arguments),
    /// Decide SMT-LIB constraints over floats and bit-vectors
    Solve(solve::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Write the man pages
    Man(manual::Arguments),
}

impl Cli {
    /// Runs the command that these words spell, the first of them being the program's name.
    pub fn run_from(words: Vec<OsString>) -> Status {
        match Self::try_parse_from(&words) {
            Ok(cli) => cli.run(),
            // clap quotes a word as it is, and its colours would let a control character through.
            Err(error)
                if words.iter().any(|it| it.to_string_lossy().contains(char::is_control))
                    && error.use_stderr() =>
            {
                terminal::tell(error.to_string().trim_end());
                Status::BadInput
            }
            Err(error) => error.exit(),
        }
    }

    /// Runs the subcommand, and prints its error if it has one.
    pub fn run(self) -> Status {
        let result = match self.command {
            Command::Check(arguments) => {
                Budget::run_command(&arguments.effort, |budget| check::run(&arguments, budget))
            }
            Command::Accuracy(arguments) => {
                Budget::run_command(&arguments.effort, |budget| accuracy::run(&arguments, budget))
            }
            Command::Cover(arguments) => {
                Budget::run_command(&arguments.effort, |budget| cover::run(&arguments, budget))
            }
            Command::Explain(arguments) => {
                Budget::run_command(&arguments.effort, |budget| explain::run(&arguments, budget))
            }
            Command::Replay(arguments) => {
                Budget::run_command(&Effort::default(), |budget| replay::run(&arguments, budget))
            }
            Command::Init(arguments) => {
                Budget::run_command(&Effort::default(), |budget| init::run(*arguments, budget))
            }
            Command::Report(arguments) => report::run(arguments),
            Command::Merge(arguments) => merge::run(arguments),
            Command::Solve(arguments) => solve::run(arguments),
            Command::Completions(arguments) => completions::run(arguments, Self::command()),
            Command::Man(arguments) => manual::run(arguments, Self::command()),
        };
        result.unwrap_or_else(|error| {
            terminal::tell(format!("error: {error:#}"));
            Status::BadInput
        })
    }
}
