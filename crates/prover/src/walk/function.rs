//! The start and the end of a walk: from a context to its summary.

use floatproof_program::{BlockId, Body};

use super::Walk;
use crate::calls::job::{Halt, Job};
use crate::calls::summary::{Context, Exit, Summary, Unseen};
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::object::{Content, Object};
use crate::states::state::State;
use crate::values::graph::{Graph, NodeId};

impl Job<'_> {
    /// Analyses a function once, keeping `width` states apart, as far as is needed to reach `blocks`.
    pub fn walk(
        &mut self,
        context: &Context,
        width: usize,
        blocks: Option<&[BlockId]>,
    ) -> Result<Summary, Halt> {
        let (prover, stub_calls) = (self.prover, self.notes.stub_calls);
        let mut graph = Graph::new(prover.rules, self.precision.order_depth);
        let mut state = State::default();
        let parameters: Vec<NodeId> = context
            .arguments
            .iter()
            .map(|set| state.knowledge.leaf(&mut graph, set.clone()))
            .collect();
        let mut walk = Walk {
            job: self,
            program: prover.program,
            rules: prover.rules,
            world: &prover.world,
            context,
            graph,
            parameters: parameters.clone(),
            alarms: Default::default(),
            guessing: false,
            block: Body::ENTRY,
        };
        let mut frame = walk.frame(context.function, 0, width);
        frame.wanted = blocks.map(|blocks| frame.layout.leading_to(blocks.iter().copied()));
        let returned = walk.run(frame, state, &parameters)?;
        let exits = returned.into_iter().map(|state| walk.exit(state)).collect::<Result<_, _>>()?;
        walk.charge()?;
        let mut alarms: Vec<_> = walk.alarms.into_iter().collect();
        alarms.sort_unstable_by_key(|(goal, _)| *goal);
        Ok(Summary { alarms, exits, calls_stub: self.notes.stub_calls != stub_calls })
    }
}

impl Walk<'_, '_> {
    fn exit(&self, mut state: State) -> Result<Exit, Halt> {
        let outlives_call = |id: ObjectId| id.is_static() || matches!(id, ObjectId::Argument(_));
        let mut escapes = false;
        let mut export = |set: &Set| {
            let exported =
                set.losing(|id| matches!(id, ObjectId::Slot { .. } | ObjectId::Heap { .. }));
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
                let mut smears = object.smears.clone();
                for smear in &mut smears {
                    if let Content::Scalar(_, set) = &mut smear.content {
                        *set = export(set);
                    }
                }
                writes.push((*id, Object { cells, smears }));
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
            wild: state.memory.wild,
        })
    }
}
