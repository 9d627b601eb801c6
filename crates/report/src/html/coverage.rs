//! The page of `cover`.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::listing::Listing;
use super::{Escaped, Page, Tone, conditions, copyable, filter};
use crate::{CoverReport, Coverage, Objective, Sources, Tally, counted};

/// Objectives with their tests beside the source.
pub fn render_coverage(report: &CoverReport, sources: &Sources) -> String {
    let mut objectives: Vec<&Objective> = report.objectives.iter().collect();
    objectives.sort_by_key(|objective| tone(objective));
    let (mut listing, mut cards) = (Listing::default(), String::new());
    for objective in objectives {
        let remark = format!("{}: {}", objective.verdict.name(), objective.description);
        let link = listing.mark(&objective.place, tone(objective), remark, Some(&objective.id));
        push_card(&mut cards, report, objective, &link);
    }
    let verdicts: BTreeSet<String> =
        report.objectives.iter().map(|objective| objective.verdict.name().into()).collect();
    let tally = Tally::of(&report.objectives);
    let total = report.total();
    let page = Page {
        header: &report.header,
        title: format!("{total}, {}", counted(report.tests.len(), "test")),
        shares: vec![
            (Tone::Open, tally.open, "open".into()),
            (Tone::Muted, tally.infeasible, "proved infeasible".into()),
            (Tone::Good, tally.covered, "covered".into()),
        ],
        caveat: None,
        side: table(report) + &filter(verdicts) + &cards,
        listing: listing.render(sources),
    };
    page.render()
}

fn tone(objective: &Objective) -> Tone {
    match objective.verdict {
        Coverage::Covered { .. } => Tone::Good,
        Coverage::Infeasible { .. } => Tone::Muted,
        Coverage::Bounded { .. } | Coverage::Unknown(_) => Tone::Open,
    }
}

fn table(report: &CoverReport) -> String {
    let mut out = "<table><tr><th>function<th>covered<th>infeasible<th>open".to_string();
    for (name, objectives) in report.by_function() {
        let Tally { covered, infeasible, open } = Tally::of(objectives);
        let _ = write!(out, "<tr><td>{}<td>{covered}<td>{infeasible}<td>{open}", Escaped(name));
    }
    out + "</table>"
}

fn push_card(out: &mut String, report: &CoverReport, objective: &Objective, link: &str) {
    let inputs: String = match &objective.verdict {
        Coverage::Covered { tests } => {
            let tests = tests.iter().filter_map(|&index| report.tests.get(index));
            tests.map(|test| copyable(&test.input.text)).collect()
        }
        _ => String::new(),
    };
    let verdict = objective.verdict.name();
    let _ = writeln!(
        out,
        r#"<article id="{}" class="card {}" data-groups="{verdict}">
<h3><b>{verdict}</b> {}</h3><p>{link} in {}</p>{inputs}<p>{}</p>{}</article>"#,
        Escaped(&objective.id),
        tone(objective),
        Escaped(&objective.description),
        Escaped(&objective.function),
        Escaped(objective.verdict.evidence().join("; ")),
        conditions("It is infeasible", &objective.infeasible_if),
    );
}
