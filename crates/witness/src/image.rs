//! A piece of input memory that can be read in other units than it was written in.

use std::collections::BTreeMap;

use floatproof_float::Float;
use floatproof_program::{Cell, Datum, Type};

/// The bytes and pointers that an input sets.
#[derive(Clone, Default)]
pub(crate) struct Image {
    bytes: BTreeMap<u64, u8>,
    pointers: BTreeMap<u64, Datum>,
    /// The type of each number that was stored, by its first byte.
    types: BTreeMap<u64, Type>,
}

impl FromIterator<Cell> for Image {
    fn from_iter<Cells: IntoIterator<Item = Cell>>(cells: Cells) -> Self {
        let mut image = Self::default();
        cells.into_iter().for_each(|cell| image.store(cell.offset, cell.value));
        image
    }
}

fn width(ty: Type) -> u64 {
    ty.bytes(0)
}

impl Image {
    pub fn store(&mut self, offset: u64, value: Datum) {
        let bits = match value {
            Datum::Int { bits, .. } => bits,
            Datum::Float(value) => value.to_memory(),
            pointer => {
                self.pointers.insert(offset, pointer);
                return;
            }
        };
        self.types.insert(offset, value.ty());
        self.bytes.extend((offset..offset + width(value.ty())).zip(bits.to_le_bytes()));
    }

    /// The offset of the first thing that is set from `start` up to `end`.
    pub fn first_in(&self, start: u64, end: u64) -> Option<u64> {
        let span = start..end.max(start);
        let byte = self.bytes.range(span.clone()).next().map(|(&offset, _)| offset);
        byte.into_iter().chain(self.pointers.range(span).next().map(|(&offset, _)| offset)).min()
    }

    /// The type of what was stored at an offset.
    pub fn type_at(&self, offset: u64) -> Option<Type> {
        let pointer = self.pointers.contains_key(&offset).then_some(Type::Pointer);
        pointer.or(self.types.get(&offset).copied())
    }

    /// The value at an offset. What is not set is zero.
    pub fn load(&self, offset: u64, ty: Type) -> Datum {
        let bytes = (offset..offset + width(ty)).rev().map(|at| self.bytes.get(&at));
        let bits = bytes.fold(0, |bits, byte| bits << 8 | u128::from(*byte.unwrap_or(&0)));
        match ty {
            Type::Int(_) => Datum::fitted(Some(Datum::Int { width: 128, bits }), ty),
            Type::Float(format) => Datum::Float(Float::from_memory(format, bits)),
            Type::Pointer => self.pointers.get(&offset).copied().unwrap_or(Datum::Null),
        }
    }

    /// Removes and returns the value at an offset, if any of it is set.
    pub fn take(&mut self, offset: u64, ty: Type) -> Option<Datum> {
        if ty == Type::Pointer {
            return self.pointers.remove(&offset);
        }
        let value = self.load(offset, ty);
        let removed = (offset..offset + width(ty)).filter_map(|at| self.bytes.remove(&at)).count();
        (removed > 0).then_some(value)
    }

    /// Whether any of these bits is set.
    pub fn has_bits(&self, first: u64, count: u8) -> bool {
        self.bytes.range(first / 8..(first + u64::from(count)).div_ceil(8)).next().is_some()
    }

    /// Clears and returns a bit-field. Its bytes stay, for the fields that share them.
    pub fn take_bits(&mut self, first: u64, count: u8) -> u128 {
        (first..first + u64::from(count)).rev().fold(0, |bits, at| {
            let byte = self.bytes.get_mut(&(at / 8));
            let old = byte.map_or(0, |byte| std::mem::replace(byte, *byte & !(1 << (at % 8))));
            bits << 1 | u128::from(old >> (at % 8) & 1)
        })
    }

    pub fn store_bits(&mut self, first: u64, count: u8, bits: u128) {
        for (index, at) in (first..first + u64::from(count)).enumerate().take(128) {
            *self.bytes.entry(at / 8).or_default() |= ((bits >> index & 1) as u8) << (at % 8);
        }
    }

    /// All that is left, in the units that it was stored in where those are whole.
    pub fn into_cells(mut self) -> Vec<Cell> {
        let mut cells = Vec::new();
        while let Some(offset) = self.first_in(0, u64::MAX) {
            let is_whole =
                |ty: &Type| (offset..offset + width(*ty)).all(|at| self.bytes.contains_key(&at));
            let ty = self.type_at(offset).filter(is_whole).unwrap_or(Type::Int(8));
            cells.extend(self.take(offset, ty).map(|value| Cell { offset, value }));
        }
        cells
    }
}
