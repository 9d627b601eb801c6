//! Keeping locals in SSA values rather than in memory.
//!
//! A slot whose address never escapes is cut into *cells*, one for each offset that is accessed.
//! Each block at whose start a cell is live gets a parameter for it; a later pass drops the
//! parameters that turn out to be needless.

use floatproof_program::{
    BlockId, Body, Cast, Constant, IdVec, Instruction, Op, SlotId, Type, ValueId, define_ids,
};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Draft;
use super::flow::predecessors;
use super::memory::Access;

define_ids! {
    /// A piece of a slot that is always accessed whole.
    CellId;
}

struct Cell {
    ty: Type,
    name: Option<Box<str>>,
    /// The blocks that read it before they write it.
    readers: Vec<BlockId>,
    writers: Vec<BlockId>,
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
        let live = live_cells(&self.body, &cells);
        let sources = predecessors(&self.body);
        // What each block's only predecessor leaves in the cells that are live there.
        let mut inherited: IdVec<BlockId, Vec<ValueId>> = self.body.blocks.map(|_| Vec::new());
        for id in self.body.blocks.ids() {
            let start = live[id].iter().enumerate().map(|(index, &cell)| match sources[id].len() {
                0 => self.constant(Constant::Undefined(cells[cell].ty)),
                1 => inherited[id][index],
                _ => {
                    let parameter = self.value(cells[cell].ty);
                    self.offer_name(parameter, cells[cell].name.clone());
                    self.body.blocks[id].parameters.push(parameter);
                    parameter
                }
            });
            let mut held: FxHashMap<CellId, ValueId> =
                live[id].iter().copied().zip(start).collect();
            let mut out = self.rewrite_block(id, &cells, &addresses, &mut held);
            let mut terminator = self.body.blocks[id].terminator.clone();
            for edge in terminator.edges_mut() {
                for &cell in &live[edge.target] {
                    match sources[edge.target].len() {
                        1 => inherited[edge.target].push(held[&cell]),
                        _ => {
                            edge.arguments.push(self.as_type(held[&cell], cells[cell].ty, &mut out))
                        }
                    }
                }
            }
            let block = &mut self.body.blocks[id];
            (block.instructions, block.terminator) = (out, terminator);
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
                let cell = Cell { ty, name, readers: Vec::new(), writers: Vec::new() };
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
                    if step.results.is_empty() { &mut cell.writers } else { &mut cell.readers }
                        .push(id);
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
        held: &mut FxHashMap<CellId, ValueId>,
    ) -> Vec<Instruction> {
        let mut out = Vec::new();
        for step in std::mem::take(&mut self.body.blocks[id].instructions) {
            match step.op {
                Op::Store { address, value } if addresses.contains_key(&address) => {
                    let (cell, value) = (addresses[&address], self.resolve(value));
                    self.offer_name(value, cells[cell].name.clone());
                    held.insert(cell, value);
                }
                Op::Load { address, .. } if addresses.contains_key(&address) => {
                    let ty = self.body.values[step.results[0]].ty;
                    let value = self.as_type(held[&addresses[&address]], ty, &mut out);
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

/// The cells that are live at the start of each block.
fn live_cells(body: &Body, cells: &IdVec<CellId, Cell>) -> IdVec<BlockId, Vec<CellId>> {
    let sources = predecessors(body);
    let mut live: IdVec<BlockId, Vec<CellId>> = body.blocks.map(|_| Vec::new());
    for (id, cell) in cells.enumerated() {
        let mut pending = cell.readers.clone();
        while let Some(block) = pending.pop() {
            if live[block].last() != Some(&id) {
                live[block].push(id);
                let passes_on = |source: &&BlockId| cell.writers.binary_search(source).is_err();
                pending.extend(sources[block].iter().filter(passes_on));
            }
        }
    }
    live
}
