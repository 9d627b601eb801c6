//! Which locals are only ever accessed at fixed offsets, and in which pieces.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::Draft;
use crate::{Cast, Constant, IdVec, Instruction, Op, SlotId, Type, ValueId};

/// A copy of more scalars than this stays a copy.
const MAX_PIECES: usize = 16;

/// The slot and the byte offset of each address that is fixed.
pub(super) type Places = FxHashMap<ValueId, (SlotId, i64)>;

/// One load or store of a slot.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub offset: i64,
    pub ty: Type,
    pub stores: bool,
}

impl Draft {
    pub(super) fn places(&self) -> Places {
        let mut places = Places::default();
        for step in self.body.instructions() {
            let place = match step.op {
                Op::SlotAddress(slot) => Some((slot, 0)),
                Op::Offset { base, index: None, constant, .. } => {
                    places.get(&base).map(|&(slot, offset)| (slot, offset.wrapping_add(constant)))
                }
                _ => None,
            };
            places.extend(place.map(|place| (step.results[0], place)));
        }
        places
    }

    /// The loads and stores of each slot; `None` if its address is used in any other way. Copies
    /// and fills count as such a use unless `with_transfers` is set.
    pub(super) fn accesses(
        &self,
        places: &Places,
        with_transfers: bool,
    ) -> IdVec<SlotId, Option<Vec<Access>>> {
        let mut accesses = self.body.slots.map(|_| Some(Vec::new()));
        let mut escaped = self.escaped.clone();
        escaped.extend(self.body.blocks.iter().flat_map(|block| block.terminator.operands()));
        for step in self.body.instructions() {
            let (address, value, stores) = match step.op {
                Op::Load { address, .. } => (address, step.results[0], false),
                Op::Store { address, value } => {
                    escaped.push(value);
                    (address, value, true)
                }
                Op::Offset { index: None, .. } => continue,
                Op::Copy { .. } | Op::Fill { .. } if with_transfers => continue,
                _ => {
                    escaped.extend(step.op.operands());
                    continue;
                }
            };
            if let Some(&(slot, offset)) = places.get(&address)
                && let Some(list) = &mut accesses[slot]
            {
                list.push(Access { offset, ty: self.body.values[value].ty, stores });
            }
        }
        for (slot, _) in escaped.iter().filter_map(|value| places.get(value)) {
            accesses[*slot] = None;
        }
        accesses
    }

    /// The addresses that come from a pointer to bytes, and those that come from a pointer whose
    /// type is not known here.
    fn loaded_addresses(&self, places: &Places) -> [FxHashSet<ValueId>; 2] {
        let mut found = [FxHashSet::default(), FxHashSet::default()];
        for step in self.body.instructions() {
            let class = match step.op {
                Op::Load { address, .. } => match places.get(&address) {
                    Some((slot, _)) => self.byte_pointers.contains(slot).then_some(0),
                    None => Some(1),
                },
                Op::Offset { base, .. } => found.iter().position(|set| set.contains(&base)),
                _ => None,
            };
            class.into_iter().for_each(|class| _ = found[class].insert(step.results[0]));
        }
        found
    }

    /// Turns copies to and from small locals, and their zeroing, into loads and stores of fields.
    /// The fields must cover every byte, so that the same bytes move.
    pub(super) fn split_transfers(&mut self, pointer_bytes: u8) {
        let places = self.places();
        let accesses = self.accesses(&places, true);
        let [to_bytes, to_unknown] = self.loaded_addresses(&places);
        let pieces = |draft: &Self, address: ValueId, length: ValueId| {
            let &(slot, start) =
                places.get(&address).filter(|(slot, _)| accesses[*slot].is_some())?;
            let Constant::Int { bits, .. } = draft.body.values[length].constant? else {
                return None;
            };
            let (start, length) = (u64::try_from(start).ok()?, u64::try_from(bits).ok()?);
            let (mut pieces, mut covered) = (Vec::new(), 0);
            for &(offset, ty) in &draft.fields[slot] {
                if offset.checked_sub(start) == Some(covered) && covered < length {
                    pieces.push((covered as i64, ty));
                    covered += ty.bytes(pointer_bytes);
                }
            }
            (covered == length && pieces.len() <= MAX_PIECES).then_some(pieces)
        };
        for id in self.body.blocks.ids() {
            let mut rewritten = Vec::new();
            for step in std::mem::take(&mut self.body.blocks[id].instructions) {
                let split = match step.op {
                    Op::Copy { target, source, length } => (pieces(self, target, length))
                        .or_else(|| pieces(self, source, length))
                        .map(|pieces| (target, Some(source), pieces)),
                    Op::Fill { target, byte, length }
                        if self.body.values[byte].constant
                            == Some(Constant::zero(Type::Int(8))) =>
                    {
                        pieces(self, target, length).map(|pieces| (target, None, pieces))
                    }
                    _ => None,
                };
                match split {
                    Some((target, source, pieces)) => {
                        // No compiler copies a lone float, so that is a `memcpy` out of bytes.
                        let is_lone =
                            places.get(&target).is_some_and(|it| self.lone_floats.contains(&it.0));
                        let from_bytes = source.is_some_and(|it| {
                            to_bytes.contains(&it) || is_lone && to_unknown.contains(&it)
                        });
                        self.transfer(&step, target, source, from_bytes, &pieces, &mut rewritten);
                    }
                    None => rewritten.push(step),
                }
            }
            self.body.blocks[id].instructions = rewritten;
        }
    }

    /// All loads come before the first store, since the two sides may overlap. Floats that come
    /// `from_bytes` are read as integers, so that input gives them any bits.
    fn transfer(
        &mut self,
        original: &Instruction,
        target: ValueId,
        source: Option<ValueId>,
        from_bytes: bool,
        pieces: &[(i64, Type)],
        out: &mut Vec<Instruction>,
    ) {
        let position = original.position;
        let mut emit = |draft: &mut Self, op, ty| {
            let result = draft.value(ty);
            out.push(Instruction { op, results: smallvec![result], site: None, position });
            result
        };
        let at = |base, constant| Op::Offset { base, index: None, scale: 0, constant };
        let mut stores = Vec::new();
        for &(offset, ty) in pieces {
            let value = match source {
                Some(source) => {
                    let address = emit(self, at(source, offset), Type::Pointer);
                    let load = Op::Load { address, volatile: false };
                    match ty {
                        Type::Float(format) if from_bytes => {
                            let bits = emit(self, load, Type::Int(format.width() as u8));
                            emit(self, Op::Cast(Cast::Reinterpret, bits), ty)
                        }
                        _ => emit(self, load, ty),
                    }
                }
                None => self.constant(Constant::zero(ty)),
            };
            let op = Op::Store { address: emit(self, at(target, offset), Type::Pointer), value };
            stores.push(Instruction { op, results: smallvec![], site: None, position });
        }
        out.extend(stores);
    }
}
