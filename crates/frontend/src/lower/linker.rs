//! Giving ids to the functions and globals that become reachable.

use std::collections::VecDeque;

use std::collections::BTreeSet;

use floatproof_environment::{Additions, Interface, spellings};
use floatproof_float::MathLibrary;
use floatproof_program::{
    Aliasing, Body, Constant, Definition, Function, FunctionId, GlobalId, Position, ProbeId,
    Program, Target, Type, UnitId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::Buffer;
use super::copies::{Copies, Origin};
use super::effects::Effects;
use super::files::Files;
use super::hierarchy::Hierarchy;
use super::sites::{Sites, Widenings};
use super::symbols::{Placed, Symbols};
use super::targets::Targets;
use super::type_table::TypeTable;
use super::unwinding::Unwinding;
use crate::compile::{Build, pointer_target};
use crate::llvm::{Item, ItemKind, Linkage, Module, Node, Ty};
use crate::names::{demangled, readable_name};
use crate::{Language, Links, Symbol};

/// A program while it is built.
pub(crate) struct Linker<'u> {
    pub program: Program,
    pub links: Links,
    pub additions: Additions,
    /// For each unit that has been asked about, the buffers of the functions behind its pointers.
    pub(super) buffers_behind_pointers: FxHashMap<UnitId, BTreeSet<Buffer>>,
    pub interface: Interface,
    pub(super) symbols: Symbols<'u>,
    pub(super) items: Items<'u>,
    pub(super) copies: Copies<'u>,
    pub(super) unwinding: Unwinding<'u>,
    pub(super) effects: Effects<'u>,
    pub(super) hierarchy: Hierarchy<'u>,
    pub(super) tables: Tables,
}

