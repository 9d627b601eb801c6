//! Giving the probes of a function their ids.

use floatproof_program::{FunctionId, Id, Op, Position, Probe, ProbeId, ProbeRole, ValueId};

use super::{Linker, Placed};
use crate::Mark;
use crate::lower::Scalars;
use crate::lower::body::Lowering;

impl Linker<'_> {
    /// Adds the probes of a function, those in dead code too, and returns the first. Copies of one
    /// function, as from a header that many files include, share theirs.
    pub fn add_probes(&mut self, function: FunctionId, placed: Placed<'_>) -> Option<ProbeId> {
        let unit = &self.units[placed.0].probes;
        let Some(probes) = unit.functions.get(&placed.1.name)? else {
            self.links.unmapped.push(function);
            return None;
        };
        let mut spans = Vec::new();
        for probe in probes {
            let file = self.file_at(&unit.files[probe.span.file]);
            let position = |(line, column)| Position { file, line, column };
            spans.push((position(probe.span.start), position(probe.span.end)));
        }
        let first = ProbeId::new(self.program.probes.len());
        let key = (placed.1.name.clone(), spans.clone());
        let known = *self.first_probes.entry(key).or_insert(first);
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

impl Lowering<'_, '_> {
    /// A call of [`crate::probes::PROBE_SYMBOL`].
    pub fn probe(&mut self, arguments: &[ValueId]) -> Option<Scalars> {
        let &[index, truth] = arguments else { return None };
        let id = ProbeId(self.first_probe?.0 + u32::try_from(self.code.known_bits(index)?).ok()?);
        self.mark(Mark::Probe(id));
        let truth = (self.code.known_bits(truth) != Some(1)).then_some(truth);
        Some(self.code.effect(Op::Probe(id, truth)))
    }
}
