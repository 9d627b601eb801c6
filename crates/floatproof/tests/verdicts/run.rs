//! Loading a case once, and analysing it with some engines.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, ensure};
use clap::Parser;
use floatproof::report::Report;
use floatproof::{Code, Effort};
use floatproof_analysis::{self as analysis, Settings};
use floatproof_describe::{Reporter, header};
use floatproof_driver::Budget;
use floatproof_load::{CompileLimits, Loaded, parse_kinds};
use floatproof_program::{Kind, Kinds};
use floatproof_prover::Prover;
use serde_json::json;

use crate::marks::{Case, Claim, Engines};

/// The part of the default budget of steps for an analysis that need not find or prove anything
/// hard. Every true fault would otherwise cost each engine its whole budget.
const LOW_EFFORT: f64 = 0.05;

/// The options that `floatproof flags` may give.
#[derive(Parser)]
#[command(no_binary_name = true)]
pub struct Options {
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    effort: Effort,
    /// Without it, the default kinds and underflow.
    #[arg(long, value_delimiter = ',', value_parser = parse_kinds)]
    kinds: Vec<Kinds>,
}

impl Options {
    pub fn of(case: &Case) -> anyhow::Result<Self> {
        let mut options = Self::try_parse_from(&case.flags)?;
        ensure!(options.effort.time.is_none(), "a case is limited in steps; leave out --time");
        options.effort.jobs = NonZeroUsize::new(1);
        options.code.no_config = options.code.config.is_none();
        Ok(options)
    }

    pub fn kinds(&self) -> Kinds {
        let given: Kinds = self.kinds.iter().flat_map(|kinds| kinds.iter()).collect();
        if given.is_empty() { Kinds::DEFAULT | Kind::Underflow.into() } else { given }
    }
}

pub fn load(path: &Path, case: &Case, options: &Options) -> anyhow::Result<Loaded> {
    let mut code = options.code.clone();
    code.sources.push(path.into());
    let database = tempfile::NamedTempFile::new()?;
    if !case.build.is_empty() {
        let arguments = [&case.build[..], &[path.display().to_string()]].concat();
        let row = json!({"directory": path.parent(), "file": path, "arguments": arguments});
        std::fs::write(&database, json!([row]).to_string())?;
        code.database = Some(database.path().into());
    }
    Loaded::for_checking(&code, options.kinds(), &CompileLimits::default())
}

/// The report of one analysis. An internal error, such as a withdrawn proof, is a failure.
pub fn analyse(
    loaded: &Loaded,
    case: &Case,
    options: &Options,
    engines: Engines,
) -> anyhow::Result<Report> {
    let Loaded { project, rules, .. } = loaded;
    Budget::run(&options.effort, |budget| {
        if engines == Engines::Ranges && case.others_safe_by.contains(&engines) {
            ensure_no_root_is_given_up(loaded)?;
        }
        let settings = settings(budget.settings(loaded), case, engines);
        let mut outcome = analysis::check(project, rules, &settings, &|_| ());
        let of_setup = analysis::check_setup(project, rules, &settings);
        of_setup.into_iter().for_each(|it| outcome.absorb(it));
        let reporter = Reporter::new(loaded, &|| true);
        let report = reporter.report(&rules.entries, &outcome, || header(loaded, 0, None))?;
        ensure!(outcome.internal_errors.is_empty(), "{}", report.header.warnings.join("; "));
        Ok(report)
    })
    .with_context(|| engines.to_string())
}

/// A root that the range analysis gives up has only open checks, which would meet `never-safe`.
fn ensure_no_root_is_given_up(Loaded { project, rules, .. }: &Loaded) -> anyhow::Result<()> {
    for (&root, facts) in Prover::first_pass(&project.program, rules, &|| false).roots() {
        let name = &project.program.functions[root].name;
        ensure!(facts.failure.is_none(), "`{name}` is given up: {:?}", facts.failure);
    }
    Ok(())
}

fn settings(all: Settings, case: &Case, engines: Engines) -> Settings {
    let is_asked_of = |by: &[Engines]| by.contains(&engines);
    let has_work = is_asked_of(&case.all_safe_by)
        || is_asked_of(&case.others_safe_by)
        || case
            .marks
            .iter()
            .any(|mark| mark.claim != Claim::NeverSafe && is_asked_of(&mark.proved_by));
    let effort = if has_work { 1.0 } else { LOW_EFFORT };
    if engines == Engines::All {
        return Settings { effort, ..all };
    }
    let alone = analysis::Engines {
        first_pass: engines == Engines::Ranges,
        deep_ranges: engines == Engines::Ranges,
        symbolic: engines == Engines::Symbolic,
        search: false,
        real_roots: false,
    };
    // Only the proofs of these analyses are judged, so their witnesses need no native run.
    Settings { effort, engines: alone, native: false, ..all }
}
