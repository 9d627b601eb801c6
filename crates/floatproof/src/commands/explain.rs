//! `floatproof explain`

use clap::Args;
use floatproof_driver::explain::{self, SourcePosition};
use floatproof_driver::{Budget, Effort};
use floatproof_load::Code;

use super::kinds::KindList;
use super::status::Status;
use super::terminal::{print, progress_bar};

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof explain filter.c:42
  floatproof explain filter.c:42:17 --function lowpass --kinds all
  floatproof explain vector.h:8 nav.c -- -Iinclude

Without SOURCE, the entries are those of floatproof.toml, or else those of FILE.")]
pub struct Arguments {
    /// The line; with a column, only the operation that starts there
    #[arg(value_name = "FILE:LINE[:COLUMN]")]
    position: SourcePosition,
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    kinds: KindList,
    #[command(flatten)]
    pub effort: Effort,
}

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let bar = progress_bar();
    let Arguments { position, code, kinds, .. } = arguments;
    let (loaded, sites) = explain::load(position, code, kinds.kinds(), budget)?;
    bar.set_message("analysing");
    let text = explain::run(&loaded, budget, &sites)?;
    bar.finish_and_clear();
    print(&text)?;
    Ok(Status::Success)
}
