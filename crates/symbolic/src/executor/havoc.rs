//! What outside code may do to the memory of a path.

use floatproof_environment::{StubWrites, stub_outputs};
use floatproof_program::{Havoc, StubTarget, Type, ValueId};

use super::{Event, Executor, Mode, Step};
use crate::object::Contents;
use crate::region::Owner;
use crate::value::{Base, ObjectId, Pointer, Value};

/// After this many havocs, an object holds any bits.
const MOST_OVERLAYS: usize = 24;

impl Executor<'_> {
    pub(super) fn execute_havoc(&mut self, havoc: &Havoc, results: &[ValueId]) -> Step {
        self.frame().next += 1;
        if !self.in_setup() {
            self.overlay_reachable(havoc);
        }
        let mut values = Vec::new();
        for &id in results {
            values.push(match self.type_of(id) {
                // It may point into anything that outside code has seen.
                Type::Pointer if self.mode == Mode::Proof => self.undefined(Type::Pointer),
                ty => self.input(ty)?,
            });
        }
        self.define(results, &values)?;
        if !self.in_setup() {
            self.state.inputs.stub_calls.push((havoc.stub, values.into()));
        }
        Err(Event::Havoc)
    }

    /// Lets each object that has escaped be written. What the path has not used yet already holds
    /// anything that could be written there.
    fn overlay_reachable(&mut self, havoc: &Havoc) {
        let statics = &self.explorer.statics;
        if self.mode == Mode::Proof && statics.surroundings().stub_writes != StubWrites::Input {
            return self.havoc_memory();
        }
        // The writes that a witness can express.
        let mut targets = Vec::new();
        for (index, &id) in havoc.arguments.iter().enumerate() {
            let argument = self.get(id);
            self.escape(argument);
            if let Value::Pointer(Pointer { base: Base::Object(id), offset, index: None, .. }) =
                argument
                && havoc.outputs.contains(&index)
            {
                targets.push((id, StubTarget::Argument(index), offset));
            }
        }
        let globals = stub_outputs(self.program);
        targets.extend(globals.map(|id| (ObjectId::Global(id), StubTarget::Global(id), 0)));
        let ids: Vec<ObjectId> = self.state.objects.keys().copied().collect();
        for id in ids {
            let target = targets.iter().find(|(own, ..)| *own == id).map(|it| (it.1, it.2));
            let is_shared = matches!(id, ObjectId::Global(global)
                if self.program.globals[global].external || statics.is_seen_by_stubs(global));
            let is_reached = is_shared || self.state.objects[&id].escaped;
            let is_wanted = target.is_some() || self.mode == Mode::Proof;
            if !is_reached || !is_wanted || !self.is_writable(id) {
                continue;
            }
            self.over_approximates |= target.is_none();
            let earlier = self.state.objects[&id].clone();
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
}
