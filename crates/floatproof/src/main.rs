//! The `floatproof` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    floatproof::commands::Cli::run_from(std::env::args_os().collect()).into()
}
