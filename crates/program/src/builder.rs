//! Appending instructions and blocks to a body.

use floatproof_float::{Float, Format};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::{
    Block, BlockId, Body, Cast, Constant, Draft, Edge, FloatRelations, Instruction, IntOp,
    IntPredicate, Kinds, NondetReason, Op, Operation, Position, Signedness, SiteId, Stop,
    Terminator, Type, ValueId,
};

/// The scalars of one value of the source.
pub type Scalars = SmallVec<[ValueId; 2]>;

/// A body, and the place in it where code is added.
pub struct Builder {
    /// The body.
    pub draft: Draft,
    /// The block that instructions are appended to.
    pub block: BlockId,
    /// The position that they get.
    pub position: Option<Position>,
    /// The results of operations on literals alone.
    literals: FxHashSet<ValueId>,
}

/// What the writer of an operation knows of its site.
#[derive(Clone, Copy, Debug)]
pub struct NewSite {
    /// [`crate::Site::position`], if it is known.
    pub position: Option<Position>,
    /// [`crate::Site::operation`].
    pub operation: Operation,
    /// [`crate::Site::ty`].
    pub ty: Type,
    /// [`crate::Site::kinds`].
    pub kinds: Kinds,
    /// [`crate::Site::ends_run`].
    pub ends_run: bool,
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder = Self::resume(Draft::default());
        builder.new_block();
        builder
    }
}

impl Builder {
    fn resume(draft: Draft) -> Self {
        Self { draft, block: Body::ENTRY, position: None, literals: FxHashSet::default() }
    }

    /// Takes up a finished body again.
    pub fn reopen(body: Body) -> Self {
        Self::resume(Draft::reopen(body))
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

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: BlockId, arguments: &[ValueId]) {
        self.terminate(Terminator::Jump(Edge { target, arguments: arguments.to_vec() }));
    }

    /// The type of a value.
    pub fn ty(&self, value: ValueId) -> Type {
        self.draft.body.values[value].ty
    }

    /// The number of bits of an integer.
    pub fn width(&self, value: ValueId) -> Option<u8> {
        if let Type::Int(width) = self.ty(value) { Some(width) } else { None }
    }

    /// The format of a float.
    pub fn format(&self, value: ValueId) -> Option<Format> {
        if let Type::Float(format) = self.ty(value) { Some(format) } else { None }
    }

    /// A zero of each type.
    pub fn zeros(&mut self, types: &[Type]) -> Scalars {
        types.iter().map(|&ty| self.constant(Constant::zero(ty))).collect()
    }

    /// The value that holds a constant.
    pub fn constant(&mut self, constant: Constant) -> ValueId {
        self.draft.constant(constant)
    }

    /// An integer constant.
    pub fn int(&mut self, width: u8, value: i128) -> ValueId {
        self.constant(Constant::int(width, value))
    }

    /// A floating-point constant.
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

    /// Adds an instruction with one result and no site.
    pub fn emit(&mut self, op: Op, ty: Type) -> ValueId {
        self.push(op, &[ty], None)[0]
    }

    /// The usual site of an operation at the current position.
    pub fn new_site(&self, operation: Operation, ty: Type) -> NewSite {
        NewSite { position: self.position, operation, ty, kinds: operation.kinds(), ends_run: true }
    }

    /// Adds an operation on numbers. If it can raise anything, `add_site` gives it its site.
    pub fn compute(
        &mut self,
        op: Op,
        ty: Type,
        add_site: impl FnOnce(NewSite) -> SiteId,
    ) -> ValueId {
        let operands = op.operands();
        let literal = operands.iter().all(|value| {
            self.draft.body.values[*value].constant.is_some() || self.literals.contains(value)
        });
        let operation = operands.first().and_then(|&first| Operation::of(&op, self.ty(first), ty));
        let site =
            operation.map(|it| add_site(NewSite { ends_run: !literal, ..self.new_site(it, ty) }));
        let result = self.push(op, &[ty], site)[0];
        self.literals.extend(literal.then_some(result));
        result
    }

