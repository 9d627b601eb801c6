//! `floatproof explain`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, bail};
use clap::Args;
use floatproof_program::SiteId;
use floatproof_report::listed;

use super::Status;
use super::check::KindList;
use super::terminal::{print, progress_bar};
use crate::budget::Budget;
use crate::checking::Reporter;
use crate::config::Config;
use crate::describe::render_explanation;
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
    pub effort: Effort,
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

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let (spot, mut code) = (&arguments.spot, arguments.code.clone());
    let file =
        spot.file.canonicalize().with_context(|| format!("cannot read {}", spot.file.display()))?;
    let is_header = spot.file.extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"h"));
    let is_listed = Config::find(&code)?.lists_sources() || is_header && code.database.is_some();
    if code.sources.is_empty() && !is_listed {
        code.sources.push(spot.file.clone());
    }
    let bar = progress_bar();
    let loaded = Loaded::for_checking(&code, arguments.kinds.kinds(), budget)?;
    let sites = sites_at(&loaded, spot, &file)?;
    bar.set_message("analysing");
    let settings = budget.settings(&loaded);
    let explanation =
        floatproof_analysis::explain(&loaded.project, &loaded.rules, &sites, &settings);
    let report =
        Reporter::new(&loaded, budget).report(&loaded.rules.entries, &explanation.outcome)?;
    bar.finish_and_clear();

    print(&render_explanation(&loaded, &explanation, &report))?;
    Ok(Status::Success)
}

/// The sites with checks at a spot. If there is none, the error says where there are some.
fn sites_at(loaded: &Loaded, spot: &Spot, file: &Path) -> anyhow::Result<BTreeSet<SiteId>> {
    let Loaded { project, rules, .. } = loaded;
    let is_file = project.program.files.map(|path| path.canonicalize().is_ok_and(|it| it == file));
    let position = |site: &SiteId| project.program.sites[*site].position;
    let checks = loaded.checks_of(rules.entries.iter().copied());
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
