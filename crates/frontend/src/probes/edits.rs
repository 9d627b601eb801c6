//! Writing probes into LLVM text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::PROBE_SYMBOL;
use super::graph::{Edge, Graph};
use crate::llvm::{Operation, Statement};

/// Replacements of stretches of a module's text. Those at one place keep their order.
pub(super) type Patches = Vec<(Range<usize>, String)>;

/// The probes of one function while they are placed.
pub(super) struct Edits<'a> {
    graph: &'a Graph<'a>,
    patches: &'a mut Patches,
    /// The code for each edge that gets a block of its own.
    on_edges: BTreeMap<Edge, String>,
}

impl<'a> Edits<'a> {
    pub fn new(graph: &'a Graph<'a>, patches: &'a mut Patches) -> Self {
        Self { graph, patches, on_edges: BTreeMap::new() }
    }

    /// Fires a probe before a statement, with the truth of `value` or its opposite.
    pub fn before(&mut self, statement: &Statement<'_>, probe: usize, value: &str, truth: bool) {
        let code = if truth {
            call(probe, value)
        } else {
            let name = format!("%probe.not{}", self.patches.len());
            format!("  {name} = xor i1 {value}, true\n{}", call(probe, &name))
        };
        self.patches.push((statement.offset..statement.offset, code));
    }

    pub fn at_start(&mut self, block: usize, probe: usize) {
        let mut statements = self.graph.blocks[block].statements.iter();
        let first = statements.find(|statement| {
            use Operation::{Allocate, LandingPad, Phi};
            !matches!(statement.operation, Phi(..) | LandingPad(..) | Allocate(_, None))
        });
        self.before(first.unwrap_or(self.graph.terminator(block)), probe, "true", true);
    }

    /// Fires a probe on these edges. Where both edges of a branch do, it watches the branch's
    /// value, so that engines see what decides it.
    pub fn on_exits(&mut self, probe: usize, exits: &[(Edge, bool)]) {
        for group in exits.chunk_by(|a, b| a.0.0 == b.0.0) {
            let terminator = self.graph.terminator(group[0].0.0);
            match (&terminator.operation, group) {
                (Operation::Branch(value, ..), &[(_, truth), (_, other)]) if truth != other => {
                    self.before(terminator, probe, value.text, truth);
                }
                _ => {
                    for &(edge, truth) in group {
                        *self.on_edges.entry(edge).or_default() += &call(probe, &truth.to_string());
                    }
                }
            }
        }
    }

    pub fn finish(self) {
        for ((block, slot), code) in self.on_edges {
            let (from, name) = (self.graph.blocks[block].label, format!("probe.{block}.{slot}"));
            let target = &self.graph.blocks[self.graph.target((block, slot))];
            let terminator = self.graph.terminator(block);
            let label = terminator.labels()[slot];
            self.patches.push((range_of(terminator, label), name.clone()));
            for statement in &target.statements {
                let Operation::Phi(_, incoming) = &statement.operation else { break };
                let source = incoming.iter().find(|(_, source)| *source == from);
                let renamed = source.map(|(_, source)| (range_of(statement, source), name.clone()));
                self.patches.extend(renamed);
            }
            let end = range_of(terminator, terminator.text).end;
            let mut block = format!("\n\n{name}:\n{code}");
            let _ = write!(block, "  br label %{label}");
            self.patches.push((end..end, block));
        }
    }
}

fn call(probe: usize, value: &str) -> String {
    format!("  call void @{PROBE_SYMBOL}(i32 {probe}, i1 {value})\n")
}

/// Where a slice of a statement's text lies in the module. Statements are indented by two.
pub(super) fn range_of(statement: &Statement<'_>, part: &str) -> Range<usize> {
    let start = statement.offset + 2 + (part.as_ptr().addr() - statement.text.as_ptr().addr());
    start..start + part.len()
}

pub(super) fn apply(text: &str, mut patches: Patches) -> String {
    patches.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in patches {
        out.push_str(&text[done..range.start]);
        out.push_str(&replacement);
        done = range.end;
    }
    out + &text[done..]
}
