//! The functions that `signal`, `atexit` and their like register, to be called later.

use floatproof_program::{
    Body, Builder, Callee, Constant, Function, FunctionId, Op, Program, Stop, Terminator,
};

use crate::Additions;
use crate::additions::{Deferred, Hidden};

const NAME: &str = "(at exit)";

/// Gives the functions that may run at any time, among them a new one for each call at exit.
///
/// No entry runs after those calls. So if none leads to a goal, nothing can tell that they have
/// run, and leaving them out keeps what destructors write from the invariant of the statics.
pub(crate) fn handlers(program: &mut Program, additions: &mut Additions) -> Vec<FunctionId> {
    let mut registered = Vec::from_iter(additions.signal_handlers.iter().copied());
    let calls = Vec::from_iter(additions.at_exit.iter().map(|&(_, call)| call));
    if may_lead_to_goal(program, &calls) {
        show_state_at_exits(program);
        let at_exit = additions.at_exit.iter();
        registered.extend(at_exit.map(|&(registrar, call)| (registrar, add_caller(program, call))));
    }
    // What an entry registers is checked with it, so its code must still name the handler.
    for &(registrar, handler) in &registered {
        let holder = additions.variable(program, Hidden::Handler);
        let mut code = Builder::reopen(program.functions[registrar].body.clone());
        let rest = code.split(Body::ENTRY, 0);
        let [address, value] =
            [Constant::Global(holder, 0), Constant::Function(handler)].map(|it| code.constant(it));
        code.store(address, value);
        code.jump(rest, &[]);
        program.functions[registrar].body = code.draft.finish(program.target.pointer_bytes);
    }
    registered.into_iter().map(|(_, handler)| handler).collect()
}

/// Lets later calls see memory as it is wherever the program ends, as they do after a throw.
fn show_state_at_exits(program: &mut Program) {
    for block in program.functions.iter_mut().flat_map(|it| it.body.blocks.iter_mut()) {
        let gives_up =
            block.instructions.last().is_some_and(|it| matches!(it.op, Op::Unsupported(_)));
        if matches!(block.terminator, Terminator::Stop(Stop::Exit)) && !gives_up {
            block.terminator = Terminator::Stop(Stop::Unwind);
        }
    }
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
    let caller =
        Function::driver(NAME.to_owned(), callee, code.draft.finish(program.target.pointer_bytes));
    program.functions.push(caller)
}
