//! Escape analysis: which globals anything can write, and which functions outside code can call.
//!
//! Addresses of globals and functions are followed through values by inclusion constraints, without
//! regard to the order of the code (Andersen 1994). An address that is stored, returned by a root, turned into a number
//! or given to outside code *escapes*: it is followed no further, and anything may be done with it.
//! So a global that neither escapes nor is found at a write keeps its initial value in every run.

use std::collections::BTreeSet;

use floatproof_program::{
    Body, Callee, Cast, Constant, Function, FunctionId, Global, GlobalId, GlobalRole, Instruction,
    IntOp, Op, Program, Reach, Rules, Shape, SourceParameter, SourceTypeId, Terminator, Type,
    ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::members::{MemberKey, members};
use crate::objects::held_types;

/// What can happen to the globals and functions of a program.
#[derive(Clone, Debug, Default)]
pub struct Escapes {
    /// The globals that the code can refer to.
    pub reached: BTreeSet<GlobalId>,
    /// Those whose value can differ from the initial one.
    pub mutable: BTreeSet<GlobalId>,
    /// Those whose address may be in memory that the code wrote, or in the hands of a stub.
    pub stored: BTreeSet<GlobalId>,
    /// Those whose address is turned into a number, which any stub may be given.
    pub numbered: BTreeSet<GlobalId>,
    /// Those from which a float or a pointer may be read as volatile.
    pub volatile: BTreeSet<GlobalId>,
    /// The functions whose address a stub can see.
    pub callbacks: BTreeSet<FunctionId>,
    /// Those of them that a caller can get, though no stub runs.
    pub handed_out: BTreeSet<FunctionId>,
    /// The functions in tables that only code outside the program uses, such as interrupt vectors.
    pub handlers: BTreeSet<FunctionId>,
    /// Every function that a pointer can hold.
    pub address_taken: BTreeSet<FunctionId>,
    /// The functions that the code can reach, and that stand for outside code.
    pub generated: BTreeSet<FunctionId>,
    /// Whether any code calls a stub by name.
    pub calls_stub: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    Global(GlobalId),
    Function(FunctionId),
}

/// A set of addresses in the graph of constraints.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(FunctionId, ValueId),
    Results(FunctionId),
    Written,
    Escaped,
    /// It escapes as one of the [`numbered_addresses`].
    Numbered,
    /// It is read as a narrow integer, which in a union may be part of a pointer.
    ReadInParts,
    /// A float or a pointer is read from it as volatile.
    Volatile,
    /// Other files can write it, so what it points to escapes.
    External,
    /// Other files can read it. A stub may call such a function, but does not write such a static.
    Visible,
}

#[derive(Default)]
struct Flows {
    /// What is in the first node is in the others too.
    copies: FxHashMap<Node, Vec<Node>>,
    /// What the globals in the first node initially point to is in the others.
    loads: FxHashMap<Node, Vec<Node>>,
    pending: Vec<(Node, Address)>,
    calls_stub: bool,
    has_unsupported: bool,
}

impl Escapes {
    pub(crate) fn of(program: &Program, rules: &Rules) -> Self {
        let handlers = handlers(program);
        let roots = Vec::from_iter(rules.callable().chain(handlers.iter().copied()));
        let mut reach = program.reach(roots.iter().chain(&rules.setup).copied());
        reach.address_taken.extend(&handlers);

        let mut flows = Flows::default();
        for &id in &reach.functions {
            flows.add_function(program, &reach, id, &program.functions[id].body);
        }
        // One that no code uses still shows outside code what it points to.
        for id in program.globals.ids().filter(|&id| program.globals[id].external) {
            let node = if program.globals[id].constant { Node::Visible } else { Node::External };
            flows.pending.push((node, Address::Global(id)));
        }
        roots.iter().for_each(|&root| flows.copy(Node::Results(root), Node::Escaped));
        flows.load(Node::Escaped, Node::Escaped);
        flows.load(Node::External, Node::Escaped);
        flows.load(Node::Visible, Node::Visible);
        let found = flows.solve(program);

        let is_at = |node, address| found.contains(&(node, address));
        let writable = |id: GlobalId| match program.globals[id].role {
            GlobalRole::Constant => false,
            GlobalRole::Input => true,
            GlobalRole::Evolving => {
                flows.has_unsupported
                    || [Node::Written, Node::Escaped, Node::External]
                        .into_iter()
                        .any(|node| is_at(node, Address::Global(id)))
            }
        };
        let visible = |&id: &FunctionId| {
            flows.has_unsupported
                || [Node::Escaped, Node::Visible]
                    .into_iter()
                    .any(|node| is_at(node, Address::Function(id)))
        };
        let globals_at = |node| {
            reach.globals.iter().copied().filter(|&id| is_at(node, Address::Global(id))).collect()
        };
        let has_way_out = has_way_out(program, &roots);
        let is_handed_out = |id: &FunctionId| {
            (has_way_out || is_at(Node::Visible, Address::Function(*id))) && visible(id)
        };
        let is_library = !crate::roles::is_whole(program, &rules.entries);
        Self {
            handed_out: reach
                .address_taken
                .iter()
                .copied()
                .filter(|id| is_library && is_handed_out(id))
                .collect(),
            mutable: reach.globals.iter().copied().filter(|&id| writable(id)).collect(),
            stored: globals_at(Node::Escaped),
            numbered: globals_at(Node::Numbered),
            volatile: globals_at(Node::Volatile),
            callbacks: reach.address_taken.iter().copied().filter(visible).collect(),
            handlers,
            generated: reach
                .functions
                .iter()
                .copied()
                .filter(|&id| program.functions[id].is_generated())
                .collect(),
            reached: reach.globals,
            address_taken: reach.address_taken,
            calls_stub: flows.calls_stub,
        }
    }

