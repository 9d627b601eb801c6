//! Bodies for the functions that the sources do not define.
//!
//! Such a function may do whatever outside code can, and then returns any input. That is one
//! [`Havoc`]. The user's assumptions about a stub later become tests before its return.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Builder, Condition, Function, FunctionId, Havoc, Op, Passing, Program, Shape,
    SourceParameter, Terminator, Type,
};

pub(crate) fn generate_bodies(program: &mut Program) {
    for id in program.functions.ids() {
        if program.functions[id].is_generated() {
            program.functions[id].body = body(program, id);
        }
    }
}

/// Keeps witnesses from breaking the conditions on stubs that the user accepts.
pub(crate) fn confine(program: &mut Program, accepted: &BTreeSet<Condition>) {
    let generated = program.functions.iter_mut().filter(|function| function.is_generated());
    for block in generated.flat_map(|function| function.body.blocks.iter_mut()) {
        for step in &mut block.instructions {
            if let Op::Havoc(havoc) = &mut step.op {
                havoc.confined |= accepted.contains(&Condition::Stub(havoc.stub));
            }
        }
    }
}

fn body(program: &Program, id: FunctionId) -> Body {
    let (function, mut code) = (&program.functions[id], Builder::default());
    let arguments = code.add_parameters(Body::ENTRY, &function.parameters).to_vec();
    let outputs = (0..arguments.len()).filter(|&at| is_output(program, function, at)).collect();
    let havoc =
        Havoc { stub: function.is_stub().then_some(id), arguments, outputs, confined: false };
    let results = code.push(Op::Havoc(havoc), &function.results, None);
    code.terminate(Terminator::Return(results.to_vec()));
    code.draft.finish(program.target.pointer_bytes)
}

/// A function can cast `const` away, so proofs allow for a write through any pointer. But few
/// functions do, so no witness relies on it.
fn is_output(program: &Program, function: &Function, index: usize) -> bool {
    let only_reads = |parameter: &SourceParameter| {
        let shape = &program.source_types[parameter.source_type].shape;
        parameter.passing == Passing::Direct(vec![(index, 0)])
            && matches!(shape, Shape::Pointer { read_only: true, .. })
    };
    function.parameters[index] == Type::Pointer
        && !function.source_parameters.iter().any(only_reads)
}

/// A stub's parameters and its `result`. The indices count its parameters, then its results.
pub(crate) fn variables(program: &mut Program, id: FunctionId) -> Vec<SourceParameter> {
    let stub = &program.functions[id];
    let mut variables = stub.source_parameters.clone();
    let offsets = Vec::from_iter(Type::offsets(&stub.results, program.target.pointer_bytes));
    // A large result is written behind the first parameter.
    let passing = match stub.results[..] {
        [] => Passing::Indirect(0),
        _ => Passing::Direct((stub.parameters.len()..).zip(offsets).collect()),
    };
    let source_type = match stub.results[..] {
        [only] if stub.source_result.is_none() => Some(program.plain_type(only)),
        [] if stub.parameters.first() != Some(&Type::Pointer) => None,
        _ => stub.source_result,
    };
    let name = "result".to_owned();
    variables.extend(source_type.map(|source_type| SourceParameter { name, source_type, passing }));
    variables
}
