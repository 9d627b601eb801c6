//! From the operands of a check back to where their bounds were lost.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{
    BlockId, Body, Callee, Constant, FunctionId, GlobalId, IdVec, Instruction, Op, Passing,
    Program, Shape, SiteId, SlotId, Terminator, ValueId,
};
use floatproof_prover::{Ranges, Set};
use serde::{Deserialize, Serialize};

use super::path::Path;

/// How many values are looked at for one check, and how many steps for one address.
const MOST_VALUES: usize = 400;
const MAX_DEPTH: u32 = 12;

/// What a proof lost track of, the most telling first. Names are the source's, and `range` is all
/// that is known of a value, if it has a bound at all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Loss {
    /// An index may lie outside its table.
    Index {
        /// The table.
        table: String,
        /// Where the index comes from.
        source: Option<Box<Loss>>,
    },
    /// A global or a static, or a part of one.
    Global {
        /// Its access path.
        path: String,
        /// Its range.
        range: Option<String>,
    },
    /// A variable that a loop updates.
    Loop {
        /// The function that holds the loop.
        function: String,
        /// The variable, if it has a name.
        variable: Option<String>,
    },
    /// What this stub returns.
    Stub(String),
    /// A parameter of an entry, or what one leads to.
    Input {
        /// Whether it is a parameter itself. Memory behind one may be the state of an object.
        is_parameter: bool,
        /// The entry.
        entry: String,
        /// Its access path.
        path: String,
        /// Its range.
        range: Option<String>,
    },
}

type Value = (FunctionId, ValueId);

/// What defines a value.
#[derive(Clone, Copy)]
enum Definition<'p> {
    Constant,
    Parameter(BlockId, usize),
    Result(&'p Instruction, usize),
}

/// What an address points into.
enum Base {
    Global(GlobalId),
    Slot(FunctionId, SlotId),
    /// What the entry's parameter with this index leads to.
    Parameter(FunctionId, usize),
    /// What the pointer at an address leads to.
    Behind(Box<Address>),
}

struct Address {
    base: Base,
    offset: i64,
    /// An index that is not constant, and its stride.
    index: Option<(Value, i64)>,
}

pub(super) struct Tracer<'p> {
    program: &'p Program,
    ranges: &'p Ranges,
    root: FunctionId,
    definitions: BTreeMap<FunctionId, IdVec<ValueId, Definition<'p>>>,
    /// The direct calls of each function: the caller, and the arguments.
    calls: BTreeMap<FunctionId, Vec<(FunctionId, &'p [ValueId])>>,
    /// The function and the block of each site, and its instruction's index there.
    sites: BTreeMap<SiteId, (FunctionId, BlockId, usize)>,
}

impl<'p> Tracer<'p> {
    pub fn new(program: &'p Program, ranges: &'p Ranges, root: FunctionId) -> Self {
        let (definitions, calls, sites) = Default::default();
        let mut tracer = Self { program, ranges, root, definitions, calls, sites };
        for function in program.reach([root]).functions {
            let body = &program.functions[function].body;
            let mut definitions = body.values.map(|_| Definition::Constant);
            for (id, block) in body.blocks.enumerated() {
                for (index, &value) in block.parameters.iter().enumerate() {
                    definitions[value] = Definition::Parameter(id, index);
                }
                for (at, step) in block.instructions.iter().enumerate() {
                    for (index, &value) in step.results.iter().enumerate() {
                        definitions[value] = Definition::Result(step, index);
                    }
                    tracer.sites.extend(step.site.map(|site| (site, (function, id, at))));
                    if let Op::Call(Callee::Direct(callee), arguments) = &step.op {
                        tracer.calls.entry(*callee).or_default().push((function, arguments));
                    }
                }
            }
            tracer.definitions.insert(function, definitions);
        }
        tracer
    }

