//! The functions that no entry calls, but that may write the statics of one.

use floatproof_program::UnitId;
use rustc_hash::FxHashSet;

use super::Linker;
use crate::Symbol;
use crate::llvm::{Item, ItemKind, Lexer, Linkage};

impl<'u> Linker<'u> {
    /// The external functions of a unit that may write a reachable variable of it, or hand out its
    /// address, themselves or through the unit's other functions and tables.
    pub(super) fn writers_in(&self, unit: UnitId) -> Vec<&'u Item> {
        let module = self.module(unit);
        let is_state = |item: &&Item| match self.items.ids.get(&(unit, item.name.as_str())) {
            Some(&Symbol::Global(id)) => !self.program.globals[id].constant,
            _ => false,
        };
        let defined = || module.items.iter().filter(|item| item.linkage != Linkage::Declared);
        let mut leads: FxHashSet<&str> = defined().filter(is_state).map(|it| &*it.name).collect();
        // A plain load of a number only reads. Any other mention may write.
        let only_reads = |line: &&str| line.contains(" = load ") && !line.contains(" = load ptr");
        let mut others: Vec<(&'u Item, FxHashSet<&str>)> = (defined().filter(|it| !is_state(it)))
            .map(|item| {
                let lines = module.item_text(item).lines().filter(|line| line.contains('@'));
                let lines = lines.filter(|line| !only_reads(line));
                (item, lines.flat_map(|line| Lexer::new(line).globals()).collect())
            })
            .collect();
        let mut found = Vec::new();
        loop {
            let new =
                Vec::from_iter(others.extract_if(.., |(_, names)| !names.is_disjoint(&leads)));
            if new.is_empty() {
                break;
            }
            leads.extend(new.iter().map(|(item, _)| item.name.as_str()));
            found.extend(new.into_iter().map(|(item, _)| item));
        }
        found.retain(|&item| {
            item.kind == ItemKind::Function
                && (item.linkage > Linkage::Internal || module.has_external_alias(item))
                && item.name != "main"
                && !self.symbols.is_foreign((unit, item))
        });
        found
    }
}
