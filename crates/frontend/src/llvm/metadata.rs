//! Debug information, read field by field on demand.

use super::{Lexer, Module, NodeId, Token, unescape};

/// A metadata node, such as `!DILocation(line: 3, scope: !7)` or `!{!1, null}`.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// Its number.
    pub id: NodeId,
    /// Its class, such as `DILocation`; empty for a list.
    pub class: &'a str,
    pub(super) module: &'a Module,
    /// Just past the opening bracket.
    pub(super) fields: Lexer<'a>,
}

impl Module {
    /// The metadata node with this number.
    pub fn node(&self, id: NodeId) -> Option<Node<'_>> {
        let mut fields = Lexer::new(self.node_text(id)?);
        fields.accept(Token::Word("distinct"));
        let Token::Metadata(class) = fields.token() else { return None };
        fields.token();
        Some(Node { id, class, module: self, fields })
    }

    /// The files that its debug information names, in no order.
    pub(crate) fn files(&self) -> impl Iterator<Item = Node<'_>> {
        self.all_of("DIFile")
    }

    /// The nodes whose text begins so, in no order.
    pub(crate) fn all_of(&self, start: &str) -> impl Iterator<Item = Node<'_>> {
        self.nodes_of(start).filter_map(|id| self.node(id))
    }
}

impl<'a> Node<'a> {
    /// A reader that stands before the value of a field.
    fn field(&self, key: &str) -> Option<Lexer<'a>> {
        let mut lexer = self.fields;
        while lexer.any(|token| token == Token::Word(key)) {
            if lexer.accept(Token::Sign(':')) {
                return Some(lexer);
            }
        }
        None
    }

    /// Whether it describes a file that has been found to be a library's.
    pub(crate) fn is_library_file(&self) -> bool {
        self.module.library_files.contains(&self.id)
    }

    /// A field that holds a keyword or a number; empty if there is none.
    pub fn word(&self, key: &str) -> &'a str {
        match self.field(key).map(|lexer| lexer.peek()) {
            Some(Token::Word(word)) => word,
            _ => "",
        }
    }

    /// A field that holds a number.
    pub fn number<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.word(key).parse().ok()
    }

    /// A field that holds a number after its type, as in `i8 1`.
    pub fn typed_number(&self, key: &str) -> Option<i128> {
        match self.field(key)?.nth(1)? {
            Token::Word(word) => word.parse().ok(),
            _ => None,
        }
    }

    /// Whether any field holds this keyword.
    pub fn has_flag(&self, flag: &str) -> bool {
        { self.fields }.any(|token| token == Token::Word(flag))
    }

    /// A field that holds a string; empty if there is none.
    pub fn bytes(&self, key: &str) -> Vec<u8> {
        match self.field(key).map(|lexer| lexer.peek()) {
            Some(Token::Text(text)) => unescape(text),
            _ => Vec::new(),
        }
    }

    /// The field `name`; empty if there is none.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.bytes("name")).into_owned()
    }

    /// A field that refers to another node.
    pub fn link(&self, key: &str) -> Option<Node<'a>> {
        self.module.node(NodeId::of(self.field(key)?.token())?)
    }

    /// The members of the list that a field refers to; `None` stands for `null`.
    pub fn list(&self, key: &str) -> Vec<Option<Node<'a>>> {
        let members = self.link(key).into_iter().flat_map(|list| list.fields);
        members
            .filter(|token| !matches!(token, Token::Sign(_)))
            .map(|token| self.module.node(NodeId::of(token)?))
            .collect()
    }
}
