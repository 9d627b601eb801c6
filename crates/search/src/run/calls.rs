//! Calls of entries, calls through pointers, stubs and drawn values.

use floatproof_program::{
    Call, Function, FunctionId, GlobalId, IdVec, Passing, Program, Rules, Shape, SourceTypeId,
    StubCall, StubTarget, Type, ValueId,
};

use super::memory::{Nature, UNKNOWN_FUNCTION, function_at, global_address, split};
use super::supply::{Need, Origin, Source, StubId, Supplier};
use super::{Ending, Execution};
use crate::genome::{Domain, Place};
use crate::points::Point;

/// The limits of a sequence that search makes up: its different calls, and their repetitions.
const EARLIER_CALLS: Domain = Domain::Count(6);
const REPETITIONS: Domain = Domain::Count(5000);

/// How far a run has come.
#[derive(Default)]
pub struct Progress {
    /// The call in progress, as places count it.
    call: u16,
    calls: usize,
    draws: usize,
    draws_in_call: u32,
    stub_calls: u32,
    pub objects: usize,
}

/// How often a stub has been called.
#[derive(Clone, Copy, Default)]
pub struct StubCount {
    in_run: u32,
    in_call: u32,
}

/// A scalar of the source within an argument. A small struct may be passed as one integer.
#[derive(Clone, Copy, Debug)]
struct Part {
    offset: u32,
    ty: Type,
    domain: Domain,
    target: Option<SourceTypeId>,
}

/// What calls from outside need to know of a program.
pub struct Signatures {
    /// For each entry, the parts of each argument.
    parts: IdVec<FunctionId, Vec<Vec<Part>>>,
    /// The globals that a stub may write.
    exposed: Vec<GlobalId>,
}

impl Signatures {
    pub fn new(program: &Program, rules: &Rules) -> Self {
        let parts = program.functions.map(|function| {
            (0..function.parameters.len()).map(|index| parts(program, function, index)).collect()
        });
        let exposed = program.globals.enumerated().filter(|(id, global)| {
            // A library's own settings are not taken to change behind its back.
            global.external && !global.constant && !rules.set_up_globals.contains(id)
        });
        Self { parts, exposed: exposed.map(|(id, _)| id).collect() }
    }
}

fn parts(program: &Program, function: &Function, index: usize) -> Vec<Part> {
    let ty = function.parameters[index];
    let part = |offset: u64, ty, declared: Option<SourceTypeId>| Part {
        offset: offset as u32,
        ty,
        domain: Domain::of(program, ty, declared),
        target: declared.and_then(|id| program.source_types[id].pointee()),
    };
    let address_of =
        |target| vec![Part { offset: 0, ty, domain: Domain::Pointer { nullable: false }, target }];
    for parameter in &function.source_parameters {
        let (id, scalars) = match &parameter.passing {
            &Passing::Indirect(at) if at == index => {
                return address_of(Some(parameter.source_type));
            }
            Passing::Indirect(_) => continue,
            Passing::Direct(scalars) => (parameter.source_type, scalars),
        };
        let Some(&(_, start)) = scalars.iter().find(|(at, _)| *at == index) else { continue };
        let is_aggregate = matches!(
            program.source_types[id].shape,
            Shape::Struct(_) | Shape::Union(_) | Shape::Array(..) | Shape::Complex(_)
        );
        if !is_aggregate || !matches!(ty, Type::Int(8..)) {
            let leaf = program.leaf_at(id, start, Some(ty));
            return vec![part(0, ty, leaf.and_then(|leaf| leaf.source_type))];
        }
        let end = start + ty.bytes(8);
        let (mut parts, mut at) = (Vec::new(), start);
        while at < end {
            let leaf = program.leaf_at(id, at, None).filter(|leaf| leaf.offset == at);
            let length = leaf.map_or(1, |leaf| leaf.ty.bytes(program.target.pointer_bytes));
            let leaf = leaf.filter(|leaf| leaf.ty != Type::Pointer && at + length <= end);
            parts.extend(leaf.map(|leaf| part(at - start, leaf.ty, leaf.source_type)));
            at += length;
        }
        return parts;
    }
    if ty == Type::Pointer { address_of(function.source_result) } else { vec![part(0, ty, None)] }
}

