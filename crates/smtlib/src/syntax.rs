//! S-expressions, kept flat so that neither dropping nor printing them recurses.

use std::rc::Rc;

use crate::error::{Position, Result};

/// The most characters of an expression that a message quotes.
const EXCERPT: usize = 60;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expression(usize);

pub(crate) type Name = Rc<str>;

#[derive(Debug)]
pub(crate) enum Form {
    List(Vec<Expression>),
    /// Without its bars, if it had any.
    Symbol(Name),
    /// A keyword or a number.
    Literal(String),
    /// Without its quotes and escapes.
    Text(String),
}

#[derive(Default)]
pub(crate) struct Syntax {
    items: Vec<(Form, Position)>,
}

impl Syntax {
    pub fn push(&mut self, form: Form, position: Position) -> Expression {
        self.items.push((form, position));
        Expression(self.items.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    pub fn form(&self, expression: Expression) -> &Form {
        &self.items[expression.0].0
    }

    pub fn at(&self, expression: Expression) -> Position {
        self.items[expression.0].1
    }

    pub fn list(&self, expression: Expression) -> Result<&[Expression]> {
        match self.form(expression) {
            Form::List(items) => Ok(items),
            _ => self.expected("a list in parentheses", expression),
        }
    }

    pub fn symbol(&self, expression: Expression) -> Result<&Name> {
        match self.form(expression) {
            Form::Symbol(name) => Ok(name),
            _ => self.expected("a symbol", expression),
        }
    }

    /// The text of a symbol, keyword or number; empty for anything else.
    pub fn word(&self, expression: Expression) -> &str {
        match self.form(expression) {
            Form::Symbol(name) => name,
            Form::Literal(text) => text,
            Form::List(_) | Form::Text(_) => "",
        }
    }

    pub fn numeral(&self, expression: Expression) -> Result<u32> {
        match self.form(expression) {
            Form::Literal(text) if let Ok(number) = text.parse() => Ok(number),
            _ => self.expected("a numeral below 2^32", expression),
        }
    }

    /// A list of `(name something)`, as in `let` and in parameter lists.
    pub fn pairs(&self, expression: Expression) -> Result<Vec<(Name, Expression)>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let pair = |&item: &Expression| match *self.list(item)? {
            [name, _] if !seen.insert(self.symbol(name)?) => {
                self.at(name).invalid(format!("{} is bound twice", self.text(name)))
            }
            [name, value] => Ok((self.symbol(name)?.clone(), value)),
            _ => self.expected("a name and one item after it", item),
        };
        self.list(expression)?.iter().map(pair).collect()
    }

    pub fn expected<T>(&self, what: &str, found: Expression) -> Result<T> {
        self.at(found).invalid(format!("expected {what}, found {}", self.excerpt(found)))
    }

    /// The start of the expression's text, for a message.
    pub fn excerpt(&self, expression: Expression) -> String {
        let text = self.text(expression);
        match text.char_indices().nth(EXCERPT) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }

    pub fn text(&self, expression: Expression) -> String {
        let mut text = String::new();
        // `None` stands for a closing parenthesis.
        let mut stack = vec![Some(expression)];
        while let Some(next) = stack.pop() {
            if next.is_some() && !text.is_empty() && !text.ends_with('(') {
                text.push(' ');
            }
            match next.map(|expression| self.form(expression)) {
                None => text.push(')'),
                Some(Form::List(items)) => {
                    text.push('(');
                    stack.push(None);
                    stack.extend(items.iter().rev().copied().map(Some));
                }
                Some(Form::Symbol(name)) => text.push_str(&symbol_text(name)),
                Some(Form::Literal(literal)) => text.push_str(literal),
                Some(Form::Text(content)) => text.push_str(&string_text(content)),
            }
        }
        text
    }
}

/// A symbol as it must be written.
pub(crate) fn symbol_text(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "~!@$%^&*_-+=<>.?/".contains(c);
    if name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_plain) {
        name.to_owned()
    } else {
        format!("|{name}|")
    }
}

/// A string literal with this content.
pub(crate) fn string_text(content: &str) -> String {
    format!("\"{}\"", content.replace('"', "\"\""))
}
