//! Whether an open goal lies ahead: in a function, or behind one side of a branch.

use floatproof_program::{BlockId, Callee, FunctionId, IdVec, Op, Terminator};
use rustc_hash::FxHashMap;

use super::feedback::Feedback;
use crate::call_graph::reach;
use crate::point::{Point, PointId, Subject};

/// Cached answers, valid for one slice.
#[derive(Default)]
pub struct Reachability {
    /// Whether a function has an open goal itself.
    own: FxHashMap<FunctionId, bool>,
    /// Whether it or anything that it uses has one.
    reached: FxHashMap<FunctionId, bool>,
    /// The number of points that have been looked at.
    pub work: u64,
}

impl Reachability {
    /// After a hit. What had no open goal still has none.
    pub fn forget_open(&mut self) {
        self.own.retain(|_, is_open| !*is_open);
        self.reached.retain(|_, is_open| !*is_open);
    }

    /// Whether a call of a function may meet an open goal.
    pub fn in_call(&mut self, feedback: &Feedback<'_>, function: FunctionId) -> bool {
        if let Some(&known) = self.reached.get(&function) {
            return known;
        }
        let functions = reach(&feedback.compiled.call_graph.uses, function);
        let found = functions.into_iter().any(|function| {
            self.own.get(&function).copied().unwrap_or_else(|| {
                let found = self.at_any(feedback, feedback.points().of_function(function));
                self.own.insert(function, found);
                found
            })
        });
        self.reached.insert(function, found);
        found
    }

    fn at_any(&mut self, feedback: &Feedback<'_>, points: impl Iterator<Item = PointId>) -> bool {
        let points = points.inspect(|_| self.work += 1);
        let mut goals = points.flat_map(|id| feedback.points().all[id].goals());
        goals.any(|(_, goal)| feedback.is_open(goal) && !feedback.is_met(goal))
    }

    /// The weight, from 0 to 1, of making a test come out as `truth`.
    pub fn of_outcome(&mut self, feedback: &Feedback<'_>, point: &Point<'_>, truth: bool) -> f32 {
        let (taken, other) = match (&point.body.blocks[point.block].terminator, point.subject) {
            (Terminator::Switch { cases, default, .. }, Subject::Case(case)) => {
                (cases[case].1.target, default.target)
            }
            (Terminator::Branch { then, otherwise, .. }, Subject::Branch) => {
                (then.target, otherwise.target)
            }
            (Terminator::Branch { condition, then, otherwise }, Subject::Instruction(step))
                if step.results[0] == *condition =>
            {
                (then.target, otherwise.target)
            }
            _ => return if self.in_call(feedback, point.function) { 0.5 } else { 0.1 },
        };
        let (taken, other) = if truth { (taken, other) } else { (other, taken) };
        let (ahead, on_both_sides) = (blocks_from(point, taken), blocks_from(point, other));
        self.work += ahead.len() as u64;
        let mut new_blocks =
            ahead.enumerated().filter(|&(id, &is_ahead)| is_ahead && !on_both_sides[id]);
        if new_blocks.any(|(block, _)| self.in_block(feedback, point, block)) {
            1.0
        } else if self.in_call(feedback, point.function) {
            0.3
        } else {
            // It may still change what a caller gets, or be a probe's own test.
            0.1
        }
    }

    fn in_block(&mut self, feedback: &Feedback<'_>, point: &Point<'_>, block: BlockId) -> bool {
        self.at_any(feedback, feedback.points().of_block(point.function, block))
            || point.body.blocks[block].instructions.iter().any(|step| match step.op {
                Op::Call(Callee::Direct(callee), _) => self.in_call(feedback, callee),
                Op::Call(Callee::Indirect { .. }, _) => true,
                _ => false,
            })
    }
}

/// The blocks that control can reach from `start` without passing the point again.
fn blocks_from(point: &Point<'_>, start: BlockId) -> IdVec<BlockId, bool> {
    let mut seen = point.body.blocks.map(|_| false);
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if block != point.block && !std::mem::replace(&mut seen[block], true) {
            pending.extend(point.body.blocks[block].terminator.edges().iter().map(|it| it.target));
        }
    }
    seen
}
