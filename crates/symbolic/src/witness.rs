//! From a model to an input, and back.

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_float::Float;
use floatproof_program::interpreter::{Ending, Limits, Run};
use floatproof_program::{
    Call, Cell, Datum, Input, InputObject, InputObjectId, StubCall, StubTarget,
};
use floatproof_solver::{Model, Terms};

use crate::budget::Meter;
use crate::executor::Executor;
use crate::region::Owner;
use crate::state::State;
use crate::valuation::Valuation;
use crate::value::{Base, ObjectId, Pointer, RegionId, Value};

/// No witness has a larger object.
const MOST_BYTES: u64 = 1 << 20;
/// The interpreter's steps for what comes after the end of a path.
const STEPS_AFTER_PATH: u64 = 20_000;

/// The input that a model gives to a path, and what the interpreter makes of it.
pub(crate) fn replay(
    executor: &Executor,
    state: &State,
    model: Rc<Model>,
    meter: &mut Meter,
) -> Option<(Input, Run)> {
    let mut builder = Builder {
        terms: &executor.terms,
        state,
        valuation: Valuation::new(model),
        input: Input::default(),
        objects: BTreeMap::new(),
    };
    builder.build(executor)?;
    let steps = 4 * state.length + 16 * state.inputs.nondets.len() as u64 + STEPS_AFTER_PATH;
    let interpreter = executor.explorer.interpreter.clone();
    let run = interpreter.with_limits(Limits { steps, ..Limits::default() }).run(&builder.input);
    meter.spent += 500 + 5 * run.steps.min(steps);
    (run.ending != Ending::BrokenAssumption).then_some((builder.input, run))
}

struct Builder<'a> {
    terms: &'a Terms,
    state: &'a State<'a>,
    valuation: Valuation,
    input: Input,
    objects: BTreeMap<RegionId, InputObjectId>,
}

impl Builder<'_> {
    fn build(&mut self, executor: &Executor) -> Option<()> {
        let inputs = &self.state.inputs;
        for (function, arguments) in &inputs.calls {
            let arguments = self.data(arguments)?;
            self.input.calls.push(Call { function: *function, arguments });
        }
        for (function, results) in &inputs.stub_calls {
            let results = self.data(results)?;
            self.input.stub_calls.push(StubCall { function: *function, results, writes: vec![] });
        }
        self.input.nondets = self.data(&inputs.nondets)?;
        // A pointer is read before what it points to, so its cell is the older one.
        for cell in inputs.cells.iter().map(|&id| executor.cells[id]) {
            let offset = self.valuation.value(self.terms, cell.offset)?.bits() as u64;
            let (owner, present) = (
                executor.regions[cell.region].owner,
                self.valuation.holds(self.terms, cell.present),
            );
            if offset > MOST_BYTES || !present || owner == Owner::Nobody {
                continue;
            }
            let value = self.datum(cell.value)?;
            let end = offset + value.ty().bytes(executor.program.target.pointer_bytes);
            match owner {
                Owner::Global(id) if end <= executor.program.globals[id].size.unwrap_or(end) => {
                    self.input.globals.push((id, Cell { offset, value }))
                }
                Owner::Pointee if let Some(&id) = self.objects.get(&cell.region) => {
                    let object = &mut self.input.objects[id];
                    object.size = object.size.max(end);
                    object.cells.push(Cell { offset, value });
                }
                Owner::Stub { call, target: Some((target, start)) } => {
                    self.add_write(call, target, offset as i64 - start, value)
                }
                _ => {}
            }
        }
        self.input.globals.sort_by_key(|(id, cell)| (*id, cell.offset));
        self.input.objects.iter_mut().for_each(|it| it.cells.sort_by_key(|cell| cell.offset));
        Some(())
    }

    fn add_write(&mut self, call: usize, target: StubTarget, offset: i64, value: Datum) {
        if let (Some(call), Ok(offset)) = (self.input.stub_calls.get_mut(call), offset.try_into()) {
            call.writes.push((target, Cell { offset, value }));
        }
    }

    fn data(&mut self, values: &[Value]) -> Option<Vec<Datum>> {
        values.iter().map(|&value| self.datum(value)).collect()
    }

    fn datum(&mut self, value: Value) -> Option<Datum> {
        Some(match value {
            Value::Int(term) => {
                let value = self.valuation.value(self.terms, term)?;
                Datum::Int { width: value.sort().width() as u8, bits: value.bits() }
            }
            Value::Float(float) => {
                let bits =
                    self.valuation.value(self.terms, float.encoding.unwrap_or(float.term))?;
                Datum::Float(Float::from_bits(self.terms.sort(float.term).format()?, bits.bits()))
            }
            Value::Pointer(Pointer {
                base: Base::Object(ObjectId::Pointee(region)), null, ..
            }) if !null.is_some_and(|null| self.valuation.holds(self.terms, null)) => {
                self.object(region)
            }
            Value::Pointer(_) => Datum::Null,
        })
    }

    fn object(&mut self, region: RegionId) -> Datum {
        if self.state.inputs.functions.contains(&region) {
            return Datum::UnknownFunction;
        }
        let used = self.state.objects.get(&ObjectId::Pointee(region));
        let size = used.map_or(0, |object| object.extent as u64).min(MOST_BYTES);
        let create = || self.input.objects.push(InputObject { size, cells: Vec::new() });
        Datum::Object(*self.objects.entry(region).or_insert_with(create))
    }
}

