//! A whole run of `cover`, from loaded code to a report and its tests.

use floatproof_cache::Digests;
use floatproof_cover::{self as cover, Criterion, Letters, Progress, Request, Test};
use floatproof_describe::{coverage_report, header, header_without_code, path_error};
use floatproof_load::{Code, Loaded};
use floatproof_report::{self as report, CoverReport};

use crate::budget::Budget;

/// An empty, partial report if the run ended while the code was compiled; else the error.
pub fn report_without_code(
    code: &Code,
    criterion: &Criterion,
    error: anyhow::Error,
) -> anyhow::Result<CoverReport> {
    let header = header_without_code(code, error)?;
    let (objectives, tests, files) = Default::default();
    Ok(CoverReport { header, criterion: reported(criterion), objectives, tests, files })
}

/// The condition of one path, in SMT-LIB.
pub fn path_condition(loaded: &Loaded, budget: &Budget, path: &Letters) -> anyhow::Result<String> {
    cover::path_condition(&loaded.project, &loaded.rules, path, &budget.settings(loaded))
        .map_err(|error| path_error(loaded, path, error))
}

/// Generates the tests, and describes what they cover.
pub fn run(
    loaded: &mut Loaded,
    budget: &Budget,
    request: &Request,
    progress: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<(CoverReport, Vec<Test>)> {
    let path = match &request.criterion {
        Criterion::Path(path) => path.clone(),
        _ => Letters::default(),
    };
    let settings = budget.settings(loaded);
    let coverage = cover::cover(&mut loaded.project, &loaded.rules, request, &settings, progress)
        .map_err(|error| path_error(loaded, &path, error))?;
    let header = header(loaded, Digests::new(loaded).fingerprint(), budget.stopped());
    let report = coverage_report(loaded, header, reported(&request.criterion), &coverage)?;
    Ok((report, coverage.tests))
}

fn reported(criterion: &Criterion) -> report::Criterion {
    match criterion {
        Criterion::Statement => report::Criterion::Statement,
        Criterion::Branch => report::Criterion::Branch,
        Criterion::Mcdc => report::Criterion::Mcdc,
        Criterion::Paths | Criterion::Path(_) => report::Criterion::Path,
    }
}
