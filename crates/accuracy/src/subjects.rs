//! A function and the drivers that call it on objects are one entry to the user.

use std::collections::BTreeSet;

use floatproof_environment::is_searched;
use floatproof_program::{Cast, Driver, FunctionId, ObjectTypeId, Op, Program, Rules};

/// The function that an entry is, or that it drives.
pub fn target(program: &Program, entry: FunctionId) -> FunctionId {
    program.callers.drivers.get(&entry).map_or(entry, |it| it.target)
}

/// The first entry for each such function, which stands for the others.
pub fn subjects(program: &Program, rules: &Rules) -> Vec<FunctionId> {
    let mut seen = BTreeSet::new();
    rules.entries.iter().copied().filter(|&it| seen.insert(target(program, it))).collect()
}

fn drivers_of(
    program: &Program,
    function: FunctionId,
) -> impl Iterator<Item = (FunctionId, &Driver)> {
    let all = program.callers.drivers.iter().map(|(&id, it)| (id, it));
    all.filter(move |(_, it)| it.target == function && !it.bound.is_empty())
}

/// Where witnesses for a function start: at a driver that gives it constructed objects, and at the
/// function itself if callers can make those in other ways.
pub(crate) fn starts(program: &Program, function: FunctionId) -> Vec<FunctionId> {
    let driver = drivers_of(program, function).next().map(|it| it.0);
    driver.into_iter().chain(is_searched(program, function).then_some(function)).collect()
}

/// The type of an object that a function is given, and that may hold the rounding errors of its
/// constructors and methods.
pub(crate) fn object_with_errors(program: &Program, function: FunctionId) -> Option<ObjectTypeId> {
    let rounds = |id: FunctionId| {
        let reach = program.reach([id]);
        let mut steps =
            reach.functions.iter().flat_map(|&it| program.functions[it].body.instructions());
        reach.globals.iter().any(|&it| !program.globals[it].constant)
            || steps.any(|it| {
                matches!(
                    it.op,
                    Op::Float(..)
                        | Op::Math(..)
                        | Op::Cast(Cast::FloatToFloat | Cast::IntToFloat(_), _)
                )
            })
    };
    let has_errors = |&ty: &ObjectTypeId| {
        program.callers.drivers.values().any(|driver| {
            let changes = driver.changes && driver.bound.values().any(|it| it.ty == ty);
            // What it makes from other objects may inherit their errors.
            let inherits = driver.bound.values().any(|it| it.ty != ty);
            (changes || driver.made.is_some_and(|it| it.0.ty == ty))
                && (inherits || rounds(driver.target))
        })
    };
    drivers_of(program, function)
        .flat_map(|(_, it)| it.bound.values().map(|it| it.ty))
        .find(has_errors)
}