    /// Whether a call through a pointer, which has this unknown function, may run a function of the
    /// program. A caller may put any external one into a pointer, or into the table of a class.
    pub fn may_call(&self, program: &Program, unknown: FunctionId, id: FunctionId) -> bool {
        let is_possible = match program.overrides.get(&unknown) {
            _ if !self.address_taken.contains(&id) => program.functions[id].external,
            Some(overrides) => overrides.contains(&id),
            None => true,
        };
        is_possible && program.fits_call(id, unknown)
    }

    /// Those of them whose address the program takes.
    pub fn targets<'a>(
        &'a self,
        program: &'a Program,
        unknown: FunctionId,
    ) -> impl Iterator<Item = FunctionId> + 'a {
        self.address_taken.iter().copied().filter(move |&id| self.may_call(program, unknown, id))
    }

    /// The unknown functions of the calls through pointers that the code can reach.
    pub fn unknown_functions(&self, program: &Program) -> impl Iterator<Item = FunctionId> {
        self.generated.iter().copied().filter(|&id| !program.functions[id].is_stub())
    }
}

/// Whether a result, the memory behind a parameter or an external variable can give callers an address.
fn has_way_out(program: &Program, roots: &[FunctionId]) -> bool {
    let types = &program.source_types;
    let holds_address = |id: SourceTypeId| {
        let mut held = held_types(program, id, 0).into_iter();
        held.any(|it| matches!(types[it].shape, Shape::Pointer { .. } | Shape::Opaque))
    };
    let leads_to_address = |it: &SourceParameter| match types[it.source_type].shape {
        Shape::Pointer { target, .. } => target.is_none_or(holds_address),
        _ => holds_address(it.source_type),
    };
    let gives = |function: &Function| {
        function.results.contains(&Type::Pointer)
            || function.source_result.is_some_and(holds_address)
            || function.source_parameters.iter().any(leads_to_address)
    };
    let shows =
        |it: &Global| it.external && !it.constant && it.source_type.is_none_or(holds_address);
    roots.iter().any(|&id| gives(&program.functions[id])) || program.globals.iter().any(shows)
}

/// The functions in the initial values of globals that no code of the program refers to.
fn handlers(program: &Program) -> BTreeSet<FunctionId> {
    let used = program.reach(program.functions.ids()).globals;
    let unused = program.globals.ids().filter(|id| !used.contains(id));
    let addresses = unused.flat_map(|id| initial_addresses(program, id));
    addresses
        .filter_map(|address| match address {
            Address::Function(id) if !program.functions[id].is_generated() => Some(id),
            _ => None,
        })
        .collect()
}

/// The values that are addresses turned into numbers, unless only their differences are taken.
pub fn numbered_addresses(body: &Body) -> FxHashSet<ValueId> {
    let casts =
        body.instructions().filter(|step| matches!(step.op, Op::Cast(Cast::PointerToInt, _)));
    let numbers: FxHashSet<ValueId> = casts.map(|step| step.results[0]).collect();
    let is_difference = |op: &Op| matches!(op, Op::Int(IntOp::Sub, a, b) if numbers.contains(a) && numbers.contains(b));
    let steps = body.instructions().filter(|step| !is_difference(&step.op));
    let at_ends = body.blocks.iter().flat_map(|block| block.terminator.operands());
    let used = steps.flat_map(|step| step.op.operands()).chain(at_ends);
    used.filter(|value| numbers.contains(value)).collect()
}

