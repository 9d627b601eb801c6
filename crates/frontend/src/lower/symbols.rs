//! Resolving names across units, as a linker does.

use floatproof_program::{IdVec, UnitId};
use rustc_hash::FxHashMap;

use crate::Unit;
use crate::compile::{Build, answer_type};
use crate::debug_info::is_in_library;
use crate::llvm::{Item, ItemKind, Linkage, Module, Node};

/// An item, and the unit that holds it.
pub(crate) type Placed<'u> = (UnitId, &'u Item);

/// The names of one build.
pub(crate) struct Symbols<'u> {
    /// The build's units, and after them those that only hold declarations.
    pub units: IdVec<UnitId, &'u Unit>,
    /// The winning definition of each external name, or else its first declaration.
    pub exported: FxHashMap<&'u str, Placed<'u>>,
    /// For each name without a definition, a pointer to its declared type.
    declared_types: FxHashMap<&'u str, (UnitId, Node<'u>)>,
}

/// Of the copies of a common block, the largest is the one that the program gets.
fn is_larger_common(first: (&Module, &Item), second: (&Module, &Item)) -> bool {
    let size = |(module, item): (&Module, &Item)| {
        let is_common = item.kind == ItemKind::Variable && item.linkage == Linkage::Weak;
        Some(module.layout.size(&is_common.then(|| module.variable(item))??.ty))
    };
    size(first).zip(size(second)).is_some_and(|(first, second)| first > second)
}

impl<'u> Symbols<'u> {
    pub fn new(build: &'u Build) -> Self {
        let mut units: IdVec<UnitId, &Unit> = build.units.iter().collect();
        let mut exported: FxHashMap<&str, Placed<'u>> = FxHashMap::default();
        for (id, unit) in build.units.enumerated() {
            for item in unit.module.items.iter().filter(|item| item.linkage != Linkage::Internal) {
                let best = exported.entry(&item.name).or_insert((id, item));
                if item.linkage > best.1.linkage
                    || is_larger_common((&unit.module, item), (&units[best.0].module, best.1))
                {
                    *best = (id, item);
                }
            }
        }
        let mut declared_types = FxHashMap::default();
        for declarations in &build.declarations {
            let (unit, module) = (units.push(&declarations.unit), &declarations.unit.module);
            let symbols = declarations.symbols.iter().enumerate();
            declared_types.extend(symbols.filter_map(|(index, symbol)| {
                Some((symbol.as_str(), (unit, answer_type(module, index)?)))
            }));
        }
        Self { units, exported, declared_types }
    }

    pub fn module(&self, unit: UnitId) -> &'u Module {
        &self.units[unit].module
    }

    /// What a name in a unit finally stands for. A unit's own strong definition always wins, since
    /// a database may hold several programs.
    pub fn resolve(&self, unit: UnitId, name: &str) -> Option<Placed<'u>> {
        let own = self.module(unit).item(name)?;
        let (unit, item) = match own.linkage {
            Linkage::Internal | Linkage::Strong => (unit, own),
            _ => *self.exported.get(name)?,
        };
        Some((unit, self.module(unit).behind_aliases(item)?))
    }

    /// Whether an item is declared weak and nothing defines it, so that its address may be null.
    pub fn may_be_missing(&self, (unit, item): Placed<'u>) -> bool {
        item.linkage == Linkage::Declared
            && self.module(unit).item_text(item).contains("extern_weak ")
    }

    /// Whether an item is a function with a body that is not the user's own.
    pub fn is_foreign(&self, (unit, item): Placed<'u>) -> bool {
        let debug = || self.module(unit).subprogram(item);
        item.kind == ItemKind::Function
            && item.linkage != Linkage::Declared
            && (self.units[unit].is_built_in() || debug().is_some_and(is_in_library))
    }

    /// The declared type of a symbol without a definition, and the unit that describes it.
    pub fn declared_type(&self, symbol: &str) -> Option<(UnitId, Node<'u>)> {
        let &(unit, pointer) = self.declared_types.get(symbol)?;
        Some((unit, pointer.link("baseType")?))
    }
}