/// Whether there is a value of the right type for each that is wanted. More do no harm.
fn fits(mut wanted: impl Iterator<Item = Type>, mut given: impl Iterator<Item = Type>) -> bool {
    wanted.all(|ty| given.next() == Some(ty))
}

impl Execution<'_> {
    pub fn make_calls(&mut self, entry: FunctionId, sequence: bool) {
        if !sequence {
            return self.call_entry(entry);
        }
        let earlier = self.gene(Place::EARLIER_CALLS, EARLIER_CALLS, Origin::Sequence);
        for call in (0..=earlier.min(u128::from(Place::SHARED) - 1) as u16).rev() {
            self.progress.call = call;
            let function = match call {
                0 => entry,
                _ => {
                    FunctionId(self.gene(Place::entry(call), Domain::Entry, Origin::Sequence) as u32)
                }
            };
            for _ in 0..=self.gene(Place::repetitions(call), REPETITIONS, Origin::Sequence) {
                if self.ending.is_some() {
                    return;
                }
                self.overhead += 40;
                self.call_entry(function);
            }
        }
    }

    fn call_entry(&mut self, function: FunctionId) {
        self.progress.draws_in_call = 0;
        self.stub_counts.values_mut().for_each(|count| count.in_call = 0);
        let mut arguments = Vec::new();
        for (index, parts) in self.signatures.parts[function].iter().enumerate() {
            let mut bits = 0;
            for &Part { offset, ty, domain, target } in parts {
                let place = Place::argument(self.progress.call, index, offset);
                let origin = Origin::Argument { call: self.progress.calls, index, offset };
                bits |= self.supply(Need { place, origin, ty, domain, target }) << (8 * offset);
            }
            self.board.set_slot(index, bits);
            if self.record.is_some() {
                arguments.push(
                    self.datum(self.code.program.functions[function].parameters[index], bits),
                );
            }
        }
        if let Some(record) = &mut self.record {
            record.calls.push(Call { function, arguments });
        }
        self.progress.calls += 1;
        self.enter(function);
    }

    /// Calls through the pointer in the first slot. The answer is code that is still to be run.
    pub fn call_indirectly(
        &mut self,
        point: &Point<'_>,
        arguments: &[ValueId],
        results: &[ValueId],
    ) -> Option<u64> {
        let (program, pointer) = (self.code.program, self.board.slot(0) as u64);
        (0..arguments.len()).for_each(|slot| self.board.set_slot(slot, self.board.slot(slot + 1)));
        let ty = |&id: &ValueId| point.body.values[id].ty;
        let nature = self.memory.object(self.image, split(pointer).0).map(|object| object.nature);
        match function_at(program, pointer).map(|id| (id, &program.functions[id])) {
            Some((id, function)) if function.body.is_none() => {
                self.call_stub(Some(id), point, arguments, results)
            }
            Some((id, function))
                if fits(function.parameters.iter().copied(), arguments.iter().map(ty))
                    && fits(results.iter().map(ty), function.results.iter().copied()) =>
            {
                return Some(self.code.address(id) as u64);
            }
            None if pointer == UNKNOWN_FUNCTION
                || matches!(nature, Some(Nature::Input(_))) && split(pointer).1 == 0 =>
            {
                self.call_stub(None, point, arguments, results);
            }
            _ => self.stop(Ending::Failed),
        }
        None
    }

    /// What a stub writes is chosen when the program reads it.
    pub fn call_stub(
        &mut self,
        function: Option<FunctionId>,
        point: &Point<'_>,
        arguments: &[ValueId],
        results: &[ValueId],
    ) {
        let count = self.stub_counts.entry(function).or_default();
        let stub = StubId { function, nth: count.in_run, record: self.progress.stub_calls };
        let (call, identity) = (self.progress.call, (function, count.in_call));
        *count = StubCount { in_run: count.in_run + 1, in_call: count.in_call + 1 };
        self.progress.stub_calls += 1;
        if let Some(record) = &mut self.record {
            record.stub_calls.push(StubCall { function, results: Vec::new(), writes: Vec::new() });
        }
        let place = |role: u8, offset: usize| Place {
            call,
            offset: offset as u32,
            owner: Place::owner((identity, role)),
        };
        let source = |target| {
            let (owner, supplier) =
                (Place::owner((identity, target)), Supplier::Stub(stub, target));
            Source { start: 0, call, owner, supplier, depth: 0 }
        };
        for (index, &id) in arguments.iter().enumerate() {
            let pointer = self.board.slot(index) as u64;
            if point.body.values[id].ty == Type::Pointer
                && self.is_writable(pointer)
                && self.gene(place(0, index), Domain::FLAG, Origin::StubWrites(stub, Some(index)))
                    != 0
            {
                self.forget(pointer, source(StubTarget::Argument(index)));
            }
        }
        if !self.signatures.exposed.is_empty()
            && self.gene(place(1, 0), Domain::FLAG, Origin::StubWrites(stub, None)) != 0
        {
            for &id in &self.signatures.exposed {
                self.forget(global_address(self.code.program, id), source(StubTarget::Global(id)));
            }
        }
        let declared = function.and_then(|id| self.code.program.functions[id].source_result);
        for (index, &id) in results.iter().enumerate() {
            let (ty, origin) = (point.body.values[id].ty, Origin::StubResult(stub, index));
            let declared = declared.filter(|_| results.len() == 1);
            let bits = self.supply(self.need(place(2, index), origin, ty, declared));
            self.board.set_slot(index, bits);
            let datum = self.datum(ty, bits);
            if let Some(record) = &mut self.record {
                record.stub_calls[stub.record as usize].results.push(datum);
            }
        }
    }

    fn is_writable(&self, pointer: u64) -> bool {
        let (index, offset) = split(pointer);
        self.memory.object(self.image, index).is_some_and(|it| offset < it.size && !it.read_only)
    }

    /// Has `source` supply the rest of an object, from a pointer on.
    fn forget(&mut self, pointer: u64, source: Source) {
        let (index, start) = split(pointer);
        if self.pay_for_bytes(64 + start + self.memory.shared_bytes(self.image, index)).is_none() {
            return;
        }
        let object = self.memory.object_mut(self.image, index);
        object.known.resize(start as usize, object.sources.is_empty());
        object.settled = object.known.iter().take_while(|&&known| known).count();
        object.sources.retain(|earlier| earlier.start < start);
        object.sources.push(Source { start, ..source });
        self.memory.publish(index, self.board);
    }

    /// A value that is drawn afresh. Repetitions of a call draw the same values.
    pub fn draw(&mut self, ty: Type, declared: Option<SourceTypeId>) -> u128 {
        let offset = self.progress.draws_in_call;
        let place = Place { call: self.progress.call, offset, owner: Place::owner(()) };
        let bits = self.supply(self.need(place, Origin::Draw(self.progress.draws), ty, declared));
        self.progress.draws += 1;
        self.progress.draws_in_call += 1;
        let datum = self.datum(ty, bits);
        if let Some(record) = &mut self.record {
            record.draws.push(datum);
        }
        bits
    }

    pub fn load_volatile(&mut self, pointer: u64, ty: Type) -> u128 {
        let (program, (index, offset)) = (self.code.program, split(pointer));
        let object = self.memory.object(self.image, index);
        if pointer == 0 || object.is_some_and(|object| object.nature == Nature::Local) {
            return self.load(pointer, ty);
        }
        let leaf = object.and_then(|object| object.source_type).and_then(|element| {
            program.leaf_at(element, program.element_at(element, offset).1, Some(ty))
        });
        self.draw(ty, leaf.filter(|leaf| leaf.ty == ty).and_then(|leaf| leaf.source_type))
    }
}
