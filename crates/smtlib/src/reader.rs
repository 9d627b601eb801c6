//! Reads one command at a time, and never waits for a byte beyond its closing parenthesis.

use std::char::REPLACEMENT_CHARACTER;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use floatproof_solver::MemoryWatch;

use crate::error::{Error, Position, Result};
use crate::limits::{MAX_BYTES, MAX_ITEMS, MAX_NESTING, MEMORY_PERIOD};
use crate::syntax::{Expression, Form, Syntax};

pub(crate) struct Reader<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    cursor: Cursor,
    /// The bytes in the atoms of the current command.
    kept: usize,
    memory: MemoryWatch,
}

struct Cursor {
    position: Position,
    /// The last byte read.
    previous: u8,
}

enum Token {
    Open,
    Close,
    Atom(Form),
}

impl<R: Read> Reader<R> {
    pub fn new(input: R, memory: MemoryWatch) -> Reader<R> {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Reader {
            input: BufReader::new(decoded),
            cursor: Cursor { position: Position { line: 1, column: 1 }, previous: 0 },
            kept: 0,
            memory,
        }
    }

    /// The next whole expression; `None` at the end of the input.
    pub fn read(&mut self, syntax: &mut Syntax) -> Result<Option<Expression>> {
        let mut open: Vec<(Position, Vec<Expression>)> = Vec::new();
        let earlier = syntax.len();
        let mut garbled = None;
        self.kept = 0;
        loop {
            let expression = match self.token()? {
                Some((start, Token::Open)) => {
                    open.push((start, Vec::new()));
                    self.limit(open.len(), MAX_NESTING, "levels of parentheses")?;
                    continue;
                }
                Some((end, Token::Close)) => match open.pop() {
                    Some((start, items)) => syntax.push(Form::List(items), start),
                    None => return end.invalid("this parenthesis closes nothing"),
                },
                Some((start, Token::Atom(form))) => {
                    if matches!(&form, Form::Symbol(name) if name.contains(REPLACEMENT_CHARACTER)) {
                        garbled.get_or_insert(start);
                    }
                    syntax.push(form, start)
                }
                None => {
                    return open.first().map_or(Ok(None), |(start, _)| {
                        start.invalid("this parenthesis is never closed")
                    });
                }
            };
            let Some((_, items)) = open.last_mut() else {
                return refuse_garbled(syntax, expression, garbled).map(Some);
            };
            items.push(expression);
            let count = syntax.len() - earlier;
            self.limit(count, MAX_ITEMS, "items")?;
            // Only these can be skipped: a client waits for the response to any other command.
            let is_silent =
                |&head| ["assert", "define-const", "define-fun"].contains(&syntax.word(head));
            if count.is_multiple_of(MEMORY_PERIOD)
                && open[0].1.first().is_some_and(is_silent)
                && self.memory.is_low()
            {
                self.skip_lists(open.len())?;
                return Err(Error::OutOfMemory(open[0].0));
            }
        }
    }

    /// Reads to the end of the lists that are open, and keeps nothing.
    fn skip_lists(&mut self, mut open: usize) -> Result<()> {
        while open > 0
            && let Some((_, token)) = self.token()?
        {
            open = open + usize::from(matches!(token, Token::Open))
                - usize::from(matches!(token, Token::Close));
        }
        Ok(())
    }

    fn token(&mut self) -> Result<Option<(Position, Token)>> {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace())?;
            let start = self.cursor.position;
            let token = match self.next_if(|_| true)? {
                None => return Ok(None),
                Some(b';') => {
                    self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'))?;
                    continue;
                }
                Some(b'(') => Token::Open,
                Some(b')') => Token::Close,
                Some(first) => Token::Atom(self.atom(first, start)?),
            };
            return Ok(Some((start, token)));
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
        let word = String::from_utf8_lossy(&bytes).into_owned();
        Ok(if matches!(first, b'0'..=b'9' | b'#' | b':') {
            Form::Literal(word)
        } else {
            Form::Symbol(word.into())
        })
    }

    fn until(&mut self, end: u8, start: Position) -> Result<String> {
        let bytes = self.take_while(|byte| byte != end)?;
        match self.next_if(|_| true)? {
            Some(_) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            None => start.invalid(format!("this {} is never closed", char::from(end))),
        }
    }

    fn next_if(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        let byte = self.input.fill_buf()?.first().copied().filter(|&byte| wanted(byte));
        if let Some(byte) = byte {
            self.input.consume(1);
            self.cursor.advance(byte);
        }
        Ok(byte)
    }

    /// Hands the wanted bytes at the start of the buffer to `keep`. Says whether more may follow.
    fn scan(&mut self, wanted: impl Fn(u8) -> bool, keep: impl FnOnce(&[u8])) -> io::Result<bool> {
        let buffer = self.input.fill_buf()?;
        let length = buffer.iter().take_while(|&&byte| wanted(byte)).count();
        let goes_on = length > 0 && length == buffer.len();
        buffer[..length].iter().for_each(|&byte| self.cursor.advance(byte));
        keep(&buffer[..length]);
        self.input.consume(length);
        Ok(goes_on)
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<()> {
        while self.scan(&wanted, |_| {})? {}
        Ok(())
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Vec<u8>> {
        let (mut bytes, mut goes_on) = (Vec::new(), true);
        while goes_on {
            goes_on = self.scan(&wanted, |part| bytes.extend_from_slice(part))?;
            self.limit(self.kept + bytes.len(), MAX_BYTES, "bytes")?;
        }
        self.kept += bytes.len();
        Ok(bytes)
    }

    fn limit(&self, count: usize, limit: usize, unit: &str) -> Result<()> {
        if count <= limit {
            return Ok(());
        }
        Err(Error::TooLarge(
            self.cursor.position,
            format!("a command may have at most {limit} {unit}"),
        ))
    }
}

/// Refuses a command that has a symbol with bytes that are not UTF-8, at `garbled`. Two such symbols
/// could read as one, and give a false `unsat`. In `set-info` they are only a remark.
fn refuse_garbled(
    syntax: &Syntax,
    command: Expression,
    garbled: Option<Position>,
) -> Result<Expression> {
    let Some(position) = garbled else { return Ok(command) };
    match syntax.form(command) {
        Form::List(items) if syntax.word(items[0]) == "set-info" => Ok(command),
        _ => position.invalid("this symbol is not UTF-8; save the script as UTF-8"),
    }
}

impl Cursor {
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
