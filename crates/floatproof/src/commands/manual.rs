//! `floatproof man`

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, Command};

use super::status::Status;

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof man ~/.local/share/man/man1 && man floatproof-check")]
pub struct Arguments {
    /// The folder for floatproof.1 and one page for each subcommand
    folder: PathBuf,
}

pub fn run(arguments: Arguments, command: Command) -> anyhow::Result<Status> {
    let folder = &arguments.folder;
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .with_context(|| format!("cannot write the man pages to {}", folder.display()))?;
    Ok(Status::Success)
}
