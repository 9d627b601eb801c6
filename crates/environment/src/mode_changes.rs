//! Code that changes how the processor computes: its rounding mode, or its flushing to zero.
//!
//! Engines know one mode only, so nothing may be proved of what runs after a change. The function
//! that makes it sets a hidden flag and *gives up*: an unsupported operation and then a stop, from
//! which a proof must take the run to go anywhere in that function and to return anything. Each
//! caller tests the flag after its call, and gives up in turn. No concrete run gets past the
//! change, so the tests make no difference to one.

use std::collections::BTreeSet;

use floatproof_program::{
    BlockId, Body, Builder, Callee, Constant, FunctionId, GlobalId, Instruction, IntPredicate, Op,
    Program, Stop, Type, ValueId,
};

use crate::Additions;
use crate::additions::Hidden;
use crate::roles::is_main;

pub(crate) const CHANGE: &str = "a change of the rounding mode or of flushing to zero";

/// Sets the flag and gives up if a condition holds.
pub(crate) fn change_if(code: &mut Builder, condition: ValueId, flag: GlobalId) {
    let (changed, kept) = code.fork(condition);
    code.block = changed;
    let (address, set) = (code.constant(Constant::Global(flag, 0)), code.int(8, 1));
    code.store(address, set);
    code.effect(Op::Unsupported(CHANGE.into()));
    code.stop(Stop::Exit);
    code.block = kept;
}

/// Puts a test of the flag before the instruction at an index.
fn give_up_if_changed(code: &mut Builder, flag: GlobalId, block: BlockId, index: usize) {
    let rest = code.split(block, index);
    let call = code.draft.body.blocks[block].instructions.last();
    code.position = call.and_then(|step| step.position).or(code.position);
    let (address, clear) = (code.constant(Constant::Global(flag, 0)), code.int(8, 0));
    let state = code.load(address, Type::Int(8));
    let is_set = code.compare(IntPredicate::NotEqual, state, clear);
    change_if(code, is_set, flag);
    code.jump(rest, &[]);
}

/// Adds the callers' tests. A change lasts beyond the call that makes it, so each entry starts with
/// one too, unless only that entry can make it and it is `main`.
pub(crate) fn propagate(
    program: &mut Program,
    additions: &mut Additions,
    setup: &[FunctionId],
    entries: &[FunctionId],
) {
    if additions.mode_setters.is_empty() {
        return;
    }
    let flag = additions.variable(program, Hidden::ModeChanged);
    let changers = Changers::find(program, additions.mode_setters.clone());
    let callable = entries.iter().filter(|&&id| !is_main(program, id));
    let lasts = setup.iter().chain(callable).any(|id| changers.functions.contains(id));
    let starts: BTreeSet<FunctionId> = entries.iter().copied().filter(|_| lasts).collect();
    for &id in changers.functions.union(&starts) {
        let function = &program.functions[id];
        let mut places = Vec::from_iter(starts.contains(&id).then_some((Body::ENTRY, 0)));
        for (block_id, block) in function.body.blocks.enumerated() {
            let steps = (1..).zip(&block.instructions);
            let calls = steps.filter(|(_, step)| changers.may_run_in(program, step));
            places.extend(calls.map(|(next, _)| (block_id, next)));
        }
        let mut code = Builder::reopen(function.body.clone());
        for (block, index) in places.into_iter().rev() {
            code.position = function.position;
            give_up_if_changed(&mut code, flag, block, index);
        }
        program.functions[id].body = code.draft.finish(program.target.pointer_bytes);
    }
}

/// The functions of the sources that may return with the mode changed.
struct Changers {
    functions: BTreeSet<FunctionId>,
    /// Whether the address of one is taken, so that any code that is not known may call it.
    have_address_taken: bool,
}

impl Changers {
    fn find(program: &Program, mut new: BTreeSet<FunctionId>) -> Self {
        let taken = program.addresses_taken();
        let mut found = Self { functions: BTreeSet::new(), have_address_taken: false };
        while !new.is_empty() {
            found.have_address_taken |= !new.is_disjoint(&taken);
            found.functions.append(&mut new);
            new.extend(program.functions.ids().filter(|id| {
                let mut steps = program.functions[*id].body.instructions();
                !found.functions.contains(id) && steps.any(|step| found.may_run_in(program, step))
            }));
        }
        found
    }

    fn may_run_in(&self, program: &Program, step: &Instruction) -> bool {
        match step.op {
            Op::Call(Callee::Direct(id), _) if !program.functions[id].is_generated() => {
                self.functions.contains(&id)
            }
            Op::Call(..) => self.have_address_taken,
            _ => false,
        }
    }
}
