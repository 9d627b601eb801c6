//! Variables and aliases.

use super::parser::Parser;
use super::syntax::debug_attachment;
use super::{Item, ItemKind, Linkage, Module, NodeId, Operand, Token, Ty};

/// A chain of aliases that is longer than this is taken to be a loop.
const MAX_ALIASES: usize = 16;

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
