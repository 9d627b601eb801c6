//! The analysis of one function, from a context to its summary.

use floatproof_program::{BlockId, Body};

use super::Analyser;
use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::graph::{Graph, NodeId};
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::object::{Content, Object};
use crate::states::state::State;
use crate::summary::{Context, Exit, Summary, Unseen};

impl Job<'_> {
    /// A graph without nodes.
    pub fn graph(&self) -> Graph {
        let library = self.shared.program.target.math_library;
        let mut graph = Graph::new(self.shared.rules, library, self.precision.order_depth);
        graph.relational = self.precision.inductive;
        graph
    }

    /// Analyses a function once, as far as is needed to reach `blocks`. It keeps up to
    /// `most_states` apart at each block.
    pub fn analyse(
        &mut self,
        context: &Context,
        most_states: usize,
        blocks: Option<&[BlockId]>,
    ) -> Result<Summary, Halt> {
        let (stub_calls, unwinds) = (self.observations.stub_calls, self.observations.unwinds);
        let graph = self.graph();
        let (mut analyser, state) = Analyser::new(self, context, graph);
        let parameters = analyser.parameters.clone();
        let mut frame = analyser.frame(context.function, 0, most_states);
        frame.wanted = blocks.map(|blocks| frame.layout.leading_to(blocks.iter().copied()));
        let returned = analyser.run(frame, state, &parameters)?;
        let exits =
            returned.into_iter().map(|state| analyser.exit(state)).collect::<Result<_, _>>()?;
        analyser.charge()?;
        analyser.record_invariants();
        let mut alarms: Vec<_> = analyser.alarms.into_iter().collect();
        alarms.sort_unstable_by_key(|(goal, _)| *goal);
        Ok(Summary {
            alarms,
            exits,
            calls_stub: self.observations.stub_calls != stub_calls,
            unwinds: self.observations.unwinds != unwinds,
        })
    }
}

impl<'w, 'a> Analyser<'w, 'a> {
    /// An analyser, and the state in which the function starts.
    pub(super) fn new(
        job: &'w mut Job<'a>,
        context: &'w Context,
        mut graph: Graph,
    ) -> (Self, State) {
        let (shared, mut state) = (job.shared, State::default());
        let parameters: Vec<NodeId> =
            context.arguments.iter().map(|set| state.env.leaf(&mut graph, set.clone())).collect();
        let analyser = Analyser {
            job,
            program: shared.program,
            rules: shared.rules,
            global_invariant: &shared.global_invariant,
            context,
            graph,
            parameters,
            alarms: Default::default(),
            seeking_invariant: false,
            landings: Default::default(),
            block: Body::ENTRY,
            loop_states: Default::default(),
            statics: None,
            segments: Vec::new(),
            witnesses: Vec::new(),
        };
        (analyser, state)
    }

    /// Lets other calls see the statics as they are now: outside code calls back, or catches.
    pub(super) fn interrupt(&mut self, state: &State) -> Result<(), Halt> {
        self.observe(state)?;
        let mut exit = Exit { havocked: state.memory.havocked, ..Exit::default() };
        for (id, object) in state.memory.objects.iter().filter(|(_, object)| object.is_written()) {
            if id.is_static() {
                let written = object.cells.iter().filter(|cell| cell.written);
                let cells = written.map(|cell| cell.map(|&node| self.set(state, node).clone()));
                let weak_updates = object.weak_updates.clone();
                exit.writes.push((*id, Object { cells: cells.collect(), weak_updates }));
            } else if matches!(id, ObjectId::Argument(_)) && self.context.may_be_given_static {
                // It may be a static, and only the caller knows which.
                if self.context.unseen == Unseen::Refused {
                    return Err(Halt::NeedsCaller);
                }
                exit.havocked = true;
            }
        }
        if exit.havocked || !exit.writes.is_empty() {
            self.graph.steps += exit.writes.len() as u64;
            self.job.observations.add_interruption(&exit);
        }
        Ok(())
    }

    /// The same for a throw.
    pub(super) fn unwind(&mut self, state: &State) -> Result<(), Halt> {
        self.job.observations.unwinds += 1;
        self.job.observations.reached_effect = true;
        self.interrupt(state)
    }

    fn exit(&self, mut state: State) -> Result<Exit, Halt> {
        let outlives_call = |id: ObjectId| id.is_static() || matches!(id, ObjectId::Argument(_));
        let mut escapes = false;
        let mut export = |set: &Set| {
            let exported =
                set.with_top_for(|id| matches!(id, ObjectId::Slot { .. } | ObjectId::Heap { .. }));
            escapes |= exported != *set;
            exported
        };
        let results =
            state.pop_frame(0).into_iter().map(|node| export(self.set(&state, node))).collect();
        let mut writes = Vec::new();
        for (id, object) in &state.memory.objects {
            if outlives_call(*id) && object.is_written() {
                let written = object.cells.iter().filter(|cell| cell.written);
                let cells =
                    written.map(|cell| cell.map(|&node| export(self.set(&state, node)))).collect();
                let mut weak_updates = object.weak_updates.clone();
                for update in &mut weak_updates {
                    if let Content::Scalar(_, set) = &mut update.content {
                        *set = export(set);
                    }
                }
                writes.push((*id, Object { cells, weak_updates }));
            }
        }
        if escapes && self.context.unseen == Unseen::Refused {
            return Err(Halt::NeedsCaller);
        }
        Ok(Exit {
            arguments: self.sets(&state, &self.parameters),
            results,
            writes,
            numbered: state
                .memory
                .numbered
                .iter()
                .copied()
                .filter(|&id| outlives_call(id))
                .collect(),
            havocked: state.memory.havocked,
        })
    }
}
