//! Calls: in place where the callee is small or needs the caller's memory, else by summary.

use floatproof_program::{Callee, FunctionId, Instruction, Type, ValueId};

use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::domains::domain::Infeasible;
use crate::env::refute::Claim;
use crate::graph::NodeId;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::object::{Cell, Content, Object, WeakUpdate};
use crate::states::partition::Partition;
use crate::states::state::State;
use crate::summary::{Context, Exit, Summary, Unseen};

/// Calls are analysed in place to this depth.
const DEEPEST_INLINING: usize = 40;

/// A call through the top pointer is left unresolved if more functions fit it.
const MOST_FOLLOWED_TARGETS: usize = 4;

/// One call from one state.
struct Call<'c> {
    step: &'c Instruction,
    function: FunctionId,
    arguments: &'c [NodeId],
}

impl<'a> Analyser<'_, 'a> {
    pub(super) fn call(
        &mut self,
        frame: &Frame<'a>,
        states: Vec<State>,
        step: &Instruction,
        callee: Callee,
        arguments: &[ValueId],
    ) -> Result<Vec<State>, Halt> {
        let mut after = Partition::default();
        for mut state in states {
            if self.job.precision.ignores_callees && !self.is_in_place(callee) {
                self.havoc_instruction(frame, &mut state, step);
                after.add(state, frame.most_states, &mut self.graph);
                continue;
            }
            let arguments = self.nodes(frame, &mut state, arguments);
            let (targets, is_top) = self.callees(frame, &mut state, step, callee, &arguments);
            if is_top && self.in_sources(&targets).count() > MOST_FOLLOWED_TARGETS {
                self.call_unresolved(frame, &mut state, step, &targets)?;
                after.add(state, frame.most_states, &mut self.graph);
                continue;
            }
            for (&target, state) in with_copies(&targets, state) {
                for state in self.call_target(frame, state, step, target, &arguments)? {
                    after.add(state, frame.most_states, &mut self.graph);
                }
                self.charge()?;
            }
        }
        Ok(after.take())
    }

    /// Whether a call is sure to be analysed in place, and to lead to no other.
    fn is_in_place(&self, callee: Callee) -> bool {
        let Callee::Direct(id) = callee else { return false };
        let function = &self.program.functions[id];
        let size = self.job.shared.layout(id, &function.body).leaf_size;
        function.is_stub()
            || size.is_some_and(|size| size <= self.job.precision.inlined_size)
                && !self.job.budget.is_precision_reduced()
    }

    fn in_sources(&self, functions: &[FunctionId]) -> impl Iterator<Item = FunctionId> {
        functions.iter().copied().filter(|&id| !self.program.functions[id].is_generated())
    }

    fn call_unresolved(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        targets: &[FunctionId],
    ) -> Result<(), Halt> {
        let callees: Vec<FunctionId> = self.in_sources(targets).collect();
        if self.context.defers_unresolved {
            self.job.observations.unresolved_targets.extend(callees);
        } else if !self.seeking_invariant {
            let goals = self.job.unresolved_goals(&callees)?;
            self.graph.steps += goals.len() as u64 / 4;
            goals.iter().for_each(|&goal| self.alarm(state, goal, None));
        }
        self.havoc_instruction(frame, state, step);
        self.charge()
    }

    fn call_target(
        &mut self,
        frame: &Frame<'a>,
        mut state: State,
        step: &Instruction,
        function: FunctionId,
        arguments: &[NodeId],
    ) -> Result<Vec<State>, Halt> {
        if self.fits(frame, &state, step, function, arguments) {
            return self.call_function(frame, state, &Call { step, function, arguments });
        }
        self.alarm_all(&state, function);
        self.pass_unsupported(
            frame,
            &mut state,
            step,
            "a call through a pointer of the wrong type",
        );
        Ok(vec![state])
    }

    /// The functions that may be called, and whether the pointer is top.
    fn callees(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        callee: Callee,
        arguments: &[NodeId],
    ) -> (Vec<FunctionId>, bool) {
        let (pointer, unknown) = match callee {
            Callee::Direct(id) => return (vec![id], false),
            Callee::Indirect { pointer, unknown } => (pointer, unknown),
        };
        let pointer = self.node(frame, state, pointer);
        let mut callees = Vec::new();
        for (target, _) in self.set(state, pointer).pointers().clone().iter() {
            match target {
                Target::Null => {}
                Target::Function(id) => callees.push(self.program.indirect_callee(id, unknown)),
                Target::Top => {
                    // The unknown function does all that any stub does.
                    let escapes = &self.global_invariant.surroundings.escapes;
                    let targets = Vec::from_iter(escapes.targets(self.program, unknown));
                    callees.extend(self.in_sources(&targets));
                    self.note_passed(state, unknown, arguments);
                    callees.push(unknown);
                }
                Target::Device | Target::Object(_) => {
                    self.note_passed(state, unknown, arguments);
                    callees.push(unknown);
                }
            }
        }
        // A call of the wrong type is undefined, so among several targets it is taken not to happen.
        let fits = |&id: &FunctionId| self.fits(frame, state, step, id, arguments);
        if callees.iter().any(fits) {
            callees.retain(fits);
        }
        callees.sort_unstable();
        callees.dedup();
        (callees, self.set(state, pointer).pointers().has(Target::Top))
    }

    fn fits(
        &self,
        frame: &Frame,
        state: &State,
        step: &Instruction,
        id: FunctionId,
        arguments: &[NodeId],
    ) -> bool {
        let function = &self.program.functions[id];
        let given = arguments
            .iter()
            .map(|&node| self.set(state, node).ty())
            .take(function.parameters.len());
        let taken = step.results.iter().map(|&value| frame.body.values[value].ty);
        given.eq(function.parameters.iter().copied())
            && taken.eq(function.results.iter().copied().take(step.results.len()))
    }

    fn call_function(
        &mut self,
        frame: &Frame<'a>,
        state: State,
        call: &Call,
    ) -> Result<Vec<State>, Halt> {
        let function = &self.program.functions[call.function];
        let call = &Call { arguments: &call.arguments[..function.parameters.len()], ..*call };
        let stack = &self.job.recursion.stack;
        let can_inline = !self.job.budget.is_precision_reduced()
            && stack.len() < DEEPEST_INLINING
            && stack.iter().filter(|&&caller| caller == call.function).count() < 2;
        let layout = self.job.shared.layout(call.function, &function.body);
        // A summary of a test on memory, such as `range.contains(&x)`, would not narrow that memory.
        let is_test = function.results == [Type::BOOL] && !layout.has_loop;
        let is_whole = self.job.precision.inductive || is_test;
        let size = if is_whole { Some(layout.size) } else { layout.leaf_size };
        let is_small = size.is_some_and(|size| size <= self.job.precision.inlined_size)
            || self.statics.is_some();
        // A generated body is cheap, and a summary of it would lose what its pointers lead to.
        if !(function.is_generated() || can_inline && is_small) {
            let (context, pointees) = self.context_of(
                &state,
                call,
                if can_inline { Unseen::Refused } else { Unseen::Any },
            );
            match self.job.summaries_of(context) {
                Ok(summaries) => {
                    let mut returned = Vec::new();
                    for (summary, state) in with_copies(&summaries, state) {
                        returned
                            .extend(self.apply_summary(frame, state, call, summary, &pointees)?);
                    }
                    return Ok(returned);
                }
                Err(Halt::NeedsCaller) => {}
                Err(halt) => return Err(halt),
            }
        }
        let callee = self.frame(call.function, frame.next_base(), frame.most_states);
        let mut returned = self.run(callee, state, call.arguments)?;
        for state in &mut returned {
            for (&value, node) in call.step.results.iter().zip(state.pop_frame(frame.next_base())) {
                self.define(frame, state, value, node);
            }
        }
        Ok(returned)
    }

    /// The context of a call, and for each argument the writable memory that it points into.
    fn context_of(&self, state: &State, call: &Call, unseen: Unseen) -> (Context, Vec<Pointers>) {
        // What the caller has only read may be ignored. Numbers are kept, as tests may bound them.
        let is_number = |cell: &Cell<NodeId>| matches!(cell.content, Content::Scalar(ty, _) if ty != Type::Pointer);
        let known = state.memory.objects.iter().filter(|(id, object)| {
            id.is_static()
                && (object.is_written()
                    || unseen == Unseen::Refused && object.cells.iter().any(is_number))
        });
        let mut hidden: Vec<ObjectId> =
            known.map(|(id, _)| *id).chain(self.context.hidden.iter().copied()).collect();
        let runs_outside_code = self.job.shared.may_run_outside_code(call.function);
        let mut aliased = self.context.aliased;
        let (mut arguments, mut pointees) =
            (self.sets(state, call.arguments), Vec::<Pointers>::new());
        for (index, argument) in arguments.iter_mut().enumerate() {
            let mut writable = Pointers::default();
            if let Set::Pointer(pointers) = argument {
                let is_writable = |(target, _): &(Target, _)| matches!(*target, Target::Object(id) if self.global_invariant.is_mutable(id));
                writable = pointers.iter().filter(is_writable).collect();
                let mut renamed: Pointers =
                    pointers.iter().filter(|item| !is_writable(item)).collect();
                if !writable.is_empty() {
                    renamed = renamed
                        .join(&Pointers::to(Target::Object(ObjectId::Argument(index as u32))));
                }
                *argument = renamed.into();
            }
            for (id, _) in writable.objects() {
                aliased |= id.is_static()
                    || state.memory.numbered.contains(&id)
                    || pointees.iter().any(|earlier| earlier.has(Target::Object(id)))
                    || runs_outside_code && self.exposed(state).contains(&id);
                hidden.extend(id.is_static().then_some(id));
            }
            pointees.push(writable);
        }
        let may_be_given_static =
            aliased && (self.context.may_be_given_static || !hidden.is_empty());
        // Fewer contexts differ if each lists only what its function can use.
        if !runs_outside_code {
            let within = self.job.shared.globals_within(call.function);
            hidden.retain(|id| !matches!(id, ObjectId::Global(it) if !within.contains(it)));
        }
        hidden.sort_unstable();
        hidden.dedup();
        let (outside, overlapping) = self.sharing_of(&pointees);
        let all_hidden = self.context.all_hidden || state.memory.havocked;
        (
            Context {
                function: call.function,
                arguments,
                unseen,
                hidden,
                may_be_given_static,
                all_hidden,
                aliased,
                outside,
                overlapping,
                effects_only: self.context.effects_only,
                defers_unresolved: self.context.defers_unresolved,
            },
            pointees,
        )
    }

    fn apply_summary(
        &mut self,
        frame: &Frame,
        mut state: State,
        call: &Call,
        summary: &Summary,
        pointees: &[Pointers],
    ) -> Result<Vec<State>, Halt> {
        if summary.unwinds || summary.calls_stub {
            self.miss_observation();
        }
        if summary.unwinds {
            self.job.observations.unwinds += 1;
            self.interrupt(&state)?;
        }
        // The exits say what the callee wrote after its stubs had run.
        if summary.calls_stub {
            self.allow_for_stub(&mut state)?;
        }
        if !self.seeking_invariant {
            self.graph.steps += summary.alarms.len() as u64 / 4;
            for (goal, alarm) in &summary.alarms {
                let claim = alarm
                    .arguments
                    .as_ref()
                    .map(|sets| Claim::all_within(numbers(call.arguments, sets)));
                self.alarm(&state, *goal, claim.as_ref());
            }
        }
        let is_possible = |exit: &&Exit| {
            numbers(call.arguments, &exit.arguments)
                .all(|(node, set)| !self.set(&state, node).meet(&set).is_empty())
        };
        let exits: Vec<&Exit> = summary.exits.iter().filter(is_possible).collect();
        let returned = with_copies(&exits, state).filter_map(|(exit, mut state)| {
            self.apply_exit(frame, &mut state, call, exit, pointees).ok()?;
            Some(state)
        });
        Ok(returned.collect())
    }

    fn apply_exit(
        &mut self,
        frame: &Frame,
        state: &mut State,
        call: &Call,
        exit: &Exit,
        pointees: &[Pointers],
    ) -> Result<(), Infeasible> {
        let mut propagation = state.env.propagation(&mut self.graph);
        numbers(call.arguments, &exit.arguments)
            .try_for_each(|(node, set)| propagation.narrow(node, &set))?;
        propagation.settle(1)?;
        if exit.havocked {
            // It has forgotten where it stored them.
            pointees.iter().for_each(|it| state.memory.number(it));
            self.havoc(state);
        }
        for (id, object) in &exit.writes {
            let start = for_caller(&Pointers::to(Target::Object(*id)).into(), pointees);
            self.apply_writes(state, start.pointers(), object, pointees);
        }
        for &id in &exit.numbered {
            let start = for_caller(&Pointers::to(Target::Object(id)).into(), pointees);
            state.memory.number(start.pointers());
        }
        for (&value, set) in call.step.results.iter().zip(&exit.results) {
            let node = state.env.leaf(&mut self.graph, for_caller(set, pointees));
            self.define(frame, state, value, node);
        }
        Ok(())
    }

    /// Writes what a callee left in an object, layer by layer from the bottom.
    fn apply_writes(
        &mut self,
        state: &mut State,
        start: &Pointers,
        object: &Object<Set>,
        pointees: &[Pointers],
    ) {
        let write = |analyser: &mut Self, state: &mut State, cell: &Cell<Set>| {
            let cell = cell.map(|set| analyser.leaf(state, for_caller(set, pointees)));
            analyser.write(state, start, cell);
        };
        object.filled_cells().for_each(|cell| write(self, state, cell));
        for update in &object.weak_updates {
            let content = match &update.content {
                Content::Scalar(ty, set) => Content::Scalar(*ty, for_caller(set, pointees)),
                filled => filled.clone(),
            };
            self.write_weakly(state, start, &WeakUpdate { content, ..*update });
        }
        object.scalar_cells().for_each(|cell| write(self, state, cell));
    }
}

/// Each item with a state of its own; the last one gets the original.
fn with_copies<T>(items: &[T], state: State) -> impl Iterator<Item = (&T, State)> {
    items.iter().zip(std::iter::repeat_n(state, items.len()))
}

/// The arguments that are not pointers, each with its set.
fn numbers(arguments: &[NodeId], sets: &[Set]) -> impl Iterator<Item = (NodeId, Set)> {
    arguments
        .iter()
        .copied()
        .zip(sets.iter().cloned())
        .filter(|(_, set)| !matches!(set, Set::Pointer(_)))
}

/// A callee's set, with its arguments' objects replaced by what they stand for.
fn for_caller(set: &Set, pointees: &[Pointers]) -> Set {
    let Set::Pointer(pointers) = set else { return set.clone() };
    let parts = pointers.iter().map(|(target, offsets)| match target {
        Target::Object(ObjectId::Argument(index)) => pointees[index as usize].moved(offsets),
        _ => Pointers::from_iter([(target, offsets)]),
    });
    parts.fold(Pointers::default(), |all, part| all.join(&part)).into()
}
