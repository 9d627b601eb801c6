//! Showing and judging a report, for `check`, `merge` and `report`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use floatproof_report::text::Detail;
use floatproof_report::{Picture, Policy, Report, Sources, html, sarif, text};

use super::output::{Format, Output};
use super::status::Status;
use super::terminal::tell_styled;

#[derive(Args)]
pub struct Presentation {
    #[command(flatten)]
    pub output: Output,
    /// Show every finding, extreme, forged and suppressed ones too, and every open check
    #[arg(long, help_heading = "Report")]
    all: bool,
    /// List all that the proofs assume
    #[arg(long, help_heading = "Report")]
    assumptions: bool,
    /// The findings that give exit status 1
    #[arg(long, value_enum, value_name = "FINDINGS", default_value_t = FailOn::Any)]
    #[arg(help_heading = "Passing and failing")]
    fail_on: FailOn,
    /// Exit with status 3 unless every check is suppressed, or proved safe with its conditions accepted
    #[arg(long, help_heading = "Passing and failing")]
    require_proof: bool,
    /// Fail only on what is worse than in this earlier report
    #[arg(long, value_name = "REPORT.json", help_heading = "Passing and failing")]
    pub baseline: Option<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
enum FailOn {
    /// All of them
    Any,
    /// Those that are not forged, and whose inputs are zero or between 1e-9 and 1e9 in magnitude
    Ordinary,
    /// Those where a real caller gets a bad value, and exact arithmetic would have been fine
    Likely,
}

impl Presentation {
    /// Refuses bad paths before the work is done, and returns the baseline.
    pub fn prepare(&self) -> anyhow::Result<Option<Report>> {
        self.output.prepare()?;
        Ok(self.baseline.as_deref().map(Report::read).transpose()?)
    }

    pub fn detail(&self) -> Detail {
        Detail { all: self.all, unproved: self.require_proof, assumptions: self.assumptions }
    }

    /// Whether an option says what makes a report of `check` fail.
    pub fn sets_policy(&self) -> bool {
        self.fail_on != FailOn::Any || self.require_proof || self.baseline.is_some()
    }

    /// Writes the report, and says whether it passes.
    pub fn present(
        &self,
        mut report: Report,
        pictures: &[Picture],
        baseline: Option<Report>,
    ) -> anyhow::Result<Status> {
        if let Some(baseline) = &baseline {
            report.compare_with(baseline);
        }
        let (sources, detail) = (Sources::default(), self.detail());
        self.output.write(&match self.output.format() {
            Format::Text => text::render(&report, &sources, detail),
            Format::Json => report.to_json(),
            Format::Sarif => sarif::render(&report, &sources, detail),
            Format::Html => html::render(&report, &sources, pictures),
        })?;
        if self.output.file().is_some() {
            tell_styled(&text::render_summary(&report));
        }
        Ok(report.conclusion(self.policy()).into())
    }

    pub fn policy(&self) -> Policy {
        let mut policy = Policy::default();
        policy.ordinary_only = self.fail_on == FailOn::Ordinary;
        policy.likely_only = self.fail_on == FailOn::Likely;
        policy.require_proof = self.require_proof;
        policy
    }
}
