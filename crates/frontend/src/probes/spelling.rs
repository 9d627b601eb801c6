//! The source text of regions.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use super::mapping::{Point, Span};

/// Longer text is cut off.
const MAX_CHARACTERS: usize = 100;

/// The files of a unit, read when first needed.
pub(super) struct Texts<'a> {
    paths: &'a [PathBuf],
    files: Vec<OnceCell<File>>,
}

struct File {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
}

impl File {
    fn offset(&self, (line, column): Point) -> usize {
        let start = self.line_starts.get((line as usize).wrapping_sub(1));
        let offset = start.map(|start| start + (column as usize).saturating_sub(1));
        offset.unwrap_or(usize::MAX).min(self.bytes.len())
    }

    fn point(&self, offset: usize) -> Point {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line as u32, (offset - self.line_starts[line - 1] + 1) as u32)
    }
}

impl<'a> Texts<'a> {
    pub fn new(paths: &'a [PathBuf]) -> Self {
        Self { paths, files: paths.iter().map(|_| OnceCell::new()).collect() }
    }

    fn file(&self, index: usize) -> Option<&File> {
        Some(self.files.get(index)?.get_or_init(|| {
            let bytes = fs::read(&self.paths[index]).unwrap_or_default();
            let breaks = bytes.iter().zip(1..).filter(|(byte, _)| **byte == b'\n');
            let line_starts = [0].into_iter().chain(breaks.map(|(_, next)| next)).collect();
            File { bytes, line_starts }
        }))
    }

    /// A span that ends at the name of a macro, or lies within one, with its arguments.
    pub fn with_arguments(&self, span: Span) -> Span {
        let Some(file) = self.file(span.file) else { return span };
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mut end = file.offset(span.end);
        end += file.bytes[end..].iter().take_while(|byte| is_name(byte)).count();
        if end > 0 && is_name(&file.bytes[end - 1]) && file.bytes.get(end) == Some(&b'(') {
            let mut depth = 0;
            let closing = file.bytes[end..].iter().position(|&byte| {
                depth += i32::from(byte == b'(') - i32::from(byte == b')');
                depth == 0
            });
            end += closing.map_or(0, |closing| closing + 1);
        }
        Span { end: file.point(end), ..span }
    }

    /// The first line of the first statement in a span; `None` if it holds none.
    pub fn first_line(&self, span: Span) -> Option<Span> {
        let Some(file) = self.file(span.file) else { return Some(span) };
        let (start, end) = (file.offset(span.start), file.offset(span.end));
        let mut rest = &file.bytes[start..end.max(start)];
        let until = |rest: &[u8], mark: &[u8]| {
            let found = rest.windows(mark.len()).position(|window| window == mark);
            found.map_or(rest.len(), |at| at + mark.len())
        };
        loop {
            rest = match rest.trim_ascii_start() {
                [] => return None,
                [b'{' | b'}' | b';' | b'\\', tail @ ..] => tail,
                [b'/', b'*', tail @ ..] => &tail[until(tail, b"*/")..],
                [b'/', b'/', tail @ ..] | [b'#', tail @ ..] => &tail[until(tail, b"\n")..],
                code => {
                    let line = code[..until(code, b"\n")].trim_ascii_end();
                    let line = &line[..until(line, b";")];
                    let start = end - code.len();
                    let (start, end) = (file.point(start), file.point(start + line.len()));
                    return Some(Span { start, end, ..span });
                }
            };
        }
    }

    /// The text of a span on one line.
    pub fn text(&self, span: Span) -> String {
        let Some(file) = self.file(span.file) else { return String::new() };
        let (start, end) = (file.offset(span.start), file.offset(span.end));
        let text = String::from_utf8_lossy(&file.bytes[start..end.max(start)]);
        let words: Vec<&str> = text.split_whitespace().filter(|&word| word != "\\").collect();
        let text = words.join(" ");
        match text.char_indices().nth(MAX_CHARACTERS) {
            Some((cut, _)) => format!("{}...", &text[..cut]),
            None => text,
        }
    }
}
