//! Making each test vector of a decision a goal.
//!
//! Where only one sequence of outcomes leads to a condition, the condition's own probe identifies
//! the vector. Where several do, as to `c` in `(a || b) && c`, a copy of the program numbers them
//! in a variable, and fires one new probe for each number. The numbering is that of Ball and Larus
//! ("Efficient Path Profiling", 1996).

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{
    Block, BlockId, Body, Constant, Edge, Goal, IdVec, Instruction, IntOp, Op, ProbeId, Program,
    Terminator, Type, Value, ValueId,
};

use crate::decisions::{Decision, Decisions};
use crate::probes::fired_in;

const NUMBER: Type = Type::Int(32);

/// The goal of each vector, by its decision and its index.
pub(crate) type VectorGoals = BTreeMap<(ProbeId, usize), Goal>;

/// How the sequences that lead to the conditions of one decision are numbered.
#[derive(Default)]
struct Numbering {
    /// What an outcome adds to the number. The sum is different for each way to one condition.
    weights: BTreeMap<(ProbeId, bool), u32>,
    /// The probe that stands in for a condition when the number has this value.
    stand_ins: BTreeMap<ProbeId, BTreeMap<u32, ProbeId>>,
    conditions: BTreeSet<ProbeId>,
}

/// A program that runs like `original`, in which each vector is a goal.
pub(crate) fn instrument(original: &Program, decisions: &Decisions) -> (Program, VectorGoals) {
    let (mut program, mut goals) = (original.clone(), VectorGoals::new());
    let mut numberings = BTreeMap::new();
    for (&first, decision) in &decisions.0 {
        let (mut numbering, counts) = number(decision);
        for (index, vector) in decision.vectors.iter().enumerate() {
            let Some((&(mut probe, truth), before)) = vector.split_last() else { continue };
            if counts[&probe] > 1 {
                let sum = before.iter().map(|step| numbering.weights[step]).sum();
                let stand_in = numbering.stand_ins.entry(probe).or_default().entry(sum);
                probe = *stand_in
                    .or_insert_with(|| program.probes.push(original.probes[probe].clone()));
            }
            goals.insert((first, index), Goal::Pass(probe, truth));
        }
        if !numbering.stand_ins.is_empty() {
            numberings.insert(first, numbering);
        }
    }
    for body in program.functions.iter_mut().map(|function| &mut function.body) {
        let fired: BTreeSet<ProbeId> = fired_in(body).collect();
        for (&first, numbering) in fired.iter().filter_map(|it| numberings.get_key_value(it)) {
            let numbers = add_variable(body, first, numbering);
            add_stand_ins(body, &numbers, numbering);
            body.order_blocks();
        }
    }
    (program, goals)
}

/// The weights, and how many sequences lead to each condition.
fn number(decision: &Decision) -> (Numbering, BTreeMap<ProbeId, u32>) {
    let mut ways: BTreeMap<ProbeId, BTreeSet<&[(ProbeId, bool)]>> = BTreeMap::new();
    for vector in &decision.vectors {
        for (index, &(probe, _)) in vector.iter().enumerate() {
            ways.entry(probe).or_default().insert(&vector[..index]);
        }
    }
    let counts: BTreeMap<ProbeId, u32> =
        ways.iter().map(|(&it, all)| (it, all.len() as u32)).collect();
    let mut numbering = Numbering { conditions: ways.keys().copied().collect(), ..<_>::default() };
    for all in ways.values() {
        let steps: BTreeSet<_> = all.iter().filter_map(|way| way.last()).collect();
        let mut taken = 0;
        for &step in steps {
            numbering.weights.insert(step, taken);
            taken += counts[&step.0];
        }
    }
    (numbering, counts)
}

fn constant(body: &mut IdVec<ValueId, Value>, bits: u32) -> ValueId {
    let constant = Some(Constant::Int { width: 32, bits: bits.into() });
    body.push(Value { ty: NUMBER, constant, name: None })
}

fn variable(values: &mut IdVec<ValueId, Value>) -> ValueId {
    values.push(Value { ty: NUMBER, constant: None, name: None })
}

fn probe_of(step: &Instruction, numbering: &Numbering) -> Option<(ProbeId, Option<ValueId>)> {
    match step.op {
        Op::Probe(probe, truth) if numbering.conditions.contains(&probe) => Some((probe, truth)),
        _ => None,
    }
}

/// Computes the number in SSA form. Returns its value before each probe, by block and index.
fn add_variable(
    body: &mut Body,
    first: ProbeId,
    numbering: &Numbering,
) -> Vec<(BlockId, usize, ValueId)> {
    let leading = body.blocks.map(|block| {
        block.instructions.iter().find_map(|step| probe_of(step, numbering)).map(|it| it.0)
    });
    let sources = body.predecessors();
    // The blocks in the middle of the decision get the number as a parameter.
    let mut pending: Vec<BlockId> = leading.ids().filter(|&id| leading[id].is_some()).collect();
    let mut inside = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if leading[id] != Some(first) && id != Body::ENTRY && inside.insert(id) {
            pending.extend(&sources[id]);
        }
    }
    let Body { blocks, values, .. } = body;
    let (zero, mut numbers) = (constant(values, 0), Vec::new());
    for id in blocks.ids() {
        let block = &mut blocks[id];
        let mut number = zero;
        if inside.contains(&id) {
            number = variable(values);
            block.parameters.push(number);
        }
        for step in std::mem::take(&mut block.instructions) {
            let (found, position) = (probe_of(&step, numbering), step.position);
            block.instructions.push(step);
            let Some((probe, truth)) = found else { continue };
            if probe == first {
                number = zero;
            }
            numbers.push((id, block.instructions.len() - 1, number));
            let weight = |truth| numbering.weights.get(&(probe, truth)).copied().unwrap_or(0);
            let [if_false, if_true] = [false, true].map(|it| constant(values, weight(it)));
            let mut emit = |op| {
                let result = variable(values);
                let results = [result].into_iter().collect();
                block.instructions.push(Instruction { op, results, site: None, position });
                result
            };
            let added = truth.map_or(if_true, |truth| emit(Op::Select(truth, if_true, if_false)));
            number = emit(Op::Int(IntOp::Add, number, added));
        }
        let edges = block.terminator.edges_mut().into_iter();
        edges.filter(|edge| inside.contains(&edge.target)).for_each(|it| it.arguments.push(number));
    }
    numbers
}

/// Cuts the block before each probe that has stand-ins, and switches on the number there.
fn add_stand_ins(body: &mut Body, numbers: &[(BlockId, usize, ValueId)], numbering: &Numbering) {
    let edge = |target| Edge { target, arguments: Vec::new() };
    for &(id, index, value) in numbers.iter().rev() {
        let step = body.blocks[id].instructions[index].clone();
        let Some((probe, truth)) = probe_of(&step, numbering) else { continue };
        let Some(stand_ins) = numbering.stand_ins.get(&probe) else { continue };
        let instructions = body.blocks[id].instructions.split_off(index);
        let Block { terminator, position, .. } = body.blocks[id].clone();
        let mut add = |instructions, terminator| {
            body.blocks.push(Block { parameters: Vec::new(), instructions, terminator, position })
        };
        let rest = add(instructions, terminator);
        let cases = stand_ins.iter().map(|(&number, &stand_in)| {
            let fire = Instruction { op: Op::Probe(stand_in, truth), ..step.clone() };
            (number.into(), edge(add(vec![fire], Terminator::Jump(edge(rest)))))
        });
        let cases = cases.collect();
        body.blocks[id].terminator = Terminator::Switch { value, cases, default: edge(rest) };
    }
}
