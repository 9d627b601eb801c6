//! The source files, coloured by verdict.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Escaped, Tone};
use crate::{Place, SourceFile, Sources};

/// With more files than this, they start folded, which keeps a large page quick.
const FILES_UNFOLDED: usize = 8;

/// What is said of one token.
struct Mark {
    tone: Tone,
    remarks: Vec<String>,
    /// The card that a click leads to.
    card: Option<String>,
}

/// The marks of one file, by line and column.
struct Marks {
    /// Names the file in anchors.
    number: usize,
    tokens: BTreeMap<(u32, u32), Mark>,
}

/// Collects marks, then renders the files that have some.
#[derive(Default)]
pub(super) struct Listing {
    files: BTreeMap<String, Marks>,
}

impl Listing {
    /// Adds a remark to the token at `place`, and returns a link to its line. The first mark on a
    /// token decides its tone and its card, so the most alarming must come first.
    pub fn mark(
        &mut self,
        place: &Place,
        tone: Tone,
        remark: String,
        card: Option<&str>,
    ) -> String {
        let number = self.files.len();
        let file = self.files.entry(place.file.clone());
        let marks = file.or_insert(Marks { number, tokens: BTreeMap::new() });
        let first = Mark { tone, remarks: Vec::new(), card: card.map(String::from) };
        marks.tokens.entry((place.line, place.column)).or_insert(first).remarks.push(remark);
        format!(r##"<a href="#f{}-{}">{}</a>"##, marks.number, place.line, Escaped(place))
    }

    pub fn render(&self, sources: &Sources) -> String {
        let open = if self.files.len() <= FILES_UNFOLDED { " open" } else { "" };
        let mut out = String::new();
        for (name, marks) in &self.files {
            let file = sources.file(name);
            let missing = if file.line(1).is_none() { " (the file was not found)" } else { "" };
            let _ =
                write!(out, "<details{open}><summary>{}{missing}</summary><pre>", Escaped(name));
            for (number, text) in file.lines() {
                push_line(&mut out, &file, marks, number, &text);
            }
            out.push_str("</pre></details>\n");
        }
        out
    }
}

fn push_line(out: &mut String, file: &SourceFile, marks: &Marks, number: u32, text: &str) {
    let tokens = marks.tokens.range((number, 0)..=(number, u32::MAX));
    let _ = match tokens.clone().map(|(_, mark)| mark.tone).min() {
        Some(tone) => write!(out, r#"<span id="f{}-{number}" class="line {tone}""#, marks.number),
        None => write!(out, r#"<span class="line""#),
    };
    let _ = write!(out, r#" data-number="{number}">"#);
    let mut written = 0;
    for (&(_, column), mark) in tokens {
        let Some(excerpt) = file.excerpt(number, column) else { continue };
        let start = excerpt.token.start.max(written);
        let end = excerpt.token.end.max(start);
        let link = mark.card.as_ref().map(|card| format!(r##" href="#{}""##, Escaped(card)));
        let _ = write!(
            out,
            r#"{}<a class="mark {}"{} title="{}">{}</a>"#,
            Escaped(&text[written..start]),
            mark.tone,
            link.unwrap_or_default(),
            Escaped(mark.remarks.join("\n")),
            Escaped(&text[start..end]),
        );
        written = end;
    }
    let _ = write!(out, "{}\n</span>", Escaped(&text[written..]));
}
