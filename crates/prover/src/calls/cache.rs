//! Summaries that are kept for reuse: by one job, and by all.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use floatproof_program::{FunctionId, Goal};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calls::budget::Halt;
use crate::calls::observations::Observations;
use crate::calls::ranges::Ranges;
use crate::sets::pointer::ObjectId;
use crate::statics::writes::Remains;
use crate::summary::{Context, Summary};

/// A job drops its summaries when it has more than this.
const MOST_SUMMARIES: usize = 20_000;

/// The summaries of one job.
#[derive(Default)]
pub(crate) struct SummaryCache {
    /// `None` where the function needs its caller.
    pub summaries: FxHashMap<Context, Option<Arc<Summary>>>,
    /// Those that were merged from the cases of a split call.
    pub merged: FxHashMap<Context, Arc<Summary>>,
    pub top_summaries: FxHashMap<FunctionId, Arc<Summary>>,
    /// For the targets of an unresolved call, the goals that it may meet.
    pub unresolved_goals: FxHashMap<Vec<FunctionId>, Arc<BTreeSet<Goal>>>,
    /// The context-insensitive summaries whose observations the job has taken in.
    pub insensitive_used: FxHashSet<Context>,
}

impl SummaryCache {
    pub fn make_room(&mut self) {
        if self.summaries.len() >= MOST_SUMMARIES {
            self.summaries.clear();
            self.merged.clear();
        }
    }

    /// Keeps only the summaries without alarms, which hold whatever goals are watched.
    pub fn forget_alarms(&mut self) {
        self.summaries.retain(|context, _| context.effects_only);
        self.merged.retain(|context, _| context.effects_only);
    }
}

/// The outcome of the job that analysed one context.
pub(crate) struct Insensitive {
    pub summary: Result<Arc<Summary>, Halt>,
    pub observations: Observations,
    pub ranges: Option<Ranges>,
}

/// A context, and whether the ranges of values are recorded.
type Key = (Context, bool);

/// The context-insensitive summaries that have been asked for.
#[derive(Default)]
pub(crate) struct InsensitiveCache(Mutex<FxHashMap<Key, Arc<OnceLock<Arc<Insensitive>>>>>);

impl InsensitiveCache {
    /// Forgets those that have read something that has `changed` since.
    pub fn outdate(&self, changed: &BTreeSet<ObjectId>, remains: &Remains) {
        self.all().retain(|_, cell| {
            cell.get().is_some_and(|insensitive| {
                insensitive.observations.read_statics.is_disjoint(changed)
                    && !remains.outdates(&insensitive.observations.remains)
            })
        });
    }

    pub fn clear(&self) {
        self.all().clear();
    }

    pub(super) fn all(
        &self,
    ) -> std::sync::MutexGuard<'_, FxHashMap<Key, Arc<OnceLock<Arc<Insensitive>>>>> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
