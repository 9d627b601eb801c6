//! What all parts of the parser share, and the grammar of types.

use std::sync::Arc;

use floatproof_float::Format;

use super::{Lexer, Module, Token, Ty};

/// Types and constants that nest deeper than this are not understood.
const MAX_NESTING: u32 = 100;

/// A reader of one piece of a module. Its methods give `None` for what they do not understand.
pub(super) struct Parser<'a> {
    pub module: &'a Module,
    pub lexer: Lexer<'a>,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub fn new(module: &'a Module, text: &'a str) -> Self {
        Self { module, lexer: Lexer::new(text), depth: 0 }
    }

    pub fn sign(&mut self, sign: char) -> bool {
        self.lexer.accept(Token::Sign(sign))
    }

    pub fn keyword(&mut self, word: &str) -> bool {
        self.lexer.accept(Token::Word(word))
    }

    pub fn expect(&mut self, sign: char) -> Option<()> {
        self.sign(sign).then_some(())
    }

    pub fn word(&mut self) -> Option<&'a str> {
        if let Token::Word(word) = self.lexer.token() { Some(word) } else { None }
    }

    pub fn local(&mut self) -> Option<&'a str> {
        if let Token::Local(name) = self.lexer.token() { Some(name) } else { None }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth <= MAX_NESTING { parse(self) } else { None };
        self.depth -= 1;
        result
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.sign(close) {
            if !items.is_empty() {
                self.expect(',')?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Takes a keyword with its arguments in brackets, if it has any.
    pub fn skip_attribute(&mut self) {
        self.lexer.token();
        if self.lexer.peek() == Token::Sign('(') {
            self.lexer.skip_group();
        }
    }

    /// Takes the keywords before a type, and tells whether `wanted` is among them.
    pub fn flags(&mut self, wanted: &str) -> bool {
        let mut found = false;
        while let Token::Word(word) = self.lexer.peek()
            && simple_type(word).is_none()
        {
            found |= word == wanted;
            self.skip_attribute();
        }
        found
    }

    /// A type. For a function type, this is the type of its result.
    pub fn ty(&mut self) -> Option<Ty> {
        let start = self.lexer.token();
        // The target of a typed pointer is not resolved, since it may be the type being defined.
        let mut ty = match start {
            Token::Local(_) => None,
            _ => Some(self.nested(|parser| parser.unnamed_type(start, ""))?),
        };
        loop {
            match self.lexer.peek() {
                Token::Sign('*') => ty = Some(Ty::Pointer),
                Token::Sign('(') => {}
                Token::Word("addrspace") => drop(self.lexer.token()),
                _ => break,
            }
            self.lexer.skip_group();
        }
        match start {
            Token::Local(name) if ty.is_none() => Some(self.named_type(name)),
            _ => ty,
        }
    }

    fn named_type(&mut self, name: &str) -> Ty {
        let Some((text, known)) = self.module.named_type(name) else { return Ty::Unknown };
        if let Some(ty) = known.get() {
            return ty.clone();
        }
        let mut parser = Self { depth: self.depth, ..Self::new(self.module, text) };
        let start = parser.lexer.token();
        let ty = parser.nested(|parser| parser.unnamed_type(start, name));
        known.get_or_init(|| ty.unwrap_or(Ty::Unknown)).clone()
    }

    fn unnamed_type(&mut self, start: Token<'a>, name: &str) -> Option<Ty> {
        match start {
            Token::Word(word) => simple_type(word),
            Token::Sign('{') => self.record(name, false),
            Token::Sign('<') if self.sign('{') => {
                self.record(name, true).filter(|_| self.sign('>'))
            }
            Token::Sign(open @ ('[' | '<')) => {
                let count = self.word()?.parse().ok()?;
                self.keyword("x").then_some(())?;
                let element = Arc::new(self.ty()?);
                self.lexer.token();
                Some(match *element {
                    Ty::Unknown => Ty::Unknown,
                    _ if open == '[' => Ty::Array(count, element),
                    _ => Ty::Vector(count, element),
                })
            }
            _ => None,
        }
    }

    fn record(&mut self, name: &str, packed: bool) -> Option<Ty> {
        let fields = self.list('}', Self::ty)?;
        // A field of unknown size would put those after it at wrong offsets.
        if fields.iter().any(|field| matches!(field, Ty::Unknown)) {
            return Some(Ty::Unknown);
        }
        Some(self.module.layout.record(name, fields, packed))
    }
}

fn simple_type(word: &str) -> Option<Ty> {
    Some(match word {
        "ptr" => Ty::Pointer,
        "double" => Ty::Float(Format::BINARY64),
        "float" => Ty::Float(Format::BINARY32),
        "void" => Ty::Void,
        "metadata" => Ty::Metadata,
        "x86_fp80" => Ty::Float(Format::X87),
        "half" => Ty::Float(Format::BINARY16),
        "fp128" => Ty::Float(Format::BINARY128),
        "bfloat" | "ppc_fp128" | "x86_mmx" | "x86_amx" | "token" | "label" | "opaque" => {
            Ty::Unknown
        }
        _ => Ty::Int(word.strip_prefix('i')?.parse().ok()?),
    })
}
