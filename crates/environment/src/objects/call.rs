//! The body of one driver.
//!
//! A run keeps its object whole, with all that it points to. A proof keeps only its numbers in the
//! instance, and takes the links from the driver's own argument, which is any input.

use floatproof_program::{
    Aliasing, Body, Builder, Callee, Constant, Driver, Function, IdVec, Instance, IntOp,
    IntPredicate, NondetReason, ObjectTypeId, Op, Program, Scalars, Signedness, Slot, SourceTypeId,
    Terminator, Type, ValueId,
};

use super::catalogue::{Catalogue, Class, Dealings, Making};
use super::encapsulation::{Standing, is_frozen};
use super::instances::{Statics, copy};
use super::interface::Tag;
use super::layout::{Member, Role};
use super::signature::{Form, Given, Taken, result_room};

/// What all drivers share.
pub(super) struct Objects<'a> {
    pub catalogue: &'a Catalogue,
    pub standings: &'a IdVec<ObjectTypeId, Standing>,
    pub statics: IdVec<ObjectTypeId, Vec<Statics>>,
}

struct Writer<'a> {
    program: &'a Program,
    objects: &'a Objects<'a>,
    driver: &'a Driver,
    dealings: &'a Dealings,
    target: &'a Function,
    code: Builder,
    /// The driver's own arguments.
    given: Scalars,
    is_proof: bool,
}

pub(super) fn body(program: &Program, objects: &Objects<'_>, driver: &Driver) -> Body {
    let (target, mut code) = (&program.functions[driver.target], Builder::default());
    let given = code.add_parameters(Body::ENTRY, &target.parameters);
    let dealings = &objects.catalogue.functions[&driver.target];
    let mut writer =
        Writer { program, objects, driver, dealings, target, code, given, is_proof: true };
    for &instance in driver.bound.values() {
        writer.statics(instance).require(&mut writer.code);
    }
    if writer.differs_in_proofs() {
        let is_proof = writer.code.is_summary();
        let (proof, run) = writer.code.fork(is_proof);
        writer.code.block = proof;
        writer.call();
        writer.code.block = run;
    }
    writer.is_proof = false;
    writer.call();
    writer.code.draft.finish(program.target.pointer_bytes)
}

impl<'a> Writer<'a> {
    fn statics(&self, instance: Instance) -> Statics {
        self.objects.statics[instance.ty][instance.number]
    }

