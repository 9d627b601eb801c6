//! The table of what cannot be written as code.

use std::collections::BTreeSet;

use floatproof_program::{
    Condition, Constant, FunctionId, GlobalId, GlobalRole, Havoc, ObjectType, Op, Program, Rules,
    Shape, SourceTypeId, Type,
};

use crate::library::KnownStubs;
use crate::roles::is_main;
use crate::separation::holds_pointers;
use crate::{Escapes, Regions, Separation, conditions};

/// What a proof must allow the surroundings of a closed program to do, beyond its code.
#[derive(Clone)]
pub struct Surroundings<'p> {
    program: &'p Program,
    rules: &'p Rules,
    /// The globals and functions that outside code can get at.
    pub escapes: Escapes,
    /// What input memory holds, and which inputs may overlap.
    pub regions: Regions<'p>,
    /// What a havoc may leave in the memory that it reaches.
    pub stub_writes: StubWrites,
    /// Whether some havoc that is not confined may give the program a pointer.
    shares_pointers: bool,
    /// The program's own functions that a pointer from outside may hold when it is called. No
    /// condition on unknown functions speaks of them.
    pointed_to: BTreeSet<FunctionId>,
    /// Whether any of those writes memory.
    pointed_to_write: bool,
    /// The entries that accepted conditions leave to their drivers.
    covered: BTreeSet<FunctionId>,
}

/// What a havoc may leave in memory. The program's own callbacks may run during one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StubWrites {
    /// Input, since no callback writes.
    Input,
    /// Numbers of any bits. Pointers still lead to separate objects.
    AnyNumbers,
    /// Any bits, since a callback may store the address of a writable global.
    Anything,
}

impl<'p> Surroundings<'p> {
    /// Those of a closed program that is run by these rules.
    pub fn of(program: &'p Program, rules: &'p Rules) -> Self {
        let escapes = Escapes::of(program, rules);
        let stub_writes = stub_writes(program, &escapes);
        let regions = Regions::new(program);
        let covered = program.callers.covered(&rules.accepted);
        let targets =
            escapes.unknown_functions(program).flat_map(|it| escapes.targets(program, it));
        // Without the condition, such a call is outside code, which may run any callback.
        let is_accepted = rules.accepted.contains(&Condition::Stub(None));
        let pointed_to =
            BTreeSet::from_iter(targets.filter(|id| is_accepted && escapes.callbacks.contains(id)));
        let pointed_to_write =
            writes(program, &program.reach(pointed_to.iter().copied()).functions);
        let mut found = Self {
            program,
            rules,
            escapes,
            regions,
            stub_writes,
            shares_pointers: false,
            pointed_to,
            pointed_to_write,
            covered,
        };
        let known = KnownStubs::of(program);
        found.shares_pointers = found.escapes.generated.iter().any(|&id| {
            let function = &program.functions[id];
            // A pure function keeps nothing, but may give what other code has kept.
            let is_pure = || {
                function.is_stub()
                    && !rules.accepted.contains(&Condition::Stub(Some(id)))
                    && known.writes(function).is_none()
            };
            function.results.contains(&Type::Pointer) && is_pure() || found.is_open(id)
        });
        found
    }

    /// The functions that outside code may call with any input, at any time after setup. Callbacks
    /// are all among them only if some run lets outside code act.
    pub fn roots(&self, with_callbacks: bool) -> BTreeSet<FunctionId> {
        let callbacks = if with_callbacks { &self.escapes.callbacks } else { &self.pointed_to };
        let others = self.escapes.handlers.iter().chain(&self.escapes.handed_out).chain(callbacks);
        let all = self.rules.callable().chain(others.copied());
        // A function whose drivers make all its calls is no root, unless it is one in another right.
        let is_covered = |id: &FunctionId| {
            self.covered.contains(id)
                && !self.rules.writers.contains(id)
                && !self.escapes.address_taken.contains(id)
        };
        all.filter(|id| !self.program.functions[*id].is_generated() && !is_covered(id)).collect()
    }

    /// Whether outside code may call a root while another one is running.
    pub fn is_reentrant(&self) -> bool {
        let is_once = |id| self.rules.calls_once && self.rules.entries.contains(&id);
        self.roots(true).into_iter().any(|id| !is_main(self.program, id) && !is_once(id))
    }

