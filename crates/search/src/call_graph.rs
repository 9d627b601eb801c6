//! The call graph, and which entries write state that others read. These only steer the fuzzer, so
//! they need not be sound.

use std::collections::BTreeSet;

use floatproof_environment::{may_precede, written_globals};
use floatproof_program::{
    Body, Callee, Constant, Function, FunctionId, GlobalId, GlobalRole, IdVec, Op, Program, Shape,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::jit::Code;

/// Facts about the functions of a program.
pub struct CallGraph {
    /// The functions that each one may call, or whose address it holds.
    pub uses: IdVec<FunctionId, Vec<FunctionId>>,
    is_entry: IdVec<FunctionId, bool>,
    /// How many entries reach each function, and how many do so without another entry between.
    sharing: IdVec<FunctionId, (u32, u32)>,
    /// For each entry, the entries that write state that it can see.
    pub state_writers: IdVec<FunctionId, Vec<FunctionId>>,
}

impl CallGraph {
    pub fn new(code: &Code<'_>) -> Self {
        let (program, rules) = (code.program, code.rules);
        let (mut uses, mut globals) = (code.callees.clone(), IdVec::<FunctionId, _>::new());
        let mut taken = BTreeSet::new();
        for (id, function) in program.functions.enumerated() {
            let (functions, seen) = mentions(program, &function.body);
            uses[id].extend(&functions);
            taken.extend(functions);
            let evolves = |&id: &GlobalId| {
                program.globals[id].role != GlobalRole::Constant
                    && program.globals[id].initial.is_some()
            };
            globals.push(seen.into_iter().filter(evolves).collect::<Vec<_>>());
        }
        add_indirect_callees(program, &mut uses, &taken);
        forget_log_settings(program, &uses, &mut globals);
        let written = written_globals(program);
        let mut sharing = program.functions.map(|_| (0, 0));
        let mut is_entry = program.functions.map(|_| false);
        rules.entries.iter().for_each(|&entry| is_entry[entry] = true);
        let mut writers = program.globals.map(|_| BTreeSet::new());
        let reaches: Vec<_> = rules.callable().map(|entry| (entry, reach(&uses, entry))).collect();
        for (entry, reach) in &reaches {
            let share = u32::from(is_entry[*entry]);
            reach_before(&uses, *entry, |id| is_entry[id])
                .into_iter()
                .for_each(|id| sharing[id].1 += share);
            for &function in reach {
                sharing[function].0 += share;
                for &id in &written[function] {
                    writers[id].insert(*entry);
                }
            }
        }
        let mut state_writers = program.functions.map(|_| Vec::new());
        for (entry, reach) in &reaches {
            let seen: BTreeSet<_> = reach.iter().flat_map(|&function| &globals[function]).collect();
            let all: BTreeSet<_> = seen.into_iter().flat_map(|&id| &writers[id]).copied().collect();
            let may_precede = |&it: &FunctionId| may_precede(program, rules, it, *entry);
            state_writers[*entry] = all.into_iter().filter(may_precede).collect();
        }
        Self { uses, is_entry, sharing, state_writers }
    }

    /// An entry's share of the work on each function. Other entries work on a shared function too,
    /// and those that are nearest to it have the best chance.
    pub fn shares(&self, entry: FunctionId) -> FxHashMap<FunctionId, f32> {
        let share = |entries: u32| 1.0 / entries.max(1) as f32;
        let all = reach(&self.uses, entry).into_iter().map(|id| (id, share(self.sharing[id].0)));
        let near = reach_before(&self.uses, entry, |id| self.is_entry[id]);
        all.chain(near.into_iter().map(|id| (id, share(self.sharing[id].1)))).collect()
    }
}

/// Takes the pointer variables from the `globals` of each function that only reports: it computes
/// nothing, and neither returns a value nor stores through a pointer. Every entry of a library may
/// share such a stream or error handler, and calls in sequence would then take most of the search.
fn forget_log_settings(
    program: &Program,
    uses: &IdVec<FunctionId, Vec<FunctionId>>,
    globals: &mut IdVec<FunctionId, Vec<GlobalId>>,
) {
    let is_pointer = |id: GlobalId| {
        let declared = program.globals[id].source_type.map(|it| &program.source_types[it].shape);
        matches!(declared, Some(Shape::Pointer { .. }))
    };
    let computes = program.functions.map(|Function { body, .. }| {
        body.instructions().any(|step| match step.op {
            Op::Store { address: to, .. } | Op::Copy { target: to, .. } => {
                body.values[to].constant.is_none()
            }
            Op::Probe(..) => true,
            _ => step.site.is_some(),
        })
    });
    for (id, function) in program.functions.enumerated() {
        let is_own = |it: &FunctionId| !program.functions[*it].is_generated();
        if function.results.is_empty()
            && globals[id].iter().any(|&it| is_pointer(it))
            && !reach(uses, id).into_iter().filter(is_own).any(|it| computes[it])
        {
            globals[id].retain(|&it| !is_pointer(it));
        }
    }
}

/// A call through a pointer may go to any function of its type whose address is taken.
fn add_indirect_callees(
    program: &Program,
    uses: &mut IdVec<FunctionId, Vec<FunctionId>>,
    taken: &BTreeSet<FunctionId>,
) {
    for (id, function) in program.functions.enumerated() {
        for step in function.body.instructions() {
            if let Op::Call(Callee::Indirect { unknown, .. }, _) = step.op {
                uses[id].extend(taken.iter().filter(|&&it| program.fits_call(it, unknown)));
            }
        }
    }
}

/// A function and all that it uses, directly or not.
pub fn reach(uses: &IdVec<FunctionId, Vec<FunctionId>>, start: FunctionId) -> Vec<FunctionId> {
    reach_before(uses, start, |_| false)
}

/// The same, without the functions that are `barred` and what only they lead to.
fn reach_before(
    uses: &IdVec<FunctionId, Vec<FunctionId>>,
    start: FunctionId,
    barred: impl Fn(FunctionId) -> bool,
) -> Vec<FunctionId> {
    let mut seen = FxHashSet::from_iter([start]);
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&function) = found.get(next) {
        found.extend(uses[function].iter().filter(|&&id| !barred(id) && seen.insert(id)));
        next += 1;
    }
    found
}

/// The functions and globals whose addresses a body holds, or those globals do.
fn mentions(program: &Program, body: &Body) -> (BTreeSet<FunctionId>, BTreeSet<GlobalId>) {
    let values = body.values.iter();
    let mut constants: Vec<Constant> = values.filter_map(|value| value.constant).collect();
    let (mut functions, mut globals) = (BTreeSet::new(), BTreeSet::new());
    while let Some(constant) = constants.pop() {
        match constant {
            Constant::Function(id) => drop(functions.insert(id)),
            Constant::Global(id, _) if globals.insert(id) => {
                constants.extend(program.globals[id].initial.iter().flatten().map(|it| it.1));
            }
            _ => {}
        }
    }
    (functions, globals)
}
