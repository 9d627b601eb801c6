//! Pads an input with the memory that the rest of its run needs.
//!
//! A witness has to hold only up to its goal. A test must also get to the end, where it may write
//! through a pointer that was left null, or past the end of a short array.

use floatproof_program::interpreter::{Ending, Interpreter, Run, Taint};
use floatproof_program::{
    Cell, Datum, Input, InputObject, InputObjectId, Passing, Program, Shape, SourceTypeId, Type,
};

/// The lengths that arrays are tried with.
const LENGTHS: [u64; 5] = [1, 4, 32, 256, 4096];
/// How deep pointers in objects are filled in, and in how many of an object's first bytes.
const MAX_DEPTH: u32 = 2;
const MAX_SCANNED_BYTES: u64 = 512;

fn is_defined(run: &Run) -> bool {
    !matches!(run.ending, Ending::Crashed(_)) && !run.taint.contains(Taint::UNDEFINED)
}

/// The input and its run, with more memory if it then passes the same probes and stays in bounds.
pub(crate) fn padded(program: &Program, interpreter: &Interpreter, input: Input) -> (Input, Run) {
    let run = interpreter.run(&input);
    if is_defined(&run) {
        return (input, run);
    }
    // The probes may depend on a null pointer, so longer arrays are tried before nulls are
    // replaced.
    let plans = [false, true].into_iter().flat_map(|fills| LENGTHS.map(|length| (fills, length)));
    let mut tries = plans.filter_map(|(fills_nulls, length)| {
        let mut padder = Padder { program, input: input.clone(), fills_nulls, length };
        padder.pad_arguments();
        (padder.input != input).then(|| (interpreter.run(&padder.input), padder.input))
    });
    let better = tries.find(|(other, _)| {
        is_defined(other)
            && other.ending != Ending::BrokenAssumption
            && other.probes.starts_with(&run.probes)
    });
    better.map_or((input.clone(), run), |(run, input)| (input, run))
}

struct Padder<'p> {
    program: &'p Program,
    input: Input,
    fills_nulls: bool,
    length: u64,
}

impl Padder<'_> {
    fn pad_arguments(&mut self) {
        for call in 0..self.input.calls.len() {
            let function = &self.program.functions[self.input.calls[call].function];
            let pointers =
                function.parameters.iter().enumerate().filter(|it| *it.1 == Type::Pointer);
            for (index, _) in pointers {
                let declared = function.source_parameters.iter().find_map(|it| match &it.passing {
                    Passing::Indirect(at) => (*at == index).then_some(Some(it.source_type)),
                    Passing::Direct(parts) => parts
                        .iter()
                        .any(|part| part.0 == index)
                        .then(|| self.program.source_types[it.source_type].pointee()),
                });
                // A pointer that the source does not name is to room for the result.
                let pointee = declared.unwrap_or(function.source_result);
                if let Some(&given) = self.input.calls[call].arguments.get(index) {
                    self.input.calls[call].arguments[index] = self.pad(given, pointee, 0);
                }
            }
        }
    }

    /// A pointer to enough elements of `pointee`, in place of the given one.
    fn pad(&mut self, pointer: Datum, pointee: Option<SourceTypeId>, depth: u32) -> Datum {
        let declared = pointee.map(|id| &self.program.source_types[id]);
        let id = match pointer {
            Datum::Null if !self.fills_nulls => return pointer,
            Datum::Null if declared.is_some_and(|it| it.shape == Shape::Function) => {
                return Datum::UnknownFunction;
            }
            Datum::Null => self.input.objects.push(InputObject::default()),
            Datum::Object(id) => id,
            _ => return pointer,
        };
        let element = declared.map_or(8, |declared| declared.size.max(1));
        let is_record = declared.is_some_and(|it| matches!(it.shape, Shape::Struct(_)));
        // A struct that holds pointers is seldom an element of an array.
        let has_pointers = is_record
            && depth < MAX_DEPTH
            && pointee.is_some_and(|it| self.pad_fields(id, it, depth));
        let object = &mut self.input.objects[id];
        object.size =
            object.size.max(element.saturating_mul(if has_pointers { 1 } else { self.length }));
        Datum::Object(id)
    }

    /// Returns whether the struct has pointers.
    fn pad_fields(&mut self, id: InputObjectId, record: SourceTypeId, depth: u32) -> bool {
        let program = self.program;
        let offsets = 0..program.source_types[record].size.min(MAX_SCANNED_BYTES);
        let leaves =
            offsets.filter_map(|at| program.leaf_at(record, at, None).filter(|it| it.offset == at));
        let pointers: Vec<_> = leaves.filter(|leaf| leaf.ty == Type::Pointer).collect();
        for leaf in &pointers {
            let given = self.input.objects[id].cells.iter().find(|cell| cell.offset == leaf.offset);
            let given = given.map_or(Datum::Null, |cell| cell.value);
            let value = self.pad(
                given,
                leaf.source_type.and_then(|it| program.source_types[it].pointee()),
                depth + 1,
            );
            if value != given {
                let cells = &mut self.input.objects[id].cells;
                cells.retain(|cell| cell.offset != leaf.offset);
                cells.push(Cell { offset: leaf.offset, value });
            }
        }
        !pointers.is_empty()
    }
}
