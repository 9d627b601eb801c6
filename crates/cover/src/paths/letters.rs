//! How probes are encoded as the letters of a path.
//!
//! A condition is its truth value. A switch tries its labels in order, like a chain of `if`s: `F`
//! for each that it passes over, then `T`; the last label is what remains, and needs no `T`.

use floatproof_frontend::Project;
use floatproof_program::{ProbeId, ProbeRole};
use floatproof_symbolic::Route;

use crate::probes::note;

/// The letters of passing a probe.
pub(super) fn letters_of(
    project: &Project,
    (probe, truth): (ProbeId, bool),
) -> impl Iterator<Item = bool> + use<> {
    let (passed_over, last) = match project.program.probes[probe].role {
        ProbeRole::Statement => (0, None),
        ProbeRole::Condition { .. } => (0, Some(truth)),
        ProbeRole::Case => {
            let labels = &note(project, probe).labels;
            let index = labels.iter().position(|&label| label == probe).unwrap_or_default();
            (index, (index + 1 < labels.len()).then_some(true))
        }
    };
    std::iter::repeat_n(false, passed_over).chain(last)
}

/// Calls `action` with the route that takes exactly the runs that start with these letters.
pub(super) fn with_route<T>(
    project: &Project,
    letters: &[bool],
    action: impl FnOnce(&Route<'_>) -> T,
) -> T {
    let step = |position: usize, probe, truth| {
        let mut pairs = letters_of(project, (probe, truth)).zip(letters.iter().skip(position));
        pairs.try_fold(position, |next, (letter, &wanted)| (letter == wanted).then_some(next + 1))
    };
    action(&Route { length: letters.len(), step: &step })
}
