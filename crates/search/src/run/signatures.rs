//! What the environment says of the arguments of entries and of the writes of stubs, kept at hand.

use floatproof_environment::{InputScalar, parameter_scalars, stub_outputs};
use floatproof_program::{FunctionId, GlobalId, IdVec, Program};

/// What calls from outside need to know of a program.
pub struct Signatures {
    /// For each function and each of its parameters, the scalars in it with their offsets.
    pub scalars: IdVec<FunctionId, Vec<Vec<(u32, InputScalar)>>>,
    /// The globals that a havoc may write.
    pub stub_outputs: Vec<GlobalId>,
}

impl Signatures {
    pub fn new(program: &Program) -> Self {
        let scalars = program.functions.enumerated().map(|(id, function)| {
            (0..function.parameters.len()).map(|at| parameter_scalars(program, id, at)).collect()
        });
        Self { scalars: scalars.collect(), stub_outputs: stub_outputs(program).collect() }
    }
}
