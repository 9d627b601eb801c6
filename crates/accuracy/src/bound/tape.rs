//! One case of a proof: the path of the computed run, the path of the exact run, and one output.
//!
//! The two paths differ where rounding changes a branch. The output's two expressions are then
//! matched from the top for as long as they do the same, so that only the difference that the
//! branch makes is bounded by ranges.

use floatproof_program::FloatRelations;
use floatproof_range::Interval;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Lattice, NodeId, Operator, Rounder, VariableId};
use super::guard::{Guard, common};

/// Expressions are matched to this depth.
const MOST_DEPTH: usize = 256;

/// One of the two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Computed,
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The variable with this index on the tape.
    Variable(usize),
    Constant(Interval),
    /// An operator on the entries with these indices. One with a single operand has it twice.
    Operation(Operator, [usize; 2]),
    /// Nothing but its twins. `are_compared` says that the runs order those two differently.
    Jump {
        are_compared: bool,
    },
}

/// A computed value and an exact value, whose difference is its error.
#[derive(Clone, Debug)]
pub struct Entry {
    pub source: Source,
    pub rounder: Rounder,
    pub lattice: Lattice,
    /// Whether each side has a value. One that is not on a run's path may be undefined in that run.
    pub has: [bool; 2],
    /// Whether nothing in its operands rounds.
    pub has_exact_operands: bool,
    /// If its values are those of two different nodes, the entries of those.
    pub twins: Option<[usize; 2]>,
}

/// A guard that one side meets.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub side: Side,
    pub relations: FloatRelations,
    pub operands: [usize; 2],
    /// Whether the other side does not meet it, so that one operand has an error.
    pub diverges: bool,
}

/// Operands come before the entries that use them.
pub struct Tape {
    pub entries: Vec<Entry>,
    /// By their later operand.
    pub constraints: Vec<Constraint>,
    /// Each variable, and whether splitting its range can lower the bound.
    pub variables: Vec<(VariableId, bool)>,
    pub output: usize,
}

impl Tape {
    /// `guards` and `outputs` are those of the computed run, and then of the exact one.
    pub fn new(
        graph: &Graph,
        guards: [&[Guard]; 2],
        outputs: [NodeId; 2],
        is_one_path: bool,
    ) -> Tape {
        let mut has: FxHashMap<NodeId, [bool; 2]> = FxHashMap::default();
        for side in [0, 1] {
            let tested = guards[side].iter().flat_map(|guard| guard.operands);
            for id in cone(graph, tested.chain([outputs[side]])) {
                let sides = has.entry(id).or_insert([graph.nodes[id].is_exact; 2]);
                sides[side] = true;
            }
        }
        let mut order = Vec::from_iter(has.keys().copied());
        order.sort_by_key(|&id| (!graph.nodes[id].expression.operands.is_empty(), id));
        let index: FxHashMap<NodeId, usize> = order.iter().copied().zip(0..).collect();
        let mut builder = Builder {
            graph,
            index,
            pairs: FxHashMap::default(),
            diverging: Vec::new(),
            entries: Vec::new(),
        };

        let is_leaf = |id: NodeId| graph.nodes[id].expression.operands.is_empty();
        let is_constant = |id: NodeId| graph.nodes[id].expression.operator.is_constant();
        let is_limit =
            |[a, b]: [NodeId; 2]| is_leaf(a) && is_constant(b) || is_leaf(b) && is_constant(a);
        let tested = guards.into_iter().flatten().map(|guard| guard.operands);
        let relevant = cone(graph, tested.filter(|&it| !is_limit(it)).flatten().chain(outputs));
        let mut variables = Vec::new();
        for &id in &order {
            let node = &graph.nodes[id];
            let source = match (node.expression.operator, &node.expression.operands[..]) {
                (Operator::Variable(variable), _) => {
                    variables.push((variable, relevant.contains(&id)));
                    Source::Variable(variables.len() - 1)
                }
                (operator, [first, .., last] | [first @ last]) => {
                    Source::Operation(operator, [first, last].map(|it| builder.index[it]))
                }
                (constant, []) => {
                    let whole = Interval::WHOLE;
                    Source::Constant(constant.range(whole, whole, false).unwrap_or(whole))
                }
            };
            let (rounder, lattice) = (node.expression.rounder, node.lattice);
            let has_exact_operands =
                node.expression.operands.iter().all(|&it| graph.nodes[it].is_exact);
            builder.entries.push(Entry {
                source,
                rounder,
                lattice,
                has: has[&id],
                has_exact_operands,
                twins: None,
            });
        }
        let constraints = builder.constraints(guards, is_one_path);
        let output = builder.pair(outputs, 0);
        Tape { entries: builder.entries, constraints, variables, output }
    }
}

