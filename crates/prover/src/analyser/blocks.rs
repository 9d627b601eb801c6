//! Control flow: blocks in their weak topological order, and the edges between them.

use floatproof_program::{BlockId, Body, Check, Edge, Goal, Kind, Op, Stop, Terminator};
use floatproof_range::IntSet;

use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::flow::layout::Element;
use crate::graph::NodeId;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::state::State;

impl<'a> Analyser<'_, 'a> {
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
        self.job.recursion.stack.push(frame.function);
        let order = &frame.layout.order;
        let outcome = self.run_elements(&mut frame, order);
        self.job.recursion.stack.pop();
        outcome.map(|()| frame.returned.take())
    }

    pub(super) fn run_elements(
        &mut self,
        frame: &mut Frame<'a>,
        elements: &'a [Element],
    ) -> Result<(), Halt> {
        elements.iter().try_for_each(|element| match element {
            Element::Block(block) => self.run_block(frame, *block),
            Element::Loop(cycle) => self.run_loop(frame, cycle),
        })
    }

    pub(super) fn run_block(&mut self, frame: &mut Frame<'a>, id: BlockId) -> Result<(), Halt> {
        if frame.pending[id].is_empty() {
            return Ok(());
        }
        let mut states = frame.pending[id].take();
        if frame.base == 0 {
            self.block = id;
        }
        let block = &frame.body.blocks[id];
        for step in &block.instructions {
            states = self.transfer(frame, states, step)?;
        }
        for state in states {
            self.leave(frame, id, state)?;
            self.charge()?;
        }
        Ok(())
    }

    fn leave(&mut self, frame: &mut Frame<'a>, id: BlockId, mut state: State) -> Result<(), Halt> {
        let block = &frame.body.blocks[id];
        match &block.terminator {
            Terminator::Jump(edge) => self.follow(frame, state, edge),
            Terminator::Branch { condition, then, otherwise } => {
                let node = self.node(frame, &mut state, *condition);
                match self.set(&state, node).int().as_singleton() {
                    Some(truth) => {
                        self.follow(frame, state, if truth == 0 { otherwise } else { then })
                    }
                    // An assumption on each element of an array must not copy the state each time.
                    None if self.job.observations.broke_assumption
                        && frame.breaks_assumption(otherwise) =>
                    {
                        self.follow_if(frame, state, node, Set::truth(true), then);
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
            Terminator::Stop(Stop::Assumption) => self.job.observations.broke_assumption = true,
            &Terminator::Stop(Stop::Assertion(site)) => {
                self.reach(site);
                if self.checked(site).contains(Kind::Assert) {
                    self.alarm(&state, Goal::Raise(Check { site, kind: Kind::Assert }), None);
                }
            }
            Terminator::Stop(Stop::Exit) => match block.instructions.last().map(|last| &last.op) {
                Some(Op::Unsupported(_)) => self.havoc_control(frame, state),
                _ => self.job.observations.reached_effect = true,
            },
            Terminator::Stop(Stop::Unwind) => self.unwind(&state)?,
        }
        Ok(())
    }

    /// Control that is not modelled may lead anywhere in the function, and return anything.
    fn havoc_control(&mut self, frame: &mut Frame<'a>, mut state: State) {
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
        self.graph.steps += state.env.size() as u64 / 64;
        if frame.wants(edge) && state.env.assume(&mut self.graph, node, &values).is_ok() {
            self.follow(frame, state, edge);
        }
    }

    fn follow(&mut self, frame: &mut Frame<'a>, mut state: State, edge: &Edge) {
        frame.arrivals[edge.target] += 1;
        if !frame.wants(edge) {
            return;
        }
        if frame.breaks_assumption(edge) {
            self.job.observations.broke_assumption = true;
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
        let most_states =
            if self.job.budget.is_precision_reduced() { 1 } else { frame.most_states };
        frame.pending[edge.target].add(state, most_states, &mut self.graph);
    }

    fn finish(&mut self, frame: &mut Frame<'a>, mut state: State, results: Vec<NodeId>) {
        state.pop_frame(frame.base);
        state.values.extend((frame.base..).zip(results));
        if !frame.body.slots.is_empty() {
            let is_own =
                |id: &ObjectId| matches!(id, ObjectId::Slot { key, .. } if *key >= frame.base);
            state.memory.objects.retain(|(id, _)| !is_own(id));
            state.memory.numbered.retain(|id| !is_own(id));
            let State { env, memory, .. } = &mut state;
            memory.recent.retain(|it| {
                let sets = [it.address, it.value].map(|node| env.set(&self.graph, node));
                !sets.iter().any(|set| matches!(set, Set::Pointer(it) if it.objects().any(|(id, _)| is_own(&id))))
            });
        }
        frame.returned.add(state, frame.most_states, &mut self.graph);
    }
}

impl Frame<'_> {
    /// Whether a run that takes an edge does nothing more, and is no real one.
    fn breaks_assumption(&self, edge: &Edge) -> bool {
        let block = &self.body.blocks[edge.target];
        block.instructions.is_empty()
            && matches!(block.terminator, Terminator::Stop(Stop::Assumption))
    }

    fn wants(&self, edge: &Edge) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted[edge.target])
    }
}
