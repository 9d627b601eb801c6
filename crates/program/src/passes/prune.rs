//! Removing the parameters, instructions, values and slots that nothing needs.

use smallvec::SmallVec;

use super::Draft;
use crate::{Body, IdVec, Instruction, IntOp, Op, SlotId, ValueId};

/// Whether an instruction does nothing but give its results.
fn is_pure(step: &Instruction) -> bool {
    match step.op {
        _ if step.site.is_some() => false,
        // It may trap, and a witness that passes it must say so.
        Op::Int(IntOp::Div(_) | IntOp::Rem(_), ..) => false,
        Op::Negate(_) | Op::Math(..) | Op::Int(..) | Op::Bits(..) | Op::Cast(..) => true,
        Op::FloatCompare(..) | Op::IntCompare(..) | Op::Select(..) => true,
        Op::SlotAddress(_) | Op::Offset { .. } => true,
        _ => false,
    }
}

impl Draft {
    /// The arguments that each block parameter gets.
    fn incoming(&self) -> IdVec<ValueId, SmallVec<[ValueId; 4]>> {
        let mut incoming = self.body.values.map(|_| SmallVec::new());
        for edge in self.body.blocks.iter().flat_map(|block| block.terminator.edges()) {
            let parameters = &self.body.blocks[edge.target].parameters;
            for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
                incoming[parameter].push(argument);
            }
        }
        incoming
    }

    /// Replaces each parameter that only ever gets one value other than itself by that value.
    pub(super) fn remove_trivial_parameters(&mut self) {
        let incoming = self.incoming();
        let blocks = self.body.blocks.iter().skip(1);
        let mut open: Vec<ValueId> = blocks.flat_map(|block| block.parameters.clone()).collect();
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, open.len()) > open.len() {
            open.retain(|&parameter| {
                let arguments = incoming[parameter].iter().map(|&argument| self.resolve(argument));
                let mut others = arguments.filter(|&argument| argument != parameter);
                let only = others.next().filter(|&first| others.all(|other| other == first));
                only.inspect(|&value| self.replace(parameter, value)).is_none()
            });
        }
        self.apply_replacements();
    }

    pub(super) fn remove_dead_values(&mut self) {
        let mut inputs = self.incoming();
        let mut pending = self.body.blocks[Body::ENTRY].parameters.clone();
        pending.extend(&self.escaped);
        for block in self.body.blocks.iter() {
            for step in &block.instructions {
                match is_pure(step) {
                    true => inputs[step.results[0]] = step.op.operands(),
                    false => pending.extend(step.op.operands()),
                }
            }
            let passed: usize = block.terminator.edges().iter().map(|e| e.arguments.len()).sum();
            let operands = block.terminator.operands();
            pending.extend(&operands[..operands.len() - passed]);
        }
        let mut live = self.body.values.map(|_| false);
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut live[value], true) {
                pending.extend(&inputs[value]);
            }
        }
        let parameters = self.body.blocks.map(|block| block.parameters.clone());
        for block in self.body.blocks.iter_mut() {
            block.parameters.retain(|&parameter| live[parameter]);
            block.instructions.retain(|step| !is_pure(step) || live[step.results[0]]);
            for edge in block.terminator.edges_mut() {
                let mut kept = parameters[edge.target].iter().map(|&parameter| live[parameter]);
                edge.arguments.retain(|_| kept.next() == Some(true));
            }
        }
    }

    /// The body with only the values and slots that it names, numbered in order.
    pub(super) fn compact(self) -> Body {
        let Body { mut blocks, values: old_values, slots: old_slots } = self.body;
        let (mut values, mut slots) = (IdVec::new(), IdVec::new());
        let mut new_values: IdVec<ValueId, Option<ValueId>> = old_values.map(|_| None);
        let mut new_slots: IdVec<SlotId, Option<SlotId>> = old_slots.map(|_| None);
        let mut rename = |old: ValueId| {
            *new_values[old].get_or_insert_with(|| values.push(old_values[old].clone()))
        };
        for block in blocks.iter_mut() {
            let results = block.instructions.iter_mut().flat_map(|step| &mut step.results);
            block.parameters.iter_mut().chain(results).for_each(|value| *value = rename(*value));
            block.map_operands(&mut rename);
            for step in &mut block.instructions {
                if let Op::SlotAddress(slot) = &mut step.op {
                    *slot = *new_slots[*slot]
                        .get_or_insert_with(|| slots.push(old_slots[*slot].clone()));
                }
            }
        }
        Body { blocks, values, slots }
    }
}
