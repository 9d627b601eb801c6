//! Copying pieces of a unit's text under the module's names.

use floatproof_float::{Float, Format};
use floatproof_frontend::Symbol;
use floatproof_frontend::llvm::{Lexer, Operand, Token};
use floatproof_program::{Type, UnitId};

use super::{Writer, put};

/// Keywords that only promise something to the optimiser. Older versions lack some of them.
fn is_hint(word: &str) -> bool {
    matches!(word, "nsw" | "nuw" | "nusw" | "exact" | "disjoint" | "nneg" | "samesign")
        || matches!(word, "inbounds" | "inrange" | "dso_local_equivalent" | "no_cfi")
        || matches!(
            word,
            "fast" | "nnan" | "ninf" | "nsz" | "arcp" | "contract" | "afn" | "reassoc"
        )
}

pub(super) fn local(unit: UnitId, name: &str) -> String {
    format!("%\"{}.{name}\"", unit.0)
}

pub(super) fn symbol_name(symbol: Symbol) -> String {
    match symbol {
        Symbol::Function(id) => format!("@f.{}", id.0),
        Symbol::Global(id) => format!("@g.{}", id.0),
    }
}

pub(super) fn type_name(ty: Type) -> String {
    match ty {
        Type::Int(width) => format!("i{width}"),
        Type::Float(Format::BINARY16) => "half".to_owned(),
        Type::Float(Format::BINARY32) => "float".to_owned(),
        Type::Float(Format::BINARY64) => "double".to_owned(),
        Type::Float(Format::X87) => "x86_fp80".to_owned(),
        Type::Float(_) => "fp128".to_owned(),
        Type::Pointer => "ptr".to_owned(),
    }
}

/// The integer type that holds a float's bits.
pub(super) fn bits_type(format: Format) -> String {
    format!("i{}", Type::Float(format).bytes(0) * 8)
}

/// A constant, in the one form that serves every format.
pub(super) fn float_text(value: Float) -> String {
    let (bits, ty) = (bits_type(value.format()), type_name(Type::Float(value.format())));
    format!("bitcast ({bits} {} to {ty})", value.to_memory())
}

impl<'p> Writer<'p> {
    /// A type, a value or an instruction, up to its metadata. An address that the program never
    /// takes becomes null.
    pub fn copy(&mut self, unit: UnitId, text: &'p str) -> String {
        let (mut lexer, mut out) = (Lexer::new(text), String::with_capacity(text.len()));
        loop {
            let (end, start) = (lexer.offset(), lexer.skip_space());
            if start > end {
                out.push(' ');
            }
            match lexer.token() {
                Token::End => return out,
                Token::Sign(',') if matches!(lexer.peek(), Token::Metadata(_)) => return out,
                Token::Word("inrange") if lexer.peek() == Token::Sign('(') => lexer.skip_group(),
                Token::Word(word) if is_hint(word) => {}
                Token::Word("ptrtoaddr") => out.push_str("ptrtoint"),
                Token::Local(name) => {
                    self.define_type(unit, name);
                    out.push_str(&local(unit, name));
                }
                Token::Global(name) => match self.symbol(unit, name) {
                    Some(symbol) => out.push_str(&symbol_name(symbol)),
                    None => out.push_str("null"),
                },
                _ => out.push_str(lexer.since(start)),
            }
        }
    }

    pub fn symbol(&self, unit: UnitId, name: &str) -> Option<Symbol> {
        self.project.listing.links.symbols.get(&(unit, name.to_owned())).copied()
    }

    /// An operand with its type.
    pub fn typed(&mut self, unit: UnitId, operand: &Operand<'p>) -> String {
        format!("{} {}", self.copy(unit, operand.type_text), self.copy(unit, operand.text))
    }

    /// The attributes of a parameter or a result that bear on how it is passed.
    pub fn passing(&mut self, unit: UnitId, attributes: &'p str) -> String {
        let (mut lexer, mut out) = (Lexer::new(attributes), String::new());
        loop {
            let (start, token) = (lexer.skip_space(), lexer.token());
            if lexer.peek() == Token::Sign('(') || token == Token::Word("align") {
                lexer.skip_group();
            }
            match token {
                Token::End => return out,
                Token::Word("signext" | "zeroext" | "inreg" | "byval" | "sret" | "align") => {
                    out = format!("{out} {}", self.copy(unit, lexer.since(start)));
                }
                _ => {}
            }
        }
    }

    /// Copies the definition of the type with this name, if there is one, and of those it names.
    fn define_type(&mut self, unit: UnitId, name: &'p str) {
        let module = self.module(unit);
        let (mut pending, mut found) = (vec![name], Vec::new());
        while let Some(name) = pending.pop() {
            if let Some(text) = module.type_definition(name)
                && self.defined_types.insert((unit, name))
            {
                found.push((name, text));
                pending.extend(Lexer::new(text).filter_map(|token| match token {
                    Token::Local(name) => Some(name),
                    _ => None,
                }));
            }
        }
        for (name, text) in found {
            put!(self.types, "{} = type {}", local(unit, name), self.copy(unit, text));
        }
    }
}
