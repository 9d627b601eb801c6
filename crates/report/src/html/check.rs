//! The page of `check`.

use super::card::{Answer, Card, Category, Copyable, Tone};
use super::page::Page;
use crate::{Check, Picture, Report, Sources, Standing, Summary, counted};

/// The operations that fail on ordinary input are split in two: these, and the rest.
const LIKELY: Category = Category { tone: Tone::Bad, name: "likely" };

/// A card for each operation beside the source, and the pictures under it.
pub fn render(report: &Report, sources: &Sources, pictures: &[Picture]) -> String {
    let mut operations: Vec<Vec<&Check>> = report.operations().map(Vec::from_iter).collect();
    operations.iter_mut().for_each(|checks| checks.sort_by_key(|check| rank(check)));
    operations.sort_by_key(|checks| rank(checks[0]));
    let summary = report.summary();
    let page = Page {
        header: &report.header,
        title: format!("{} in {}", summary.total(), counted(report.header.entries.len(), "entry")),
        total: summary.total(),
        phrases: phrases(&summary),
        caveat: report.caveat_on_safe().unwrap_or_default(),
        cards: operations.iter().map(|checks| card(checks)).collect(),
        table: None,
        pictures,
    };
    page.render(sources)
}

/// The least is the most worth reading.
fn rank(check: &Check) -> impl Ord + use<> {
    (check.standing(), check.finding().map(|finding| (finding.rank(), check.kind)))
}

fn category(standing: Standing) -> Category {
    let (tone, name) = match standing {
        Standing::Ordinary => (Tone::Bad, "ordinary"),
        Standing::Extreme => (Tone::Warn, "extreme"),
        Standing::Forged => (Tone::Warn, "forged"),
        Standing::Known => (Tone::Muted, "known"),
        Standing::Unknown => (Tone::Open, "unknown"),
        Standing::Bounded => (Tone::Open, "bounded"),
        Standing::Conditional => (Tone::Open, "conditional"),
        Standing::Suppressed => (Tone::Muted, "suppressed"),
        Standing::Safe => (Tone::Good, "safe"),
        Standing::Unreachable => (Tone::Good, "unreachable"),
    };
    Category { tone, name }
}

fn phrases(summary: &Summary) -> Vec<(Category, String)> {
    let likely = summary.likely_faults();
    let phrase = |(standing, count): (Standing, usize)| {
        let text = match standing {
            Standing::Ordinary if likely > 0 && count == likely + 1 => {
                "more fails on ordinary input".into()
            }
            Standing::Ordinary if likely > 0 => "more fail on ordinary input".into(),
            _ => summary.phrase(standing),
        };
        (category(standing), text)
    };
    let first = (LIKELY, if likely == 1 { "likely fault" } else { "likely faults" }.into());
    std::iter::once(first).chain(summary.counts().map(phrase)).collect()
}

/// The checks of one operation, the worst first.
fn card<'a>(checks: &[&'a Check]) -> Card<'a> {
    let worst = checks[0];
    let unproved = checks.iter().filter(|check| !check.verdict.is_safe());
    Card {
        category: if worst.is_likely_fault() { LIKELY } else { category(worst.standing()) },
        kinds: unproved.map(|check| check.kind.to_string()).collect(),
        place: &worst.place,
        subject: format!("{} in `{}`", worst.operation_in_words(), worst.function),
        answers: checks.iter().map(|check| answer(check)).collect(),
    }
}

fn answer(check: &Check) -> Answer<'_> {
    let (title, inputs, mut remarks) = match check.finding() {
        Some(finding) => (
            format!("{}: {}", finding.message, finding.cause),
            vec![Copyable::new("", &finding.witness.text)],
            finding.remarks(),
        ),
        None => match check.verdict.describe().split_once(": ") {
            Some((verdict, help)) => (verdict.into(), Vec::new(), vec![help.into()]),
            None => (check.verdict.describe(), Vec::new(), Vec::new()),
        },
    };
    remarks.extend(check.suppressed.iter().map(|reason| format!("suppressed: {reason}")));
    remarks.extend(check.baseline_remark());
    Answer {
        id: &check.id,
        tone: category(check.standing()).tone,
        label: check.kind.to_string(),
        title,
        inputs,
        remarks,
        remedies: Copyable::conditions("it is safe", &check.safe_if),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;
    use crate::{Kind, Verdict};

    #[test]
    fn the_groups_of_findings_are_counted_and_listed_in_order() {
        let verdicts = [forged(), raises(false), raises(true), near_miss()];
        let checks = (1..).zip(verdicts).map(|(line, it)| check(line, Kind::Invalid, it));
        let page = render(&report(checks.collect()), &Sources::default(), &[]);
        let names = page.split(r#"data-category=""#).skip(1).filter_map(|it| it.split('"').next());
        assert_eq!(Vec::from_iter(names), ["likely", "ordinary", "extreme", "forged"].repeat(2));
        assert!(page.contains("<b>1</b> more fails on ordinary input"));
    }

    #[test]
    fn text_from_the_source_stays_text() {
        let markup = "<img src=\"x\">";
        let mut finding = check(1, Kind::Invalid, raises(true));
        finding.place.file = markup.into();
        finding.function = markup.into();
        finding.safe_if = conditional(1, &[markup]).safe_if;
        finding.suppressed = Some(markup.into());
        if let Verdict::Raises(finding) = &mut finding.verdict {
            finding.message = markup.into();
            finding.witness.text = markup.into();
        }
        let mut report = report(vec![finding]);
        report.header.warnings.push(markup.into());
        let sources = Sources::default();
        sources.insert(markup, format!("    return sqrt(x); // {markup}"));
        let page = render(&report, &sources, &[]);
        assert!(!page.contains("<img"));
        assert!(page.contains(">sqrt</a>(x); // &#60;img src=&#34;x&#34;&#62;"));
    }
}
