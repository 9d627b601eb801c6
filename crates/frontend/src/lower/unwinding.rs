//! Which landing pads matter.
//!
//! Most pads only run destructors that free memory, and are left out. One is followed if it catches,
//! computes or calls through a pointer, or if the user's code in it may write what a later call reads.

use std::cell::LazyCell;

use floatproof_program::UnitId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::may_raise;
use super::symbols::{Placed, Symbols};
use crate::llvm::{BasicBlock, ItemKind, Linkage, Operand, Operation, Statement, Term, Ty};
use crate::probes::PROBE_SYMBOL;

/// Whether a block is a landing pad, and if so whether a run can go on after it.
pub(super) fn catches(block: &BasicBlock<'_>) -> Option<bool> {
    block.statements.iter().find_map(|statement| match statement.operation {
        Operation::LandingPad(_, catches) => Some(catches && !block.label.starts_with("terminate")),
        _ => None,
    })
}

/// Whether no path from a label leads to a return.
fn never_returns<'u>(blocks: &FxHashMap<&'u str, &BasicBlock<'u>>, label: &'u str) -> bool {
    let mut ends = blocks_from(blocks, label).into_iter().filter_map(|it| it.statements.last());
    !ends.any(|it| matches!(it.operation, Operation::Return(..)))
}

fn blocks_from<'b, 'u>(
    blocks: &FxHashMap<&'u str, &'b BasicBlock<'u>>,
    label: &'u str,
) -> Vec<&'b BasicBlock<'u>> {
    let (mut labels, mut seen, mut found) = (vec![label], FxHashSet::default(), Vec::new());
    while let Some(label) = labels.pop() {
        let Some(&block) = blocks.get(label).filter(|_| seen.insert(label)) else { continue };
        labels.extend(block.statements.last().into_iter().flat_map(Statement::labels));
        found.push(block);
    }
    found
}

fn is_destructor(symbol: &str) -> bool {
    ["D0Ev", "D1Ev", "D2Ev"].iter().any(|end| symbol.ends_with(end))
}

/// Whether a function of a library writes only what ends with the call.
fn only_releases(symbol: &str) -> bool {
    let starts = ["_ZdlPv", "_ZdaPv", "llvm.", "__cxa_free_exception", "__clang_call_terminate"];
    is_destructor(symbol)
        || symbol == "free"
        || symbol.contains("drop_in_place")
        || starts.iter().any(|it| symbol.starts_with(it))
}

/// What has been found out about a build's exceptions.
#[derive(Default)]
pub(crate) struct Unwinding<'u> {
    /// Functions that are known to lead to nothing that matters.
    harmless: FxHashSet<(UnitId, &'u str)>,
}

/// The code of one function that a cleanup may run.
struct Code<'s, 'u> {
    symbols: &'s Symbols<'u>,
    unit: UnitId,
    /// The addresses at which a write does not matter; `None` in a library, where none does.
    dying: Option<FxHashSet<&'u str>>,
}

impl<'s, 'u> Code<'s, 'u> {
    /// Its locals die with it, and so does the object of a destructor.
    fn new(
        symbols: &'s Symbols<'u>,
        unit: UnitId,
        blocks: &[BasicBlock<'u>],
        symbol: &str,
        foreign: bool,
    ) -> Self {
        let mut dying = FxHashSet::from_iter(is_destructor(symbol).then_some("this1"));
        for statement in blocks.iter().flat_map(|block| &block.statements) {
            let dies = match &statement.operation {
                Operation::Allocate(..) => true,
                Operation::Address(_, base, _) => {
                    matches!(base.term, Term::Local(it) if dying.contains(it))
                }
                _ => false,
            };
            dying.extend(statement.result.filter(|_| dies));
        }
        Self { symbols, unit, dying: (!foreign).then_some(dying) }
    }

    /// Whether a block has a site, a probe or a lasting write. Adds the bodies that it calls.
    fn matters(&self, block: &BasicBlock<'u>, callees: &mut Vec<Placed<'u>>) -> bool {
        let lasts = |address: &Operand<'u>| {
            self.dying
                .as_ref()
                .is_some_and(|all| !matches!(address.term, Term::Local(it) if all.contains(it)))
        };
        block.statements.iter().any(|statement| {
            let callee = statement.callee();
            let placed = callee.and_then(|name| self.symbols.resolve(self.unit, name));
            callees.extend(placed.filter(|(_, item)| {
                item.kind == ItemKind::Function && item.linkage != Linkage::Declared
            }));
            let writes = match &statement.operation {
                Operation::Store(_, address, _)
                | Operation::Update(_, address, _)
                | Operation::Exchange(_, address, ..) => lasts(address),
                Operation::Call(call) if callee.is_some_and(|it| it.starts_with("llvm.mem")) => {
                    call.arguments.first().is_some_and(lasts)
                }
                // Which code that runs is not known here.
                Operation::Call(_) if callee.is_none() => true,
                // A library may write whatever the user's code gives it.
                Operation::Call(call) => {
                    let is_own = placed.is_some_and(|it| {
                        it.1.linkage != Linkage::Declared && !self.symbols.is_foreign(it)
                    });
                    self.dying.is_some()
                        && !(is_own || callee.is_some_and(only_releases))
                        && call.arguments.iter().any(|it| it.ty == Ty::Pointer)
                }
                _ => false,
            };
            writes || callee == Some(PROBE_SYMBOL) || may_raise(statement)
        })
    }
}

impl<'u> Unwinding<'u> {
    /// The labels of the landing pads among a function's blocks that runs are followed into.
    pub fn handlers(
        &mut self,
        symbols: &Symbols<'u>,
        unit: UnitId,
        blocks: &[BasicBlock<'u>],
        foreign: bool,
    ) -> FxHashSet<&'u str> {
        let pads: Vec<_> = blocks.iter().filter_map(|it| Some((it, catches(it)?))).collect();
        let own = LazyCell::new(|| {
            let by_label: FxHashMap<_, _> = blocks.iter().map(|it| (it.label, it)).collect();
            (Code::new(symbols, unit, blocks, "", foreign), by_label)
        });
        let kept = pads.into_iter().filter(|&(pad, catches)| {
            // A library's handler that always throws again is one more cleanup.
            catches && !(foreign && never_returns(&own.1, pad.label))
                || !pad.label.starts_with("terminate")
                    && self.cleanup_matters(&own.0, &own.1, pad.label)
        });
        kept.map(|(pad, _)| pad.label).collect()
    }

    /// Whether the code from a label on matters, with all that it calls by name.
    fn cleanup_matters(
        &mut self,
        own: &Code<'_, 'u>,
        blocks: &FxHashMap<&'u str, &BasicBlock<'u>>,
        label: &'u str,
    ) -> bool {
        let mut callees = Vec::new();
        if blocks_from(blocks, label).into_iter().any(|block| own.matters(block, &mut callees)) {
            return true;
        }
        let (symbols, mut visited) = (own.symbols, FxHashSet::default());
        while let Some((unit, item)) = callees.pop() {
            let key = (unit, item.name.as_str());
            if !self.harmless.contains(&key) && visited.insert(key) {
                let blocks = symbols.module(unit).blocks(item);
                let code =
                    Code::new(symbols, unit, &blocks, &item.name, symbols.is_foreign((unit, item)));
                if blocks.iter().any(|block| code.matters(block, &mut callees)) {
                    return true;
                }
            }
        }
        self.harmless.extend(visited);
        false
    }
}
