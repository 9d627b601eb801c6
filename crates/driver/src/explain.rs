//! A whole run of `explain`: from a place in the source to the text about its operations.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, bail};
use floatproof_cache::Digests;
use floatproof_describe::{Reporter, header, render_explanation};
use floatproof_load::{Code, Config, Loaded};
use floatproof_program::{Kinds, SiteId};
use floatproof_report::listed;

use crate::budget::Budget;

/// A line of a file; with a column, only the operation that starts there.
#[derive(Clone)]
pub struct SourcePosition {
    file: PathBuf,
    line: u32,
    column: Option<u32>,
}

impl FromStr for SourcePosition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn split(text: &str) -> Option<(&str, u32)> {
            text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
        }
        let (rest, last) =
            split(text.trim_end_matches(':')).ok_or("expected a place such as filter.c:42")?;
        Ok(match split(rest) {
            Some((file, line)) => SourcePosition { file: file.into(), line, column: Some(last) },
            None => SourcePosition { file: rest.into(), line: last, column: None },
        })
    }
}

/// Compiles the code, and finds the sites at `target`. If neither the options nor the configuration
/// name any sources, its own file is the source.
pub fn load(
    target: &SourcePosition,
    code: &Code,
    kinds: Kinds,
    budget: &Budget,
) -> anyhow::Result<(Loaded, BTreeSet<SiteId>)> {
    let mut code = code.clone();
    let file = target
        .file
        .canonicalize()
        .with_context(|| format!("cannot read {}", target.file.display()))?;
    let is_header =
        target.file.extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"h"));
    let is_listed = Config::find(&code)?.lists_sources() || is_header && code.database.is_some();
    if code.sources.is_empty() && !is_listed {
        code.sources.push(target.file.clone());
    }
    let loaded = Loaded::for_checking(&code, kinds, &budget.compile_limits())?;
    let sites = sites_at(&loaded, target, &file)?;
    Ok((loaded, sites))
}

/// Analyses the sites, and returns the text for a terminal.
pub fn run(loaded: &Loaded, budget: &Budget, sites: &BTreeSet<SiteId>) -> anyhow::Result<String> {
    let Loaded { project, rules, .. } = loaded;
    let explanation = floatproof_analysis::explain(project, rules, sites, &budget.settings(loaded));
    let header = || header(loaded, Digests::new(loaded).fingerprint(), budget.stopped());
    let is_late = || budget.is_past_grace_period();
    let report =
        Reporter::new(loaded, &is_late).report(&rules.entries, &explanation.outcome, header)?;
    Ok(render_explanation(loaded, &explanation, &report))
}

/// The sites with checks at a position. If there is none, the error says where there are some.
fn sites_at(
    loaded: &Loaded,
    target: &SourcePosition,
    file: &Path,
) -> anyhow::Result<BTreeSet<SiteId>> {
    let Loaded { project, rules, .. } = loaded;
    let is_file = project.program.files.map(|path| path.canonicalize().is_ok_and(|it| it == file));
    let position = |site: &SiteId| project.program.sites[*site].position;
    let checks = loaded.checks_of(rules.entries.iter().copied());
    let in_file: BTreeSet<SiteId> =
        checks.map(|it| it.site).filter(|it| is_file[position(it).file]).collect();
    let mut chosen = in_file.clone();
    chosen.retain(|site| position(site).line == target.line);
    let columns: BTreeSet<u32> = chosen.iter().map(|site| position(site).column).collect();
    chosen.retain(|site| target.column.is_none_or(|column| position(site).column == column));
    let (name, line) = (target.file.display(), target.line);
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
