//! Showing and judging a report of coverage, for `cover` and `report`.

use floatproof_report::text::Detail;
use floatproof_report::{CoverReport, Sources, html, sarif, text, to_json};

use super::output::{Format, Output};
use super::status::Status;
use super::terminal::tell_styled;

/// Writes the report, and says whether every objective is decided.
pub fn present(report: &CoverReport, output: &Output, detail: Detail) -> anyhow::Result<Status> {
    let sources = Sources::default();
    output.write(&match output.format() {
        Format::Json => to_json(report),
        Format::Html => html::render_coverage(report, &sources),
        Format::Sarif => sarif::render_coverage(report, &sources),
        Format::Text => text::render_coverage(report, &sources, detail),
    })?;
    if output.file().is_some() {
        tell_styled(&text::render_coverage_summary(report));
    }
    Ok(if report.is_complete() { Status::Success } else { Status::Incomplete })
}
