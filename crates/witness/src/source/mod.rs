//! An input as statements of C++ or Rust, which use only what a caller can name.

mod cpp;
mod rust;

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use floatproof_environment::forgeries;
use floatproof_float::Float;
use floatproof_program::{
    Call, Cell, Datum, Function, Input, InputObjectId, Instance, Passing, Program, SourceTypeId,
};

pub use self::cpp::in_cpp;
pub use self::rust::in_rust;
use crate::image::Image;
use crate::objects::variables;

/// The variable that holds what the last call returns.
pub const RESULT: &str = "result";
/// A longer array is not written out.
const MAX_ELEMENTS: u64 = 4096;

/// What both languages need of an input.
struct Source<'a> {
    program: &'a Program,
    input: &'a Input,
    variables: BTreeMap<Instance, String>,
    lines: Vec<String>,
}

impl<'a> Source<'a> {
    fn new(program: &'a Program, input: &'a Input) -> anyhow::Result<Self> {
        ensure!(
            forgeries(program, input).is_empty(),
            "the input is forged, so no caller's code gives it"
        );
        let is_plain = input.globals.is_empty() && input.stub_calls.is_empty();
        let is_zero = |it: &Datum| *it == Datum::fitted(None, it.ty());
        if !is_plain || !input.nondets.iter().all(is_zero) {
            bail!(
                "the input needs values from globals, stubs or hardware; --emit-c supplies those"
            );
        }
        Ok(Self { program, input, variables: variables(program, input), lines: Vec::new() })
    }

    /// Each run of equal calls, with its length and whether it is the last call alone.
    fn runs(&self) -> Vec<(&'a Call, usize, bool)> {
        let Some((last, earlier)) = self.input.calls.split_last() else { return Vec::new() };
        let runs = earlier.chunk_by(|a, b| a == b).map(|run| (&run[0], run.len(), false));
        runs.chain([(last, 1, true)]).collect()
    }

    fn object(&self, id: InputObjectId) -> Image {
        self.input.objects[id].cells.iter().copied().collect()
    }

    /// The bytes of a call's argument, by its index among the source's parameters.
    fn argument(&self, function: &Function, call: &Call, index: usize) -> Image {
        let scalar =
            |at: usize| Datum::fitted(call.arguments.get(at).copied(), function.parameters[at]);
        match &function.source_parameters[index].passing {
            Passing::Direct(parts) => {
                parts.iter().map(|&(at, offset)| Cell { offset, value: scalar(at) }).collect()
            }
            &Passing::Indirect(at) => match scalar(at) {
                Datum::Object(id) => self.object(id),
                _ => Image::default(),
            },
        }
    }

    /// The variable that stands for a parameter, if that takes an object or is where one is made.
    fn variable(&self, call: &Call, index: usize) -> Option<String> {
        let driver = self.program.callers.drivers.get(&call.function)?;
        let made = driver.made.filter(|it| it.1 == Some(index)).map(|it| it.0);
        Some(self.variables[&driver.bound.get(&index).copied().or(made)?].clone())
    }

    /// The offsets of the elements of an array.
    fn offsets(&self, element: SourceTypeId, length: u64) -> anyhow::Result<Vec<u64>> {
        let size = self.program.source_types[element].size;
        let length = Some(length).filter(|&it| it <= MAX_ELEMENTS);
        let length =
            length.with_context(|| format!("an array has more than {MAX_ELEMENTS} elements"))?;
        Ok((0..length).map(|index| index * size).collect())
    }

    fn refusal(&self, ty: SourceTypeId) -> anyhow::Error {
        anyhow::anyhow!(
            "a value of the type `{}` cannot be written as a literal",
            self.program.source_types[ty].name
        )
    }
}

/// A float with a point or an exponent, so that it reads as one.
fn decimal(value: Float) -> String {
    let digits = value.to_string();
    if digits.contains(['.', 'e']) { digits } else { format!("{digits}.0") }
}
