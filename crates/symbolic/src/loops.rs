//! What a path needs to know of the loops of a function.

use floatproof_program::{BlockId, Body, Op};
use rustc_hash::FxHashMap;

pub(crate) struct Loop {
    /// The blocks from which an edge goes back to the header.
    pub latches: Vec<BlockId>,
    /// Whether every way into the loop passes its header. Only then are the header's parameters
    /// the only values that differ from one iteration to the next.
    pub single_entry: bool,
    /// Whether an iteration may change memory.
    pub writes: bool,
}

/// The loops by their headers.
pub(crate) type Loops = FxHashMap<BlockId, Loop>;

pub(crate) fn find(body: &Body) -> Loops {
    let loops = body.loops().into_iter().map(|(header, found)| {
        let mut steps = found.blocks.iter().flat_map(|&id| &body.blocks[id].instructions);
        let writes = steps.any(|step| {
            matches!(
                step.op,
                Op::Store { .. }
                    | Op::Copy { .. }
                    | Op::Fill { .. }
                    | Op::Free(_)
                    | Op::Call(..)
                    | Op::Havoc(_)
            )
        });
        (header, Loop { latches: found.latches, single_entry: !found.has_side_entry, writes })
    });
    loops.collect()
}
