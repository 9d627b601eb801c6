//! What other threads do. Without a data race, that shows only where threads synchronise, and in
//! the variables that each has of its own.

use floatproof_program::{
    Builder, Callee, Constant, Definition, FunctionId, Op, Program, Terminator,
};

use crate::Additions;
use crate::additions::added_function;
use crate::library::{Expansion, Linking};

/// The name of the stub that stands for them.
pub const OTHER_THREADS: &str = "other threads";

impl<L: Linking> Expansion<'_, L> {
    /// Lets proofs take outside code to run here, as it may at a lock or at an ordered atomic.
    pub fn synchronise(&mut self) {
        let caller = self.linker.function();
        let (program, additions) = self.linker.program();
        let stub = *additions.other_threads.get_or_insert_with(|| {
            let mut stub = added_function(OTHER_THREADS, program.functions[caller].unit);
            stub.definition = Definition::Stub;
            program.functions.push(stub)
        });
        let is_summary = self.code.is_summary();
        let (in_proofs, rest) = self.code.fork(is_summary);
        self.code.block = in_proofs;
        self.code.effect(Op::Call(Callee::Direct(stub), Vec::new()));
        self.code.jump(rest, &[]);
        self.code.block = rest;
    }
}

/// A function that may run at any time, and gives the thread-local variables their initial values:
/// the next call may come from a new thread.
pub(crate) fn start_of_thread(program: &mut Program, additions: &Additions) -> Option<FunctionId> {
    let unit = program.globals[*additions.thread_locals.first()?].unit?;
    let mut code = Builder::default();
    for &id in &additions.thread_locals {
        let global = &program.globals[id];
        let (Some(initial), Some(size)) = (&global.initial, global.size) else { continue };
        let (target, byte) = (code.constant(Constant::Global(id, 0)), code.int(8, 0));
        let length = code.int(8 * program.target.pointer_bytes, size.into());
        code.effect(Op::Fill { target, byte, length });
        for &(offset, value) in initial {
            let [address, value] =
                [Constant::Global(id, offset as i64), value].map(|it| code.constant(it));
            code.store(address, value);
        }
    }
    code.terminate(Terminator::Return(Vec::new()));
    let mut function = added_function("(start of a thread)", unit);
    function.body = code.draft.finish(program.target.pointer_bytes);
    Some(program.functions.push(function))
}
