//! Where the values of a function are kept between their definitions and their uses.
//!
//! Cranelift's register allocator takes time and memory for each value in each block that it lives
//! through, and each instrumented operation ends a block. So a long function keeps in stack slots
//! all values but those that are used at once.

use cranelift_codegen::ir::{self, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value};
use cranelift_frontend::FunctionBuilder;
use floatproof_program::{Body, IdVec, ValueId};

/// A function with more values than this is long.
const LONG: usize = 1_500;
/// A use is far from its definition after this many instructions.
const FAR: usize = 8;

pub(super) struct Values {
    defined: IdVec<ValueId, Option<Value>>,
    is_far: IdVec<ValueId, bool>,
    slots: IdVec<ValueId, Option<StackSlot>>,
}

impl Values {
    pub fn new(body: &Body) -> Self {
        let mut is_far = body.values.map(|_| false);
        if body.values.len() > LONG {
            let (mut defined_at, mut now) = (body.values.map(|_| 0), 0);
            for block in body.blocks.iter() {
                now += FAR + 1;
                block.parameters.iter().for_each(|&id| defined_at[id] = now);
                for step in &block.instructions {
                    now += 1;
                    step.op
                        .operands()
                        .into_iter()
                        .for_each(|id| is_far[id] |= now - defined_at[id] > FAR);
                    step.results.iter().for_each(|&id| defined_at[id] = now);
                }
                let operands = block.terminator.operands().into_iter();
                operands.for_each(|id| is_far[id] |= now - defined_at[id] > FAR);
            }
        }
        Self { defined: body.values.map(|_| None), is_far, slots: body.values.map(|_| None) }
    }

    pub fn define(&mut self, builder: &mut FunctionBuilder<'_>, id: ValueId, value: Value) {
        self.defined[id] = Some(value);
        if self.is_far[id] {
            let bytes = builder.func.dfg.value_type(value).bytes();
            let data = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, bytes.ilog2() as u8);
            let slot = builder.create_sized_stack_slot(data);
            builder.ins().stack_store(ir::types::I64, value, slot, 0);
            self.slots[id] = Some(slot);
        }
    }

    pub fn get(&self, builder: &mut FunctionBuilder<'_>, id: ValueId) -> Value {
        let value = self.defined[id].expect("a definition comes before its uses");
        let ty = builder.func.dfg.value_type(value);
        self.slots[id].map_or(value, |slot| builder.ins().stack_load(ir::types::I64, ty, slot, 0))
    }
}
