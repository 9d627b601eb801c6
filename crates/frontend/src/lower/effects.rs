//! Whether a statement reads or writes memory that other functions can reach, and whether it may end
//! the run.

use std::ops::BitOr;

use floatproof_environment::library::is_modelled;
use floatproof_program::UnitId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::may_raise;
use super::symbols::{Placed, Symbols};
use crate::llvm::{BasicBlock, Linkage, Operand, Operation, Statement, Term, Ty};
use crate::probes::PROBE_SYMBOL;

/// Calls that nest deeper than this are taken to do anything.
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    pub reads: bool,
    pub writes: bool,
    /// Whether it calls a stub.
    calls_out: bool,
    /// Whether it may end the run, as a failed test of an argument does.
    stops: bool,
    /// Whether it has a check.
    computes: bool,
}

impl Effect {
    const ANY: Self =
        Self { reads: true, writes: true, calls_out: true, stops: true, computes: true };

    /// Whether it may matter that a later operand runs before this one.
    pub fn conflicts_with(self, later: Self) -> bool {
        self.shares_memory_with(later) || self.guards(later)
    }

    /// Whether this one may keep a later operand from raising.
    pub fn guards(self, later: Self) -> bool {
        self.stops && later.computes
    }

    /// Whether one may change what the other does.
    pub fn shares_memory_with(self, other: Self) -> bool {
        let changes = |a: Self, b: Self| (a.writes || a.calls_out) && (b.reads || b.writes);
        changes(self, other) || changes(other, self)
    }
}

impl BitOr for Effect {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            calls_out: self.calls_out || other.calls_out,
            stops: self.stops || other.stops,
            computes: self.computes || other.computes,
        }
    }
}

/// The local variables of one function.
pub(crate) struct Locals<'u> {
    /// The variable that each address leads into.
    variables: FxHashMap<&'u str, &'u str>,
    /// Those that another function may reach.
    shared: FxHashSet<&'u str>,
}

impl<'u> Locals<'u> {
    /// Takes all of them to be the function's own, as they are to its caller.
    fn private(blocks: &[BasicBlock<'u>]) -> Self {
        let mut locals = Self { variables: FxHashMap::default(), shared: FxHashSet::default() };
        for statement in blocks.iter().flat_map(|block| &block.statements) {
            let variable = match &statement.operation {
                Operation::Allocate(..) => statement.result,
                Operation::Address(_, base, _) | Operation::Cast("bitcast", base, ..) => {
                    locals.variable(base)
                }
                _ => None,
            };
            locals.variables.extend(statement.result.zip(variable));
        }
        locals
    }

    pub fn new(blocks: &[BasicBlock<'u>]) -> Self {
        let mut locals = Self::private(blocks);
        for statement in blocks.iter().flat_map(|block| &block.statements) {
            let given: Vec<&Operand<'u>> = match &statement.operation {
                Operation::Call(call)
                    if call.symbol().is_some_and(|it| it.starts_with("llvm.")) =>
                {
                    continue;
                }
                Operation::Call(call) => call.arguments.iter().collect(),
                Operation::Store(value, ..) | Operation::Cast("ptrtoint", value, ..) => vec![value],
                Operation::Select(_, a, b) => vec![a, b],
                Operation::Phi(_, incoming) => incoming.iter().map(|it| &it.0).collect(),
                _ => continue,
            };
            let variables: Vec<_> =
                given.into_iter().filter_map(|it| locals.variable(it)).collect();
            locals.shared.extend(variables);
        }
        locals
    }

    pub fn variable_at(&self, address: &str) -> Option<&'u str> {
        self.variables.get(address).copied()
    }

