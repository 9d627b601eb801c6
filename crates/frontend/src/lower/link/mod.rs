//! Resolving names across units, and lowering whatever becomes reachable.

pub(super) mod foreign;
pub(super) mod globals;
pub(super) mod names;
mod omissions;
mod probes;
mod startup;
mod unwinding;

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use floatproof_program::{
    Constant, FileId, Function, FunctionId, GlobalId, IdVec, Position, ProbeId, Program, Site,
    SiteId, Target, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::foreign::Origin;
use crate::compile::{Build, answer_type, pointer_target};
use crate::llvm::{Item, ItemKind, Linkage, Module, Node, NodeId, Ty};
use crate::lower::body::lower_body;
use crate::lower::readable_name;
use crate::lower::types::TypeTable;
use crate::{Links, Options, Symbol, Unit, UnitId};

const WEAK_SYMBOLS: &str = "a weak symbol whose address is stored or passed on is defined";

/// An item, and the unit that holds it.
pub(crate) type Placed<'u> = (UnitId, &'u Item);

/// A program while it is built.
pub(crate) struct Linker<'u> {
    pub program: Program,
    pub links: Links,
    pub assumptions: BTreeSet<&'static str>,
    /// The build's units, and after them those that only hold declarations.
    pub units: IdVec<UnitId, &'u Unit>,
    /// For each name without a definition, a pointer to its declared type.
    pub declared_types: FxHashMap<&'u str, (UnitId, Node<'u>)>,
    pub options: &'u Options,
    pub types: TypeTable,
    pub sites: FxHashMap<Site, SiteId>,
    pub files: FxHashMap<(UnitId, NodeId), FileId>,
    /// By the symbol of a function and the spans of its probes.
    pub first_probes: FxHashMap<(String, Vec<(Position, Position)>), ProbeId>,
    pub file_ids: FxHashMap<PathBuf, FileId>,
    /// The variables that models have made up, by name.
    pub made_up: FxHashMap<&'static str, GlobalId>,
    /// The functions that themselves may change the floating-point environment.
    pub environment_setters: BTreeSet<FunctionId>,
    /// Whether each call of a function gets a copy, for those that were asked about.
    pub copied: FxHashMap<(UnitId, &'u str), bool>,
    /// The call that each copy serves.
    pub origins: FxHashMap<FunctionId, Origin>,
    /// The number of sites so far at each position of each function.
    pub ordinals: FxHashMap<(FunctionId, Position), u32>,
    /// The position of what is being lowered.
    pub position: Option<Position>,
    /// Whether the user's code has a `catch`, once that has been asked.
    user_catches: Option<bool>,
    /// Functions that are known to lead to no site and no probe.
    without_goals: FxHashSet<(UnitId, &'u str)>,
    copies: FxHashMap<(UnitId, &'u str, Origin), FunctionId>,
    /// The winning definition of each external name, or else its first declaration.
    exported: FxHashMap<&'u str, Placed<'u>>,
    known: FxHashMap<(UnitId, &'u str), Symbol>,
    /// A variadic stub has a function for each list of argument types, so that none is dropped.
    stubs: FxHashMap<(&'u str, Vec<Type>, Vec<Type>), FunctionId>,
    pending: VecDeque<(Symbol, Placed<'u>)>,
}

/// Of the copies of a common block, the largest is the one that the program gets.
fn is_larger_common(first: (&Module, &Item), second: (&Module, &Item)) -> bool {
    let size = |(module, item): (&Module, &Item)| {
        let is_common = item.kind == ItemKind::Variable && item.linkage == Linkage::Weak;
        Some(module.layout.size(&is_common.then(|| module.variable(item))??.ty))
    };
    size(first).zip(size(second)).is_some_and(|(first, second)| first > second)
}

impl<'u> Linker<'u> {
    pub fn new(build: &'u Build, options: &'u Options) -> Self {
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
            made_up: FxHashMap::default(),
            environment_setters: BTreeSet::new(),
            user_catches: None,
            without_goals: FxHashSet::default(),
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

    /// The variable of the C library with this name, if any unit declares it.
    pub fn library_variable(&mut self, name: &str) -> Option<GlobalId> {
        let placed = *self.exported.get(name).filter(|it| it.1.linkage == Linkage::Declared)?;
        if let Symbol::Global(id) = self.symbol(placed) { Some(id) } else { None }
    }

    /// The address that a name stands for.
    pub fn address_of(&mut self, unit: UnitId, name: &str) -> Option<Constant> {
        let placed = self.resolve(unit, name)?;
        if self.may_be_missing(placed) {
            self.assumptions.insert(WEAK_SYMBOLS);
        }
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
    pub fn copy(&mut self, (unit, item): Placed<'u>, origin: Origin) -> FunctionId {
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

    /// The function without a body that has this name and is called with these types.
    pub fn stub(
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
        let debug = self.module(unit).subprogram(item);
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

    /// Lowers the next function or global that has become reachable. Returns it, and its unit.
    fn lower_next(&mut self) -> Option<(Symbol, UnitId)> {
        let (symbol, placed) = self.pending.pop_front()?;
        match symbol {
            Symbol::Function(id) => lower_body(self, id, placed),
            Symbol::Global(id) => {
                self.position = self.program.globals[id].position;
                self.initialise(id, placed);
            }
        }
        Some((symbol, placed.0))
    }
}

/// The functions whose address is in any body, or in the initial value of any global.
pub(crate) fn addresses_taken(program: &Program) -> FxHashSet<FunctionId> {
    let bodies = program.functions.iter().filter_map(|function| function.body.as_ref());
    let in_code = bodies.flat_map(|body| body.values.iter().filter_map(|value| value.constant));
    let initial = program.globals.iter().flat_map(|global| global.initial.iter().flatten());
    let constants = in_code.chain(initial.map(|&(_, constant)| constant));
    constants
        .filter_map(|it| if let Constant::Function(id) = it { Some(id) } else { None })
        .collect()
}
