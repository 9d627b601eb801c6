//! Objectives in the words of the source.

use anyhow::anyhow;
use floatproof_cover::{Letters, Objective, Path, PathError, Verdict};
use floatproof_load::Loaded;
use floatproof_program::{ProbeId, ProbeRole};
use floatproof_report::SourceCondition;

/// A longer path is shown by its ends.
const MAX_LETTERS: usize = 60;

/// The code of a probe, with the macro that it is in.
fn quoted(loaded: &Loaded, probe: ProbeId) -> String {
    let note = &loaded.project.listing.links.probe_notes[probe];
    match &note.expansion {
        _ if note.text == ":" => "the range-`for`'s test for another element".to_owned(),
        Some(expansion) => format!("`{}` in `{expansion}`", note.text),
        None => format!("`{}`", note.text),
    }
}

fn outcome(loaded: &Loaded, (probe, truth): (ProbeId, bool)) -> String {
    let code = quoted(loaded, probe);
    match loaded.project.program.probes[probe].role {
        ProbeRole::Statement => format!("{code} runs"),
        ProbeRole::Condition { .. } => format!("{code} is {truth}"),
        ProbeRole::Case if truth => format!("the switch chooses {code}"),
        ProbeRole::Case => format!("the switch passes over {code}"),
    }
}

fn outcome_with_place(loaded: &Loaded, last: (ProbeId, bool)) -> String {
    let place = loaded.place(loaded.project.program.probes[last.0].start);
    format!("{} at {place}", outcome(loaded, last))
}

pub(crate) fn condition(loaded: &Loaded, (probe, outcome): (ProbeId, bool)) -> SourceCondition {
    let place = loaded.place(loaded.project.program.probes[probe].start);
    SourceCondition {
        place,
        text: loaded.project.listing.links.probe_notes[probe].text.clone(),
        outcome,
    }
}

fn shortened(letters: &[bool]) -> String {
    let spelt = Letters(letters.to_vec()).to_string();
    match spelt.len() {
        0 => "without conditions".to_owned(),
        length if length <= MAX_LETTERS => spelt,
        length => {
            let (start, end) = (&spelt[..MAX_LETTERS / 3], &spelt[length - MAX_LETTERS / 3..]);
            format!("{start}...{end} of {length} letters")
        }
    }
}

pub(crate) fn description(loaded: &Loaded, objective: &Objective, verdict: &Verdict) -> String {
    match *objective {
        Objective::Statement(probe) => outcome(loaded, (probe, true)),
        Objective::Branch(probe, truth) => outcome(loaded, (probe, truth)),
        Objective::Independence(probe) => {
            format!("{} alone changes its decision", quoted(loaded, probe))
        }
        Objective::Boundary(probe) => {
            format!("{} flips between adjacent floats", quoted(loaded, probe))
        }
        Objective::Path(Path { ref letters, complete, last, .. }) => {
            let name =
                format!("{} {}", if complete { "path" } else { "prefix" }, shortened(&letters.0));
            match last.filter(|_| !matches!(verdict, Verdict::Covered(_))) {
                Some(last) => format!("{name}, in which last {}", outcome_with_place(loaded, last)),
                None => name,
            }
        }
    }
}

/// Why a chosen path is refused.
pub fn path_error(loaded: &Loaded, letters: &Letters, error: PathError) -> anyhow::Error {
    let PathError::Departs { fitting, last } = error else { return error.into() };
    let entries: Vec<String> =
        loaded.rules.entries.iter().map(|&id| crate::outcome::quoted(loaded, id)).collect();
    let start = format!("the path departs from {} at letter {}", entries.concat(), fitting + 1);
    match last {
        Some(last) => anyhow!(
            "{start}: after {}, in which last {}, the function ends without another condition",
            shortened(&letters.0[..fitting]),
            outcome_with_place(loaded, last),
        ),
        None => anyhow!("{start}: the function evaluates no condition"),
    }
}
