//! The table of what cannot be written as code.

use std::collections::BTreeSet;

use floatproof_program::{Constant, FunctionId, GlobalId, Op, Program, Rules};

use crate::{Escapes, Regions};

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
        Self { program, rules, escapes, regions: Regions::new(program), stub_writes }
    }

    /// The functions that outside code may call with any input, at any time after setup. Callbacks
    /// are among them only if some run lets outside code act.
    pub fn roots(&self, with_callbacks: bool) -> BTreeSet<FunctionId> {
        let callbacks = self.escapes.callbacks.iter().filter(|_| with_callbacks);
        let all = self.rules.entries.iter().chain(&self.escapes.handlers).chain(callbacks);
        all.copied().filter(|&id| !self.program.functions[id].is_generated()).collect()
    }

    /// Whether a global that is an input may still hold this part of its initial value. Its other
    /// pointers lead to separate objects, so the address of a writable global is not among them.
    pub fn keeps_initial_alias(&self, initial: Constant) -> bool {
        matches!(initial, Constant::Global(target, _) if self.escapes.mutable.contains(&target))
    }

    /// The globals that a havoc reaches without being given their address. It also reaches all
    /// that their pointers lead to.
    pub fn shared_with_stubs(&self) -> impl Iterator<Item = GlobalId> {
        let external = self.escapes.reached.iter().filter(|&&id| self.program.globals[id].external);
        external.chain(&self.escapes.numbered).copied()
    }
}

fn stub_writes(program: &Program, escapes: &Escapes) -> StubWrites {
    let called_back = program.reach(escapes.callbacks.iter().copied());
    let mut code =
        called_back.functions.iter().flat_map(|&id| program.functions[id].body.instructions());
    let writes = code.any(|step| {
        matches!(step.op, Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Unsupported(_))
    });
    let mut stored = called_back.globals.intersection(&escapes.stored);
    if !writes {
        StubWrites::Input
    } else if stored.any(|id| escapes.mutable.contains(id) && !program.globals[*id].constant) {
        StubWrites::Anything
    } else {
        StubWrites::AnyNumbers
    }
}