    pub fn variable(&self, address: &Operand<'u>) -> Option<&'u str> {
        if let Term::Local(name) = address.term { self.variable_at(name) } else { None }
    }

    pub fn is_shared(&self, address: &Operand<'u>) -> bool {
        self.variable(address).is_none_or(|it| self.shared.contains(it))
    }
}

/// The effects of the functions that have been asked about.
#[derive(Default)]
pub(crate) struct Effects<'u> {
    known: FxHashMap<(UnitId, &'u str), Effect>,
}

impl<'u> Effects<'u> {
    pub(super) fn of(
        &mut self,
        symbols: &Symbols<'u>,
        unit: UnitId,
        locals: &Locals<'u>,
        statement: &Statement<'u>,
    ) -> Effect {
        self.of_statement(symbols, unit, locals, statement, MAX_DEPTH)
    }

    fn of_statement(
        &mut self,
        symbols: &Symbols<'u>,
        unit: UnitId,
        locals: &Locals<'u>,
        statement: &Statement<'u>,
        depth: u32,
    ) -> Effect {
        let call = match &statement.operation {
            Operation::Binary(..) | Operation::Cast(..) if may_raise(statement) => {
                return Effect { computes: true, ..Effect::default() };
            }
            Operation::Binary(opcode, is_signed, ..) => {
                let divides = opcode.ends_with("div") || opcode.ends_with("rem");
                return Effect { computes: *is_signed || divides, ..Effect::default() };
            }
            // A `resume` only passes on an exception that something else has thrown.
            Operation::Leave if statement.text.contains("unreachable") => {
                return Effect { stops: true, ..Effect::default() };
            }
            Operation::Load(.., address, _) => {
                return Effect { reads: locals.is_shared(address), ..Effect::default() };
            }
            Operation::Store(_, address, _) => {
                return Effect { writes: locals.is_shared(address), ..Effect::default() };
            }
            Operation::Update(..) => return Effect::ANY,
            Operation::Call(call) => call,
            _ => return Effect::default(),
        };
        let Some(name) = call.symbol() else { return Effect::ANY };
        let computes = may_raise(statement) || name.starts_with("__assert");
        let own = Effect { computes, ..Effect::default() };
        let is_shared = |at: usize| {
            call.arguments.get(at).is_some_and(|it| it.ty == Ty::Pointer && locals.is_shared(it))
        };
        match symbols.resolve(unit, name) {
            _ if name.starts_with("llvm.mem") => {
                Effect { reads: is_shared(1), writes: is_shared(0), ..own }
            }
            _ if name.starts_with("llvm.") || name == PROBE_SYMBOL => own,
            Some(callee) if callee.1.linkage != Linkage::Declared => {
                self.of_function(symbols, callee, depth)
            }
            // What a stub returns is any value in either order, and so is what it does to globals.
            // But a read may come before or after that.
            _ => {
                let is_text =
                    |it: &Operand<'u>| it.text.contains("@.str") || it.text.contains("@__");
                let reaches = (0..call.arguments.len())
                    .any(|at| is_shared(at) && !is_text(&call.arguments[at]));
                let only_prints =
                    is_modelled(name) && name.ends_with("printf") && !name.contains('s');
                Effect {
                    reads: reaches,
                    writes: reaches && !only_prints,
                    calls_out: !is_modelled(name),
                    ..own
                }
            }
        }
    }

    fn of_function(
        &mut self,
        symbols: &Symbols<'u>,
        (unit, item): Placed<'u>,
        depth: u32,
    ) -> Effect {
        if let Some(&known) = self.known.get(&(unit, &item.name)) {
            return known;
        }
        let Some(depth) = depth.checked_sub(1) else { return Effect::ANY };
        self.known.insert((unit, &item.name), Effect::ANY);
        let blocks = symbols.module(unit).blocks(item);
        let (locals, statements) =
            (Locals::private(&blocks), blocks.iter().flat_map(|it| &it.statements));
        let effects = statements.map(|it| self.of_statement(symbols, unit, &locals, it, depth));
        let effect = effects.fold(Effect::default(), Effect::bitor);
        self.known.insert((unit, &item.name), effect);
        effect
    }
}
