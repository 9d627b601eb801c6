//! How far a node can pass a bound, by branch and bound on the nodes that it depends on twice.
//!
//! The cases always cover the runs in which it passes, so the farthest of them bounds it.

use floatproof_float::Float;
use floatproof_range::FloatSet;

use crate::algebra::system::Allowance;
use crate::domains::AbstractEnv;
use crate::env::refute::{Claim, slice};
use crate::graph::{Graph, NodeId};
use crate::relations::evaluate::even_halves;
use crate::sets::set::Set;

/// Each cut is chosen among those of this many nodes.
const MOST_NODES: usize = 3;
/// A case whose range is this small a part of its distance from the bound is cut no further.
const NARROW: f64 = 0.25;

/// One side of one node.
struct Subdivision<'a> {
    graph: &'a mut Graph,
    node: NodeId,
    /// Whether it is the upper side.
    upwards: bool,
    bound: Float,
}

/// The farthest value of a float beyond a `bound`, or the bound itself if it has none.
pub(crate) fn farthest(
    graph: &mut Graph,
    env: &AbstractEnv,
    (node, upwards, bound): (NodeId, bool, Float),
    most_cuts: usize,
    allowance: &mut Allowance,
) -> Float {
    let (stored, steps) = (graph.sets.len(), graph.steps);
    let beyond: Set = if upwards { FloatSet::above(bound) } else { FloatSet::below(bound) }.into();
    let (whole, shared) = slice(graph, env, &Claim::within(node, beyond.clone()), &[node]);
    let mut work = Subdivision { graph, node, upwards, bound };
    let mut cases = Vec::from_iter(work.case(&whole, node, &beyond));
    let mut charged = steps;
    for _ in 0..most_cuts {
        cases.sort_by(|a, b| work.excess(a)[1].total_cmp(&work.excess(b)[1]));
        let is_allowed = allowance.spend_steps(work.graph.steps - charged).is_some();
        charged = work.graph.steps;
        let Some(parts) = cases.last().filter(|_| is_allowed).and_then(|it| work.cut(it, &shared))
        else {
            break;
        };
        cases.pop();
        cases.extend(parts);
    }
    let values = cases.iter().map(|it| *it.set(work.graph, node).float());
    let values = values.fold(FloatSet::singleton(bound), |all, it| all.join(&it));
    allowance.spend_steps(graph.steps - charged);
    graph.steps = steps;
    graph.sets.truncate(stored);
    if upwards { values.max() } else { values.min() }.unwrap_or(bound)
}

impl Subdivision<'_> {
    fn case(&mut self, env: &AbstractEnv, node: NodeId, set: &Set) -> Option<AbstractEnv> {
        let mut case = env.clone();
        let mut propagation = case.propagation(self.graph);
        propagation.narrow(node, set).and_then(|()| propagation.settle(2)).ok()?;
        Some(case)
    }

    /// The least and the greatest distance from the bound.
    fn excess(&self, case: &AbstractEnv) -> [f64; 2] {
        let (low, high) = case.set(self.graph, self.node).float().f64_bounds().unwrap_or_default();
        let bound = self.bound.to_f64();
        if self.upwards { [low - bound, high - bound] } else { [bound - high, bound - low] }
    }

    /// The cases that are left after the cut that brings them nearest to the bound.
    fn cut(&mut self, case: &AbstractEnv, shared: &[NodeId]) -> Option<Vec<AbstractEnv>> {
        let [least, greatest] = self.excess(case);
        if greatest - least < NARROW * least {
            return None;
        }
        let mut best: Option<(f64, Vec<AbstractEnv>)> = None;
        for &node in shared.iter().take(MOST_NODES) {
            let Some(halves) = even_halves(case.set(self.graph, node)) else { continue };
            let parts =
                Vec::from_iter(halves.iter().filter_map(|half| self.case(case, node, half)));
            let excess: f64 = parts.iter().map(|it| self.excess(it)[1]).sum();
            if best.as_ref().is_none_or(|(least, _)| excess < *least) {
                best = Some((excess, parts));
            }
        }
        best.map(|(_, parts)| parts)
    }
}
