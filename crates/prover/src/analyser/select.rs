//! A choice between floats, as Fortran's `max` and `merge` are compiled to, counts as a branch.
//!
//! Each operand is then narrowed by the comparison that chooses it. The two cases cover the state.

use floatproof_program::{Instruction, Op, Type};

use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::sets::set::Set;
use crate::states::partition::Partition;
use crate::states::state::State;

impl Analyser<'_, '_> {
    /// Whether an instruction is such a choice, and the precision has room for it.
    pub(super) fn is_branch(&self, frame: &Frame, step: &Instruction) -> bool {
        let Op::Select(_, then, otherwise) = step.op else { return false };
        let values = &frame.body.values;
        matches!(values[then].ty, Type::Float(_))
            && [then, otherwise].iter().any(|&it| values[it].constant.is_none())
            && !self.job.budget.is_precision_reduced()
    }

    pub(super) fn select(
        &mut self,
        frame: &Frame,
        states: Vec<State>,
        step: &Instruction,
    ) -> Result<Vec<State>, Halt> {
        let Op::Select(condition, then, otherwise) = step.op else { return Ok(states) };
        let mut after = Partition::default();
        for mut state in states {
            let node = self.node(frame, &mut state, condition);
            self.graph.steps += state.env.size() as u64 / 32;
            for (mut state, truth, chosen) in
                [(state.clone(), true, then), (state, false, otherwise)]
            {
                if state.env.assume(&mut self.graph, node, &Set::truth(truth)).is_ok() {
                    let result = self.node(frame, &mut state, chosen);
                    self.define(frame, &mut state, step.results[0], result);
                    after.add(state, frame.most_states, &mut self.graph);
                }
            }
            self.charge()?;
        }
        Ok(after.take())
    }
}
