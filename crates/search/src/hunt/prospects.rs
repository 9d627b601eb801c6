//! Whether an open goal lies ahead: in a function, or behind one side of a branch.

use floatproof_program::{BlockId, Callee, FunctionId, IdVec, Op, Terminator};
use rustc_hash::FxHashMap;

use super::lookout::Lookout;
use crate::points::{Point, PointId, Subject};
use crate::survey::reach;

/// Answers that hold for one slice of search.
#[derive(Default)]
pub struct Prospects {
    /// Whether a function has an open goal itself.
    own: FxHashMap<FunctionId, bool>,
    /// Whether it or anything that it uses has one.
    reached: FxHashMap<FunctionId, bool>,
    /// The number of points that have been looked at.
    pub work: u64,
}

impl Prospects {
    pub fn forget(&mut self) {
        self.own.clear();
        self.reached.clear();
    }

    /// Whether a call of a function may meet an open goal.
    pub fn in_call(&mut self, lookout: &Lookout<'_>, function: FunctionId) -> bool {
        if let Some(&known) = self.reached.get(&function) {
            return known;
        }
        let functions = reach(&lookout.compiled.survey.uses, function);
        let found = functions.into_iter().any(|function| {
            self.own.get(&function).copied().unwrap_or_else(|| {
                let found = self.at_any(lookout, lookout.points().of_function(function));
                self.own.insert(function, found);
                found
            })
        });
        self.reached.insert(function, found);
        found
    }

    fn at_any(&mut self, lookout: &Lookout<'_>, points: impl Iterator<Item = PointId>) -> bool {
        let points = points.inspect(|_| self.work += 1);
        let mut goals = points.flat_map(|id| lookout.points().all[id].goals());
        goals.any(|(_, goal)| lookout.is_open(goal) && !lookout.is_settled(goal))
    }

    /// What it is worth to have a test come out as `truth`, from 0 to 1.
    pub fn of_outcome(&mut self, lookout: &Lookout<'_>, point: &Point<'_>, truth: bool) -> f32 {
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
            _ => return if self.in_call(lookout, point.function) { 0.5 } else { 0.1 },
        };
        let (taken, other) = if truth { (taken, other) } else { (other, taken) };
        let (ahead, anyway) = (blocks_from(point, taken), blocks_from(point, other));
        self.work += ahead.len() as u64;
        let mut new_blocks = ahead.enumerated().filter(|&(id, &is_ahead)| is_ahead && !anyway[id]);
        if new_blocks.any(|(block, _)| self.in_block(lookout, point, block)) {
            1.0
        } else if self.in_call(lookout, point.function) {
            0.3
        } else {
            // It may still change what a caller gets, or be a probe's own test.
            0.1
        }
    }

    fn in_block(&mut self, lookout: &Lookout<'_>, point: &Point<'_>, block: BlockId) -> bool {
        self.at_any(lookout, lookout.points().of_block(point.function, block))
            || point.body.blocks[block].instructions.iter().any(|step| match step.op {
                Op::Call(Callee::Direct(callee), _) => self.in_call(lookout, callee),
                Op::Call(Callee::Indirect(_), _) => true,
                _ => false,
            })
    }
}

/// The blocks that control can come to from `start` without passing the point again.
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
