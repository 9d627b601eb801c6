//! The probes that the entries can reach, and what the frontend knows of them.

use std::collections::BTreeSet;

use floatproof_frontend::{ProbeNote, Project};
use floatproof_program::{Body, FunctionId, Op, ProbeId, ProbeRole, Program};

/// The probes that a body fires.
pub(crate) fn fired_in(body: &Body) -> impl Iterator<Item = ProbeId> {
    body.instructions().filter_map(|step| match step.op {
        Op::Probe(probe, _) => Some(probe),
        _ => None,
    })
}

/// The probes of all that `entries` reach in the call graph, those in dead code too.
pub(crate) fn within(program: &Program, entries: &[FunctionId]) -> Vec<ProbeId> {
    let reached = program.reach(entries.iter().copied()).functions;
    let bodies = reached.iter().map(|&id| &program.functions[id].body);
    // A copy of a function has the probes of the first copy.
    let owners: BTreeSet<FunctionId> =
        bodies.flat_map(fired_in).map(|probe| program.probes[probe].function).collect();
    program.probes.ids().filter(|&id| owners.contains(&program.probes[id].function)).collect()
}

pub(crate) fn note(project: &Project, probe: ProbeId) -> &ProbeNote {
    &project.listing.links.probe_notes[probe]
}

/// The truth values that count at a probe.
pub(crate) fn outcomes(program: &Program, probe: ProbeId) -> &'static [bool] {
    match program.probes[probe].role {
        ProbeRole::Condition { .. } => &[true, false],
        ProbeRole::Statement | ProbeRole::Case => &[true],
    }
}
