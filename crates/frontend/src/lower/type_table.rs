//! What is known of the source types that a program has so far.

use floatproof_program::{SourceType, SourceTypeId, UnitId};
use rustc_hash::FxHashMap;

use crate::llvm::NodeId;

/// The source types made so far.
#[derive(Default)]
pub(crate) struct TypeTable {
    pub declared: FxHashMap<(UnitId, NodeId), SourceTypeId>,
    pub inferred: FxHashMap<SourceType, SourceTypeId>,
    /// Types whose shape is still to be found; a list, so that long chains need no recursion.
    pub pending: Vec<(SourceTypeId, NodeId)>,
}
