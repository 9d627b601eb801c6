//! Which names the linker can come to, as far as the units' text shows.
//!
//! All of a source counts. Of another C file, only what those names lead to does, unless they lead to
//! one of its variables. Then all of it counts, since any of its functions may write that.
//!
//! In a large program that rule leads to nearly every file. There a writer counts only if it needs no
//! other file, and the linker opens the variables of the rest to outside code.

use floatproof_environment::library::is_modelled;
use floatproof_program::{IdVec, Program, UnitId};
use rustc_hash::FxHashSet;

use crate::Unit;
use crate::llvm::{Item, ItemKind, Lexer, Linkage, Module, Token};

/// A database with more files than this besides the sources is large.
const MOST_FILES: usize = 32;
/// LLVM's lists of what runs, or is kept, though no code names it.
const KEPT_LISTS: [&str; 4] =
    ["llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"];

/// It only grows.
#[derive(Clone, Default)]
pub(crate) struct Needed {
    /// For each unit, the items that are needed; `None` if all are.
    parts: IdVec<UnitId, Option<FxHashSet<String>>>,
    /// The names that those use, and that another unit may define.
    imports: FxHashSet<String>,
    pub is_large: bool,
}

impl Needed {
    pub fn among(other_files: usize) -> Self {
        Self { is_large: other_files > MOST_FILES, ..Self::default() }
    }

    /// Numerical libraries often leave `const` off their tables, and only pass their addresses on.
    /// It takes all the writers to show that none writes.
    pub fn follows_all_writers(&self, module: &Module) -> bool {
        let is_table = |item: &Item| {
            let text = module.item_text(item);
            ["x double] [", "x float] ["].iter().any(|it| text.contains(it)) && is_writable(text)
        };
        !self.is_large
            || module.items.iter().filter(|it| it.kind == ItemKind::Variable).any(is_table)
    }

    /// Takes in the last of `units`, and all the earlier ones that it has not seen as a whole.
    pub fn add(&mut self, units: &IdVec<UnitId, Unit>, last_is_whole: bool) {
        let mut pending = Vec::new();
        for (id, unit) in units.enumerated().skip(self.parts.len()) {
            let is_whole = last_is_whole || self.parts.len() + 1 < units.len();
            self.parts.push(Some(FxHashSet::default()));
            if is_whole {
                self.take_whole(units, id, &mut pending);
            } else {
                let exported = unit.module.items.iter().filter(|it| it.linkage > Linkage::Internal);
                pending.extend(exported.filter(|it| self.imports(&it.name)).map(|it| (id, it)));
            }
        }
        while let Some((id, item)) = pending.pop() {
            if !self.parts[id].as_mut().is_some_and(|part| part.insert(item.name.clone())) {
                continue;
            }
            let module = &units[id].module;
            let text = module.item_text(item);
            if item.kind == ItemKind::Variable && is_writable(text) {
                if self.follows_all_writers(module) {
                    self.take_whole(units, id, &mut pending);
                    continue;
                }
                pending.extend(KEPT_LISTS.iter().filter_map(|it| Some((id, module.item(it)?))));
            }
            for used in named_by(module, item) {
                self.import(units, used, &mut pending);
                pending.extend((used.linkage != Linkage::Declared).then_some((id, used)));
            }
        }
    }

    fn take_whole<'u>(
        &mut self,
        units: &'u IdVec<UnitId, Unit>,
        id: UnitId,
        pending: &mut Vec<(UnitId, &'u Item)>,
    ) {
        self.parts[id] = None;
        units[id].module.items.iter().for_each(|item| self.import(units, item, pending));
    }

    /// Notes the use of an item. Unless its own unit is sure to supply it, every definition counts.
    fn import<'u>(
        &mut self,
        units: &'u IdVec<UnitId, Unit>,
        item: &Item,
        pending: &mut Vec<(UnitId, &'u Item)>,
    ) {
        if matches!(item.linkage, Linkage::Internal | Linkage::Strong) || self.imports(&item.name) {
            return;
        }
        self.imports.insert(item.name.clone());
        for (id, _) in self.parts.enumerated().filter(|(_, part)| part.is_some()) {
            let definition = units[id].module.item(&item.name);
            pending
                .extend(definition.filter(|it| it.linkage > Linkage::Internal).map(|it| (id, it)));
        }
    }

    fn imports(&self, name: &str) -> bool {
        self.imports.contains(name)
    }

    /// Whether it matters what defines an item that a unit declares, or defines weakly.
    pub fn wants(&self, unit: UnitId, item: &Item) -> bool {
        self.part(unit).is_none() || self.imports(&item.name)
    }

    fn part(&self, unit: UnitId) -> Option<&FxHashSet<String>> {
        self.parts.get(unit.0 as usize)?.as_ref()
    }

    /// Whether a program has no function besides those that were foreseen. Any other may lack its callees.
    pub fn covers(&self, program: &Program, units: &IdVec<UnitId, Unit>) -> bool {
        program.functions.iter().all(|function| {
            self.part(function.unit).is_none_or(|part| {
                let module = &units[function.unit].module;
                let item = module.item(&function.symbol);
                part.contains(&function.symbol)
                    || item.is_none_or(|it| {
                        it.linkage == Linkage::Declared || is_self_contained(module, it)
                    })
            })
        })
    }
}

fn named_by<'m>(module: &'m Module, item: &Item) -> impl Iterator<Item = &'m Item> {
    let lines = module.item_text(item).lines().filter(|line| line.contains('@'));
    lines.flat_map(|it| Lexer::new(it).globals()).filter_map(|it| module.item(it))
}

/// An item, and all of its unit that it leads to.
pub(crate) fn closure<'m>(module: &'m Module, item: &'m Item) -> Vec<&'m Item> {
    let (mut found, mut seen) = (vec![item], FxHashSet::from_iter([&item.name]));
    let mut done = 0;
    while let Some(&next) = found.get(done) {
        found.extend(named_by(module, next).filter(|it| seen.insert(&it.name)));
        done += 1;
    }
    found
}

/// Whether an item leads to nothing that another file may define.
pub(crate) fn is_self_contained(module: &Module, item: &Item) -> bool {
    closure(module, item).into_iter().all(|it| match it.linkage {
        Linkage::Declared => it.name.starts_with("llvm.") || is_modelled(&it.name),
        linkage => linkage != Linkage::Weak,
    })
}

fn is_writable(variable: &str) -> bool {
    let keyword = Lexer::new(variable).find(|it| matches!(it, Token::Word("global" | "constant")));
    keyword != Some(Token::Word("constant"))
}
