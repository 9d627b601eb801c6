//! One self-contained page. Its script only filters and copies; all content is plain HTML.

mod check;
mod coverage;
mod listing;
mod picture;

use std::fmt::{self, Write};

pub use check::render;
pub use coverage::render_coverage;

use crate::{Condition, Header};

/// Displays text so that it stays text in an element or a quoted attribute.
struct Escaped<T>(T);

impl<T: fmt::Display> fmt::Display for Escaped<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\'' => out.write_str("&#39;"),
            _ => out.write_char(c),
        })
    }
}

/// The colour of a verdict, the most alarming first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tone {
    Bad,
    Warn,
    Open,
    Muted,
    Good,
}

impl fmt::Display for Tone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Tone::Bad => "bad",
            Tone::Warn => "warn",
            Tone::Open => "open",
            Tone::Muted => "muted",
            Tone::Good => "good",
        })
    }
}

/// The parts that differ between the pages of `check` and `cover`.
struct Page<'a> {
    header: &'a Header,
    title: String,
    /// Counts with their colours and what follows them in a sentence.
    shares: Vec<(Tone, usize, String)>,
    caveat: Option<&'a str>,
    /// HTML for the left column.
    side: String,
    /// HTML for the right column.
    listing: String,
}

impl Page<'_> {
    fn render(&self) -> String {
        let (mut bar, mut legend) = (String::new(), String::new());
        for (tone, count, phrase) in self.shares.iter().filter(|share| share.1 > 0) {
            let _ = write!(bar, r#"<span class="{tone}" style="flex:{count}"></span>"#);
            let _ = write!(legend, r#"<li class="{tone}"><b>{count}</b> {phrase}</li>"#);
        }
        let tagged = |tag: &str, texts: &[String]| -> String {
            texts.iter().map(|text| format!("<{tag}>{}</{tag}>", Escaped(text))).collect()
        };
        format!(
            include_str!("page.html"),
            title = Escaped(&self.title),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            bar = bar,
            legend = legend,
            warnings = tagged("p", &self.header.caveats()),
            caveat = Escaped(self.caveat.unwrap_or_default()),
            assuming = Escaped(&self.header.assuming),
            assumptions = tagged("li", &self.header.assumptions),
            side = self.side,
            listing = self.listing,
            version = Escaped(&self.header.version),
        )
    }
}

/// A search box, and a menu that matches the `data-groups` of cards.
fn filter(groups: impl IntoIterator<Item = String>) -> String {
    let options: String =
        groups.into_iter().map(|group| format!("<option>{}</option>", Escaped(group))).collect();
    format!(
        r#"<form id="filter">
<input type="search" name="words" placeholder="Filter by file, function or text" aria-label="Filter">
<select name="group" aria-label="Show"><option value="">all</option>{options}</select>
<output name="shown"></output></form>"#
    )
}

/// The conditions of a proof, each with the TOML that accepts it.
fn conditions(claim: &str, conditions: &[Condition]) -> String {
    let paragraph = |(index, condition): (usize, &Condition)| {
        let lead = if index == 0 { claim } else { "and" };
        let text = Escaped(&condition.text);
        format!("<p>{lead} if {text}. Accept that with:</p>{}", copyable(&condition.accept))
    };
    conditions.iter().enumerate().map(paragraph).collect()
}

/// An input with a button that copies it.
fn copyable(text: &str) -> String {
    let button = r#"<button type="button" class="copy">Copy</button>"#;
    format!(r#"<div class="input"><code>{}</code>{button}</div>"#, Escaped(text))
}
