//! The state of a run, and its instructions other than calls.

use floatproof_float::MathFunction;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::memory::Memory;
use super::{
    Arithmetic, Base, Crash, Ending, Limits, NondetSource, NondetValue, Observer, Pointer, Raised,
    Recipient, Resource, Run, Scalar, StackFrame, Taint, Tainted, evaluate,
};
use crate::{
    BlockId, Body, Cast, Check, Constant, Datum, Edge, FunctionId, GlobalId, GlobalRole, Id, Input,
    Instruction, IntOp, Kind, Kinds, NondetReason, Op, Position, ProbeId, Program, Rules,
    Signedness, SiteId, Stop, Terminator, Type, ValueId,
};

/// What a nondeterministic value costs, so that the limit on steps bounds their record too.
const STEPS_PER_NONDET: u64 = 16;
/// How far a run on extreme input goes on after the exception whose bad value it follows. Such input
/// is of less interest, and more often keeps a loop from ending.
const FOLLOWING_STEPS_IF_EXTREME: u64 = 10_000;

/// A call in progress.
pub(super) struct Frame<'a> {
    pub function: FunctionId,
    pub body: &'a Body,
    pub block: BlockId,
    /// The index of the instruction after the one in progress.
    pub next: usize,
    /// Where its values start in [`Machine::values`].
    pub first_value: usize,
    /// The number of its first local; the others follow.
    pub first_local: u64,
}

impl Frame<'_> {
    fn position(&self) -> Option<Position> {
        let block = &self.body.blocks[self.block];
        let current = block.instructions.get(self.next.wrapping_sub(1));
        current.map_or(block.position, |instruction| instruction.position)
    }
}

