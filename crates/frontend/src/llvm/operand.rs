//! Operands: names, literals and constant expressions.

use floatproof_float::{Float, Format, Rounding};

use super::parser::Parser;
use super::{Operand, Term, Token, Ty, unescape};

/// The attributes of a parameter or an argument that change its meaning.
#[derive(Default)]
pub(super) struct Attributes {
    pub by_value: Option<Ty>,
    pub holds_result: bool,
}

impl<'a> Parser<'a> {
    /// A type and how it is written.
    pub fn written_type(&mut self) -> Option<(Ty, &'a str)> {
        let start = self.lexer.skip_space();
        Some((self.ty()?, self.lexer.since(start)))
    }

    pub fn operand(&mut self) -> Option<Operand<'a>> {
        let (ty, type_text) = self.written_type()?;
        self.attributes();
        self.operand_of(ty, type_text)
    }

    /// An operand whose type is not written before it.
    pub fn operand_of(&mut self, ty: Ty, type_text: &'a str) -> Option<Operand<'a>> {
        let start = self.lexer.skip_space();
        let term = match ty {
            Ty::Metadata => self.metadata_term(),
            _ => self.nested(|parser| parser.term(&ty))?,
        };
        Some(Operand { ty, term, type_text, text: self.lexer.since(start) })
    }

    pub fn attributes(&mut self) -> Attributes {
        let mut attributes = Attributes::default();
        while let Token::Word(word) = self.lexer.peek()
            && !starts_term(word)
            && !self.at_metadata_operand()
        {
            let mut arguments = self.lexer;
            self.skip_attribute();
            match word {
                "align" => drop(self.lexer.token()),
                "sret" => attributes.holds_result = true,
                "byval" => {
                    arguments.nth(1);
                    std::mem::swap(&mut self.lexer, &mut arguments);
                    attributes.by_value = self.ty();
                    self.lexer = arguments;
                }
                _ => {}
            }
        }
        attributes
    }

    fn at_metadata_operand(&self) -> bool {
        self.lexer.since(self.lexer.offset().saturating_sub("metadata".len())) == "metadata"
    }

    /// The value that a metadata operand wraps, as in `metadata ptr %x`.
    pub fn metadata_term(&mut self) -> Term<'a> {
        let start = self.lexer;
        if let Some(operand) = self.nested(Self::operand) {
            return operand.term;
        }
        self.lexer = start;
        while !matches!(self.lexer.peek(), Token::Sign(',' | ')') | Token::End) {
            self.lexer.skip_group();
        }
        Term::Unknown
    }

    fn term(&mut self, ty: &Ty) -> Option<Term<'a>> {
        Some(match self.lexer.token() {
            Token::Local(name) => Term::Local(name),
            Token::Global(name) => Term::Global(name),
            Token::Sign('[') => Term::Aggregate(self.list(']', Self::operand)?),
            Token::Sign('{') => Term::Aggregate(self.list('}', Self::operand)?),
            Token::Sign('<') if self.sign('{') => {
                Term::Aggregate(self.list('}', Self::operand).filter(|_| self.sign('>'))?)
            }
            Token::Sign('<') => Term::Aggregate(self.list('>', Self::operand)?),
            Token::Word(word) => self.keyword_term(word, ty)?,
            _ => return None,
        })
    }

    fn keyword_term(&mut self, word: &'a str, ty: &Ty) -> Option<Term<'a>> {
        Some(match (word, ty) {
            ("true", _) => Term::Int(-1),
            ("false", _) => Term::Int(0),
            ("null" | "zeroinitializer", _) => Term::Zero,
            ("undef" | "poison", _) => Term::Undefined,
            ("c", _) => Term::Bytes(unescape(self.text()?)),
            ("asm", _) => {
                self.flags("");
                Term::Assembly(self.text()?, self.expect(',').and_then(|()| self.text())?)
            }
            ("dso_local_equivalent" | "no_cfi", _) => return self.nested(|parser| parser.term(ty)),
            ("splat", _) => {
                self.expect('(')?;
                Term::Splat(Box::new(self.operand().filter(|_| self.sign(')'))?))
            }
            ("nan" | "snan" | "+nan" | "-nan" | "+snan" | "-snan", &Ty::Float(format)) => {
                self.nan_with_payload(word, format)?
            }
            (_, &Ty::Float(format)) if is_literal(word) => Term::Float(float(word, format)?),
            _ if is_literal(word) => word.parse().map_or(Term::Unknown, Term::Int),
            _ => self.expression(word),
        })
    }

    fn nan_with_payload(&mut self, word: &str, format: Format) -> Option<Term<'a>> {
        self.expect('(')?;
        let payload = u128::from_str_radix(self.word()?.strip_prefix("0x")?, 16).ok()?;
        self.expect(')')?;
        let base =
            if word.ends_with("snan") { format.infinity_bits() } else { Float::nan(format).bits() };
        Some(Term::Float(Float::from_bits(format, base | payload).with_sign(word.starts_with('-'))))
    }

    fn expression(&mut self, opcode: &'a str) -> Term<'a> {
        while let Token::Word(flag) = self.lexer.peek() {
            self.lexer.token();
            if flag == "inrange" {
                self.lexer.skip_group();
            }
        }
        let mut end = self.lexer;
        self.lexer.token();
        match self.computation(opcode).filter(|_| self.sign(')')) {
            Some(operation) => Term::Expression(Box::new(operation)),
            None => {
                end.skip_group();
                self.lexer = end;
                Term::Unknown
            }
        }
    }

    fn text(&mut self) -> Option<&'a str> {
        if let Token::Text(text) = self.lexer.token() { Some(text) } else { None }
    }
}

