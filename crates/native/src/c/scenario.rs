//! One input as C statements.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_environment::library::replaced_result;
use floatproof_program::interpreter::{Base, Interpreter, NondetSource, Pointer, Run, Scalar};
use floatproof_program::{
    Call, Cell, Datum, FunctionId, GlobalId, GlobalRole, Id, Input, NondetReason, Passing, Shape,
    Type,
};

use super::lvalue::Lvalue;
use super::values::{HOST_POINTER_BYTES, declare, scalar_type};
use super::writer::Writer;
use super::{Harness, Unwritable};

/// The most bytes of one object that count as outputs.
const MAX_OUTPUT_BYTES: u64 = 1024;

/// One input, as the body of a C function. It expects statics at their initial values.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    /// The statements that run setup and lay out memory.
    pub preparation: Vec<String>,
    /// The statements that make the calls.
    pub calls: Vec<String>,
    /// The numbers that the last call returns, and those in the memory that the run writes, as the
    /// interpreter finds them.
    pub outputs: Vec<Output>,
    /// What C cannot express of the input, so that the run may differ.
    pub caveats: Vec<String>,
}

/// A number that a scenario leaves behind.
#[derive(Clone, Debug)]
pub struct Output {
    /// The C expression for it.
    pub expression: String,
    /// Its value.
    pub value: Scalar,
    /// The same as a C literal; `None` for a NaN with a payload.
    pub literal: Option<String>,
}

impl Harness<'_> {
    /// Writes an input. What its stubs do goes into the [`Harness::prelude`].
    pub fn scenario(&mut self, input: &Input) -> Result<Scenario, Unwritable> {
        let (program, rules) = (self.program, self.rules);
        // An exception does not end the run of a C program.
        let lenient = floatproof_program::Rules { kinds: Default::default(), ..rules.clone() };
        let run = Interpreter::new(program, &lenient).run(input);
        self.scenarios += 1;
        let written =
            input.stub_calls.iter().flat_map(|call| call.writes.iter().map(|(_, cell)| cell.value));
        let mut from_stubs =
            written.chain(input.stub_calls.iter().flat_map(|call| call.results.iter().copied()));
        let mut writer = Writer {
            sees_types: input.calls.iter().all(|call| self.includes(call.function)),
            shares_objects: from_stubs.any(|datum| matches!(datum, Datum::Object(_))),
            harness: self,
            input,
            objects: vec![None; input.objects.len()],
            instances: BTreeMap::new(),
            unfilled: Vec::new(),
            declarations: Vec::new(),
            caveats: BTreeSet::new(),
            names: BTreeSet::new(),
        };
        writer.write(&run)
    }
}

impl Writer<'_, '_> {
    fn write(&mut self, run: &Run) -> Result<Scenario, Unwritable> {
        let (program, rules, input) = (self.harness.program, self.harness.rules, self.input);
        let mut scenario = Scenario::default();
        for &function in rules.setup_before(input) {
            if program.functions[function].is_driver() {
                // It is named for the call that it makes.
                scenario.preparation.push(format!("{};", program.functions[function].name));
            } else if program.functions[function].external || self.harness.includes(function) {
                scenario.preparation.push(format!("{}();", self.harness.callable(function)?));
            }
        }
        let answers = &program.callers.setup.answers;
        if !(answers.nondets.is_empty() && answers.stub_calls.is_empty()) {
            self.caveats
                .insert("setup waits for hardware, which this file does not stand in for".into());
        }
        let mut filling = Vec::new();
        self.calls(run, &mut scenario, &mut filling)?;
        let reached =
            program.reach(input.calls.iter().map(|call| call.function).chain(rules.setup.clone()));
        self.harness
            .reached
            .extend(reached.functions.iter().map(|&id| self.harness.program.functions[id].unit));
        for &id in &reached.globals {
            filling.extend(self.global(id));
        }
        filling.extend(self.nondets(run));
        self.stub_calls()?;
        while let Some(id) = self.unfilled.pop() {
            let Some(lvalue) = self.objects[id.index()].clone() else { continue };
            input.objects[id]
                .cells
                .iter()
                .for_each(|&cell| filling.extend(self.store(&lvalue, cell, true)));
        }
        if !input.stub_calls.is_empty() || !input.nondets.is_empty() {
            scenario.preparation.push(format!("floatproof_scenario = {};", self.harness.scenarios));
        }
        scenario
            .preparation
            .extend(std::mem::take(&mut self.declarations).into_iter().chain(filling));
        scenario.outputs.extend(self.written_memory(run, &reached.globals));
        scenario.caveats = std::mem::take(&mut self.caveats).into_iter().collect();
        Ok(scenario)
    }

