//! Where the pointer that a function returns comes from.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Callee, Constant, FunctionId, Instruction, IntOp, Op, Program, Terminator, ValueId,
};

/// Allocators are wrapped no deeper than this.
const MAX_DEPTH: u32 = 4;

/// The values other than null that a body may return first, before any choice between them.
pub(super) fn returned(body: &Body) -> BTreeSet<ValueId> {
    let ends = body.blocks.iter().filter_map(|block| match &block.terminator {
        Terminator::Return(values) => values.first().copied(),
        _ => None,
    });
    let (mut pending, mut seen, mut found) =
        (Vec::from_iter(ends), BTreeSet::new(), BTreeSet::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) || body.values[value].constant == Some(Constant::Null) {
            continue;
        }
        let before = pending.len();
        for edge in body.blocks.iter().flat_map(|block| block.terminator.edges()) {
            let pairs = body.blocks[edge.target].parameters.iter().zip(&edge.arguments);
            pending.extend(pairs.filter(|pair| *pair.0 == value).map(|pair| *pair.1));
        }
        if let Some(&Instruction { op: Op::Select(_, a, b), .. }) = definition(body, value) {
            pending.extend([a, b]);
        }
        found.extend((pending.len() == before).then_some(value));
    }
    found
}

fn definition(body: &Body, value: ValueId) -> Option<&Instruction> {
    body.instructions().find(|step| step.results.contains(&value))
}

/// Whether a function returns null, or an allocation of exactly this size that it has made.
pub(super) fn returns_new(program: &Program, function: FunctionId, size: u64) -> bool {
    is_new(program, function, &[], size, MAX_DEPTH)
}

fn is_new(
    program: &Program,
    id: FunctionId,
    known: &[Option<u128>],
    size: u64,
    depth: u32,
) -> bool {
    let body = &program.functions[id].body;
    let sources = returned(body);
    let is_allocation = |&value: &ValueId| match definition(body, value).map(|step| &step.op) {
        Some(&Op::Allocate { size: asked, .. }) => number(body, known, asked) == Some(size.into()),
        Some(Op::Call(Callee::Direct(callee), arguments)) if depth > 0 => {
            let passed = Vec::from_iter(arguments.iter().map(|&it| number(body, known, it)));
            is_new(program, *callee, &passed, size, depth - 1)
        }
        _ => false,
    };
    !sources.is_empty() && sources.iter().all(is_allocation)
}

/// The value of an integer, given those of some parameters.
fn number(body: &Body, known: &[Option<u128>], value: ValueId) -> Option<u128> {
    if let Some(Constant::Int { bits, .. }) = body.values[value].constant {
        return Some(bits);
    }
    match definition(body, value).map(|step| &step.op) {
        Some(&Op::Int(IntOp::Mul, a, b)) => {
            number(body, known, a)?.checked_mul(number(body, known, b)?)
        }
        Some(_) => None,
        None => {
            *known.get(body.blocks[Body::ENTRY].parameters.iter().position(|&it| it == value)?)?
        }
    }
}

/// Whether a function, or one that it calls, allocates anything.
pub(super) fn allocates(program: &Program, function: FunctionId) -> bool {
    let reached = program.reach([function]).functions;
    let mut steps = reached.iter().flat_map(|&id| program.functions[id].body.instructions());
    steps.any(|step| matches!(step.op, Op::Allocate { .. }))
}
