//! What a job finds out besides summaries.

use std::collections::BTreeSet;

use floatproof_program::{FunctionId, Position, SiteId};
use rustc_hash::FxHashSet;

use crate::sets::pointer::ObjectId;
use crate::statics::global_invariant::Writes;

/// What the runs of a job were seen to touch.
#[derive(Debug, Default)]
pub(crate) struct Observations {
    pub reached: FxHashSet<SiteId>,
    pub unsupported: BTreeSet<(Option<Position>, Box<str>)>,
    pub read_statics: BTreeSet<ObjectId>,
    pub writes: Writes,
    pub stub_calls: u64,
    /// The targets of the unresolved calls that were deferred.
    pub unresolved_targets: BTreeSet<FunctionId>,
    pub broke_assumption: bool,
    /// Whether some run reaches a site, ends the program or runs code that is not followed. If
    /// none does and none returns, a broken assumption means that the assumptions contradict.
    pub reached_effect: bool,
}

impl Observations {
    pub fn absorb(&mut self, other: &Observations) {
        self.reached.extend(&other.reached);
        self.unsupported.extend(other.unsupported.iter().cloned());
        self.read_statics.extend(&other.read_statics);
        self.unresolved_targets.extend(&other.unresolved_targets);
        self.writes.absorb(&other.writes);
        self.broke_assumption |= other.broke_assumption;
        self.reached_effect |= other.reached_effect;
    }
}
