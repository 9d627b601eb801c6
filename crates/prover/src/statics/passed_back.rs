//! The infinities and NaN in a global whose address callers can get, and so give to a root.

use floatproof_environment::{Access, MemberKey, Regions, Starts};
use floatproof_program::{Constant, GlobalId, Program, Type};

use crate::sets::offsets::Offsets;
use crate::sets::set::Set;
use crate::states::bytes::read_constant;
use crate::states::fill;
use crate::states::object::{Content, Object, WeakUpdate};
use crate::statics::writes::non_finite_part;

/// The highest byte of an infinity or a NaN has these bits in every format.
const EXPONENT_BITS: u128 = 0x7c;

/// The classes of the floats that may be one, in an object that describes the global.
pub(crate) fn in_object(table: &Regions<'_>, id: GlobalId, object: &Object<Set>) -> Vec<MemberKey> {
    let cells = object.cells.iter().cloned().map(WeakUpdate::from);
    let keys = cells.chain(object.weak_updates.iter().cloned()).filter_map(|update| {
        let Content::Scalar(ty, set) = update.content else { return None };
        non_finite_part(&set)?;
        let access = Access { starts: update.offsets.into(), size: update.size, ty: Some(ty) };
        table.touched(table.global(id), access)
    });
    keys.flatten().collect()
}

/// The same in its initial value, where that is given as bytes. rustc does so.
pub(crate) fn in_bytes(program: &Program, table: &Regions<'_>, id: GlobalId) -> Vec<MemberKey> {
    let (global, mut found) = (&program.globals[id], Vec::new());
    for &(offset, constant) in global.initial.iter().flatten() {
        if !matches!(constant, Constant::Int { width: 8, bits } if bits & EXPONENT_BITS == EXPONENT_BITS)
        {
            continue;
        }
        let byte = Access { starts: Starts::at(offset as i64), size: 1, ty: None };
        let is_beyond = |&MemberKey { ty, .. }: &MemberKey| {
            let size = ty.bytes(program.target.pointer_bytes);
            let offsets = Offsets::at((offset + 1) as i64 - size as i64);
            matches!(ty, Type::Float(_))
                && (offset + 1).is_multiple_of(size)
                && read_constant(global, fill::Access { offsets, ty, size, non_finite: false })
                    .is_none_or(|set| non_finite_part(&set).is_some())
        };
        found.extend(table.touched(table.global(id), byte).into_iter().flatten().filter(is_beyond));
    }
    found
}
