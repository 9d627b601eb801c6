//! The objects of a run, as tainted bytes.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Base, Crash, Ending, Pointer, Resource, Scalar, Taint, Tainted};
use crate::{GlobalId, Type, first_device_address};

/// Objects get addresses from here on, clear of the usual places of devices.
const FIRST_ADDRESS: u64 = 0x7000_0000;
/// The gap between objects, so that a pointer just outside one still belongs to it.
const GAP: u64 = 1024;
/// What an object or an address costs besides its bytes.
const OVERHEAD: u64 = 32;

#[derive(Clone, Debug)]
struct Object {
    size: u64,
    /// The bytes up to the last one written; the rest are zero, with the taint `unwritten`.
    bytes: Vec<(u8, Taint)>,
    unwritten: Taint,
    read_only: bool,
    written: bool,
}

impl Object {
    fn span(&self, offset: i64, length: u64) -> Option<Range<usize>> {
        let start = u64::try_from(offset).ok()?;
        let end = start.checked_add(length).filter(|&end| end <= self.size)?;
        Some(start as usize..end as usize)
    }

    fn byte(&self, offset: i64) -> (u8, Taint) {
        match self.span(offset, 1) {
            Some(span) => self.bytes.get(span.start).copied().unwrap_or((0, self.unwritten)),
            None => (0, Taint::UNDEFINED),
        }
    }
}

/// All live objects. A clone shares each one until it writes to it.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub pointer_bytes: u8,
    pub limit: u64,
    used: u64,
    created: u64,
    objects: FxHashMap<Base, Arc<Object>>,
    /// Numeric addresses are given out only when needed, so that 32 bits are enough.
    addresses: FxHashMap<Base, u64>,
    /// The same by rising address, each with the size of its object.
    windows: Vec<(u64, u64, Base)>,
}

impl Memory {
    pub fn contains(&self, base: Base) -> bool {
        self.objects.contains_key(&base)
    }

    /// The first of `count` numbers that no local or allocation has had.
    pub fn fresh_numbers(&mut self, count: u64) -> u64 {
        self.created += count;
        self.created - count
    }

    pub fn create(&mut self, base: Base, size: u64, unwritten: Taint) -> Result<(), Ending> {
        self.remove(base);
        self.charge(OVERHEAD)?;
        let object =
            Object { size, bytes: Vec::new(), unwritten, read_only: false, written: false };
        self.objects.insert(base, Arc::new(object));
        Ok(())
    }

    /// Makes the present contents of an object its initial ones.
    pub fn seal(&mut self, base: Base, read_only: bool) {
        if let Some(object) = self.objects.get_mut(&base).map(Arc::make_mut) {
            (object.read_only, object.written) = (read_only, false);
        }
    }

    /// Whether there was such an object.
    pub fn remove(&mut self, base: Base) -> bool {
        let Some(object) = self.objects.remove(&base) else { return false };
        self.used -= OVERHEAD + object.bytes.len() as u64;
        true
    }

    fn charge(&mut self, bytes: u64) -> Result<(), Ending> {
        self.used = (self.used.checked_add(bytes).filter(|&used| used <= self.limit))
            .ok_or(Ending::OverLimit(Resource::Bytes))?;
        Ok(())
    }

    fn greatest_address(&self) -> u64 {
        u64::MAX >> (64 - 8 * u32::from(self.pointer_bytes))
    }

    /// The numeric address of an object of this size.
    pub fn reserve(&mut self, base: Base, size: u64) -> Result<u64, Ending> {
        if let Some(&start) = self.addresses.get(&base) {
            return Ok(start);
        }
        let first = FIRST_ADDRESS.min(self.greatest_address() / 2);
        let free = self.windows.last().map_or(first, |&(start, size, _)| start + size + GAP);
        let start = free.next_multiple_of(64);
        if start.saturating_add(size).saturating_add(2 * GAP) >= self.greatest_address() {
            return Err(Ending::OverLimit(Resource::Bytes));
        }
        self.charge(OVERHEAD)?;
        self.addresses.insert(base, start);
        self.windows.push((start, size, base));
        Ok(start)
    }

