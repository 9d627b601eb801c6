//! Writing probes into LLVM text.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::PROBE_SYMBOL;
use super::graph::{Edge, Graph};
use crate::llvm::patches::{Patches, range_of};
use crate::llvm::{Operation, Statement};

/// The probes of one function while they are placed.
pub(super) struct Edits<'a> {
    graph: &'a Graph<'a>,
    patches: &'a mut Patches,
    /// The code for each edge that gets a block of its own.
    on_edges: BTreeMap<Edge, String>,
    /// The blocks whose branch a probe watches, and whether it now branches on the opposite.
    negated: BTreeMap<usize, bool>,
}

impl<'a> Edits<'a> {
    pub fn new(graph: &'a Graph<'a>, patches: &'a mut Patches) -> Self {
        Self { graph, patches, on_edges: BTreeMap::new(), negated: BTreeMap::new() }
    }

    /// Fires a probe before a statement, with the truth of `value` or its opposite. Returns the
    /// name of what it watches.
    pub fn before(&mut self, at: &Statement<'_>, probe: usize, value: &str, truth: bool) -> String {
        let (mut watched, mut code) = (value.to_owned(), String::new());
        if !truth {
            watched = format!("%probe.not{}", self.patches.len());
            code = format!("  {watched} = xor i1 {value}, true\n");
        }
        self.patches.push((at.offset..at.offset, code + &call(probe, &watched)));
        watched
    }

    pub fn at_start(&mut self, block: usize, probe: usize) {
        let mut statements = self.graph.blocks[block].statements.iter();
        let first = statements.find(|statement| {
            use Operation::{Allocate, LandingPad, Phi};
            !matches!(statement.operation, Phi(..) | LandingPad(..) | Allocate(_, None))
        });
        self.before(first.unwrap_or(self.graph.terminator(block)), probe, "true", true);
    }

    /// Fires a probe on these edges. Where both edges of a branch do, the probe watches the very
    /// value that is branched on, so that engines see what decides it.
    pub fn on_exits(&mut self, probe: usize, exits: &[(Edge, bool)]) {
        for group in exits.chunk_by(|a, b| a.0.0 == b.0.0) {
            let block = group[0].0.0;
            let terminator = self.graph.terminator(block);
            match (&terminator.operation, group) {
                (Operation::Branch(value, ..), &[(_, truth), (_, other)]) if truth != other => {
                    let watched = self.before(terminator, probe, value.text, truth);
                    if let Entry::Vacant(first) = self.negated.entry(block) {
                        first.insert(!truth);
                        self.patches.push((range_of(terminator, value.text), watched));
                        self.spell_out_phis(block, value.text);
                    }
                }
                _ => {
                    for &(edge, truth) in group {
                        *self.on_edges.entry(edge).or_default() += &call(probe, &truth.to_string());
                    }
                }
            }
        }
    }

    /// In `a && b` as a value, the branch on `b` passes `b` on. Its truth is known on each edge.
    fn spell_out_phis(&mut self, block: usize, value: &str) {
        let graph = self.graph;
        for (slot, &target) in graph.successors[block].iter().enumerate() {
            let (from, to) = match (&graph.predecessors[target][..], &graph.successors[target][..])
            {
                ([_], &[next]) => (target, next),
                _ => (block, target),
            };
            for statement in &graph.blocks[to].statements {
                let Operation::Phi(_, incoming) = &statement.operation else { break };
                for (operand, source) in incoming {
                    if operand.text == value && *source == graph.blocks[from].label {
                        let truth = (slot == 0).to_string();
                        self.patches.push((range_of(statement, operand.text), truth));
                    }
                }
            }
        }
    }

    pub fn finish(self) {
        let split = self.on_edges.keys().map(|&(block, _)| block);
        for block in split.chain(self.negated.keys().copied()).collect::<BTreeSet<_>>() {
            let (from, terminator) = (self.graph.blocks[block].label, self.graph.terminator(block));
            let labels = terminator.labels();
            let mut targets: Vec<String> = labels.iter().map(|&label| label.into()).collect();
            for (&(_, slot), code) in self.on_edges.range((block, 0)..(block + 1, 0)) {
                let name = format!("probe.{block}.{slot}");
                for statement in &self.graph.blocks[self.graph.target((block, slot))].statements {
                    let Operation::Phi(_, incoming) = &statement.operation else { break };
                    let source = incoming.iter().find(|(_, source)| *source == from);
                    self.patches.extend(source.map(|it| (range_of(statement, it.1), name.clone())));
                }
                let end = range_of(terminator, terminator.text).end;
                let added = format!("\n\n{name}:\n{code}  br label %{}", labels[slot]);
                self.patches.push((end..end, added));
                targets[slot] = name;
            }
            if self.negated.get(&block) == Some(&true) {
                targets.reverse();
            }
            self.patches.extend(labels.iter().map(|it| range_of(terminator, it)).zip(targets));
        }
    }
}

pub(super) fn call(probe: usize, value: &str) -> String {
    format!("  call void @{PROBE_SYMBOL}(i32 {probe}, i1 {value})\n")
}
