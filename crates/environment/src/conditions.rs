//! The conditions that can be stated of a program, and those that the user accepts.

use std::collections::BTreeSet;

use floatproof_program::{Condition, ObjectType, Program};

use crate::separation::{holds_pointers, needs_condition};
use crate::{Acceptance, Error, name_matches, pattern};

/// Every condition that says something of a program, whether or not a proof could use it.
pub(crate) fn all(program: &Program) -> Vec<Condition> {
    let mut all = Vec::from_iter(program.licence.unsafe_math.then_some(Condition::Strict));
    for (id, function) in program.functions.enumerated() {
        if function.is_generated() {
            all.push(Condition::Stub(function.is_stub().then_some(id)));
        } else {
            let indices = 0..function.source_parameters.len();
            let open = indices.filter(|&index| needs_condition(program, id, index));
            all.extend(open.map(|index| Condition::Separate(id, index)));
        }
    }
    for (id, global) in program.globals.enumerated().filter(|(_, it)| it.unit.is_some()) {
        let may_be_owned = !global.constant
            && global.initial.is_some()
            && !program.callers.written_elsewhere.contains(&id);
        all.extend(may_be_owned.then_some(Condition::Owned(id)));
        let may_point = global.source_type.is_none_or(|ty| holds_pointers(program, ty));
        let is_fixed = global.constant && global.initial.is_some();
        all.extend((may_point && !is_fixed).then_some(Condition::SeparateGlobal(id)));
    }
    all.extend(program.callers.object_types.iter().filter_map(ObjectType::condition));
    all
}

/// The conditions that some acceptances cover, and the indices of those that name nothing.
pub(crate) fn accept(
    program: &Program,
    acceptances: &[Acceptance],
) -> Result<(BTreeSet<Condition>, Vec<usize>), Error> {
    let (mut accepted, mut unused) = (BTreeSet::new(), Vec::new());
    if acceptances.is_empty() {
        return Ok((accepted, unused));
    }
    let all = all(program);
    for (index, acceptance) in acceptances.iter().enumerate() {
        let covered = covered(program, acceptance, &all)?;
        let names_something = !matches!(acceptance, Acceptance::Class(_) | Acceptance::Stub(None));
        unused.extend((names_something && covered.is_empty()).then_some(index));
        accepted.extend(covered);
    }
    Ok((accepted, unused))
}

fn covered(
    program: &Program,
    acceptance: &Acceptance,
    all: &[Condition],
) -> Result<Vec<Condition>, Error> {
    let functions = |glob: &str| {
        let (glob, all) = (pattern(glob)?, program.functions.enumerated());
        Ok(all.filter(move |(_, it)| name_matches(&glob, &it.name, &it.symbol)))
    };
    let globals = |glob: &str| {
        let (glob, all) = (pattern(glob)?, program.globals.enumerated());
        Ok(all.filter(move |(_, it)| name_matches(&glob, &it.name, &it.symbol)))
    };
    Ok(match acceptance {
        &Acceptance::Class(class) => all.iter().copied().filter(|it| it.class() == class).collect(),
        Acceptance::Separate { function, parameter } => {
            let found = functions(function)?.flat_map(|(id, it)| {
                // Unnamed parameters share a name, and so do those of a C++ pack.
                let all = it.source_parameters.iter().enumerate();
                let named = all.filter(|(_, own)| own.name == *parameter);
                named.map(move |(index, _)| Condition::Separate(id, index))
            });
            found.collect()
        }
        Acceptance::SeparateGlobal(name) => {
            globals(name)?.map(|(id, _)| Condition::SeparateGlobal(id)).collect()
        }
        Acceptance::Owned(name) => {
            let defined = globals(name)?.filter(|(_, it)| it.initial.is_some());
            defined.map(|(id, _)| Condition::Owned(id)).collect()
        }
        Acceptance::Stub(Some(name)) => {
            let stubs = functions(name)?.filter(|(_, it)| it.is_stub());
            stubs.map(|(id, _)| Condition::Stub(Some(id))).collect()
        }
        Acceptance::Stub(None) => vec![Condition::Stub(None)],
    })
}
