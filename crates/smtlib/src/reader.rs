//! Reads one command at a time, and never waits for a byte beyond its closing parenthesis.

use std::io::{self, BufRead};

use crate::error::{Position, Result};
use crate::syntax::{Expression, Form, Syntax};

pub(crate) struct Reader<R> {
    input: R,
    position: Position,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Reader<R> {
        Reader { input, position: Position { line: 1, column: 1 } }
    }

    /// The next whole expression; `None` at the end of the input.
    pub fn read(&mut self, syntax: &mut Syntax) -> Result<Option<Expression>> {
        let mut open: Vec<(Position, Vec<Expression>)> = Vec::new();
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace())?;
            let start = self.position;
            let Some(first) = self.next_byte()? else {
                return open.first().map_or(Ok(None), |(start, _)| {
                    start.invalid("this parenthesis is never closed")
                });
            };
            let expression = match first {
                b';' => {
                    self.take_while(|byte| byte != b'\n')?;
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
            while self.input.fill_buf()?.first() == Some(&b'"') {
                self.next_byte()?;
                content = content + "\"" + &self.until(b'"', start)?;
            }
            return Ok(Form::Text(content));
        }
        let mut bytes =
            self.take_while(|byte| !byte.is_ascii_whitespace() && !b"()|\";".contains(&byte))?;
        bytes.insert(0, first);
        let word = String::from_utf8_lossy(&bytes);
        Ok(if matches!(first, b'0'..=b'9' | b'#' | b':') {
            Form::Literal(word.into())
        } else {
            Form::Symbol(word.into())
        })
    }

    fn until(&mut self, end: u8, start: Position) -> Result<String> {
        let bytes = self.take_while(|byte| byte != end)?;
        match self.next_byte()? {
            Some(_) => Ok(String::from_utf8_lossy(&bytes).into()),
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

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.input.fill_buf()?.first().is_some_and(|&byte| wanted(byte)) {
            bytes.extend(self.next_byte()?);
        }
        Ok(bytes)
    }

    fn advance(&mut self, byte: u8) {
        let continues_character = byte & 0xc0 == 0x80;
        if byte == b'\n' {
            self.position = Position { line: self.position.line + 1, column: 1 };
        } else if !continues_character {
            self.position.column += 1;
        }
    }
}
