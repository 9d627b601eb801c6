//! Splitting source text into words, numbers and signs, as far as small edits and searches need.

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, a keyword, or one of Rust's lifetimes.
    Word,
    Number,
    /// A string or a character, with its quotes.
    Text,
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub start: usize,
    pub text: &'t [u8],
}

impl Token<'_> {
    /// Whether it is one of the words in a list.
    pub fn is(&self, list: &str) -> bool {
        list.split(' ').any(|it| it.as_bytes() == self.text)
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// The tokens of C, C++ or Rust, without comments.
pub(super) fn tokens(source: &[u8], language: Language) -> Vec<Token<'_>> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < source.len() {
        let (kind, length) = next(&source[start..], language == Language::Rust);
        let text = &source[start..source.len().min(start + length)];
        found.extend(kind.map(|kind| Token { kind, start, text }));
        start += length;
    }
    found
}

/// The length of `text` to the end of the first `end` in it from an offset on.
fn through(text: &[u8], from: usize, end: &[u8]) -> usize {
    let found = text.get(from..).and_then(|rest| rest.windows(end.len()).position(|it| it == end));
    found.map_or(text.len(), |at| from + at + end.len())
}

/// The kind and the length of what a text starts with; no kind for space and comments.
fn next(text: &[u8], is_rust: bool) -> (Option<Kind>, usize) {
    let word = |from: usize| from + text[from..].iter().take_while(|&&it| is_word(it)).count();
    match *text {
        [b'/', b'/', ..] => (None, through(text, 2, b"\n")),
        [b'/', b'*', ..] => (None, through(text, 2, b"*/")),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let goes_on = |pair: &&[u8]| match **pair {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] => true,
                [_, byte] => is_word(byte) || byte == b'.' || byte == b'\'' && !is_rust,
                _ => false,
            };
            (Some(Kind::Number), 1 + text.windows(2).take_while(goes_on).count())
        }
        [b'\'', ..] if is_rust && word(1) > 1 && text.get(word(1)) != Some(&b'\'') => {
            (Some(Kind::Word), word(1))
        }
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while text.get(at).is_some_and(|&it| it != quote && (is_rust || it != b'\n')) {
                at += 1 + usize::from(text[at] == b'\\');
            }
            (Some(Kind::Text), at + 1)
        }
        [b'R', b'"', ..] if !is_rust => {
            let open = through(text, 2, b"(");
            let end = [b")", &text[2..(open - 1).max(2)], b"\""].concat();
            (Some(Kind::Text), through(text, open, &end))
        }
        [b'r', b'"', ..] | [b'r', b'#', b'"' | b'#', ..] if is_rust => {
            let marks = text[1..].iter().take_while(|&&it| it == b'#').count();
            (Some(Kind::Text), through(text, marks + 2, &[b"\"", &text[1..=marks]].concat()))
        }
        [first, ..] if is_word(first) => (Some(Kind::Word), word(0)),
        [first, ..] if first.is_ascii_whitespace() => (None, 1),
        _ => (Some(Kind::Sign), 1),
    }
}
