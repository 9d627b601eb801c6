//! What the environment says of the arguments of entries and of the writes of stubs, kept at hand.

use std::collections::BTreeMap;

use floatproof_environment::{InputScalar, parameter_scalars, stub_outputs};
use floatproof_program::{FunctionId, GlobalId, IdVec, Instance, Program};

/// What calls from outside need to know of a program.
pub struct Signatures {
    /// For each function and each of its parameters, the scalars in it with their offsets.
    pub scalars: IdVec<FunctionId, Vec<Vec<(u32, InputScalar)>>>,
    /// The globals that a havoc may write.
    pub stub_outputs: Vec<GlobalId>,
    /// The drivers that make each instance from no other of its type.
    pub constructors: BTreeMap<Instance, Vec<FunctionId>>,
}

impl Signatures {
    pub fn new(program: &Program) -> Self {
        let scalars = program.functions.enumerated().map(|(id, function)| {
            (0..function.parameters.len()).map(|at| parameter_scalars(program, id, at)).collect()
        });
        let mut scalars: IdVec<FunctionId, Vec<Vec<_>>> = scalars.collect();
        let mut constructors: BTreeMap<Instance, Vec<FunctionId>> = BTreeMap::new();
        for (&id, driver) in &program.callers.drivers {
            // A run ignores the arguments in whose place a driver passes an instance.
            for &parameter in driver.bound.keys() {
                let passing = &program.functions[id].source_parameters[parameter].passing;
                passing.scalars().for_each(|index| scalars[id][index].clear());
            }
            let made =
                driver.made.map(|it| it.0).filter(|_| !program.callers.restricted.contains(&id));
            if let Some(made) = made.filter(|made| driver.bound.values().all(|it| it.ty != made.ty))
            {
                constructors.entry(made).or_default().push(id);
            }
        }
        Self { scalars, stub_outputs: stub_outputs(program).collect(), constructors }
    }
}
