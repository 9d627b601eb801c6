//! The text of source files, for snippets.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use crate::Place;

/// Reads each source file once. A file that cannot be read has no lines.
#[derive(Default)]
pub struct Sources {
    files: RefCell<HashMap<String, Rc<SourceFile>>>,
}

impl Sources {
    /// The file of this name, relative to the current folder.
    pub fn file(&self, name: &str) -> Rc<SourceFile> {
        let read = || {
            let bytes = Path::new(name).is_file().then(|| std::fs::read(name).ok()).flatten();
            Rc::new(SourceFile::new(bytes.unwrap_or_default()))
        };
        self.files.borrow_mut().entry(name.into()).or_insert_with(read).clone()
    }

    /// Supplies a file's text in place of what is on disk.
    pub fn insert(&self, name: &str, text: impl Into<Vec<u8>>) {
        self.files.borrow_mut().insert(name.into(), Rc::new(SourceFile::new(text.into())));
    }

    /// The line of a place, and the token that starts there.
    pub fn excerpt(&self, place: &Place) -> Option<Excerpt> {
        self.file(&place.file).excerpt(place.line, place.column)
    }
}

/// A file in lines. It stays in bytes, since the compiler counts columns in bytes.
pub struct SourceFile {
    bytes: Vec<u8>,
    lines: Vec<Range<usize>>,
}

/// A line of source with one token marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The line, without its ending.
    pub text: String,
    /// Where the token lies in `text`.
    pub token: Range<usize>,
}

impl SourceFile {
    fn new(bytes: Vec<u8>) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        while start < bytes.len() {
            let length = bytes[start..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let end = length.map_or(bytes.len(), |length| start + length);
            lines.push(start..end);
            start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        Self { bytes, lines }
    }

    /// Every line with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u32, String)> {
        (1..).zip(self.lines.iter().map(|range| decode(&self.bytes[range.clone()])))
    }

    /// The line of this number.
    pub fn line(&self, number: u32) -> Option<String> {
        self.raw_line(number).map(decode)
    }

    /// A line, and the token at a column. Without a column the whole line is the token.
    pub fn excerpt(&self, line: u32, column: u32) -> Option<Excerpt> {
        let raw = self.raw_line(line)?;
        let text = decode(raw);
        let token = match (column as usize).checked_sub(1) {
            None => text.len() - text.trim_start().len()..text.len(),
            Some(before) => {
                let start = text.floor_char_boundary(decode(raw.get(..before)?).len());
                start..start + token_length(&text[start..])
            }
        };
        Some(Excerpt { text, token })
    }

    fn raw_line(&self, number: u32) -> Option<&[u8]> {
        let range = self.lines.get((number as usize).checked_sub(1)?)?;
        Some(&self.bytes[range.clone()])
    }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0.into_owned()
}

/// The length of the name, cast or operator that `text` starts with.
fn token_length(text: &str) -> usize {
    let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let name = text.find(|c| !in_name(c)).unwrap_or(text.len());
    let cast = text
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .filter(|(inside, _)| inside.chars().all(|c| in_name(c) || c == ' '));
    let long_operator = ["+=", "-=", "*=", "/=", "%=", "**", "++", "--"];
    match cast {
        _ if name > 0 => name,
        Some((inside, _)) => inside.len() + 2,
        None if long_operator.iter().any(|operator| text.starts_with(operator)) => 2,
        None => text.chars().next().map_or(0, char::len_utf8),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(source: &[u8], line: u32, column: u32) -> String {
        let excerpt = SourceFile::new(source.to_vec()).excerpt(line, column).unwrap();
        excerpt.text[excerpt.token].into()
    }

    #[test]
    fn marks_names_casts_and_operators() {
        let source = b"y /= std::sqrt(x) * (unsigned char)z;";
        let tokens = [3, 6, 19, 21].map(|column| token(source, 1, column));
        assert_eq!(tokens, ["/=", "std::sqrt", "*", "(unsigned char)"]);
    }

    #[test]
    fn columns_count_bytes_in_any_encoding_and_line_ending() {
        assert_eq!(token(b"a\r\n/* \xe9 */ log(x)\r\n", 2, 9), "log");
        assert_eq!(token("a\r/* é */ log(x)".as_bytes(), 2, 10), "log");
        assert_eq!(token(b"\xef\xbb\xbfx / y", 1, 6), "/");
    }
}
