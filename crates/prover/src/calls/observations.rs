//! What a job finds out besides summaries.

use std::collections::BTreeSet;

use floatproof_program::{FunctionId, Position, SiteId};
use rustc_hash::FxHashSet;

use crate::sets::pointer::ObjectId;
use crate::statics::writes::{RemainsRead, Writes};
use crate::summary::Exit;

/// What the runs of a job were seen to touch.
#[derive(Debug, Default)]
pub(crate) struct Observations {
    pub reached: FxHashSet<SiteId>,
    pub unsupported: BTreeSet<(Option<Position>, Box<str>)>,
    pub read_statics: BTreeSet<ObjectId>,
    pub remains: RemainsRead,
    pub writes: Writes,
    /// How often a havoc that is not confined was met, here or in a summary.
    pub stub_calls: u64,
    /// The same for throws.
    pub unwinds: u64,
    /// The writes to statics that other calls may see though the call has not returned.
    pub interrupted: Option<Exit>,
    /// Whether a write through an input pointer may reach a global.
    pub may_write_globals: bool,
    /// The targets of the unresolved calls that were deferred.
    pub unresolved_targets: BTreeSet<FunctionId>,
    pub broke_assumption: bool,
    /// Whether some run reaches a site, ends the program or runs code that is not followed. If
    /// none does and none returns, a broken assumption means that the assumptions contradict.
    pub reached_effect: bool,
}

impl Observations {
    pub fn add_interruption(&mut self, exit: &Exit) {
        self.interrupted =
            Some(self.interrupted.take().map_or(exit.clone(), |it| it.join(exit, None)));
    }

    pub fn absorb(&mut self, other: &Observations) {
        self.reached.extend(&other.reached);
        self.unsupported.extend(other.unsupported.iter().cloned());
        self.read_statics.extend(&other.read_statics);
        self.remains.extend(&other.remains);
        self.unresolved_targets.extend(&other.unresolved_targets);
        self.writes.absorb(&other.writes);
        other.interrupted.iter().for_each(|exit| self.add_interruption(exit));
        self.may_write_globals |= other.may_write_globals;
        self.broke_assumption |= other.broke_assumption;
        self.reached_effect |= other.reached_effect;
    }
}