    /// Writes the calls; equal ones in a row become a loop.
    fn calls(
        &mut self,
        run: &Run,
        scenario: &mut Scenario,
        filling: &mut Vec<String>,
    ) -> Result<(), Unwritable> {
        let runs: Vec<&[Call]> = self.input.calls.chunk_by(|a, b| a == b).collect();
        for (index, same) in runs.iter().enumerate() {
            let call = self.call(&same[0], filling)?;
            let last = index + 1 == runs.len();
            match same.len() - usize::from(last) {
                0 => {}
                1 => scenario.calls.push(self.keeping(&same[0], &call)?),
                count => scenario
                    .calls
                    .push(format!("for (int turn = 0; turn < {count}; turn++) {call};")),
            }
            if last {
                self.last_call(same[0].function, &call, run, scenario);
            }
        }
        Ok(())
    }

    /// The numbers in those objects and globals that the run writes, and that C can name.
    fn written_memory(&self, run: &Run, globals: &BTreeSet<GlobalId>) -> Vec<Output> {
        let (program, input, mut outputs) = (self.harness.program, self.input, Vec::new());
        let objects = input.objects.enumerated().filter_map(|(id, it)| {
            Some((Base::Input(id), self.objects[id.index()].clone()?, it.size))
        });
        let named = globals.iter().filter(|&&id| self.harness.names_global(id));
        let globals = named.map(|&id| {
            (Base::Global(id), self.harness.global(id), program.globals[id].size.unwrap_or(0))
        });
        for (base, lvalue, size) in
            objects.chain(globals).filter(|(base, ..)| run.wrote(Pointer::to(*base)))
        {
            let read = |offset, ty| run.load(Pointer { base, offset: offset as i64 }, ty);
            outputs.extend(self.outputs(&lvalue, size, read));
        }
        outputs
    }

    /// A name for a variable that hides nothing.
    pub fn new_name(&mut self, wanted: &str) -> String {
        let plain: String =
            wanted.chars().take_while(|&it| it.is_ascii_alphanumeric() || it == '_').collect();
        let mut base = if plain.is_empty() { "object".to_owned() } else { plain };
        if self.shares_objects {
            base = format!("{base}_in_{}", self.harness.scenarios);
        }
        let numbered = (2..).map(|number| format!("{base}_{number}"));
        let mut candidates = [base.clone()].into_iter().chain(numbered);
        candidates
            .find(|name| {
                !self.harness.taken.contains(name.as_str()) && self.names.insert(name.clone())
            })
            .unwrap_or_default()
    }

