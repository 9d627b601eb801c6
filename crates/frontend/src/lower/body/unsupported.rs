//! Standing in for what is not modelled.
//!
//! A proof takes such code to change any memory, and to call any function whose address is taken.
//! So whatever it can see must stay in memory, and each address that it gets must stay in the body.

use std::cell::LazyCell;

use floatproof_environment::Mark;
use floatproof_environment::library::{returns_twice, unsupported_use};
use floatproof_program::{Op, Scalars, Stop, Terminator, Type, ValueId};

use super::Lowering;
use crate::Unit;
use crate::compile::GENERIC_OPCODE;
use crate::llvm::{ItemKind, Lexer, Operation, Statement, Term, Ty};
use crate::names::demangled;

/// What to call a statement that is not modelled.
pub(super) fn describe(statement: &Statement<'_>) -> String {
    let opcode = statement.code().split(' ').next().unwrap_or_default();
    let phrase = match (&statement.operation, opcode) {
        (Operation::Call(call), _) => match (&call.callee.term, call.symbol()) {
            (Term::Assembly(..), _) => "inline assembly",
            (_, Some(name)) => return describe_call(name),
            (_, None) => "this call",
        },
        (_, GENERIC_OPCODE) => "a generic function",
        (_, "callbr") => "inline assembly",
        (_, "indirectbr") => "a computed `goto`",
        (_, "va_arg") => "reading variable arguments",
        (_, "atomicrmw") => "this atomic update",
        (_, "extractelement" | "insertelement") => "a variable index into a vector",
        _ => return format!("LLVM's `{opcode}`"),
    };
    phrase.to_owned()
}

fn describe_call(name: &str) -> String {
    if name.starts_with("llvm.va_") {
        return "reading variable arguments".to_owned();
    }
    unsupported_use(name).unwrap_or_else(|| format!("this call of `{}`", demangled(name)))
}

impl<'u> Lowering<'_, 'u> {
    pub fn unsupported(&mut self, what: &str, results: &[Type]) -> Scalars {
        self.mark(Mark::Unsupported);
        self.code.push(Op::Unsupported(what.into()), results, None)
    }

    /// Lets a proof take the rest of this call to do anything. Concrete runs go on.
    pub fn allow_anything(&mut self, what: &str) {
        let (other, own) = self.code.fork_for_proofs();
        self.code.block = other;
        self.code.effect(Op::Unsupported(what.into()));
        self.code.terminate(Terminator::Stop(Stop::Exit));
        self.code.block = own;
    }

    /// What a function does in the user's build that its code here does not show, if anything.
    pub fn hidden_behaviour(&mut self) -> Option<&'static str> {
        let function = &self.linker.program.functions[self.id];
        // The translation aborts on a panic, so this function only calls its closure.
        if self.foreign && function.name.starts_with("std::panic::catch_unwind") {
            return Some("catching a panic");
        }
        let (start, unit) = (function.position?, self.linker.symbols.units[self.unit]);
        let directives = Some(&unit.facts.parallel).filter(|it| !it.is_empty())?;
        let nodes = self
            .source
            .iter()
            .flat_map(|it| &it.statements)
            .filter_map(|it| unit.module.node(it.location?));
        let end = nodes.filter_map(|node| node.number::<u32>("line")).max()?;
        let file = &self.linker.tables.files.paths[start.file];
        let has_thread_locals = LazyCell::new(|| {
            self.linker.symbols.units.iter().any(|Unit { module, facts, .. }| {
                let mut variables = module.items.iter().filter(|it| it.kind == ItemKind::Variable);
                facts.parallel.iter().any(|it| it.is_thread_private)
                    || variables.any(|it| module.item_text(it).contains(" thread_local"))
            })
        });
        let mut inside = directives
            .iter()
            .filter(|it| it.path == *file && (start.line..=end).contains(&it.line));
        inside
            .any(|it| !it.is_serial || *has_thread_locals)
            .then_some("this directive of OpenMP or OpenACC")
    }

    /// Stands in for a statement. Its result is made up where it is used, and its type is known.
    pub fn give_up(&mut self, statement: &Statement<'u>) {
        let locals = statement.locals().filter_map(|name| self.locals.get(name));
        let mut seen: Vec<ValueId> = locals.flatten().copied().collect();
        for name in Lexer::new(statement.text).globals() {
            if !self.is_library(name) {
                let address = self.linker.address_of(self.unit, name);
                seen.extend(address.map(|address| self.code.constant(address)));
            }
        }
        self.expose(seen);
        let what = describe(statement);
        self.unsupported(&what, &[]);
        self.given_up.extend(statement.result.map(|name| (name, (what, self.code.position))));
    }

    /// The result of a statement that was given up. It counts as part of that statement.
    pub fn unsupported_result(&mut self, name: &str, types: &[Type]) -> Scalars {
        let here = self.code.position;
        let unknown = || ("a value that cannot be read".to_owned(), here);
        let (what, position) = self.given_up.get(name).cloned().unwrap_or_else(unknown);
        self.code.position = position;
        let values = self.unsupported(&what, types);
        self.code.position = here;
        values
    }

    /// Lets code that the body does not show have these values.
    pub fn expose(&mut self, values: impl IntoIterator<Item = ValueId>) {
        for value in values {
            // It may turn out to be a constant address, which the body keeps only if it is used.
            if self.code.ty(value) == Type::Pointer {
                let holder = self.new_slot("exposed", &Ty::Pointer, 1);
                self.code.store(holder, value);
                self.code.draft.escaped.push(holder);
            }
            self.code.draft.escaped.push(value);
        }
    }

    /// When `setjmp` returns again, the locals hold what was last written to them. So they stay in
    /// memory, which that call is taken to change.
    pub fn allow_second_returns(&mut self) {
        let mut statements = self.source.iter().flat_map(|block| &block.statements);
        if statements.any(|statement| statement.callee().is_some_and(returns_twice)) {
            self.code.draft.escaped.extend(self.slots.keys());
        }
    }
}
