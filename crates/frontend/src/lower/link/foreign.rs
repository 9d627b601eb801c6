//! Library code that is compiled with the user's: C++'s and Rust's standard libraries, and the
//! built-in units.
//!
//! A user who calls `std::sqrt` twice expects two checks, in their own file. So a library function
//! that computes is copied for each place that calls it, and its sites count as that place's.

use floatproof_program::{FunctionId, Position};

use super::{Linker, Placed};
use crate::UnitId;
use crate::llvm::{ItemKind, Linkage, Node, Operation, Statement, Ty};
use crate::lower::{acts_on_floats, is_modelled};

/// Calls within a library are followed this far in search of a floating-point operation.
const MAX_DEPTH: u32 = 32;

/// The user's call that a copy of a library function serves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub caller: FunctionId,
    pub position: Position,
}

/// Whether a scope of debug information lies in the headers or the sources of a standard library.
pub(crate) fn is_in_library(scope: Node<'_>) -> bool {
    scope.link("file").is_some_and(|file| {
        let path = ["directory", "filename"].map(|key| file.bytes(key)).join(&b'/');
        let path = String::from_utf8_lossy(&path);
        ["/include/c++/", "/lib/rustlib/"].iter().any(|part| path.contains(part))
            || file.bytes("filename").starts_with(b"/rustc/")
            || file.bytes("directory").starts_with(b"/rustc/")
    })
}

/// The user's location for one in library code that was inlined there.
pub(crate) fn outside_library(location: Node<'_>) -> Node<'_> {
    let outwards = std::iter::successors(Some(location), |inner| inner.link("inlinedAt"));
    let is_users = |it: &Node<'_>| {
        it.link("inlinedAt").is_none() || !it.link("scope").is_some_and(is_in_library)
    };
    outwards.take(MAX_DEPTH as usize).find(is_users).unwrap_or(location)
}

/// Whether a statement may itself raise a floating-point exception.
pub(super) fn may_raise(statement: &Statement<'_>) -> bool {
    match &statement.operation {
        Operation::Binary(opcode, ..) => opcode.starts_with('f'),
        Operation::Cast(opcode, ..) => opcode.starts_with("fpt"),
        Operation::Call(call) => call.symbol().is_some_and(|name| {
            let on_floats = call.arguments.iter().any(|it| matches!(it.ty, Ty::Float(_)));
            acts_on_floats(name) || on_floats && is_modelled(name)
        }),
        _ => false,
    }
}

impl<'u> Linker<'u> {
    pub fn is_foreign(&self, (unit, item): Placed<'u>) -> bool {
        let debug = || self.module(unit).subprogram(item);
        item.kind == ItemKind::Function
            && item.linkage != Linkage::Declared
            && (self.units[unit].is_built_in() || debug().is_some_and(is_in_library))
    }

    /// Whether each call of a function gets a copy of its own.
    pub fn is_copied(&mut self, placed: Placed<'u>) -> bool {
        self.computes(placed, MAX_DEPTH)
    }

    fn computes(&mut self, (unit, item): Placed<'u>, depth: u32) -> bool {
        if let Some(&known) = self.copied.get(&(unit, &item.name)) {
            return known;
        }
        self.copied.insert((unit, &item.name), false);
        let found = depth > 0
            && self.is_foreign((unit, item))
            && (self.units[unit].is_built_in() || {
                let blocks = self.module(unit).blocks(item);
                blocks
                    .iter()
                    .flat_map(|block| &block.statements)
                    .any(|it| self.leads_to_site(unit, it, depth))
            });
        self.copied.insert((unit, &item.name), found);
        found
    }

    fn leads_to_site(&mut self, unit: UnitId, statement: &Statement<'u>, depth: u32) -> bool {
        let callee = statement.callee().and_then(|name| self.resolve(unit, name));
        may_raise(statement) || callee.is_some_and(|callee| self.computes(callee, depth - 1))
    }
}
