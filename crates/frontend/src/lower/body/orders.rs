//! Letting proofs hold in whatever order operands are evaluated.
//!
//! Each operand is lowered into blocks of its own. For each other order that may give another
//! result, a copy of those with the same sites is then added for proofs alone.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{BlockId, Position, Stop, Terminator, ValueId};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::compile::Family;
use crate::llvm::{Operation, Statement};
use crate::lower::effects::Effect;
use crate::lower::operands::{Conflict, conflicts};

const OPEN_ORDER: &str = "the order in which these operands are evaluated";
/// Copies nest, so their size must be limited.
const MAX_COPIED_INSTRUCTIONS: usize = 4000;
const MAX_ORDERS: usize = 32;

/// The orders of some operands that differ in which of two conflicting ones comes first, without
/// that of the source. `None` if they are too many.
fn other_orders(effects: &[Effect]) -> Option<Vec<Vec<usize>>> {
    let mut orders = vec![Vec::new()];
    for next in 0..effects.len() {
        let mut by_pairs = BTreeMap::new();
        for order in &orders {
            for place in (0..=order.len()).rev() {
                let mut longer: Vec<usize> = order.clone();
                longer.insert(place, next);
                let pairs = (0..=next).flat_map(|at| (at..=next).map(move |later| (at, later)));
                let swapped = pairs.map(|(at, later)| (longer[at], longer[later]));
                let swapped =
                    swapped.filter(|&(a, b)| a > b && effects[b].conflicts_with(effects[a]));
                by_pairs.entry(BTreeSet::from_iter(swapped)).or_insert(longer);
            }
        }
        orders = by_pairs.into_values().collect();
        (orders.len() <= MAX_ORDERS).then_some(())?;
    }
    Some(orders.split_off(1))
}

/// The conflicts of the function that is being lowered, inner ones first.
#[derive(Default)]
pub(super) struct Orders<'u> {
    all: Vec<Order<'u>>,
    /// The conflicts that have a boundary at each offset.
    by_offset: FxHashMap<usize, Vec<usize>>,
}

struct Order<'u> {
    conflict: Conflict<'u>,
    /// Empty blocks: one before all operands, one at the start of each, and one after the last.
    blocks: Vec<BlockId>,
    position: Option<Position>,
}

