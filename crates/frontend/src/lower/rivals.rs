//! The warning of names that two files define.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::Linker;
use crate::Warning;
use crate::llvm::Linkage;
use crate::names::demangled;

impl Linker<'_> {
    /// A database may hold several programs, or a test's mock beside the real function.
    pub fn rival_definitions(&self) -> Vec<Warning> {
        let imported: FxHashSet<&str> = (self.links.symbols.keys())
            .filter(|(unit, name)| {
                self.module(*unit).item(name).is_some_and(|it| it.linkage == Linkage::Declared)
            })
            .map(|(_, name)| name.as_str())
            .collect();
        let mut pairs: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for unit in self.symbols.units.iter().filter(|unit| !unit.is_built_in()) {
            for item in unit.module.items.iter().filter(|item| item.linkage == Linkage::Strong) {
                let name = item.name.as_str();
                let Some(&(winner, _)) = self.symbols.exported.get(name) else { continue };
                let (used, ignored) = (&self.symbols.units[winner].recipe.path, &unit.recipe.path);
                // A file is compiled a second time to learn the types that it declares.
                if used != ignored && imported.contains(name) {
                    pairs.entry((used, ignored)).or_default().insert(demangled(name));
                }
            }
        }
        let warnings =
            pairs.into_iter().map(|((used, ignored), names)| Warning::RivalDefinitions {
                names: names.into_iter().collect(),
                used: used.clone(),
                ignored: ignored.clone(),
            });
        warnings.collect()
    }
}
