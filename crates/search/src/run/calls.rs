//! Calls through pointers, havocs and nondeterministic values.

use floatproof_program::{FunctionId, Havoc, SourceTypeId, StubCall, StubTarget, Type, ValueId};

use super::execution::{Ending, Execution, StubCount};
use super::memory::ObjectKind;
use super::region::{InputField, LazyRegion, StubId, Supplier};
use crate::address::{UNKNOWN_FUNCTION, function_at, global_address, split};
use crate::genome::{Domain, Locus};
use crate::point::Point;

/// Whether there is a value of the right type for each that is wanted. More do no harm.
fn fits(mut wanted: impl Iterator<Item = Type>, mut given: impl Iterator<Item = Type>) -> bool {
    wanted.all(|ty| given.next() == Some(ty))
}

impl Execution<'_> {
    /// Calls through the pointer in the first slot. The answer is code that is still to be run.
    pub fn call_indirectly(
        &mut self,
        point: &Point<'_>,
        unknown: FunctionId,
        arguments: &[ValueId],
        results: &[ValueId],
    ) -> Option<u64> {
        let (program, pointer) = (self.code.program, self.context.slot(0) as u64);
        (0..arguments.len())
            .for_each(|slot| self.context.set_slot(slot, self.context.slot(slot + 1)));
        let ty = |&id: &ValueId| point.body.values[id].ty;
        let kind = self.memory.object(self.snapshot, split(pointer).0).map(|object| object.kind);
        let is_unknown = pointer == UNKNOWN_FUNCTION
            || matches!(kind, Some(ObjectKind::Input(_))) && split(pointer).1 == 0;
        let held = function_at(program, pointer).map(|id| program.indirect_callee(id, unknown));
        let callee = held.or(is_unknown.then_some(unknown)).filter(|&id| {
            let function = &program.functions[id];
            fits(function.parameters.iter().copied(), arguments.iter().map(ty))
                && fits(results.iter().map(ty), function.results.iter().copied())
        });
        if callee.is_none() {
            self.stop(Ending::Failed);
        }
        callee.map(|id| self.code.address(id) as u64)
    }

    /// What a havoc writes is chosen when the program reads it.
    pub fn havoc(&mut self, point: &Point<'_>, havoc: &Havoc, results: &[ValueId]) {
        let function = havoc.stub;
        let count = self.stub_counts.entry(function).or_default();
        let stub = StubId { function, nth: count.in_run, record: self.progress.stub_calls };
        let (call, identity) = (self.progress.call, (function, count.in_call));
        *count = StubCount { in_run: count.in_run + 1, in_call: count.in_call + 1 };
        self.progress.stub_calls += 1;
        if let Some(record) = &mut self.record {
            record.stub_calls.push(StubCall { function, results: Vec::new(), writes: Vec::new() });
        }
        // Without the words, identities that are all zeros would hash alike.
        let locus = |role: u8, offset: usize| Locus {
            call,
            offset: offset as u32,
            owner: Locus::owner(("call", identity, role)),
        };
        let region = |target| {
            let (owner, supplier) =
                (Locus::owner(("memory", identity, target)), Supplier::Stub(stub, target));
            LazyRegion { start: 0, call, owner, supplier, depth: 0 }
        };
        for &index in &havoc.outputs {
            let pointer = self.context.slot(index) as u64;
            if self.is_writable(pointer)
                && self.gene(
                    locus(0, index),
                    Domain::FLAG,
                    InputField::StubWrites(stub, Some(index)),
                ) != 0
            {
                self.havoc_object(pointer, region(StubTarget::Argument(index)));
            }
        }
        if !havoc.confined
            && self.observer.may_forge()
            && !self.signatures.stub_outputs.is_empty()
            && self.gene(locus(1, 0), Domain::FLAG, InputField::StubWrites(stub, None)) != 0
        {
            for &id in &self.signatures.stub_outputs {
                self.havoc_object(
                    global_address(self.code.program, id),
                    region(StubTarget::Global(id)),
                );
            }
        }
        let declared = function.and_then(|id| self.code.program.functions[id].source_result);
        for (index, &id) in results.iter().enumerate() {
            let (ty, field) = (point.body.values[id].ty, InputField::StubResult(stub, index));
            let declared = declared.filter(|_| results.len() == 1);
            let bits = self.materialise(self.wanted(locus(2, index), field, ty, declared));
            self.context.set_slot(index, bits);
            let datum = self.datum(ty, bits);
            if let Some(record) = &mut self.record {
                record.stub_calls[stub.record as usize].results.push(datum);
            }
        }
    }

    fn is_writable(&self, pointer: u64) -> bool {
        let (index, offset) = split(pointer);
        self.memory.object(self.snapshot, index).is_some_and(|it| offset < it.size && !it.read_only)
    }

    /// Havocs an object from a pointer on: `region` gives those bytes new values when they are
    /// read.
    fn havoc_object(&mut self, pointer: u64, region: LazyRegion) {
        let (index, start) = split(pointer);
        if self.pay_for_bytes(64 + start + self.memory.shared_bytes(self.snapshot, index)).is_none()
        {
            return;
        }
        let object = self.memory.object_mut(self.snapshot, index);
        object.initialised.resize(start as usize, object.regions.is_empty());
        object.initialised_prefix =
            object.initialised.iter().take_while(|&&initialised| initialised).count();
        object.regions.retain(|earlier| earlier.start < start);
        object.regions.push(LazyRegion { start, ..region });
        self.memory.publish(index, self.context);
    }

    /// A nondeterministic value. Repetitions of a call get the same ones.
    pub fn nondet(&mut self, ty: Type, declared: Option<SourceTypeId>) -> u128 {
        let offset = self.progress.nondets_in_call;
        let locus = Locus { call: self.progress.call, offset, owner: Locus::owner(()) };
        let bits = self.materialise(self.wanted(
            locus,
            InputField::Nondet(self.progress.nondets),
            ty,
            declared,
        ));
        self.progress.nondets += 1;
        self.progress.nondets_in_call += 1;
        let datum = self.datum(ty, bits);
        if let Some(record) = &mut self.record {
            record.nondets.push(datum);
        }
        bits
    }

    pub fn load_volatile(&mut self, pointer: u64, ty: Type) -> u128 {
        let (program, (index, offset)) = (self.code.program, split(pointer));
        let object = self.memory.object(self.snapshot, index);
        if pointer == 0 || object.is_some_and(|object| object.kind == ObjectKind::Local) {
            return self.load(pointer, ty);
        }
        let leaf = object.and_then(|object| object.source_type).and_then(|element| {
            program.leaf_at(element, program.element_at(element, offset).1, Some(ty))
        });
        self.nondet(ty, leaf.filter(|leaf| leaf.ty == ty).and_then(|leaf| leaf.source_type))
    }
}
