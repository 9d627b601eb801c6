//! Keeping locals in SSA values rather than in memory.
//!
//! A slot whose address never escapes is cut into *cells*, one for each offset that is accessed.
//! Each block at which different writes of a cell can meet gets a parameter for it (Cytron and
//! others, 1991); later passes drop the parameters that turn out to be needless.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Draft;
use super::dominance::Dominance;
use super::memory::Access;
use crate::{
    BlockId, Body, Cast, Constant, IdVec, Instruction, Op, SlotId, Type, ValueId, define_ids,
};

define_ids! {
    /// A piece of a slot that is always accessed whole.
    CellId;
}

struct Cell {
    ty: Type,
    name: Option<Box<str>>,
    /// Whether any block reads it before it writes it.
    crosses_blocks: bool,
    writers: Vec<BlockId>,
}

/// What each cell holds, and what the writes so far have replaced.
struct Held {
    values: IdVec<CellId, ValueId>,
    earlier: Vec<(CellId, ValueId)>,
}

impl Held {
    fn set(&mut self, cell: CellId, value: ValueId) {
        self.earlier.push((cell, std::mem::replace(&mut self.values[cell], value)));
    }

    fn undo_all_but(&mut self, writes: usize) {
        self.earlier.drain(writes..).rev().for_each(|(cell, value)| self.values[cell] = value);
    }
}

/// The cell that each address names.
type Addresses = FxHashMap<ValueId, CellId>;

/// The offset and type of each cell of a slot; `None` if accesses overlap in part or leave it.
fn cut(mut accesses: Vec<Access>, size: u64, pointer_bytes: u8) -> Option<Vec<(i64, Type)>> {
    accesses.sort_by_key(|access| access.offset);
    let (mut cells, mut end) = (Vec::new(), 0);
    for group in accesses.chunk_by(|a, b| a.offset == b.offset) {
        // A float and an integer of its size can share a cell, as in a union.
        let stored = group.iter().filter(|access| access.stores).map(|access| access.ty).min();
        let ty = stored.unwrap_or(group[0].ty);
        let fits = |other: Type| match (ty, other) {
            (Type::Int(bits), float @ Type::Float(_))
            | (float @ Type::Float(_), Type::Int(bits)) => {
                u64::from(bits) == float.bytes(pointer_bytes) * 8
            }
            _ => ty == other,
        };
        let start = u64::try_from(group[0].offset).ok().filter(|&start| start >= end)?;
        end = start + ty.bytes(pointer_bytes);
        (end <= size && group.iter().all(|access| fits(access.ty))).then_some(())?;
        cells.push((group[0].offset, ty));
    }
    Some(cells)
}

impl Draft {
    /// Returns whether anything was promoted.
    pub(super) fn promote(&mut self, pointer_bytes: u8) -> bool {
        let (mut cells, addresses) = self.cells(pointer_bytes);
        if cells.is_empty() {
            return false;
        }
        self.note_accesses(&mut cells, &addresses);
        let dominance = Dominance::of(&self.body);
        let mut merged: IdVec<BlockId, Vec<(CellId, ValueId)>> =
            self.body.blocks.map(|_| Vec::new());
        for (cell, Cell { ty, name, writers, .. }) in
            cells.enumerated().filter(|(_, it)| it.crosses_blocks)
        {
            for block in dominance.meeting_points(writers) {
                let parameter = self.value(*ty);
                self.offer_name(parameter, name.clone());
                self.body.blocks[block].parameters.push(parameter);
                merged[block].push((cell, parameter));
            }
        }
        let values = cells.map(|cell| self.constant(Constant::Undefined(cell.ty)));
        let mut held = Held { values, earlier: Vec::new() };
        // Each block starts with what its immediate dominator leaves.
        let mut pending = vec![(Body::ENTRY, 0)];
        while let Some((id, writes)) = pending.pop() {
            held.undo_all_but(writes);
            merged[id].iter().for_each(|&(cell, parameter)| held.set(cell, parameter));
            let mut out = self.rewrite_block(id, &cells, &addresses, &mut held);
            let mut terminator = self.body.blocks[id].terminator.clone();
            for edge in terminator.edges_mut() {
                for &(cell, _) in &merged[edge.target] {
                    edge.arguments.push(self.as_type(held.values[cell], cells[cell].ty, &mut out));
                }
            }
            let block = &mut self.body.blocks[id];
            (block.instructions, block.terminator) = (out, terminator);
            pending.extend(
                dominance.children[id].iter().rev().map(|&child| (child, held.earlier.len())),
            );
        }
        self.apply_replacements();
        true
    }

    fn cells(&self, pointer_bytes: u8) -> (IdVec<CellId, Cell>, Addresses) {
        let places = self.places();
        let mut cells = IdVec::new();
        let mut by_place: FxHashMap<(SlotId, i64), CellId> = FxHashMap::default();
        for (id, accesses) in self.accesses(&places, false).enumerated() {
            let slot = &self.body.slots[id];
            let pieces =
                accesses.clone().and_then(|accesses| cut(accesses, slot.size, pointer_bytes));
            for (offset, ty) in pieces.into_iter().flatten() {
                let whole = slot.source_type.is_some() && slot.size < 2 * ty.bytes(pointer_bytes);
                let name = whole.then(|| slot.name.as_str().into());
                let cell = Cell { ty, name, crosses_blocks: false, writers: Vec::new() };
                by_place.insert((id, offset), cells.push(cell));
            }
        }
        let addresses =
            places.iter().filter_map(|(&value, place)| Some((value, *by_place.get(place)?)));
        (cells, addresses.collect())
    }

    fn note_accesses(&self, cells: &mut IdVec<CellId, Cell>, addresses: &Addresses) {
        for (id, block) in self.body.blocks.enumerated() {
            for step in &block.instructions {
                if let Op::Load { address, .. } | Op::Store { address, .. } = step.op
                    && let Some(&cell) = addresses.get(&address)
                    && cells[cell].writers.last() != Some(&id)
                {
                    let cell = &mut cells[cell];
                    match step.op {
                        Op::Store { .. } => cell.writers.push(id),
                        _ => cell.crosses_blocks = true,
                    }
                }
            }
        }
    }

    /// The block's instructions without the loads and stores of cells.
    fn rewrite_block(
        &mut self,
        id: BlockId,
        cells: &IdVec<CellId, Cell>,
        addresses: &Addresses,
        held: &mut Held,
    ) -> Vec<Instruction> {
        let mut out = Vec::new();
        for step in std::mem::take(&mut self.body.blocks[id].instructions) {
            match step.op {
                Op::Store { address, value } if addresses.contains_key(&address) => {
                    let (cell, value) = (addresses[&address], self.resolve(value));
                    self.offer_name(value, cells[cell].name.clone());
                    held.set(cell, value);
                }
                Op::Load { address, .. } if addresses.contains_key(&address) => {
                    let ty = self.body.values[step.results[0]].ty;
                    let value = self.as_type(held.values[addresses[&address]], ty, &mut out);
                    self.replace(step.results[0], value);
                }
                _ => out.push(step),
            }
        }
        out
    }

    fn as_type(&mut self, value: ValueId, ty: Type, out: &mut Vec<Instruction>) -> ValueId {
        if self.body.values[value].ty == ty {
            return value;
        }
        let (op, result) = (Op::Cast(Cast::Reinterpret, value), self.value(ty));
        out.push(Instruction { op, results: smallvec![result], site: None, position: None });
        result
    }
}
