//! The page of `cover`.

use super::card::{Answer, Card, Category, Copyable, Tone};
use super::page::{Page, Table};
use crate::{CoverReport, Coverage, Objective, Sources, Tally, counted};

const OPEN: Category = Category { tone: Tone::Open, name: "open" };
const INFEASIBLE: Category = Category { tone: Tone::Muted, name: "infeasible" };
const COVERED: Category = Category { tone: Tone::Good, name: "covered" };

/// A card for each objective, with its tests, beside the source.
pub fn render_coverage(report: &CoverReport, sources: &Sources) -> String {
    let mut cards: Vec<Card> = report.objectives.iter().map(|it| card(report, it)).collect();
    cards.sort_by_key(|card| card.category);
    let phrases = [(OPEN, "open"), (INFEASIBLE, "proved infeasible"), (COVERED, "covered")];
    let page = Page {
        header: &report.header,
        title: format!("{}, {}", report.total(), counted(report.tests.len(), "test")),
        total: counted(cards.len(), "objective"),
        phrases: phrases.map(|(category, phrase)| (category, phrase.into())).into(),
        caveat: "",
        cards,
        table: Some(table(report)),
        pictures: &[],
    };
    page.render(sources)
}

fn table(report: &CoverReport) -> Table {
    let row = |(name, objectives): (&str, Vec<&Objective>)| {
        let Tally { covered, infeasible, open } = Tally::of(objectives);
        vec![name.into(), covered.to_string(), infeasible.to_string(), open.to_string()]
    };
    Table {
        title: "Objectives by function",
        headings: &["function", "covered", "infeasible", "open"],
        rows: report.by_function().into_iter().map(row).collect(),
    }
}

fn card<'a>(report: &CoverReport, objective: &'a Objective) -> Card<'a> {
    let (category, inputs, mut remarks) = match &objective.verdict {
        Coverage::Covered { tests } => (COVERED, inputs(report, tests), Vec::new()),
        Coverage::Infeasible { .. } => (INFEASIBLE, Vec::new(), objective.evidence()),
        open => (OPEN, Vec::new(), open.evidence()),
    };
    if category == INFEASIBLE && remarks.is_empty() {
        remarks.push("it is proved that no run from the entries meets it".into());
    }
    let answer = Answer {
        id: &objective.id,
        tone: category.tone,
        label: objective.kind.to_string(),
        title: objective.description.clone(),
        inputs,
        remarks,
        remedies: Copyable::conditions("it is infeasible", &objective.infeasible_if),
    };
    Card {
        category,
        kinds: vec![objective.kind.to_string()],
        place: &objective.place,
        subject: format!("in `{}`", objective.function),
        answers: vec![answer],
    }
}

/// Each test with what it shows. A pair has the true side first.
fn inputs(report: &CoverReport, tests: &[usize]) -> Vec<Copyable> {
    let input = |(&index, truth): (&usize, bool)| {
        let test = report.tests.get(index)?;
        let outcome =
            if tests.len() == 1 { String::new() } else { format!(" makes the condition {truth}") };
        let ending = test.ending.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
        Some(Copyable::new(format!("test {index}{outcome}{ending}"), &test.input.text))
    };
    tests.iter().zip([true, false]).filter_map(input).collect()
}
