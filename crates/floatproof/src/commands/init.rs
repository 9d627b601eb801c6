//! `floatproof init`

use std::path::Path;

use anyhow::ensure;
use clap::Args;

use super::Status;
use super::check::KindList;
use super::files::write_file;
use super::terminal::print;
use crate::budget::Budget;
use crate::config::{FILE_NAME, draft};
use crate::load::Loaded;
use crate::options::Code;

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof init src/*.c -- -Iinclude
  floatproof init -p build --setup nav_init --function nav_step")]
pub struct Arguments {
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    kinds: KindList,
    /// Print the draft, and write no file
    #[arg(long)]
    print: bool,
}

pub fn run(arguments: Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let path = Path::new(FILE_NAME);
    ensure!(
        arguments.print || !path.exists(),
        "{FILE_NAME} exists already; edit it, or see a new draft with --print"
    );
    let code = Code { no_config: true, ..arguments.code };
    let text = draft(&Loaded::for_checking(&code, arguments.kinds.kinds(), budget)?);
    if arguments.print {
        print(&text)?;
    } else {
        write_file(path, &text)?;
        eprintln!(
            "wrote {FILE_NAME}; put in the ranges that you know, then run `floatproof check`"
        );
    }
    Ok(Status::Success)
}
