//! Case splits on the index into a small constant table.
//!
//! One set for all its entries loses how neighbours compare, which interpolation rests on. The
//! cases cover the index's set, so together they cover the state.

use floatproof_program::ValueId;
use floatproof_range::IntSet;

use super::{Analyser, Frame};
use crate::domains::queries::Queries;
use crate::graph::NodeId;
use crate::operators::operator::Operator;
use crate::sets::set::Set;
use crate::states::state::State;

impl Analyser<'_, '_> {
    /// One state for each entry of a table that a load from `address` may read, as far as the
    /// precision has room for them.
    pub(super) fn split_on_table(
        &mut self,
        frame: &Frame,
        states: &mut Vec<State>,
        address: ValueId,
    ) {
        let most = self.job.precision.table_cases;
        if states.len() >= most || self.job.budget.is_precision_reduced() {
            return;
        }
        let room = most / states.len().max(1);
        for mut state in std::mem::take(states) {
            let address = self.node(frame, &mut state, address);
            let Some((index, cases)) = self.table_index(&state, address, room) else {
                states.push(state);
                continue;
            };
            for case in cases {
                let mut state = state.clone();
                if state.env.assume(&mut self.graph, index, &case).is_ok() {
                    states.push(state);
                }
            }
        }
    }

    /// The index that an address into a constant depends on, if it has at most `room` values.
    fn table_index(
        &self,
        state: &State,
        mut address: NodeId,
        room: usize,
    ) -> Option<(NodeId, Vec<Set>)> {
        let (id, offsets) = self.set(state, address).pointers().sole_object()?;
        // The states of several channels are followed one by one too.
        if self.global_invariant.is_mutable(id) && !self.is_observed(id)
            || offsets.single().is_some()
        {
            return None;
        }
        loop {
            let offset = self
                .graph
                .expression(address)
                .filter(|it| matches!(it.operator, Operator::Offset { .. }))?;
            if let Some(&index) = offset.operands().get(1) {
                let values = state.env.range(&self.graph, index)?.int();
                let (low, high) = values.signed_bounds()?;
                if low < high {
                    let cases =
                        (low..=high).map(|case| IntSet::signed(values.width(), case, case).into());
                    return (high.abs_diff(low) < room as u128).then(|| (index, cases.collect()));
                }
            }
            address = offset.operands()[0];
        }
    }
}