    /// Adds an instruction without a result.
    pub fn effect(&mut self, op: Op) -> Scalars {
        self.push(op, &[], None)
    }

    /// Adds a store.
    pub fn store(&mut self, address: ValueId, value: ValueId) -> Scalars {
        self.effect(Op::Store { address, value })
    }

    /// Adds a plain load.
    pub fn load(&mut self, address: ValueId, ty: Type) -> ValueId {
        self.emit(Op::Load { address, volatile: false }, ty)
    }

    /// Adds integer arithmetic without a site.
    pub fn arithmetic(&mut self, op: IntOp, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::Int(op, a, b), self.ty(a))
    }

    /// Compares two integers or two pointers.
    pub fn compare(&mut self, predicate: IntPredicate, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::IntCompare(predicate, a, b), Type::BOOL)
    }

    /// Whether two floats stand in one of these relations.
    pub fn compare_floats(&mut self, relations: FloatRelations, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::FloatCompare(relations, a, b), Type::BOOL)
    }

    /// Whether an integer is below zero.
    pub fn is_negative(&mut self, value: ValueId) -> ValueId {
        let zero = self.constant(Constant::zero(self.ty(value)));
        self.compare(IntPredicate::Less(Signedness::Signed), value, zero)
    }

    /// The magnitude of an integer; that of the least one wraps.
    pub fn absolute(&mut self, value: ValueId) -> ValueId {
        let zero = self.constant(Constant::zero(self.ty(value)));
        let negated = self.arithmetic(IntOp::Sub, zero, value);
        let negative = self.is_negative(value);
        self.select(negative, negated, value)
    }

    /// Chooses between two values.
    pub fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        self.emit(Op::Select(condition, then, otherwise), self.ty(then))
    }

    /// The address some bytes further on.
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

    /// A new block, which ends the run until it gets another terminator.
    pub fn new_block(&mut self) -> BlockId {
        self.draft.body.blocks.push(Block {
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: Terminator::Stop(Stop::Exit),
            position: None,
        })
    }

    /// Gives a block more parameters.
    pub fn add_parameters(&mut self, block: BlockId, types: &[Type]) -> Scalars {
        let values: Scalars = types.iter().map(|&ty| self.draft.value(ty)).collect();
        self.draft.body.blocks[block].parameters.extend(&values);
        values
    }

    /// Ends the current block.
    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.draft.body.blocks[self.block];
        (block.terminator, block.position) = (terminator, self.position);
    }

    /// Ends the block with a branch to two new ones, which it returns: `then` first.
    pub fn fork(&mut self, condition: ValueId) -> (BlockId, BlockId) {
        let (then, otherwise) = (self.new_block(), self.new_block());
        self.terminate(Terminator::Branch {
            condition,
            then: Edge::to(then),
            otherwise: Edge::to(otherwise),
        });
        (then, otherwise)
    }

    /// Ends the block with a branch to two new ones, which it returns. Only proofs enter the first.
    pub fn fork_for_proofs(&mut self) -> (BlockId, BlockId) {
        let is_other = self.emit(Op::Nondet(NondetReason::OtherBuild), Type::BOOL);
        self.fork(is_other)
    }

    /// True in proofs, which take the summary of a model, and false in runs.
    pub fn is_summary(&mut self) -> ValueId {
        self.emit(Op::Nondet(NondetReason::Summary), Type::BOOL)
    }

    /// Rules out the runs in which a condition is false.
    pub fn assume(&mut self, condition: ValueId) {
        let (passed, broken) = self.fork(condition);
        self.draft.body.blocks[broken].terminator = Terminator::Stop(Stop::Assumption);
        self.block = passed;
    }

    /// Ends the run. What is added afterwards cannot be reached.
    pub fn stop(&mut self, reason: Stop) -> Scalars {
        self.terminate(Terminator::Stop(reason));
        self.block = self.new_block();
        smallvec![]
    }
}
