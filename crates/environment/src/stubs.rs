//! Bodies for the functions that the sources do not define.
//!
//! Such a function may do whatever outside code can, and then returns any input. That is one
//! [`Havoc`], which is confined if the function is pure or is a known one of a library. The user's assumptions about a stub later become tests before its return.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Builder, Condition, Constant, Function, FunctionId, Havoc, Op, Passing, Program, Shape,
    SourceParameter, Terminator, Type,
};

use crate::library::{
    KnownStubs, Writes, allow_for_bytes, fill_buffer, is_beyond_witnesses, may_invent_writes,
};
use crate::throws::may_throw;
use crate::{Additions, Error, name_matches, pattern};

pub(crate) fn generate_bodies(program: &mut Program, additions: &Additions) {
    let (known, pure) = (KnownStubs::of(program), &additions.pure_stubs);
    for id in program.functions.ids() {
        let function = &program.functions[id];
        if function.is_generated() {
            let mut code = Builder::default();
            let havoc = match known.writes(function) {
                _ if pure.contains(&id) => pure_havoc(program, id, &mut code),
                writes => havoc(program, id, writes, &mut code),
            };
            let is_known = havoc.confined;
            let mut results = code.push(Op::Havoc(havoc), &function.results, None);
            // A caller can have a stream throw, and `println!` may panic.
            let is_of_c = !function.symbol.starts_with("_Z") && !function.symbol.starts_with("_R");
            if !(is_known && (is_of_c || pure.contains(&id)))
                && (additions.throwing_stubs.contains(&id)
                    || !function.is_stub() && !additions.throwing_stubs.is_empty())
            {
                may_throw(&mut code);
            }
            if !is_known {
                allow_for_bytes(program, function, &mut code, &mut results);
            }
            let parameters = code.draft.body.blocks[Body::ENTRY].parameters.clone();
            for &(_, at) in additions.byte_buffers.range((id, 0)..(id, usize::MAX)) {
                fill_buffer(program, &mut code, [parameters[at], parameters[at + 1]]);
            }
            if is_beyond_witnesses(function) {
                let is_summary = code.is_summary();
                code.assume(is_summary);
            }
            code.terminate(Terminator::Return(results.to_vec()));
            program.functions[id].body = code.draft.finish(program.target.pointer_bytes);
        }
    }
}

/// The stubs that some patterns match.
pub(crate) fn named(program: &Program, globs: &[String]) -> Result<Vec<FunctionId>, Error> {
    let patterns = globs.iter().map(|it| pattern(it)).collect::<Result<Vec<_>, _>>()?;
    let is_named =
        |it: &Function| patterns.iter().any(|glob| name_matches(glob, &it.name, &it.symbol));
    let stubs = program.functions.enumerated().filter(|(_, it)| it.is_stub() && is_named(it));
    Ok(stubs.map(|it| it.0).collect())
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

/// What a function does that is known to write no more than this, or that is not known at all.
fn havoc(program: &Program, id: FunctionId, known: Option<Writes>, code: &mut Builder) -> Havoc {
    let function = &program.functions[id];
    let is_written = |index: usize| match known {
        Some(Writes::Nothing) => false,
        Some(Writes::Argument(only)) => index == only,
        Some(Writes::Arguments) | None => true,
    };
    let mut arguments = code.add_parameters(Body::ENTRY, &function.parameters).to_vec();
    for (index, argument) in arguments.iter_mut().enumerate() {
        if function.parameters[index] == Type::Pointer && !is_written(index) {
            *argument = code.constant(Constant::Null);
        }
    }
    let outputs = (0..arguments.len())
        .filter(|&at| {
            is_written(at) && is_output(program, function, at) && may_invent_writes(function)
        })
        .collect();
    Havoc { stub: function.is_stub().then_some(id), arguments, outputs, confined: known.is_some() }
}

/// A pure function writes nothing. But only a havoc that is given a pointer can return it.
fn pure_havoc(program: &Program, id: FunctionId, code: &mut Builder) -> Havoc {
    let gives_pointer = program.functions[id].results.contains(&Type::Pointer);
    let reached = if gives_pointer { Writes::Arguments } else { Writes::Nothing };
    Havoc { outputs: Vec::new(), ..havoc(program, id, Some(reached), code) }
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
    for (number, variable) in (1..).zip(&mut variables) {
        variable.name = format!("argument{number}");
    }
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
