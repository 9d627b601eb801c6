//! `floatproof merge`

use std::path::PathBuf;

use clap::Args;
use floatproof_report::{Report, Saved, merge, merge_accuracy};

use super::errors;
use super::files::ensure_distinct;
use super::status::Status;
use super::verdicts::Presentation;

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof check -p build --shard 1/2 -o shard-1.json
  floatproof check -p build --shard 2/2 -o shard-2.json
  floatproof merge shard-*.json -o report.html")]
pub struct Arguments {
    /// The JSON reports of all shards of one run
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    for report in &arguments.reports {
        ensure_distinct(
            arguments.presentation.output.file().into_iter().chain([report.as_path()]),
        )?;
    }
    if let Ok(Saved::Accuracy(_)) = Saved::read(&arguments.reports[0]) {
        let baseline = errors::prepare(&arguments.presentation)?;
        let read = |path: &PathBuf| Ok((path.display().to_string(), errors::read(path)?));
        let shards = arguments.reports.iter().map(read).collect::<anyhow::Result<_>>()?;
        return errors::present(&arguments.presentation, merge_accuracy(shards)?, &[], baseline);
    }
    let baseline = arguments.presentation.prepare()?;
    let read = |path: &PathBuf| Ok((path.display().to_string(), Report::read(path)?));
    let shards = arguments.reports.iter().map(read).collect::<anyhow::Result<_>>()?;
    arguments.presentation.present(merge(shards)?, &[], baseline)
}
