//! The index of a module's text.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::function::debug_attachment;
use super::parser::Parser;
use super::{Layout, Lexer, Node, NodeId, Operand, Token, Ty};

/// A chain of aliases that is longer than this is taken to be a loop.
const MAX_ALIASES: usize = 16;

/// One translation unit.
#[derive(Debug)]
pub struct Module {
    /// The compiler's name for the target.
    pub triple: String,
    /// The target's `datalayout` string.
    pub layout_text: String,
    /// What that says.
    pub layout: Layout,
    /// Its functions, variables and aliases, in order.
    pub items: Vec<Item>,
    text: String,
    by_name: FxHashMap<String, usize>,
    types: FxHashMap<String, (Range<usize>, OnceLock<Ty>)>,
    nodes: FxHashMap<NodeId, Range<usize>>,
    alias_targets: OnceLock<FxHashSet<String>>,
}

/// Something with a global name.
#[derive(Clone, Debug)]
pub struct Item {
    /// Its name, with escapes.
    pub name: String,
    /// What it is.
    pub kind: ItemKind,
    /// Who can see it.
    pub linkage: Linkage,
    pub(super) range: Range<usize>,
}

/// What an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// A function.
    Function,
    /// A variable or a constant.
    Variable,
    /// Another name for an item.
    Alias,
}

/// How an item takes part in linking. Of the visible definitions of a name, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    /// It is defined elsewhere.
    Declared,
    /// Only its own module can see it.
    Internal,
    /// A copy of an inline function or a template.
    Shared,
    /// A definition that gives way to a strong one.
    Weak,
    /// An ordinary external definition.
    Strong,
}

/// The definition or declaration of a variable or an alias.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    /// Its type.
    pub ty: Ty,
    /// How that is written.
    pub type_text: &'a str,
    /// Whether it is read-only.
    pub constant: bool,
    /// Its initial value, or the target of an alias; `None` also if that is not understood.
    pub initial: Option<Operand<'a>>,
    /// Its debug information.
    pub debug: Option<NodeId>,
}

impl Module {
    /// Indexes a module's text.
    pub fn new(text: String) -> Self {
        let mut module = Self {
            triple: String::new(),
            layout_text: String::new(),
            layout: Layout::parse(""),
            items: Vec::new(),
            text: String::new(),
            by_name: FxHashMap::default(),
            types: FxHashMap::default(),
            nodes: FxHashMap::default(),
            alias_targets: OnceLock::new(),
        };
        let mut start = 0;
        while start < text.len() {
            let rest = &text[start..];
            let terminator = if rest.starts_with("define ") { "\n}" } else { "\n" };
            let length = rest.find(terminator).map_or(rest.len(), |at| at + terminator.len());
            module.index(&rest[..length], start..start + length);
            start += length;
        }
        Self { layout: Layout::parse(&module.layout_text), text, ..module }
    }

    fn index(&mut self, entry: &str, range: Range<usize>) {
        let mut lexer = Lexer::new(entry);
        match (lexer.token(), lexer.token()) {
            (first @ Token::Metadata(_), Token::Sign('=')) => {
                let body = range.start + lexer.offset()..range.end;
                self.nodes.extend(NodeId::of(first).map(|id| (id, body)));
            }
            (Token::Local(name), Token::Sign('=')) if lexer.accept(Token::Word("type")) => {
                let body = range.start + lexer.offset()..range.end;
                self.types.insert(name.to_owned(), (body, OnceLock::new()));
            }
            (Token::Global(name), Token::Sign('=')) => {
                let is_keyword = |word: &str| matches!(word, "global" | "constant" | "alias");
                let kind = match { lexer }.find(|t| matches!(t, Token::Word(w) if is_keyword(w))) {
                    Some(Token::Word("alias")) => ItemKind::Alias,
                    Some(_) => ItemKind::Variable,
                    None => return,
                };
                self.add(Item { name: name.into(), kind, linkage: linkage(lexer.token()), range });
            }
            (Token::Word(keyword @ ("define" | "declare")), second) => {
                let linkage = if keyword == "define" { linkage(second) } else { Linkage::Declared };
                if let Some(Token::Global(name)) = lexer.find(|t| matches!(t, Token::Global(_))) {
                    self.add(Item { name: name.into(), kind: ItemKind::Function, linkage, range });
                }
            }
            (Token::Word("target"), Token::Word(key)) => match (key, lexer.nth(1)) {
                ("triple", Some(Token::Text(text))) => self.triple = text.to_owned(),
                ("datalayout", Some(Token::Text(text))) => self.layout_text = text.to_owned(),
                _ => {}
            },
            _ => {}
        }
    }