    /// Where the operands of a site lose their bounds. If they have some, those are too wide, which
    /// matters where they come from state.
    pub fn loss(&self, site: SiteId) -> Option<Loss> {
        let &(function, block, at) = self.sites.get(&site)?;
        let body = &self.program.functions[function].body;
        let step = &body.blocks[block].instructions[at];
        let operands = match step.op {
            Op::Breach => conditions_before(body, block),
            ref op => op.operands().to_vec(),
        };
        let all = Vec::from_iter(operands.into_iter().map(|value| (function, value)));
        let is_state = |it: &Loss| {
            matches!(
                it,
                Loss::Index { .. } | Loss::Global { .. } | Loss::Input { is_parameter: false, .. }
            )
        };
        let unbounded = self.origin(self.operands(function, step, true), true);
        let state = || self.origin(all, false).filter(is_state);
        match unbounded {
            Some(loss @ Loss::Input { is_parameter: true, .. }) => state().or(Some(loss)),
            unbounded => unbounded.or_else(state),
        }
    }

    /// The most telling origin of some values, by way of unbounded ones or of any.
    fn origin(&self, mut pending: Vec<Value>, only_unbounded: bool) -> Option<Loss> {
        let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
        while let Some(value) = pending.pop().filter(|_| seen.len() < MOST_VALUES) {
            if seen.insert(value) {
                found.extend(self.step_back(value, only_unbounded, &mut pending));
            }
        }
        // Of those that tell as much, the first is nearest to the check.
        let least = found.iter().min().map(std::mem::discriminant)?;
        found.into_iter().find(|it| std::mem::discriminant(it) == least)
    }

    /// The loss that a value is itself. Adds the values that it is made from to `pending`.
    fn step_back(
        &self,
        value: Value,
        only_unbounded: bool,
        pending: &mut Vec<Value>,
    ) -> Option<Loss> {
        let (id, function) = (value.0, &self.program.functions[value.0]);
        let is_wanted = |it: &Value| !only_unbounded || self.is_unbounded(*it);
        match self.definitions[&id][value.1] {
            Definition::Constant => None,
            Definition::Parameter(Body::ENTRY, index) if self.is_entry(id) => {
                let (path, offset) = self.parameter(id, index)?;
                let (path, range) =
                    (path.scalar(self.program, offset, None)?.text, self.range(value));
                Some(Loss::Input { is_parameter: true, entry: function.name.clone(), path, range })
            }
            Definition::Parameter(Body::ENTRY, index) => {
                pending.extend(self.arguments(id, index).filter(is_wanted));
                None
            }
            Definition::Parameter(block, index) => {
                let (mut is_loop, before) = (false, pending.len());
                for (source, from) in function.body.blocks.enumerated() {
                    for edge in from.terminator.edges().iter().filter(|it| it.target == block) {
                        // Blocks are in order, so only the edge of a loop leads back.
                        is_loop |= source >= block;
                        pending.extend(Some((id, edge.arguments[index])).filter(is_wanted));
                    }
                }
                let variable = function.body.values[value.1].name.as_deref().map(str::to_owned);
                let is_lost = is_loop && only_unbounded && pending.len() > before;
                is_lost.then(|| Loss::Loop { function: function.name.clone(), variable })
            }
            Definition::Result(step, index) => match step.op {
                Op::Load { address, .. } => self.load(value, address, only_unbounded, pending),
                Op::Call(Callee::Direct(callee), _) => {
                    let function = &self.program.functions[callee];
                    let returned =
                        function.body.blocks.iter().filter_map(|it| match &it.terminator {
                            Terminator::Return(values) => Some((callee, *values.get(index)?)),
                            _ => None,
                        });
                    pending.extend(returned.filter(is_wanted));
                    function.is_stub().then(|| Loss::Stub(function.name.clone()))
                }
                Op::Call(..) | Op::Havoc(_) => None,
                _ => {
                    pending.extend(self.operands(id, step, only_unbounded));
                    None
                }
            },
        }
    }

