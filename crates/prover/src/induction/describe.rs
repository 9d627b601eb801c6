//! Bounds in words.

use floatproof_range::Interval;

use crate::algebra::interval::{IntervalExt, constraint};
use crate::induction::search::Bounds;
use crate::sets::set::Set;

impl Bounds {
    /// The constraints on the floats that have a `name`.
    pub fn describe(&self, name: impl Fn(usize) -> Option<String>) -> Vec<String> {
        let sides = self.sets.iter().enumerate().filter_map(|(variable, set)| {
            let Set::Float(set) = set else { return None };
            Some(constraint(&name(variable)?, Interval::of_floats(set)?))
        });
        let norms =
            self.norms.iter().filter(|it| it.1.is_bounded()).filter_map(|(members, total)| {
                let squares = members.iter().map(|&it| Some(name(it)? + "^2"));
                Some(constraint(&squares.collect::<Option<Vec<_>>>()?.join(" + "), *total))
            });
        sides.chain(norms).collect()
    }
}
