//! Escape analysis: which globals anything can write, and which functions unseen code can call.
//!
//! Addresses of globals and functions are followed through values by inclusion constraints, without
//! regard to the order of the code (Andersen, 1994). An address *escapes* when it is stored, turned
//! into a number or given to a stub: it is followed no further, and anything may be done with it.
//! So a global that neither escapes nor is found at a write keeps its initial value in every run.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Callee, Cast, Constant, FunctionId, GlobalId, GlobalRole, Instruction, IntOp, Op,
    Program, Reach, Rules, Terminator, Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What can happen to the globals and functions of a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Escapes {
    /// The globals that the code can refer to.
    pub reached: BTreeSet<GlobalId>,
    /// Those whose value can differ from the initial one.
    pub mutable: BTreeSet<GlobalId>,
    /// Those whose address may be in memory that the code wrote, or in the hands of a stub.
    pub stored: BTreeSet<GlobalId>,
    /// Those whose address is turned into a number, which any stub may be given.
    pub numbered: BTreeSet<GlobalId>,
    /// The functions whose address a stub can see.
    pub callbacks: BTreeSet<FunctionId>,
    /// The functions in tables that only code outside the program uses, such as interrupt vectors.
    pub handlers: BTreeSet<FunctionId>,
    /// Every function that a pointer can hold.
    pub address_taken: BTreeSet<FunctionId>,
    /// Whether any code calls a function without a body by name.
    pub calls_stub: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    Global(GlobalId),
    Function(FunctionId),
}

/// A set of addresses that the constraints speak of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Value(FunctionId, ValueId),
    Results(FunctionId),
    Written,
    Escaped,
    /// It escapes as one of the [`numbered_addresses`].
    Numbered,
    /// Other files can write it, so what it points to escapes.
    External,
    /// Other files can read it. A stub may call such a function, but does not write such a static.
    Visible,
}

#[derive(Default)]
struct Flows {
    /// What is in the first variable is in the others too.
    copies: FxHashMap<Variable, Vec<Variable>>,
    /// What the globals in the first variable initially point to is in the others.
    loads: FxHashMap<Variable, Vec<Variable>>,
    pending: Vec<(Variable, Address)>,
    calls_stub: bool,
    has_unsupported: bool,
}

impl Escapes {
    pub fn of(program: &Program, rules: &Rules) -> Self {
        let handlers = handlers(program);
        let roots = rules.entries.iter().chain(&rules.setup).chain(&handlers);
        let mut reach = program.reach(roots.copied());
        reach.address_taken.extend(&handlers);

        let mut flows = Flows::default();
        for &id in &reach.functions {
            if let Some(body) = &program.functions[id].body {
                flows.add_function(program, &reach, id, body);
            }
        }
        for &id in reach.globals.iter().filter(|&&id| program.globals[id].external) {
            let variable =
                if program.globals[id].constant { Variable::Visible } else { Variable::External };
            flows.pending.push((variable, Address::Global(id)));
        }
        flows.load(Variable::Escaped, Variable::Escaped);
        flows.load(Variable::External, Variable::Escaped);
        flows.load(Variable::Visible, Variable::Visible);
        let found = flows.solve(program);

        let is_at = |variable, address| found.contains(&(variable, address));
        let writable = |id: GlobalId| match rules.role(program, id) {
            GlobalRole::Constant => false,
            GlobalRole::Input => true,
            GlobalRole::Evolving => {
                flows.has_unsupported
                    || [Variable::Written, Variable::Escaped, Variable::External]
                        .into_iter()
                        .any(|variable| is_at(variable, Address::Global(id)))
            }
        };
        let visible = |&id: &FunctionId| {
            flows.has_unsupported
                || [Variable::Escaped, Variable::Visible]
                    .into_iter()
                    .any(|variable| is_at(variable, Address::Function(id)))
        };
        let globals_at = |variable| {
            reach
                .globals
                .iter()
                .copied()
                .filter(|&id| is_at(variable, Address::Global(id)))
                .collect()
        };
        Self {
            mutable: reach.globals.iter().copied().filter(|&id| writable(id)).collect(),
            stored: globals_at(Variable::Escaped),
            numbered: globals_at(Variable::Numbered),
            callbacks: reach.address_taken.iter().copied().filter(visible).collect(),
            handlers,
            reached: reach.globals,
            address_taken: reach.address_taken,
            calls_stub: flows.calls_stub,
        }
    }
}

/// The functions in the initial values of globals that no code of the program refers to.
fn handlers(program: &Program) -> BTreeSet<FunctionId> {
    let used = program.reach(program.functions.ids()).globals;
    let unused = program.globals.ids().filter(|id| !used.contains(id));
    let addresses = unused.flat_map(|id| initial_addresses(program, id));
    addresses
        .filter_map(|address| match address {
            Address::Function(id) if program.functions[id].body.is_some() => Some(id),
            _ => None,
        })
        .collect()
}

/// The values that are addresses turned into numbers, unless only their differences are taken.
pub(crate) fn numbered_addresses(body: &Body) -> FxHashSet<ValueId> {
    let casts =
        body.instructions().filter(|step| matches!(step.op, Op::Cast(Cast::PointerToInt, _)));
    let numbers: FxHashSet<ValueId> = casts.map(|step| step.results[0]).collect();
    let is_difference = |op: &Op| matches!(op, Op::Int(IntOp::Sub, a, b) if numbers.contains(a) && numbers.contains(b));
    let steps = body.instructions().filter(|step| !is_difference(&step.op));
    let at_ends = body.blocks.iter().flat_map(|block| block.terminator.operands());
    let used = steps.flat_map(|step| step.op.operands()).chain(at_ends);
    used.filter(|value| numbers.contains(value)).collect()
}

