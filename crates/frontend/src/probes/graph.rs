//! A function's control-flow graph with its counters, and one generic flow through it.
//!
//! The mapping says how often a region runs as a sum of counters, not where its code is. So we
//! send a flow through the graph that is conserved at each block and otherwise pseudo-random,
//! modulo 2^64. Two things have the same value in it exactly if they run equally often in every
//! run (but for a chance of about 2^-64), which finds the block of a region by its count.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::Wrapping;

use rustc_hash::FxHashMap;

use super::mapping::{Count, Mapping};
use crate::llvm::{BasicBlock, Operation, Statement, Term};
use floatproof_program::reverse_postorder;

/// How often something runs in the generic flow.
pub(super) type Flow = Wrapping<u64>;

/// A block, and the index of one of its successors.
pub(super) type Edge = (usize, usize);

/// Where a counter is incremented.
#[derive(Clone, Copy)]
pub(super) struct Increment<'a> {
    pub block: usize,
    pub statement: &'a Statement<'a>,
    /// The truth value that is added, where `?:` became a `select`.
    pub step: Option<&'a str>,
}

pub(super) struct Graph<'a> {
    pub blocks: &'a [BasicBlock<'a>],
    /// In the order of the terminator's labels, without the edges of exceptions.
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<Edge>>,
    /// The blocks that can be reached, each after those that dominate it.
    pub order: Vec<usize>,
    /// Each block's index in `order`.
    pub rank: Vec<usize>,
    pub increments: FxHashMap<usize, Increment<'a>>,
    pub block_flows: Vec<Flow>,
    pub edge_flows: Vec<Vec<Flow>>,
    counter_flows: FxHashMap<usize, Flow>,
}

/// Whether a statement increments a counter.
pub(super) fn is_increment(statement: &Statement<'_>) -> bool {
    statement.callee().is_some_and(|name| name.starts_with("llvm.instrprof.increment"))
}

fn arbitrary(key: impl Hash) -> Flow {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    Wrapping(hasher.finish())
}

