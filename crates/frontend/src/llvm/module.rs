//! The index of a module's text.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Layout, Lexer, NodeId, Token, Ty};

/// The metadata in which floatproof lists the files that are a library's.
const LIBRARY_FILES: &str = "floatproof.library";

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
    attribute_groups: FxHashMap<String, Range<usize>>,
    nodes: FxHashMap<NodeId, Range<usize>>,
    /// The nodes of the files that are a library's.
    pub(super) library_files: FxHashSet<NodeId>,
    pub(super) alias_targets: OnceLock<FxHashSet<String>>,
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
    pub(crate) range: Range<usize>,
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
            attribute_groups: FxHashMap::default(),
            nodes: FxHashMap::default(),
            library_files: FxHashSet::default(),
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
            (Token::Metadata(LIBRARY_FILES), _) => {
                self.library_files.extend(lexer.filter_map(NodeId::of));
            }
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
            (Token::Word("attributes"), Token::Hash(number)) => {
                self.attribute_groups.insert(number.to_owned(), range);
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

    /// Notes that these files are a library's. The text says so too, for whoever indexes it again.
    pub(crate) fn set_library_files(&mut self, mut files: Vec<NodeId>) {
        files.sort_by_key(|id| id.0);
        let list = Vec::from_iter(files.iter().map(|id| format!("!{}", id.0))).join(", ");
        self.text += &format!("\n!{LIBRARY_FILES} = !{{{list}}}\n");
        self.library_files.extend(files);
    }

    /// The nodes of this class, in no order.
    pub(super) fn nodes_of(&self, class: &str) -> impl Iterator<Item = NodeId> {
        let is_of_class = move |range: &Range<usize>| {
            let text = self.text[range.clone()].trim_start_matches(" distinct");
            text.strip_prefix(" !").is_some_and(|it| it.starts_with(class))
        };
        self.nodes.iter().filter(move |it| is_of_class(it.1)).map(|it| *it.0)
    }

    /// The item with this name.
    pub fn item(&self, name: &str) -> Option<&Item> {
        self.by_name.get(name).map(|&index| &self.items[index])
    }

    /// How one of its items is written.
    pub fn item_text(&self, item: &Item) -> &str {
        &self.text[item.range.clone()]
    }

    /// What follows `type` in the definition of a named type.
    pub fn type_definition(&self, name: &str) -> Option<&str> {
        self.named_type(name).map(|(text, _)| text)
    }

    pub(super) fn named_type(&self, name: &str) -> Option<(&str, &OnceLock<Ty>)> {
        self.types.get(name).map(|(range, ty)| (&self.text[range.clone()], ty))
    }

    /// The definition of the group of attributes with this number.
    pub(super) fn attribute_group(&self, number: &str) -> Option<&str> {
        Some(&self.text[self.attribute_groups.get(number)?.clone()])
    }

    /// Adds items. Those that it has stay where they are.
    pub(crate) fn append(&mut self, text: &str) {
        let mut longer = Self::new(std::mem::take(&mut self.text) + text);
        longer.library_files = std::mem::take(&mut self.library_files);
        (longer.items).splice(..self.items.len(), std::mem::take(&mut self.items));
        *self = longer;
    }

    /// What follows `=` in the definition of a metadata node.
    pub(crate) fn node_text(&self, id: NodeId) -> Option<&str> {
        Some(&self.text[self.nodes.get(&id)?.clone()])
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
