//! The functions that no entry calls, but that may write the statics of one.

use floatproof_environment::open_to_unlinked_code;
use floatproof_program::UnitId;
use rustc_hash::FxHashSet;

use super::Linker;
use crate::Symbol;
use crate::compile::{closure, is_self_contained};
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
        let only_reads = |line: &&str| {
            let loaded = line.split_once(" = load ").and_then(|it| it.1.split(',').next());
            loaded.is_some_and(|it| !["ptr", "*", "atomic"].iter().any(|word| it.contains(word)))
        };
        let mut others: Vec<(&'u Item, FxHashSet<&str>)> = (defined().filter(|it| !is_state(it)))
            .map(|item| {
                let lines = module.item_text(item).lines().filter(|line| line.contains('@'));
                let lines = lines.filter(|line| !only_reads(line));
                (item, lines.flat_map(|line| Lexer::new(line).globals()).collect())
            })
            .collect();
        let is_external =
            |item: &Item| item.linkage > Linkage::Internal || module.has_external_alias(item);
        let (mut found, mut main_writes) = (Vec::<&'u Item>::new(), false);
        // `main` calls nearly everything, so it counts only for what no other external function does.
        for through_externals in [false, true] {
            loop {
                let passes_on = |it: &&&'u Item| {
                    through_externals || it.kind != ItemKind::Function || !is_external(it)
                };
                leads.extend(found.iter().filter(passes_on).map(|item| item.name.as_str()));
                let new = others.extract_if(.., |(_, names)| !names.is_disjoint(&leads));
                let known = found.len();
                found.extend(new.map(|(item, _)| item));
                if found.len() == known {
                    break;
                }
            }
            main_writes |= !through_externals && found.iter().any(|item| item.name == "main");
        }
        found.retain(|&item| {
            item.kind == ItemKind::Function
                && is_external(item)
                && (item.name != "main" || main_writes)
                && !self.symbols.is_foreign((unit, item))
        });
        found
    }

    /// Whether a writer is linked already, or would bring in no other file.
    pub(super) fn is_cheap_to_follow(&self, unit: UnitId, writer: &Item) -> bool {
        self.items.ids.contains_key(&(unit, writer.name.as_str()))
            || is_self_contained(self.module(unit), writer)
    }

    /// Counts a writer as outside code, which may then write all variables that it leads to.
    pub(super) fn leave_to_outside(&mut self, unit: UnitId, writer: &'u Item) {
        let module = self.module(unit);
        for item in closure(module, writer).into_iter().filter(|it| it.linkage != Linkage::Declared)
        {
            if let Some(&Symbol::Global(id)) = self.items.ids.get(&(unit, item.name.as_str())) {
                open_to_unlinked_code(&mut self.program, id);
            }
        }
    }
}