impl<'a> Graph<'a> {
    pub fn new(blocks: &'a [BasicBlock<'a>]) -> Option<Self> {
        let indices: FxHashMap<&str, usize> = blocks.iter().map(|b| b.label).zip(0..).collect();
        let mut successors: Vec<Vec<usize>> = Vec::new();
        for block in blocks {
            let labels = block.statements.last()?.labels().into_iter();
            successors.push(labels.map(|l| indices.get(l).copied()).collect::<Option<_>>()?);
        }
        let order = reverse_postorder(blocks.len(), |block| successors[block].clone());
        let mut rank = vec![usize::MAX; blocks.len()];
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (index, &block) in order.iter().enumerate() {
            rank[block] = index;
            if matches!(blocks[block].statements.last()?.operation, Operation::Call(_)) {
                successors[block].truncate(1);
            }
            for (slot, &target) in successors[block].iter().enumerate() {
                predecessors[target].push((block, slot));
            }
        }
        let mut graph = Self {
            blocks,
            edge_flows: successors.iter().map(|all| vec![Wrapping(0); all.len()]).collect(),
            successors,
            predecessors,
            order,
            rank,
            increments: FxHashMap::default(),
            block_flows: vec![Wrapping(0); blocks.len()],
            counter_flows: FxHashMap::default(),
        };
        graph.send_flow();
        graph.find_increments()?;
        Some(graph)
    }

    pub fn target(&self, (block, slot): Edge) -> usize {
        self.successors[block][slot]
    }

    pub fn terminator(&self, block: usize) -> &'a Statement<'a> {
        let statements = &self.blocks[block].statements;
        &statements[statements.len() - 1]
    }

    /// Whether each block can get to the end of the function.
    fn can_leave(&self) -> Vec<bool> {
        let mut can = vec![false; self.blocks.len()];
        let mut open = self.order.clone();
        open.retain(|&block| self.successors[block].is_empty());
        while let Some(block) = open.pop() {
            if !std::mem::replace(&mut can[block], true) {
                open.extend(self.predecessors[block].iter().map(|&(source, _)| source));
            }
        }
        can
    }

    /// One forward edge into each block balances that block; all other edges are arbitrary.
    fn send_flow(&mut self) {
        let can_leave = self.can_leave();
        for &block in &self.order {
            for (slot, flow) in self.edge_flows[block].iter_mut().enumerate() {
                *flow = arbitrary((block, slot));
            }
        }
        for &block in self.order.iter().rev() {
            let outgoing = &self.edge_flows[block];
            let flow = if outgoing.is_empty() { arbitrary(block) } else { outgoing.iter().sum() };
            self.block_flows[block] = flow;
            let Some((&(source, slot), others)) = self.predecessors[block].split_first() else {
                continue;
            };
            // An endless loop has a counter at its head. Conserved there, nothing could enter it.
            let is_endless = !can_leave[block]
                && others.iter().any(|&(source, _)| self.rank[source] >= self.rank[block])
                && self.blocks[block].statements.iter().any(is_increment);
            if !is_endless {
                let rest: Flow =
                    others.iter().map(|&(from, slot)| self.edge_flows[from][slot]).sum();
                self.edge_flows[source][slot] = flow - rest;
            }
        }
    }

    fn find_increments(&mut self) -> Option<()> {
        for &block in &self.order {
            let statements = &self.blocks[block].statements;
            for statement in statements.iter().filter(|statement| is_increment(statement)) {
                let Operation::Call(call) = &statement.operation else { continue };
                let Term::Int(counter) = call.arguments.get(3)?.term else { return None };
                let step = match call.arguments.get(4).map(|step| &step.term) {
                    None => None,
                    Some(Term::Int(step)) => Some(if *step == 0 { "false" } else { "true" }),
                    Some(&Term::Local(name)) => {
                        let widening = statements.iter().find(|it| it.result == Some(name))?;
                        let Operation::Cast("zext", truth, ..) = &widening.operation else {
                            return None;
                        };
                        Some(truth.text)
                    }
                    Some(_) => return None,
                };
                let counter = usize::try_from(counter).ok()?;
                *self.counter_flows.entry(counter).or_default() += match step {
                    Some(_) => arbitrary(("step", counter)),
                    None => self.block_flows[block],
                };
                self.increments.insert(counter, Increment { block, statement, step });
            }
        }
        Some(())
    }

    /// The value of each count of a mapping in the generic flow.
    pub fn evaluator<'m>(&'m self, mapping: &'m Mapping) -> Evaluator<'m> {
        Evaluator { counters: &self.counter_flows, mapping, known: FxHashMap::default() }
    }
}

pub(super) struct Evaluator<'m> {
    counters: &'m FxHashMap<usize, Flow>,
    mapping: &'m Mapping,
    known: FxHashMap<usize, [Flow; 2]>,
}

impl Evaluator<'_> {
    /// A counter without an increment stays zero.
    pub fn flow(&mut self, count: Count) -> Flow {
        match count {
            Count::Zero => Wrapping(0),
            Count::Counter(counter) => self.counters.get(&counter).copied().unwrap_or_default(),
            Count::Sum(index) => self.operands(index).iter().sum(),
            Count::Difference(index) => {
                let [left, right] = self.operands(index);
                left - right
            }
        }
    }

    fn operands(&mut self, index: usize) -> [Flow; 2] {
        if let Some(&known) = self.known.get(&index) {
            return known;
        }
        // A count that is not in the table then matches no code.
        let Some(operands) = self.mapping.expressions.get(index) else {
            return [arbitrary(("missing", index)), Wrapping(0)];
        };
        let flows = operands.map(|count| self.flow(count));
        *self.known.entry(index).or_insert(flows)
    }
}
