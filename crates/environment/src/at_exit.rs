//! The calls that `atexit` and its like put off until the program ends.

use floatproof_program::{
    Aliasing, Builder, Callee, Constant, Definition, Function, FunctionId, Op, Program, Terminator,
};

const NAME: &str = "(at exit)";

/// A function that is registered, and its argument if it gets one.
pub(crate) type Deferred = (FunctionId, Option<Constant>);

/// Adds a function for each call, to be run at any time.
///
/// No entry runs after them. So if none leads to a goal, nothing can tell that they have run, and
/// leaving them out keeps what destructors write from the invariant of the statics.
pub(crate) fn add_callers(program: &mut Program, calls: &[Deferred]) -> Vec<FunctionId> {
    if !may_lead_to_goal(program, calls) {
        return Vec::new();
    }
    calls.iter().map(|&call| add_caller(program, call)).collect()
}

fn may_lead_to_goal(program: &Program, calls: &[Deferred]) -> bool {
    let reach = program.reach(calls.iter().map(|&(callee, _)| callee));
    let mut steps =
        reach.functions.iter().flat_map(|&id| program.functions[id].body.instructions());
    // A virtual destructor, for one, may lead anywhere.
    steps.any(|step| matches!(step.op, Op::Probe(..) | Op::Call(Callee::Indirect { .. }, _)))
        || !reach.sites(program).is_empty()
}

fn add_caller(program: &mut Program, (id, argument): Deferred) -> FunctionId {
    let (callee, mut code) = (&program.functions[id], Builder::default());
    let arguments = callee.parameters.iter().enumerate().map(|(index, &ty)| {
        let given = argument.filter(|it| index == 0 && it.ty() == ty);
        code.constant(given.unwrap_or(Constant::Undefined(ty)))
    });
    let call = Op::Call(Callee::Direct(id), arguments.collect());
    code.push(call, &callee.results, None);
    code.terminate(Terminator::Return(Vec::new()));
    let caller = Function {
        name: NAME.to_owned(),
        symbol: NAME.to_owned(),
        definition: Definition::Source,
        unit: callee.unit,
        aliasing: Aliasing::default(),
        external: false,
        position: callee.position,
        parameters: Vec::new(),
        results: Vec::new(),
        source_parameters: Vec::new(),
        source_result: None,
        body: code.draft.finish(program.target.pointer_bytes),
    };
    program.functions.push(caller)
}