    /// The numeric address of a pointer.
    pub fn address(&mut self, Pointer { base, offset }: Pointer) -> Result<u64, Ending> {
        let size = self.objects.get(&base).map_or(0, |object| object.size);
        let start = if base == Base::Null { 0 } else { self.reserve(base, size)? };
        Ok(start.wrapping_add_signed(offset) & self.greatest_address())
    }

    /// The reverse of [`Memory::address`].
    pub fn pointer(&self, address: u64) -> Pointer {
        let after = self.windows.partition_point(|&(start, ..)| start - GAP / 2 <= address);
        match after.checked_sub(1).map(|index| self.windows[index]) {
            Some((start, size, base)) if address < start + size + GAP / 2 => {
                Pointer { base, offset: address.wrapping_sub(start) as i64 }
            }
            _ => Pointer::NULL.plus(address as i64),
        }
    }

    /// Bytes outside any live object are undefined.
    pub fn read(
        &self,
        from: Pointer,
        length: u64,
    ) -> Result<impl DoubleEndedIterator<Item = (u8, Taint)>, Ending> {
        check_access(from, self.pointer_bytes)?;
        let object = self.objects.get(&from.base);
        Ok((0..length).map(move |index| {
            let offset = from.offset.wrapping_add(index as i64);
            object.map_or((0, Taint::UNDEFINED), |object| object.byte(offset))
        }))
    }

    pub fn write(
        &mut self,
        to: Pointer,
        length: u64,
        bytes: impl Iterator<Item = (u8, Taint)>,
    ) -> Result<(), Ending> {
        check_access(to, self.pointer_bytes)?;
        if to.base == Base::Null {
            return Ok(());
        }
        let object = self.objects.get(&to.base).filter(|object| !object.read_only);
        let (span, held) = object
            .and_then(|object| Some((object.span(to.offset, length)?, object.bytes.len())))
            .ok_or(Ending::Crashed(Crash::BadWrite))?;
        self.charge(span.end.saturating_sub(held) as u64)?;
        if let Some(object) = self.objects.get_mut(&to.base).map(Arc::make_mut) {
            object.bytes.resize(span.end.max(held), (0, object.unwritten));
            object.bytes[span].iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
            object.written = true;
        }
        Ok(())
    }

    pub fn load(&self, from: Pointer, ty: Type) -> Result<Tainted, Ending> {
        let bytes = self.read(from, ty.bytes(self.pointer_bytes))?;
        let (bits, taint) = bytes.rev().fold((0, Taint::NONE), |(bits, all), (byte, taint)| {
            (bits << 8 | u128::from(byte), all | taint)
        });
        Ok(match ty {
            Type::Pointer => (Scalar::Pointer(self.pointer(bits as u64)), taint),
            _ => (Scalar::from_bits(ty, bits), taint),
        })
    }

    pub fn store(&mut self, to: Pointer, (value, taint): Tainted) -> Result<(), Ending> {
        let bits = match value {
            Scalar::Pointer(pointer) => self.address(pointer)?.into(),
            _ => value.bits(),
        };
        let bytes = bits.to_le_bytes().into_iter().map(|byte| (byte, taint));
        self.write(to, value.ty().bytes(self.pointer_bytes), bytes)
    }

    pub fn is_written(&self, base: Base) -> bool {
        self.objects.get(&base).is_some_and(|object| object.written)
    }

    /// The globals that have been used, in no order.
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> {
        self.objects.keys().filter_map(|base| match base {
            Base::Global(id) => Some(*id),
            _ => None,
        })
    }

    pub fn written_globals(&self) -> impl Iterator<Item = GlobalId> {
        self.globals().filter(|&id| self.is_written(Base::Global(id)))
    }

    /// The bytes that each object has been given, in no order.
    pub fn contents(&self) -> impl Iterator<Item = Vec<u8>> {
        self.objects.values().map(|object| object.bytes.iter().map(|byte| byte.0).collect())
    }
}

fn check_access(pointer: Pointer, pointer_bytes: u8) -> Result<(), Ending> {
    match pointer.base {
        Base::Null if pointer.offset >= first_device_address(pointer_bytes).into() => Ok(()),
        Base::Null | Base::Function(_) | Base::UnknownFunction => {
            Err(Ending::Crashed(Crash::BadPointer))
        }
        _ => Ok(()),
    }
}