fn is_literal(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '+'))
        || word.starts_with("f0x")
}

fn starts_term(word: &str) -> bool {
    const WORDS: &str = "true false null zeroinitializer undef poison none c asm splat nan snan \
        getelementptr bitcast ptrtoint ptrtoaddr inttoptr addrspacecast trunc zext sext add sub \
        mul shl lshr ashr and or xor sdiv udiv icmp select blockaddress dso_local_equivalent no_cfi";
    is_literal(word) || word != "noundef" && WORDS.split(' ').any(|known| known == word)
}

fn float(word: &str, format: Format) -> Option<Float> {
    let hex = |digits: &str| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = ["f0x", "0xK", "0xH"].iter().find_map(|start| word.strip_prefix(start)) {
        return Some(Float::from_memory(format, hex(digits)?));
    }
    if let Some(digits) = word.strip_prefix("0xL") {
        return Some(Float::from_bits(format, hex(digits)?.rotate_left(64)));
    }
    if let Some(digits) = word.strip_prefix("0x").filter(|digits| !digits.contains('p')) {
        return Some(from_double_bits(hex(digits)?, format));
    }
    match word {
        "+qnan" | "-qnan" => Some(Float::nan(format).with_sign(word == "-qnan")),
        "+inf" | "-inf" => Some(Float::infinity(format, word == "-inf")),
        _ => Float::parse(format, word, Rounding::NearestEven).ok().map(|(value, _)| value),
    }
}

/// Narrow values are written as the double of the same value, or with the same NaN payload.
fn from_double_bits(bits: u128, format: Format) -> Float {
    let double = Float::from_bits(Format::BINARY64, bits);
    match Format::BINARY64.precision().checked_sub(format.precision()) {
        Some(dropped) if double.is_nan() => {
            let payload = double.magnitude() >> dropped & ((1 << format.fraction_bits()) - 1);
            Float::from_bits(format, format.infinity_bits() | payload)
                .with_sign(double.is_negative())
        }
        _ => double.convert(format, Rounding::NearestEven).0,
    }
}
