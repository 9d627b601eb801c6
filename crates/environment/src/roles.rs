//! What the surroundings may do to each global, and the table of interrupt handlers.

use std::collections::BTreeSet;

use floatproof_program::interpreter::{Interpreter, Scalar};
use floatproof_program::{
    Condition, Constant, FunctionId, Global, GlobalId, GlobalRole, Program, Rules, Shape,
    SourceType, Type,
};

use crate::effects::written_globals;
use crate::objects::held_types;

/// Whether a function is the one that a whole program starts at. Nothing else calls it.
pub(crate) fn is_main(program: &Program, id: FunctionId) -> bool {
    program.functions[id].symbol == "main"
}

/// Whether some entries are just the start of a whole program.
pub fn is_whole(program: &Program, entries: &[FunctionId]) -> bool {
    entries.iter().all(|&id| is_main(program, id))
}

/// Nothing has written the globals of a whole program when it starts.
pub(crate) fn start_from_initial_values(program: &mut Program) {
    let stated = &program.callers.input_globals;
    for id in program.globals.ids().filter(|id| !stated.contains(id)) {
        let global = &mut program.globals[id];
        if global.role == GlobalRole::Input && global.initial.is_some() {
            global.role = GlobalRole::Evolving;
        }
    }
}

/// A global that has no value but zero, and that the code only reads, is there for callers to set.
/// That is how generated control code takes its inputs.
pub(crate) fn open_unwritten_globals(program: &mut Program) {
    let written = BTreeSet::from_iter(written_globals(program).iter().flatten().copied());
    let is_blank = |global: &Global| {
        let mut scalars = global.initial.iter().flatten();
        global.role == GlobalRole::Input && scalars.all(|it| Scalar::from(it.1).bits() == 0)
    };
    let blank = program.globals.enumerated().filter(|it| is_blank(it.1)).map(|it| it.0);
    let is_unwritten =
        |id: &GlobalId| !written.contains(id) && !program.callers.written_elsewhere.contains(id);
    let unwritten = Vec::from_iter(blank.filter(is_unwritten));
    program.callers.input_globals.extend(unwritten);
}

/// Lets code of the build that is not linked write a global. That is no caller's doing, so no
/// condition rules it out.
pub fn open_to_unlinked_code(program: &mut Program, id: GlobalId) {
    let Global { constant, external, source_type, size, .. } = program.globals[id];
    if constant || !program.callers.written_elsewhere.insert(id) || external {
        return;
    }
    program.globals[id].external = true;
    // Input is finite, but what a file keeps in its statics need not be. Bytes may be any float.
    let is_float =
        |&it: &_| matches!(program.source_types[it].shape, Shape::Float(_) | Shape::Complex(_));
    if source_type.is_none_or(|ty| held_types(program, ty, 0).iter().any(is_float)) {
        let shape = Shape::Array(program.plain_type(Type::Int(8)), size);
        let bytes = SourceType { name: String::new(), size: size.unwrap_or(0), shape };
        program.globals[id].source_type = Some(program.source_types.push(bytes));
    }
}

/// Gives each global its role in witnesses. Other files can write an external one, so it is an
/// input, unless it is owned or setup writes it: then it is the library's own setting.
pub fn assign_roles(program: &mut Program, setup: &[FunctionId], accepted: &BTreeSet<Condition>) {
    let rules = Rules { setup: setup.to_vec(), ..Rules::default() };
    let set_up: BTreeSet<GlobalId> = Interpreter::new(program, &rules).written_by_setup().collect();
    for id in program.globals.ids() {
        let global = &mut program.globals[id];
        global.role = if global.initial.is_none() {
            GlobalRole::Input
        } else if global.constant {
            GlobalRole::Constant
        } else if global.external
            && !set_up.contains(&id)
            && !accepted.contains(&Condition::Owned(id))
        {
            GlobalRole::Input
        } else {
            GlobalRole::Evolving
        };
    }
}

/// The globals that a witness may write in a havoc that is not confined. Proofs allow for more: see
/// [`crate::Surroundings::named_outside`].
pub fn stub_outputs(program: &Program) -> impl Iterator<Item = GlobalId> {
    let is_output =
        |global: &Global| global.role == GlobalRole::Input && global.external && !global.constant;
    program.globals.enumerated().filter(move |(_, global)| is_output(global)).map(|(id, _)| id)
}

/// Adds a table of functions that no code refers to, so that they may be called with anything.
pub(crate) fn add_vector_table(program: &mut Program, handlers: &[FunctionId]) {
    if handlers.is_empty() {
        return;
    }
    let step = program.target.pointer_bytes;
    let offsets = (0..).step_by(step.into());
    program.globals.push(Global {
        name: "(handlers)".to_owned(),
        symbol: "(handlers)".to_owned(),
        unit: None,
        role: GlobalRole::Constant,
        size: Some(handlers.len() as u64 * u64::from(step)),
        external: false,
        constant: true,
        initial: Some(offsets.zip(handlers.iter().map(|&id| Constant::Function(id))).collect()),
        source_type: None,
        position: None,
    });
}

/// Lets runs go on after an exception in code that only `writers` reach. No report shows that
/// exception, so proofs must allow for its result.
pub(crate) fn let_writers_go_on<'a>(
    program: &mut Program,
    writers: &[FunctionId],
    checked: impl Iterator<Item = &'a FunctionId>,
) {
    let checked = BTreeSet::from_iter(program.reach(checked.copied()).sites(program));
    for site in Vec::from_iter(program.reach(writers.iter().copied()).sites(program)) {
        program.sites[site].ends_run &= checked.contains(&site);
    }
}
