//! What outside code may do to the memory of a path.

use floatproof_environment::{Separation, StubWrites, stub_outputs};
use floatproof_program::{Constant, Havoc, StubTarget, Type, ValueId};

use super::{Event, Executor, Mode, Step};
use crate::object::{Contents, MOST_OVERLAYS};
use crate::region::Owner;
use crate::value::{Base, ObjectId, Pointer, Value};

/// Where a witness can have a stub write: an object, its name in the input, and the offset of that.
type Output = (ObjectId, StubTarget, i64);

impl Executor<'_> {
    pub(super) fn execute_havoc(&mut self, havoc: &Havoc, results: &[ValueId]) -> Step {
        self.frame().next += 1;
        let is_confined = self.explorer.statics.surroundings().is_confined(havoc);
        if !self.in_setup() {
            let outputs = self.outputs(havoc);
            match self.mode {
                Mode::Proof => self.allow_for_writes(havoc, is_confined, &outputs),
                Mode::Witness => outputs.iter().for_each(|&(id, ..)| self.overlay(id, &outputs)),
            }
        }
        self.state.has_run_outside_code |= !is_confined;
        let mut values = Vec::new();
        for (index, &id) in results.iter().enumerate() {
            let (ty, function) = (self.type_of(id), self.frame().function);
            // A pointer may lead into anything that outside code has seen, and a function that is
            // only known by a pointer may be one of the roots.
            let is_any_bits = ty == Type::Pointer
                || havoc.stub.is_none()
                    && self.explorer.statics.may_return_remains(function, index);
            values.push(if is_any_bits && self.mode == Mode::Proof {
                self.undefined(ty)
            } else {
                self.input(ty)?
            });
        }
        self.define(results, &values)?;
        if !self.in_setup() {
            self.state.inputs.stub_calls.push((havoc.stub, values.into()));
        }
        if is_confined { Ok(()) } else { Err(Event::Havoc) }
    }

    /// Lets the arguments escape, and returns the writes that a witness can express.
    fn outputs(&mut self, havoc: &Havoc) -> Vec<Output> {
        let mut outputs: Vec<Output> = Vec::new();
        for (index, &id) in havoc.arguments.iter().enumerate() {
            let argument = self.get(id);
            self.escape(argument);
            if let Value::Pointer(Pointer { base: Base::Object(id), offset, index: None, .. }) =
                argument
                && havoc.outputs.contains(&index)
                && outputs.iter().all(|it| it.0 != id)
            {
                outputs.push((id, StubTarget::Argument(index), offset));
            }
        }
        for id in stub_outputs(self.program).filter(|_| !havoc.confined) {
            if outputs.iter().all(|it| it.0 != ObjectId::Global(id)) {
                outputs.push((ObjectId::Global(id), StubTarget::Global(id), 0));
            }
        }
        outputs
    }

    /// Lets each object be written that outside code can reach. What the path has not used yet
    /// already holds anything that could be written there.
    fn allow_for_writes(&mut self, havoc: &Havoc, is_confined: bool, outputs: &[Output]) {
        let statics = &self.explorer.statics;
        let surroundings = statics.surroundings();
        if !is_confined && surroundings.stub_writes != StubWrites::Input {
            return self.havoc_memory();
        }
        let arguments: Vec<Value> = havoc.arguments.iter().map(|&id| self.get(id)).collect();
        let gives_memory = arguments.iter().any(|&it| self.leads_to_writable(it));
        if is_confined && !gives_memory {
            return;
        }
        if gives_memory && statics.may_lead_anywhere {
            return self.havoc_memory();
        }
        let gives_top = arguments.iter().any(|it| matches!(it, Value::Pointer(to) if to.is_top()));
        let is_reached = |this: &Self, id: ObjectId| {
            let is_stored = matches!(id, ObjectId::Global(global) if surroundings.escapes.stored.contains(&global));
            this.state.objects[&id].escaped
                || gives_memory && is_stored
                || gives_top && matches!(id, ObjectId::Pointee(_))
        };
        let ids: Vec<ObjectId> = self.state.objects.keys().copied().collect();
        let given: Vec<ObjectId> = ids.iter().copied().filter(|&id| is_reached(self, id)).collect();
        for &id in &ids {
            let is_outside = match id {
                ObjectId::Global(global) => statics.is_seen_by_stubs(global),
                _ => self.separation(id) != Separation::Exclusive,
            };
            if !is_confined && statics.may_reenter() {
                self.forget_static(id);
            }
            if given.contains(&id) || is_outside && !is_confined {
                self.overlay(id, outputs);
            }
        }
        // What it is given may overlap other memory, and so may all that the pointers in that lead to.
        let shared: Vec<Separation> =
            given.iter().flat_map(|&id| self.separations_from(id)).collect();
        let may_be_hit =
            |this: &Self, id| shared.iter().any(|it| it.may_overlap(this.separation(id)));
        let owned = statics.owned_outside().map(ObjectId::Global);
        for id in ids.into_iter().chain(owned).filter(|id| !given.contains(id)).collect::<Vec<_>>()
        {
            let is_done =
                !is_confined && !matches!(id, ObjectId::Global(it) if surroundings.is_owned(it));
            if !is_done && may_be_hit(self, id) {
                self.object(id);
                self.overlay(id, outputs);
            }
        }
    }

    /// What keeps an object apart, and the input memory that it leads to.
    fn separations_from(&self, id: ObjectId) -> [Separation; 2] {
        let behind = match id {
            ObjectId::Pointee(region) => self.regions[region].separation_behind,
            ObjectId::Global(global) => {
                self.explorer.statics.surroundings().separation_behind(global)
            }
            // What has been stored in it has escaped.
            ObjectId::Local(_) | ObjectId::Heap(_) => Separation::Exclusive,
        };
        [self.separation(id), behind]
    }

    /// Whether outside code may get to memory that it can write from a value.
    fn leads_to_writable(&self, value: Value) -> bool {
        let Value::Pointer(pointer) = value else { return false };
        match pointer.base {
            Base::Object(id @ ObjectId::Global(global)) => {
                let initial = &self.program.globals[global].initial;
                let holds_address = initial
                    .as_ref()
                    .is_none_or(|all| all.iter().any(|it| matches!(it.1, Constant::Global(..))));
                self.is_writable(id) || holds_address
            }
            Base::Object(_) => true,
            Base::Address => pointer.is_top(),
            Base::Function(_) => false,
        }
    }

    /// Takes a global back to the invariant, which also holds after a root has run in a havoc.
    fn forget_static(&mut self, id: ObjectId) {
        let ObjectId::Global(global) = id else { return };
        if self.is_writable(id) {
            self.over_approximates = true;
            let region = self.global_region(global);
            let contents = Contents::Lazy(self.regions.push(region));
            self.object_mut(id).replace(contents);
        }
    }

    /// Lets a stub write any input to an object that the path has used.
    fn overlay(&mut self, id: ObjectId, outputs: &[Output]) {
        let Some(earlier) = self.state.objects.get(&id).filter(|_| self.is_writable(id)).cloned()
        else {
            return;
        };
        let target = outputs.iter().find(|it| it.0 == id).map(|it| (it.1, it.2));
        self.over_approximates |= target.is_none();
        let contents = if earlier.overlays < MOST_OVERLAYS {
            let call = self.state.inputs.stub_calls.len();
            let region = self.region(Owner::Stub { call, target }, None);
            self.regions[region].declared = earlier.declared;
            Contents::Overlaid(region, earlier)
        } else {
            Contents::Lazy(self.region(Owner::Nobody, None))
        };
        self.object_mut(id).replace(contents);
        self.steps += 30;
    }
}
