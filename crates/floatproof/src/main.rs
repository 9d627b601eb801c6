//! The `floatproof` command.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    floatproof::commands::Cli::parse().run().into()
}
