//! Decisions, the ways in which each can be evaluated, and the pairs that MC/DC asks for.

use std::collections::BTreeMap;

use floatproof_frontend::Project;
use floatproof_program::{ProbeId, ProbeRole, Program};

use crate::probes::note;
use crate::suite::Fact;

/// A decision with more test vectors is not worked on. Twelve conditions never have as many.
const MAX_VECTORS: usize = 512;

/// The conditions that one evaluation of a decision looks at, in order, with their truth values.
pub(crate) type Vector = Vec<(ProbeId, bool)>;

/// The decisions by their first conditions.
pub(crate) struct Decisions(pub BTreeMap<ProbeId, Decision>);

pub(crate) struct Decision {
    /// Every way to evaluate it, sorted; none if there are too many.
    pub vectors: Vec<Vector>,
    /// The result of each.
    results: Vec<bool>,
}

/// The first condition of a condition's decision, and what follows each of its outcomes.
pub(crate) fn links(program: &Program, probe: ProbeId) -> Option<(ProbeId, [Option<ProbeId>; 2])> {
    match program.probes[probe].role {
        ProbeRole::Condition { decision, next } => Some((decision, next)),
        ProbeRole::Statement | ProbeRole::Case => None,
    }
}

fn after(program: &Program, (probe, truth): (ProbeId, bool)) -> Option<ProbeId> {
    links(program, probe)?.1[usize::from(truth)]
}

impl Decision {
    fn new(project: &Project, first: ProbeId) -> Self {
        let (mut vectors, mut results) = (Vec::new(), Vec::new());
        let mut pending = vec![vec![(first, true)], vec![(first, false)]];
        while let Some(vector) = pending.pop() {
            let (probe, truth) = vector[vector.len() - 1];
            match after(&project.program, (probe, truth)) {
                _ if vectors.len() + pending.len() > MAX_VECTORS => {
                    return Self { vectors: Vec::new(), results: Vec::new() };
                }
                Some(next) => {
                    pending.extend([true, false].map(|it| [&vector[..], &[(next, it)]].concat()))
                }
                None => {
                    results.push(note(project, probe).settles[usize::from(truth)]);
                    vectors.push(vector);
                }
            }
        }
        Self { vectors, results }
    }

    /// The pairs of vectors that show a condition's effect, the one in which it is true first:
    /// they have different results, and agree on every other condition that both evaluate.
    pub fn pairs(&self, condition: ProbeId) -> Vec<[usize; 2]> {
        let with = |truth| {
            (0..self.vectors.len())
                .filter(move |&it| self.vectors[it].contains(&(condition, truth)))
        };
        let all = with(true).flat_map(|a| with(false).map(move |b| [a, b]));
        all.filter(|&[a, b]| {
            let mut others = self.vectors[a].iter().filter(|(probe, _)| *probe != condition);
            self.results[a] != self.results[b]
                && others.all(|&(probe, truth)| !self.vectors[b].contains(&(probe, !truth)))
        })
        .collect()
    }
}

impl Decisions {
    pub fn new(project: &Project, probes: &[ProbeId]) -> Self {
        let is_first =
            |&&probe: &&ProbeId| links(&project.program, probe).is_some_and(|it| it.0 == probe);
        Self(probes.iter().filter(is_first).map(|&it| (it, Decision::new(project, it))).collect())
    }

    /// The evaluations in a trace. Between two conditions of one, others may start and end.
    pub fn evaluations(&self, program: &Program, trace: &[(ProbeId, bool)]) -> Vec<Fact> {
        let mut seen = std::collections::BTreeSet::new();
        let mut unfinished: Vec<Vector> = Vec::new();
        for &(probe, truth) in trace {
            let Some((first, next)) = links(program, probe) else { continue };
            let waits = |vector: &Vector| after(program, vector[vector.len() - 1]) == Some(probe);
            let mut vector = Vec::new();
            if probe != first {
                let Some(index) = unfinished.iter().rposition(waits) else { continue };
                vector = unfinished.swap_remove(index);
                unfinished.truncate(index);
            }
            vector.push((probe, truth));
            if next[usize::from(truth)].is_some() {
                unfinished.push(vector);
            } else if let Some(Ok(index)) =
                self.0.get(&first).map(|it| it.vectors.binary_search(&vector))
            {
                seen.insert(Fact::Evaluates(first, index));
            }
        }
        seen.into_iter().collect()
    }
}
