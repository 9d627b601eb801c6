//! Hashes of what an entry's proofs depend on besides the code that it reaches.

use std::collections::BTreeSet;

use floatproof_analysis::StaticUsers;
use floatproof_environment::Surroundings;
use floatproof_load::Loaded;
use floatproof_program::{FunctionId, Program};

use crate::digest::{Digests, Hashed, digest};

pub(crate) struct Contexts<'a> {
    program: &'a Program,
    statics: &'a StaticUsers,
    digests: &'a Digests,
    surroundings: Surroundings<'a>,
    /// What any entry may call through a pointer, and the roots that are no entries: callbacks,
    /// handlers, and the writers in other files.
    indirect: Hashed,
    /// The same with all writers of statics.
    with_writers: Hashed,
    /// A hash of what outside code can do to any entry, which the whole program decides.
    outside: u128,
}

impl<'a> Contexts<'a> {
    pub fn new(loaded: &'a Loaded, digests: &'a Digests, statics: &'a StaticUsers) -> Self {
        let program = &loaded.project.program;
        let mut indirect = loaded.indirect_callees();
        indirect.extend(&statics.other_roots);
        let surroundings = Surroundings::of(program, &loaded.rules);
        let outside = digest((
            statics.calls_stub,
            surroundings.has_open_stub(),
            surroundings.is_reentrant(),
            surroundings.stub_writes as u8,
            surroundings.stub_separation() as u8,
            indirect.len(),
        ));
        let all = indirect.iter().chain(&statics.writers).copied();
        let with_writers = digests.after(&Hashed::default(), all);
        let indirect = digests.after(&Hashed::default(), indirect);
        Self { program, statics, digests, surroundings, indirect, with_writers, outside }
    }

    /// One hash for all of the code, since it matters which globals its parts share.
    pub fn of(&self, entry: FunctionId) -> u128 {
        let StaticUsers { readers, writers: _, other_roots, calls_stub: _ } = self.statics;
        let reads = readers.contains(&entry) || !readers.is_disjoint(other_roots);
        let shared = if reads { &self.with_writers } else { &self.indirect };
        digest((self.digests.after(shared, [entry]).hash, reads, self.outside, self.escapes(entry)))
    }

    /// A hash of what other code can do to the globals that an entry uses. Code that writes no
    /// static can still hand out the address of one.
    fn escapes(&self, entry: FunctionId) -> u128 {
        let escapes = &self.surroundings.escapes;
        let globals = self.program.reach([entry]).globals.into_iter();
        let writable = globals.filter(|&id| !self.program.globals[id].constant);
        let facts = writable.map(|id| {
            let sets = [&escapes.mutable, &escapes.stored, &escapes.numbered];
            (&self.program.globals[id].symbol, sets.map(|set| set.contains(&id)))
        });
        digest(facts.collect::<BTreeSet<_>>())
    }
}
