//! `floatproof check`

use std::time::Instant;

use clap::Args;
use floatproof_analysis::Progress;
use floatproof_describe::pictures;
use floatproof_driver::{Budget, Effort, check};
use floatproof_load::{Code, Loaded};
use floatproof_report::{Shard, printable};

use super::files::ensure_no_source;
use super::kinds::KindList;
use super::output::Format;
use super::so_far::SoFar;
use super::status::Status;
use super::terminal::{progress_bar, tell};
use super::verdicts::Presentation;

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

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let start = Instant::now();
    let baseline = arguments.presentation.prepare()?;
    let bar = progress_bar();
    let limits = budget.compile_limits();
    let loaded = match Loaded::for_checking(&arguments.code, arguments.kinds.kinds(), &limits) {
        Ok(loaded) => loaded,
        Err(error) => {
            bar.finish_and_clear();
            let report = check::report_without_code(&arguments.code, arguments.shard, error)?;
            return arguments.presentation.present(report, &[], baseline);
        }
    };
    let output = &arguments.presentation.output;
    output.file().map_or(Ok(()), |file| ensure_no_source(&loaded, file))?;
    bar.set_message("analysing");
    let so_far = SoFar::new(&loaded);
    let show = |Progress { checks, raising, safe, sites, open_sites, after, found }| {
        if let Some(engine) = after.filter(|_| arguments.trace) {
            let seconds = start.elapsed().as_secs_f64();
            let counts =
                format!("{raising} raise, {safe} safe, {open_sites} of {sites} operations open");
            bar.suspend(|| tell(format!("{seconds:.2} s, after {engine}: {counts}")));
        }
        if !bar.is_hidden() {
            bar.set_prefix(String::from_iter(
                so_far.lines(&found).iter().map(|it| printable(it) + "\n"),
            ));
        }
        bar.set_length(checks as u64);
        bar.set_position((raising + safe) as u64);
        bar.set_message(format!("{checks} checks: {raising} raise, {safe} proved safe"));
    };
    let report = check::run(&loaded, budget, arguments.shard, &show)?;
    let pictures = match output.format() {
        Format::Html => pictures(&loaded, &report, &|| budget.is_spent()),
        Format::Text | Format::Json | Format::Sarif => Vec::new(),
    };
    bar.finish_and_clear();
    arguments.presentation.present(report, &pictures, baseline)
}
