//! The functions that callers cannot name, but can get at in another way.

use std::collections::BTreeSet;

use floatproof_program::{IdVec, UnitId};

use super::{Defined, Visibilities, Visibility};
use crate::Language;
use crate::compile::{mentioned, plain_name};
use crate::debug_info::is_in_library;
use crate::llvm::{Item, ItemKind, Lexer, Linkage, Module, Node};
use crate::names::{demangled, file_path, qualified_name};
use crate::records::signature;

/// The static items that the external variables of a module lead to.
fn in_tables(module: &Module) -> BTreeSet<&str> {
    let is_table = |it: &&Item| it.kind == ItemKind::Variable && !it.name.starts_with("llvm.");
    let external = module.items.iter().filter(|it| it.linkage == Linkage::Strong);
    let (mut pending, mut found) = (Vec::from_iter(external.filter(is_table)), BTreeSet::new());
    while let Some(table) = pending.pop() {
        let named = Lexer::new(module.item_text(table)).globals().filter_map(|it| module.item(it));
        let own = named.filter(|it| it.linkage == Linkage::Internal && found.insert(&*it.name));
        pending.extend(own.filter(is_table));
    }
    found
}

impl<'b> Visibilities<'b> {
    /// Lets unseen code call what is in a library's tables, and what its skipped generic code names.
    pub(super) fn unhide(&self, all: &mut [Visibility]) {
        let units = &self.build.units;
        let is_library = self.functions.iter().all(|it| it.item.name != "main");
        let tables: IdVec<UnitId, _> = units.iter().map(|unit| in_tables(&unit.module)).collect();
        let names: IdVec<UnitId, _> = units.iter().map(|unit| mentioned(&unit.module)).collect();
        for (&Defined { unit, item, debug }, visibility) in self.functions.iter().zip(all) {
            let Some(debug) = debug.filter(|&it| !is_in_library(it)) else { continue };
            let is_hidden = *visibility == Visibility::Private
                || *visibility == Visibility::Inline && debug.link("declaration").is_none();
            // rustc itself marks any other function that generic code calls.
            let is_unmarked = || {
                units[unit].recipe.language != Language::Rust
                    || super::is_copied(&units[unit], item, debug)
            };
            if is_hidden
                && !debug.has_flag("DIFlagArtificial")
                && (is_library && tables[unit].contains(&*item.name)
                    || !names[unit].is_empty()
                        && names[unit].contains(&*plain_name(debug))
                        && is_unmarked())
            {
                *visibility = Visibility::Restricted;
            }
        }
    }

    /// A closure of Rust can be called by whoever gets it, alone or inside an iterator. So can the
    /// body of a future, whose states callers cannot choose.
    pub(super) fn publish_closures(&self, all: &mut [Visibility]) {
        let of_rust = |it: &Defined<'b>| {
            let is_rust = self.build.units[it.unit].recipe.language == Language::Rust;
            it.debug.filter(|&debug| is_rust && !is_in_library(debug))
        };
        // The results that hold closures, and the symbols of the functions with and without such.
        let (mut results, mut giving, mut others) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for (function, visibility) in self.functions.iter().zip(&*all) {
            let Some(debug) = of_rust(function) else { continue };
            let result = signature(debug).first().copied().flatten().map(qualified_name);
            results.extend(
                result.filter(|it| it.contains("_env#") && *visibility != Visibility::Private),
            );
            // Debug information leaves out a result without a size.
            let text = self.build.units[function.unit].module.item_text(function.item);
            let head = text.lines().next().unwrap_or_default();
            let gives = head.contains(" void @")
                && !head.contains("sret(")
                && self.returns_impl(function, debug);
            if gives { &mut giving } else { &mut others }.insert(demangled(&function.item.name));
        }
        for (function, visibility) in self.functions.iter().zip(all) {
            let Some(name) = of_rust(function).map(qualified_name) else { continue };
            let symbol = demangled(&function.item.name);
            let parent = symbol.rsplit_once("::{").map_or("", |it| it.0);
            for (kind, seen) in [
                ("closure", Visibility::Public),
                ("async_fn", Visibility::Restricted),
                ("async_block", Visibility::Restricted),
            ] {
                let Some((scope, _)) = name.rsplit_once(&format!("{{{kind}#")) else { continue };
                let is_result = |it: &String| it.contains(&format!("{scope}{{{kind}_env#"));
                // One that is in no function is the value of a constant or a static.
                let is_given = giving.contains(parent) || !others.contains(parent);
                if is_given || results.iter().any(is_result) {
                    *visibility = seen;
                }
            }
        }
    }

    /// Whether the source of a Rust function has `impl` in its result.
    fn returns_impl(&self, function: &Defined<'_>, debug: Node<'_>) -> bool {
        let file = debug.link("file").map(|it| file_path(&self.build.units[function.unit], it));
        let text = file.and_then(|it| self.texts.get(&it)).map_or(&[][..], Vec::as_slice);
        let before = debug.number::<usize>("line").unwrap_or(1).saturating_sub(1);
        let (lines, mut depth) = (text.split_inclusive(|&it| it == b'\n').skip(before), 0);
        let head = Vec::from_iter(lines.flatten().copied().take_while(|it| {
            depth += i32::from(b"([".contains(it)) - i32::from(b")]".contains(it));
            depth > 0 || *it != b'{'
        }));
        String::from_utf8_lossy(&head).split_once("->").is_some_and(|it| it.1.contains("impl "))
    }
}
