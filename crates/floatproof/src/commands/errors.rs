//! Showing and judging a report of `accuracy`, for that command, `merge` and `report`.

use std::path::Path;

use anyhow::bail;
use floatproof_report::{AccuracyReport, Picture, Saved, Sources, html, sarif, text, to_json};

use super::output::Format;
use super::status::Status;
use super::terminal::tell_styled;
use super::verdicts::Presentation;

/// Reads a report that has to be one of `accuracy`.
pub fn read(path: &Path) -> anyhow::Result<AccuracyReport> {
    match Saved::read(path)? {
        Saved::Accuracy(report) => Ok(report),
        _ => bail!("{} is not a report of `floatproof accuracy --format json`", path.display()),
    }
}

/// Refuses bad paths before the work is done, and returns the baseline.
pub fn prepare(presentation: &Presentation) -> anyhow::Result<Option<AccuracyReport>> {
    presentation.output.prepare()?;
    presentation.baseline.as_deref().map(read).transpose()
}

/// Writes the report, and says whether it passes.
pub fn present(
    presentation: &Presentation,
    mut report: AccuracyReport,
    plots: &[Picture],
    baseline: Option<AccuracyReport>,
) -> anyhow::Result<Status> {
    if let Some(baseline) = &baseline {
        report.compare_with(baseline);
    }
    let (output, sources, detail) =
        (&presentation.output, Sources::default(), presentation.detail());
    output.write(&match output.format() {
        Format::Text => text::render_accuracy(&report, &sources, detail),
        Format::Json => to_json(&report),
        Format::Sarif => sarif::render_accuracy(&report, &sources, detail),
        Format::Html => html::render_accuracy(&report, &sources, plots),
    })?;
    if output.file().is_some() {
        tell_styled(&text::render_accuracy_summary(&report));
    }
    Ok(report.conclusion(presentation.policy()).into())
}
