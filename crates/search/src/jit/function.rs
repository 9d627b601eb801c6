//! Translates a function's control flow, calls and memory accesses.

use std::sync::atomic::AtomicUsize;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{
    self, AbiParam, BlockArg, InstBuilder, MemFlagsData, SigRef, Signature, Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use floatproof_float::Format;
use floatproof_program::{
    Block, BlockId, Body, Callee, Edge, FunctionId, Id, IdVec, Instruction, Op, Program, Rules,
    Terminator, Type, ValueId,
};

use super::values::Values;
use crate::address::{LOCAL_STRIDE, constant_bits};
use crate::context::{ANSWER, FUEL, Layout, OBJECT_WORDS, STACK_LIMIT, slot_word};
use crate::point::{PointId, Subject};
use crate::points::{Points, is_compiled};
use crate::request::Request;

/// What a call of the math library costs, in steps of one instruction.
const MATH_FUEL: usize = 30;
/// Accesses never trap, since all are checked, and need not be aligned.
pub(super) const CHECKED: MemFlagsData = MemFlagsData::new().with_notrap();

/// The register type of a value. Integers are zero-extended, and other floats than binary32 and
/// binary64 are the bits that they have in memory.
pub(super) fn register(ty: Type) -> ir::Type {
    match ty {
        Type::Float(Format::BINARY32) => types::F32,
        Type::Float(Format::BINARY64) => types::F64,
        _ if ty.bytes(8) > 8 => types::I128,
        _ => types::I64,
    }
}

/// What it costs to run a block, without its callees.
pub fn fuel_of(block: &Block) -> usize {
    let costs = block.instructions.iter().map(|step| match step.op {
        Op::Math(function, _) if function.can_raise() => MATH_FUEL,
        _ => 1,
    });
    costs.sum::<usize>() + block.terminator.edges().len()
}

/// The type of a function that takes so many words and returns nothing.
pub(super) fn signature(convention: CallConv, words: usize) -> Signature {
    Signature { params: vec![AbiParam::new(types::I64); words], ..Signature::new(convention) }
}

/// What a function's code refers to outside itself.
pub(super) struct Linkage<'a> {
    pub program: &'a Program,
    pub rules: &'a Rules,
    pub points: &'a Points<'a>,
    pub layout: Layout,
    /// The host's calling convention.
    pub convention: CallConv,
    /// The address of each function.
    pub addresses: &'a IdVec<FunctionId, AtomicUsize>,
    /// The addresses of the handler of requests, and of its trampoline.
    pub handler: usize,
    pub trampoline: usize,
}

pub(super) struct Translator<'a, 'b> {
    pub linkage: &'a Linkage<'a>,
    pub body: &'a Body,
    pub builder: &'a mut FunctionBuilder<'b>,
    pub context: Value,
    function: FunctionId,
    values: Values,
    blocks: IdVec<BlockId, ir::Block>,
    /// The address of the first local.
    locals: Option<Value>,
    /// The block that ends a run which is out of fuel or of stack.
    exhausted: ir::Block,
    call_signature: SigRef,
    handler_signature: SigRef,
    trampoline_signature: SigRef,
}

pub(super) fn translate(
    linkage: &Linkage<'_>,
    function: FunctionId,
    body: &Body,
    builder: &mut FunctionBuilder<'_>,
) {
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let native = linkage.convention;
    let mut translator = Translator {
        linkage,
        body,
        context: builder.block_params(start)[0],
        function,
        values: Values::new(body),
        blocks: body.blocks.map(|_| builder.create_block()),
        locals: None,
        exhausted: builder.create_block(),
        call_signature: builder.import_signature(signature(native, 1)),
        handler_signature: builder.import_signature(signature(native, 3)),
        trampoline_signature: builder.import_signature(signature(CallConv::PreserveAll, 3)),
        builder,
    };
    translator.prologue();
    // Every cycle and every recursion passes a check of the fuel.
    let loops = body.loops();
    for block in body.reverse_postorder() {
        translator.block(block, block == Body::ENTRY || loops.contains_key(&block));
    }
    translator.builder.switch_to_block(translator.exhausted);
    translator.builder.set_cold_block(translator.exhausted);
    translator.request(Request::Exhaust, None);
    translator.builder.ins().return_(&[]);
}

