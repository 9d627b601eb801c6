//! The ranges of nodes in one case of a split, found without changing the environment.

use std::collections::BTreeSet;

use floatproof_float::{Float, Rounding};
use floatproof_program::Kinds;
use floatproof_range::{FloatSet, Interval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::algebra::interval::IntervalExt;
use crate::domains::queries::Queries;
use crate::graph::{Definition, Graph, NodeId};
use crate::relations::expand::rewriting;
use crate::sets::set::Set;

/// At most this many nodes are looked at under any one.
const LARGEST_CONE: usize = 96;
/// A range whose ends differ by more than this factor is cut at their geometric mean.
const WIDE_RATIO: f64 = 8.0;

/// The runs of an environment in which some nodes lie in narrower sets.
pub(crate) struct Case<'a, E> {
    graph: &'a Graph,
    env: &'a E,
    /// No node before this one can depend on those.
    oldest: NodeId,
    known: FxHashMap<NodeId, Set>,
    visits: usize,
}

impl<'a, E: Queries> Case<'a, E> {
    /// `None` if there is no such run. Nodes that `env` does not know are ignored.
    pub fn new(graph: &'a Graph, env: &'a E, narrowed: &[(NodeId, Set)]) -> Option<Self> {
        let mut known = FxHashMap::default();
        for (node, set) in narrowed {
            if let Some(own) = known.get(node).or(env.range(graph, *node)) {
                let common: Set = own.meet(set);
                (!common.is_empty()).then(|| known.insert(*node, common))?;
            }
        }
        let oldest = known.keys().copied().min().unwrap_or(NodeId(u32::MAX));
        Some(Self { graph, env, oldest, known, visits: 0 })
    }

    /// The values of a node that the environment knows; `None` if there is no such run.
    pub fn set(&mut self, node: NodeId) -> Option<Set> {
        self.visits = 0;
        self.visit(node)
    }

    /// The same as real numbers, or all of them.
    pub fn range(&mut self, node: NodeId) -> Option<Interval> {
        self.set(node).map(|set| real_numbers(&set))
    }

    fn visit(&mut self, node: NodeId) -> Option<Set> {
        if let Some(known) = self.known.get(&node) {
            return Some(known.clone());
        }
        let (graph, env) = (self.graph, self.env);
        let mut set = env.set(graph, node).clone();
        self.visits += 1;
        if node < self.oldest || self.visits > LARGEST_CONE {
            return Some(set);
        }
        graph.facts.charge(2);
        if let Some(expression) = graph.expression(node) {
            if env.operand_sets(graph, expression).is_some() {
                let operands = expression.operands().iter().map(|&it| self.visit(it));
                let operands: SmallVec<[Set; 3]> = operands.collect::<Option<_>>()?;
                let operands: SmallVec<[&Set; 3]> = operands.iter().collect();
                set = set.meet(&graph.application(expression, Kinds::NONE).forward(&operands).all);
            }
        } else if let Some(own) = rewriting(graph, env, node) {
            let range = |it| self.visit(it).map_or(Interval::WHOLE, |set| real_numbers(&set));
            let value = own.value.evaluate(range) + Interval::within(own.error);
            set = set.meet(&value.rounded(set.float().format()).into());
        }
        self.known.insert(node, set.clone());
        (!set.is_empty()).then_some(set)
    }
}

/// Holds the members of a set; all real numbers if it has anything else.
pub(crate) fn real_numbers(set: &Set) -> Interval {
    let range = match set {
        Set::Float(set) => Interval::of_floats(set),
        Set::Int(set) => Interval::of_integers(set),
        Set::Pointer(_) => None,
    };
    range.unwrap_or(Interval::WHOLE)
}

/// Some nodes, and the nearest that they are computed from, but for constants. The search does
/// not go past a node at which it `ends`.
pub(crate) fn cone(
    graph: &Graph,
    env: &impl Queries,
    nodes: impl IntoIterator<Item = NodeId>,
    ends: impl Fn(NodeId) -> bool,
) -> BTreeSet<NodeId> {
    let (mut found, mut pending) = (BTreeSet::new(), BTreeSet::from_iter(nodes));
    while let Some(node) = pending.pop_last().filter(|_| found.len() < LARGEST_CONE) {
        let is_constant = matches!(graph.nodes[node].definition, Definition::Constant(_));
        if !is_constant && env.range(graph, node).is_some() && found.insert(node) && !ends(node) {
            pending.extend(graph.expression(node).iter().flat_map(|it| it.operands()));
            pending
                .extend(graph.facts.definitions.get(&node).iter().flat_map(|it| it.value.atoms()));
        }
    }
    graph.facts.charge(found.len() as u64 / 2);
    found
}

/// Two sets that together hold every member, and are about as wide as each other.
pub(crate) fn even_halves(set: &Set) -> Option<[Set; 2]> {
    let range = real_numbers(set);
    let (Set::Float(floats), true) = (set, range.is_bounded()) else { return set.halves() };
    let (least, greatest) = (range.mignitude(), range.magnitude());
    let middle = match least > 0.0 && greatest > WIDE_RATIO * least {
        true => (least.sqrt() * greatest.sqrt()).copysign(range.low),
        false => range.middle(),
    };
    let cut = Float::from_f64(middle).convert(floats.format(), Rounding::NearestEven).0;
    let halves = [FloatSet::at_most(cut), FloatSet::above(cut)].map(|side| floats.meet(&side));
    halves.iter().all(|half| !half.is_empty()).then(|| halves.map(Set::Float))
}
