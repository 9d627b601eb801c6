//! The findings that a terminal shows above the progress bar, until the report takes their place.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use floatproof_load::Loaded;
use floatproof_program::{Check, Goal};

/// More lines would not fit on every screen, and could then not be taken back.
const MOST_LINES: usize = 8;

/// The findings of a run that is in progress.
pub struct SoFar<'a> {
    loaded: &'a Loaded,
    /// In the order in which they were found, and the same as a set.
    checks: Mutex<(Vec<Check>, BTreeSet<Check>)>,
}

impl<'a> SoFar<'a> {
    pub fn new(loaded: &'a Loaded) -> Self {
        Self { loaded, checks: Mutex::default() }
    }

    /// Takes in what is new of `found`, and gives a line for each of the newest.
    pub fn lines(&self, found: &[Goal]) -> Vec<String> {
        let (in_order, known) = &mut *self.checks.lock().unwrap_or_else(PoisonError::into_inner);
        in_order.extend(found.iter().filter_map(|goal| {
            let &Goal::Raise(check) = goal else { return None };
            (!self.loaded.suppressions.contains_key(&check) && known.insert(check)).then_some(check)
        }));
        let (earlier, newest) = in_order.split_at(in_order.len().saturating_sub(MOST_LINES));
        let lines = newest.iter().map(|check| {
            let site = &self.loaded.project.program.sites[check.site];
            let (place, kind) = (self.loaded.place(site.position), check.kind.name());
            format!("found: {kind} in {} at {place}", site.function)
        });
        let count = (!earlier.is_empty()).then(|| format!("found: {} earlier", earlier.len()));
        count.into_iter().chain(lines).collect()
    }
}
