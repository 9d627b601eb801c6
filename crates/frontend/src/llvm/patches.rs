//! Editing a module's text.

use std::ops::Range;

use super::Statement;

/// Replacements of stretches of a module's text. Those at one place keep their order.
pub(crate) type Patches = Vec<(Range<usize>, String)>;

/// Where a slice of a statement's text lies in the module. Statements are indented by two.
pub(crate) fn range_of(statement: &Statement<'_>, part: &str) -> Range<usize> {
    let start = statement.offset + 2 + (part.as_ptr().addr() - statement.text.as_ptr().addr());
    start..start + part.len()
}

pub(crate) fn apply(text: &str, mut patches: Patches) -> String {
    patches.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in patches {
        out.push_str(&text[done..range.start]);
        out.push_str(&replacement);
        done = range.end;
    }
    out + &text[done..]
}