/// The values that an input gives to the variables of a path, as far as the two match.
pub(crate) fn model_of(executor: &Executor, state: &State, input: &Input) -> Model {
    let (mut model, mut objects) = (Model::default(), BTreeMap::new());
    let mut pair = |value: Value, datum: Datum, objects: &mut BTreeMap<_, _>| {
        let (variable, bits) = match (value, datum) {
            (Value::Int(term), Datum::Int { bits, .. }) => (term, bits),
            (Value::Float(float), Datum::Float(value)) => (float.term, value.bits()),
            (Value::Pointer(Pointer { base, null: Some(null), .. }), _) => {
                if let (Base::Object(id), Datum::Object(given)) = (base, datum) {
                    objects.insert(id, given);
                }
                (null, (datum == Datum::Null).into())
            }
            _ => return,
        };
        if executor.terms.name(variable).is_some() {
            let sort = executor.terms.sort(variable);
            model.set(variable, floatproof_solver::Value::from_bits(sort, bits));
        }
    };
    let inputs = &state.inputs;
    let arguments = inputs.calls.iter().rev().zip(input.calls.iter().rev());
    let arguments = arguments.filter(|((function, _), given)| *function == given.function);
    let results = inputs.stub_calls.iter().zip(&input.stub_calls);
    let lists = (arguments.map(|((_, own), given)| (&own[..], &given.arguments)))
        .chain(results.map(|((_, own), given)| (&own[..], &given.results)))
        .chain([(&inputs.nondets[..], &input.nondets)]);
    for (&value, &datum) in lists.flat_map(|(own, given)| own.iter().zip(given)) {
        pair(value, datum, &mut objects);
    }
    for cell in inputs.cells.iter().map(|&id| executor.cells[id]) {
        let offset = executor.terms.as_constant(cell.offset).map(|offset| offset.bits() as u64);
        let here = |given: &&Cell| Some(given.offset) == offset;
        let given = match executor.regions[cell.region].owner {
            Owner::Global(id) => {
                input.globals.iter().filter(|(own, _)| *own == id).map(|(_, cell)| cell).find(here)
            }
            _ => (objects.get(&ObjectId::Pointee(cell.region)))
                .and_then(|&id: &InputObjectId| input.objects[id].cells.iter().find(here)),
        };
        if let Some(given) = given {
            pair(cell.value, given.value, &mut objects);
        }
    }
    model
}
