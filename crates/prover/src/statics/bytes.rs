//! Numbers in constants that are given byte by byte, as rustc gives all of its own.

use floatproof_program::{Constant, Global, Type};

use crate::sets::set::Set;
use crate::states::fill::Access;

/// A read that may be at more offsets than this finds any bits.
const MOST_OFFSETS: u64 = 1 << 14;

/// All that a read finds in a global that never changes, if it meets only single bytes there.
pub(super) fn read(global: &Global, access: Access) -> Option<Set> {
    let Access { offsets, ty, size, .. } = access;
    let (initial, length) = (global.initial.as_ref()?, global.size?);
    let is_bytes = initial.iter().take(64).any(|it| it.1.ty() == Type::Int(8));
    let offsets =
        offsets.within(0, length.checked_sub(size)? as i64).filter(|it| *it == offsets)?;
    if !is_bytes || size == 1 || ty == Type::Pointer || offsets.count() > MOST_OFFSETS {
        return None;
    }
    let width = match ty {
        Type::Int(width) => width,
        _ => 8 * size as u8,
    };
    let mut found = Set::empty(ty);
    for start in (offsets.low as u64..=offsets.high as u64).step_by(offsets.stride.max(1) as usize)
    {
        // A wider scalar that starts earlier may reach into the read. None has more than 16 bytes.
        let near = &initial[initial.partition_point(|it| it.0 + 16 <= start)..];
        let mut value = 0;
        for &(at, constant) in near.iter().take_while(|it| it.0 < start + size) {
            match constant {
                _ if at + constant.ty().bytes(8) <= start => {}
                Constant::Int { width: 8, bits } => value |= bits << (8 * (at - start)),
                _ => return None,
            }
        }
        found = found.join(&Set::from(Constant::int(width, value as i128)).reinterpreted(ty));
    }
    Some(found)
}
