//! Calls: of setup, of the entry, between functions, and of stubs.

use std::rc::Rc;

use floatproof_program::{
    Body, Callee, FunctionId, Instruction, Passing, Shape, StubTarget, Type, ValueId,
};
use floatproof_solver::Sort;

use super::{Event, Executor, Mode, Step};
use crate::object::{Contents, Object, UNBOUNDED};
use crate::region::Owner;
use crate::state::Frame;
use crate::value::{Base, ObjectId, Pointer, Value};

const MOST_FRAMES: usize = 512;
/// After this many calls of stubs, an object is havocked.
const MOST_OVERLAYS: usize = 24;

impl<'e> Executor<'e> {
    pub(super) fn in_setup(&self) -> bool {
        self.state.inputs.calls.is_empty()
    }

    /// Makes the next call from outside the program.
    pub(super) fn start_call(&mut self) -> Step {
        if let Some(&function) = self.rules.setup.get(self.state.set_up) {
            self.state.set_up += 1;
            return self.enter(function, &[]);
        }
        let calls = self.state.inputs.calls.len();
        if calls == 0 {
            let (program, rules) = (self.program, self.rules);
            self.state.objects.retain(|&id, _| !super::inputs::is_input_global(program, rules, id));
        } else if calls >= self.bounds.calls || !self.state.has_left_state {
            return Err(Event::End);
        }
        let entry = self.choose_entry(calls)?;
        self.state.has_left_state = false;
        self.state.inputs.calls.push((entry, Rc::new([])));
        let function = &self.program.functions[entry];
        let arguments = function.parameters.iter().map(|&ty| self.input(ty));
        let arguments: Rc<[Value]> = arguments.collect::<Step<_>>()?;
        for (index, &argument) in arguments.iter().enumerate() {
            self.declare_pointee(argument, self.program.parameter_pointee(entry, index));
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

    pub(super) fn call(
        &mut self,
        callee: Callee,
        arguments: &[ValueId],
        instruction: &Instruction,
    ) -> Step {
        let function = match callee {
            Callee::Direct(function) => Some(function),
            Callee::Indirect(pointer) => self.callee(pointer, arguments)?,
        };
        let depth = self.state.frames.iter().filter(|it| Some(it.function) == function).count();
        if depth > self.bounds.iterations as usize {
            return Err(Event::BeyondBounds);
        }
        let arguments: Vec<Value> = arguments.iter().map(|&id| self.get(id)).collect();
        self.frame().next += 1;
        match function {
            Some(id) if self.program.functions[id].body.is_some() => self.enter(id, &arguments),
            _ => self.call_stub(function, &arguments, &instruction.results),
        }
    }

    /// What a pointer calls; `None` for a function that the program does not hold.
    fn callee(&mut self, pointer: ValueId, arguments: &[ValueId]) -> Step<Option<FunctionId>> {
        let pointer = self.pointer(pointer)?;
        let pointer = self.not_null(pointer)?;
        match (pointer.base, pointer.offset, pointer.index) {
            (Base::Function(function), 0, None) => Ok(Some(function)),
            (Base::Object(ObjectId::Pointee(region)), 0, None) => {
                self.state.inputs.functions.insert(region);
                Ok(None)
            }
            (Base::Address, 0, None) => Err(Event::End),
            (Base::Address, 0, Some((address, 1))) => {
                let terms = &mut self.terms;
                let choose = || terms.variable("callee", Sort::Bits(32));
                let chosen = *self.callees.entry(address).or_insert_with(choose);
                let types: Vec<Type> = arguments.iter().map(|&id| self.type_of(id)).collect();
                for &id in self.explorer.statics.address_taken() {
                    if types.starts_with(&self.program.functions[id].parameters) {
                        let number = self.terms.bits(32, id.0.into());
                        let is_chosen = self.terms.equal(chosen, number);
                        if self.decide(is_chosen)? {
                            return Ok(Some(id));
                        }
                    }
                }
                Ok(None)
            }
            _ => Err(Event::Unmodelled),
        }
    }

    fn enter(&mut self, function: FunctionId, arguments: &[Value]) -> Step {
        let body = self.program.functions[function].body.as_ref().ok_or(Event::Unmodelled)?;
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
            object.source_type = slot.source_type;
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

    fn define(&mut self, ids: &[ValueId], values: &[Value]) -> Step {
        for (index, &id) in ids.iter().enumerate() {
            let ty = self.type_of(id);
            let value = values.get(index).filter(|&&value| self.value_type(value) == ty);
            self.frame().set(id, *value.ok_or(Event::Unmodelled)?);
        }
        Ok(())
    }

    fn call_stub(
        &mut self,
        function: Option<FunctionId>,
        arguments: &[Value],
        results: &[ValueId],
    ) -> Step {
        if !self.in_setup() {
            self.let_stub_write(function, arguments);
        }
        let mut values = Vec::new();
        for &id in results {
            values.push(match self.type_of(id) {
                // It may point into anything that the stub has seen.
                Type::Pointer if self.mode == Mode::Proof => self.undefined(Type::Pointer),
                ty => self.input(ty)?,
            });
        }
        self.define(results, &values)?;
        if !self.in_setup() {
            self.state.inputs.stub_calls.push((function, values.into()));
        }
        Err(Event::Stub)
    }

    /// Whether a stub declares an argument as a pointer to `const`. No witness writes through one,
    /// though a proof allows for it.
    fn only_reads(&self, stub: FunctionId, argument: usize) -> bool {
        self.program.functions[stub].source_parameters.iter().any(|parameter| {
            let shape = &self.program.source_types[parameter.source_type].shape;
            parameter.passing == Passing::Direct(vec![(argument, 0)])
                && matches!(shape, Shape::Pointer { read_only: true, .. })
        })
    }

    /// A stub may write whatever it can find the address of. What the path has not used yet
    /// already holds anything that a stub could write.
    fn let_stub_write(&mut self, function: Option<FunctionId>, arguments: &[Value]) {
        let statics = &self.explorer.statics;
        if self.mode == Mode::Proof && statics.is_reentrant() {
            return self.havoc_memory();
        }
        let mut targets = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            self.escape(*argument);
            if let &Value::Pointer(Pointer { base: Base::Object(id), offset, index: None, .. }) =
                argument
                && !function.is_some_and(|stub| self.only_reads(stub, position))
            {
                targets.push((id, StubTarget::Argument(position), offset));
            }
        }
        let ids: Vec<ObjectId> = self.state.objects.keys().copied().collect();
        for id in ids {
            let given = targets.iter().find(|(own, ..)| *own == id);
            let mut target = given.map(|&(_, target, offset)| (target, offset));
            let mut seen = self.state.objects[&id].escaped;
            if let ObjectId::Global(global) = id {
                let external = self.program.globals[global].external;
                target = target.or(external.then_some((StubTarget::Global(global), 0)));
                seen |= external || statics.is_seen_by_stubs(global);
            }
            let expressible = target.is_some() || self.mode == Mode::Proof;
            if !seen || !expressible || !self.is_writable(id) {
                continue;
            }
            self.over_approximates |= target.is_none();
            let earlier = self.state.objects[&id].clone();
            let contents = if earlier.overlays < MOST_OVERLAYS {
                let call = self.state.inputs.stub_calls.len();
                let region = self.region(Owner::Stub { call, target }, None);
                self.regions[region].source_type = earlier.source_type;
                Contents::Overlaid(region, earlier)
            } else {
                Contents::Lazy(self.region(Owner::Nobody, None))
            };
            self.object_mut(id).replace(contents);
            self.steps += 30;
        }
    }
}