    /// The operands of an instruction. At a site their ranges are known after the tests before it.
    fn operands(
        &self,
        function: FunctionId,
        step: &Instruction,
        only_unbounded: bool,
    ) -> Vec<Value> {
        let tested = step.site.and_then(|site| self.ranges.operands.get(&site));
        let is_wanted = |&(at, value): &(usize, Value)| match tested.and_then(|it| it.get(at)) {
            _ if !only_unbounded => true,
            Some(set) => is_unbounded(set),
            None => self.is_unbounded(value),
        };
        let all = step.op.operands().into_iter().map(|value| (function, value)).enumerate();
        all.filter(is_wanted).map(|(_, value)| value).collect()
    }

    fn load(
        &self,
        value: Value,
        address: ValueId,
        only_unbounded: bool,
        pending: &mut Vec<Value>,
    ) -> Option<Loss> {
        let address = self.address((value.0, address), MAX_DEPTH)?;
        if only_unbounded && let Some(loss) = self.stray_index(&address) {
            return Some(loss);
        }
        let mut base = &address.base;
        while let Base::Behind(pointer) = base {
            base = &pointer.base;
        }
        let (path, range) = (self.path(&address).map(|it| it.text), self.range(value));
        match *base {
            Base::Global(id) if self.program.globals[id].constant => None,
            Base::Global(_) => Some(Loss::Global { path: path?, range }),
            Base::Parameter(id, _) => {
                let entry = self.program.functions[id].name.clone();
                Some(Loss::Input { is_parameter: false, entry, path: path?, range })
            }
            Base::Slot(function, slot) => {
                let stored = self.stored_in(function, slot);
                pending.extend(stored.filter(|&it| !only_unbounded || self.is_unbounded(it)));
                None
            }
            Base::Behind(_) => None,
        }
    }

    fn stray_index(&self, address: &Address) -> Option<Loss> {
        let (index, stride) = address.index?;
        let (table, size) = match address.base {
            Base::Global(id) => (&self.program.globals[id].name, self.program.globals[id].size?),
            Base::Slot(function, id) => {
                let slot = &self.program.functions[function].body.slots[id];
                (&slot.name, slot.size)
            }
            _ => return None,
        };
        let Set::Int(indices) = self.ranges.values.get(&index)? else { return None };
        let (low, high) = indices.signed_bounds()?;
        let offset =
            |index: i128| index.saturating_mul(stride.into()).saturating_add(address.offset.into());
        let is_inside = [low, high].iter().all(|&it| (0..size.into()).contains(&offset(it)));
        (!is_inside).then(|| {
            let source = self.origin(vec![index], false).map(Box::new);
            Loss::Index { table: table.clone(), source }
        })
    }

    /// The values that a function stores in one of its locals.
    fn stored_in(&self, function: FunctionId, slot: SlotId) -> impl Iterator<Item = Value> {
        self.program.functions[function].body.instructions().filter_map(move |step| {
            let Op::Store { address, value } = step.op else { return None };
            let base = self.address((function, address), MAX_DEPTH)?.base;
            matches!(base, Base::Slot(f, s) if (f, s) == (function, slot))
                .then_some((function, value))
        })
    }

