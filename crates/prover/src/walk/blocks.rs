//! Control flow: blocks in order, branches, and loops by unrolling and then widening.

use floatproof_program::{BlockId, Body, Check, Edge, Goal, Kind, Op, Stop, Terminator};
use floatproof_range::IntSet;

use super::{Frame, Walk, goes_on};
use crate::calls::job::Halt;
use crate::flow::layout::{Element, Loop};
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::join::Turn;
use crate::states::partition::Partition;
use crate::states::state::State;
use crate::values::graph::NodeId;

/// A loop whose state still grows after this many turns is given up.
const MOST_WIDENINGS: u32 = 300;

impl<'a> Walk<'_, 'a> {
    /// Runs a function on `arguments`, and returns the states in which it returns.
    pub(super) fn run(
        &mut self,
        mut frame: Frame<'a>,
        mut state: State,
        arguments: &[NodeId],
    ) -> Result<Vec<State>, Halt> {
        for (&parameter, &node) in frame.body.blocks[Body::ENTRY].parameters.iter().zip(arguments) {
            self.define(&frame, &mut state, parameter, node);
        }
        self.graph.steps += frame.body.blocks.len() as u64 / 8;
        frame.pending[Body::ENTRY].add(state, 1, &mut self.graph);
        self.job.stack.push(frame.function);
        let order = &frame.layout.order;
        let outcome = self.run_elements(&mut frame, order);
        self.job.stack.pop();
        outcome.map(|()| frame.returned.take())
    }

    fn run_elements(&mut self, frame: &mut Frame<'a>, elements: &'a [Element]) -> Result<(), Halt> {
        elements.iter().try_for_each(|element| match element {
            Element::Block(block) => self.run_block(frame, *block),
            Element::Loop(cycle) => self.run_loop(frame, cycle),
        })
    }

    fn run_turn(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<(), Halt> {
        self.run_block(frame, cycle.head)?;
        self.run_elements(frame, &cycle.rest)
    }

    /// Runs turns one by one for as long as the precision allows. The first is always run, which
    /// takes in any jump into the middle of the loop.
    fn unroll(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<(), Halt> {
        let (precision, start) = (self.job.precision, self.job.steps);
        let departures =
            |frame: &Frame| cycle.exits.iter().map(|&exit| frame.arrivals[exit]).sum::<u64>();
        let mut open_turns = 0;
        for _ in 0..precision.turns {
            let before = departures(frame);
            self.run_turn(frame, cycle)?;
            open_turns += u32::from(departures(frame) != before);
            let costly = self.job.steps - start > precision.unrolling_steps || self.job.is_hasty();
            if frame.pending[cycle.head].is_empty() || open_turns >= precision.open_turns || costly
            {
                break;
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<(), Halt> {
        self.unroll(frame, cycle)?;
        let Some(start) = frame.pending[cycle.head].take_joined(&mut self.graph) else {
            return Ok(());
        };
        let departed: Vec<Partition> =
            cycle.exits.iter().map(|&exit| std::mem::take(&mut frame.pending[exit])).collect();
        let was_guessing = std::mem::replace(&mut self.guessing, true);
        let width = frame.width;
        frame.width = width.min(self.job.precision.callee_states);
        let invariant = self.invariant(frame, cycle, start)?;
        self.guessing = was_guessing;
        frame.width = width;
        // While an outer loop is guessed at, the exits of the last guess will do, and save a turn.
        let exits_will_do = was_guessing && self.job.is_hasty();
        if exits_will_do {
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

        // The invariant covers the start of every turn, so one more turn sees all that they do.
        frame.pending[cycle.head].add(invariant, 1, &mut self.graph);
        self.run_turn(frame, cycle)?;
        frame.pending[cycle.head].take();
        Ok(())
    }

    /// A state that covers `start` and the start of every later turn. The states that leave the
    /// loop in a turn from such a state are left pending at its exits.
    fn invariant(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        start: State,
    ) -> Result<State, Halt> {
        let mut guess = start.clone();
        let mut first_leaf = NodeId(u32::MAX);
        for turn in 0..MOST_WIDENINGS {
            cycle.exits.iter().for_each(|&exit| drop(frame.pending[exit].take()));
            frame.pending[cycle.head].add(guess.clone(), 1, &mut self.graph);
            self.run_turn(frame, cycle)?;
            let Some(next) = frame.pending[cycle.head].take_joined(&mut self.graph) else {
                return Ok(start);
            };
            let turn = if self.job.is_hasty() { Widening::NO_STOPS } else { turn };
            let widening =
                (turn > 0).then_some(Widening { thresholds: &frame.layout.thresholds, turn });
            let leaves = NodeId(self.graph.nodes.len() as u32);
            let (wider, at_rest) = guess.join_in_loop(
                next.clone(),
                &mut self.graph,
                Some(Turn { widening, first_leaf }),
            );
            if at_rest {
                // A turn starts either first or after another, and this is tighter than the guess.
                return Ok(start.join(next, &mut self.graph));
            }
            (guess, first_leaf) = (wider, leaves);
        }
        Err(Halt::Budget)
    }

    fn run_block(&mut self, frame: &mut Frame<'a>, id: BlockId) -> Result<(), Halt> {
        if frame.pending[id].is_empty() {
            return Ok(());
        }
        let mut states = frame.pending[id].take();
        if frame.base == 0 {
            self.block = id;
        }
        let block = &frame.body.blocks[id];
        for step in &block.instructions {
            if let Op::Call(callee, arguments) = &step.op {
                states = self.call(frame, states, step, *callee, arguments)?;
                continue;
            }
            if let Op::Load { address, .. } = step.op {
                self.split_on_table(frame, &mut states, address);
            }
            let mut index = 0;
            while let Some(state) = states.get_mut(index) {
                if goes_on(self.step(frame, state, step))? {
                    index += 1;
                } else {
                    states.remove(index);
                }
                self.charge()?;
            }
        }
        for state in states {
            self.leave(frame, id, state);
            self.charge()?;
        }
        Ok(())
    }

    fn leave(&mut self, frame: &mut Frame<'a>, id: BlockId, mut state: State) {
        let block = &frame.body.blocks[id];
        match &block.terminator {
            Terminator::Jump(edge) => self.follow(frame, state, edge),
            Terminator::Branch { condition, then, otherwise } => {
                let node = self.node(frame, &mut state, *condition);
                match self.set(&state, node).int().as_singleton() {
                    Some(truth) => {
                        self.follow(frame, state, if truth == 0 { otherwise } else { then })
                    }
                    None => {
                        self.follow_if(frame, state.clone(), node, Set::truth(true), then);
                        self.follow_if(frame, state, node, Set::truth(false), otherwise);
                    }
                }
            }
            Terminator::Switch { value, cases, default } => {
                let node = self.node(frame, &mut state, *value);
                let values = *self.set(&state, node).int();
                for (case, edge) in cases.iter().filter(|(case, _)| values.contains(*case)) {
                    self.follow_if(
                        frame,
                        state.clone(),
                        node,
                        IntSet::singleton(values.width(), *case).into(),
                        edge,
                    );
                }
                let others = cases.iter().fold(values, |set, (case, _)| set.without(*case));
                self.follow_if(frame, state, node, others.into(), default);
            }
            Terminator::Return(values) => {
                let results = self.nodes(frame, &mut state, values);
                self.finish(frame, state, results);
            }
            Terminator::Stop(Stop::Assumption) => self.job.notes.broke_assumption = true,
            &Terminator::Stop(Stop::Assertion(site)) => {
                self.reach(site);
                if self.checked(site).contains(Kind::Assert) {
                    self.alarm(&state, Goal::Raise(Check { site, kind: Kind::Assert }), None);
                }
            }
            Terminator::Stop(Stop::Exit) => match block.instructions.last().map(|last| &last.op) {
                Some(Op::Unsupported(_)) => self.go_anywhere(frame, state),
                _ => self.job.notes.got_going = true,
            },
        }
    }

    /// Control that is not modelled may lead anywhere in the function, and return anything.
    fn go_anywhere(&mut self, frame: &mut Frame<'a>, mut state: State) {
        self.alarm_all(&state, frame.function);
        let types = &self.program.functions[frame.function].results;
        let results = types.iter().map(|&ty| self.leaf(&mut state, Set::any(ty))).collect();
        self.finish(frame, state, results);
    }

    fn follow_if(
        &mut self,
        frame: &mut Frame<'a>,
        mut state: State,
        node: NodeId,
        values: Set,
        edge: &Edge,
    ) {
        self.graph.steps += state.knowledge.sets.len() as u64 / 64;
        if frame.wants(edge) && state.knowledge.assume(&mut self.graph, node, &values).is_ok() {
            self.follow(frame, state, edge);
        }
    }

    fn follow(&mut self, frame: &mut Frame<'a>, mut state: State, edge: &Edge) {
        frame.arrivals[edge.target] += 1;
        if !frame.wants(edge) {
            return;
        }
        let arguments = self.nodes(frame, &mut state, &edge.arguments);
        let mut live =
            frame.layout.live[edge.target].iter().map(|&value| frame.key(value)).peekable();
        state.values.retain(|&(key, _)| key < frame.base || live.next_if_eq(&key).is_some());
        for (&parameter, node) in frame.body.blocks[edge.target].parameters.iter().zip(arguments) {
            self.define(frame, &mut state, parameter, node);
        }
        state.forget_old(&self.graph, &self.parameters);
        let width = if self.job.is_hasty() { 1 } else { frame.width };
        frame.pending[edge.target].add(state, width, &mut self.graph);
    }

    fn finish(&mut self, frame: &mut Frame<'a>, mut state: State, results: Vec<NodeId>) {
        state.pop_frame(frame.base);
        state.values.extend((frame.base..).zip(results));
        if !frame.body.slots.is_empty() {
            let is_own =
                |id: &ObjectId| matches!(id, ObjectId::Slot { key, .. } if *key >= frame.base);
            state.memory.objects.retain(|(id, _)| !is_own(id));
            state.memory.numbered.retain(|id| !is_own(id));
            state.memory.recent.clear();
        }
        frame.returned.add(state, frame.width, &mut self.graph);
    }
}

impl Frame<'_> {
    fn wants(&self, edge: &Edge) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted[edge.target])
    }
}
