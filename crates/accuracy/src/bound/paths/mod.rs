//! Symbolic execution of one call, with its loops unrolled.
//!
//! A path is followed if the computed run or the exact one may take it. Whatever is not understood
//! ends the whole attempt, so the paths always cover both runs.
//!
//! | Module | What it holds |
//! |---|---|
//! | `state`, `machine` | a path in progress, its decisions, and what all paths share |
//! | `execute` | control, calls and stubs |
//! | `floats`, `integers`, `memory` | the other instructions |

mod execute;
mod floats;
mod integers;
mod machine;
mod memory;
mod state;

use std::collections::BTreeMap;

use floatproof_environment::{InputScalar, Surroundings, parameter_scalars};
use floatproof_float::Float;
use floatproof_program::interpreter::{Base, Pointer, Scalar};
use floatproof_program::{FunctionId, Position, Program, Rules, Type};

use machine::Machine;
pub use state::Path;
use state::{Cell, Decision, Halt, State, Step, Value};

use super::graph::{Graph, NodeId};
use super::obstacle::{NoBound, Obstacle};
use crate::output::{Content, Root, Slot, returned_slots, stored_slots};

const MOST_STEPS: u64 = 600_000;
const MOST_PATHS: usize = 3_000;
/// The most decisions on one path.
const MOST_DECISIONS: usize = 400;

/// All paths of an entry, in the order of a depth-first search.
pub struct Paths {
    pub graph: Graph,
    pub paths: Vec<Path>,
}

impl Paths {
    pub fn of(
        program: &Program,
        rules: &Rules,
        surroundings: &Surroundings<'_>,
        entry: FunctionId,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Self, NoBound> {
        let (graph, input_objects, input_cells, before_assumption, state) = Default::default();
        let mut machine = Machine {
            program,
            rules,
            surroundings,
            graph,
            input_objects,
            input_cells,
            before_assumption,
            steps: 0,
            state,
        };
        let arguments = machine.arguments(entry);
        if machine.enter(entry, arguments.clone()).is_err() {
            return Err(Obstacle::Loop.into());
        }
        let mut pending = vec![(std::mem::take(&mut machine.state), None)];
        let mut paths = Vec::new();
        while let Some((state, decision)) = pending.pop() {
            machine.state = state;
            let ending = machine
                .follow(decision, must_stop)
                .and_then(|it| machine.outputs(entry, &arguments, &it));
            let obstacle = match ending {
                Err(Halt::Fork(..)) if machine.state.decisions.len() >= MOST_DECISIONS => {
                    Obstacle::Loop
                }
                Err(Halt::Fork(..)) if paths.len() >= MOST_PATHS => Obstacle::Paths,
                Err(Halt::Fork(question, is_loose)) => {
                    let state = std::mem::take(&mut machine.state);
                    machine.steps += state.size();
                    let decision = |answer| Some(Decision { question, answer, is_loose });
                    pending.extend([(state.clone(), decision(false)), (state, decision(true))]);
                    continue;
                }
                Err(Halt::GiveUp(Obstacle::Loop)) if paths.len() > MOST_DECISIONS => {
                    Obstacle::Paths
                }
                Err(Halt::GiveUp(obstacle)) => obstacle,
                Ok(_) | Err(Halt::End) => {
                    let decisions = std::mem::take(&mut machine.state.decisions);
                    paths.push(Path { decisions, outputs: ending.ok() });
                    continue;
                }
            };
            return Err(NoBound { obstacle, position: machine.position() });
        }
        Ok(Self { graph: machine.graph, paths })
    }
}

impl State {
    /// What a copy costs, in steps.
    fn size(&self) -> u64 {
        let values: usize = self.frames.iter().map(|it| it.values.len()).sum();
        (values / 16 + self.hulls.len() / 64 + self.objects.len() / 8 + self.decisions.len() / 32)
            as u64
    }
}

impl Machine<'_> {
    fn arguments(&mut self, entry: FunctionId) -> Vec<Value> {
        let (program, surroundings) = (self.program, self.surroundings);
        let argument = |(index, &ty): (usize, &Type)| {
            let separation = [true, false]
                .map(|is_direct| surroundings.parameter_separation(entry, index, is_direct));
            let cell = |(offset, scalar): (u32, InputScalar)| {
                let value = self.input(scalar, separation, (scalar.ty == ty).then_some(index));
                (offset.into(), Cell { ty: scalar.ty, value, is_stored: false })
            };
            let cells = parameter_scalars(program, entry, index).into_iter().map(cell).collect();
            self.assemble(cells, ty)
        };
        program.functions[entry].parameters.iter().enumerate().map(argument).collect()
    }