    /// The expression that makes a call. The statements that fill its arguments go to `filling`.
    fn call(&mut self, call: &Call, filling: &mut Vec<String>) -> Result<String, Unwritable> {
        let program = self.harness.program;
        let function = &program.functions[call.function];
        let callee = match program.callers.drivers.get(&call.function) {
            Some(driver) => self.harness.callable(driver.target)?,
            None if function.is_driver() => return Ok(function.name.clone()),
            None => self.harness.callable(call.function)?,
        };
        let mut objects = Vec::new();
        for index in 0..function.source_parameters.len() {
            objects.push(self.object_argument(call, index, filling)?);
        }
        let datum = |index: usize| {
            Datum::fitted(call.arguments.get(index).copied(), function.parameters[index])
        };
        let mut arguments = Vec::new();
        if !self.harness.includes(call.function) {
            for index in 0..function.parameters.len() {
                let owner = function.source_parameters.iter().find(|it| {
                    it.passing == Passing::Indirect(index)
                        || it.passing == Passing::Direct(vec![(index, 0)])
                });
                let mut all = function.source_parameters.iter().zip(&objects);
                if let Some((_, Some(object))) = all.find(|it| it.0.passing.scalars().eq([index])) {
                    arguments.push(object.clone());
                    continue;
                }
                arguments.push(match (datum(index), owner) {
                    (Datum::Object(id), Some(it)) if it.passing == Passing::Indirect(index) => {
                        let element = match program.source_types[it.source_type].shape {
                            Shape::Array(element, _) => element,
                            _ => it.source_type,
                        };
                        self.object(id, Some(element), &it.name)
                    }
                    (datum, _) => self.value(
                        datum,
                        owner.map(|it| it.source_type),
                        owner.map_or("", |it| &it.name),
                    ),
                });
            }
            return Ok(format!("{callee}({})", arguments.join(", ")));
        }
        for (parameter, object) in function.source_parameters.iter().zip(objects) {
            let (ty, name) = (parameter.source_type, &parameter.name);
            arguments.push(match &parameter.passing {
                _ if let Some(object) = object => object,
                &Passing::Indirect(index) => match datum(index) {
                    Datum::Object(id) => format!("*{}", self.object(id, Some(ty), name)),
                    _ => return Err(Unwritable::Call(function.name.clone())),
                },
                Passing::Direct(parts)
                    if parts.len() == 1 && program.source_types[ty].scalar().is_some() =>
                {
                    self.value(datum(parts[0].0), Some(ty), name)
                }
                Passing::Direct(parts) => {
                    let spelled = self
                        .type_name(ty, true)
                        .ok_or_else(|| Unwritable::Call(function.name.clone()))?;
                    let lvalue = Lvalue { name: self.new_name(name), ty: Some(ty), indexed: false };
                    self.declarations.push(format!("{} = {{0}};", declare(&spelled, &lvalue.name)));
                    for &(index, offset) in parts {
                        filling.extend(self.store(
                            &lvalue,
                            Cell { offset, value: datum(index) },
                            true,
                        ));
                    }
                    lvalue.name
                }
            });
        }
        Ok(format!("{callee}({})", arguments.join(", ")))
    }

    fn last_call(&mut self, id: FunctionId, call: &str, run: &Run, scenario: &mut Scenario) {
        let (program, included) = (self.harness.program, self.harness.includes(id));
        let function = &program.functions[id];
        let ty = function
            .source_result
            .filter(|&ty| included || program.source_types[ty].scalar().is_some());
        let Some((ty, spelled)) = ty.and_then(|ty| Some((ty, self.type_name(ty, included)?)))
        else {
            return scenario.calls.push(format!("{call};"));
        };
        let lvalue = Lvalue { name: self.new_name("result"), ty: Some(ty), indexed: false };
        scenario.calls.push(format!("{} = {call};", declare(&spelled, &lvalue.name)));
        let Some(values) = run.results.get(self.input.calls.len() - 1) else { return };
        let placed: Vec<_> =
            Type::offsets(&function.results, HOST_POINTER_BYTES).zip(values).collect();
        let room = self
            .input
            .calls
            .last()
            .and_then(|call| call.arguments.first())
            .map(|&it| Scalar::from(it).pointer());
        let read = |offset: u64, ty: Type| {
            let Some(&(start, value)) = placed.iter().rfind(|(start, _)| *start <= offset) else {
                return run.load(room?.plus(offset as i64), ty);
            };
            Some(Scalar::from_bits(ty, value.bits().checked_shr(8 * (offset - start) as u32)?))
        };
        let before = scenario.outputs.len();
        scenario.outputs.extend(self.outputs(&lvalue, program.source_types[ty].size, read));
        if scenario.outputs.len() == before {
            scenario.calls.push(format!("(void){};", lvalue.name));
        }
    }

