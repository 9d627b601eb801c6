//! Which names the linker can come to, as far as the units' text shows.
//!
//! All of a source counts. Of another C file, only what those names lead to does, unless they lead to
//! one of its variables. Then all of it counts, since any of its functions may write that.

use floatproof_program::{IdVec, Program, UnitId};
use rustc_hash::FxHashSet;

use crate::Unit;
use crate::llvm::{Item, ItemKind, Lexer, Linkage, Token};

/// It only grows.
#[derive(Clone, Default)]
pub(crate) struct Needed {
    /// For each unit, the items that are needed; `None` if all are.
    parts: IdVec<UnitId, Option<FxHashSet<String>>>,
    /// The names that those use, and that another unit may define.
    imports: FxHashSet<String>,
}

impl Needed {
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
                self.take_whole(units, id, &mut pending);
                continue;
            }
            let lines = text.lines().filter(|line| line.contains('@'));
            for used in
                lines.flat_map(|it| Lexer::new(it).globals()).filter_map(|it| module.item(it))
            {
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
                let item = units[function.unit].module.item(&function.symbol);
                item.is_none_or(|it| it.linkage == Linkage::Declared)
                    || part.contains(&function.symbol)
            })
        })
    }
}

fn is_writable(variable: &str) -> bool {
    let keyword = Lexer::new(variable).find(|it| matches!(it, Token::Word("global" | "constant")));
    keyword != Some(Token::Word("constant"))
}