    /// Whether the one call of a run is the only one, so that no call finds what another has left.
    pub fn is_single_call(&self) -> bool {
        self.rules.calls_once && !self.is_reentrant()
    }

    /// Whether no outside code runs, before that call or during it.
    pub fn is_alone(&self) -> bool {
        let mut entries = self.rules.entries.iter();
        self.is_single_call()
            && !self.has_open_stub()
            && entries.all(|&id| is_main(self.program, id))
    }

    /// Whether a static holds objects for drivers. Only its driver passes its address on, and all of it
    /// is written before any of it is read.
    pub fn is_instance(&self, id: GlobalId) -> bool {
        self.program.globals[id].unit.is_none()
            && self.program.callers.type_of_instance(id).is_some()
    }

    /// Whether a root may keep pointers in an object, which its proofs then take for any input.
    pub fn keeps_pointers(&self, root: FunctionId) -> bool {
        let callers = &self.program.callers;
        callers.drivers.get(&root).is_some_and(|driver| {
            let changed = driver.bound.values().filter(|_| driver.changes);
            let mut types = changed
                .chain(driver.made.iter().map(|it| &it.0))
                .map(|it| &callers.object_types[it.ty]);
            types.any(|ty| ty.declared.iter().any(|&id| holds_pointers(self.program, id)))
        })
    }

    /// Whether a havoc reaches only what its arguments lead to. One that is given a function is
    /// there to call it, whatever the user accepts.
    pub fn is_confined(&self, havoc: &Havoc) -> bool {
        let types = &self.program.source_types;
        let parameters =
            havoc.stub.iter().flat_map(|&id| &self.program.functions[id].source_parameters);
        let mut pointees = parameters.filter_map(|it| types[it.source_type].pointee());
        let is_accepted = self.rules.accepted.contains(&Condition::Stub(havoc.stub))
            && (havoc.stub.is_some() || !self.pointed_to_write);
        (havoc.confined || is_accepted) && !pointees.any(|ty| types[ty].shape == Shape::Function)
    }

    /// Whether the declaration of a stub leaves room for a pointer in memory that it fills.
    pub fn may_store_pointers(&self, havoc: &Havoc) -> bool {
        let Some(stub) = havoc.stub.map(|id| &self.program.functions[id]) else { return true };
        let types = &self.program.source_types;
        let leads_to_pointers = |ty: SourceTypeId| match types[ty].shape {
            Shape::Pointer { target, .. } => {
                target.is_none_or(|it| holds_pointers(self.program, it))
            }
            _ => holds_pointers(self.program, ty),
        };
        let declared = stub.source_parameters.iter().map(|it| it.source_type);
        stub.source_parameters.is_empty()
            || declared.chain(stub.source_result).any(leads_to_pointers)
    }

    /// Whether some havoc that a run may reach is not confined.
    pub fn has_open_stub(&self) -> bool {
        self.escapes.generated.iter().any(|&id| self.is_open(id))
    }

    /// Whether a generated function is not confined.
    fn is_open(&self, id: FunctionId) -> bool {
        let mut steps = self.program.functions[id].body.instructions();
        steps.any(|step| matches!(&step.op, Op::Havoc(havoc) if !self.is_confined(havoc)))
    }

    /// Whether outside code leaves a global alone even if it has its address.
    pub fn is_owned(&self, id: GlobalId) -> bool {
        self.rules.accepted.contains(&Condition::Owned(id))
    }

    /// Whether a global holds any input whenever an entry is called.
    pub fn is_input(&self, id: GlobalId) -> bool {
        self.program.globals[id].role == GlobalRole::Input && !self.is_owned(id)
    }

    /// Whether a global that is an input may still hold this part of its initial value, though no
    /// input has it: an infinity, a NaN, or an address other than that of a separate object.
    pub fn is_beyond_inputs(&self, initial: Constant) -> bool {
        match initial {
            Constant::Float(value) => !value.is_finite(),
            Constant::Global(id, _) => {
                let mut scalars = self.program.globals[id].initial.iter().flatten();
                self.escapes.mutable.contains(&id)
                    || scalars.any(|&(_, it)| matches!(it, Constant::Float(it) if !it.is_finite()))
            }
            _ => false,
        }
    }

