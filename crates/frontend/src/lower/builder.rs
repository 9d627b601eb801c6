//! Appending instructions and blocks to a body.

use floatproof_float::Float;
use floatproof_program::{
    Block, BlockId, Body, Cast, Constant, Edge, FloatRelations, Instruction, IntOp, IntPredicate,
    Op, Position, Signedness, SiteId, Stop, Terminator, Type, ValueId,
};
use smallvec::smallvec;

use super::Scalars;
use crate::constants::{integer, zero};
use crate::tidy::Draft;

/// A body, and the place in it where code is added.
pub(super) struct Builder {
    pub draft: Draft,
    pub block: BlockId,
    pub position: Option<Position>,
}

pub(super) fn edge(target: BlockId) -> Edge {
    Edge { target, arguments: Vec::new() }
}

/// The relations of one of LLVM's predicates for floats, such as `olt`.
pub(super) fn relations(predicate: &str) -> Option<FloatRelations> {
    let (less, equal, greater) = match predicate {
        "true" | "ord" => (true, true, true),
        "false" | "uno" => (false, false, false),
        _ => match predicate.get(1..)? {
            "eq" => (false, true, false),
            "ne" => (true, false, true),
            "lt" => (true, false, false),
            "le" => (true, true, false),
            "gt" => (false, false, true),
            "ge" => (false, true, true),
            _ => return None,
        },
    };
    Some(FloatRelations { less, equal, greater, unordered: predicate.starts_with(['u', 't']) })
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self { draft: Draft::default(), block: BlockId(0), position: None };
        builder.new_block();
        builder
    }

    /// Takes up a finished body again.
    pub fn reopen(body: Body) -> Self {
        Self { draft: Draft::reopen(body), block: Body::ENTRY, position: None }
    }

    /// Moves a block's instructions from an index on, and its terminator, to a new block, which it
    /// returns. Code is then added where they were.
    pub fn split(&mut self, block: BlockId, index: usize) -> BlockId {
        let old = &mut self.draft.body.blocks[block];
        let rest = Block {
            parameters: Vec::new(),
            instructions: old.instructions.split_off(index),
            terminator: old.terminator.clone(),
            position: old.position,
        };
        self.block = block;
        self.draft.body.blocks.push(rest)
    }

    pub fn jump(&mut self, target: BlockId, arguments: &[ValueId]) {
        self.terminate(Terminator::Jump(Edge { target, arguments: arguments.to_vec() }));
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.draft.body.values[value].ty
    }

    /// The number of bits of an integer.
    pub fn width(&self, value: ValueId) -> Option<u8> {
        if let Type::Int(width) = self.ty(value) { Some(width) } else { None }
    }

    pub fn constant(&mut self, constant: Constant) -> ValueId {
        self.draft.constant(constant)
    }

    pub fn int(&mut self, width: u8, value: i128) -> ValueId {
        self.constant(integer(width, value))
    }

    pub fn float(&mut self, value: Float) -> ValueId {
        self.constant(Constant::Float(value))
    }

    /// The bits of an integer constant.
    pub fn known_bits(&self, value: ValueId) -> Option<u128> {
        match self.draft.body.values[value].constant {
            Some(Constant::Int { bits, .. }) => Some(bits),
            _ => None,
        }
    }

    /// Adds an instruction with results of these types.
    pub fn push(&mut self, op: Op, types: &[Type], site: Option<SiteId>) -> Scalars {
        let results: Scalars = types.iter().map(|&ty| self.draft.value(ty)).collect();
        let instruction =
            Instruction { op, results: results.clone(), site, position: self.position };
        self.draft.body.blocks[self.block].instructions.push(instruction);
        results
    }

    pub fn emit(&mut self, op: Op, ty: Type) -> ValueId {
        self.push(op, &[ty], None)[0]
    }

    /// Adds an instruction without a result.
    pub fn effect(&mut self, op: Op) -> Scalars {
        self.push(op, &[], None)
    }

    pub fn store(&mut self, address: ValueId, value: ValueId) -> Scalars {
        self.effect(Op::Store { address, value })
    }

    pub fn load(&mut self, address: ValueId, ty: Type) -> ValueId {
        self.emit(Op::Load { address, volatile: false }, ty)
    }

    pub fn arithmetic(&mut self, op: IntOp, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::Int(op, a, b), self.ty(a))
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::IntCompare(predicate, a, b), Type::BOOL)
    }

    /// Compares floats by one of LLVM's predicates.
    pub fn compare_floats(&mut self, predicate: &str, a: ValueId, b: ValueId) -> Option<ValueId> {
        Some(self.emit(Op::FloatCompare(relations(predicate)?, a, b), Type::BOOL))
    }

    pub fn is_negative(&mut self, value: ValueId) -> ValueId {
        let zero = self.constant(zero(self.ty(value)));
        self.compare(IntPredicate::Less(Signedness::Signed), value, zero)
    }

    pub fn absolute(&mut self, value: ValueId) -> ValueId {
        let zero = self.constant(zero(self.ty(value)));
        let negated = self.arithmetic(IntOp::Sub, zero, value);
        let negative = self.is_negative(value);
        self.select(negative, negated, value)
    }

    pub fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        self.emit(Op::Select(condition, then, otherwise), self.ty(then))
    }

    pub fn offset(&mut self, base: ValueId, bytes: i64) -> ValueId {
        match bytes {
            0 => base,
            _ => self
                .emit(Op::Offset { base, index: None, scale: 0, constant: bytes }, Type::Pointer),
        }
    }

    /// An integer at another width.
    pub fn resize(&mut self, value: ValueId, width: u8, signedness: Signedness) -> Option<ValueId> {
        let cast = match self.width(value)?.cmp(&width) {
            std::cmp::Ordering::Less => Cast::Extend(signedness),
            std::cmp::Ordering::Equal => return Some(value),
            std::cmp::Ordering::Greater => Cast::Truncate,
        };
        Some(self.emit(Op::Cast(cast, value), Type::Int(width)))
    }

    pub fn new_block(&mut self) -> BlockId {
        self.draft.body.blocks.push(Block {
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: Terminator::Stop(Stop::Exit),
            position: None,
        })
    }

    pub fn add_parameters(&mut self, block: BlockId, types: &[Type]) -> Scalars {
        let values: Scalars = types.iter().map(|&ty| self.draft.value(ty)).collect();
        self.draft.body.blocks[block].parameters.extend(&values);
        values
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.draft.body.blocks[self.block];
        (block.terminator, block.position) = (terminator, self.position);
    }

    /// Ends the block with a branch to two new ones, which it returns: `then` first.
    pub fn fork(&mut self, condition: ValueId) -> (BlockId, BlockId) {
        let (then, otherwise) = (self.new_block(), self.new_block());
        self.terminate(Terminator::Branch {
            condition,
            then: edge(then),
            otherwise: edge(otherwise),
        });
        (then, otherwise)
    }

    /// Ends the run. What is added afterwards cannot be reached.
    pub fn stop(&mut self, reason: Stop) -> Scalars {
        self.terminate(Terminator::Stop(reason));
        self.block = self.new_block();
        smallvec![]
    }
}
