//! Spreading what is learnt of one node: back to its operands, and on to all that use them.
//!
//! This is HC4 (Benhamou, Goualard, Granvilliers and Puget, 1999) on a shared graph.
//! Every step only removes values that contradict a definition or a constraint, so the passes may
//! stop anywhere.

use std::collections::BinaryHeap;

use floatproof_program::{Kinds, Signedness};

use crate::domains::AbstractEnv;
use crate::domains::domain::{Infeasible, Narrowing};
use crate::domains::queries::Queries;
use crate::graph::{Definition, Expression, Graph, NodeId};
use crate::operators::forward::signs_agree;
use crate::operators::operator::Operator;
use crate::sets::set::Set;

/// A forward pass looks at this many of the newest nodes, which keeps long code linear.
pub(crate) const WINDOW: usize = 256;
/// The most projections in one backward pass.
const MOST_PROJECTIONS: usize = 24;

/// A propagation in progress.
pub(crate) struct Propagation<'a> {
    graph: &'a mut Graph,
    env: &'a mut AbstractEnv,
    /// Nodes whose set says more than their operands do.
    to_project: BinaryHeap<NodeId>,
    lowest_narrowed: Option<NodeId>,
}

impl AbstractEnv {
    pub fn propagation<'a>(&'a mut self, graph: &'a mut Graph) -> Propagation<'a> {
        graph.pass += 1;
        Propagation { graph, env: self, to_project: BinaryHeap::new(), lowest_narrowed: None }
    }

    /// Keeps the runs in which `node` lies in `set`.
    pub fn assume(&mut self, graph: &mut Graph, node: NodeId, set: &Set) -> Result<(), Infeasible> {
        let mut propagation = self.propagation(graph);
        propagation.narrow(node, set)?;
        propagation.settle(1)
    }
}

impl Narrowing for Propagation<'_> {
    fn set(&self, node: NodeId) -> &Set {
        self.env.set(self.graph, node)
    }

    fn was_narrowed(&self, node: NodeId) -> bool {
        self.graph.nodes[node].narrowed_in == self.graph.pass
    }

    fn narrow(&mut self, node: NodeId, set: &Set) -> Result<(), Infeasible> {
        Propagation::narrow(self, node, set)
    }

    fn charge(&mut self, steps: u64) {
        self.graph.steps += steps;
    }
}

impl Propagation<'_> {
    pub fn narrow(&mut self, node: NodeId, set: &Set) -> Result<(), Infeasible> {
        if self.shrink(node, set)? && self.graph.expression(node).is_some() {
            self.to_project.push(node);
        }
        Ok(())
    }

    /// Keeps the runs in which `expression`, whose node is `node`, gives a value in `result` and
    /// raises no `fatal` kind.
    pub fn conclude(
        &mut self,
        expression: &Expression,
        node: NodeId,
        result: &Set,
        fatal: Kinds,
    ) -> Result<(), Infeasible> {
        self.shrink(node, result)?;
        self.project(expression, result, fatal)
    }

    fn project(
        &mut self,
        expression: &Expression,
        result: &Set,
        fatal: Kinds,
    ) -> Result<(), Infeasible> {
        self.graph.steps += 4;
        let Some(operands) = self.env.operand_sets(self.graph, expression) else {
            return Ok(());
        };
        let narrowed = self.graph.application(expression, fatal).backward(&operands, result);
        drop(operands);
        for (&operand, set) in expression.operands().iter().zip(&narrowed) {
            self.narrow(operand, set)?;
        }
        if let (Operator::Compare(wanted, sign), &[left, right]) =
            (expression.operator, expression.operands())
            && let Some(truth) = result.int().as_singleton()
            && (sign == Signedness::Signed || signs_agree(self.set(left), self.set(right)))
        {
            let relation = if truth == 0 { !wanted } else { wanted };
            self.env.assume_order(self.graph, left, relation, right);
        }
        Ok(())
    }

    /// Makes up to `rounds` passes each way.
    pub fn settle(mut self, rounds: u32) -> Result<(), Infeasible> {
        for _ in 0..rounds {
            self.backward()?;
            // Twice, for a chain such as the greatest of three.
            for _ in 0..2 {
                AbstractEnv::propagate(&mut self, |propagation| propagation.env)?;
                self.backward()?;
            }
            self.forward()?;
            if self.to_project.is_empty() {
                break;
            }
            self.graph.pass += 1;
        }
        Ok(())
    }

    fn shrink(&mut self, node: NodeId, set: &Set) -> Result<bool, Infeasible> {
        let Some(old) = self.env.range(self.graph, node) else { return Ok(false) };
        let new = old.meet(set);
        if new.is_empty() {
            return Err(Infeasible);
        }
        if new == *old || matches!(self.graph.nodes[node].definition, Definition::Constant(_)) {
            return Ok(false);
        }
        self.env.ranges.put(self.graph, node, new);
        self.graph.nodes[node].narrowed_in = self.graph.pass;
        self.lowest_narrowed = Some(self.lowest_narrowed.map_or(node, |lowest| lowest.min(node)));
        Ok(true)
    }

    fn backward(&mut self) -> Result<(), Infeasible> {
        for _ in 0..MOST_PROJECTIONS {
            let Some(node) = self.to_project.pop() else { break };
            while self.to_project.peek() == Some(&node) {
                self.to_project.pop();
            }
            if let Some(&expression) = self.graph.expression(node) {
                let result = self.env.set(self.graph, node).clone();
                self.project(&expression, &result, Kinds::NONE)?;
            }
        }
        self.to_project.clear();
        Ok(())
    }

    fn forward(&mut self) -> Result<(), Infeasible> {
        let Some(lowest) = self.lowest_narrowed.take() else { return Ok(()) };
        let count = self.env.size();
        let first = self.env.ranges.position(lowest).unwrap_or(0).max(count.saturating_sub(WINDOW));
        self.graph.steps += (count - first) as u64 / 16;
        for index in first..count {
            let (node, old) = self.env.ranges.entries()[index];
            let Some(&expression) = self.graph.expression(node) else { continue };
            if !expression.operands().iter().any(|&operand| self.was_narrowed(operand)) {
                continue;
            }
            let Some(operands) = self.env.operand_sets(self.graph, &expression) else {
                continue;
            };
            let mut results =
                self.graph.application(&expression, Kinds::NONE).forward(&operands).all;
            drop(operands);
            self.graph.steps += 1;
            self.env.refine(self.graph, &expression, &mut results, 0);
            if !self.graph.set(old).includes(&results) {
                self.to_project.push(node);
            }
            self.shrink(node, &results)?;
        }
        self.lowest_narrowed = None;
        Ok(())
    }
}