    fn outputs(
        &self,
        lvalue: &Lvalue,
        size: u64,
        read: impl Fn(u64, Type) -> Option<Scalar>,
    ) -> Vec<Output> {
        let program = self.harness.program;
        let leaves = lvalue.leaves(program, 0..size.min(MAX_OUTPUT_BYTES), None).into_iter();
        let whole = leaves.filter(|it| {
            it.ty != Type::Pointer && it.width == 8 * it.ty.bytes(0) && it.first_bit % 8 == 0
        });
        let outputs = whole.filter_map(|leaf| {
            let value = read(leaf.first_bit / 8, leaf.ty)?;
            Some(Output {
                literal: leaf.literal(program, value.bits()),
                expression: leaf.path,
                value,
            })
        });
        outputs.collect()
    }

    /// The statements that give a global its value, if it is an input.
    fn global(&mut self, id: GlobalId) -> Vec<String> {
        let (program, input) = (self.harness.program, self.input);
        let (global, mut lines) = (&program.globals[id], Vec::new());
        self.harness
            .reached
            .extend(self.harness.program.globals[id].unit.filter(|_| global.initial.is_some()));
        if global.role != GlobalRole::Input || global.initial.is_some() && !input.sets(id) {
            return lines;
        }
        let lvalue = self.harness.global(id);
        let cells: Vec<Cell> =
            input.globals.iter().filter(|it| it.0 == id).map(|it| it.1).collect();
        let scalar = lvalue.ty.and_then(|ty| program.source_types[ty].scalar());
        let fresh =
            global.initial.as_ref().is_none_or(|scalars| scalars.is_empty()) || scalar.is_none();
        match (scalar, global.size, &cells[..]) {
            (Some(_), _, []) if !fresh => lines.push(format!("{} = 0;", lvalue.name)),
            (None, Some(size), _)
                if global.initial.as_ref().is_some_and(|scalars| !scalars.is_empty()) =>
            {
                lines.push(format!("__builtin_memset((void *)&{}, 0, {size});", lvalue.name));
            }
            _ => {}
        }
        cells.into_iter().for_each(|cell| lines.extend(self.store(&lvalue, cell, fresh)));
        lines
    }

    /// Memory can give a volatile read only one value, which is enough for most inputs.
    fn nondets(&mut self, run: &Run) -> Vec<String> {
        let (mut lines, mut held) = (Vec::new(), BTreeMap::new());
        let mut counts = BTreeMap::new();
        for taken in run.nondets.iter().take(self.input.nondets.len()) {
            let caveat = match &taken.source {
                NondetSource::Volatile(from)
                    if held.contains_key(from) && held[from] == taken.value =>
                {
                    continue;
                }
                NondetSource::Volatile(from) if held.insert(*from, taken.value).is_none() => {
                    let lvalue = match from.base {
                        Base::Global(id) if self.harness.can_reach(id) => {
                            Some(self.harness.global(id))
                        }
                        Base::Input(id) => self.objects[id.index()].clone(),
                        _ => None,
                    };
                    if let (Some(lvalue), Ok(offset)) = (lvalue, u64::try_from(from.offset)) {
                        lines.extend(self.store(
                            &lvalue,
                            Cell { offset, value: taken.value },
                            false,
                        ));
                        continue;
                    }
                    "it reads volatile memory that this file cannot name".to_owned()
                }
                NondetSource::Volatile(_) => {
                    "a volatile variable must change between reads".to_owned()
                }
                NondetSource::Operation(NondetReason::Fusion)
                    if Scalar::from(taken.value).bits() == 0 =>
                {
                    continue;
                }
                NondetSource::Operation(NondetReason::Summary | NondetReason::OtherBuild) => {
                    continue;
                }
                NondetSource::Operation(NondetReason::Fusion) => {
                    "the compiler must fuse a product into a sum".to_owned()
                }
                NondetSource::Operation(NondetReason::Library(name))
                    if let Some(value) =
                        replaced_result(name, Scalar::from(taken.value).bits()) =>
                {
                    let count: &mut usize = counts.entry(name).or_default();
                    *count += 1;
                    self.harness.answer_library(name, scalar_type(taken.value.ty()), *count, value);
                    continue;
                }
                NondetSource::Operation(NondetReason::Library(name)) => {
                    format!("`{name}` must give a certain result")
                }
            };
            self.caveats.insert(caveat);
        }
        lines
    }
}
