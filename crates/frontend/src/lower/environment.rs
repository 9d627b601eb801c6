//! Code that changes how the processor computes: its rounding mode, or its flushing to zero.
//!
//! Engines know one mode only, so nothing may be proved of what runs after a change. The function
//! that makes it sets a hidden flag and *gives up*: an unsupported operation and then a stop, from
//! which a proof must take the run to go anywhere in that function and to return anything. Each
//! caller tests the flag after its call, and gives up in turn. No concrete run gets past the
//! change, so the tests make no difference to one.

use std::collections::BTreeSet;

use floatproof_program::{
    BlockId, Body, Callee, Constant, FunctionId, GlobalId, IdVec, Instruction, IntPredicate, Op,
    Stop, Type, ValueId,
};

use super::Linker;
use super::builder::Builder;
use super::link::addresses_taken;

pub(super) const CHANGE: &str = "a change of the rounding mode or of flushing to zero";

impl Builder {
    /// Sets the flag and gives up if a condition holds.
    pub fn change_environment_if(&mut self, condition: ValueId, flag: GlobalId) {
        let (changed, kept) = self.fork(condition);
        self.block = changed;
        let (address, set) = (self.constant(Constant::Global(flag, 0)), self.int(8, 1));
        self.store(address, set);
        self.effect(Op::Unsupported(CHANGE.into()));
        self.stop(Stop::Exit);
        self.block = kept;
    }

    /// Puts a test of the flag before the instruction at an index.
    fn give_up_if_changed(&mut self, flag: GlobalId, block: BlockId, index: usize) {
        let rest = self.split(block, index);
        let call = self.draft.body.blocks[block].instructions.last();
        self.position = call.and_then(|step| step.position).or(self.position);
        let (address, clear) = (self.constant(Constant::Global(flag, 0)), self.int(8, 0));
        let state = self.load(address, Type::Int(8));
        let is_set = self.compare(IntPredicate::NotEqual, state, clear);
        self.change_environment_if(is_set, flag);
        self.jump(rest, &[]);
    }
}

impl Linker<'_> {
    /// The flag that says whether the environment has changed, for a function that may set it.
    pub fn environment_flag(&mut self, setter: FunctionId) -> GlobalId {
        self.environment_setters.insert(setter);
        self.made_up_variable("(environment changed)", 8)
    }

    /// Adds the callers' tests. A change that setup makes lasts, so each entry then starts with one.
    pub fn follow_environment_changes(&mut self, setup: &[FunctionId], entries: &[FunctionId]) {
        let Some(&setter) = self.environment_setters.first() else { return };
        let flag = self.environment_flag(setter);
        let changers = Changers::find(self);
        let lasts = setup.iter().any(|id| changers.functions.contains(id));
        let starts: BTreeSet<_> = entries.iter().filter(|_| lasts).collect();
        for id in self.program.functions.ids() {
            let function = &mut self.program.functions[id];
            let is_affected = changers.functions.contains(&id) || starts.contains(&id);
            let Some(body) = function.body.take_if(|_| is_affected) else { continue };
            let mut places = Vec::from_iter(starts.contains(&id).then_some((Body::ENTRY, 0)));
            for (block_id, block) in body.blocks.enumerated() {
                let steps = (1..).zip(&block.instructions);
                let calls = steps.filter(|(_, step)| changers.may_run_in(step));
                places.extend(calls.map(|(next, _)| (block_id, next)));
            }
            let mut code = Builder::reopen(body);
            for (block, index) in places.into_iter().rev() {
                code.position = function.position;
                code.give_up_if_changed(flag, block, index);
            }
            function.body = Some(code.draft.finish(self.program.target.pointer_bytes));
        }
    }
}

/// The functions that may return with the environment changed.
struct Changers {
    functions: BTreeSet<FunctionId>,
    /// Whether the address of one is taken, so that any code that is not known may call it.
    have_address_taken: bool,
    is_stub: IdVec<FunctionId, bool>,
}

impl Changers {
    fn find(linker: &Linker<'_>) -> Self {
        let program = &linker.program;
        let taken = addresses_taken(program);
        let mut found = Self {
            functions: BTreeSet::new(),
            have_address_taken: false,
            is_stub: program.functions.map(|function| function.body.is_none()),
        };
        let mut new = linker.environment_setters.clone();
        while !new.is_empty() {
            found.have_address_taken |= new.iter().any(|id| taken.contains(id));
            found.functions.append(&mut new);
            new.extend(program.functions.ids().filter(|id| {
                let mut steps = program.functions[*id].body.iter().flat_map(Body::instructions);
                !found.functions.contains(id) && steps.any(|step| found.may_run_in(step))
            }));
        }
        found
    }

    fn may_run_in(&self, step: &Instruction) -> bool {
        match &step.op {
            &Op::Call(Callee::Direct(id), _) if !self.is_stub[id] => self.functions.contains(&id),
            Op::Call(..) => self.have_address_taken,
            _ => false,
        }
    }
}
