//! For one entry, the boxes of arguments in which each goal is not yet ruled out.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{BlockId, Goal};

use crate::sets::set::Set;
use crate::summary::Alarm;

/// Some arguments, and the goals that runs with them may meet.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub arguments: Vec<Set>,
    /// In rising order.
    pub goals: Vec<Goal>,
    /// The only blocks of the entry in which they may; `None` for any.
    pub blocks: Option<Vec<BlockId>>,
    /// How many splits it came from.
    pub depth: u32,
}

/// A run that meets a goal has arguments in one of the regions that list it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions(pub Vec<Region>);

impl Region {
    pub fn lists(&self, goal: Goal) -> bool {
        self.goals.binary_search(&goal).is_ok()
    }

    /// Grows to hold the runs of `other` too.
    pub fn absorb(&mut self, other: &Region) {
        self.arguments
            .iter_mut()
            .zip(&other.arguments)
            .for_each(|(own, other)| *own = own.join(other));
        self.blocks = self.blocks.take().zip(other.blocks.as_ref()).map(|(mut own, other)| {
            own.extend(other);
            own.sort_unstable();
            own.dedup();
            own
        });
    }
}

impl Regions {
    pub fn goals(&self) -> BTreeSet<Goal> {
        self.0.iter().flat_map(|region| &region.goals).copied().collect()
    }

    /// Adds the alarms of a run on `arguments`. Those of one block are split together later.
    pub fn add(
        &mut self,
        arguments: &[Set],
        alarms: impl IntoIterator<Item = (Goal, Alarm)>,
        depth: u32,
    ) {
        let mut by_block: BTreeMap<Option<BlockId>, Region> = BTreeMap::new();
        for (goal, alarm) in alarms {
            let region = Region {
                arguments: alarm.arguments.unwrap_or_else(|| arguments.to_vec()),
                goals: Vec::new(),
                blocks: Some(alarm.blocks.to_vec()),
                depth,
            };
            let group = by_block.entry(alarm.blocks.first().copied());
            group.and_modify(|group| group.absorb(&region)).or_insert(region).goals.push(goal);
        }
        self.0.extend(by_block.into_values());
    }

    /// Takes out the goals that `taken` accepts, from the region at `index`.
    pub fn take(&mut self, index: usize, taken: impl Fn(Goal) -> bool) -> Region {
        let region = &mut self.0[index];
        let goals = region.goals.extract_if(.., |goal| taken(*goal)).collect();
        if region.goals.is_empty() {
            return Region { goals, ..self.0.remove(index) };
        }
        Region {
            goals,
            arguments: region.arguments.clone(),
            blocks: region.blocks.clone(),
            depth: region.depth,
        }
    }

    /// One region that holds all those of `goals`.
    pub fn hull(&self, goals: &[Goal]) -> Option<Region> {
        let mut listing =
            self.0.iter().filter(|region| goals.iter().any(|&goal| region.lists(goal)));
        let mut hull = Region { goals: goals.to_vec(), depth: 0, ..listing.next()?.clone() };
        listing.for_each(|region| hull.absorb(region));
        Some(hull)
    }

    pub fn remove(&mut self, removed: impl Fn(Goal) -> bool) {
        self.0.retain_mut(|region| {
            region.goals.retain(|&goal| !removed(goal));
            !region.goals.is_empty()
        });
    }
}
