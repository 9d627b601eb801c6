//! Naming the few conditions that make code dead.
//!
//! The conditions that guard a probe cannot all hold if no run passes it. One after the other is
//! made nondeterministic, and is part of the conflict if the proof then fails. This is the deletion
//! method for an unsatisfiable core. It only explains a verdict, and never changes one.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Constant, FunctionId, Goal, Instruction, NondetReason, Op, ProbeId, Program, Rules,
    Terminator, Type, Value, ValueId,
};
use floatproof_prover::{Cancel, Prover};

use crate::decisions::links;
use crate::probes::fired_in;

/// If the proof cannot be redone cheaply, all guards are named, unless there are more than this.
const MAX_NAMED: usize = 5;
/// Only so many guards, the nearest, are tried.
const MAX_TRIED: usize = 10;

/// Conditions that no run has with these truth values, given that none passes `probe` as `truth`.
pub(crate) fn explain(
    program: &Program,
    rules: &Rules,
    (probe, truth): (ProbeId, bool),
    stop: Cancel<'_>,
) -> Vec<(ProbeId, bool)> {
    // An entry with assumptions is a copy of the function that holds the probe.
    let fires = |&id: &FunctionId| fired_in(&program.functions[id].body).any(|it| it == probe);
    let mut holders = rules.entries.iter().copied().chain([program.probes[probe].function]);
    let Some(function) = holders.find(fires) else { return Vec::new() };
    let body = &program.functions[function].body;
    let mut guards = guards(program, body, probe);
    let retry = Retry::new(program, rules, function, Goal::Pass(probe, truth), stop);
    if guards.len() <= MAX_TRIED && retry.proves(&[]) {
        let mut relaxed = Vec::new();
        guards.retain(|&(guard, _)| {
            relaxed.push(guard);
            !retry.proves(&relaxed) && relaxed.pop().is_some()
        });
    } else if guards.len() > MAX_NAMED {
        return Vec::new();
    }
    guards.extend(links(program, probe).map(|_| (probe, truth)));
    guards
}

/// The condition that a block branches on, if it is one of the source's.
fn branched_on(program: &Program, block: &floatproof_program::Block) -> Option<ProbeId> {
    let Terminator::Branch { condition, .. } = block.terminator else { return None };
    block.instructions.iter().rev().find_map(|step| match step.op {
        Op::Probe(probe, Some(truth)) if truth == condition => links(program, probe).map(|_| probe),
        _ => None,
    })
}

/// The outcomes that every path to a probe has, outermost first.
fn guards(program: &Program, body: &Body, probe: ProbeId) -> Vec<(ProbeId, bool)> {
    let conditions = body.blocks.map(|block| branched_on(program, block));
    let is_reached_without = |outcome: (ProbeId, bool)| {
        let (mut seen, mut pending) = (body.blocks.map(|_| false), vec![Body::ENTRY]);
        while let Some(id) = pending.pop() {
            let block = &body.blocks[id];
            if std::mem::replace(&mut seen[id], true) {
                continue;
            }
            if block.instructions.iter().any(|it| matches!(it.op, Op::Probe(p, _) if p == probe)) {
                return true;
            }
            let barred = match block.terminator {
                _ if conditions[id] == Some(outcome.0) => Some(usize::from(!outcome.1)),
                Terminator::Branch { condition, .. } if conditions[id].is_none() => {
                    constant_truth(body, condition).map(usize::from)
                }
                _ => None,
            };
            let edges = block.terminator.edges().into_iter().enumerate();
            pending.extend(edges.filter(|&(slot, _)| Some(slot) != barred).map(|it| it.1.target));
        }
        false
    };
    // Under a constant that is false, every outcome would seem to be a guard.
    if !is_reached_without((probe, true)) {
        return Vec::new();
    }
    let mut seen = BTreeSet::new();
    let candidates = conditions.iter().flatten().filter(|&&it| it != probe && seen.insert(it));
    let outcomes = candidates.flat_map(|&condition| [(condition, true), (condition, false)]);
    outcomes.filter(|&outcome| !is_reached_without(outcome)).collect()
}

pub(crate) fn constant_truth(body: &Body, value: ValueId) -> Option<bool> {
    match body.values[value].constant {
        Some(Constant::Int { bits, .. }) => Some(bits != 0),
        _ => None,
    }
}

/// Redoes one proof with little effort, from the function that holds the goal.
struct Retry<'a> {
    program: &'a Program,
    rules: Rules,
    function: FunctionId,
    goal: Goal,
    stop: Cancel<'a>,
}

impl<'a> Retry<'a> {
    fn new(
        program: &'a Program,
        rules: &Rules,
        function: FunctionId,
        goal: Goal,
        stop: Cancel<'a>,
    ) -> Self {
        // Callers can pass infinities even where inputs are finite.
        let non_finite = rules.non_finite || !rules.entries.contains(&function);
        let rules = Rules { entries: vec![function], non_finite, ..rules.clone() };
        Self { program, rules, function, goal, stop }
    }

    fn proves(&self, relaxed: &[ProbeId]) -> bool {
        if (self.stop)() {
            return false;
        }
        let mut program = self.program.clone();
        let Body { blocks, values, .. } = &mut program.functions[self.function].body;
        for block in blocks.iter_mut() {
            if branched_on(self.program, block).is_some_and(|probe| relaxed.contains(&probe))
                && let Terminator::Branch { condition, .. } = &mut block.terminator
            {
                *condition = values.push(Value { ty: Type::BOOL, constant: None, name: None });
                let op = Op::Nondet(NondetReason::Library("either way".into()));
                let results = [*condition].into_iter().collect();
                block.instructions.push(Instruction { op, results, site: None, position: None });
            }
        }
        let prover = Prover::first_pass(&program, &self.rules, self.stop);
        prover.roots()[&self.function].failure.is_none()
            && !prover.open_goals(self.function).contains(&self.goal)
    }
}
