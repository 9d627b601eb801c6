//! Changing the operands and edges of code in place.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Callee, Edge, Havoc, Op, Terminator, ValueId};

impl Op {
    /// Replaces every value that it reads.
    pub fn map_operands(&mut self, mut replace: impl FnMut(ValueId) -> ValueId) {
        let operands: SmallVec<[&mut ValueId; 4]> = match self {
            Op::Float(_, a, b)
            | Op::FloatCompare(_, a, b)
            | Op::Int(_, a, b)
            | Op::IntCompare(_, a, b)
            | Op::Store { address: a, value: b } => smallvec![a, b],
            Op::Negate(a)
            | Op::Bits(_, a)
            | Op::Cast(_, a)
            | Op::Load { address: a, .. }
            | Op::Allocate { size: a, .. }
            | Op::Free(a) => smallvec![a],
            Op::Select(a, b, c)
            | Op::Copy { target: a, source: b, length: c }
            | Op::Fill { target: a, byte: b, length: c } => smallvec![a, b, c],
            Op::Offset { base, index, .. } => [base].into_iter().chain(index).collect(),
            Op::Math(_, operands) => operands.iter_mut().collect(),
            Op::Call(Callee::Direct(_), arguments) | Op::Havoc(Havoc { arguments, .. }) => {
                arguments.iter_mut().collect()
            }
            Op::Call(Callee::Indirect { pointer, .. }, arguments) => {
                [pointer].into_iter().chain(arguments).collect()
            }
            Op::Probe(_, truth) => truth.iter_mut().collect(),
            Op::SlotAddress(_) | Op::Nondet(_) | Op::Breach | Op::Unsupported(_) => smallvec![],
        };
        operands.into_iter().for_each(|value| *value = replace(*value));
    }
}

impl Terminator {
    /// The edges that leave the block, in the order of [`Terminator::edges`].
    pub fn edges_mut(&mut self) -> SmallVec<[&mut Edge; 2]> {
        match self {
            Terminator::Jump(edge) => smallvec![edge],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            Terminator::Switch { cases, default, .. } => {
                cases.iter_mut().map(|(_, edge)| edge).chain([default]).collect()
            }
            Terminator::Return(_) | Terminator::Stop(_) => smallvec![],
        }
    }
}

impl Block {
    /// Replaces every value that its instructions and its terminator read.
    pub fn map_operands(&mut self, mut replace: impl FnMut(ValueId) -> ValueId) {
        self.instructions.iter_mut().for_each(|step| step.op.map_operands(&mut replace));
        let own = match &mut self.terminator {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
                std::slice::from_mut(value)
            }
            Terminator::Return(values) => values,
            Terminator::Jump(_) | Terminator::Stop(_) => &mut [],
        };
        own.iter_mut().for_each(|value| *value = replace(*value));
        let passed = self.terminator.edges_mut().into_iter().flat_map(|edge| &mut edge.arguments);
        passed.for_each(|value| *value = replace(*value));
    }
}