    fn address(&self, (function, value): Value, depth: u32) -> Option<Address> {
        let (depth, start) =
            (depth.checked_sub(1)?, |base| Address { base, offset: 0, index: None });
        let constant = self.program.functions[function].body.values[value].constant;
        match (self.definitions[&function][value], constant) {
            (_, Some(Constant::Global(id, offset))) => {
                Some(Address { offset, ..start(Base::Global(id)) })
            }
            (Definition::Parameter(Body::ENTRY, index), _) if self.is_entry(function) => {
                Some(start(Base::Parameter(function, index)))
            }
            (Definition::Parameter(Body::ENTRY, index), _) => {
                self.address(self.arguments(function, index).next()?, depth)
            }
            (Definition::Result(step, _), _) => match step.op {
                Op::SlotAddress(slot) => Some(start(Base::Slot(function, slot))),
                Op::Load { address, .. } => {
                    Some(start(Base::Behind(self.address((function, address), depth)?.into())))
                }
                Op::Offset { base, index, scale, constant } => {
                    let inner = self.address((function, base), depth)?;
                    let index = index.map(|it| ((function, it), scale)).or(inner.index);
                    Some(Address { offset: inner.offset.wrapping_add(constant), index, ..inner })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The scalar at an address.
    fn path(&self, address: &Address) -> Option<Path> {
        let (program, offset) = (self.program, u64::try_from(address.offset).ok()?);
        let (whole, offset) = match &address.base {
            &Base::Global(id) => {
                let global = &program.globals[id];
                (Path { text: global.name.clone(), ty: global.source_type? }, offset)
            }
            &Base::Parameter(function, index) => match self.parameter(function, index)? {
                (path, 0)
                    if matches!(program.source_types[path.ty].shape, Shape::Pointer { .. }) =>
                {
                    path.pointee(program, offset)?
                }
                (path, _) => (path, offset),
            },
            Base::Behind(pointer) => self.path(pointer)?.pointee(program, offset)?,
            Base::Slot(..) => return None,
        };
        whole.scalar(program, offset, address.index.map(|(_, stride)| stride.unsigned_abs()))
    }

    /// The source's parameter that holds a scalar one, and its offset there.
    fn parameter(&self, function: FunctionId, index: usize) -> Option<(Path, u64)> {
        self.program.functions[function].source_parameters.iter().find_map(|parameter| {
            let offset = match &parameter.passing {
                Passing::Direct(parts) => parts.iter().find(|part| part.0 == index)?.1,
                Passing::Indirect(own) => (*own == index).then_some(0)?,
            };
            Some((Path { text: parameter.name.clone(), ty: parameter.source_type }, offset))
        })
    }

    /// The root, or the function of its name that it stands for.
    fn is_entry(&self, function: FunctionId) -> bool {
        self.program.functions[function].name == self.program.functions[self.root].name
    }

    fn arguments(&self, function: FunctionId, index: usize) -> impl Iterator<Item = Value> {
        let calls = self.calls.get(&function).into_iter().flatten();
        calls.filter_map(move |&(caller, arguments)| Some((caller, *arguments.get(index)?)))
    }

    fn is_unbounded(&self, value: Value) -> bool {
        self.ranges.values.get(&value).is_some_and(is_unbounded)
    }

    fn range(&self, value: Value) -> Option<String> {
        match self.ranges.values.get(&value).filter(|set| !is_unbounded(set))? {
            Set::Float(set) => set.bounds().map(|(low, high)| format!("[{low}, {high}]")),
            Set::Int(set) => set.signed_bounds().map(|(low, high)| format!("[{low}, {high}]")),
            Set::Pointer(_) => None,
        }
    }
}

/// Whether a set reaches so far that its square would not fit its type.
fn is_unbounded(set: &Set) -> bool {
    match set {
        Set::Float(set) => set.nonzero_magnitudes().is_some_and(|(_, most)| {
            !most.is_finite() || 2 * most.highest_bit() >= most.format().max_exponent()
        }),
        Set::Int(set) => set
            .signed_bounds()
            .is_some_and(|(low, high)| low.unsigned_abs().max(high.unsigned_abs()) >> 30 != 0),
        Set::Pointer(_) => false,
    }
}

/// The conditions of the branches that lead to a block.
fn conditions_before(body: &Body, block: BlockId) -> Vec<ValueId> {
    let condition = |terminator: &Terminator| match terminator {
        Terminator::Branch { condition, then, otherwise } => {
            (then.target == block || otherwise.target == block).then_some(*condition)
        }
        _ => None,
    };
    body.blocks.iter().filter_map(|it| condition(&it.terminator)).collect()
}
