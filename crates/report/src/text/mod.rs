//! The reports for a terminal. The text holds ANSI styles, which the caller strips if need be.

mod accuracy;
mod check;
mod conditions;
mod coverage;

use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

pub use accuracy::*;
pub use check::*;
pub use coverage::*;

use crate::{Excerpt, Header, Place, Sources, printable};

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::BrightRed.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();

/// How much to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Every finding in full, and every undecided question.
    pub all: bool,
    /// Every check that `--require-proof` objects to.
    pub unproved: bool,
    /// Every assumption.
    pub assumptions: bool,
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It fails on ordinary input.
    Error,
    /// It may matter.
    Warning,
    /// It is for information.
    Note,
}

/// A message about one place in the source.
#[derive(Clone, Debug)]
pub struct Diagnostic<'a> {
    /// How serious it is.
    pub severity: Severity,
    /// What goes in brackets after the severity.
    pub code: String,
    /// The first line.
    pub title: &'a str,
    /// The token to underline.
    pub place: &'a Place,
    /// What goes beside the underline.
    pub label: &'a str,
    /// The lines under the snippet.
    pub notes: Vec<String>,
}

impl Diagnostic<'_> {
    /// The message with its snippet, followed by an empty line.
    pub fn render(&self, sources: &Sources) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let (file, line) = (printable(&self.place.file), self.place.line as usize);
        let title = level.primary_title(printable(self.title)).id(printable(&self.code));
        let group = Group::with_title(title);
        let group = match sources.excerpt(self.place).map(printable_excerpt) {
            Some(excerpt) => {
                let mark = AnnotationKind::Primary.span(excerpt.token).label(printable(self.label));
                let snippet = Snippet::source(excerpt.text).line_start(line).path(file);
                group.element(snippet.annotation(mark))
            }
            None => {
                group.element(Origin::path(file).line(line).char_column(self.place.column as usize))
            }
        };
        let notes = self.notes.iter().map(|note| Level::NOTE.no_name().message(printable(note)));
        Renderer::styled().render(&[group.elements(notes)]) + "\n\n"
    }
}

/// The line of an excerpt and its token, without control characters.
fn printable_excerpt(Excerpt { text, token }: Excerpt) -> Excerpt {
    let offset = |end: usize| printable(&text[..end]).len();
    Excerpt { token: offset(token.start)..offset(token.end), text: printable(&text) }
}

fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

fn push_line(out: &mut String, style: Style, label: &str, text: &str) {
    let _ = writeln!(out, "{}: {}", styled(style, label), printable(text));
}

fn push_caveats(out: &mut String, header: &Header) {
    let caveats = header.caveats();
    for caveat in &caveats {
        push_line(out, YELLOW, "warning", caveat);
    }
    if !caveats.is_empty() {
        out.push('\n');
    }
}

fn push_assumptions(out: &mut String, header: &Header, detail: Detail) {
    if header.assumptions.is_empty() && header.assuming.is_empty() {
        return;
    }
    if detail.assumptions {
        out.push_str("the proofs assume:\n");
        for assumption in &header.assumptions {
            let _ = writeln!(out, "  - {}", printable(assumption));
        }
    } else {
        let _ = writeln!(out, "assuming {} (--assumptions)", printable(&header.assuming));
    }
}
