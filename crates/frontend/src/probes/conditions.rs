//! Finding the code of a condition, and which conditions make up one decision.
//!
//! One outcome of each condition has a counter of its own, at the start of the block that it leads
//! to. The edges into that block, and their alternatives, are where the condition is decided.

use std::collections::{BTreeSet, HashMap};

use super::graph::{Edge, Flow, Graph, is_increment};
use crate::llvm::{Operation, Term};

/// A condition whose code is found.
pub(super) struct Condition {
    /// Its index among the function's probes.
    pub probe: usize,
    /// Its own counter. A condition inside another has a higher one.
    pub counter: usize,
    /// How often it is evaluated.
    pub flow: Flow,
    /// The edges that leave it, with its truth on each. Empty where it is a `select`'s.
    pub exits: Vec<(Edge, bool)>,
}

/// What follows one outcome of a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sequel {
    /// The condition with this index, in the same decision.
    Next(usize),
    /// The decision is settled, and so is the condition that holds it.
    Outer(usize, bool),
    /// The decision is settled, and has this value in this block.
    Value(usize, bool),
    /// The decision is settled, and control goes to this block.
    Block(usize),
}

/// The exits of the condition that leads to `counted` when it is `truth`.
pub(super) fn exits(graph: &Graph<'_>, counted: usize, truth: bool) -> Option<Vec<(Edge, bool)>> {
    let sources = |block: usize| graph.predecessors[block].iter().map(|edge| graph.rank[edge.0]);
    // Only `?:` has several blocks: all those back to the nearest common dominator.
    let mut open: BTreeSet<usize> = sources(counted).collect();
    let mut inside = BTreeSet::new();
    while let Some(rank) = open.pop_last() {
        inside.insert(graph.order[rank]);
        if !open.is_empty() {
            let earlier = sources(graph.order[rank]);
            open.extend(earlier.filter(|&rank| !inside.contains(&graph.order[rank])));
        }
    }
    let mut exits = Vec::new();
    let mut alternatives = BTreeSet::new();
    for &block in &inside {
        for (slot, &target) in graph.successors[block].iter().enumerate() {
            if target == counted {
                exits.push(((block, slot), truth));
            } else if !inside.contains(&target) || inside.len() == 1 {
                exits.push(((block, slot), !truth));
                let passes = inside.len() > 1 && graph.blocks[target].label.contains(".rhscnt");
                alternatives.insert(if passes {
                    *graph.successors[target].first()?
                } else {
                    target
                });
            }
        }
    }
    (alternatives.len() == 1).then_some(exits)
}

/// Whether clang made this block for `&&` or `||`.
fn is_logical(label: &str) -> bool {
    ["land.", "lor.", "lop."].iter().any(|prefix| label.starts_with(prefix))
}

fn starts_right_operand(label: &str) -> bool {
    is_logical(label) && !label.contains(".rhscnt") && !label.contains(".end")
}

/// Follows outcomes through the blocks that `&&`, `||` and `!` consist of.
pub(super) struct Tracer<'a> {
    graph: &'a Graph<'a>,
    conditions: &'a [Condition],
    by_exit: HashMap<Edge, Vec<(usize, bool)>>,
    /// The outermost condition that is evaluated so often.
    by_flow: HashMap<Flow, usize>,
}

impl<'a> Tracer<'a> {
    /// The conditions must be in the order of their counters.
    pub fn new(graph: &'a Graph<'a>, conditions: &'a [Condition]) -> Self {
        let mut tracer = Self { graph, conditions, by_exit: [].into(), by_flow: [].into() };
        for (index, condition) in conditions.iter().enumerate() {
            tracer.by_flow.entry(condition.flow).or_insert(index);
            for &(edge, truth) in &condition.exits {
                tracer.by_exit.entry(edge).or_default().push((index, truth));
            }
        }
        tracer
    }

    pub fn sequel(&self, index: usize, truth: bool) -> Option<Sequel> {
        let graph = self.graph;
        let &(mut edge, _) = self.conditions[index].exits.iter().find(|exit| exit.1 == truth)?;
        let mut known: HashMap<&str, bool> = [("true", true), ("false", false)].into();
        if let Operation::Branch(condition, ..) = &graph.terminator(edge.0).operation {
            known.entry(condition.text).or_insert(edge.1 == 0);
        }
        let mut value = None;
        for _ in 0..graph.blocks.len() {
            let mut others = self.by_exit.get(&edge).into_iter().flatten().rev();
            if let Some(&(outer, truth)) = others.find(|&&(other, _)| other < index) {
                return Some(Sequel::Outer(outer, truth));
            }
            let block = graph.target(edge);
            let label = graph.blocks[block].label;
            if starts_right_operand(label)
                && let Some(&next) = self.by_flow.get(&graph.block_flows[block])
            {
                return Some(Sequel::Next(next));
            }
            let passed = is_logical(label).then(|| self.pass(edge, &mut known, &mut value));
            match passed.flatten() {
                Some(slot) => edge = (block, slot),
                None => return Some(value.unwrap_or(Sequel::Block(block))),
            }
        }
        None
    }

    /// Runs the block that an edge leads to, if it holds only logic, and gives the way out.
    fn pass(
        &self,
        edge: Edge,
        known: &mut HashMap<&'a str, bool>,
        value: &mut Option<Sequel>,
    ) -> Option<usize> {
        let block = self.graph.target(edge);
        for statement in &self.graph.blocks[block].statements {
            let truth = match &statement.operation {
                Operation::Phi(_, incoming) => {
                    let from = self.graph.blocks[edge.0].label;
                    let (operand, _) = incoming.iter().find(|(_, source)| *source == from)?;
                    let truth = *known.get(operand.text)?;
                    *value = Some(Sequel::Value(block, truth));
                    truth
                }
                Operation::Binary("xor", _, a, b) if matches!(b.term, Term::Int(-1 | 1)) => {
                    !*known.get(a.text)?
                }
                Operation::Jump(_) => return Some(0),
                Operation::Branch(condition, ..) => {
                    return Some(usize::from(!*known.get(condition.text)?));
                }
                _ if is_increment(statement) => continue,
                _ => return None,
            };
            known.insert(statement.text.split(' ').next()?, truth);
        }
        None
    }
}
