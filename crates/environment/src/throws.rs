//! The runs of a function that end in a C++ exception.
//!
//! Cleanups run in the state that a throw leaves. So a call that has cleanups is, for proofs, also a
//! call of the function's *throwing copy*. That returns where the function throws, and only there.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Builder, Callee, Definition, Function, FunctionId, Op, Program, Stop, Terminator,
};

use crate::Additions;

impl Additions {
    /// The throwing copy of a function. It gets its own body when the program is closed.
    pub fn throwing_copy(&mut self, program: &mut Program, id: FunctionId) -> FunctionId {
        *self.throwing_copies.entry(id).or_insert_with(|| {
            let original = &program.functions[id];
            let mut code = Builder::default();
            let arguments = code.add_parameters(Body::ENTRY, &original.parameters);
            let call = Op::Call(Callee::Direct(id), arguments.to_vec());
            code.push(call, &original.results, None);
            code.terminate(Terminator::Return(Vec::new()));
            let copy = Function {
                symbol: format!("{} (throwing)", original.symbol),
                definition: Definition::Source,
                external: false,
                results: Vec::new(),
                source_result: None,
                body: code.draft.finish(program.target.pointer_bytes),
                ..original.clone()
            };
            program.functions.push(copy)
        })
    }
}

/// Writes the bodies of the throwing copies, and of those that they need in turn.
pub(crate) fn write_copies(program: &mut Program, additions: &mut Additions) {
    if additions.throwing_copies.is_empty() {
        return;
    }
    let (throwers, mut done) = (throwers(program), BTreeSet::new());
    // A call through a pointer covers the stubs that it may run, but not a throw inside a body.
    let taken = program.addresses_taken();
    let hides_throws =
        taken.iter().any(|&id| throwers.contains(&id) && !program.functions[id].is_generated());
    while let Some((&id, &copy)) = additions.throwing_copies.iter().find(|it| !done.contains(it.0))
    {
        done.insert(id);
        // A stub does all that it can before it throws, and its copy calls it already.
        if program.functions[id].is_generated() && throwers.contains(&id) {
            continue;
        }
        let source = if throwers.contains(&id) { id } else { copy };
        let mut code = Builder::reopen(program.functions[source].body.clone());
        for block in code.draft.body.blocks.ids() {
            let terminator = &mut code.draft.body.blocks[block].terminator;
            match terminator {
                Terminator::Return(_) => *terminator = Terminator::Stop(Stop::Assumption),
                Terminator::Stop(Stop::Unwind) => *terminator = Terminator::Return(Vec::new()),
                _ => {}
            }
            for index in (0..code.draft.body.blocks[block].instructions.len()).rev() {
                let mut step = code.draft.body.blocks[block].instructions[index].clone();
                match &mut step.op {
                    Op::Call(Callee::Direct(callee), _) if throwers.contains(callee) => {
                        *callee = additions.throwing_copy(program, *callee);
                        step.results.clear();
                    }
                    Op::Call(Callee::Indirect { .. }, _) if !hides_throws => {
                        for result in &mut step.results {
                            *result = code.draft.value(code.ty(*result));
                        }
                    }
                    Op::Call(Callee::Indirect { .. }, _) | Op::Unsupported(_) => {
                        step.op = Op::Unsupported("an exception from this call".into());
                        step.results.clear();
                    }
                    _ => continue,
                }
                let rest = code.split(block, index);
                let (thrown, returned) = code.fork_for_proofs();
                code.draft.body.blocks[thrown].instructions.push(step);
                code.draft.body.blocks[thrown].terminator = Terminator::Return(Vec::new());
                code.block = returned;
                code.jump(rest, &[]);
            }
        }
        program.functions[copy].body = code.draft.finish(program.target.pointer_bytes);
    }
}

/// The functions that an exception may leave.
fn throwers(program: &Program) -> BTreeSet<FunctionId> {
    let mut found = BTreeSet::new();
    loop {
        let throws = |function: &Function| {
            let mut ends = function.body.blocks.iter().map(|block| &block.terminator);
            ends.any(|it| matches!(it, Terminator::Stop(Stop::Unwind)))
                || function.body.instructions().any(|step| match step.op {
                    Op::Call(Callee::Direct(callee), _) => found.contains(&callee),
                    Op::Call(..) | Op::Unsupported(_) => true,
                    _ => false,
                })
        };
        let all = program.functions.enumerated();
        let new =
            Vec::from_iter(all.filter(|(id, it)| !found.contains(id) && throws(it)).map(|it| it.0));
        if new.is_empty() {
            return found;
        }
        found.extend(new);
    }
}

/// Lets proofs take an exception to start here.
pub(crate) fn may_throw(code: &mut Builder) {
    let (thrown, returned) = code.fork_for_proofs();
    code.draft.body.blocks[thrown].terminator = Terminator::Stop(Stop::Unwind);
    code.block = returned;
}
