//! Stubs, as C functions that do what each scenario says.
//!
//! Each gets its symbol by an `asm` label, so that it need not repeat the source's prototype exactly.

use std::collections::BTreeMap;

use floatproof_program::{
    Cell, Datum, Function, FunctionId, Passing, Shape, StubCall, StubTarget, Type,
};

use super::lvalue::Lvalue;
use super::stub_text::Stub;
use super::values::{HOST_POINTER_BYTES, declare, scalar_type};
use super::writer::Writer;
use super::{Harness, Unwritable};

const UNKNOWN: &str = "floatproof_unknown_function";

/// Whether a stub's source parameters and its scalars are the same list.
fn is_described(function: &Function) -> bool {
    let direct = |(index, it): (usize, &floatproof_program::SourceParameter)| {
        it.passing == Passing::Direct(vec![(index, 0)])
    };
    function.source_parameters.len() == function.parameters.len()
        && function.source_parameters.iter().enumerate().all(direct)
}

impl Harness<'_> {
    /// The stub for a function, which does nothing until it is given answers.
    pub(super) fn stub(&mut self, id: FunctionId) -> &mut Stub {
        let (program, function, visible) =
            (self.program, &self.program.functions[id], self.includes(id));
        let name = |ty| {
            Some(program.source_types[ty].name.clone()).filter(|name| visible && !name.is_empty())
        };
        let parameters = function.parameters.iter().enumerate().map(|(index, &ty)| {
            let declared = function.source_parameters.get(index).filter(|_| is_described(function));
            let spelled = declared.and_then(|it| name(it.source_type));
            declare(
                spelled.as_deref().unwrap_or(scalar_type(ty)),
                &format!("argument{}", index + 1),
            )
        });
        let result = match function.results[..] {
            [] => Some("void".to_owned()),
            [only] => function.source_result.and_then(name).or(Some(scalar_type(only).to_owned())),
            _ => function.source_result.and_then(name),
        };
        let (result, parameters) =
            (result.unwrap_or_else(|| "void".to_owned()), parameters.collect());
        self.stubs.entry(function.symbol.clone()).or_insert(Stub {
            result,
            parameters,
            answers: Vec::new(),
        })
    }

    pub(super) fn answer_library(&mut self, name: &str, ty: &str, call: usize, value: u128) {
        let fresh = Stub { result: ty.to_owned(), parameters: Vec::new(), answers: Vec::new() };
        self.stubs.entry(name.to_owned()).or_insert(fresh).answer(
            self.scenarios,
            call,
            &[format!("return {value};")],
        );
    }
}

impl Writer<'_, '_> {
    /// A pointer to a function that is not known. There is one for each type of result, and a
    /// scenario can use only one of them.
    pub fn unknown_function(&mut self) -> String {
        format!("(void *)stub_{}", self.unknown_stub().0)
    }

    fn unknown_stub(&mut self) -> (String, &mut Stub) {
        let records = self.input.stub_calls.iter().filter(|call| call.function.is_none());
        let mut types = records.flat_map(|call| call.results.iter().map(|datum| datum.ty()));
        let ty = types.next().unwrap_or(Type::Float(floatproof_float::Format::BINARY64));
        if types.any(|other| other != ty) {
            self.caveats.insert("it calls unknown functions of several types".to_owned());
        }
        let symbol = format!("{UNKNOWN}_{}", scalar_type(ty).replace([' ', '*'], "_"));
        let fresh = Stub {
            result: scalar_type(ty).to_owned(),
            parameters: Vec::new(),
            answers: Vec::new(),
        };
        (symbol.clone(), self.harness.stubs.entry(symbol).or_insert(fresh))
    }

    pub fn stub_calls(&mut self) -> Result<(), Unwritable> {
        let (program, input, scenario) = (self.harness.program, self.input, self.harness.scenarios);
        let mut counts = BTreeMap::new();
        for record in &input.stub_calls {
            let count: &mut usize =
                counts.entry(record.function.map(|id| &program.functions[id].symbol)).or_default();
            *count += 1;
            let statements = self.answer(record)?;
            match record.function {
                _ if statements.is_empty() => {}
                Some(id) => self.harness.stub(id).answer(scenario, *count, &statements),
                None => self.unknown_stub().1.answer(scenario, *count, &statements),
            }
        }
        Ok(())
    }

    /// The statements of one call of a stub.
    fn answer(&mut self, record: &StubCall) -> Result<Vec<String>, Unwritable> {
        let (program, mut lines) = (self.harness.program, Vec::new());
        let function = record.function.map(|id| &program.functions[id]);
        let visible = record.function.is_some_and(|id| self.harness.includes(id));
        for &(target, cell) in &record.writes {
            let lvalue = match (target, function) {
                (StubTarget::Global(id), _) => self.harness.global(id),
                (StubTarget::Argument(index), Some(function)) => {
                    let declared = function
                        .source_parameters
                        .get(index)
                        .filter(|_| visible && is_described(function));
                    let ty =
                        declared.and_then(|it| match program.source_types[it.source_type].shape {
                            Shape::Pointer { target, read_only: false, .. } => target,
                            _ => None,
                        });
                    Lvalue { name: format!("argument{}", index + 1), ty, indexed: true }
                }
                (StubTarget::Argument(_), None) => {
                    self.caveats
                        .insert("an unknown function must write through its argument".to_owned());
                    continue;
                }
            };
            lines.extend(self.store(&lvalue, cell, false));
        }
        let types: Vec<Type> = function.map_or_else(
            || record.results.iter().map(|it| it.ty()).collect(),
            |it| it.results.clone(),
        );
        let results = types
            .iter()
            .enumerate()
            .map(|(index, &ty)| Datum::fitted(record.results.get(index).copied(), ty));
        let declared = function.and_then(|it| it.source_result).filter(|_| visible);
        match (
            &results.collect::<Vec<_>>()[..],
            declared.filter(|&ty| program.source_types[ty].scalar().is_none()),
        ) {
            ([], _) => {}
            (&[only], None) => {
                lines.push(format!("return {};", self.value(only, declared, "object")))
            }
            (results, Some(ty)) => {
                lines.push(format!(
                    "{} = {{0}};",
                    declare(&program.source_types[ty].name, "result")
                ));
                let lvalue = Lvalue { name: "result".to_owned(), ty: Some(ty), indexed: false };
                for (offset, &value) in Type::offsets(&types, HOST_POINTER_BYTES).zip(results) {
                    lines.extend(self.store(&lvalue, Cell { offset, value }, true));
                }
                lines.push("return result;".to_owned());
            }
            _ => {
                return Err(Unwritable::Call(
                    function.map_or("a pointer", |it| &it.name).to_owned(),
                ));
            }
        }
        Ok(lines)
    }
}
