//! A guess at which globals each function writes. It steers the search and ranks witnesses, so it
//! need not be sound.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Callee, Constant, FunctionId, GlobalId, IdVec, Op, Program, Terminator, Type, ValueId,
};

/// The globals that each function writes, or writes through.
pub fn written_globals(program: &Program) -> IdVec<FunctionId, Vec<GlobalId>> {
    let global = |base: &Base| match *base {
        Base::Global(id) => Some(id),
        Base::Parameter(_) => None,
    };
    effects(program).map(|it| it.writes.iter().filter_map(global).collect())
}

/// Where a pointer comes from, through any number of offsets and loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Parameter(usize),
    Global(GlobalId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Effects {
    writes: BTreeSet<Base>,
    returns: Option<Base>,
}

/// What each function writes through. Chains of calls longer than the rounds are not followed.
fn effects(program: &Program) -> IdVec<FunctionId, Effects> {
    let mut effects = program.functions.map(|_| Effects::default());
    for _ in 0..6 {
        let mut changed = false;
        for (id, function) in program.functions.enumerated().rev() {
            let body = &function.body;
            let found = effects_of(body, &effects);
            changed |= found != effects[id];
            effects[id] = found;
        }
        if !changed {
            break;
        }
    }
    effects
}

fn effects_of(body: &Body, known: &IdVec<FunctionId, Effects>) -> Effects {
    let mut bases: IdVec<ValueId, Option<Base>> = body.values.map(|value| match value.constant {
        Some(Constant::Global(id, _)) => Some(Base::Global(id)),
        _ => None,
    });
    for (index, &id) in body.blocks[Body::ENTRY].parameters.iter().enumerate() {
        bases[id] = (body.values[id].ty == Type::Pointer).then_some(Base::Parameter(index));
    }
    let mut effects = Effects::default();
    for block in body.blocks.iter() {
        for step in &block.instructions {
            let base = match step.op {
                Op::Offset { base: from, .. } | Op::Load { address: from, .. } => bases[from],
                Op::Select(_, a, b) => bases[a].or(bases[b]),
                Op::Store { address: to, .. }
                | Op::Copy { target: to, .. }
                | Op::Fill { target: to, .. } => {
                    effects.writes.extend(bases[to]);
                    None
                }
                Op::Call(Callee::Direct(callee), ref arguments) => {
                    let here = |base: &Base| match *base {
                        Base::Parameter(index) => bases[*arguments.get(index)?],
                        global => Some(global),
                    };
                    effects.writes.extend(known[callee].writes.iter().filter_map(here));
                    known[callee].returns.as_ref().and_then(here)
                }
                _ => None,
            };
            if let Some(&result) =
                step.results.first().filter(|&&id| body.values[id].ty == Type::Pointer)
            {
                bases[result] = base;
            }
        }
        for edge in block.terminator.edges() {
            for (&to, &from) in body.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                bases[to] = bases[to].or(bases[from]);
            }
        }
        if let Terminator::Return(values) = &block.terminator {
            effects.returns = effects.returns.or(values.iter().find_map(|&id| bases[id]));
        }
    }
    effects
}
