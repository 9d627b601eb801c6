//! Which landing pads matter.
//!
//! An exception that nothing catches ends the run, so most pads are left out: those that only run
//! destructors on its way. But where the user's code catches anything, destructors may run in states
//! that no other path leaves, and those that compute must not be proved safe without them.

use floatproof_program::UnitId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::may_raise;
use super::symbols::{Placed, Symbols};
use crate::llvm::{BasicBlock, ItemKind, Linkage, Operation, Statement};
use crate::probes::PROBE_SYMBOL;

/// Whether a block is a landing pad, and if so whether a run can go on after it.
fn catches(block: &BasicBlock<'_>) -> Option<bool> {
    block.statements.iter().find_map(|statement| match statement.operation {
        Operation::LandingPad(_, catches) => Some(catches && !block.label.starts_with("terminate")),
        _ => None,
    })
}

/// What has been found out about a build's exceptions.
#[derive(Default)]
pub(crate) struct Unwinding<'u> {
    /// Whether the user's code has a `catch`, once that has been asked.
    user_catches: Option<bool>,
    /// Functions that are known to lead to no site and no probe.
    without_goals: FxHashSet<(UnitId, &'u str)>,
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
        let pads: Vec<_> = blocks.iter().filter_map(|it| Some((it.label, catches(it)?))).collect();
        let only_cleans_up = pads.iter().any(|&(_, catches)| !catches);
        let with_cleanups = only_cleans_up && !foreign && self.user_catches(symbols);
        let by_label = blocks.iter().filter(|_| with_cleanups).map(|it| (it.label, it)).collect();
        let kept = pads.into_iter().filter(|&(label, catches)| {
            catches || with_cleanups && self.cleanup_computes(symbols, unit, &by_label, label)
        });
        kept.map(|(label, _)| label).collect()
    }

    /// Whether any function of the user's has a `catch`.
    fn user_catches(&mut self, symbols: &Symbols<'u>) -> bool {
        let found = self.user_catches.unwrap_or_else(|| {
            symbols.units.enumerated().any(|(unit, it)| {
                it.module.items.iter().any(|item| {
                    it.module.item_text(item).contains(" catch ")
                        && !symbols.is_foreign((unit, item))
                        && it.module.blocks(item).iter().any(|block| catches(block) == Some(true))
                })
            })
        });
        *self.user_catches.insert(found)
    }

    /// Whether the code from a label on, with all that it calls by name, has a site or a probe.
    fn cleanup_computes(
        &mut self,
        symbols: &Symbols<'u>,
        unit: UnitId,
        blocks: &FxHashMap<&'u str, &BasicBlock<'u>>,
        label: &'u str,
    ) -> bool {
        let (mut labels, mut seen, mut callees) = (vec![label], FxHashSet::default(), Vec::new());
        while let Some(label) = labels.pop() {
            let Some(block) = blocks.get(label).filter(|_| seen.insert(label)) else { continue };
            labels.extend(block.statements.last().into_iter().flat_map(Statement::labels));
            if Self::has_goal(symbols, unit, block, &mut callees) {
                return true;
            }
        }
        let mut visited = FxHashSet::default();
        while let Some((unit, item)) = callees.pop() {
            let key = (unit, item.name.as_str());
            if !self.without_goals.contains(&key) && visited.insert(key) {
                let blocks = symbols.module(unit).blocks(item);
                if blocks.iter().any(|block| Self::has_goal(symbols, unit, block, &mut callees)) {
                    return true;
                }
            }
        }
        self.without_goals.extend(visited);
        false
    }

    /// Whether a block has a site or a probe. Adds the bodies that it calls to `callees`.
    fn has_goal(
        symbols: &Symbols<'u>,
        unit: UnitId,
        block: &BasicBlock<'u>,
        callees: &mut Vec<Placed<'u>>,
    ) -> bool {
        block.statements.iter().any(|statement| {
            let callee = statement.callee();
            let placed = callee.and_then(|name| symbols.resolve(unit, name));
            callees.extend(placed.filter(|(_, item)| {
                item.kind == ItemKind::Function && item.linkage != Linkage::Declared
            }));
            callee == Some(PROBE_SYMBOL) || may_raise(statement)
        })
    }
}
