//! The tokens of LLVM's text.

/// One token. Names and strings keep their escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token<'a> {
    /// A keyword or a number.
    Word(&'a str),
    /// `%name`
    Local(&'a str),
    /// `@name`
    Global(&'a str),
    /// `!name`; the name is empty before `{` and a string.
    Metadata(&'a str),
    /// `#name`: an attribute group or a debug record.
    Hash(&'a str),
    /// `$name`
    Comdat(&'a str),
    /// `"text"`
    Text(&'a str),
    /// Any other character.
    Sign(char),
    /// The end of the text.
    End,
}

/// A position in a text, from which tokens are read.
#[derive(Clone, Copy, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The offset just past the last token.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// Passes spaces and comments, and returns the offset of the next token.
    pub fn skip_space(&mut self) -> usize {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            let rest = &self.text[self.at..];
            if let Some(comment) = rest.strip_prefix("/*") {
                self.at += comment.find("*/").map_or(rest.len(), |length| length + "/**/".len());
            } else if rest.starts_with(';') {
                self.take_while(|byte| byte != b'\n');
            } else {
                return self.at;
            }
        }
    }

    /// The text from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The next token, without taking it.
    pub fn peek(&self) -> Token<'a> {
        { *self }.token()
    }

    /// Takes the next token.
    pub fn token(&mut self) -> Token<'a> {
        self.skip_space();
        let Some(first) = self.text[self.at..].chars().next() else { return Token::End };
        if first == '"' {
            return Token::Text(self.name());
        }
        if first != '$' && u8::try_from(first).is_ok_and(is_word_byte) {
            return Token::Word(self.take_while(is_word_byte));
        }
        self.at += first.len_utf8();
        match first {
            '%' => Token::Local(self.name()),
            '@' => Token::Global(self.name()),
            '$' => Token::Comdat(self.name()),
            '!' => Token::Metadata(self.take_while(is_word_byte)),
            '#' => Token::Hash(self.take_while(is_word_byte)),
            _ => Token::Sign(first),
        }
    }

    /// Takes the next token if it is `wanted`.
    pub fn accept(&mut self, wanted: Token<'_>) -> bool {
        let mut ahead = *self;
        let found = ahead.token() == wanted;
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes one token, or all up to the matching bracket if it opens one.
    pub fn skip_group(&mut self) {
        let mut depth = 0_usize;
        loop {
            match self.token() {
                Token::Sign('(' | '[' | '{' | '<') => depth += 1,
                Token::Sign(')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
                Token::End => return,
                _ => {}
            }
            if depth == 0 {
                return;
            }
        }
    }

    /// The global names in the rest of the text.
    pub fn globals(self) -> impl Iterator<Item = &'a str> {
        self.filter_map(|token| if let Token::Global(name) = token { Some(name) } else { None })
    }

    fn name(&mut self) -> &'a str {
        if self.text.as_bytes().get(self.at) != Some(&b'"') {
            return self.take_while(is_word_byte);
        }
        self.at += 1;
        let name = self.take_while(|byte| byte != b'"');
        self.at = self.text.len().min(self.at + 1);
        name
    }

    /// `wanted` must treat all bytes outside ASCII alike, so that no character is split.
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let length = rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;
    fn next(&mut self) -> Option<Token<'a>> {
        Some(self.token()).filter(|&token| token != Token::End)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'+' | b'$')
}

/// The bytes that a quoted string stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let code = || u8::from_str_radix(text.get(at + 1..at + 3)?, 16).ok();
        let (byte, length) = match byte {
            b'\\' => code().map_or((b'\\', 2), |code| (code, 3)),
            _ => (byte, 1),
        };
        bytes.push(byte);
        at += length;
    }
    bytes
}