/// The nodes that some nodes depend on, themselves included.
fn cone(graph: &Graph, roots: impl Iterator<Item = NodeId>) -> rustc_hash::FxHashSet<NodeId> {
    let (mut pending, mut seen) = (Vec::from_iter(roots), rustc_hash::FxHashSet::default());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            pending.extend(&graph.nodes[id].expression.operands);
        }
    }
    seen
}

struct Builder<'g> {
    graph: &'g Graph,
    index: FxHashMap<NodeId, usize>,
    pairs: FxHashMap<[NodeId; 2], usize>,
    /// The guards of the computed run that the exact one breaks.
    diverging: Vec<Guard>,
    entries: Vec<Entry>,
}

impl Builder<'_> {
    fn constraints(
        &mut self,
        [computed, exact]: [&[Guard]; 2],
        is_one_path: bool,
    ) -> Vec<Constraint> {
        let mut constraints = Vec::new();
        for (side, guards) in [(Side::Computed, computed), (Side::Exact, exact)] {
            for &guard in guards {
                let is_exact = guard.operands.iter().all(|&it| self.graph.nodes[it].is_exact);
                if side == Side::Exact && is_exact && (is_one_path || computed.contains(&guard)) {
                    continue;
                }
                let contradicts = |other: &Guard| {
                    other
                        .between(guard.operands)
                        .is_some_and(|it| common(it, guard.relations).is_none())
                };
                let diverges =
                    side == Side::Computed && !is_one_path && exact.iter().any(contradicts);
                self.diverging.extend(diverges.then_some(guard));
                // Where both sides are equal, the computed one knows more of its lattice.
                let side = if is_exact { Side::Computed } else { side };
                let operands = guard.operands.map(|it| self.index[&it]);
                constraints.push(Constraint {
                    side,
                    relations: guard.relations,
                    operands,
                    diverges,
                });
            }
        }
        constraints.sort_by_key(|it| it.operands[0].max(it.operands[1]));
        constraints
    }

    /// The entry for the computed value of one node and the exact value of another.
    fn pair(&mut self, nodes @ [computed, exact]: [NodeId; 2], depth: usize) -> usize {
        if computed == exact {
            return self.index[&computed];
        } else if let Some(&known) = self.pairs.get(&nodes) {
            return known;
        }
        let graph = self.graph;
        let (ours, theirs) = (&graph.nodes[computed].expression, &graph.nodes[exact].expression);
        let are_compared = self.diverging.iter().any(|guard| guard.between(nodes).is_some());
        let has_room = depth < MOST_DEPTH && self.pairs.len() < 4 * self.index.len();
        let (source, rounder) = match (&ours.operands[..], &theirs.operands[..]) {
            (&[a, .., b] | &[a @ b], &[c, .., d] | &[c @ d])
                if ours.operator == theirs.operator && !are_compared && has_room =>
            {
                let commutes = matches!(ours.operator, Operator::Add | Operator::Mul);
                let is_crossed = (a == d || b == c) && a != c && b != d;
                let (c, d) = if commutes && is_crossed { (d, c) } else { (c, d) };
                let operands = [[a, c], [b, d]].map(|nodes| self.pair(nodes, depth + 1));
                (Source::Operation(ours.operator, operands), ours.rounder)
            }
            _ => (Source::Jump { are_compared }, Rounder::None),
        };
        let (lattice, twins) =
            (graph.nodes[computed].lattice, Some(nodes.map(|it| self.index[&it])));
        self.entries.push(Entry {
            source,
            rounder,
            lattice,
            has: [true; 2],
            has_exact_operands: false,
            twins,
        });
        self.pairs.insert(nodes, self.entries.len() - 1);
        self.entries.len() - 1
    }
}
