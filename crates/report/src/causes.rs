//! Findings that have one cause.

use std::collections::BTreeMap;

use crate::{Check, Finding, Group, Place, Precondition};

/// What findings of the second group may have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'r> {
    Precondition(&'r Precondition),
    /// Without one, `0 / 0` and `1 / 0` at one operation still belong together.
    Operation((&'r Place, u32, &'r str, &'r str)),
}

/// Gathers the findings of the second group by cause, each at the place of its first one. Any other
/// finding stands alone.
pub fn by_cause<'r>(findings: &[(&'r Check, &'r Finding)]) -> Vec<Vec<(&'r Check, &'r Finding)>> {
    let (mut gathered, mut places) = (Vec::new(), BTreeMap::new());
    for &(check, finding) in findings {
        let cause = match &finding.precondition {
            Some(precondition) => Cause::Precondition(precondition),
            None => Cause::Operation(check.site()),
        };
        let place = match finding.group() {
            Group::Domain => *places.entry((check.standing(), cause)).or_insert(gathered.len()),
            Group::Likely | Group::Remote => gathered.len(),
        };
        if place == gathered.len() {
            gathered.push(Vec::new());
        }
        gathered[place].push((check, finding));
    }
    gathered
}