pub(super) struct Machine<'a> {
    pub program: &'a Program,
    pub rules: &'a Rules,
    pub limits: Limits,
    pub input: &'a Input,
    pub observer: Option<&'a mut Observer<'a>>,
    pub arithmetic: Option<&'a mut dyn Arithmetic>,
    /// The check whose bad value is followed. While there is one, no exception ends the run.
    pub followed: Option<Check>,
    /// A check that ends the run even if its kind does not.
    pub last: Option<Check>,
    pub in_setup: bool,
    pub memory: Memory,
    pub frames: Vec<Frame<'a>>,
    pub values: Vec<Tainted>,
    /// For each stub, the index of the first record in the input that it has not passed.
    pub next_stub_record: FxHashMap<Option<FunctionId>, usize>,
    pub results: Vec<Vec<Scalar>>,
    pub spoiled_results: Vec<usize>,
    handed_out: Option<(Recipient, Scalar)>,
    /// What the path so far has depended on.
    pub path: Taint,
    steps: u64,
    seen: FxHashSet<Check>,
    raised: Vec<Raised>,
    probes: Vec<(ProbeId, bool)>,
    nondets: Vec<NondetValue>,
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        rules: &'a Rules,
        limits: Limits,
        input: &'a Input,
        mut memory: Memory,
    ) -> Self {
        (memory.pointer_bytes, memory.limit) = (program.target.pointer_bytes, limits.bytes);
        Self {
            program,
            rules,
            limits,
            input,
            observer: None,
            arithmetic: None,
            followed: None,
            last: None,
            in_setup: false,
            memory,
            frames: Vec::new(),
            values: Vec::new(),
            next_stub_record: FxHashMap::default(),
            results: Vec::new(),
            spoiled_results: Vec::new(),
            handed_out: None,
            path: Taint::NONE,
            steps: 0,
            seen: FxHashSet::default(),
            raised: Vec::new(),
            probes: Vec::new(),
            nondets: Vec::new(),
        }
    }

    pub fn into_run(self, ending: Ending) -> Run {
        let path = self.path.without(Taint::BAD);
        Run {
            taint: self.raised.iter().fold(path, |all, raised| all | raised.taint),
            raised: self.raised,
            probes: self.probes,
            results: self.results,
            nondets: self.nondets,
            ending,
            steps: self.steps,
            spoiled_results: self.spoiled_results,
            handed_out: self.handed_out,
            memory: self.memory,
        }
    }

    /// Runs until no call is in progress.
    pub fn run_frames(&mut self) -> Result<(), Ending> {
        while let Some(frame) = self.frames.last_mut() {
            let block = &frame.body.blocks[frame.block];
            let instruction = block.instructions.get(frame.next);
            frame.next += 1;
            self.spend(1)?;
            if let (Some(arithmetic), Some(frame)) = (&mut self.arithmetic, self.frames.last()) {
                let here = StackFrame { function: frame.function, position: frame.position() };
                arithmetic.visit(here, self.frames.len());
            }
            match instruction {
                Some(instruction) => self.execute(instruction)?,
                None => self.terminate(&block.terminator)?,
            }
        }
        Ok(())
    }

    pub fn spend(&mut self, steps: u64) -> Result<(), Ending> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.limits.steps {
            return Err(Ending::OverLimit(Resource::Steps));
        }
        Ok(())
    }

    pub fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("instructions run inside a call")
    }

    pub fn get(&self, id: ValueId) -> Tainted {
        let frame = self.frame();
        match frame.body.values[id].constant {
            Some(constant @ Constant::Undefined(_)) => (constant.into(), Taint::UNDEFINED),
            Some(constant) => (constant.into(), Taint::NONE),
            None => self.values[frame.first_value + id.index()],
        }
    }

    /// A value that decides where control goes or which memory is used.
    pub fn steer(&mut self, id: ValueId) -> Scalar {
        let (value, taint) = self.get(id);
        self.path |= taint;
        value
    }

    pub fn define(&mut self, id: ValueId, value: Tainted) {
        let &Frame { function, first_value, .. } = self.frame();
        self.values[first_value + id.index()] = value;
        if let Some(observer) = &mut self.observer {
            observer(function, id, value.0);
        }
    }

    fn terminate(&mut self, terminator: &Terminator) -> Result<(), Ending> {
        let edge = match terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { condition, then, otherwise } => {
                if self.steer(*condition).bits() != 0 { then } else { otherwise }
            }
            Terminator::Switch { value, cases, default } => {
                let bits = self.steer(*value).bits();
                cases.iter().find(|(case, _)| *case == bits).map_or(default, |(_, edge)| edge)
            }
            Terminator::Return(values) => return self.leave(values),
            Terminator::Stop(Stop::Exit | Stop::Unwind) => return Err(Ending::Exited),
            Terminator::Stop(Stop::Assumption) => return Err(Ending::BrokenAssumption),
            Terminator::Stop(Stop::Assertion(site)) => {
                self.raise(*site, Kind::Assert.into(), &[], None, Taint::NONE)?;
                return Err(Ending::Exited);
            }
        };
        self.follow(edge);
        Ok(())
    }

    fn follow(&mut self, edge: &Edge) {
        let arguments: SmallVec<[Tainted; 8]> =
            edge.arguments.iter().map(|&id| self.get(id)).collect();
        let body = self.frame().body;
        for (&parameter, value) in body.blocks[edge.target].parameters.iter().zip(arguments) {
            self.define(parameter, value);
        }
        if let Some(frame) = self.frames.last_mut() {
            (frame.block, frame.next) = (edge.target, 0);
        }
    }

    fn execute(&mut self, instruction: &Instruction) -> Result<(), Ending> {
        match instruction.op {
            Op::Store { address, value } => {
                let to = self.accessed(address)?;
                let value = self.get(value);
                self.arithmetic.iter_mut().for_each(|it| it.store(to, value.0));
                if to.base == Base::Null {
                    self.hand_out(Recipient::Device, value);
                }
                self.store(to, value)
            }
            Op::Copy { target, source, length } => self.copy(target, source, length),
            Op::Fill { target, byte, length } => {
                let (to, length) = (self.accessed(target)?, self.length(length)?);
                let (byte, taint) = self.get(byte);
                let bytes = std::iter::repeat((byte.bits() as u8, taint));
                if length == 0 { Ok(()) } else { self.memory.write(to, length, bytes) }
            }
            Op::Free(pointer) => match self.steer(pointer).pointer() {
                Pointer::NULL => Ok(()),
                Pointer { base: base @ (Base::Heap(_) | Base::Input(_)), offset: 0 }
                    if self.memory.remove(base) =>
                {
                    Ok(())
                }
                _ => Err(Ending::Crashed(Crash::BadFree)),
            },
            Op::Call(callee, ref arguments) => self.call(callee, arguments),
            Op::Havoc(ref havoc) => self.havoc(havoc, &instruction.results),
            Op::Probe(probe, truth) => {
                let truth = truth.is_none_or(|id| self.steer(id).bits() != 0);
                self.probes.push((probe, truth));
                Ok(())
            }
            Op::Breach => instruction.site.map_or(Ok(()), |site| {
                self.raise(site, Kind::Contract.into(), &[], None, Taint::NONE)
            }),
            Op::Unsupported(ref construct) => Err(Ending::Unsupported(construct.clone())),
            _ => instruction.results.iter().try_for_each(|&result| {
                let value = self.compute(instruction, self.frame().body.values[result].ty)?;
                self.define(result, value);
                Ok(())
            }),
        }
    }

    fn compute(&mut self, instruction: &Instruction, ty: Type) -> Result<Tainted, Ending> {
        let plain = |base| (Scalar::Pointer(Pointer::to(base)), Taint::NONE);
        Ok(match instruction.op {
            Op::Select(condition, then, otherwise) => {
                let (truth, chooser) = self.get(condition);
                let (value, taint) = self.get(if truth.bits() != 0 { then } else { otherwise });
                (value, taint | chooser.without(Taint::BAD))
            }
            Op::SlotAddress(slot) => {
                plain(Base::Local(self.frame().first_local + slot.index() as u64))
            }
            Op::Offset { base, index, scale, constant } => {
                let (base, taint) = self.get(base);
                let (steps, more) = index.map_or((false.into(), taint), |id| self.get(id));
                let bytes = (steps.extended(Signedness::Signed) as i64).wrapping_mul(scale);
                (Scalar::Pointer(base.pointer().plus(bytes).plus(constant)), taint | more)
            }
            Op::Load { address, volatile } => {
                let from = self.accessed(address)?;
                if volatile && !matches!(from.base, Base::Local(_)) && from != Pointer::NULL {
                    self.nondet(ty, NondetSource::Volatile(from))?
                } else {
                    self.memory.load(from, ty)?
                }
            }
            Op::Nondet(NondetReason::Summary | NondetReason::OtherBuild) => {
                (Scalar::zero(ty), Taint::NONE)
            }
            Op::Nondet(ref reason) => self.nondet(ty, NondetSource::Operation(reason.clone()))?,
            Op::Allocate { size, zeroed, .. } => {
                let size = u64::try_from(self.steer(size).bits()).unwrap_or(u64::MAX);
                if size > self.limits.bytes {
                    return Err(Ending::OverLimit(Resource::Bytes));
                }
                let base = Base::Heap(self.memory.fresh_numbers(1));
                self.memory.create(
                    base,
                    size,
                    if zeroed { Taint::NONE } else { Taint::UNDEFINED },
                )?;
                plain(base)
            }
            Op::Cast(Cast::IntToPointer, number) => {
                let (number, taint) = self.get(number);
                (Scalar::Pointer(self.memory.pointer(number.bits() as u64)), taint)
            }
            _ => self.calculate(instruction, ty)?,
        })
    }

    fn calculate(&mut self, instruction: &Instruction, ty: Type) -> Result<Tainted, Ending> {
        let op = &instruction.op;
        let mut operands = SmallVec::<[Scalar; 3]>::new();
        let mut taint = Taint::NONE;
        for id in op.operands() {
            let (value, more) = self.get(id);
            operands.push(value);
            taint |= more;
        }
        match (op, &mut *operands) {
            (Op::IntCompare(..), [Scalar::Pointer(a), Scalar::Pointer(b)]) if a.base == b.base => {
                // Biased, so that the address before an array is the lesser one.
                (a.offset, b.offset) = (a.offset ^ i64::MIN, b.offset ^ i64::MIN);
            }
            (_, pointers @ [Scalar::Pointer(_), ..]) => {
                for pointer in pointers {
                    *pointer = Scalar::int(64, self.address(pointer.pointer())?.into());
                }
            }
            // Their time grows with the order.
            (Op::Math(MathFunction::Jn | MathFunction::Yn, _), [order, _]) => {
                self.spend(order.extended(Signedness::Signed).unsigned_abs() as u64)?;
            }
            _ => {}
        }
        let outcome = match &mut self.arithmetic {
            Some(arithmetic) => {
                if arithmetic.is_full() {
                    let values = self.values.iter().map(|it| it.0);
                    let scalars = values.chain(self.results.iter().flatten().copied());
                    let bytes = scalars.flat_map(|it| it.bits().to_le_bytes()).collect();
                    arithmetic.collect(&mut self.memory.contents().chain([bytes]));
                }
                arithmetic.evaluate(op, &operands, ty)
            }
            None => evaluate(op, &operands, ty, self.rules),
        };
        let outcome = outcome.ok_or_else(|| unsupported(op))?;
        if !self.stays_bad(op, outcome.value) {
            taint = taint.without(Taint::BAD);
        }
        if let (Some(site), false) = (instruction.site, outcome.raised.is_empty()) {
            let result = (!outcome.arbitrary).then_some(outcome.value);
            self.raise(site, outcome.raised, &operands, result, taint)?;
            if self.followed.is_some_and(|it| it.site == site && outcome.raised.contains(it.kind)) {
                taint |= Taint::BAD;
            }
        }
        // Most processors trap here, so all that follows rests on the freedom to go on.
        if matches!(op, Op::Int(IntOp::Div(_) | IntOp::Rem(_), ..)) && !outcome.raised.is_empty() {
            self.path |= Taint::UNDEFINED;
        }
        if outcome.arbitrary {
            taint |= Taint::UNDEFINED;
        }
        Ok((outcome.value, taint))
    }

    /// Notes that a value leaves the program, if it is the first bad one to do so.
    pub fn hand_out(&mut self, recipient: Recipient, (value, taint): Tainted) {
        if taint.contains(Taint::BAD) {
            self.handed_out.get_or_insert((recipient, value));
        }
    }

    /// Whether a result that is computed from the bad value is still bad.
    fn stays_bad(&self, op: &Op, result: Scalar) -> bool {
        match (self.followed.map(|check| check.kind), result) {
            _ if matches!(op, Op::FloatCompare(..) | Op::IntCompare(..)) => false,
            (Some(Kind::Underflow | Kind::Subnormal), Scalar::Float(value)) => !value.is_normal(),
            (Some(Kind::Invalid | Kind::DivideByZero | Kind::Overflow), Scalar::Float(value)) => {
                !value.is_finite()
            }
            _ => true,
        }
    }

    fn raise(
        &mut self,
        site: SiteId,
        kinds: Kinds,
        operands: &[Scalar],
        result: Option<Scalar>,
        taint: Taint,
    ) -> Result<(), Ending> {
        let kinds = (kinds & self.rules.checked(self.program, site)).when(!self.in_setup);
        for check in kinds.iter().map(|kind| Check { site, kind }) {
            if self.seen.insert(check) {
                if self.followed == Some(check) {
                    let most = if self.input.is_ordinary() {
                        u64::MAX
                    } else {
                        FOLLOWING_STEPS_IF_EXTREME
                    };
                    let more = self.limits.following.min(most);
                    self.limits.steps = self.limits.steps.min(self.steps + more);
                }
                let stack = self.frames.iter();
                let stack =
                    stack.map(|it| StackFrame { function: it.function, position: it.position() });
                self.raised.push(Raised {
                    check,
                    operands: operands.to_vec(),
                    result,
                    call: self.results.len(),
                    steps: self.steps,
                    stack: stack.collect(),
                    taint: (taint | self.path).without(Taint::BAD),
                });
            }
        }
        let last =
            self.last.filter(|last| last.site == site).map_or(Kinds::NONE, |last| last.kind.into());
        match (kinds & (self.rules.fatal(self.program, site) | last)).iter().next() {
            Some(kind) if self.followed.is_none() => Err(Ending::Exception(Check { site, kind })),
            _ => Ok(()),
        }
    }

    fn nondet(&mut self, ty: Type, source: NondetSource) -> Result<Tainted, Ending> {
        let value = Datum::fitted(self.input.nondets.get(self.nondets.len()).copied(), ty);
        self.spend(STEPS_PER_NONDET)?;
        self.nondets.push(NondetValue { value, source });
        Ok((value.into(), Taint::NONDET))
    }

    fn copy(&mut self, target: ValueId, source: ValueId, length: ValueId) -> Result<(), Ending> {
        let (to, from, length) =
            (self.accessed(target)?, self.accessed(source)?, self.length(length)?);
        if length == 0 {
            return Ok(());
        }
        self.arithmetic.iter_mut().for_each(|it| it.copy(to, from, length));
        let bytes: Vec<_> = self.memory.read(from, length)?.collect();
        self.memory.write(to, length, bytes.into_iter())
    }

    /// A number of bytes to move, paid for in steps.
    fn length(&mut self, id: ValueId) -> Result<u64, Ending> {
        let length = self.steer(id).bits();
        if length > self.limits.bytes.into() {
            return Err(Ending::OverLimit(Resource::Bytes));
        }
        self.spend(length as u64 / 8)?;
        Ok(length as u64)
    }

    /// The address in a value, ready to be read or written.
    fn accessed(&mut self, id: ValueId) -> Result<Pointer, Ending> {
        let pointer = self.steer(id).pointer();
        self.prepare(pointer.base)?;
        Ok(pointer)
    }

    fn address(&mut self, pointer: Pointer) -> Result<u64, Ending> {
        self.reserve_address(pointer)?;
        self.memory.address(pointer)
    }

    pub fn store(&mut self, to: Pointer, value: Tainted) -> Result<(), Ending> {
        if let Scalar::Pointer(pointer) = value.0 {
            self.reserve_address(pointer)?;
        }
        self.memory.store(to, value)
    }

    /// A global may need its address before it has been created.
    fn reserve_address(&mut self, pointer: Pointer) -> Result<(), Ending> {
        match pointer.base {
            Base::Global(id) => self.memory.reserve(pointer.base, self.size_of(id)).map(drop),
            _ => Ok(()),
        }
    }

    fn size_of(&self, id: GlobalId) -> u64 {
        self.program.globals[id].room()
    }

    /// Whether the input decides what a global holds at the first call.
    pub fn takes_from_input(&self, id: GlobalId) -> bool {
        let global = &self.program.globals[id];
        global.role == GlobalRole::Input && (global.initial.is_none() || self.input.sets(id))
    }

    /// Creates a global when it is first used.
    pub fn prepare(&mut self, base: Base) -> Result<(), Ending> {
        let Base::Global(id) = base else { return Ok(()) };
        if self.memory.contains(base) {
            return Ok(());
        }
        let (global, start) = (&self.program.globals[id], Pointer::to(base));
        if !self.in_setup && self.takes_from_input(id) {
            self.memory.create(base, self.size_of(id), Taint::GLOBAL)?;
            for (_, cell) in self.input.globals.iter().filter(|(owner, _)| *owner == id) {
                self.store(start.plus(cell.offset as i64), (cell.value.into(), Taint::GLOBAL))?;
            }
        } else {
            let is_input = global.role == GlobalRole::Input && !self.in_setup;
            let taint = if is_input { Taint::GLOBAL } else { Taint::NONE };
            self.memory.create(base, self.size_of(id), taint)?;
            for &(offset, constant) in global.initial.iter().flatten() {
                self.store(start.plus(offset as i64), (constant.into(), taint))?;
            }
        }
        self.memory.seal(base, global.constant);
        Ok(())
    }
}

fn unsupported(op: &Op) -> Ending {
    Ending::Unsupported(match op {
        Op::Math(function, _) => format!("{function} in this format and rounding mode").into(),
        _ => "an operation on operands of these types".into(),
    })
}