    fn add(&mut self, item: Item) {
        self.by_name.insert(item.name.clone(), self.items.len());
        self.items.push(item);
    }

    /// All of its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The item with this name.
    pub fn item(&self, name: &str) -> Option<&Item> {
        self.by_name.get(name).map(|&index| &self.items[index])
    }

    /// How one of its items is written.
    pub fn item_text(&self, item: &Item) -> &str {
        &self.text[item.range.clone()]
    }

    /// Reads a variable or an alias; `None` if its type is not understood.
    pub fn variable(&self, item: &Item) -> Option<Variable<'_>> {
        let text = self.item_text(item);
        let mut parser = Parser::new(self, text);
        parser.lexer.nth(1);
        let constant = parser.flags("constant");
        let (ty, type_text) = parser.written_type()?;
        let initial = match (item.kind, item.linkage) {
            (_, Linkage::Declared) => None,
            (ItemKind::Alias, _) => parser.expect(',').and_then(|()| parser.alias_target()),
            _ => parser.operand_of(ty.clone(), type_text),
        };
        Some(Variable { ty, type_text, constant, initial, debug: debug_attachment(text) })
    }

    /// The item that an alias finally names, or any other item itself.
    pub fn behind_aliases<'m>(&'m self, mut item: &'m Item) -> Option<&'m Item> {
        for _ in 0..MAX_ALIASES {
            if item.kind != ItemKind::Alias {
                return Some(item);
            }
            item = self.item(self.variable(item)?.initial?.term.symbol()?)?;
        }
        None
    }

    /// Whether other modules can name an item by an alias.
    pub fn has_external_alias(&self, item: &Item) -> bool {
        let targets = self.alias_targets.get_or_init(|| {
            let aliases = self.items.iter().filter(|it| it.kind == ItemKind::Alias);
            let external = aliases.filter(|it| it.linkage >= Linkage::Weak);
            external.filter_map(|it| Some(self.behind_aliases(it)?.name.clone())).collect()
        });
        targets.contains(&item.name)
    }

    /// What follows `type` in the definition of a named type.
    pub fn type_definition(&self, name: &str) -> Option<&str> {
        self.named_type(name).map(|(text, _)| text)
    }

    pub(super) fn named_type(&self, name: &str) -> Option<(&str, &OnceLock<Ty>)> {
        self.types.get(name).map(|(range, ty)| (&self.text[range.clone()], ty))
    }

    /// The metadata node with this number.
    pub fn node(&self, id: NodeId) -> Option<Node<'_>> {
        let mut fields = Lexer::new(&self.text[self.nodes.get(&id)?.clone()]);
        fields.accept(Token::Word("distinct"));
        let Token::Metadata(class) = fields.token() else { return None };
        fields.token();
        Some(Node { id, class, module: self, fields })
    }
}

impl<'a> Parser<'a> {
    /// A cast that is an alias's target has no type before it.
    fn alias_target(&mut self) -> Option<Operand<'a>> {
        match self.lexer.peek() {
            Token::Word("bitcast" | "getelementptr") => self.operand_of(Ty::Pointer, ""),
            _ => self.operand(),
        }
    }
}

fn linkage(keyword: Token<'_>) -> Linkage {
    match keyword {
        Token::Word("external" | "extern_weak") => Linkage::Declared,
        Token::Word("internal" | "private" | "appending") => Linkage::Internal,
        Token::Word("linkonce" | "linkonce_odr" | "available_externally") => Linkage::Shared,
        Token::Word("weak" | "weak_odr" | "common") => Linkage::Weak,
        _ => Linkage::Strong,
    }
}
