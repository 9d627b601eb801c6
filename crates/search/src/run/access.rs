//! The accesses to memory that compiled code does not make by itself.

use std::ops::Range;

use floatproof_program::interpreter::Scalar;
use floatproof_program::{FunctionId, Type, first_device_address};

use super::execution::{Ending, Execution};
use super::memory::{NarrowRange, ObjectKind};
use crate::address::{address, constant_bits, global_address, split};

/// With narrow pointers, an address this far outside an object still belongs to it.
const MARGIN: u64 = 256;
/// What the buffers of one run may grow by.
const MOST_BYTES: u64 = 1 << 25;
/// The bytes that one unit of fuel moves.
const BYTES_PER_FUEL: u64 = 8;

/// What is done with some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// They are read, as one scalar or as bytes.
    Read(Option<Type>),
    Write,
}

impl Execution<'_> {
    pub fn host_address(&mut self, pointer: u64, ty: Type, writes: bool) -> Option<u64> {
        let access = if writes { Access::Write } else { Access::Read(Some(ty)) };
        Some(self.bytes(pointer, ty.bytes(8), access)?.as_mut_ptr() as u64)
    }

    /// The bytes at a pointer. `None` if the run has ended, or if reads there give zeros and writes
    /// are dropped.
    fn bytes(&mut self, pointer: u64, length: u64, access: Access) -> Option<&mut [u8]> {
        let (index, start) = split(pointer);
        let end = start.saturating_add(length);
        let object = self.memory.object(self.snapshot, index);
        let (kind, size, read_only) =
            object.map_or((ObjectKind::Absent, 0, false), |it| (it.kind, it.size, it.read_only));
        let (writes, pointer_bytes) =
            (access == Access::Write, self.code.program.target.pointer_bytes);
        match kind {
            ObjectKind::Null if start >= first_device_address(pointer_bytes).into() => {}
            ObjectKind::Null | ObjectKind::Function => self.stop(Ending::Failed),
            ObjectKind::Input(_) if end > size => self.stop(Ending::Exhausted),
            _ if writes && (end > size || read_only) => self.stop(Ending::Failed),
            _ if end > size => {}
            _ => {
                let range = start as usize..end as usize;
                self.prepare(index, range.clone(), access)?;
                self.memory.publish(index, self.context);
                return Some(&mut self.memory.object_mut(self.snapshot, index).bytes[range]);
            }
        }
        None
    }

    /// Gives this run its own buffer for a range, and values for the bytes that it reads there.
    fn prepare(&mut self, index: usize, range: Range<usize>, access: Access) -> Option<()> {
        let object = self.memory.object(self.snapshot, index)?;
        let (held, lazy) = (object.bytes.len(), !object.regions.is_empty());
        // An input object is as long as its buffer, so that grows by no more than is needed.
        let length = match range.end {
            end if end <= held => held,
            end if lazy => end,
            end => end.max(2 * held).min(object.size as usize),
        };
        self.pay_for_bytes(
            (length - held) as u64 + self.memory.shared_bytes(self.snapshot, index),
        )?;
        let object = self.memory.object_mut(self.snapshot, index);
        object.bytes.resize(length, 0);
        if lazy {
            object.initialised.resize(object.initialised.len().max(range.end), false);
            self.memory.publish(index, self.context);
            if let Access::Read(ty) = access {
                self.initialise_lazily(index, range.clone(), ty);
            }
            let object = self.memory.object_mut(self.snapshot, index);
            object.initialised[range].fill(true);
            object.initialised_prefix += object.initialised[object.initialised_prefix..]
                .iter()
                .take_while(|&&it| it)
                .count();
        }
        Some(())
    }

    pub fn pay_for_bytes(&mut self, bytes: u64) -> Option<()> {
        self.memory.grown += bytes;
        if self.memory.grown > MOST_BYTES && !self.in_setup {
            self.stop(Ending::Exhausted);
        }
        self.spend(bytes / BYTES_PER_FUEL).then_some(())
    }

    pub fn load(&mut self, pointer: u64, ty: Type) -> u128 {
        let length = ty.bytes(self.code.program.target.pointer_bytes);
        let mut bits = [0; 16];
        if let Some(bytes) = self.bytes(pointer, length, Access::Read(Some(ty))) {
            bits[..bytes.len()].copy_from_slice(bytes);
        }
        let bits = u128::from_le_bytes(bits);
        match ty {
            Type::Pointer => self.widen(bits as u64).into(),
            _ => Scalar::from_bits(ty, bits).bits(),
        }
    }

    pub fn store(&mut self, pointer: u64, ty: Type, bits: u128) {
        let bits = if ty == Type::Pointer { self.narrow(bits as u64).into() } else { bits };
        let length = ty.bytes(self.code.program.target.pointer_bytes);
        if let Some(bytes) = self.bytes(pointer, length, Access::Write) {
            bytes.copy_from_slice(&bits.to_le_bytes()[..length as usize]);
        }
    }

    pub fn copy(&mut self, target: u64, source: u64, length: u64) {
        if length == 0 || !self.spend(length / BYTES_PER_FUEL) {
            return;
        }
        let bytes = self.bytes(source, length, Access::Read(None));
        let bytes = bytes.map(|bytes| smallvec::SmallVec::<[u8; 64]>::from_slice(bytes));
        match (self.bytes(target, length, Access::Write), bytes) {
            (Some(target), Some(bytes)) => target.copy_from_slice(&bytes),
            (Some(target), None) => target.fill(0),
            (None, _) => {}
        }
    }

    pub fn fill(&mut self, target: u64, byte: u8, length: u64) {
        if length > 0
            && self.spend(length / BYTES_PER_FUEL)
            && let Some(target) = self.bytes(target, length, Access::Write)
        {
            target.fill(byte);
        }
    }

    pub fn allocate(&mut self, size: u64) -> u64 {
        let index = self.memory.create(ObjectKind::Heap, size, None, self.context);
        if index.is_none() || size > MOST_BYTES {
            self.stop(Ending::Exhausted);
        }
        index.map_or(0, address)
    }

    pub fn free(&mut self, pointer: u64) {
        let (index, offset) = split(pointer);
        match self.memory.object(self.snapshot, index).map(|object| object.kind) {
            _ if pointer == 0 => {}
            Some(kind @ (ObjectKind::Heap | ObjectKind::Input(_))) if offset == 0 => {
                // An input object stays, since its size is read when the run is over.
                if kind == ObjectKind::Heap {
                    self.memory.object_mut(self.snapshot, index);
                    self.memory.remove(index, self.context);
                }
            }
            _ => self.stop(Ending::Failed),
        }
    }

    pub fn create_locals(&mut self, function: FunctionId) -> Option<u64> {
        let first = self.memory.next_local();
        for slot in self.code.program.functions[function].body.slots.iter() {
            self.overhead += 10;
            if self
                .memory
                .create(ObjectKind::Local, slot.size, slot.source_type, self.context)
                .is_none()
            {
                self.stop(Ending::Exhausted);
            }
        }
        Some(first)
    }

    pub fn write_initial_values(&mut self) {
        let program = self.code.program;
        for (id, global) in program.globals.enumerated() {
            for &(offset, constant) in global.initial.iter().flatten() {
                let pointer = global_address(program, id) + offset;
                self.store(pointer, constant.ty(), constant_bits(program, constant));
            }
        }
    }

    /// The number that a pointer is on the target.
    pub fn narrow(&mut self, pointer: u64) -> u64 {
        let bits = 8 * u32::from(self.code.program.target.pointer_bytes);
        // The nearest start, so that a pointer just before an object belongs to it.
        let index = split(pointer.wrapping_add(MARGIN)).0;
        if bits == 64 || index == 0 {
            return pointer;
        }
        let ranges = &self.memory.narrow_ranges;
        self.overhead += ranges.len() as u64;
        let start = ranges.iter().find(|range| range.index == index).map(|range| range.start);
        let start = start.unwrap_or_else(|| {
            let last = self.memory.narrow_ranges.last();
            let free = last.map_or(7 << (bits - 4), |range| range.start + range.size);
            let object = self.memory.object(self.snapshot, index);
            // A local's row serves other locals later, and an input object grows.
            let size = object.map_or(0, |it| it.size).clamp(1 << (bits / 2), 1 << (bits - 8));
            let start = (free + 2 * MARGIN).next_multiple_of(64);
            if (start + size) >> bits != 0 {
                self.stop(Ending::Exhausted);
            }
            self.memory.narrow_ranges.push(NarrowRange { index, start, size });
            start
        });
        start.wrapping_add(pointer.wrapping_sub(address(index))) & (u64::MAX >> (64 - bits))
    }

    /// The reverse of [`Execution::narrow`].
    pub fn widen(&self, number: u64) -> u64 {
        let ranges = &self.memory.narrow_ranges;
        let after = ranges.partition_point(|range| range.start - MARGIN <= number);
        match after.checked_sub(1).map(|index| ranges[index]) {
            Some(range) if number < range.start + range.size + MARGIN => {
                address(range.index).wrapping_add(number.wrapping_sub(range.start))
            }
            _ => number,
        }
    }
}
