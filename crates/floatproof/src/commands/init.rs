//! `floatproof init`

use std::path::Path;

use anyhow::ensure;
use clap::Args;
use floatproof_driver::Budget;
use floatproof_load::{CONFIG_FILE, Code, Loaded, draft};
use floatproof_report::printable;

use super::files::write_file;
use super::kinds::KindList;
use super::status::Status;
use super::terminal::{print, tell};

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
    let path = Path::new(CONFIG_FILE);
    ensure!(
        arguments.print || !path.exists(),
        "{CONFIG_FILE} exists already; edit it, or see a new draft with --print"
    );
    let mut code = arguments.code;
    code.no_config = true;
    let text =
        draft(&Loaded::for_checking(&code, arguments.kinds.kinds(), &budget.compile_limits())?);
    if arguments.print {
        print(&printable(&text))?;
    } else {
        write_file(path, &text)?;
        tell(format!(
            "wrote {CONFIG_FILE}; put in the ranges that you know, then run `floatproof check`"
        ));
    }
    Ok(Status::Success)
}
