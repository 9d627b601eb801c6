//! The record of all values and loop invariants, for explaining a site and for testing the analysis.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use floatproof_program::{BlockId, FunctionId, Position, SiteId, ValueId};
use floatproof_range::Interval;
use rustc_hash::FxHashMap;

use crate::algebra::interval::constraint;
use crate::sets::set::Set;

/// What holds whenever a run gets to the head of a loop, in the names of the source.
///
/// It prints with one constraint to a line. Memory behind a parameter is named by the pointer that
/// the function was called with.
#[derive(Clone, Debug)]
pub struct LoopInvariant {
    /// Where the loop's first instruction comes from.
    pub position: Option<Position>,
    /// All the constraints of one case hold. Calls with different arguments may differ in their case.
    pub cases: BTreeSet<Vec<String>>,
    /// The floats that have one name in every case.
    floats: BTreeMap<String, Set>,
}

impl LoopInvariant {
    pub(crate) fn new(
        position: Option<Position>,
        case: Vec<String>,
        floats: BTreeMap<String, Set>,
    ) -> Self {
        Self { position, cases: BTreeSet::from([case]), floats }
    }

    /// The useful bounds on floats that hold in every case, to a few digits.
    pub fn bounds(&self) -> impl Iterator<Item = String> {
        let useful = self.floats.iter().filter(|(_, set)| !set.is_vast());
        useful.filter_map(|(name, set)| Some(constraint(name, Interval::of_floats(set.float())?)))
    }
}

impl fmt::Display for LoopInvariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            |case: &Vec<String>| if case.is_empty() { "true".to_owned() } else { case.join("\n") };
        f.write_str(&self.cases.iter().map(text).collect::<Vec<_>>().join("\nor\n"))
    }
}

/// The values that the analysis found possible.
#[derive(Debug, Default)]
pub struct Ranges {
    /// Of each value, where it is defined.
    pub values: FxHashMap<(FunctionId, ValueId), Set>,
    /// Of the operands of each site that can be reached.
    pub operands: BTreeMap<SiteId, Vec<Set>>,
    /// Of each loop that can be reached, by its head.
    pub loops: BTreeMap<(FunctionId, BlockId), LoopInvariant>,
}

impl Ranges {
    pub(crate) fn add_value(&mut self, value: (FunctionId, ValueId), set: &Set) {
        self.values
            .entry(value)
            .and_modify(|known| *known = known.join(set))
            .or_insert_with(|| set.clone());
    }

    pub(crate) fn add_operands(&mut self, site: SiteId, sets: &[Set]) {
        let known = self.operands.entry(site).or_insert_with(|| sets.to_vec());
        // A template's instances share a site, but not its types.
        for (known, set) in known.iter_mut().zip(sets).filter(|(known, set)| known.ty() == set.ty())
        {
            *known = known.join(set);
        }
    }

    pub(crate) fn add_loop(&mut self, head: (FunctionId, BlockId), more: &LoopInvariant) {
        let known = self.loops.entry(head).or_insert_with(|| more.clone());
        known.cases.extend(more.cases.iter().cloned());
        known.floats.retain(|name, set| {
            let other = more.floats.get(name).filter(|it| it.ty() == set.ty());
            other.map(|other| *set = set.join(other)).is_some()
        });
    }

    /// Adds the values of `other`.
    pub fn absorb(&mut self, other: &Ranges) {
        other.values.iter().for_each(|(&value, set)| self.add_value(value, set));
        other.operands.iter().for_each(|(&site, sets)| self.add_operands(site, sets));
        other.loops.iter().for_each(|(&head, invariant)| self.add_loop(head, invariant));
    }
}
