//! What is open for one root, and what has been spent on it.

use std::collections::BTreeMap;

use floatproof_program::Goal;

use crate::proof::regions::Regions;

/// What has been spent on one goal of one root.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    pub steps: u64,
    /// The level of precision; past the last, the goal is given up.
    pub level: usize,
    /// Whether all its regions have been tried at once at that level.
    pub tried_whole: bool,
}

/// How far the work on one root has come.
#[derive(Clone, Debug)]
pub(crate) struct Progress {
    pub regions: Regions,
    pub efforts: BTreeMap<Goal, Effort>,
}

impl Progress {
    pub fn new(regions: Regions) -> Self {
        Self { regions, efforts: BTreeMap::new() }
    }

    pub fn effort(&self, goal: Goal) -> Effort {
        self.efforts.get(&goal).copied().unwrap_or_default()
    }
}
