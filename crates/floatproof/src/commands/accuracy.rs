//! `floatproof accuracy`

use clap::Args;
use floatproof_describe::error_plots;
use floatproof_driver::values::error_limit;
use floatproof_driver::{Budget, Effort, accuracy};
use floatproof_load::{Code, Loaded};
use floatproof_report::{ErrorLimits, Shard};

use super::errors;
use super::files::ensure_no_source;
use super::output::Format;
use super::status::Status;
use super::terminal::progress_bar;
use super::verdicts::Presentation;

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof accuracy interest.c
  floatproof accuracy -p build --function 'geo_*' --time 60 -o errors.html
  floatproof accuracy poly.c --assume 'x >= 0 && x <= 1' --max-ulps 4

Exit status: 0 nothing found, 1 an unstable result, 2 bad usage or code that does not compile,
3 an entry was not analysed. With a limit: 0 it is proved, 1 an input exceeds it, 3 neither.")]
#[command(mut_arg("all", |it| it.help("Show every finding, extreme and suppressed ones too, and every output")))]
#[command(mut_arg("require_proof", |it| it.help("Exit with status 3 unless every output has a bound, or is suppressed")))]
pub struct Arguments {
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    pub effort: Effort,
    /// Work on the Kth of N shares of the entries; `floatproof merge` joins the reports
    #[arg(long, value_name = "K/N", help_heading = "Effort")]
    shard: Option<Shard>,
    #[command(flatten)]
    presentation: Presentation,
    /// Ask for a proof that no output is more than so many ulps from its exact value
    #[arg(long, value_name = "N", value_parser = error_limit, help_heading = "Passing and failing")]
    max_ulps: Option<f64>,
    /// Ask for a proof that no output is further than this from its exact value
    #[arg(long, value_name = "E", value_parser = error_limit, help_heading = "Passing and failing")]
    max_error: Option<f64>,
}

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let Arguments { code, shard, presentation, .. } = arguments;
    let limits = ErrorLimits { ulps: arguments.max_ulps, absolute: arguments.max_error };
    let baseline = errors::prepare(presentation)?;
    let bar = progress_bar();
    let (loaded, accepted) = match Loaded::for_measuring(code, &budget.compile_limits()) {
        Ok(loaded) => loaded,
        Err(error) => {
            bar.finish_and_clear();
            let report = accuracy::report_without_code(code, limits, *shard, error)?;
            return errors::present(presentation, report, &[], baseline);
        }
    };
    presentation.output.file().map_or(Ok(()), |file| ensure_no_source(&loaded, file))?;
    bar.set_message("measuring");
    let show = |done: usize, all: usize| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
        bar.set_message(format!("{done} of {all} entries"));
    };
    let report = accuracy::run((&loaded, &accepted), budget, limits, *shard, &show);
    let plots = match presentation.output.format() {
        Format::Html => error_plots(&loaded, &report, &|| budget.is_spent()),
        Format::Text | Format::Json | Format::Sarif => Vec::new(),
    };
    bar.finish_and_clear();
    errors::present(presentation, report, &plots, baseline)
}
