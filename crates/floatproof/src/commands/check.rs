//! `floatproof check`

use std::time::Instant;

use clap::Args;
use floatproof_analysis::Progress;
use floatproof_program::Kinds;
use floatproof_report::Shard;

use super::Status;
use super::files::ensure_no_source;
use super::output::Format;
use super::terminal::progress_bar;
use super::verdicts::Presentation;
use crate::budget::Budget;
use crate::checking;
use crate::load::Loaded;
use crate::options::{self, Code, Effort};

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof check filter.c -- -Iinclude -DFIXED_STEP
  floatproof check -p build --function 'kalman_*' --time 60
  floatproof check gain.c --assume 'fabs(x) <= 1e3' --require-proof
  floatproof check -p build --baseline known.json -o floatproof.sarif

Exit status: 0 nothing found, 1 findings, 2 bad usage or code that does not compile,
3 nothing found, but an entry was not analysed or a required proof is missing.")]
pub struct Arguments {
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    kinds: KindList,
    #[command(flatten)]
    pub effort: Effort,
    /// Work on the Kth of N shares of the entries; `floatproof merge` joins the reports
    #[arg(long, value_name = "K/N", help_heading = "Effort")]
    shard: Option<Shard>,
    /// Print a line on standard error after each round of an engine
    #[arg(long, help_heading = "Effort")]
    trace: bool,
    #[command(flatten)]
    presentation: Presentation,
}

#[derive(Args)]
pub struct KindList {
    /// What to look for: a list of invalid, divide-by-zero, overflow, conversion (together
    /// `default`), underflow, subnormal, integer and assert; or `all`
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = options::kinds)]
    kinds: Vec<Kinds>,
}

impl KindList {
    /// None if the option was not given.
    pub fn kinds(&self) -> Kinds {
        self.kinds.iter().flat_map(|kinds| kinds.iter()).collect()
    }
}

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let start = Instant::now();
    let baseline = arguments.presentation.prepare()?;
    let bar = progress_bar();
    let loaded = match Loaded::for_checking(&arguments.code, arguments.kinds.kinds(), budget) {
        Ok(loaded) => loaded,
        Err(error) => {
            bar.finish_and_clear();
            let report = checking::report_without_code(&arguments.code, arguments.shard, error)?;
            return arguments.presentation.present(report, &[], baseline);
        }
    };
    let output = &arguments.presentation.output;
    output.file().map_or(Ok(()), |file| ensure_no_source(&loaded, file))?;
    bar.set_message("analysing");
    let show = |Progress { checks, raising, safe, sites, open_sites, after }| {
        if let Some(engine) = after.filter(|_| arguments.trace) {
            let seconds = start.elapsed().as_secs_f64();
            let counts =
                format!("{raising} raise, {safe} safe, {open_sites} of {sites} operations open");
            bar.suspend(|| eprintln!("{seconds:.2} s, after {engine}: {counts}"));
        }
        bar.set_length(checks as u64);
        bar.set_position((raising + safe) as u64);
        bar.set_message(format!("{checks} checks: {raising} raise, {safe} proved safe"));
    };
    let report = checking::run(&loaded, budget, arguments.shard, &show)?;
    let pictures = match output.format() {
        Format::Html => loaded.pictures(&report, budget),
        Format::Text | Format::Json | Format::Sarif => Vec::new(),
    };
    bar.finish_and_clear();
    arguments.presentation.present(report, &pictures, baseline)
}
