//! Keeping the invariant of each loop, and saying it in the names of the source.

use std::collections::BTreeMap;

use floatproof_program::{BlockId, Body, Passing, Type, ValueId};

use super::{Analyser, Frame};
use crate::calls::ranges::LoopInvariant;
use crate::graph::{Definition, NodeId};
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::location::path_to;
use crate::states::object::Content;
use crate::states::state::{Key, State};

/// An invariant names at most this many scalars of one object.
const MOST_NAMED_CELLS: usize = 16;

impl Analyser<'_, '_> {
    /// Adds the states that are about to start an iteration to the loop's invariant. Those are the
    /// ones of the unrolled iterations, and then the one that covers all later iterations.
    pub(super) fn keep_invariant(&mut self, frame: &Frame, head: BlockId) {
        if self.job.ranges.is_none() || self.seeking_invariant {
            return;
        }
        // Recording is charged to nobody, so that it does not change what is analysed.
        let (steps, key) = (self.graph.steps, (frame.function, frame.base, head));
        for mut state in frame.pending[head].iter().cloned() {
            state.values.retain(|&(key, _)| key >= frame.base);
            if let Some(earlier) = self.loop_states.remove(&key) {
                state = earlier.join(state, &mut self.graph);
            }
            self.loop_states.insert(key, state);
        }
        self.graph.steps = steps;
    }

    /// Adds the kept invariants to the job's record.
    pub(super) fn record_invariants(&mut self) {
        for ((function, base, head), state) in std::mem::take(&mut self.loop_states) {
            let body = &self.program.functions[function].body;
            let mut names = variables(body, head, base, &state);
            names.extend(self.cells(body, base, &state));
            let constraints = self.describe(&state, &names);
            let position = body.blocks[head].instructions.iter().find_map(|step| step.position);
            let sets = names.into_iter().map(|(name, node)| (name, self.set(&state, node).clone()));
            let floats = sets.filter(|(_, set)| matches!(set, Set::Float(_))).collect();
            if let Some(ranges) = &mut self.job.ranges {
                ranges
                    .add_loop((function, head), &LoopInvariant::new(position, constraints, floats));
            }
        }
    }

    fn describe(&self, state: &State, names: &[(String, NodeId)]) -> Vec<String> {
        let name = |node| Some(names.iter().find(|(_, named)| *named == node)?.0.clone());
        let equalities = names.iter().filter_map(|(own, node)| {
            let is_constant = matches!(self.graph.nodes[*node].definition, Definition::Constant(_));
            match self.set(state, *node) {
                Set::Pointer(_) => None,
                Set::Float(set) if is_constant => Some(format!("{own} is {set}")),
                Set::Int(set) if is_constant => Some(format!("{own} is {set}")),
                _ => name(*node).filter(|first| first != own).map(|it| format!("{own} is {it}")),
            }
        });
        equalities.chain(state.env.describe(&self.graph, &name)).collect()
    }

    /// The scalars in memory that have a name in the frame at `base`.
    fn cells(&self, body: &Body, base: Key, state: &State) -> Vec<(String, NodeId)> {
        let mut names = Vec::new();
        for (id, object) in &state.memory.objects {
            for cell in object.scalar_cells().take(MOST_NAMED_CELLS) {
                if let (Content::Scalar(ty, node), Ok(offset)) =
                    (&cell.content, cell.offset.try_into())
                {
                    names
                        .extend(self.cell_name(body, base, *id, offset, *ty).map(|it| (it, *node)));
                }
            }
        }
        names
    }

    fn cell_name(
        &self,
        body: &Body,
        base: Key,
        id: ObjectId,
        offset: u64,
        ty: Type,
    ) -> Option<String> {
        match id {
            ObjectId::Slot { key, .. } => {
                let slot = body.slots.enumerated().find(|(slot, _)| base + slot.0 == key)?.1;
                Some(slot.name.clone() + &path_to(self.program, slot.source_type?, offset, ty)?)
            }
            ObjectId::Global(global) => {
                let global = &self.program.globals[global];
                Some(global.name.clone() + &path_to(self.program, global.source_type?, offset, ty)?)
            }
            ObjectId::Argument(index) if base == 0 => {
                let passing = Passing::Direct(vec![(index as usize, 0)]);
                let parameters = &self.program.functions[self.context.function].source_parameters;
                let parameter = parameters.iter().find(|it| it.passing == passing)?;
                let pointee = self.program.source_types[parameter.source_type].pointee()?;
                let (element, offset) = self.program.element_at(pointee, offset);
                let path = path_to(self.program, pointee, offset, ty)?;
                Some(match (element, path.strip_prefix('.')) {
                    (0, Some(field)) => format!("{}->{field}", parameter.name),
                    _ => format!("{}[{element}]{path}", parameter.name),
                })
            }
            _ => None,
        }
    }
}

/// The live values that have a name. Where two have the same, the one that the loop changes has it.
fn variables(body: &Body, head: BlockId, base: Key, state: &State) -> Vec<(String, NodeId)> {
    let mut values: Vec<_> =
        state.values.iter().map(|&(key, node)| (ValueId(key - base), node)).collect();
    values.sort_by_key(|(value, _)| body.blocks[head].parameters.contains(value));
    let named = values
        .into_iter()
        .filter_map(|(value, node)| Some((body.values[value].name.as_deref()?.to_owned(), node)));
    named.collect::<BTreeMap<_, _>>().into_iter().collect()
}
