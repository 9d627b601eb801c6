//! Warnings of code that is left out, though it could make a proof false.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{
    Callee, Constant, FunctionId, GlobalId, Op, Program, Shape, Terminator, UnitId, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use super::symbols::Placed;
use crate::llvm::{ItemKind, Linkage, Operation, Term};
use crate::names::{demangled, readable_name};
use crate::{Symbol, Warning};

/// The variable that an address lies in, if it is spelt out or is one of the `derived` locals.
fn variable_of<'u>(address: &Term<'u>, derived: &FxHashMap<&str, &'u str>) -> Option<&'u str> {
    match address {
        Term::Global(name) => Some(name),
        Term::Local(name) => derived.get(name).copied(),
        Term::Expression(operation) => variable_of(base_of(operation)?, derived),
        _ => None,
    }
}

/// The address that an operation makes another one from.
fn base_of<'o, 'u>(operation: &'o Operation<'u>) -> Option<&'o Term<'u>> {
    match operation {
        Operation::Address(_, base, _) | Operation::Cast("bitcast", base, ..) => Some(&base.term),
        _ => None,
    }
}

/// The address that an operation writes to.
fn target_of<'o, 'u>(operation: &'o Operation<'u>) -> Option<&'o Term<'u>> {
    match operation {
        Operation::Store(_, address, _) | Operation::Update(_, address, _) => Some(&address.term),
        Operation::Call(call) => {
            let name = call.symbol()?.trim_start_matches("llvm.").split('.').next()?;
            let writes = matches!(name, "memcpy" | "memmove" | "memset");
            call.arguments.first().filter(|_| writes).map(|target| &target.term)
        }
        _ => None,
    }
}

/// An entry's callers are left out, and may write through a pointer that it returns.
fn exposed_static(program: &Program, entry: FunctionId) -> Option<Warning> {
    let function = &program.functions[entry];
    let result = &program.source_types[function.source_result?];
    let Shape::Pointer { target, read_only: false, .. } = result.shape else { return None };
    // Text in a static buffer is commonly returned as `char *`, to be read.
    if target.is_some_and(|it| program.source_types[it].name == "char") {
        return None;
    }
    let mut pending = returned(program, entry);
    let mut seen = FxHashSet::default();
    while let Some((owner, value)) = pending.pop() {
        if let Some(Constant::Global(id, _)) = program.functions[owner].body.values[value].constant
        {
            let global = &program.globals[id];
            if !global.constant && !global.external {
                let (function, variable) = (function.name.clone(), global.name.clone());
                return Some(Warning::ExposedStatic { function, variable });
            }
        } else if seen.insert((owner, value)) {
            pending.extend(sources(program, owner, value));
        }
    }
    None
}

/// The values that a function returns.
fn returned(program: &Program, function: FunctionId) -> Vec<(FunctionId, ValueId)> {
    let blocks = program.functions[function].body.blocks.iter();
    let values = blocks.flat_map(|block| match &block.terminator {
        Terminator::Return(values) => &values[..],
        _ => &[],
    });
    values.map(|&value| (function, value)).collect()
}

/// The addresses that one is made from, other than through memory or a parameter.
fn sources(program: &Program, owner: FunctionId, value: ValueId) -> Vec<(FunctionId, ValueId)> {
    let body = &program.functions[owner].body;
    let definition = body.instructions().find(|step| step.results.contains(&value));
    match definition.map(|step| &step.op) {
        Some(&Op::Offset { base, .. }) => vec![(owner, base)],
        Some(&Op::Select(_, then, otherwise)) => vec![(owner, then), (owner, otherwise)],
        Some(&Op::Call(Callee::Direct(callee), _)) => returned(program, callee),
        Some(_) => Vec::new(),
        None => (body.blocks.iter().flat_map(|block| block.terminator.edges()))
            .flat_map(|edge| body.blocks[edge.target].parameters.iter().zip(&edge.arguments))
            .filter(|&(&parameter, _)| parameter == value)
            .map(|(_, &argument)| (owner, argument))
            .collect(),
    }
}

impl<'u> Linker<'u> {
    /// What the user should know was left out, once all that is reachable has been lowered.
    pub fn omissions(&self, entries: &[FunctionId]) -> Vec<Warning> {
        let mut warnings = self.rival_definitions();
        warnings.extend(self.uncalled_writers());
        warnings.extend(entries.iter().filter_map(|&entry| exposed_static(&self.program, entry)));
        warnings.sort();
        warnings.dedup();
        warnings
    }

    /// A database may hold several programs, or a test's mock beside the real function.
    fn rival_definitions(&self) -> Vec<Warning> {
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

    /// A static keeps its initial value in the proofs if its setter is no entry.
    fn uncalled_writers(&self) -> Option<Warning> {
        let globals = self.program.globals.enumerated();
        let statics = globals.filter(|(_, global)| !global.constant && !global.external);
        let units: FxHashSet<UnitId> = statics.filter_map(|(_, global)| global.unit).collect();
        let items = units.into_iter().flat_map(|unit| {
            self.module(unit).items.iter().map(move |item| (unit, item)).filter(|&(unit, item)| {
                item.kind == ItemKind::Function
                    && item.linkage != Linkage::Declared
                    && !self.items.ids.contains_key(&(unit, &item.name))
                    && !self.symbols.is_foreign((unit, item))
            })
        });
        let (mut functions, mut variables) = (BTreeSet::new(), BTreeSet::new());
        for (unit, item) in items {
            if let Some(id) = self.static_written_by((unit, item)) {
                let debug = self.module(unit).subprogram(item);
                functions.insert(readable_name(self.symbols.units[unit], item, debug));
                variables.insert(self.program.globals[id].name.clone());
            }
        }
        let [functions, variables] = [functions, variables].map(Vec::from_iter);
        (!functions.is_empty()).then_some(Warning::UncalledWriters { functions, variables })
    }

    /// The first of the program's statics that a function writes by name.
    fn static_written_by(&self, (unit, item): Placed<'u>) -> Option<GlobalId> {
        let blocks = self.module(unit).blocks(item);
        let mut derived = FxHashMap::default();
        blocks.iter().flat_map(|block| &block.statements).find_map(|statement| {
            let within = base_of(&statement.operation).and_then(|it| variable_of(it, &derived));
            derived.extend(statement.result.zip(within));
            let name = variable_of(target_of(&statement.operation)?, &derived)?;
            match *self.items.ids.get(&(unit, name))? {
                Symbol::Global(id) if !self.program.globals[id].external => Some(id),
                _ => None,
            }
        })
    }
}
