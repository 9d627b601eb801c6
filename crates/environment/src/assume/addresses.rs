//! What the addresses in a body are computed from.

use floatproof_program::{Body, Constant, GlobalId, IdVec, Op, ValueId};

/// What an address is an offset from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Root {
    /// A global, with the offset if that is constant.
    Global(GlobalId, Option<i64>),
    Slot,
    /// Any other value.
    Value(ValueId),
}

/// The root of each value.
pub(super) fn roots(body: &Body) -> IdVec<ValueId, Root> {
    let own = body.values.enumerated().map(|(id, value)| match value.constant {
        Some(Constant::Global(global, offset)) => Root::Global(global, Some(offset)),
        _ => Root::Value(id),
    });
    let mut roots: IdVec<ValueId, Root> = own.collect();
    // Blocks are in an order in which each definition comes before its uses.
    for step in body.instructions() {
        match step.op {
            Op::SlotAddress(_) => roots[step.results[0]] = Root::Slot,
            Op::Offset { base, index, constant, .. } => {
                roots[step.results[0]] = match roots[base] {
                    Root::Global(id, offset) => {
                        let offset = offset.filter(|_| index.is_none());
                        Root::Global(id, offset.map(|it| it.wrapping_add(constant)))
                    }
                    other => other,
                };
            }
            _ => {}
        }
    }
    roots
}
