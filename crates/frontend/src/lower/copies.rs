//! Library code that is compiled with the user's: the system's headers, Rust's standard library
//! and dependencies, and the built-in units.
//!
//! A user who calls `std::sqrt` twice expects two checks, in their own file. So a library function
//! that computes is copied for each place that calls it, and its sites count as that place's.

use floatproof_environment::library::{acts_on_floats, is_modelled};
use floatproof_program::{FunctionId, Position, UnitId};
use rustc_hash::FxHashMap;

use super::symbols::{Placed, Symbols};
use crate::Language;
use crate::llvm::{Operation, Statement, Ty};

/// Calls within a library are followed this far in search of a floating-point operation.
const MAX_DEPTH: u32 = 200;

/// The user's call that a copy of a library function serves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub caller: FunctionId,
    pub position: Position,
}

/// Whether a statement may itself raise a floating-point exception.
pub(super) fn may_raise(statement: &Statement<'_>) -> bool {
    match &statement.operation {
        Operation::Binary(opcode, ..) => opcode.starts_with('f'),
        Operation::Cast(opcode, ..) => opcode.starts_with("fpt"),
        Operation::Call(call) => call.symbol().is_some_and(|name| {
            let on_floats = call.arguments.iter().any(|it| matches!(it.ty, Ty::Float(_)));
            acts_on_floats(name) || on_floats && (name.starts_with("llvm.") || is_modelled(name))
        }),
        _ => false,
    }
}

/// The copies of library functions.
#[derive(Default)]
pub(crate) struct Copies<'u> {
    pub ids: FxHashMap<(UnitId, &'u str, Origin), FunctionId>,
    /// The call that each copy serves.
    pub origins: FxHashMap<FunctionId, Origin>,
    /// Whether each call of a function gets a copy, for those that were asked about.
    copied: FxHashMap<(UnitId, &'u str), bool>,
}

impl<'u> Copies<'u> {
    /// Whether each call of a function gets a copy of its own.
    pub fn is_copied(&mut self, symbols: &Symbols<'u>, placed: Placed<'u>) -> bool {
        self.computes(symbols, placed, MAX_DEPTH)
    }

    fn computes(&mut self, symbols: &Symbols<'u>, (unit, item): Placed<'u>, depth: u32) -> bool {
        if let Some(&known) = self.copied.get(&(unit, &item.name)) {
            return known;
        }
        self.copied.insert((unit, &item.name), false);
        let found = depth > 0
            && symbols.is_foreign((unit, item))
            && (symbols.units[unit].is_built_in()
                && symbols.units[unit].recipe.language == Language::C
                || {
                    let blocks = symbols.module(unit).blocks(item);
                    blocks
                        .iter()
                        .flat_map(|block| &block.statements)
                        .any(|it| self.leads_to_site(symbols, unit, it, depth))
                });
        self.copied.insert((unit, &item.name), found);
        found
    }

    fn leads_to_site(
        &mut self,
        symbols: &Symbols<'u>,
        unit: UnitId,
        statement: &Statement<'u>,
        depth: u32,
    ) -> bool {
        let callee = statement.callee().and_then(|name| symbols.resolve(unit, name));
        may_raise(statement)
            || callee.is_some_and(|callee| self.computes(symbols, callee, depth - 1))
    }
}
