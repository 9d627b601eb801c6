//! Trace partitioning (Mauborgne and Rival, 2005): the states that are kept apart at one point.

use crate::graph::Graph;
use crate::states::state::State;

/// States that have reached one point, of which only so many are kept apart.
#[derive(Clone, Default)]
pub(crate) struct Partition(Vec<(Option<u64>, State)>);

impl Partition {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a state. Beyond `most_states` of them, the last two that are alike are joined.
    pub fn add(&mut self, state: State, most_states: usize, graph: &mut Graph) {
        for entry in self.0.iter_mut().rev().take(if graph.relational { most_states } else { 0 }) {
            if let Some(merged) = entry.1.merged(&state, graph) {
                *entry = (None, merged);
                return;
            }
        }
        self.0.push((None, state));
        if self.0.len() <= most_states {
            return;
        }
        let last = self.0.len() - 1;
        if most_states > 1 {
            for (signature, state) in &mut self.0 {
                signature.get_or_insert_with(|| state.signature(graph));
            }
        }
        let mut pairs = (1..=last)
            .rev()
            .flat_map(|later| (0..later).rev().map(move |earlier| (earlier, later)));
        let (earlier, later) =
            pairs.find(|&(a, b)| self.0[a].0 == self.0[b].0).unwrap_or((last - 1, last));
        let (second, first) = (self.0.remove(later).1, self.0.remove(earlier).1);
        self.0.insert(earlier, (None, first.join(second, graph)));
    }

    pub fn iter(&self) -> impl Iterator<Item = &State> {
        self.0.iter().map(|(_, state)| state)
    }

    pub fn take(&mut self) -> Vec<State> {
        self.0.drain(..).map(|(_, state)| state).collect()
    }

    pub fn take_joined(&mut self, graph: &mut Graph) -> Option<State> {
        self.take().into_iter().reduce(|a, b| a.join(b, graph))
    }
}
