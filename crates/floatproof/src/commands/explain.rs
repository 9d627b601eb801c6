//! `floatproof explain`

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, bail};
use clap::Args;
use floatproof_analysis::{Explanation, SafeInputs};
use floatproof_program::{Check, SiteId};
use floatproof_report::text::{Diagnostic, Severity, render_footer};
use floatproof_report::{self as report, Sources, Standing, listed};

use super::Status;
use super::check::KindList;
use super::output::{print, progress_bar};
use crate::checking::Reporter;
use crate::config::Config;
use crate::load::Loaded;
use crate::options::{Code, Effort};

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof explain filter.c:42
  floatproof explain filter.c:42:17 --function lowpass --kinds all
  floatproof explain vector.h:8 nav.c -- -Iinclude

Without SOURCE, the entries are those of floatproof.toml, or else those of FILE.")]
pub struct Arguments {
    /// The line; with a column, only the operation that starts there
    #[arg(value_name = "FILE:LINE[:COLUMN]")]
    spot: Spot,
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    kinds: KindList,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone)]
struct Spot {
    file: PathBuf,
    line: u32,
    column: Option<u32>,
}

impl FromStr for Spot {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn split(text: &str) -> Option<(&str, u32)> {
            text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
        }
        let (rest, last) =
            split(text.trim_end_matches(':')).ok_or("expected a place such as filter.c:42")?;
        Ok(match split(rest) {
            Some((file, line)) => Spot { file: file.into(), line, column: Some(last) },
            None => Spot { file: rest.into(), line: last, column: None },
        })
    }
}

pub fn run(Arguments { spot, mut code, kinds, effort }: Arguments) -> anyhow::Result<Status> {
    let budget = effort.start()?;
    let file =
        spot.file.canonicalize().with_context(|| format!("cannot read {}", spot.file.display()))?;
    let is_header = spot.file.extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"h"));
    let is_listed = Config::find(&code)?.lists_sources() || is_header && code.database.is_some();
    if code.sources.is_empty() && !is_listed {
        code.sources.push(spot.file.clone());
    }
    let bar = progress_bar();
    let loaded = Loaded::new(&code, kinds.kinds(), false)?;
    let reporter = Reporter::new(&loaded, &budget);
    let sites = sites_at(&reporter, &spot, &file)?;
    bar.set_message("analysing");
    let settings = budget.settings(&loaded);
    let explanation =
        floatproof_analysis::explain(&loaded.project, &loaded.rules, &sites, &settings);
    let report = reporter.report(&loaded.rules.entries, &explanation.outcome)?;
    bar.finish_and_clear();

    let by_id: BTreeMap<String, Check> =
        explanation.outcome.verdicts.keys().map(|&check| (reporter.id(check), check)).collect();
    let (sources, mut text) = (Sources::default(), String::new());
    for checks in report.checks.chunk_by(|a, b| a.site() == b.site()) {
        text += &render_site(&loaded, &explanation, checks, &by_id, &sources);
    }
    print(&(text + &render_footer(&report)))?;
    Ok(Status::Success)
}

/// The sites with checks at a spot. If there is none, the error says where there are some.
fn sites_at(reporter: &Reporter<'_>, spot: &Spot, file: &Path) -> anyhow::Result<BTreeSet<SiteId>> {
    let Loaded { project, rules, .. } = reporter.loaded;
    let is_file = project.program.files.map(|path| path.canonicalize().is_ok_and(|it| it == file));
    let position = |site: &SiteId| project.program.sites[*site].position;
    let checks = reporter.checks_of(rules.entries.clone());
    let in_file: BTreeSet<SiteId> =
        checks.map(|it| it.site).filter(|it| is_file[position(it).file]).collect();
    let mut chosen = in_file.clone();
    chosen.retain(|site| position(site).line == spot.line);
    let columns: BTreeSet<u32> = chosen.iter().map(|site| position(site).column).collect();
    chosen.retain(|site| spot.column.is_none_or(|column| position(site).column == column));
    let (name, line) = (spot.file.display(), spot.line);
    let nearest = in_file.iter().map(|site| position(site).line).min_by_key(|it| it.abs_diff(line));
    match nearest {
        _ if !chosen.is_empty() => Ok(chosen),
        _ if !columns.is_empty() => {
            let columns: Vec<String> = columns.iter().map(u32::to_string).collect();
            bail!("no operation starts at that column of {name}:{line}; try {}", listed(&columns))
        }
        Some(nearest) => bail!(
            "no entry reaches an operation at {name}:{line} that can raise the selected kinds; \
             the nearest is at line {nearest}"
        ),
        None => bail!(
            "no entry reaches an operation in {name} that can raise the selected kinds; \
             name the sources that use it, or see --function and --kinds"
        ),
    }
}

/// One operation with all its checks.
fn render_site(
    loaded: &Loaded,
    explanation: &Explanation,
    checks: &[report::Check],
    by_id: &BTreeMap<String, Check>,
    sources: &Sources,
) -> String {
    let first = &checks[0];
    let operands = explanation.operands.as_ref().map(|all| all.get(&by_id[&first.id].site));
    let mut notes = match operands {
        None => vec!["the ranges of the operands are not known".into()],
        Some(None) => Vec::new(),
        Some(Some(ranges)) => {
            let names: &[&str] = match ranges.len() {
                1 => &["operand"],
                2 => &["first operand", "second operand"],
                _ => &["first operand", "second operand", "third operand"],
            };
            names.iter().zip(ranges).map(|(name, range)| format!("{name}: {range}")).collect()
        }
    };
    for check in checks {
        let mut lines = vec![format!("{}: {}", check.kind, check.verdict.describe())];
        if let Some(finding) = check.finding() {
            lines.push(format!("input: {}", finding.witness.text));
            lines.extend(finding.remarks());
        }
        lines.extend(check.suppressed.iter().map(|reason| format!("suppressed: {reason}")));
        let safe_inputs = explanation.safe_inputs.get(&by_id[&check.id]);
        lines.extend(safe_inputs.into_iter().flatten().map(|inputs| safe_if(loaded, inputs)));
        if safe_inputs.is_none() && !check.verdict.is_safe() {
            lines.push("no range of the scalar parameters was found on which it is safe".into());
        }
        notes.push(lines.join("\n  "));
    }
    let (severity, label) = match checks.iter().map(report::Check::standing).min() {
        Some(Standing::Ordinary) => (Severity::Error, "fails on ordinary input"),
        Some(Standing::Extreme) => (Severity::Warning, "fails on extreme input"),
        Some(Standing::Safe | Standing::Unreachable) => (Severity::Note, "proved safe"),
        _ => (Severity::Note, "not proved"),
    };
    let (code, title) = (first.operation.clone(), &format!("in {}", first.function));
    Diagnostic { severity, code, title, place: &first.place, label, notes }.render(sources)
}

fn safe_if(loaded: &Loaded, SafeInputs { entry, condition }: &SafeInputs) -> String {
    let name = &loaded.project.program.functions[*entry].name;
    format!("safe with: --function {} --assume '{condition}'", shell_words::quote(name))
}
