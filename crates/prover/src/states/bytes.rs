//! Numbers that lie in memory as single bytes, as rustc gives all of its constants.

use floatproof_program::{Constant, Global, Type};

use crate::sets::set::Set;
use crate::states::fill::{Access, Fill};
use crate::states::object::{Content, Object};

/// A read that may be at more offsets than this is not put together.
const MOST_OFFSETS: u64 = 1 << 14;
/// No scalar has more bytes.
const WIDEST: u64 = 16;

/// All that a read finds, if each byte that it may meet is known.
fn assemble(access: Access, byte_at: impl Fn(i64) -> Option<u128>) -> Option<Set> {
    let Access { offsets, ty, size, .. } = access;
    if size == 1 || ty == Type::Pointer || offsets.count() > MOST_OFFSETS {
        return None;
    }
    let width = if let Type::Int(width) = ty { width } else { 8 * size as u8 };
    let mut found = Set::empty(ty);
    for start in (offsets.low..=offsets.high).step_by(offsets.stride.max(1) as usize) {
        let mut from_highest = (start..start + size as i64).rev();
        let bits = from_highest.try_fold(0, |bits, at| Some(bits << 8 | byte_at(at)?))?;
        found = found.join(&Set::from(Constant::int(width, bits as i128)).reinterpreted(ty));
    }
    Some(found)
}

/// The same for a global that never changes.
pub(crate) fn read_constant(global: &Global, access: Access) -> Option<Set> {
    let (initial, length) = (global.initial.as_ref()?, global.size?);
    assemble(access, |at| {
        let at = u64::try_from(at).ok().filter(|&at| at < length)?;
        let near = &initial[initial.partition_point(|it| it.0 + WIDEST <= at)..];
        let mut begun = near.iter().take_while(|it| it.0 <= at);
        match begun.find(|it| at < it.0 + it.1.ty().bytes(8)) {
            None => Some(0),
            Some(&(_, Constant::Int { width: 8, bits })) => Some(bits),
            Some(_) => None,
        }
    })
}

impl<V: Clone> Object<V> {
    /// The same for a copy of such a constant.
    pub fn read_bytes(&self, access: Access, set_of: impl Fn(&V) -> Set) -> Option<Set> {
        assemble(access, |at| match &self.cells[self.touching(at, at + 1)].first()?.content {
            Content::Scalar(Type::Int(8), value) => set_of(value).int().as_singleton(),
            // A weak update hides a fill, but not a scalar.
            Content::Filled(Fill::Zero) if self.weak_updates.is_empty() => Some(0),
            _ => None,
        })
    }
}
