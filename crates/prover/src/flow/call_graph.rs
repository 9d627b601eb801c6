//! Which functions can lead to a goal, and an order in which callees come before their callers.

use floatproof_environment::Escapes;
use floatproof_program::{
    Body, Callee, Constant, FunctionId, Goal, IdVec, Op, ProbeId, Program, SiteId,
};
use rustc_hash::FxHashSet;

type Edges = IdVec<FunctionId, Vec<FunctionId>>;

pub(crate) struct CallGraph {
    /// Equal for functions that can call each other; otherwise a callee's is below its caller's.
    pub ranks: IdVec<FunctionId, usize>,
    callees: Edges,
    callers: Edges,
    site_holders: IdVec<SiteId, Vec<FunctionId>>,
    probe_holders: IdVec<ProbeId, Vec<FunctionId>>,
}

impl CallGraph {
    pub fn of(program: &Program, escapes: &Escapes) -> Self {
        let callees = program.functions.map(|function| callees(program, &function.body, escapes));
        let mut graph = Self {
            ranks: program.functions.map(|_| 0),
            callees,
            callers: program.functions.map(|_| Vec::new()),
            site_holders: program.sites.map(|_| Vec::new()),
            probe_holders: program.probes.map(|_| Vec::new()),
        };
        for (id, function) in program.functions.enumerated() {
            graph.callees[id].iter().for_each(|&callee| graph.callers[callee].push(id));
            let body = &function.body;
            body.sites().for_each(|site| graph.site_holders[site].push(id));
            for step in body.instructions() {
                if let Op::Probe(probe, _) = step.op {
                    graph.probe_holders[probe].push(id);
                }
            }
        }
        // Kosaraju's second pass.
        let mut seen = program.functions.map(|_| false);
        for (rank, leader) in postorder(&graph.callees).into_iter().enumerate().rev() {
            let mut pending = vec![leader];
            while let Some(function) = pending.pop() {
                if !std::mem::replace(&mut seen[function], true) {
                    graph.ranks[function] = rank;
                    pending.extend(&graph.callers[function]);
                }
            }
        }
        graph
    }

    /// The functions during a call of which one of `goals` may be met.
    pub fn leading_to(&self, goals: &[Goal]) -> FxHashSet<FunctionId> {
        let holders = goals.iter().flat_map(|goal| match *goal {
            Goal::Raise(check) => &self.site_holders[check.site],
            Goal::Pass(probe, _) => &self.probe_holders[probe],
        });
        closure(&self.callers, holders.copied().collect())
    }

    /// The functions that may run during a call of `function`, beside that call itself.
    pub fn called_by(&self, function: FunctionId) -> FxHashSet<FunctionId> {
        closure(&self.callees, self.callees[function].clone())
    }

    /// A function, and those.
    pub fn within(&self, function: FunctionId) -> FxHashSet<FunctionId> {
        self.within_any(vec![function])
    }

    /// The same for several functions.
    pub fn within_any(&self, functions: Vec<FunctionId>) -> FxHashSet<FunctionId> {
        closure(&self.callees, functions)
    }
}

fn closure(edges: &Edges, mut pending: Vec<FunctionId>) -> FxHashSet<FunctionId> {
    let mut found = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(&edges[function]);
        }
    }
    found
}

/// Every function that `body` names, and all that its calls through pointers may run.
fn callees(program: &Program, body: &Body, escapes: &Escapes) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    let (mut unknown_functions, mut calls_anything) = (FxHashSet::default(), false);
    for step in body.instructions() {
        match step.op {
            Op::Call(Callee::Direct(callee), _) => callees.push(callee),
            Op::Call(Callee::Indirect { unknown, .. }, _) => {
                callees.push(unknown);
                unknown_functions.insert(unknown);
            }
            Op::Unsupported(_) => calls_anything = true,
            _ => {}
        }
    }
    callees.extend(body.values.iter().filter_map(|value| match value.constant {
        Some(Constant::Function(id)) => Some(id),
        _ => None,
    }));
    callees.extend(unknown_functions.into_iter().flat_map(|it| escapes.targets(program, it)));
    callees.extend(escapes.address_taken.iter().filter(|_| calls_anything));
    callees.sort_unstable();
    callees.dedup();
    callees
}

fn postorder(callees: &Edges) -> Vec<FunctionId> {
    let (mut finished, mut seen) = (Vec::new(), callees.map(|_| false));
    for start in callees.ids() {
        let mut stack = Vec::new();
        if !std::mem::replace(&mut seen[start], true) {
            stack.push((start, callees[start].iter()));
        }
        while let Some((function, rest)) = stack.last_mut() {
            match rest.find(|&&callee| !seen[callee]) {
                Some(&callee) => {
                    seen[callee] = true;
                    stack.push((callee, callees[callee].iter()));
                }
                None => {
                    finished.push(*function);
                    stack.pop();
                }
            }
        }
    }
    finished
}