impl Translator<'_, '_> {
    fn prologue(&mut self) {
        for (id, block) in self.body.blocks.enumerated() {
            for &parameter in &block.parameters {
                let ty = register(self.ty(parameter));
                self.builder.append_block_param(self.blocks[id], ty);
            }
        }
        let stack = self.builder.ins().get_stack_pointer(types::I64);
        let limit = self.context_word(STACK_LIMIT);
        let too_deep = self.builder.ins().icmp(IntCC::UnsignedLessThan, stack, limit);
        self.leave_if(too_deep);
        let parameters = self.body.blocks[Body::ENTRY].parameters.iter().enumerate();
        let arguments: Vec<BlockArg> =
            parameters.map(|(slot, &id)| self.slot(slot, self.ty(id)).into()).collect();
        if !self.body.slots.is_empty() {
            self.request(Request::Enter(self.function), None);
            self.locals = Some(self.context_word(ANSWER));
        }
        self.builder.ins().jump(self.blocks[Body::ENTRY], &arguments);
    }

    fn leave_if(&mut self, condition: Value) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, self.exhausted, &[], next, &[]);
        self.builder.switch_to_block(next);
    }

    fn block(&mut self, id: BlockId, checks_fuel: bool) {
        let (linkage, block) = (self.linkage, &self.body.blocks[id]);
        self.builder.switch_to_block(self.blocks[id]);
        for (index, &parameter) in block.parameters.iter().enumerate() {
            let value = self.builder.block_params(self.blocks[id])[index];
            self.values.define(self.builder, parameter, value);
        }
        let cost = fuel_of(block);
        // Charging fuel for a tiny block would cost more than the block.
        if checks_fuel || cost > 2 {
            let fuel = self.context_word(FUEL);
            let fuel = self.builder.ins().iadd_imm_s(fuel, -(cost as i64 + 1));
            self.builder.ins().store(CHECKED, fuel, self.context, 8 * FUEL as i32);
            if checks_fuel {
                let empty = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
                self.leave_if(empty);
            }
        }
        let mut points = linkage.points.of_block(self.function, id).peekable();
        for step in &block.instructions {
            let point = points.next_if(|&point| {
                matches!(linkage.points.all[point].subject, Subject::Instruction(it) if std::ptr::eq(it, step))
            });
            match point {
                Some(point) if !is_compiled(linkage.program, linkage.rules, self.body, step) => {
                    self.delegate(step, point);
                }
                _ => self.instruction(step, point),
            }
        }
        self.terminator(&block.terminator, points);
    }

    fn instruction(&mut self, step: &Instruction, point: Option<PointId>) {
        let result = match step.op {
            Op::Call(Callee::Direct(callee), ref arguments) => {
                self.fill_slots(arguments);
                let row = self.number(self.linkage.addresses[callee].as_ptr() as u64);
                let address = self.builder.ins().load(types::I64, CHECKED, row, 0);
                self.builder.ins().call_indirect(self.call_signature, address, &[self.context]);
                return self.take_results(step);
            }
            Op::Store { address, value } => {
                let (ty, mut value) = (self.ty(value), self.value(value));
                let address = self.access(address, ty, true);
                if memory_type(ty) != register(ty) {
                    value = self.builder.ins().ireduce(memory_type(ty), value);
                }
                self.builder.ins().store(CHECKED, value, address, 0);
                return;
            }
            Op::Probe(_, truth) => {
                let truth = match truth {
                    Some(truth) => self.value(truth),
                    None => self.number(1),
                };
                return point
                    .into_iter()
                    .for_each(|point| self.instrument(point, &[], truth, None));
            }
            Op::Load { address, .. } => {
                let ty = self.ty(step.results[0]);
                let address = self.access(address, ty, false);
                let mut value = self.builder.ins().load(memory_type(ty), CHECKED, address, 0);
                if memory_type(ty) != register(ty) {
                    value = self.builder.ins().uextend(types::I64, value);
                }
                if matches!(ty, Type::Int(width) if width % 8 != 0) {
                    self.wrap(value, ty)
                } else {
                    value
                }
            }
            Op::SlotAddress(slot) => {
                let locals = self.locals.expect("a function with locals has asked for them");
                self.builder.ins().iadd_imm_s(locals, (LOCAL_STRIDE * slot.index() as u64) as i64)
            }
            _ => self.arithmetic(step, point),
        };
        self.values.define(self.builder, step.results[0], result);
    }

    /// Has Rust do an instruction. For a call it may answer with code to run.
    fn delegate(&mut self, step: &Instruction, point: PointId) {
        self.fill_slots(&step.op.operands());
        self.request(Request::Execute(point), None);
        if let Op::Call(Callee::Indirect { .. }, _) = step.op {
            let (call, next) = (self.builder.create_block(), self.builder.create_block());
            let address = self.context_word(ANSWER);
            self.builder.ins().brif(address, call, &[], next, &[]);
            self.builder.switch_to_block(call);
            self.builder.ins().call_indirect(self.call_signature, address, &[self.context]);
            self.builder.ins().jump(next, &[]);
            self.builder.switch_to_block(next);
        }
        self.take_results(step);
    }

    /// The host address for an access. A pointer is an object's row above 32 bits of offset.
    ///
    /// Whatever its bits are, the access stays in a buffer of the run: the row is masked to the
    /// table, and bytes beyond the row's limit are Rust's to find, which answers with scratch
    /// memory if there are none.
    fn access(&mut self, pointer: ValueId, ty: Type, writes: bool) -> Value {
        let (layout, length) = (self.linkage.layout, ty.bytes(8));
        let pointer = self.value(pointer);
        let row_shift = (8 * OBJECT_WORDS).ilog2();
        let row = self.builder.ins().ushr_imm_u(pointer, i64::from(32 - row_shift));
        let row = self.builder.ins().band_imm_u(row, (layout.object_count as i64 - 1) << row_shift);
        let row = self.builder.ins().iadd(self.context, row);
        let offset = self.builder.ins().ireduce(types::I32, pointer);
        let offset = self.builder.ins().uextend(types::I64, offset);
        let column = |index: usize| 8 * (layout.objects + index) as i32;
        let data = self.builder.ins().load(types::I64, CHECKED, row, column(0));
        let direct = self.builder.ins().iadd(data, offset);
        let limit =
            self.builder.ins().load(types::I64, CHECKED, row, column(1 + usize::from(writes)));
        let end = self.builder.ins().iadd_imm_s(offset, length as i64);
        let inside = self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        let (ask, next) = (self.builder.create_block(), self.builder.create_block());
        let address = self.builder.append_block_param(next, types::I64);
        self.builder.ins().brif(inside, next, &[direct.into()], ask, &[]);
        self.builder.switch_to_block(ask);
        self.builder.set_cold_block(ask);
        self.rare_request(
            if writes { Request::Write(ty) } else { Request::Read(ty) },
            Some(pointer),
        );
        let answer = self.context_word(ANSWER);
        self.builder.ins().jump(next, &[answer.into()]);
        self.builder.switch_to_block(next);
        address
    }

    fn terminator(&mut self, terminator: &Terminator, mut points: impl Iterator<Item = PointId>) {
        match terminator {
            Terminator::Jump(edge) => self.jump(edge),
            Terminator::Branch { condition, then, otherwise } => {
                let truth = self.value(*condition);
                points.for_each(|point| self.instrument(point, &[], truth, None));
                let (yes, no) = (self.arguments(then), self.arguments(otherwise));
                let (then, otherwise) = (self.blocks[then.target], self.blocks[otherwise.target]);
                self.builder.ins().brif(truth, then, &yes, otherwise, &no);
            }
            Terminator::Switch { value, cases, default } => {
                let (ty, value) = (self.ty(*value), self.value(*value));
                for ((case, edge), point) in cases.iter().zip(points) {
                    let case = self.constant(ty, *case);
                    let equal = self.builder.ins().icmp(IntCC::Equal, value, case);
                    let truth = self.builder.ins().uextend(types::I64, equal);
                    self.instrument(point, &[value, case], truth, None);
                    let (arguments, next) = (self.arguments(edge), self.builder.create_block());
                    self.builder.ins().brif(truth, self.blocks[edge.target], &arguments, next, &[]);
                    self.builder.switch_to_block(next);
                }
                self.jump(default);
            }
            Terminator::Return(results) => {
                if self.locals.is_some() {
                    self.request(Request::Leave, self.locals);
                }
                self.fill_slots(results);
                self.builder.ins().return_(&[]);
            }
            &Terminator::Stop(stop) => {
                let request = points.next().map_or(Request::from(stop), Request::Execute);
                self.request(request, None);
                self.builder.ins().return_(&[]);
            }
        }
    }

    fn jump(&mut self, edge: &Edge) {
        let arguments = self.arguments(edge);
        self.builder.ins().jump(self.blocks[edge.target], &arguments);
    }

    fn arguments(&mut self, edge: &Edge) -> Vec<BlockArg> {
        edge.arguments.iter().map(|&id| self.value(id).into()).collect()
    }

    pub fn ty(&self, id: ValueId) -> Type {
        self.body.values[id].ty
    }

    pub fn value(&mut self, id: ValueId) -> Value {
        match self.body.values[id].constant {
            Some(constant) => {
                self.constant(constant.ty(), constant_bits(self.linkage.program, constant))
            }
            None => self.values.get(self.builder, id),
        }
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        match register(ty) {
            types::F32 => self.builder.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.builder.ins().f64const(Ieee64::with_bits(bits as u64)),
            types::I64 => self.number(bits as u64),
            _ => {
                let (low, high) = (self.number(bits as u64), self.number((bits >> 64) as u64));
                self.builder.ins().iconcat(low, high)
            }
        }
    }

    pub fn number(&mut self, bits: u64) -> Value {
        self.builder.ins().iconst(types::I64, bits as i64)
    }

    pub fn context_word(&mut self, word: usize) -> Value {
        self.builder.ins().load(types::I64, CHECKED, self.context, 8 * word as i32)
    }

    fn slot(&mut self, slot: usize, ty: Type) -> Value {
        self.builder.ins().load(register(ty), CHECKED, self.context, 8 * slot_word(slot) as i32)
    }

    pub fn set_slot(&mut self, slot: usize, value: Value) {
        self.builder.ins().store(CHECKED, value, self.context, 8 * slot_word(slot) as i32);
    }

    fn fill_slots(&mut self, values: &[ValueId]) {
        for (slot, &id) in values.iter().enumerate() {
            let value = self.value(id);
            self.set_slot(slot, value);
        }
    }

    fn take_results(&mut self, step: &Instruction) {
        for (slot, &id) in step.results.iter().enumerate() {
            let value = self.slot(slot, self.ty(id));
            self.values.define(self.builder, id, value);
        }
    }

    fn request(&mut self, request: Request, argument: Option<Value>) {
        self.call_handler(self.handler_signature, self.linkage.handler, request, argument);
    }

    /// A request through the trampoline. It is slower, but the code around it spills no registers.
    pub fn rare_request(&mut self, request: Request, argument: Option<Value>) {
        self.call_handler(self.trampoline_signature, self.linkage.trampoline, request, argument);
    }

    fn call_handler(
        &mut self,
        signature: SigRef,
        address: usize,
        request: Request,
        argument: Option<Value>,
    ) {
        let (address, request) = (self.number(address as u64), self.number(request.encode()));
        let arguments = [self.context, request, argument.unwrap_or(request)];
        self.builder.ins().call_indirect(signature, address, &arguments);
    }
}

fn memory_type(ty: Type) -> ir::Type {
    match (ty, ty.bytes(8)) {
        (Type::Int(_), 1) => types::I8,
        (Type::Int(_), 2) => types::I16,
        (Type::Int(_), 4) => types::I32,
        _ => register(ty),
    }
}
