//! Where the code writes the globals that an assumption reads.

use std::collections::BTreeSet;

use floatproof_program::{
    BlockId, Body, Callee, Constant, FunctionId, GlobalId, Havoc, Instruction, Op, Position,
    Program, ValueId,
};

use super::addresses::{Root, roots};
use super::checker::Uses;

/// An instruction that may write some of them.
pub(super) struct Write {
    pub function: FunctionId,
    pub block: BlockId,
    pub index: usize,
    pub position: Position,
    /// The address and the value, if it is a plain store at a constant address.
    pub store: Option<(Constant, ValueId)>,
}

/// The writes of what one assumption reads.
#[derive(Default)]
pub(super) struct Writes {
    pub direct: Vec<Write>,
    /// The functions that keep the address of such a global, or choose among addresses. What they
    /// write through it is not seen.
    pub indirect: BTreeSet<FunctionId>,
}

impl Writes {
    pub fn of(program: &Program, uses: &Uses) -> Self {
        let mut writes = Self::default();
        let is_named = |it: Option<Constant>| matches!(it, Some(Constant::Global(id, _)) if is_changeable(program, uses, id));
        let tables = program.globals.enumerated().filter(|(_, global)| {
            global.initial.iter().flatten().any(|&(_, constant)| is_named(Some(constant)))
        });
        let tables: BTreeSet<GlobalId> = tables.map(|(id, _)| id).collect();
        for (id, function) in program.functions.enumerated() {
            let constants = || function.body.values.iter().map(|value| value.constant);
            if constants()
                .any(|it| matches!(it, Some(Constant::Global(id, _)) if tables.contains(&id)))
            {
                writes.indirect.insert(id);
            }
            if constants().any(is_named) {
                writes.add(program, uses, id, &function.body);
            }
        }
        writes
    }

    fn add(&mut self, program: &Program, uses: &Uses, function: FunctionId, body: &Body) {
        let roots = roots(body);
        let is_inside = |value: &ValueId| matches!(roots[*value], Root::Global(id, _) if is_changeable(program, uses, id));
        for (block_id, block) in body.blocks.enumerated() {
            let mut is_kept = block.terminator.operands().iter().any(is_inside);
            for (index, step) in block.instructions.iter().enumerate() {
                let mut store = None;
                let is_write = match step.op {
                    Op::Store { address, value } => {
                        is_kept |= is_inside(&value);
                        let bytes = body.values[value].ty.bytes(program.target.pointer_bytes);
                        match roots[address] {
                            Root::Global(id, Some(offset)) => {
                                store = Some((Constant::Global(id, offset), value));
                                is_inside(&address) && may_read(uses, id, offset, bytes)
                            }
                            _ => is_inside(&address),
                        }
                    }
                    Op::Copy { target, .. } | Op::Fill { target, .. } => is_inside(&target),
                    Op::Call(..) => written_arguments(program, step).iter().any(is_inside),
                    Op::Select(..) => {
                        is_kept |= step.op.operands().iter().any(is_inside);
                        false
                    }
                    _ => false,
                };
                if let (true, Some(position)) = (is_write, step.position) {
                    self.direct.push(Write { function, block: block_id, index, position, store });
                }
            }
            self.indirect.extend(is_kept.then_some(function));
        }
    }
}

fn is_changeable(program: &Program, uses: &Uses, id: GlobalId) -> bool {
    uses.globals.contains(&id) && !program.globals[id].constant
}

/// Whether an assumption may read some bytes of a global.
fn may_read(uses: &Uses, id: GlobalId, offset: i64, bytes: u64) -> bool {
    uses.reads.iter().any(|read| match *read {
        Some(Constant::Global(own, at)) => {
            own == id && (0..bytes as i64).contains(&at.wrapping_sub(offset))
        }
        _ => true,
    })
}

/// The arguments of a call that its callee may write through. For a stub they are those that a
/// witness may, since a blame that no input can show helps nobody.
fn written_arguments(program: &Program, call: &Instruction) -> Vec<ValueId> {
    match &call.op {
        Op::Call(Callee::Direct(id), arguments) if program.functions[*id].is_generated() => {
            let outputs =
                program.functions[*id].body.instructions().flat_map(|step| match &step.op {
                    Op::Havoc(Havoc { outputs, .. }) => &outputs[..],
                    _ => &[],
                });
            outputs.filter_map(|&index| arguments.get(index).copied()).collect()
        }
        Op::Call(_, arguments) => arguments.clone(),
        _ => Vec::new(),
    }
}
