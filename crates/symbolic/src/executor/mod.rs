//! Runs a program on terms, one path at a time.
//!
//! An instruction that needs a condition which the path has not settled stops with
//! [`Event::Fork`] before it has changed anything. The driver assumes one side, and runs it again.

mod calls;
mod control;
mod encoding;
mod float;
mod havoc;
mod inputs;
mod integer;
mod math;
mod memory;
mod overlap;
mod pointer;

use floatproof_program::{
    Constant, FunctionId, IdVec, Instruction, Op, ProbeId, Program, Rules, SiteId, Type, ValueId,
};
use floatproof_range::{FloatSet, IntSet};
use floatproof_solver::{Assumptions, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use crate::explorer::Explorer;
use crate::raises::Raises;
use crate::region::{Cell, LazyRegion};
use crate::state::{Frame, State};
use crate::value::{Base, CellId, ObjectId, Pointer, RegionId, Value};

/// The steps that an instruction takes, besides those of propagation.
const INSTRUCTION_STEPS: u64 = 25;
/// With their ranges, this many terms take about 100 MB.
const MOST_TERMS: usize = 300_000;
/// The executor pauses after this many instructions, so that its driver can look at the clock.
const PAUSE_INTERVAL: u32 = 2_000;

/// Which runs the paths stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Every call of the entry after any earlier calls, and perhaps more.
    Proof,
    /// Runs from the start of the program, with the interpreter's choice wherever the semantics
    /// leave one. They prove nothing.
    Witness,
}

/// How far paths go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    /// The iterations of a loop in which the path may have a choice, and the depth of recursion.
    pub iterations: u32,
    /// The calls of entries. All but the last may be those of the [`Explorer::state_writers`].
    pub calls: usize,
}

/// Why the executor stopped.
#[derive(Debug)]
pub(crate) enum Event {
    /// It needs to know whether this holds.
    Fork(Term),
    /// It has passed a probe, with this truth.
    Probe(ProbeId, Term),
    /// It has computed the result of a site. The path goes on with [`Executor::survive`].
    Site(SiteId, Box<Raises>),
    /// It has called a stub that may have called back.
    Havoc,
    /// It can go on.
    Pause,
    /// No run goes on from here, or none that another path does not stand for.
    End,
    /// Runs go on from here, beyond the [`Bounds`].
    BeyondBounds,
    /// Runs go on from here in a way that is not modelled.
    Unmodelled,
}

/// The result of a step that may stop the executor.
pub(crate) type Step<T = ()> = Result<T, Event>;

pub(crate) struct Executor<'e> {
    pub explorer: &'e Explorer<'e>,
    pub program: &'e Program,
    pub rules: &'e Rules,
    pub entry: FunctionId,
    pub mode: Mode,
    pub bounds: Bounds,
    pub terms: Terms,
    /// Holds the conditions of [`Executor::state`].
    pub ranges: Assumptions,
    pub state: State<'e>,
    /// Whether some path may stand for runs that [`Mode::Witness`] would not include.
    pub over_approximates: bool,
    pub regions: IdVec<RegionId, LazyRegion>,
    /// Paths share the values of their inputs, and so the answers to their queries.
    pub cells: IdVec<CellId, Cell>,
    cell_at: FxHashMap<(RegionId, Term, Type), CellId>,
    first_regions: FxHashMap<ObjectId, RegionId>,
    /// For input that may hold what earlier calls left, the region that a proof reads in its place.
    remains_regions: FxHashMap<RegionId, RegionId>,
    /// The numeric address of each object whose address was taken as a number.
    addresses: FxHashMap<ObjectId, Term>,
    /// The pointers that numbers were made from.
    pointers: FxHashMap<Term, Pointer>,
    /// For an address of unknown origin, the number of the function that it is.
    callees: FxHashMap<Term, Term>,
    /// Whether the call with this index is one of this other entry.
    writer_calls: FxHashMap<(usize, FunctionId), Term>,
    steps: u64,
}

impl<'e> Executor<'e> {
    pub fn new(
        explorer: &'e Explorer<'e>,
        entry: FunctionId,
        mode: Mode,
        bounds: Bounds,
        ranges: Assumptions,
    ) -> Self {
        let (program, rules) = (explorer.statics.program, explorer.statics.rules);
        // What setup leaves is part of the invariant that a proof starts from.
        let set_up = if mode == Mode::Proof { rules.setup.len() } else { 0 };
        Self {
            explorer,
            program,
            rules,
            entry,
            mode,
            bounds,
            terms: Terms::new(),
            ranges,
            state: State { set_up, ..State::default() },
            over_approximates: false,
            regions: IdVec::new(),
            cells: IdVec::new(),
            cell_at: FxHashMap::default(),
            first_regions: FxHashMap::default(),
            remains_regions: FxHashMap::default(),
            addresses: FxHashMap::default(),
            pointers: FxHashMap::default(),
            callees: FxHashMap::default(),
            writer_calls: FxHashMap::default(),
            steps: 0,
        }
    }

