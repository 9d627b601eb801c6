//! Calls: of setup, of the entry, and between functions.

use std::rc::Rc;

use floatproof_environment::Region;
use floatproof_program::{Body, Callee, FunctionId, SetupRun, ValueId};
use floatproof_solver::Sort;

use super::{Event, Executor, Mode, Step};
use crate::object::{Contents, Object, UNBOUNDED};
use crate::state::Frame;
use crate::value::{Base, ObjectId, Value};

const MOST_FRAMES: usize = 512;

impl<'e> Executor<'e> {
    pub(super) fn in_setup(&self) -> bool {
        self.state.inputs.calls.is_empty()
    }

    /// Makes the next call from outside the program.
    pub(super) fn start_call(&mut self) -> Step {
        if let Some(&function) = self.rules.setup.get(self.state.set_up) {
            // The answers that get setup past the hardware are not followed here.
            let SetupRun { answers, endless } = &self.program.callers.setup;
            if *endless == Some(function)
                || !(answers.nondets.is_empty() && answers.stub_calls.is_empty())
            {
                return Err(Event::End);
            }
            self.state.set_up += 1;
            return self.enter(function, &[]);
        }
        let calls = self.state.inputs.calls.len();
        if calls == 0 {
            let mut objects = std::mem::take(&mut self.state.objects);
            objects.retain(|&id, _| !self.is_input_global(id));
            self.state.objects = objects;
        } else if calls >= self.bounds.calls || !self.state.has_left_state {
            return Err(Event::End);
        }
        let entry = self.choose_entry(calls)?;
        self.state.has_left_state = false;
        self.state.inputs.calls.push((entry, Rc::new([])));
        let function = &self.program.functions[entry];
        let arguments = function.parameters.iter().enumerate().map(|(index, &ty)| {
            let is_any_bits =
                self.mode == Mode::Proof && self.explorer.statics.may_pass_remains(entry, index);
            if is_any_bits { Ok(self.undefined(ty)) } else { self.input(ty) }
        });
        let arguments: Rc<[Value]> = arguments.collect::<Step<_>>()?;
        for (index, &argument) in arguments.iter().enumerate() {
            let surroundings = self.explorer.statics.surroundings();
            let separations = [true, false]
                .map(|is_direct| surroundings.parameter_separation(entry, index, is_direct));
            self.declare_pointee(
                argument,
                self.declarations().parameter(entry, index),
                None,
                separations,
            );
        }
        self.state.inputs.calls[calls].1 = arguments.clone();
        self.enter(entry, &arguments)
    }

    /// The entry for the call with this index. Before the last call, others may prepare its state.
    fn choose_entry(&mut self, index: usize) -> Step<FunctionId> {
        if index + 1 < self.bounds.calls {
            for &writer in self.explorer.state_writers(self.entry) {
                let terms = &mut self.terms;
                let choose = || terms.variable("partner", Sort::Bool);
                let is_called = *self.writer_calls.entry((index, writer)).or_insert_with(choose);
                if self.decide(is_called)? {
                    return Ok(writer);
                }
            }
        }
        Ok(self.entry)
    }

    pub(super) fn call(&mut self, callee: Callee, arguments: &[ValueId]) -> Step {
        let function = match callee {
            Callee::Direct(function) => function,
            Callee::Indirect { pointer, unknown } => self.callee(pointer, unknown)?,
        };
        let depth = self.state.frames.iter().filter(|it| it.function == function).count();
        if depth > self.bounds.iterations as usize {
            return Err(Event::BeyondBounds);
        }
        let arguments: Vec<Value> = arguments.iter().map(|&id| self.get(id)).collect();
        self.frame().next += 1;
        self.enter(function, &arguments)
    }

    /// What a pointer calls.
    fn callee(&mut self, pointer: ValueId, unknown: FunctionId) -> Step<FunctionId> {
        let pointer = self.pointer(pointer)?;
        let pointer = self.not_null(pointer)?;
        match (pointer.base, pointer.offset, pointer.index) {
            (Base::Function(function), 0, None) => {
                Ok(self.program.indirect_callee(function, unknown))
            }
            (Base::Object(ObjectId::Pointee(region)), 0, None) => {
                self.state.inputs.functions.insert(region);
                Ok(unknown)
            }
            (Base::Address, 0, None) => Err(Event::End),
            (Base::Address, 0, Some((address, 1))) => {
                let terms = &mut self.terms;
                let choose = || terms.variable("callee", Sort::Bits(32));
                let chosen = *self.callees.entry(address).or_insert_with(choose);
                for id in
                    self.explorer.statics.surroundings().escapes.targets(self.program, unknown)
                {
                    // The unknown function does all that any stub does.
                    if !self.program.functions[id].is_generated() {
                        let number = self.terms.bits(32, id.0.into());
                        let is_chosen = self.terms.equal(chosen, number);
                        if self.decide(is_chosen)? {
                            return Ok(id);
                        }
                    }
                }
                Ok(unknown)
            }
            _ => Err(Event::Unmodelled),
        }
    }

    fn enter(&mut self, function: FunctionId, arguments: &[Value]) -> Step {
        let body = &self.program.functions[function].body;
        let frames = &self.state.frames;
        if frames.len() >= MOST_FRAMES {
            return Err(Event::Unmodelled);
        }
        self.steps += (body.values.len() / 64 + 10 * body.slots.len() + frames.len()) as u64;
        self.state.frames.push(Frame::new(function, body, self.state.created));
        for slot in body.slots.iter() {
            let size = slot.size.min(UNBOUNDED as u64) as i64;
            let id = ObjectId::Local(self.state.created);
            let mut object = Object::new(size, Contents::Undefined);
            object.declared = Region::declared(slot.source_type);
            self.state.objects.insert(id, Rc::new(object));
            self.state.created += 1;
        }
        self.define(&body.blocks[Body::ENTRY].parameters, arguments)
    }

    /// Returns from the innermost call.
    pub(super) fn leave(&mut self, results: &[ValueId]) -> Step {
        let values: Vec<Value> = results.iter().map(|&id| self.get(id)).collect();
        if let Some(frame) = self.state.frames.pop() {
            for slot in frame.body.slots.ids() {
                self.state.objects.remove(&ObjectId::Local(frame.first_local + slot.0));
            }
        }
        let Some(&Frame { body, block, next, .. }) = self.state.frames.last() else {
            return Ok(());
        };
        self.define(&body.blocks[block].instructions[next - 1].results, &values)
    }

    pub(super) fn define(&mut self, ids: &[ValueId], values: &[Value]) -> Step {
        for (index, &id) in ids.iter().enumerate() {
            let ty = self.type_of(id);
            let value = values.get(index).filter(|&&value| self.value_type(value) == ty);
            self.frame().set(id, *value.ok_or(Event::Unmodelled)?);
        }
        Ok(())
    }
}
