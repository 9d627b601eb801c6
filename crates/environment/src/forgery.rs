//! What a witness does that no ordinary caller would.

use std::collections::BTreeSet;

use floatproof_program::{GlobalId, Input, Program, StubTarget};

/// One way in which a witness is forged. Such a witness is used only if no other is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Forgery {
    /// It sets a global that the sources define.
    Global(GlobalId),
    /// It has a stub write a global.
    StubWrite(GlobalId),
}

/// All the ways in which an input is forged.
pub fn forgeries(program: &Program, input: &Input) -> BTreeSet<Forgery> {
    let set = input.globals.iter().filter(|&&(id, _)| program.globals[id].initial.is_some());
    let writes = input.stub_calls.iter().flat_map(|call| &call.writes);
    let written = writes.filter_map(|&(target, _)| match target {
        StubTarget::Global(id) => Some(Forgery::StubWrite(id)),
        StubTarget::Argument(_) => None,
    });
    set.map(|&(id, _)| Forgery::Global(id)).chain(written).collect()
}