/// Whether the pointers in a global may also be read as numbers.
fn may_be_punned(program: &Program, id: GlobalId) -> bool {
    let members = program.globals[id].source_type.and_then(|ty| members(program, ty));
    program.licence.any_types_alias
        || members
            .is_none_or(|all| all.iter().any(|it| it.key == MemberKey::untyped(Type::Pointer)))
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
    fn copy(&mut self, from: Node, to: Node) {
        self.copies.entry(from).or_default().push(to);
    }

    fn load(&mut self, from: Node, to: Node) {
        self.loads.entry(from).or_default().push(to);
    }

    fn add_function(&mut self, program: &Program, reach: &Reach, id: FunctionId, body: &Body) {
        let at = |value| Node::Value(id, value);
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
                    self.copy(at(address), Node::Numbered);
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
                    self.copy(at(value), Node::Results(id));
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
        let at = |value| Node::Value(id, value);
        let result = || at(step.results[0]);
        if let Op::Load { address, volatile: true } = step.op
            && !matches!(body.values[step.results[0]].ty, Type::Int(_))
        {
            self.copy(at(address), Node::Volatile);
            // An address that is not fixed may be any that has escaped.
            if body.values[address].constant.is_none() {
                self.copy(Node::Escaped, Node::Volatile);
            }
        }
        match &step.op {
            Op::Offset { base, .. } => self.copy(at(*base), result()),
            Op::Select(_, a, b) => [a, b].into_iter().for_each(|&v| self.copy(at(v), result())),
            Op::Cast(Cast::PointerToInt, value) => self.copy(at(*value), Node::Escaped),
            Op::Load { address, .. } => match body.values[step.results[0]].ty {
                Type::Pointer => self.load(at(*address), result()),
                // A pointer can be copied as a whole word or byte by byte.
                Type::Int(bits) if bits == 8 || bits / 8 >= program.target.pointer_bytes => {
                    self.load(at(*address), Node::Escaped);
                }
                Type::Int(_) => self.copy(at(*address), Node::ReadInParts),
                _ => {}
            },
            Op::Store { address, value } => {
                self.copy(at(*address), Node::Written);
                self.copy(at(*value), Node::Escaped);
            }
            Op::Copy { target, source, .. } => {
                self.copy(at(*target), Node::Written);
                self.load(at(*source), Node::Escaped);
            }
            Op::Fill { target, .. } => self.copy(at(*target), Node::Written),
            Op::Call(Callee::Direct(callee), arguments) => {
                self.calls_stub |= program.functions[*callee].is_generated();
                self.add_call(program, id, step, *callee, arguments);
            }
            Op::Call(Callee::Indirect { unknown, .. }, arguments) => {
                for &callee in reach.address_taken.iter().chain([unknown]) {
                    self.add_call(program, id, step, callee, arguments);
                }
            }
            // What it returns has escaped already, and so counts as written.
            Op::Havoc(havoc) => {
                havoc.arguments.iter().for_each(|&value| self.copy(at(value), Node::Escaped));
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
        callee: FunctionId,
        arguments: &[ValueId],
    ) {
        let arguments = arguments.iter().map(|&value| Node::Value(caller, value));
        let results = step.results.iter().map(|&value| Node::Value(caller, value));
        let parameters = &program.functions[callee].body.blocks[Body::ENTRY].parameters;
        for (argument, &parameter) in arguments.zip(parameters) {
            self.copy(argument, Node::Value(callee, parameter));
        }
        results.for_each(|result| self.copy(Node::Results(callee), result));
    }

    fn solve(&mut self, program: &Program) -> FxHashSet<(Node, Address)> {
        let mut found = FxHashSet::default();
        while let Some((node, address)) = self.pending.pop() {
            if !found.insert((node, address)) {
                continue;
            }
            self.pending
                .extend(self.copies.get(&node).into_iter().flatten().map(|&to| (to, address)));
            if let (Node::ReadInParts, Address::Global(id)) = (node, address)
                && may_be_punned(program, id)
            {
                self.pending.extend(initial_addresses(program, id).map(|it| (Node::Escaped, it)));
            }
            if let (Address::Global(id), Some(targets)) = (address, self.loads.get(&node)) {
                for inner in initial_addresses(program, id) {
                    self.pending.extend(targets.iter().map(|&to| (to, inner)));
                }
            }
        }
        found
    }
}
