//! Joins that lose next to nothing. Making them at once leaves room for the states that must be
//! kept apart to find a recurrence.

use crate::graph::{Graph, NodeId};
use crate::relations::expand::common_form;
use crate::sets::set::Set;
use crate::states::location::Location;
use crate::states::state::State;

impl State {
    /// The join, if the states differ in one float at most. That must not depend on the state of a
    /// recurrence, as a clamped input does not, or else differ only by its rounding.
    pub fn merged(&self, other: &State, graph: &mut Graph) -> Option<State> {
        graph.steps += 1;
        let (mut own, mut others) = (self.locations(), other.locations());
        let mut difference: Option<(Location, [NodeId; 2])> = None;
        loop {
            match (own.next(), others.next()) {
                (None, None) => break,
                (a, b) if a == b => {}
                (Some((at, a)), Some((other_at, b))) if at == other_at => {
                    (difference.get_or_insert((at, [a, b])).1 == [a, b]).then_some(())?;
                }
                _ => return None,
            }
        }
        // States that differ in nothing else may be kept apart for what they know of an array.
        (difference.is_some() || self.memory.recent == other.memory.recent).then_some(())?;
        let mut definition = None;
        if let Some((location, nodes)) = difference {
            let sides = [(&self.env, nodes[0]), (&other.env, nodes[1])];
            let is_finite = sides
                .map(|(env, it)| matches!(env.set(graph, it), Set::Float(it) if it.is_finite()));
            (is_finite == [true; 2]).then_some(())?;
            definition = common_form(graph, sides).map(|it| (location, it));
            (definition.is_some() || !graph.any_follows_state(&nodes)).then_some(())?;
        }
        let first = graph.next_node();
        let joined = self.clone().join(other.clone(), graph);
        if let Some((location, definition)) = definition
            && let Some(leaf) = joined.node_at(location).filter(|&it| it >= first)
        {
            graph.facts.definitions.insert(leaf, definition);
        }
        Some(joined)
    }
}
