//! The fixpoint iterator for loops: unrolling, then widening, then one iteration that checks.
//!
//! Inner loops are solved within each iteration of outer ones. That is the recursive strategy of
//! Bourdoncle, "Efficient chaotic iteration strategies with widenings" (1993).

use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::domains::correspondence::LoopLeaves;
use crate::flow::layout::Loop;
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::join::LoopHead;
use crate::states::location::Location;
use crate::states::partition::Partition;
use crate::states::state::State;

/// A loop whose state still grows after this many iterations is given up.
const MOST_WIDENINGS: u32 = 300;

impl<'a> Analyser<'_, 'a> {
    pub(super) fn run_iteration(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
    ) -> Result<(), Halt> {
        self.keep_invariant(frame, cycle.head);
        self.run_block(frame, cycle.head)?;
        self.run_elements(frame, &cycle.rest)
    }

    /// Runs iterations one by one for as long as the precision allows. The first is always run, which
    /// takes in any jump into the middle of the loop.
    fn unroll(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<(), Halt> {
        let (precision, start) = (self.job.precision, self.job.budget.steps);
        let mut unrolled_with_exit = 0;
        for _ in 0..precision.unrolled {
            let before = frame.departures(cycle);
            self.run_iteration(frame, cycle)?;
            unrolled_with_exit += u32::from(frame.departures(cycle) != before);
            let costly = self.job.budget.steps - start > precision.unrolling_steps
                || self.job.budget.is_precision_reduced();
            if frame.pending[cycle.head].is_empty()
                || unrolled_with_exit >= precision.unrolled_with_exit
                || costly
            {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn run_loop(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<(), Halt> {
        if self.job.precision.inductive && !self.job.budget.is_precision_reduced() {
            return self.run_loop_by_induction(frame, cycle);
        }
        self.unroll(frame, cycle)?;
        self.close_loop(frame, cycle)
    }

    /// Covers all the iterations that are left, by widening.
    pub(super) fn close_loop(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
    ) -> Result<(), Halt> {
        let Some(start) = frame.pending[cycle.head].take_joined(&mut self.graph) else {
            return Ok(());
        };
        let departed: Vec<Partition> =
            cycle.exits.iter().map(|&exit| std::mem::take(&mut frame.pending[exit])).collect();
        let was_seeking = std::mem::replace(&mut self.seeking_invariant, true);
        let most_states = frame.most_states;
        frame.most_states = most_states.min(self.job.precision.callee_states);
        let invariant = self.invariant(frame, cycle, start, &[])?;
        self.seeking_invariant = was_seeking;
        frame.most_states = most_states;
        // No alarms are wanted while an outer invariant is sought. The exits of the last iteration
        // are sound, so at reduced precision the checking iteration is saved.
        let reuses_exits = was_seeking && self.job.budget.is_precision_reduced();
        if reuses_exits {
            for (&exit, mut earlier) in cycle.exits.iter().zip(departed) {
                earlier
                    .take()
                    .into_iter()
                    .for_each(|state| frame.pending[exit].add(state, 1, &mut self.graph));
            }
            return Ok(());
        }
        for (&exit, states) in cycle.exits.iter().zip(departed) {
            frame.pending[exit] = states;
        }

        // The invariant covers the start of every iteration, so one more sees all that they do.
        frame.pending[cycle.head].add(invariant, 1, &mut self.graph);
        self.run_iteration(frame, cycle)?;
        frame.pending[cycle.head].take();
        Ok(())
    }

    /// A state that covers `start` and the start of every later iteration. The states that leave
    /// the loop in an iteration from such a state are left pending at its exits. Only the iterations
    /// that start within the `assumed` bounds are followed.
    pub(super) fn invariant(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        start: State,
        assumed: &[(Location, Set)],
    ) -> Result<State, Halt> {
        let mut iterate = start.clone();
        let mut leaves = LoopLeaves::NONE;
        for iteration in 0..MOST_WIDENINGS {
            cycle.exits.iter().for_each(|&exit| drop(frame.pending[exit].take()));
            if let Some(state) = self.assuming(iterate.clone(), assumed) {
                frame.pending[cycle.head].add(state, 1, &mut self.graph);
            }
            self.run_iteration(frame, cycle)?;
            let Some(next) = frame.pending[cycle.head].take_joined(&mut self.graph) else {
                return Ok(start);
            };
            if iterate.includes(&next, &mut self.graph, leaves) {
                // One step of narrowing: each iteration is the first or follows another.
                return Ok(start.join(next, &mut self.graph));
            }
            let iteration = if self.job.budget.is_precision_reduced() {
                Widening::NO_THRESHOLDS
            } else {
                iteration
            };
            let widening = (iteration > 0)
                .then_some(Widening { thresholds: &frame.layout.thresholds, iteration });
            let head = LoopHead { widening, leaves };
            leaves = LoopLeaves::of_next_join(&self.graph);
            iterate = iterate.join_at(next, &mut self.graph, Some(head));
        }
        Err(Halt::Budget)
    }
}
