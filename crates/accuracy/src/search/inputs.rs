//! The floats of an input, wherever they lie.

use floatproof_environment::parameter_scalars;
use floatproof_float::Float;
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Datum, Input, Program, Type};

/// An input with each finite float replaced, those in the structs that are passed as integers too.
pub fn map_floats(
    program: &Program,
    input: &Input,
    mut replace: impl FnMut(Float) -> Float,
) -> Input {
    let mut replace = |value: Float| if value.is_finite() { replace(value) } else { value };
    let mut input = input.clone();
    for datum in data_mut(&mut input) {
        if let Datum::Float(value) = datum {
            *value = replace(*value);
        }
    }
    for call in &mut input.calls {
        for (index, argument) in call.arguments.iter_mut().enumerate() {
            let Datum::Int { bits, width: 32.. } = argument else { continue };
            for (offset, scalar) in parameter_scalars(program, call.function, index) {
                if let (Type::Float(format), shift) = (scalar.ty, 8 * offset) {
                    let old = Scalar::from_bits(scalar.ty, *bits >> shift).bits();
                    *bits ^= (old ^ replace(Float::from_memory(format, old)).to_memory()) << shift;
                }
            }
        }
    }
    input
}

fn data_mut(input: &mut Input) -> impl Iterator<Item = &mut Datum> {
    let arguments = input.calls.iter_mut().flat_map(|call| &mut call.arguments);
    let of_stubs = input.stub_calls.iter_mut().flat_map(|call| {
        call.results.iter_mut().chain(call.writes.iter_mut().map(|(_, cell)| &mut cell.value))
    });
    let cells = input.objects.iter_mut().flat_map(|object| &mut object.cells);
    let cells = cells.chain(input.globals.iter_mut().map(|(_, cell)| cell));
    arguments.chain(of_stubs).chain(&mut input.nondets).chain(cells.map(|cell| &mut cell.value))
}
