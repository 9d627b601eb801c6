//! `floatproof completions`

use clap::{Args, Command};
use clap_complete::Shell;

use super::status::Status;
use super::terminal::print_plain;

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof completions bash > ~/.local/share/bash-completion/completions/floatproof
  floatproof completions fish > ~/.config/fish/completions/floatproof.fish")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: Arguments, mut command: Command) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "floatproof", &mut script);
    print_plain(script)?;
    Ok(Status::Success)
}
