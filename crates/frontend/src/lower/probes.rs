//! Giving the probes of a function their ids.

use floatproof_program::{FunctionId, Id, Position, Probe, ProbeId, ProbeRole};

use super::Linker;
use super::symbols::Placed;

impl Linker<'_> {
    /// Adds the probes of a function, those in dead code too, and returns the first. Copies of one
    /// function, as from a header that many files include, share theirs.
    pub fn add_probes(&mut self, function: FunctionId, placed: Placed<'_>) -> Option<ProbeId> {
        let unit = &self.symbols.units[placed.0].probes;
        let Some(probes) = unit.functions.get(&placed.1.name)? else {
            self.links.unmapped.push(function);
            return None;
        };
        let mut spans = Vec::new();
        for probe in probes {
            let file = self.tables.files.at(&unit.files[probe.span.file]);
            let position = |(line, column)| Position { file, line, column };
            spans.push((position(probe.span.start), position(probe.span.end)));
        }
        let first = ProbeId::new(self.program.probes.len());
        let key = (placed.1.name.clone(), spans.clone());
        let known = *self.tables.first_probes.entry(key).or_insert(first);
        let shift = |id: ProbeId| ProbeId(known.0 + id.0);
        let rows = probes.iter().map(|probe| {
            let role = match probe.role {
                ProbeRole::Condition { decision, next } => ProbeRole::Condition {
                    decision: shift(decision),
                    next: next.map(|next| next.map(shift)),
                },
                ref role => role.clone(),
            };
            let mut note = probe.note.clone();
            note.labels.iter_mut().for_each(|label| *label = shift(*label));
            (role, note)
        });
        for (index, ((role, note), (start, end))) in rows.zip(spans).enumerate() {
            if known == first {
                self.program.probes.push(Probe { function, start, end, role });
                self.links.probe_notes.push(note);
            } else {
                // Macros can make the copies differ; then no one account of them is true.
                let id = shift(ProbeId::new(index));
                self.links.probe_notes[id].lost |=
                    note.lost || self.program.probes[id].role != role;
            }
        }
        Some(known)
    }
}
