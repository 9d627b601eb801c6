//! What a witness does that no ordinary caller would, and what no caller can do at all.

use std::collections::BTreeSet;

use floatproof_program::{
    Call, Datum, FunctionId, GlobalId, Input, ObjectType, ObjectTypeId, Program, Protection, Rules,
    SourceTypeId, StubTarget,
};

use crate::misuse;
use crate::objects::held_types;
use crate::roles::is_main;

/// How many pointers are followed to see whether an argument leads to an object.
const MAX_POINTERS: u32 = 3;

/// One way in which a witness is forged. Such a witness is used only if no other is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Forgery {
    /// It sets the fields of an object, where a caller would use a constructor.
    Object(ObjectTypeId),
    /// It sets a global that the sources define.
    Global(GlobalId),
    /// It has a stub write one.
    StubWrite(GlobalId),
    /// It calls a function that only its own library can name.
    Restricted(FunctionId),
    /// It gives an enumeration a value that has no name.
    Enumerator(SourceTypeId),
    /// It sets the links between the nodes of a list, a map or a set.
    Nodes,
}

/// Whether a witness would be forged if it set a global.
pub fn is_kept_by_callers(program: &Program, id: GlobalId) -> bool {
    program.globals[id].initial.is_some() && !program.callers.input_globals.contains(&id)
}

/// All the ways in which an input is forged.
pub fn forgeries(program: &Program, input: &Input) -> BTreeSet<Forgery> {
    let set = input.globals.iter().map(|it| it.0).filter(|&id| is_kept_by_callers(program, id));
    let writes = input.stub_calls.iter().flat_map(|call| &call.writes);
    let written = writes.filter_map(|&(target, _)| match target {
        StubTarget::Global(id) => Some(Forgery::StubWrite(id)),
        StubTarget::Argument(_) => None,
    });
    let mut found: BTreeSet<Forgery> = set.map(Forgery::Global).chain(written).collect();
    for run in input.calls.chunk_by(|a, b| a == b) {
        let function = run[0].function;
        let is_restricted = program.callers.restricted.contains(&function);
        found.extend(is_restricted.then_some(Forgery::Restricted(function)));
        found.extend(forged_objects(program, input, &run[0]).map(Forgery::Object));
        found.extend(misuse::misused(program, input, &run[0]));
    }
    found
}

/// The types of the objects whose fields a call takes from its input.
fn forged_objects(
    program: &Program,
    input: &Input,
    call: &Call,
) -> impl Iterator<Item = ObjectTypeId> {
    let (callers, function) = (&program.callers, &program.functions[call.function]);
    let driver = callers.drivers.get(&call.function);
    let is_made = |at| driver.is_some_and(|it| it.made.is_some_and(|made| made.1 == Some(at)));
    let mut found = BTreeSet::new();
    for (at, parameter) in function.source_parameters.iter().enumerate() {
        let is_own = is_made(at) || driver.is_some_and(|it| it.bound.contains_key(&at));
        if callers.object_types.is_empty() || is_own {
            continue;
        }
        let is_set = |index: usize| match call.arguments.get(index) {
            Some(&Datum::Object(id)) => !input.objects[id].cells.is_empty(),
            Some(Datum::Null) | None => false,
            Some(_) => true,
        };
        if parameter.passing.scalars().any(is_set) {
            let held = held_types(program, parameter.source_type, MAX_POINTERS);
            let types = callers.object_types.enumerated();
            let types = types.filter(|(_, ty)| !ty.declared.is_disjoint(&held));
            // What a constructor finds in its object, its caller has put there.
            let is_input = |ty: &ObjectType| {
                ty.protection == Protection::Open
                    && ty.constructors.iter().any(|it| it.0 == call.function)
            };
            found.extend(types.filter(|(_, ty)| !is_input(ty)).map(|it| it.0));
        }
    }
    found.into_iter()
}

/// Whether a witness should start from an entry. Where a driver gives it private objects, any other
/// value of them is at best a guess.
pub fn is_searched(program: &Program, entry: FunctionId) -> bool {
    program.callers.methods.get(&entry).is_none_or(|&it| it < Protection::Private)
}

/// Whether a search should call a function before an entry. It calls constructors as they are needed.
pub fn may_precede(
    program: &Program,
    rules: &Rules,
    earlier: FunctionId,
    entry: FunctionId,
) -> bool {
    let driver = program.callers.drivers.get(&earlier);
    let only_constructs =
        program.functions[earlier].is_driver() && driver.is_none_or(|it| it.bound.is_empty());
    let has_driver = program.callers.drivers.contains_key(&entry)
        && program.callers.methods.contains_key(&earlier);
    let is_single = rules.calls_once || is_main(program, earlier) || is_main(program, entry);
    !(is_single || only_constructs || has_driver) && is_searched(program, earlier)
}

/// Whether some caller could give an input.
pub fn is_possible(program: &Program, rules: &Rules, input: &Input) -> bool {
    let is_encapsulated = |it: &Forgery| matches!(*it, Forgery::Object(ty) if program.callers.object_types[ty].protection == Protection::Encapsulated);
    let called: BTreeSet<FunctionId> = input.calls.iter().map(|call| call.function).collect();
    let is_single = rules.calls_once || called.iter().any(|&id| is_main(program, id));
    (input.calls.len() <= 1 || !is_single)
        && called.iter().all(|&id| is_searched(program, id))
        && !forgeries(program, input).iter().any(is_encapsulated)
}
