//! Which entries a witness has any use for. Many of a large library have nothing to check, and
//! compiling those natively would take most of the time.

use std::collections::BTreeSet;

use floatproof_program::{Callee, FunctionId, GlobalId, Op, Program, Rules};

/// The functions that a witness may call: those that may meet a goal, and those that share state
/// with one of them.
pub(crate) fn of_use(program: &Program, rules: &Rules) -> BTreeSet<FunctionId> {
    let may_meet_goal = program.functions.map(|function| {
        function.body.sites().any(|site| !rules.checked(program, site).is_empty())
            || (function.body.instructions())
                .any(|it| matches!(it.op, Op::Probe(..) | Op::Call(Callee::Indirect { .. }, _)))
    });
    let (mut found, mut others) = (BTreeSet::from_iter(rules.setup.iter().copied()), Vec::new());
    let (callers, mut state) = (&program.callers, BTreeSet::<GlobalId>::new());
    let mut types_taken = BTreeSet::new();
    for root in rules.callable() {
        let reach = program.reach([root]);
        if reach.functions.iter().any(|&id| may_meet_goal[id]) {
            found.insert(root);
            state.extend(reach.globals);
            let taken = callers.drivers.get(&root).into_iter().flat_map(|it| it.bound.values());
            types_taken.extend(taken.map(|it| it.ty));
        } else {
            others.push((root, reach.globals));
        }
    }
    // Earlier calls make no difference to an object that is only made.
    let only_made = callers.object_types.enumerated().filter(|it| !types_taken.contains(&it.0));
    only_made.flat_map(|it| &it.1.instances).for_each(|id| _ = state.remove(id));
    state.retain(|&id| !program.globals[id].constant);
    found.extend(others.into_iter().filter(|it| !it.1.is_disjoint(&state)).map(|it| it.0));
    found
}
