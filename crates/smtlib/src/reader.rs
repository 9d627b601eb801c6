//! Reads one command at a time, and never waits for a byte beyond its closing parenthesis.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::error::{Error, Position, Result};
use crate::limits::{MAX_BYTES, MAX_ITEMS, MAX_NESTING};
use crate::syntax::{Expression, Form, Syntax};

pub(crate) struct Reader<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    position: Position,
    previous: u8,
    /// The bytes in the atoms of the current command.
    kept: usize,
}

/// Bytes that are not UTF-8 are read as Latin-1: a replacement character would make different symbols equal.
fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect())
}

impl<R: Read> Reader<R> {
    /// A byte order mark selects UTF-8 or UTF-16.
    pub fn new(input: R) -> Reader<R> {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Reader {
            input: BufReader::new(decoded),
            position: Position { line: 1, column: 1 },
            previous: 0,
            kept: 0,
        }
    }

    /// The next whole expression; `None` at the end of the input.
    pub fn read(&mut self, syntax: &mut Syntax) -> Result<Option<Expression>> {
        let mut open: Vec<(Position, Vec<Expression>)> = Vec::new();
        let earlier = syntax.len();
        self.kept = 0;
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace())?;
            self.limit(open.len(), MAX_NESTING, "levels of parentheses")?;
            self.limit(syntax.len() - earlier, MAX_ITEMS, "items")?;
            let start = self.position;
            let Some(first) = self.next_byte()? else {
                return open.first().map_or(Ok(None), |(start, _)| {
                    start.invalid("this parenthesis is never closed")
                });
            };
            let expression = match first {
                b';' => {
                    self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'))?;
                    continue;
                }
                b'(' => {
                    open.push((start, Vec::new()));
                    continue;
                }
                b')' => match open.pop() {
                    Some((start, items)) => syntax.push(Form::List(items), start),
                    None => return start.invalid("this parenthesis closes nothing"),
                },
                _ => syntax.push(self.atom(first, start)?, start),
            };
            match open.last_mut() {
                Some((_, items)) => items.push(expression),
                None => return Ok(Some(expression)),
            }
        }
    }

    fn atom(&mut self, first: u8, start: Position) -> Result<Form> {
        if first == b'|' {
            return Ok(Form::Symbol(self.until(b'|', start)?.into()));
        }
        if first == b'"' {
            let mut content = self.until(b'"', start)?;
            // Two quotation marks stand for one.
            while self.next_if(|byte| byte == b'"')?.is_some() {
                self.kept += 1;
                content = content + "\"" + &self.until(b'"', start)?;
            }
            return Ok(Form::Text(content));
        }
        let mut bytes =
            self.take_while(|byte| !byte.is_ascii_whitespace() && !b"()|\";".contains(&byte))?;
        bytes.insert(0, first);
        let word = text(bytes);
        Ok(if matches!(first, b'0'..=b'9' | b'#' | b':') {
            Form::Literal(word)
        } else {
            Form::Symbol(word.into())
        })
    }

    fn until(&mut self, end: u8, start: Position) -> Result<String> {
        let bytes = self.take_while(|byte| byte != end)?;
        match self.next_byte()? {
            Some(_) => Ok(text(bytes)),
            None => start.invalid(format!("this {} is never closed", char::from(end))),
        }
    }

    fn next_byte(&mut self) -> io::Result<Option<u8>> {
        let byte = self.input.fill_buf()?.first().copied();
        if let Some(byte) = byte {
            self.input.consume(1);
            self.advance(byte);
        }
        Ok(byte)
    }

    fn next_if(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        let fits = self.input.fill_buf()?.first().is_some_and(|&byte| wanted(byte));
        if fits { self.next_byte() } else { Ok(None) }
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<()> {
        while self.next_if(&wanted)?.is_some() {}
        Ok(())
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            self.limit(self.kept, MAX_BYTES, "bytes")?;
            let Some(byte) = self.next_if(&wanted)? else { return Ok(bytes) };
            bytes.push(byte);
            self.kept += 1;
        }
    }

    fn limit(&self, count: usize, limit: usize, unit: &str) -> Result<()> {
        if count <= limit {
            return Ok(());
        }
        Err(Error::TooLarge(self.position, format!("a command may have at most {limit} {unit}")))
    }

    fn advance(&mut self, byte: u8) {
        match (std::mem::replace(&mut self.previous, byte), byte) {
            // The rest of a line break, or of a character.
            (b'\r', b'\n') | (0x80.., 0x80..0xc0) => {}
            (_, b'\r' | b'\n') => {
                self.position = Position { line: self.position.line + 1, column: 1 }
            }
            _ => self.position.column += 1,
        }
    }
}
