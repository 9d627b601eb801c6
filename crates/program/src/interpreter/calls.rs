//! Calls: of setup, of entries and between functions, and what outside code does.

use smallvec::SmallVec;

use super::machine::{Frame, Machine};
use super::{Base, Crash, Ending, Pointer, Recipient, Resource, Scalar, Taint, Tainted};
use crate::{Body, Callee, Datum, FunctionId, Havoc, Id, StubTarget, Type, ValueId};

type Values = SmallVec<[Tainted; 6]>;

const BAD_CALL: Ending = Ending::Crashed(Crash::BadCall);

impl Machine<'_> {
    pub fn set_up(&mut self, functions: &[FunctionId]) -> Result<(), Ending> {
        self.in_setup = true;
        if self.program.callers.setup.is_endless(functions) {
            return Err(Ending::OverLimit(Resource::Steps));
        }
        for &function in functions {
            self.enter(function, &[])?;
            self.run_frames()?;
        }
        Ok(())
    }

    /// Lays out the input's memory and makes its calls.
    pub fn make_calls(&mut self) -> Result<(), Ending> {
        let used_by_setup: Vec<_> = self.memory.globals().collect();
        for id in used_by_setup {
            if self.takes_from_input(id) {
                self.memory.remove(Base::Global(id));
            }
        }
        for (id, object) in self.input.objects.enumerated() {
            self.memory.create(Base::Input(id), object.size, Taint::NONE)?;
        }
        for (id, object) in self.input.objects.enumerated() {
            let start = Pointer::to(Base::Input(id));
            for cell in &object.cells {
                self.store(start.plus(cell.offset as i64), (cell.value.into(), Taint::NONE))?;
            }
            self.memory.seal(start.base, false);
        }
        for call in &self.input.calls {
            let types = self.program.functions[call.function].parameters.iter().enumerate();
            let arguments: Values = types
                .map(|(index, &ty)| Datum::fitted(call.arguments.get(index).copied(), ty))
                .map(|datum| (datum.into(), Taint::NONE))
                .collect();
            self.enter(call.function, &arguments)?;
            self.run_frames()?;
        }
        Ok(())
    }

    pub fn call(&mut self, callee: Callee, arguments: &[ValueId]) -> Result<(), Ending> {
        let arguments: Values = arguments.iter().map(|&id| self.get(id)).collect();
        let function = match callee {
            Callee::Direct(function) => function,
            Callee::Indirect { pointer, unknown } => match self.steer(pointer).pointer() {
                Pointer { base: Base::Function(held), offset: 0 } => {
                    self.program.indirect_callee(held, unknown)
                }
                Pointer { base: Base::UnknownFunction | Base::Input(_), offset: 0 } => unknown,
                _ => return Err(BAD_CALL),
            },
        };
        self.enter(function, &arguments)
    }

    fn enter(&mut self, function: FunctionId, arguments: &[Tainted]) -> Result<(), Ending> {
        let body = &self.program.functions[function].body;
        let parameters = &body.blocks[Body::ENTRY].parameters;
        if !fit(body, parameters, arguments) {
            return Err(BAD_CALL);
        }
        let first_value = self.frames.last().map_or(0, |it| it.first_value + it.body.values.len());
        let end = first_value + body.values.len();
        let bytes = end * size_of::<Tainted>();
        if self.frames.len() >= self.limits.depth || bytes as u64 > 2 * self.limits.bytes {
            return Err(Ending::OverLimit(Resource::Depth));
        }
        // What earlier calls left here is never read, since each use follows its definition.
        self.values.resize(end.max(self.values.len()), (Scalar::zero(Type::BOOL), Taint::NONE));
        self.spend(body.slots.len() as u64)?;
        let first_local = self.memory.fresh_numbers(body.slots.len() as u64);
        for (id, slot) in body.slots.enumerated() {
            let base = Base::Local(first_local + id.index() as u64);
            self.memory.create(base, slot.size, Taint::UNDEFINED)?;
        }
        let block = Body::ENTRY;
        self.frames.push(Frame { function, body, block, next: 0, first_value, first_local });
        parameters.iter().zip(arguments).for_each(|(&id, &value)| self.define(id, value));
        Ok(())
    }

    /// Returns from the innermost call.
    pub fn leave(&mut self, results: &[ValueId]) -> Result<(), Ending> {
        let values: Values = results.iter().map(|&id| self.get(id)).collect();
        if let Some(frame) = self.frames.pop() {
            for index in 0..frame.body.slots.len() as u64 {
                self.memory.remove(Base::Local(frame.first_local + index));
            }
        }
        let Some(&Frame { body, block, next, .. }) = self.frames.last() else {
            let spoiled = (0..values.len()).filter(|&at| values[at].1.contains(Taint::BAD));
            self.spoiled_results = spoiled.collect();
            self.results.push(values.iter().map(|&(value, _)| value).collect());
            return Ok(());
        };
        let expected = &body.blocks[block].instructions[next - 1].results;
        if !fit(body, expected, &values) {
            return Err(BAD_CALL);
        }
        expected.iter().zip(values).for_each(|(&id, value)| self.define(id, value));
        Ok(())
    }

    /// Does what the stub's next record says. Without one it writes nothing and gives zeros.
    pub fn havoc(&mut self, havoc: &Havoc, results: &[ValueId]) -> Result<(), Ending> {
        for &argument in &havoc.arguments {
            self.hand_out(Recipient::Stub(havoc.stub), self.get(argument));
        }
        let (function, records) = (havoc.stub, &self.input.stub_calls);
        let next = self.next_stub_record.entry(function).or_default();
        let found = (*next..records.len()).find(|&index| records[index].function == function);
        *next = found.map_or(records.len(), |index| index + 1);
        let record = found.map(|index| &records[index]);
        for &(target, cell) in record.iter().flat_map(|record| &record.writes) {
            let start = match target {
                StubTarget::Argument(index) => {
                    self.get(*havoc.arguments.get(index).ok_or(BAD_CALL)?).0.pointer()
                }
                StubTarget::Global(id) => Pointer::to(Base::Global(id)),
            };
            self.prepare(start.base)?;
            self.store(start.plus(cell.offset as i64), (cell.value.into(), Taint::STUB))?;
        }
        for (index, &id) in results.iter().enumerate() {
            let given = record.and_then(|record| record.results.get(index)).copied();
            let datum = Datum::fitted(given, self.frame().body.values[id].ty);
            self.define(id, (datum.into(), Taint::STUB));
        }
        Ok(())
    }
}

/// Whether there is a value of the right type for each id. More values do no harm.
fn fit(body: &Body, ids: &[ValueId], values: &[Tainted]) -> bool {
    ids.len() <= values.len()
        && ids.iter().zip(values).all(|(&id, (value, _))| body.values[id].ty == value.ty())
}
