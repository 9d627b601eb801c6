//! From the regions that the names have filled to calls and an input.

use std::collections::BTreeMap;

use floatproof_program::{
    Call, Datum, FunctionId, Input, InputObject, SourceTypeId, StubCall, StubTarget, Type,
};

use super::{PART_BYTES, Reader, Region};
use crate::image::Image;
use crate::layout::{View, element, is_function, view};

impl Reader<'_> {
    /// The call with this index, which takes its parameters out of the regions.
    pub(super) fn call(&mut self, call: usize) -> Call {
        let program = self.program;
        let function = &program.functions[self.functions[call]];
        let size = |ty: SourceTypeId| program.source_types[ty].size;
        let mut arguments: Vec<Option<Datum>> = vec![None; function.parameters.len()];
        for (index, parameter) in function.source_parameters.iter().enumerate() {
            let image = self.regions.remove(&Region::Parameter(call, index));
            match (view(program, parameter), image) {
                (View::Pointer(index, _), Some(image)) => {
                    arguments[index] = Some(image.load(0, Type::Pointer))
                }
                (View::Pointer(index, target), None) if is_function(program, target) => {
                    arguments[index] = Some(Datum::UnknownFunction);
                }
                (View::Pointer(index, target), None) => {
                    let id = self.new_object(element(program, target).1, Image::default());
                    arguments[index] = Some(Datum::Object(id));
                }
                (View::Copy(index), image) => {
                    let id =
                        self.new_object(size(parameter.source_type), image.unwrap_or_default());
                    arguments[index] = Some(Datum::Object(id));
                }
                (View::Scalars(parts), image) => {
                    let image = image.unwrap_or_default();
                    for &(index, offset) in parts {
                        arguments[index] = Some(image.load(offset, function.parameters[index]));
                    }
                }
            }
        }
        // A pointer that no source parameter names leads to room for the result.
        let complete = |(given, &ty): (Option<Datum>, &Type)| match (given, ty) {
            (None, Type::Pointer) => Datum::Object(
                self.new_object(function.source_result.map_or(0, size), Image::default()),
            ),
            _ => Datum::fitted(given, ty),
        };
        let arguments = arguments.into_iter().zip(&function.parameters).map(complete).collect();
        Call { function: self.functions[call], arguments }
    }

    /// The input of these calls and of all regions that are left.
    pub(super) fn finish(self, calls: Vec<Call>) -> Input {
        let objects =
            self.sizes.iter().map(|&size| InputObject { size, cells: Vec::new() }).collect();
        let mut input = Input { calls, objects, ..Input::default() };
        let mut stubs: BTreeMap<Option<FunctionId>, Vec<StubCall>> = BTreeMap::new();
        for (region, image) in self.regions {
            let cells = image.into_cells();
            let (function, nth, target) = match region {
                Region::Results(function, nth) => (function, nth, None),
                Region::WrittenArgument(function, nth, index) => {
                    (function, nth, Some(StubTarget::Argument(index)))
                }
                Region::WrittenGlobal(function, nth, id) => {
                    (function, nth, Some(StubTarget::Global(id)))
                }
                Region::Global(id) => {
                    input.globals.extend(cells.into_iter().map(|cell| (id, cell)));
                    continue;
                }
                Region::Object(id) => {
                    input.objects[id].cells = cells;
                    continue;
                }
                Region::Nondet(index) => {
                    cells
                        .first()
                        .into_iter()
                        .for_each(|cell| put(&mut input.nondets, index, cell.value));
                    continue;
                }
                Region::Parameter(..) => continue,
            };
            let records = stubs.entry(function).or_default();
            let idle = StubCall { function, results: Vec::new(), writes: Vec::new() };
            records.resize(records.len().max(nth as usize + 1), idle);
            let record = &mut records[nth as usize];
            for cell in cells {
                match target {
                    Some(target) => record.writes.push((target, cell)),
                    None => put(&mut record.results, cell.offset / PART_BYTES, cell.value),
                }
            }
        }
        input.stub_calls = stubs.into_values().flatten().collect();
        input
    }
}

/// Sets one of a list of values. A run takes those that are skipped as zero.
fn put(values: &mut Vec<Datum>, index: u64, value: Datum) {
    values.resize(values.len().max(index as usize + 1), Datum::Null);
    values[index as usize] = value;
}