    /// The globals that outside code reaches without being given their address. It also reaches
    /// all that their pointers lead to.
    pub fn named_outside(&self) -> impl Iterator<Item = GlobalId> {
        let external = self.program.globals.ids().filter(|&id| self.program.globals[id].external);
        external.chain(self.escapes.numbered.iter().copied())
    }

    /// What keeps apart the memory behind a pointer among a root's parameters. `is_direct` tells
    /// what that pointer itself leads to from what is found through further ones.
    pub fn parameter_separation(
        &self,
        root: FunctionId,
        index: usize,
        is_direct: bool,
    ) -> Separation {
        Separation::of_parameter(self.program, &self.rules.accepted, (root, index), is_direct)
    }

    /// The same for what the input pointers in a global lead to.
    pub fn separation_behind(&self, id: GlobalId) -> Separation {
        Separation::behind_global(&self.rules.accepted, id)
    }

    /// The same for what the pointers from a havoc lead to, besides its arguments' memory. Only a
    /// stub that keeps pointers can give one that the program has already.
    pub fn stub_separation(&self) -> Separation {
        if self.shares_pointers { Separation::OpenStatic } else { Separation::Exclusive }
    }

    /// Those of some conditions that speak of roots' own parameters, or of what their code uses.
    pub fn named_by(
        &self,
        roots: &[FunctionId],
        conditions: &BTreeSet<Condition>,
    ) -> BTreeSet<Condition> {
        let reach = self.program.reach(roots.iter().copied());
        let taken = self.program.callers.driven().filter(|it| roots.contains(&it.0));
        let of_objects =
            BTreeSet::from_iter(taken.flat_map(|it| it.1).filter_map(ObjectType::condition));
        let is_named = |condition: &Condition| match *condition {
            _ if of_objects.contains(condition) => true,
            Condition::Separate(function, _) => roots.contains(&function),
            Condition::SeparateGlobal(id) | Condition::Owned(id) => reach.globals.contains(&id),
            Condition::Stub(stub) => stub.is_none_or(|id| reach.functions.contains(&id)),
            Condition::Strict => true,
        };
        conditions.iter().copied().filter(is_named).collect()
    }

    /// The conditions that are not accepted, and that a proof could use.
    pub fn open_conditions(&self) -> BTreeSet<Condition> {
        let (escapes, roots) = (&self.escapes, self.roots(true));
        let is_outside = |id: GlobalId| {
            escapes.reached.contains(&id)
                && (self.program.globals[id].external || escapes.stored.contains(&id))
        };
        let open_stubs: BTreeSet<Option<FunctionId>> = (escapes.generated.iter())
            .filter(|&&id| self.is_open(id))
            .map(|&id| self.program.functions[id].is_stub().then_some(id))
            .collect();
        let may_matter = |condition: &Condition| match *condition {
            Condition::Separate(function, _) => roots.contains(&function),
            Condition::Owned(id) if self.is_instance(id) => true,
            Condition::SeparateGlobal(id) | Condition::Owned(id) => is_outside(id),
            Condition::Stub(stub) => open_stubs.contains(&stub),
            Condition::Strict => true,
        };
        let all = conditions::all(self.program).into_iter();
        all.filter(|it| !self.rules.accepted.contains(it)).filter(may_matter).collect()
    }
}

fn writes(program: &Program, functions: &BTreeSet<FunctionId>) -> bool {
    functions.iter().flat_map(|&id| program.functions[id].body.instructions()).any(|step| {
        matches!(step.op, Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Unsupported(_))
    })
}

fn stub_writes(program: &Program, escapes: &Escapes) -> StubWrites {
    let called_back = program.reach(escapes.callbacks.iter().copied());
    let mut stored = called_back.globals.intersection(&escapes.stored);
    if !writes(program, &called_back.functions) {
        StubWrites::Input
    } else if stored.any(|id| escapes.mutable.contains(id) && !program.globals[*id].constant) {
        StubWrites::Anything
    } else {
        StubWrites::AnyNumbers
    }
}