    /// Goes on from a decision to the entry's return.
    fn follow(
        &mut self,
        decision: Option<Decision>,
        must_stop: &dyn Fn() -> bool,
    ) -> Step<Vec<Value>> {
        decision.map_or(Ok(()), |it| self.assume(it))?;
        if must_stop() {
            return Err(Obstacle::Stopped.into());
        }
        while self.steps < MOST_STEPS {
            self.steps += 1;
            if let Some(results) = self.step()? {
                return Ok(results);
            }
            self.state.earlier_decisions = self.state.decisions.len();
        }
        Err(Obstacle::Loop.into())
    }

    /// The innermost place that the source has for the step in progress.
    fn position(&self) -> Option<Position> {
        self.state.frames.iter().rev().find_map(|frame| {
            let block = &self.program.functions[frame.function].body.blocks[frame.block];
            block.instructions.get(frame.next).map_or(block.position, |it| it.position)
        })
    }

    fn outputs(
        &mut self,
        entry: FunctionId,
        arguments: &[Value],
        results: &[Value],
    ) -> Step<BTreeMap<Slot, Result<NodeId, Float>>> {
        let function = &self.program.functions[entry];
        let pointer = |value: &Value| {
            if let Value::Known(Scalar::Pointer(it)) = value { Some(*it) } else { None }
        };
        let roots =
            arguments.iter().enumerate().filter_map(|(index, it)| Some((index, pointer(it)?)));
        let contents = |base: Base| {
            let cells = self.state.objects.get(&base).into_iter().flat_map(|it| &it.cells);
            let content = |at: i64, cell: &Cell| match cell.ty {
                _ if let Some((format, value)) = self.float_in_bytes(base, at, cell) => {
                    Some(Content::Float(format, value))
                }
                Type::Float(format) if cell.is_stored => {
                    Some(Content::Float(format, cell.value.clone()))
                }
                _ => pointer(&cell.value).filter(|&it| it != Pointer::NULL).map(Content::Pointer),
            };
            cells.filter_map(|(&offset, cell)| Some((offset, content(offset, cell)?))).collect()
        };
        let (mut values, is_whole) = stored_slots(function, roots, contents);
        if !is_whole {
            return Err(Obstacle::Index.into());
        }
        for slot in returned_slots(self.program, entry) {
            let Root::Returned(index) = slot.root else { continue };
            let (offset, ty) = (slot.offsets[0], Type::Float(slot.format));
            let value = match &results[index] {
                Value::Known(whole) => Value::Known(slot.part_of(*whole)),
                Value::Packed(parts) if function.results[index] != ty => {
                    let own = parts
                        .iter()
                        .filter(|it| (offset..offset + ty.bytes(0) as i64).contains(&it.0));
                    self.assemble(own.map(|(at, cell)| (at - offset, cell.clone())).collect(), ty)
                }
                other => other.clone(),
            };
            values.push((slot, value));
        }
        let mut outputs = BTreeMap::new();
        for (slot, value) in values {
            let output = match value {
                Value::Known(Scalar::Float(it)) if !it.is_finite() => Err(it.canonical()),
                _ => Ok(self.float(&value)?),
            };
            outputs.insert(slot, output);
        }
        Ok(outputs)
    }
}