    fn class(&self, instance: Instance) -> &'a Class {
        &self.objects.catalogue.types[instance.ty]
    }

    fn is_tracked(&self, instance: Instance) -> bool {
        self.objects.standings[instance.ty].is_tracked
    }

    fn differs_in_proofs(&self) -> bool {
        let is_plain = |&it: &Instance| {
            self.is_tracked(it)
                && self.statics(it).handle.is_none()
                && !self.class(it).layout.has(Role::Link)
                && it.number == 0
        };
        let lends = self
            .dealings
            .taken
            .iter()
            .any(|it| it.2.lends || it.2.returns_address() || it.2.captures);
        self.driver.made.is_some() || lends || !self.driver.bound.values().all(is_plain)
    }

    fn copy(&mut self, to: ValueId, from: ValueId, members: impl IntoIterator<Item = &'a Member>) {
        copy(&mut self.code, (to, from), members, self.program.target.pointer_bytes);
    }

    fn local(&mut self, ty: SourceTypeId) -> ValueId {
        let size = self.program.source_types[ty].size;
        let slot = Slot { name: "object".into(), size, source_type: Some(ty) };
        let slot = self.code.draft.add_slot(slot, Vec::new());
        self.code.emit(Op::SlotAddress(slot), Type::Pointer)
    }

    fn choice(&mut self) -> ValueId {
        self.code.emit(Op::Nondet(NondetReason::OtherBuild), Type::BOOL)
    }

    fn call(&mut self) {
        let mut arguments = self.given.to_vec();
        let mut shared = Vec::new();
        for (_, taken, usage) in &self.dealings.taken {
            let instance = self.driver.bound[&taken.parameter];
            let is_lent = usage.lends || usage.captures || usage.returns_address();
            // Where no instance stands for all objects, a proof takes any.
            if !self.is_proof || self.is_tracked(instance) {
                self.pass(instance, taken, is_lent, &mut arguments, &mut shared);
            }
        }
        let made = self.driver.made.map(|it| it.0).zip(self.dealings.made.as_ref().map(|it| &it.1));
        let place = made.and_then(|(it, making)| self.prepare(it, making, &mut arguments));
        let call = Op::Call(Callee::Direct(self.driver.target), arguments);
        let results = self.code.push(call, &self.target.results, None);
        for &instance in self.driver.consumed.iter().filter(|_| !self.is_proof) {
            self.statics(instance).set_constructed(&mut self.code, false);
        }
        // The caller of a driver must not learn where an instance is.
        let pointee =
            self.target.source_result.and_then(|it| self.program.source_types[it].pointee());
        let mut instances = self.driver.bound.values().chain(made.as_ref().map(|it| &it.0));
        let is_object =
            pointee.is_some_and(|ty| instances.any(|&it| self.class(it).declared.contains(&ty)));
        let is_hidden = is_object || self.target.source_result.is_none();
        let mut returned = results.to_vec();
        if is_hidden && self.target.results == [Type::Pointer] {
            returned[0] = self.code.constant(Constant::Null);
        }
        if let Some((instance, making)) = made {
            self.keep(instance, making, place, &results, &returned);
        }
        self.code.terminate(Terminator::Return(returned));
    }

    /// Puts an instance among the arguments. `shared` lists the addresses of those before it.
    fn pass(
        &mut self,
        instance: Instance,
        taken: &Taken,
        is_lent: bool,
        arguments: &mut [ValueId],
        shared: &mut Vec<(ObjectTypeId, ValueId)>,
    ) {
        let (class, statics) = (self.class(instance), self.statics(instance));
        let members = &class.layout.members;
        let links = members.iter().filter(|it| it.role == Role::Link);
        let object = match self.is_proof {
            true => statics.address(&mut self.code),
            false => statics.address_in_run(&mut self.code),
        };
        if let (true, Form::Pointer { index, .. } | Form::Copy(index)) =
            (self.is_proof, &taken.form)
        {
            self.copy(object, self.given[*index], links.clone());
        }
        // A shared reference cannot change the object, so whoever is lent it may as well get a copy.
        let is_copied = self.is_proof && is_lent && is_frozen(self.program, self.target, taken);
        match &taken.form {
            &Form::Pointer { index, .. } if !is_copied => {
                arguments[index] = object;
                // C and C++ allow one object for two parameters.
                if self.is_proof && self.target.aliasing != Aliasing::Rust {
                    for &(_, earlier) in shared.iter().filter(|it| it.0 == instance.ty) {
                        let is_same = self.choice();
                        arguments[index] = self.code.select(is_same, earlier, arguments[index]);
                    }
                    shared.push((instance.ty, object));
                }
            }
            &(Form::Pointer { index, .. } | Form::Copy(index)) => {
                arguments[index] = self.local(class.main);
                self.copy(arguments[index], object, members);
            }
            Form::Scalars(parts) => {
                for &(index, offset) in parts {
                    let ty = self.target.parameters[index];
                    let end = offset + ty.bytes(self.program.target.pointer_bytes);
                    let is_link =
                        links.clone().any(|it| it.bytes.start < end && offset < it.bytes.end);
                    if !(self.is_proof && is_link) {
                        let address = self.code.offset(object, offset as i64);
                        arguments[index] = self.code.load(address, ty);
                    }
                }
            }
        }
    }

    /// Gives a constructor the memory that it needs, and returns that.
    fn prepare(
        &mut self,
        instance: Instance,
        making: &Making,
        arguments: &mut [ValueId],
    ) -> Option<ValueId> {
        let (class, statics) = (self.class(instance), self.statics(instance));
        let members = &class.layout.members;
        let is_source = self.driver.bound.values().any(|it| *it == instance);
        let (index, place) = match making {
            Making::InPlace(Taken { form: Form::Pointer { index, .. }, .. }, _) => {
                if self.is_proof && !self.is_tracked(instance) {
                    return None;
                }
                // A failure must not reach the invariant, so a proof constructs beside the instance.
                let place =
                    if self.is_proof { self.local(class.main) } else { self.cleared(instance) };
                let is_proof = self.is_proof;
                let own = members.iter().enumerate();
                let own = own.filter(|(at, _)| is_proof || class.settings.contains(at));
                self.copy(place, self.given[*index], own.map(|it| it.1));
                (*index, place)
            }
            // It may point into itself, so a run does not move it.
            Making::Given(Given::Value(None)) if !self.is_proof && !is_source => {
                statics.set_constructed(&mut self.code, false);
                (result_room(self.target)?, statics.address(&mut self.code))
            }
            Making::Given(Given::Value(_) | Given::Owner) => {
                (result_room(self.target)?, self.local(self.target.source_result?))
            }
            &Making::Given(Given::Stored(_, index)) if !self.is_proof => {
                let null = self.code.constant(Constant::Null);
                self.code.store(self.given[index], null);
                (index, self.given[index])
            }
            _ => return None,
        };
        arguments[index] = place;
        Some(place)
    }

    /// The instance, filled with zeros as a caller's static would be.
    fn cleared(&mut self, instance: Instance) -> ValueId {
        let statics = self.statics(instance);
        statics.set_constructed(&mut self.code, false);
        let (target, byte) = (statics.address(&mut self.code), self.code.int(8, 0));
        let width = 8 * self.program.target.pointer_bytes;
        let length = self.code.int(width, self.class(instance).layout.size.into());
        self.code.effect(Op::Fill { target, byte, length });
        target
    }

    /// Makes what a constructor has given the instance, unless it has failed.
    fn keep(
        &mut self,
        instance: Instance,
        making: &Making,
        place: Option<ValueId>,
        results: &[ValueId],
        returned: &[ValueId],
    ) {
        let (class, statics) = (self.class(instance), self.statics(instance));
        if self.is_proof && !self.is_tracked(instance) {
            return statics.set_constructed(&mut self.code, true);
        }
        let object = match making {
            Making::InPlace(_, success) => {
                if let (&Some(success), Some(width)) =
                    (success, results.first().and_then(|&it| self.code.width(it)))
                {
                    let success = self.code.int(width, success);
                    let holds = self.code.compare(IntPredicate::Equal, results[0], success);
                    self.return_unless(holds, returned);
                }
                place.expect("a constructor in place has one")
            }
            Making::Given(Given::Value(payload)) => {
                let whole = place.unwrap_or_else(|| self.spilled(results));
                payload.iter().for_each(|it| self.return_if_absent(whole, &it.tag, returned));
                self.code.offset(whole, payload.as_ref().map_or(0, |it| it.offset as i64))
            }
            Making::Given(Given::Pointer | Given::Owner | Given::Stored(..)) => {
                let pointer =
                    place.map_or_else(|| results[0], |it| self.code.load(it, Type::Pointer));
                let null = self.code.constant(Constant::Null);
                let exists = self.code.compare(IntPredicate::NotEqual, pointer, null);
                self.return_unless(exists, returned);
                if !self.is_proof {
                    statics.move_to(&mut self.code, pointer);
                    return statics.set_constructed(&mut self.code, true);
                }
                pointer
            }
        };
        // The object that it was given lives on too, as it has left it.
        if self.is_proof
            && self.driver.changes
            && self.driver.bound.values().any(|it| *it == instance)
        {
            let takes_result = self.choice();
            self.return_unless(takes_result, returned);
        }
        let (state, is_proof) = (statics.address(&mut self.code), self.is_proof);
        if object != state {
            let members = class.layout.members.iter();
            self.copy(state, object, members.filter(|it| !(is_proof && it.role == Role::Link)));
        }
        if !is_proof {
            statics.move_to(&mut self.code, state);
        }
        statics.set_constructed(&mut self.code, true);
    }

    /// A local that holds a result which was returned in scalars.
    fn spilled(&mut self, results: &[ValueId]) -> ValueId {
        let pointer_bytes = self.program.target.pointer_bytes;
        let offsets = Vec::from_iter(Type::offsets(&self.target.results, pointer_bytes));
        let ends =
            offsets.iter().zip(&self.target.results).map(|(at, ty)| at + ty.stride(pointer_bytes));
        let declared = self.target.source_result.map_or(0, |it| self.program.source_types[it].size);
        let slot =
            Slot { name: "result".into(), size: ends.fold(declared, u64::max), source_type: None };
        let slot = self.code.draft.add_slot(slot, Vec::new());
        let base = self.code.emit(Op::SlotAddress(slot), Type::Pointer);
        for (&offset, &value) in offsets.iter().zip(results) {
            let address = self.code.offset(base, offset as i64);
            // A truth value takes a whole byte in memory.
            let value = match self.code.ty(value) {
                Type::BOOL => self.code.resize(value, 8, Signedness::Unsigned).unwrap_or(value),
                _ => value,
            };
            self.code.store(address, value);
        }
        base
    }

    fn return_if_absent(&mut self, whole: ValueId, tag: &Tag, returned: &[ValueId]) {
        let address = self.code.offset(whole, tag.offset as i64);
        let value = self.code.load(address, Type::Int(tag.width));
        let mut is_present = self.code.int(1, 1);
        for &absent in &tag.absent {
            let absent = self.code.int(tag.width, absent);
            let differs = self.code.compare(IntPredicate::NotEqual, value, absent);
            is_present = self.code.arithmetic(IntOp::And, is_present, differs);
        }
        self.return_unless(is_present, returned);
    }

    fn return_unless(&mut self, condition: ValueId, returned: &[ValueId]) {
        let (passed, failed) = self.code.fork(condition);
        self.code.draft.body.blocks[failed].terminator = Terminator::Return(returned.to_vec());
        self.code.block = passed;
    }
}