impl<'u> Lowering<'_, 'u> {
    pub fn open_orders(&mut self) -> Orders<'u> {
        let recipe = &self.linker.symbols.units[self.unit].recipe;
        let keeps_order =
            matches!(recipe.known_compiler().family, Family::Clang | Family::ArmClang);
        let is_call = |it: &Statement<'_>| {
            matches!(it.operation, Operation::Call(_))
                && it.callee().is_none_or(|name| !name.starts_with("llvm."))
        };
        let has_calls = self.source.iter().flat_map(|block| &block.statements).any(is_call);
        if keeps_order || self.foreign || !recipe.language.is_clangs() || !has_calls {
            return Orders::default();
        }
        let (linker, unit, mut orders) = (&mut *self.linker, self.unit, Orders::default());
        for conflict in conflicts(self.source, |locals, it| {
            linker.effects.of(&linker.symbols, unit, locals, it)
        }) {
            for &offset in &conflict.boundaries {
                orders.by_offset.entry(offset).or_default().push(orders.all.len());
            }
            orders.all.push(Order { conflict, blocks: Vec::new(), position: None });
        }
        orders
    }

    /// Starts new blocks where operands end or start before a statement.
    pub fn pass_boundaries(&mut self, orders: &mut Orders<'u>, statement: &Statement<'u>) {
        let Some(here) = orders.by_offset.get(&statement.offset) else { return };
        let starts = |&index: &usize| orders.all[index].conflict.boundaries[0] == statement.offset;
        let (opened, continued): (Vec<usize>, Vec<usize>) = here.iter().copied().partition(starts);
        for index in continued.into_iter().chain(opened.into_iter().rev()) {
            let order = &mut orders.all[index];
            for _ in 0..1 + usize::from(order.conflict.boundaries[0] == statement.offset) {
                let block = self.code.new_block();
                self.code.jump(block, &[]);
                self.code.block = block;
                order.blocks.push(block);
            }
            order.position = order.position.or(self.code.position);
            let (mut passed, next) = (Vec::new(), self.code.new_block());
            let is_whole = order.blocks.len() > order.conflict.boundaries.len();
            // A handler may use a value without passing the end, so it must keep its name.
            for name in
                order.conflict.results.iter().filter(|_| is_whole && self.handlers.is_empty())
            {
                if let Some(values) = self.locals.get_mut(name) {
                    let types: Vec<_> = values.iter().map(|&it| self.code.ty(it)).collect();
                    passed
                        .extend(std::mem::replace(values, self.code.add_parameters(next, &types)));
                }
            }
            self.code.jump(next, &passed);
            self.code.block = next;
        }
    }

    pub fn add_other_orders(&mut self, orders: Orders<'u>) {
        for Order { conflict, blocks, position } in orders.all {
            // An operand that never ends, as `abort()` does, leaves the others unlowered.
            let [fork, first, ..] = blocks[..] else { continue };
            let is_whole = blocks.len() > conflict.boundaries.len() && blocks.len() > 3;
            let starts = is_whole.then(|| self.other_starts(&conflict.effects, &blocks[1..]));
            let starts = starts.flatten();
            (self.code.block, self.code.position) = (fork, position);
            if starts.is_none() {
                self.allow_anything(OPEN_ORDER);
            }
            for start in starts.into_iter().flatten() {
                let (other, own) = self.code.fork_for_proofs();
                self.code.block = other;
                self.code.jump(start, &[]);
                self.code.block = own;
            }
            self.code.jump(first, &[]);
        }
    }

    /// Copies the operands between some boundaries for each other order, and returns the starts.
    fn other_starts(&mut self, effects: &[Effect], boundaries: &[BlockId]) -> Option<Vec<BlockId>> {
        let follows = |at: usize, test: fn(Effect, Effect) -> bool| {
            effects[..at].iter().any(|&earlier| test(earlier, effects[at]))
        };
        let all = 1..effects.len();
        if !all.clone().any(|at| follows(at, Effect::shares_memory_with)) {
            let guarded = all.filter(|&at| follows(at, Effect::guards));
            return guarded.map(|at| self.alone(boundaries, at)).collect();
        }
        let others = other_orders(effects).filter(|_| self.handlers.is_empty())?;
        let most = MAX_COPIED_INSTRUCTIONS / others.len().max(1);
        others.iter().map(|order| self.reordered(boundaries, order, most)).collect()
    }

    /// Copies one operand, and returns its start. The copy ends the run: where operands share no
    /// memory, a run that passes them all goes on alike in any order.
    fn alone(&mut self, boundaries: &[BlockId], operand: usize) -> Option<BlockId> {
        let (start, end) = (boundaries[operand], boundaries[operand + 1]);
        let own = self.operand_blocks(start, end, boundaries)?;
        let earlier = self.operand_blocks(boundaries[0], start, &[])?;
        let body = &self.code.draft.body;
        let defined = earlier.difference(&own).flat_map(|&id| {
            let results = body.blocks[id].instructions.iter().flat_map(|it| &it.results);
            results.chain(&body.blocks[id].parameters)
        });
        let defined = BTreeSet::from_iter(defined);
        // A cleanup may use what an earlier operand has made.
        let mut used = own.iter().map(|&id| &body.blocks[id]).flat_map(|block| {
            let at_end = block.terminator.operands().into_iter();
            let at_end = at_end.filter(move |_| !std::ptr::eq(block, &body.blocks[end]));
            block.instructions.iter().flat_map(|it| it.op.operands()).chain(at_end)
        });
        if used.any(|it| defined.contains(&it)) {
            return None;
        }
        let original = self.code.draft.body.blocks[end].terminator.clone();
        self.code.draft.body.blocks[end].terminator = Terminator::Stop(Stop::Assumption);
        let copy = self.reordered(&[start, end], &[0], MAX_COPIED_INSTRUCTIONS);
        self.code.draft.body.blocks[end].terminator = original;
        copy
    }

    /// The blocks from one boundary to the next; `None` if a run can leave them in another way.
    fn operand_blocks(
        &self,
        start: BlockId,
        end: BlockId,
        boundaries: &[BlockId],
    ) -> Option<BTreeSet<BlockId>> {
        let (mut found, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(id) = pending.pop() {
            let terminator = &self.code.draft.body.blocks[id].terminator;
            if matches!(terminator, Terminator::Return(_)) {
                return None;
            }
            for edge in terminator.edges().into_iter().filter(|edge| edge.target != end) {
                if boundaries.contains(&edge.target) {
                    return None;
                }
                pending.extend(found.insert(edge.target).then_some(edge.target));
            }
        }
        Some(found)
    }

    /// Copies the operands between some boundaries in an order, if that takes at `most` so many
    /// instructions. Returns the copy's start.
    fn reordered(
        &mut self,
        boundaries: &[BlockId],
        order: &[usize],
        most: usize,
    ) -> Option<BlockId> {
        let (&end, starts) = boundaries.split_last()?;
        let operands =
            boundaries.windows(2).map(|it| self.operand_blocks(it[0], it[1], boundaries));
        let mut originals: BTreeSet<BlockId> =
            operands.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        originals.insert(end);
        let draft = &mut self.code.draft;
        let size: usize =
            originals.iter().map(|&id| draft.body.blocks[id].instructions.len() + 1).sum();
        if size > most {
            return None;
        }
        let (mut blocks, mut values) =
            (FxHashMap::default(), FxHashMap::<ValueId, ValueId>::default());
        for &id in &originals {
            let mut copy = draft.body.blocks[id].clone();
            let results = copy.instructions.iter_mut().flat_map(|step| &mut step.results);
            for value in copy.parameters.iter_mut().chain(results) {
                let new = draft.body.values.push(draft.body.values[*value].clone());
                values.insert(std::mem::replace(value, new), new);
            }
            blocks.insert(id, draft.body.blocks.push(copy));
        }
        // The end of each operand now leads to the start of the next in the order.
        let mut targets = blocks.clone();
        for (place, &operand) in order.iter().enumerate() {
            let next = order.get(place + 1).map_or(&end, |&it| &starts[it]);
            targets.insert(boundaries[operand + 1], blocks[next]);
        }
        for id in &originals {
            let copy = &mut draft.body.blocks[blocks[id]];
            copy.map_operands(|value| values.get(&value).copied().unwrap_or(value));
            for edge in copy.terminator.edges_mut() {
                edge.target = targets.get(&edge.target).copied().unwrap_or(edge.target);
            }
        }
        Some(blocks[&starts[*order.first()?]])
    }
}
