//! The page of `check`.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::listing::Listing;
use super::{Escaped, Page, Tone, conditions, copyable, filter, picture};
use crate::{Check, Picture, Report, Sources, Standing, counted};

/// Findings and open checks beside the source, and the pictures under it.
pub fn render(report: &Report, sources: &Sources, pictures: &[Picture]) -> String {
    let findings = report.findings().into_iter().map(|(check, _)| check);
    let others = report.checks.iter().filter(|check| check.finding().is_none());
    let mut checks: Vec<&Check> = findings.chain(others).collect();
    checks.sort_by_key(|check| check.standing());

    let (mut listing, mut cards, mut groups) = (Listing::default(), String::new(), BTreeSet::new());
    for check in checks {
        let (tone, group) = style(check.standing());
        let remark = format!("{} {}", check.kind, check.verdict.describe());
        let card = (!check.verdict.is_safe()).then_some(check.id.as_str());
        let link = listing.mark(&check.place, tone, remark, card);
        if card.is_some() {
            groups.extend([check.kind.to_string(), group.into()]);
            push_card(&mut cards, check, &link);
        }
    }
    if cards.is_empty() {
        cards.push_str("<p>There is no finding, and no check is open.</p>");
    }
    let summary = report.summary();
    let share = |(standing, count)| (style(standing).0, count, summary.phrase(standing));
    let page = Page {
        header: &report.header,
        title: format!("{} in {}", summary.total(), counted(report.header.entries.len(), "entry")),
        shares: summary.counts().map(share).collect(),
        caveat: report.caveat_on_safe(),
        side: filter(groups) + &cards,
        listing: listing.render(sources) + &picture::gallery(pictures),
    };
    page.render()
}

/// The colour of a standing, and its name in the filter.
fn style(standing: Standing) -> (Tone, &'static str) {
    match standing {
        Standing::Ordinary => (Tone::Bad, "ordinary"),
        Standing::Extreme => (Tone::Warn, "extreme"),
        Standing::Forged => (Tone::Warn, "forged"),
        Standing::Known => (Tone::Muted, "known"),
        Standing::Unknown => (Tone::Open, "unknown"),
        Standing::Bounded => (Tone::Open, "bounded"),
        Standing::Conditional => (Tone::Open, "conditional"),
        Standing::Suppressed => (Tone::Muted, "suppressed"),
        Standing::Safe | Standing::Unreachable => (Tone::Good, "safe"),
    }
}

fn push_card(out: &mut String, check: &Check, link: &str) {
    let (tone, group) = style(check.standing());
    let (id, kind) = (Escaped(&check.id), check.kind);
    let (title, input, mut remarks) = match check.finding() {
        Some(finding) => (
            finding.message.clone(),
            copyable(&finding.witness.text),
            [vec![finding.cause.clone()], finding.remarks()].concat(),
        ),
        None => {
            (format!("in `{}`", check.operation), String::new(), vec![check.verdict.describe()])
        }
    };
    remarks.extend(check.suppressed.iter().map(|reason| format!("suppressed: {reason}")));
    let _ = writeln!(
        out,
        r#"<article id="{id}" class="card {tone}" data-groups="{kind} {group}">
<h3><b>{kind}</b> {}</h3><p>{link} in {} · {group} · {id}</p>{input}<p>{}</p>{}</article>"#,
        Escaped(title),
        Escaped(&check.function),
        Escaped(remarks.join("; ")),
        conditions("It is safe", &check.safe_if),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;
    use crate::{Kind, Verdict};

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
        assert!(page.contains(">sqrt</a>(x); // &lt;img src=&quot;x&quot;&gt;"));
    }
}
