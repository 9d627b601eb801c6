//! Resolving names across units, and lowering whatever becomes reachable.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use floatproof_program::{
    Constant, FileId, Function, FunctionId, GlobalId, IdVec, Position, ProbeId, Program, Site,
    SiteId, Target, Type,
};
use rustc_hash::FxHashMap;

use super::debug_types::TypeTable;
use super::foreign::Origin;
use super::function::lower_body;
use super::readable_name;
use crate::compile::{Build, answer_type, pointer_target};
use crate::llvm::{Item, ItemKind, Linkage, Module, Node, NodeId, Term, Ty};
use crate::{Links, Options, Symbol, Unit, UnitId};

/// A chain of aliases that is longer than this is taken to be a loop.
const MAX_ALIASES: usize = 16;

/// An item, and the unit that holds it.
pub(super) type Placed<'u> = (UnitId, &'u Item);

/// A program while it is built.
pub(crate) struct Linker<'u> {
    pub program: Program,
    pub links: Links,
    pub assumptions: BTreeSet<&'static str>,
    /// The build's units, and after them those that only hold declarations.
    pub(super) units: IdVec<UnitId, &'u Unit>,
    /// For each name without a definition, a pointer to its declared type.
    pub(super) declared_types: FxHashMap<&'u str, (UnitId, Node<'u>)>,
    pub(super) options: &'u Options,
    pub(super) types: TypeTable,
    pub(super) sites: FxHashMap<Site, SiteId>,
    pub(super) files: FxHashMap<(UnitId, NodeId), FileId>,
    /// By the symbol of a function and the spans of its probes.
    pub(super) first_probes: FxHashMap<(String, Vec<(Position, Position)>), ProbeId>,
    pub(super) file_ids: FxHashMap<PathBuf, FileId>,
    pub(super) errno: Option<GlobalId>,
    /// Whether each call of a function gets a copy, for those that were asked about.
    pub(super) copied: FxHashMap<(UnitId, &'u str), bool>,
    /// The call that each copy serves.
    pub(super) origins: FxHashMap<FunctionId, Origin>,
    /// The number of sites so far at each position of each function.
    pub(super) ordinals: FxHashMap<(FunctionId, Position), u32>,
    /// The position of what is being lowered.
    pub(super) position: Option<Position>,
    copies: FxHashMap<(UnitId, &'u str, Origin), FunctionId>,
    /// The winning definition of each external name, or else its first declaration.
    exported: FxHashMap<&'u str, Placed<'u>>,
    known: FxHashMap<(UnitId, &'u str), Symbol>,
    /// A variadic stub has a function for each list of argument types, so that none is dropped.
    stubs: FxHashMap<(&'u str, Vec<Type>, Vec<Type>), FunctionId>,
    pending: VecDeque<(Symbol, Placed<'u>)>,
}

impl<'u> Linker<'u> {
    pub fn new(build: &'u Build, options: &'u Options) -> Self {
        let mut units: IdVec<UnitId, &Unit> = build.units.iter().collect();
        let mut exported: FxHashMap<&str, Placed<'u>> = FxHashMap::default();
        for (id, unit) in build.units.enumerated() {
            for item in unit.module.items.iter().filter(|item| item.linkage != Linkage::Internal) {
                let best = exported.entry(&item.name).or_insert((id, item));
                if item.linkage > best.1.linkage {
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
        let first = &units[UnitId(0)].module;
        let target =
            Target { triple: first.triple.clone(), pointer_bytes: first.layout.pointer_bytes };
        Self {
            program: Program { target, ..Program::default() },
            links: Links::default(),
            assumptions: BTreeSet::new(),
            units,
            declared_types,
            options,
            types: TypeTable::default(),
            sites: FxHashMap::default(),
            files: FxHashMap::default(),
            first_probes: FxHashMap::default(),
            file_ids: FxHashMap::default(),
            errno: None,
            copied: FxHashMap::default(),
            origins: FxHashMap::default(),
            ordinals: FxHashMap::default(),
            position: None,
            copies: FxHashMap::default(),
            exported,
            known: FxHashMap::default(),
            stubs: FxHashMap::default(),
            pending: VecDeque::new(),
        }
    }

    pub(super) fn module(&self, unit: UnitId) -> &'u Module {
        &self.units[unit].module
    }

    /// What a name in a unit finally stands for. A unit's own strong definition always wins, since
    /// a database may hold several programs.
    pub(super) fn resolve(&self, unit: UnitId, name: &str) -> Option<Placed<'u>> {
        let own = self.module(unit).item(name)?;
        let (unit, mut item) = match own.linkage {
            Linkage::Internal | Linkage::Strong => (unit, own),
            _ => *self.exported.get(name)?,
        };
        let module = self.module(unit);
        for _ in 0..MAX_ALIASES {
            if item.kind != ItemKind::Alias {
                return Some((unit, item));
            }
            item = module.item(module.variable(item)?.initial?.term.symbol()?)?;
        }
        None
    }

    /// The address that a name stands for.
    pub(super) fn address_of(&mut self, unit: UnitId, name: &str) -> Option<Constant> {
        let placed = self.resolve(unit, name)?;
        let forwarder = (placed.1.linkage == Linkage::Declared)
            .then(|| self.exported.get(&*pointer_target(name)));
        let symbol = match forwarder.flatten() {
            Some(&forwarder) => {
                let symbol = self.symbol(forwarder);
                if let (Symbol::Function(caller), Some(position)) = (symbol, self.position) {
                    self.origins.entry(caller).or_insert(Origin { caller, position });
                    self.program.functions[caller].name = name.to_owned();
                }
                symbol
            }
            None => self.symbol(placed),
        };
        self.links.symbols.insert((unit, name.to_owned()), symbol);
        Some(match symbol {
            Symbol::Function(id) => Constant::Function(id),
            Symbol::Global(id) => Constant::Global(id, 0),
        })
    }

    /// The copy of a library function that serves one call of the user's.
    pub(super) fn copy(&mut self, (unit, item): Placed<'u>, origin: Origin) -> FunctionId {
        if let Some(&id) = self.copies.get(&(unit, &item.name, origin)) {
            return id;
        }
        let id = self.declare_function((unit, item));
        let function = &mut self.program.functions[id];
        (function.external, function.position) = (false, Some(origin.position));
        self.copies.insert((unit, &item.name, origin), id);
        self.origins.insert(id, origin);
        self.pending.push_back((Symbol::Function(id), (unit, item)));
        id
    }

    /// The function for an item that is one.
    pub fn function(&mut self, unit: UnitId, item: &'u Item) -> FunctionId {
        match self.symbol((unit, item)) {
            Symbol::Function(id) => id,
            Symbol::Global(_) => unreachable!("`{}` was chosen among functions", item.name),
        }
    }

    fn symbol(&mut self, (unit, item): Placed<'u>) -> Symbol {
        if let Some(&symbol) = self.known.get(&(unit, &item.name)) {
            return symbol;
        }
        let symbol = match item.kind {
            ItemKind::Function => Symbol::Function(self.declare_function((unit, item))),
            _ => Symbol::Global(self.declare_global((unit, item))),
        };
        self.known.insert((unit, &item.name), symbol);
        if item.linkage != Linkage::Declared {
            self.pending.push_back((symbol, (unit, item)));
        }
        symbol
    }

    /// The types of the scalars in these values; one that cannot be split has none.
    pub(super) fn flatten<'t>(&self, types: impl IntoIterator<Item = &'t Ty>) -> Vec<Type> {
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

    /// The function without a body that has this name and is called with these types.
    pub(super) fn stub(
        &mut self,
        placed: Placed<'u>,
        parameters: Vec<Type>,
        results: Vec<Type>,
    ) -> FunctionId {
        let key = (placed.1.name.as_str(), parameters, results);
        if let Some(&id) = self.stubs.get(&key) {
            return id;
        }
        let id = self.add_function(placed, key.1.clone(), key.2.clone());
        self.stubs.insert(key, id);
        self.describe_stub(id, placed);
        id
    }

    fn add_function(
        &mut self,
        (unit, item): Placed<'u>,
        parameters: Vec<Type>,
        results: Vec<Type>,
    ) -> FunctionId {
        let module = self.module(unit);
        let debug = module.header(item).and_then(|header| module.node(header.subprogram?));
        let function = Function {
            name: readable_name(self.units[unit], item, debug),
            symbol: item.name.clone(),
            external: item.linkage != Linkage::Internal,
            position: debug
                .filter(|_| !self.units[unit].is_built_in())
                .and_then(|node| self.position(unit, node)),
            parameters,
            results,
            source_parameters: Vec::new(),
            source_result: None,
            body: None,
        };
        self.links.function_units.push(unit);
        self.links.marks.push(FxHashMap::default());
        self.program.functions.push(function)
    }

    /// Keeps the variables that code elsewhere can see, such as a table of interrupt handlers.
    pub fn keep_visible_globals(&mut self, unit: UnitId) {
        let variables = self.module(unit).items.iter().filter(|i| i.kind == ItemKind::Variable);
        for item in variables.filter(|item| item.linkage >= Linkage::Weak) {
            self.address_of(unit, &item.name);
        }
        for list in ["llvm.used", "llvm.compiler.used"] {
            for member in self.members(unit, list) {
                member.symbol().and_then(|name| self.address_of(unit, name));
            }
        }
    }

    /// The elements of one of LLVM's special arrays.
    fn members(&self, unit: UnitId, list: &str) -> Vec<Term<'u>> {
        let module = self.module(unit);
        match module.item(list).and_then(|item| Some(module.variable(item)?.initial?.term)) {
            Some(Term::Aggregate(members)) => members.into_iter().map(|m| m.term).collect(),
            _ => Vec::new(),
        }
    }

    /// Lowers all that is reachable. Returns the constructors of the sources, which may write anywhere,
    /// and of the other units whose variables are reachable.
    pub fn lower_all(&mut self, sources: impl Iterator<Item = UnitId>) -> Vec<FunctionId> {
        let mut constructed: BTreeSet<UnitId> = sources.collect();
        let mut constructors: Vec<_> =
            constructed.iter().flat_map(|&unit| self.constructors(unit)).collect();
        while let Some((symbol, (unit, item))) = self.pending.pop_front() {
            match symbol {
                Symbol::Function(id) => lower_body(self, id, (unit, item)),
                Symbol::Global(id) => {
                    self.position = self.program.globals[id].position;
                    self.initialise(id, (unit, item));
                    if !self.program.globals[id].constant && constructed.insert(unit) {
                        constructors.extend(self.constructors(unit));
                    }
                }
            }
        }
        constructors
    }

    fn constructors(&mut self, unit: UnitId) -> Vec<FunctionId> {
        let rows = self.members(unit, "llvm.global_ctors");
        let functions = rows.iter().filter_map(|row| {
            let Term::Aggregate(fields) = row else { return None };
            match self.address_of(unit, fields.get(1)?.term.symbol()?)? {
                Constant::Function(id) if self.program.functions[id].parameters.is_empty() => {
                    Some(id)
                }
                _ => None,
            }
        });
        functions.collect()
    }
}