/// The items that have become reachable.
#[derive(Default)]
pub(super) struct Items<'u> {
    pub ids: FxHashMap<(UnitId, &'u str), Symbol>,
    /// A variadic stub has a function for each list of argument types, so that none is dropped.
    stubs: FxHashMap<(&'u str, Vec<Type>, Vec<Type>), FunctionId>,
    /// Those that are still to be lowered.
    pub pending: VecDeque<(Symbol, Placed<'u>)>,
    /// The position of the code that is being lowered, and so makes them reachable.
    pub user: Option<Position>,
}

/// The indices of the program's tables, so that equal rows get one id.
#[derive(Default)]
pub(super) struct Tables {
    pub files: Files,
    pub sites: Sites,
    pub widenings: Widenings,
    pub types: TypeTable,
    /// The units whose casts are among the types.
    pub with_casts: FxHashSet<UnitId>,
    pub targets: Targets,
    /// By the symbol of a function and the spans of its probes.
    pub first_probes: FxHashMap<(String, Vec<(Position, Position)>), ProbeId>,
}

impl<'u> Linker<'u> {
    pub fn new(build: &'u Build, additions: Additions) -> Self {
        let (first, recipe) = (&build.units[UnitId(0)].module, &build.units[UnitId(0)].recipe);
        let target = Target {
            triple: first.triple.clone(),
            pointer_bytes: first.layout.pointer_bytes,
            math_library: MathLibrary::of(&first.triple, &recipe.compiler, &recipe.flags),
        };
        Self {
            program: Program { target, ..Program::default() },
            links: Links::default(),
            additions,
            buffers_behind_pointers: FxHashMap::default(),
            interface: Interface::default(),
            symbols: Symbols::new(build),
            items: Items::default(),
            copies: Copies::default(),
            unwinding: Unwinding::default(),
            effects: Effects::default(),
            hierarchy: Hierarchy::default(),
            tables: Tables::default(),
        }
    }

    pub fn finish(mut self) -> (Program, Links, Additions) {
        self.program.files = self.tables.files.paths;
        self.hierarchy.resolve(&mut self.program);
        (self.program, self.links, self.additions)
    }

    pub fn module(&self, unit: UnitId) -> &'u Module {
        self.symbols.module(unit)
    }

    /// The position that a location, a subprogram or a variable gives.
    pub fn position(&mut self, unit: UnitId, node: Node<'_>) -> Option<Position> {
        self.tables.files.position(&self.symbols, unit, node)
    }

    /// The variable of the C library with this name, if any unit declares it.
    pub fn library_variable(&mut self, name: &str) -> Option<GlobalId> {
        let placed =
            *self.symbols.exported.get(name).filter(|it| it.1.linkage == Linkage::Declared)?;
        if let Symbol::Global(id) = self.symbol(placed) { Some(id) } else { None }
    }

    /// The variable with this name in the source, by preference that of one unit.
    pub fn variable_named(&mut self, home: UnitId, name: &str) -> Option<GlobalId> {
        let found = [home].into_iter().chain(self.symbols.units.ids()).find_map(|unit| {
            let mut variables =
                self.module(unit).items.iter().filter(|it| it.kind == ItemKind::Variable);
            let item = variables
                .find(|it| spellings(&demangled(&it.name), &it.name).any(|it| it == name))?;
            self.symbols.resolve(unit, &item.name)
        })?;
        if let Symbol::Global(id) = self.symbol(found) { Some(id) } else { None }
    }

    /// The address that a name stands for.
    pub fn address_of(&mut self, unit: UnitId, name: &str) -> Option<Constant> {
        let placed = self.symbols.resolve(unit, name)?;
        if self.symbols.may_be_missing(placed) {
            self.additions.note_missing_weak_symbol();
        }
        let forwarder = (placed.1.linkage == Linkage::Declared)
            .then(|| self.symbols.exported.get(&*pointer_target(name)));
        let symbol = match forwarder.flatten() {
            Some(&forwarder) => {
                let symbol = self.symbol(forwarder);
                if let (Symbol::Function(caller), Some(position)) = (symbol, self.items.user) {
                    self.copies.origins.entry(caller).or_insert(Origin { caller, position });
                    self.program.functions[caller].name = name.to_owned();
                }
                symbol
            }
            None => match self.stand_in_by_address(placed) {
                Some(id) => Symbol::Function(id),
                None => self.symbol(placed),
            },
        };
        self.links.symbols.insert((unit, name.to_owned()), symbol);
        Some(match symbol {
            Symbol::Function(id) => Constant::Function(id),
            Symbol::Global(id) => Constant::Global(id, 0),
        })
    }

    /// The copy of a library function that serves one call of the user's.
    pub fn copy(&mut self, (unit, item): Placed<'u>, origin: Origin) -> FunctionId {
        if let Some(&id) = self.copies.ids.get(&(unit, &item.name, origin)) {
            return id;
        }
        let id = self.declare_function((unit, item));
        let function = &mut self.program.functions[id];
        (function.external, function.position) = (false, Some(origin.position));
        self.copies.ids.insert((unit, &item.name, origin), id);
        self.copies.origins.insert(id, origin);
        self.items.pending.push_back((Symbol::Function(id), (unit, item)));
        id
    }

    /// The function for an item that is one.
    pub fn function(&mut self, unit: UnitId, item: &'u Item) -> FunctionId {
        match self.symbol((unit, item)) {
            Symbol::Function(id) => id,
            Symbol::Global(_) => unreachable!("`{}` was chosen among functions", item.name),
        }
    }

    /// The same for the definition of its name that the program gets.
    pub fn chosen_function(&mut self, unit: UnitId, item: &'u Item) -> Option<FunctionId> {
        let (unit, item) = self.symbols.resolve(unit, &item.name)?;
        (item.kind == ItemKind::Function).then(|| self.function(unit, item))
    }

    fn symbol(&mut self, (unit, item): Placed<'u>) -> Symbol {
        if let Some(&symbol) = self.items.ids.get(&(unit, &item.name)) {
            return symbol;
        }
        let symbol = match item.kind {
            ItemKind::Function => Symbol::Function(self.declare_function((unit, item))),
            _ => Symbol::Global(self.declare_global((unit, item))),
        };
        self.items.ids.insert((unit, &item.name), symbol);
        if item.linkage != Linkage::Declared {
            self.items.pending.push_back((symbol, (unit, item)));
        }
        symbol
    }

    /// The types of the scalars in these values; one that cannot be split has none.
    pub fn flatten<'t>(&self, types: impl IntoIterator<Item = &'t Ty>) -> Vec<Type> {
        let layout = &self.module(UnitId(0)).layout;
        let scalars = types.into_iter().flat_map(|ty| layout.scalars(ty).unwrap_or_default());
        scalars.map(|(_, ty)| ty).collect()
    }

    fn declare_function(&mut self, (unit, item): Placed<'u>) -> FunctionId {
        let header = self.module(unit).header(item);
        let parameters = self.flatten(header.iter().flat_map(|h| &h.parameters).map(|p| &p.ty));
        let results = self.flatten(header.iter().map(|header| &header.result));
        if item.linkage == Linkage::Declared {
            return self.stub((unit, item), parameters, results);
        }
        self.add_function((unit, item), parameters, results)
    }

    /// The stub that has this name and is called with these types.
    pub fn stub(
        &mut self,
        placed: Placed<'u>,
        parameters: Vec<Type>,
        results: Vec<Type>,
    ) -> FunctionId {
        let key = (placed.1.name.as_str(), parameters, results);
        if let Some(&id) = self.items.stubs.get(&key) {
            return id;
        }
        let id = self.add_function(placed, key.1.clone(), key.2.clone());
        self.items.stubs.insert(key, id);
        self.describe_stub(id, placed);
        let writes_nothing = ["memory(none)", "memory(read)", "readnone", "readonly"];
        if self.module(placed.0).has_attribute(placed.1, &writes_nothing) {
            self.additions.pure_stubs.insert(id);
        }
        let throws =
            matches!(self.symbols.units[placed.0].recipe.language, Language::Cpp | Language::Rust);
        if throws && !self.module(placed.0).has_attribute(placed.1, &["nounwind"]) {
            self.additions.throwing_stubs.insert(id);
        }
        id
    }

    fn aliasing(&self, (unit, item): Placed<'u>) -> Aliasing {
        match self.symbols.units[unit].recipe.language {
            Language::Rust => return Aliasing::Rust,
            Language::Fortran => return Aliasing::Fortran,
            Language::C | Language::Cpp => {}
        }
        let (mut restricted, mut index) = (Vec::new(), 0);
        for parameter in self.module(unit).header(item).iter().flat_map(|it| &it.parameters) {
            let is_restricted = parameter.attribute_text.split(' ').any(|word| word == "noalias");
            restricted.extend((is_restricted || parameter.by_value.is_some()).then_some(index));
            index += self.flatten([&parameter.ty]).len();
        }
        Aliasing::Restricted(restricted)
    }

    fn add_function(
        &mut self,
        (unit, item): Placed<'u>,
        parameters: Vec<Type>,
        results: Vec<Type>,
    ) -> FunctionId {
        let debug = self.module(unit).subprogram(item);
        let function = Function {
            name: readable_name(self.symbols.units[unit], item, debug),
            symbol: item.name.clone(),
            definition: if item.linkage == Linkage::Declared {
                Definition::Stub
            } else {
                Definition::Source
            },
            unit,
            aliasing: self.aliasing((unit, item)),
            external: item.linkage != Linkage::Internal,
            position: debug
                .filter(|_| !self.symbols.units[unit].is_built_in())
                .and_then(|node| self.position(unit, node)),
            parameters,
            results,
            source_parameters: Vec::new(),
            source_result: None,
            body: Body::default(),
        };
        self.program.functions.push(function)
    }
}
