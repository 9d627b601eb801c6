//! The header and the blocks of a function.

use super::parser::Parser;
use super::syntax::debug_attachment;
use super::{Item, Lexer, Module, Node, NodeId, Operation, Token, Ty};

/// The first line of a function.
#[derive(Clone, Debug)]
pub struct Header<'a> {
    /// The type of its result.
    pub result: Ty,
    /// How that is written.
    pub result_text: &'a str,
    /// What is written between `define` or `declare` and the result's type.
    pub prefix: &'a str,
    /// Its fixed parameters.
    pub parameters: Vec<Parameter<'a>>,
    /// Whether it takes more.
    pub variadic: bool,
}

impl Header<'_> {
    /// What an entry block without a label is known by: the first number that no parameter has.
    pub fn implied_label(&self) -> String {
        self.parameters.iter().filter(|it| it.name.parse::<u32>().is_ok()).count().to_string()
    }
}

/// A parameter in a header.
#[derive(Clone, Debug)]
pub struct Parameter<'a> {
    /// Its type.
    pub ty: Ty,
    /// How that is written.
    pub type_text: &'a str,
    /// How its attributes are written.
    pub attribute_text: &'a str,
    /// Its name; empty in a declaration.
    pub name: &'a str,
    /// The type that it points to, if the function gets a copy of that.
    pub by_value: Option<Ty>,
    /// Whether it points to room for the result.
    pub holds_result: bool,
}

/// A label and its statements.
#[derive(Clone, Debug)]
pub struct BasicBlock<'a> {
    /// Its name; empty for a first block that has only an implied number.
    pub label: &'a str,
    /// Its statements, the terminator last.
    pub statements: Vec<Statement<'a>>,
}

/// An instruction or a debug record.
#[derive(Clone, Debug)]
pub struct Statement<'a> {
    /// Where it starts in the module, which identifies it.
    pub offset: usize,
    /// How it is written.
    pub text: &'a str,
    /// The name of its result.
    pub result: Option<&'a str>,
    /// What it does.
    pub operation: Operation<'a>,
    /// Its debug location.
    pub location: Option<NodeId>,
}

impl<'a> Statement<'a> {
    /// The labels that it can go to.
    pub fn labels(&self) -> Vec<&'a str> {
        let mut lexer = Lexer::new(self.text);
        let mut labels = Vec::new();
        while lexer.any(|token| token == Token::Word("label")) {
            if let Token::Local(label) = lexer.token() {
                labels.push(label);
            }
        }
        labels
    }

    /// The symbol that it calls.
    pub fn callee(&self) -> Option<&'a str> {
        if let Operation::Call(call) = &self.operation { call.symbol() } else { None }
    }

    /// The local names in it other than its result: values, labels and types.
    pub fn locals(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        Lexer::new(self.code()).filter_map(|token| match token {
            Token::Local(name) => Some(name),
            _ => None,
        })
    }

    /// How it is written, without the name of its result.
    pub fn code(&self) -> &'a str {
        let assigned = self.text.split_once(" = ").filter(|_| self.result.is_some());
        assigned.map_or(self.text, |(_, code)| code)
    }
}

impl Module {
    /// The header of a function; `None` if it is not understood.
    pub fn header(&self, item: &Item) -> Option<Header<'_>> {
        let line = self.item_text(item).lines().next()?;
        let mut parser = Parser::new(self, line);
        parser.word()?;
        // flang and rustc attach metadata to a declaration before its type.
        while matches!(parser.lexer.peek(), Token::Metadata(_)) {
            parser.lexer.token();
        }
        let start = parser.lexer.offset();
        parser.flags("");
        let prefix = parser.lexer.since(start);
        let (result, result_text) = parser.written_type()?;
        parser.lexer.token();
        parser.expect('(')?;
        let listed = parser.list(')', |parser| {
            if parser.keyword("...") { Some(None) } else { parser.parameter().map(Some) }
        })?;
        let variadic = listed.last().is_some_and(Option::is_none);
        let parameters = listed.into_iter().flatten().collect();
        Some(Header { result, result_text, prefix, parameters, variadic })
    }

    /// Whether a function has one of these attributes.
    pub fn has_attribute(&self, item: &Item, wanted: &[&str]) -> bool {
        let header = self.item_text(item).lines().next().unwrap_or_default();
        let number =
            header.rsplit_once(" #").and_then(|(_, after)| after.split_whitespace().next());
        let group = number.and_then(|it| self.attribute_group(it));
        group.unwrap_or_default().split(' ').any(|word| wanted.contains(&word))
    }

    /// The debug information of a function.
    pub fn subprogram(&self, item: &Item) -> Option<Node<'_>> {
        self.node(debug_attachment(self.item_text(item).lines().next()?)?)
    }

    /// The blocks of a function, the entry first; none for a declaration.
    pub fn blocks(&self, item: &Item) -> Vec<BasicBlock<'_>> {
        let text = self.item_text(item);
        let mut blocks: Vec<BasicBlock<'_>> = Vec::new();
        let mut lines = text.split_inclusive('\n').peekable();
        let mut end = lines.next().map_or(0, str::len);
        while let Some(line) = lines.next() {
            let start = end;
            end += line.len();
            let mut lexer = Lexer::new(line);
            match lexer.token() {
                Token::End | Token::Sign('}') => continue,
                Token::Word(label) | Token::Text(label) if lexer.token() == Token::Sign(':') => {
                    blocks.push(BasicBlock { label, statements: Vec::new() });
                    continue;
                }
                _ => {}
            }
            while let Some(line) = lines.next_if(|line| continues_statement(line)) {
                end += line.len();
            }
            let statement = self.statement(item.range.start + start, text[start..end].trim());
            match blocks.last_mut() {
                Some(block) => block.statements.push(statement),
                None => blocks.push(BasicBlock { label: "", statements: vec![statement] }),
            }
        }
        blocks
    }

    fn statement<'a>(&'a self, offset: usize, text: &'a str) -> Statement<'a> {
        let mut parser = Parser::new(self, text);
        let result = match parser.lexer.peek() {
            Token::Local(_) => parser.local().filter(|_| parser.sign('=')),
            _ => None,
        };
        let operation = match parser.lexer.token() {
            Token::Hash("dbg_declare") => parser.declare_record().unwrap_or(Operation::Nothing),
            Token::Hash(_) => Operation::Nothing,
            Token::Word(opcode) => parser.operation(opcode).unwrap_or(Operation::Unknown(opcode)),
            _ => Operation::Unknown("statement"),
        };
        Statement { offset, text, result, operation, location: debug_attachment(text) }
    }
}

impl<'a> Parser<'a> {
    fn parameter(&mut self) -> Option<Parameter<'a>> {
        let (ty, type_text) = self.written_type()?;
        let start = self.lexer.offset();
        let attributes = self.attributes();
        let attribute_text = self.lexer.since(start);
        let name = if matches!(self.lexer.peek(), Token::Local(_)) { self.local()? } else { "" };
        let (by_value, holds_result) = (attributes.by_value, attributes.holds_result);
        Some(Parameter { ty, type_text, attribute_text, name, by_value, holds_result })
    }
}

/// The cases of a switch, and the clauses of an invoke or a landing pad, have lines of their own.
fn continues_statement(line: &str) -> bool {
    line.starts_with("  ]") || line.starts_with("    ") && !line.trim_start().starts_with('#')
}