    /// The steps taken since the last time that they were asked for.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.steps) + std::mem::take(&mut self.ranges.steps)
    }

    /// Whether it has used up its memory.
    pub fn is_full(&self) -> bool {
        self.terms.len() + self.regions.len() > MOST_TERMS
    }

    /// Switches to another path. False if propagation refutes its condition.
    pub fn resume(&mut self, state: State<'e>) -> bool {
        self.steps += state.size_in_bytes() as u64 / 32;
        self.state = state;
        let pairs = self.ranges.conditions().zip(&self.state.conditions);
        let shared = pairs.take_while(|(held, wanted)| held == *wanted).count();
        self.ranges.truncate(&self.terms, shared);
        self.state.conditions[shared..].iter().all(|&next| self.ranges.push(&self.terms, next))
    }

    pub fn run(&mut self) -> Event {
        for _ in 0..PAUSE_INTERVAL {
            self.steps += INSTRUCTION_STEPS;
            self.state.length += 1;
            let step = match self.state.frames.last() {
                _ if self.is_full() => Err(Event::Unmodelled),
                None => self.start_call(),
                Some(frame) => {
                    let block = &frame.body.blocks[frame.block];
                    match block.instructions.get(frame.next) {
                        Some(instruction) => self.execute(instruction),
                        None => self.terminate(&block.terminator),
                    }
                }
            };
            if let Err(event) = step {
                return event;
            }
        }
        Event::Pause
    }

    /// Adds to the path condition, unless it is known to hold.
    pub fn assume(&mut self, condition: Term) -> Step {
        if self.truth(condition) == Some(true) { Ok(()) } else { self.record(condition) }
    }

    /// Adds to the path condition.
    pub fn record(&mut self, condition: Term) -> Step {
        if !self.ranges.push(&self.terms, condition) {
            return Err(Event::End);
        }
        self.state.conditions.push(condition);
        Ok(())
    }

    /// Whether propagation leaves room for a condition on this path.
    pub fn allows(&mut self, condition: Term) -> bool {
        let allowed = self.ranges.push(&self.terms, condition);
        self.ranges.truncate(&self.terms, self.state.conditions.len());
        allowed
    }

    pub fn truth(&mut self, condition: Term) -> Option<bool> {
        self.ranges.truth(&self.terms, condition)
    }

    /// A condition, or its negation.
    pub fn literal(&mut self, condition: Term, truth: bool) -> Term {
        if truth { condition } else { self.terms.not(condition) }
    }

    fn decide(&mut self, condition: Term) -> Step<bool> {
        self.truth(condition).ok_or(Event::Fork(condition))
    }

    /// `condition`, or its truth value if propagation on this path decides it.
    fn simplified(&mut self, condition: Term) -> Term {
        self.truth(condition).map_or(condition, |truth| self.terms.boolean(truth))
    }

    fn float_range(&mut self, term: Term) -> FloatSet {
        self.ranges.floats(&self.terms, term)
    }

    fn int_range(&mut self, term: Term) -> IntSet {
        self.ranges.integers(&self.terms, term)
    }

    /// A value that the semantics leave unspecified.
    fn unspecified(&mut self, sort: Sort) -> Term {
        if self.mode == Mode::Witness {
            return self.terms.constant(floatproof_solver::Value::from_bits(sort, 0));
        }
        self.over_approximates = true;
        self.terms.variable("open", sort)
    }

    fn frame(&mut self) -> &mut Frame<'e> {
        self.state.frames.last_mut().expect("instructions run inside a call")
    }

    fn type_of(&mut self, id: ValueId) -> Type {
        self.frame().body.values[id].ty
    }

    fn get(&mut self, id: ValueId) -> Value {
        match self.frame().body.values[id].constant {
            Some(constant) => self.constant(constant),
            None => self.frame().get(id).expect("each use follows its definition"),
        }
    }

    fn constant(&mut self, constant: Constant) -> Value {
        match constant {
            Constant::Int { width: 1, bits } => Value::Int(self.terms.boolean(bits != 0)),
            Constant::Int { width, bits } => Value::Int(self.terms.bits(width.into(), bits)),
            Constant::Float(value) => Value::Float(self.float_constant(value)),
            Constant::Null => Value::Pointer(Pointer::NULL),
            Constant::Global(id, offset) => {
                let start = Pointer::to(Base::Object(ObjectId::Global(id)));
                Value::Pointer(Pointer { offset, ..start })
            }
            Constant::Function(id) => Value::Pointer(Pointer::to(Base::Function(id))),
            Constant::Undefined(ty) => self.undefined(ty),
        }
    }

    fn int(&mut self, id: ValueId) -> Step<Term> {
        if let Value::Int(term) = self.get(id) { Ok(term) } else { Err(Event::Unmodelled) }
    }

    fn float(&mut self, id: ValueId) -> Step<crate::value::FloatTerm> {
        if let Value::Float(float) = self.get(id) { Ok(float) } else { Err(Event::Unmodelled) }
    }

    fn pointer(&mut self, id: ValueId) -> Step<Pointer> {
        if let Value::Pointer(pointer) = self.get(id) {
            Ok(pointer)
        } else {
            Err(Event::Unmodelled)
        }
    }

    fn execute(&mut self, instruction: &'e Instruction) -> Step {
        let mut raises = Raises::wanted(match instruction.site {
            Some(site) if !self.in_setup() => self.rules.checked(self.program, site),
            _ => Default::default(),
        });
        match instruction.op {
            Op::Call(callee, ref arguments) => return self.call(callee, arguments),
            Op::Havoc(ref havoc) => return self.execute_havoc(havoc, &instruction.results),
            Op::Unsupported(_) => return Err(Event::Unmodelled),
            Op::Probe(probe, truth) if !self.in_setup() => {
                let truth = match truth {
                    Some(id) => self.int(id)?,
                    None => self.terms.boolean(true),
                };
                self.frame().next += 1;
                return Err(Event::Probe(probe, truth));
            }
            Op::Probe(..) => {}
            Op::Breach => raises.add(floatproof_program::Kind::Contract, self.terms.boolean(true)),
            Op::Store { address, value } => self.store(address, value)?,
            Op::Copy { target, source, length } => self.copy(target, source, length)?,
            Op::Fill { target, byte, length } => self.fill(target, byte, length)?,
            Op::Free(pointer) => self.free(pointer)?,
            _ => {
                if let [result] = instruction.results[..] {
                    let ty = self.type_of(result);
                    let value = self.compute(instruction, ty, &mut raises)?;
                    self.frame().set(result, value);
                } else if !instruction.results.is_empty() {
                    return Err(Event::Unmodelled);
                }
            }
        }
        self.frame().next += 1;
        match instruction.site {
            Some(site) if !raises.conditions.is_empty() => Err(Event::Site(site, Box::new(raises))),
            _ => Ok(()),
        }
    }

    fn compute(&mut self, instruction: &Instruction, ty: Type, raises: &mut Raises) -> Step<Value> {
        Ok(match instruction.op {
            Op::Float(op, a, b) => Value::Float(self.arithmetic(op, a, b, raises)?),
            Op::Negate(a) => {
                let a = self.float(a)?;
                Value::Float(self.negate(a))
            }
            Op::Math(function, ref operands) => self.math(function, operands, ty, raises)?,
            Op::FloatCompare(relations, a, b) => Value::Int(self.compare_floats(relations, a, b)?),
            Op::Int(op, a, b) => Value::Int(self.integer(op, a, b, raises)?),
            Op::Bits(op, a) => Value::Int(self.count_or_swap(op, a, ty)?),
            Op::IntCompare(predicate, a, b) => Value::Int(match (self.get(a), self.get(b)) {
                (Value::Int(a), Value::Int(b)) => self.compare_integers(predicate, a, b),
                (Value::Pointer(a), Value::Pointer(b)) => self.compare_pointers(predicate, a, b)?,
                _ => return Err(Event::Unmodelled),
            }),
            Op::Cast(cast, a) => self.cast(cast, a, ty, instruction.site, raises)?,
            Op::Select(condition, then, otherwise) => {
                let (condition, then) = (self.int(condition)?, self.get(then));
                let otherwise = self.get(otherwise);
                self.select(condition, then, otherwise)?
            }
            Op::SlotAddress(slot) => {
                let id = ObjectId::Local(self.frame().first_local + slot.0);
                Value::Pointer(Pointer::to(Base::Object(id)))
            }
            Op::Offset { base, index, scale, constant } => {
                Value::Pointer(self.offset(base, index, scale, constant)?)
            }
            Op::Load { address, volatile } => self.load(address, volatile, ty)?,
            Op::Allocate { size, zeroed, fallible } => {
                Value::Pointer(self.allocate(size, zeroed, fallible)?)
            }
            Op::Nondet(floatproof_program::NondetReason::Summary) => {
                Value::Int(self.terms.boolean(self.mode == Mode::Proof))
            }
            Op::Nondet(floatproof_program::NondetReason::OtherBuild) => match self.mode {
                Mode::Proof => self.undefined(ty),
                _ => self.constant(Constant::zero(ty)),
            },
            Op::Nondet(_) => self.nondet(ty)?,
            _ => return Err(Event::Unmodelled),
        })
    }

    fn select(&mut self, condition: Term, then: Value, otherwise: Value) -> Step<Value> {
        Ok(match (self.truth(condition), then, otherwise) {
            (Some(true), ..) => then,
            (Some(false), ..) => otherwise,
            _ if then == otherwise => then,
            (_, Value::Int(a), Value::Int(b)) => Value::Int(self.terms.ite(condition, a, b)),
            (_, Value::Float(a), Value::Float(b)) => {
                Value::Float(self.select_float(condition, a, b))
            }
            _ => return Err(Event::Fork(condition)),
        })
    }
}
