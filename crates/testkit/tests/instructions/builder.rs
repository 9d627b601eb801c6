//! Builds a function directly in the program representation.

use floatproof_float::Format;
use floatproof_program::{
    Block, BlockId, Body, Cast, Constant, Definition, Edge, FileId, Function, FunctionId, Global,
    GlobalRole, Id, Instruction, IntOp, IntPredicate, Op, Position, Probe, ProbeId, ProbeRole,
    Program, Signedness, SiteId, Slot, Stop, Terminator, Type, UnitId, Value, ValueId,
};

pub const POSITION: Position = Position { file: FileId(0), line: 1, column: 1 };

/// The integer type that holds the bits of a number.
pub fn bits_type(ty: Type) -> Type {
    match ty {
        Type::Float(Format::X87) => Type::Int(80),
        Type::Float(format) => Type::Int(format.width() as u8),
        _ => ty,
    }
}

pub fn edge(target: BlockId, arguments: &[ValueId]) -> Edge {
    Edge { target, arguments: arguments.to_vec() }
}

pub struct Builder<'p> {
    pub program: &'p mut Program,
    /// The block that instructions are added to.
    pub block: BlockId,
    /// The site of the instruction under test, if it is checked.
    pub site: Option<SiteId>,
    body: Body,
    probes: Vec<ProbeId>,
}

impl Builder<'_> {
    /// Adds a function. `build` gets its parameters, and ends each block.
    pub fn function(
        program: &mut Program,
        parameters: &[Type],
        results: &[Type],
        build: impl FnOnce(&mut Builder<'_>, &[ValueId]),
    ) -> FunctionId {
        let (block, body) = (Body::ENTRY, Body::default());
        let mut builder = Builder { program, block, site: None, body, probes: Vec::new() };
        let (_, values) = builder.new_block(parameters);
        build(&mut builder, &values);
        let Builder { program, mut body, probes, .. } = builder;
        body.order_blocks();
        let name = format!("f{}", program.functions.len());
        let id = program.functions.push(Function {
            symbol: name.clone(),
            name,
            definition: Definition::Source,
            unit: UnitId(0),
            aliasing: Default::default(),
            external: false,
            position: None,
            parameters: parameters.to_vec(),
            results: results.to_vec(),
            source_parameters: Vec::new(),
            source_result: None,
            body,
        });
        probes.into_iter().for_each(|probe| program.probes[probe].function = id);
        id
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.body.values[value].ty
    }

    fn variable(&mut self, ty: Type) -> ValueId {
        self.body.values.push(Value { ty, constant: None, name: None })
    }

    pub fn constant(&mut self, constant: Constant) -> ValueId {
        self.body.values.push(Value { ty: constant.ty(), constant: Some(constant), name: None })
    }

    pub fn int(&mut self, ty: Type, bits: u128) -> ValueId {
        let Type::Int(width) = ty else { panic!("{ty:?} is no integer type") };
        self.constant(Constant::Int { width, bits })
    }

    /// A block and its parameters.
    pub fn new_block(&mut self, types: &[Type]) -> (BlockId, Vec<ValueId>) {
        let values: Vec<_> = types.iter().map(|&ty| self.variable(ty)).collect();
        let (parameters, terminator) = (values.clone(), Terminator::Stop(Stop::Exit));
        let block = Block { parameters, instructions: Vec::new(), terminator, position: None };
        (self.body.blocks.push(block), values)
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.body.blocks[self.block].terminator = terminator;
    }

    pub fn push(&mut self, op: Op, types: &[Type], site: Option<SiteId>) -> Vec<ValueId> {
        let values: Vec<_> = types.iter().map(|&ty| self.variable(ty)).collect();
        let results = values.iter().copied().collect();
        let instruction = Instruction { op, results, site, position: Some(POSITION) };
        self.body.blocks[self.block].instructions.push(instruction);
        values
    }

    pub fn emit(&mut self, op: Op, ty: Type) -> ValueId {
        self.push(op, &[ty], None)[0]
    }

    pub fn effect(&mut self, op: Op) {
        self.push(op, &[], None);
    }

    pub fn probe(&mut self, truth: Option<ValueId>) -> ProbeId {
        let decision = ProbeId::new(self.program.probes.len());
        let role = match truth {
            Some(_) => ProbeRole::Condition { decision, next: [None; 2] },
            None => ProbeRole::Statement,
        };
        let probe = Probe { function: FunctionId(0), start: POSITION, end: POSITION, role };
        let id = self.program.probes.push(probe);
        self.probes.push(id);
        self.effect(Op::Probe(id, truth));
        id
    }

    /// Ends the runs in which `condition` is false.
    pub fn stop_unless(&mut self, condition: ValueId, stop: Stop) {
        let (next, stopped) = (self.new_block(&[]).0, self.new_block(&[]).0);
        let (then, otherwise) = (edge(next, &[]), edge(stopped, &[]));
        self.end(Terminator::Branch { condition, then, otherwise });
        self.block = stopped;
        self.end(Terminator::Stop(stop));
        self.block = next;
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::IntCompare(predicate, a, b), Type::BOOL)
    }

    /// The same bits as another type.
    pub fn reinterpret(&mut self, value: ValueId, ty: Type) -> ValueId {
        if self.ty(value) == ty { value } else { self.emit(Op::Cast(Cast::Reinterpret, value), ty) }
    }

    /// A narrow integer, read as unsigned, in 64 bits.
    pub fn widen(&mut self, value: ValueId) -> ValueId {
        self.emit(Op::Cast(Cast::Extend(Signedness::Unsigned), value), Type::Int(64))
    }

    pub fn local(&mut self, size: u64) -> ValueId {
        let slot = self.body.slots.push(Slot { name: "local".into(), size, source_type: None });
        self.emit(Op::SlotAddress(slot), Type::Pointer)
    }

    /// The address of a new global of 32 bytes that starts as 1, 2, 3 and so on.
    pub fn global(&mut self, constant: bool) -> ValueId {
        let name = format!("g{}", self.program.globals.len());
        let bytes = (0..32).map(|at| (at, Constant::Int { width: 8, bits: u128::from(at) + 1 }));
        let id = self.program.globals.push(Global {
            symbol: name.clone(),
            name,
            unit: None,
            role: if constant { GlobalRole::Constant } else { GlobalRole::Evolving },
            size: Some(32),
            external: false,
            constant,
            initial: Some(bytes.collect()),
            source_type: None,
            position: None,
        });
        self.constant(Constant::Global(id, 0))
    }

    /// The address so many bytes after `base`; the number is narrow and unsigned.
    pub fn after(&mut self, base: ValueId, bytes: ValueId) -> ValueId {
        let index = Some(self.widen(bytes));
        self.emit(Op::Offset { base, index, scale: 1, constant: 0 }, Type::Pointer)
    }

    pub fn load(&mut self, address: ValueId, ty: Type) -> ValueId {
        self.emit(Op::Load { address, volatile: false }, ty)
    }

    /// The address of a new local that holds `value`.
    pub fn spill(&mut self, value: ValueId) -> ValueId {
        let address = self.local(16);
        self.effect(Op::Store { address, value });
        address
    }

    /// The bytes from `base` to `pointer`.
    pub fn distance(&mut self, base: ValueId, pointer: ValueId) -> ValueId {
        let ty = self.address_type();
        let [from, to] = [base, pointer].map(|it| self.emit(Op::Cast(Cast::PointerToInt, it), ty));
        self.emit(Op::Int(IntOp::Sub, to, from), ty)
    }

    pub fn address_type(&self) -> Type {
        Type::Int(8 * self.program.target.pointer_bytes)
    }
}