fn address_of(constant: Constant) -> Option<Address> {
    match constant {
        Constant::Global(id, _) => Some(Address::Global(id)),
        Constant::Function(id) => Some(Address::Function(id)),
        _ => None,
    }
}

fn initial_addresses(program: &Program, id: GlobalId) -> impl Iterator<Item = Address> {
    program.globals[id].initial.iter().flatten().filter_map(|&(_, constant)| address_of(constant))
}

impl Flows {
    fn copy(&mut self, from: Variable, to: Variable) {
        self.copies.entry(from).or_default().push(to);
    }

    fn load(&mut self, from: Variable, to: Variable) {
        self.loads.entry(from).or_default().push(to);
    }

    fn add_function(&mut self, program: &Program, reach: &Reach, id: FunctionId, body: &Body) {
        let at = |value| Variable::Value(id, value);
        for (value, info) in body.values.enumerated() {
            self.pending.extend(info.constant.and_then(address_of).map(|found| (at(value), found)));
        }
        let is_pointer = |value: ValueId| body.values[value].ty == Type::Pointer;
        let numbered = numbered_addresses(body);
        for block in body.blocks.iter() {
            for step in &block.instructions {
                if let Op::Cast(_, address) = step.op
                    && numbered.contains(&step.results[0])
                {
                    self.copy(at(address), Variable::Numbered);
                }
                self.add_instruction(program, reach, id, body, step);
            }
            for edge in block.terminator.edges() {
                let pairs = edge.arguments.iter().zip(&body.blocks[edge.target].parameters);
                for (&argument, &parameter) in pairs.filter(|(value, _)| is_pointer(**value)) {
                    self.copy(at(argument), at(parameter));
                }
            }
            if let Terminator::Return(values) = &block.terminator {
                for &value in values.iter().filter(|&&value| is_pointer(value)) {
                    self.copy(at(value), Variable::Results(id));
                }
            }
        }
    }

    fn add_instruction(
        &mut self,
        program: &Program,
        reach: &Reach,
        id: FunctionId,
        body: &Body,
        step: &Instruction,
    ) {
        let at = |value| Variable::Value(id, value);
        let result = || at(step.results[0]);
        match &step.op {
            Op::Offset { base, .. } => self.copy(at(*base), result()),
            Op::Select(_, a, b) => [a, b].into_iter().for_each(|&v| self.copy(at(v), result())),
            Op::Cast(Cast::PointerToInt, value) => self.copy(at(*value), Variable::Escaped),
            Op::Load { address, .. } => match body.values[step.results[0]].ty {
                Type::Pointer => self.load(at(*address), result()),
                // A pointer can be copied as a whole word or byte by byte.
                Type::Int(bits) if bits == 8 || bits / 8 >= program.target.pointer_bytes => {
                    self.load(at(*address), Variable::Escaped);
                }
                _ => {}
            },
            Op::Store { address, value } => {
                self.copy(at(*address), Variable::Written);
                self.copy(at(*value), Variable::Escaped);
            }
            Op::Copy { target, source, .. } => {
                self.copy(at(*target), Variable::Written);
                self.load(at(*source), Variable::Escaped);
            }
            Op::Fill { target, .. } => self.copy(at(*target), Variable::Written),
            Op::Call(Callee::Direct(callee), arguments) => {
                self.calls_stub |= program.functions[*callee].body.is_none();
                self.add_call(program, id, step, Some(*callee), arguments);
            }
            Op::Call(Callee::Indirect(_), arguments) => {
                for callee in reach.address_taken.iter().copied().map(Some).chain([None]) {
                    self.add_call(program, id, step, callee, arguments);
                }
            }
            Op::Unsupported(_) => self.has_unsupported = true,
            _ => {}
        }
    }

    fn add_call(
        &mut self,
        program: &Program,
        caller: FunctionId,
        step: &Instruction,
        callee: Option<FunctionId>,
        arguments: &[ValueId],
    ) {
        let arguments = arguments.iter().map(|&value| Variable::Value(caller, value));
        let results = step.results.iter().map(|&value| Variable::Value(caller, value));
        match callee.and_then(|id| Some((id, program.functions[id].body.as_ref()?))) {
            Some((callee, body)) => {
                for (argument, &parameter) in arguments.zip(&body.blocks[Body::ENTRY].parameters) {
                    self.copy(argument, Variable::Value(callee, parameter));
                }
                results.for_each(|result| self.copy(Variable::Results(callee), result));
            }
            // What a stub returns has escaped already, and so counts as written.
            None => arguments.for_each(|argument| self.copy(argument, Variable::Escaped)),
        }
    }

    fn solve(&mut self, program: &Program) -> FxHashSet<(Variable, Address)> {
        let mut found = FxHashSet::default();
        while let Some((variable, address)) = self.pending.pop() {
            if !found.insert((variable, address)) {
                continue;
            }
            self.pending
                .extend(self.copies.get(&variable).into_iter().flatten().map(|&to| (to, address)));
            if let (Address::Global(id), Some(targets)) = (address, self.loads.get(&variable)) {
                for inner in initial_addresses(program, id) {
                    self.pending.extend(targets.iter().map(|&to| (to, inner)));
                }
            }
        }
        found
    }
}
