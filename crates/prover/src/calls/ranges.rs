//! The record of all values, for explaining a site and for testing the analysis.

use std::collections::BTreeMap;

use floatproof_program::{FunctionId, SiteId, ValueId};
use rustc_hash::FxHashMap;

use crate::sets::set::Set;

/// The values that the analysis found possible.
#[derive(Debug, Default)]
pub struct Ranges {
    /// Of each value, where it is defined.
    pub values: FxHashMap<(FunctionId, ValueId), Set>,
    /// Of the operands of each site that can be reached.
    pub operands: BTreeMap<SiteId, Vec<Set>>,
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

    /// Adds the values of `other`.
    pub fn absorb(&mut self, other: &Ranges) {
        other.values.iter().for_each(|(&value, set)| self.add_value(value, set));
        other.operands.iter().for_each(|(&site, sets)| self.add_operands(site, sets));
    }
}
