//! The command line: one file for each subcommand, with its `Arguments` and its `run`. The
//! modules `files`, `kinds`, `output`, `status`, `terminal` and `verdicts` serve several of them.

mod check;
mod completions;
mod cover;
mod explain;
mod files;
mod init;
mod kinds;
mod manual;
mod merge;
mod output;
mod replay;
mod so_far;
mod solve;
mod status;
mod terminal;
mod verdicts;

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
    /// Generate tests for statements, branches, MC/DC or paths, and prove the rest infeasible
    Cover(Box<cover::Arguments>),
    /// Show the ranges at one line, its verdicts, and inputs for which it is safe
    Explain(Box<explain::Arguments>),
    /// Run the inputs of a report again, or write one as a C program
    Replay(replay::Arguments),
    /// Draft a floatproof.toml, with a line to fill in for each input
    Init(Box<init::Arguments>),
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
    /// Runs the subcommand, and prints its error if it has one.
    pub fn run(self) -> Status {
        let result = match self.command {
            Command::Check(arguments) => {
                Budget::run_command(&arguments.effort, |budget| check::run(&arguments, budget))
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
            Command::Merge(arguments) => merge::run(arguments),
            Command::Solve(arguments) => solve::run(arguments),
            Command::Completions(arguments) => completions::run(arguments, Self::command()),
            Command::Man(arguments) => manual::run(arguments, Self::command()),
        };
        result.unwrap_or_else(|error| {
            eprintln!("error: {error:#}");
            Status::BadInput
        })
    }
}
