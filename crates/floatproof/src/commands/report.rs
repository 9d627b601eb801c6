//! `floatproof report`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use floatproof_report::{Saved, lcov};

use super::errors;
use super::files::{ensure_distinct, ensure_writable, write_file};
use super::objectives;
use super::status::Status;
use super::verdicts::Presentation;

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof check -p build -o saved.json
  floatproof report saved.json --all
  floatproof report saved.json -o report.html
  floatproof report saved.json --baseline known.json -o floatproof.sarif

It compiles and runs nothing. Run it in the folder where the report was made, to see the source.
The exit status is that of the command that saved the report, given these options.")]
pub struct Arguments {
    /// A report in JSON, of any command
    #[arg(value_name = "SAVED.json")]
    saved: PathBuf,
    #[command(flatten)]
    presentation: Presentation,
    /// For a report of `cover`: write the coverage of the tests as an lcov tracefile
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    lcov: Option<PathBuf>,
}

pub fn run(Arguments { saved, presentation, lcov }: Arguments) -> anyhow::Result<Status> {
    presentation.output.prepare()?;
    lcov.as_deref().map_or(Ok(()), ensure_writable)?;
    let files = [Some(saved.as_path()), presentation.output.file(), lcov.as_deref()];
    ensure_distinct(files.into_iter().flatten())?;
    let name = saved.display();
    match Saved::read(&saved)? {
        Saved::Check(report) => {
            ensure!(lcov.is_none(), "--lcov needs a report of `cover`, but {name} is of `check`");
            presentation.present(report, &[], presentation.prepare()?)
        }
        Saved::Accuracy(report) => {
            ensure!(
                lcov.is_none(),
                "--lcov needs a report of `cover`, but {name} is of `accuracy`"
            );
            errors::present(&presentation, report, &[], errors::prepare(&presentation)?)
        }
        Saved::Cover(report) => {
            ensure!(
                !presentation.sets_policy(),
                "--baseline, --fail-on and --require-proof need a report of `check`, \
                 but {name} is of `cover`"
            );
            if let Some(file) = lcov {
                write_file(&file, &lcov::render(&report))?;
            }
            objectives::present(&report, &presentation.output, presentation.detail())
        }
    }
}
