//! What is reachable besides the entries: constructors, and whatever code elsewhere can see.

use std::collections::BTreeSet;

use floatproof_environment::is_whole;
use floatproof_program::{Constant, FunctionId, UnitId};

use super::Linker;
use super::body::lower_body;
use crate::compile::Build;
use crate::llvm::{ItemKind, Linkage, Term};
use crate::{Options, Symbol};

/// A constructor's priority, of which the lowest runs first, and the function.
type Constructor = (i128, FunctionId);

/// The functions that run though no entry calls them.
pub(crate) struct Startup {
    /// In the order in which they run.
    pub constructors: Vec<FunctionId>,
    /// Those of them that the sources hold.
    pub own_constructors: Vec<FunctionId>,
    /// Those that the hardware or the loader may call at any time.
    pub handlers: Vec<FunctionId>,
    /// Those that other files may call, and that may write a reachable variable.
    pub writers: Vec<FunctionId>,
}

impl<'u> Linker<'u> {
    /// Lowers all that is reachable. The sources count, since they may write anywhere, and so do the
    /// other units whose variables are reachable. Of those units it keeps the constructors, and what
    /// they mark as `used`.
    pub fn lower_all(
        &mut self,
        build: &Build,
        entries: &[FunctionId],
        options: &Options,
    ) -> Startup {
        let sources = BTreeSet::from_iter(build.units.ids().take(build.source_count));
        let mut constructed = sources.clone();
        let (mut constructors, mut handlers) = (Vec::new(), Vec::new());
        for &unit in &constructed {
            self.keep_visible(unit);
            handlers.extend(self.marked_as_used(unit));
        }
        constructors.extend(constructed.iter().flat_map(|&unit| self.constructors(unit)));
        // A whole program is only ever called at its start.
        let is_whole = is_whole(&self.program, entries);
        let own_constructors = constructors.iter().map(|it| it.1).collect();
        let (mut writers, mut with_new_state) = (BTreeSet::new(), BTreeSet::new());
        loop {
            while let Some((symbol, unit)) = self.lower_next(options) {
                if !matches!(symbol, Symbol::Global(id) if !self.program.globals[id].constant) {
                    continue;
                }
                with_new_state.insert(unit);
                if constructed.insert(unit) {
                    constructors.extend(self.constructors(unit));
                    handlers.extend(self.marked_as_used(unit));
                }
            }
            let Some(unit) = with_new_state.pop_first().filter(|_| !is_whole) else { break };
            let follows_all =
                sources.contains(&unit) || build.needed.follows_all_writers(self.module(unit));
            for item in self.writers_in(unit) {
                if follows_all || self.is_cheap_to_follow(unit, item) {
                    writers.insert(self.function(unit, item));
                } else {
                    self.leave_to_outside(unit, item);
                }
            }
        }
        entries.iter().for_each(|entry| _ = writers.remove(entry));
        constructors.sort_by_key(|&(priority, _)| priority);
        // Setup takes no arguments. Running at any time, with any, covers what such a one does.
        let (plain, with_arguments): (Vec<_>, Vec<_>) = (constructors.into_iter().map(|it| it.1))
            .partition(|&id| self.program.functions[id].parameters.is_empty());
        handlers.extend(with_arguments);
        let writers = writers.into_iter().collect();
        Startup { constructors: plain, own_constructors, handlers, writers }
    }

    /// Lowers the next function or global that has become reachable. Returns it, and its unit.
    fn lower_next(&mut self, options: &Options) -> Option<(Symbol, UnitId)> {
        let (symbol, placed) = self.items.pending.pop_front()?;
        match symbol {
            Symbol::Function(id) => lower_body(self, id, placed, options),
            Symbol::Global(id) => {
                self.items.user = self.program.globals[id].position;
                self.initialise(id, placed);
            }
        }
        Some((symbol, placed.0))
    }

    /// Keeps the variables that code elsewhere can see, such as a table of interrupt handlers.
    fn keep_visible(&mut self, unit: UnitId) {
        let module = self.module(unit);
        for item in module.items.iter().filter(|item| item.kind == ItemKind::Variable) {
            if item.linkage >= Linkage::Weak || module.has_external_alias(item) {
                self.address_of(unit, &item.name);
            }
        }
    }

    /// Keeps what is marked `used`. Returns its functions, since assembly or the hardware calls them.
    fn marked_as_used(&mut self, unit: UnitId) -> Vec<FunctionId> {
        let used =
            ["llvm.used", "llvm.compiler.used"].map(|list| self.members(unit, list)).concat();
        // Assembly may write such a variable, as other files may an external one.
        for name in used.iter().filter_map(Term::symbol) {
            if let Some(Constant::Global(id, _)) = self.address_of(unit, name) {
                let global = &mut self.program.globals[id];
                global.external |= !global.constant;
            }
        }
        used.iter().filter_map(|member| self.function_named(unit, member)).collect()
    }

    /// A unit's constructors. Its destructors are noted, to run at exit.
    fn constructors(&mut self, unit: UnitId) -> Vec<Constructor> {
        for (_, id) in self.by_priority(unit, "llvm.global_dtors") {
            self.additions.note_destructor(id);
        }
        self.by_priority(unit, "llvm.global_ctors")
    }

    fn by_priority(&mut self, unit: UnitId, list: &str) -> Vec<Constructor> {
        let rows = self.members(unit, list);
        let constructors = rows.iter().filter_map(|row| {
            let Term::Aggregate(fields) = row else { return None };
            let Term::Int(priority) = fields.first()?.term else { return None };
            Some((priority, self.function_named(unit, &fields.get(1)?.term)?))
        });
        constructors.collect()
    }

    /// Makes whatever a term names reachable, and returns it if it is a function.
    fn function_named(&mut self, unit: UnitId, term: &Term<'u>) -> Option<FunctionId> {
        let address = self.address_of(unit, term.symbol()?)?;
        if let Constant::Function(id) = address { Some(id) } else { None }
    }

    /// The elements of one of LLVM's special arrays.
    fn members(&self, unit: UnitId, list: &str) -> Vec<Term<'u>> {
        let module = self.module(unit);
        match module.item(list).and_then(|item| Some(module.variable(item)?.initial?.term)) {
            Some(Term::Aggregate(members)) => members.into_iter().map(|it| it.term).collect(),
            _ => Vec::new(),
        }
    }
}
