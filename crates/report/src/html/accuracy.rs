//! The page of `accuracy`.

use super::card::{Answer, Card, Category, Copyable, Tone};
use super::page::Page;
use crate::{Accuracy, AccuracyReport, ErrorLimits, OutputResult, Picture, Sources, counted};

/// A card for each output beside the source, and plots of the errors under it.
pub fn render_accuracy(report: &AccuracyReport, sources: &Sources, pictures: &[Picture]) -> String {
    let page = Page {
        header: &report.header,
        title: format!("{} of {}", report.total(), counted(report.header.entries.len(), "entry")),
        total: report.total(),
        phrases: report
            .counts()
            .into_iter()
            .map(|(it, _, phrase)| (category(it), phrase))
            .collect(),
        caveat: "",
        cards: report
            .ranked()
            .into_iter()
            .map(|(it, result)| card(result, it, report.limits))
            .collect(),
        table: None,
        pictures,
    };
    page.render(sources)
}

fn category(accuracy: Accuracy) -> Category {
    let (tone, name) = match accuracy {
        Accuracy::Exceeds => (Tone::Bad, "exceeds"),
        Accuracy::Unstable => (Tone::Bad, "unstable"),
        Accuracy::Extreme => (Tone::Warn, "extreme"),
        Accuracy::Unproved => (Tone::Open, "unproved"),
        Accuracy::Unbounded => (Tone::Open, "unbounded"),
        Accuracy::Known => (Tone::Muted, "known"),
        Accuracy::Suppressed => (Tone::Muted, "suppressed"),
        Accuracy::Bounded => (Tone::Good, "bounded"),
    };
    Category { tone, name }
}

fn card(result: &OutputResult, accuracy: Accuracy, limits: ErrorLimits) -> Card<'_> {
    let (category, finding) = (category(accuracy), result.finding(limits));
    let (mut title, mut inputs, mut remarks) = (result.proof(), Vec::new(), Vec::new());
    if let Some(error) = finding.or(result.worst.as_ref()) {
        inputs.push(Copyable::new("the worst input that was found", &error.witness.text));
        remarks.push(result.headline(error));
        remarks.extend(
            error
                .blame
                .iter()
                .filter(|_| finding.is_some())
                .map(|it| format!("here {}", it.message)),
        );
        remarks.extend(result.remarks(error, limits));
    }
    if finding.is_some() {
        let headline = remarks.remove(0);
        remarks.push(std::mem::replace(&mut title, headline));
    }
    let label = result.output.clone();
    let answer = Answer {
        id: &result.id,
        tone: category.tone,
        label,
        title,
        inputs,
        remarks,
        remedies: Vec::new(),
    };
    let subject = format!("in `{}`", result.function);
    Card {
        category,
        kinds: Vec::new(),
        place: result.place_of(finding),
        subject,
        answers: vec![answer],
    }
}
