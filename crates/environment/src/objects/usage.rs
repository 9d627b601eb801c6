//! What a function does with an object: the members that it reads and writes, and where it lets
//! their addresses go.
//!
//! Addresses are followed through values, locals and calls, without regard to the order of the
//! code, as in LLVM's capture tracking. What is said of addresses holds for every run. What is said
//! of members only steers the guess at constructors.

use std::collections::BTreeSet;
use std::rc::Rc;

use floatproof_program::{
    Body, Callee, Cast, Constant, FunctionId, IdVec, Instruction, Op, Program, SlotId, Terminator,
    Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::freshness;
use super::layout::Layout;
use super::signature::{self, Form};
use crate::numbered_addresses;

/// Calls that nest deeper than this are taken to do anything.
const MAX_DEPTH: usize = 48;

/// Where in the object a pointer leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    At(i64),
    /// Somewhere in the member at this offset.
    Near(i64),
    Anywhere,
}

/// What a value has to do with the object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Taint {
    /// Where in it the value may point.
    inside: Option<Place>,
    /// Whether it may point to a local that leads there.
    holds: bool,
}

impl Taint {
    const OBJECT: Self = Self { inside: Some(Place::At(0)), holds: false };
    const LOADED: Self = Self { inside: Some(Place::Anywhere), holds: true };

    fn is_some(self) -> bool {
        self != Self::default()
    }

    fn join(self, other: Self) -> Self {
        use Place::{Anywhere, At, Near};
        let inside = match (self.inside, other.inside) {
            (a, b) if a == b => a,
            (Some(At(a) | Near(a)), Some(At(b) | Near(b))) if a.min(b) >= 0 => Some(Near(a.min(b))),
            (Some(_), Some(_)) => Some(Anywhere),
            (a, b) => a.or(b),
        };
        Self { inside, holds: self.holds || other.holds }
    }
}

/// What a call does with an object. Members go by their indices in its layout.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    /// The members that it reads before it has written them.
    pub reads: BTreeSet<usize>,
    pub writes: BTreeSet<usize>,
    /// Whether an address in the object may outlive the call in the program's own memory.
    pub captures: bool,
    /// Whether a stub is given one.
    pub lends: bool,
    pub frees: bool,
    /// Whether it uses memory beside the object, as that of a derived class.
    pub overruns: bool,
    /// Whether it steps by whole objects, as through an array.
    pub strides: bool,
    result: Taint,
    /// The parameters behind which it may store such an address.
    holders: BTreeSet<usize>,
}

impl Usage {
    /// Whether it may give its caller an address in the object.
    pub fn returns_address(&self) -> bool {
        self.result.is_some() || !self.holders.is_empty()
    }

    /// Whether the only such address is the object's own, as its result.
    pub fn returns_itself(&self) -> bool {
        self.result == Taint::OBJECT && self.holders.is_empty()
    }
}

/// A call: its function, its arguments, and whether the object is the one that it returns.
type Context = (FunctionId, Vec<Taint>, bool);

/// The usages of one type's objects.
pub(super) struct Usages<'p> {
    program: &'p Program,
    layout: &'p Layout,
    /// `None` while a call is being followed.
    known: FxHashMap<Context, Option<Rc<Usage>>>,
    depth: usize,
}

impl<'p> Usages<'p> {
    pub fn new(program: &'p Program, layout: &'p Layout) -> Self {
        Self { program, layout, known: FxHashMap::default(), depth: 0 }
    }

    /// That of the object which the parameter with this index points to.
    pub fn behind(&mut self, function: FunctionId, index: usize) -> Rc<Usage> {
        let mut arguments =
            vec![Taint::default(); self.program.functions[function].parameters.len()];
        arguments[index] = Taint::OBJECT;
        self.of((function, arguments, false))
    }

    /// That of the object which a function returns a pointer to.
    pub fn of_result(&mut self, function: FunctionId) -> Rc<Usage> {
        self.of((function, Vec::new(), true))
    }

    fn of(&mut self, context: Context) -> Rc<Usage> {
        match self.known.get(&context) {
            Some(Some(usage)) => return usage.clone(),
            None if self.depth < MAX_DEPTH => {}
            _ => {
                let (reads, writes) = (self.layout.fields(), self.layout.fields());
                return Rc::new(Usage { reads, writes, captures: true, ..Usage::default() });
            }
        }
        self.known.insert(context.clone(), None);
        self.depth += 1;
        let usage = Rc::new(Flow::new(self.program, &context).solve(self));
        self.depth -= 1;
        self.known.insert(context, Some(usage.clone()));
        usage
    }
}

/// The memory that a pointer may lead to directly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Slot(SlotId),
    Parameter(usize),
    Other,
}

/// The addresses in one call.
struct Flow<'p> {
    body: &'p Body,
    taints: IdVec<ValueId, Taint>,
    bases: IdVec<ValueId, BTreeSet<Base>>,
    holders: BTreeSet<Base>,
    /// The values that are the object, since the function returns them.
    sources: BTreeSet<ValueId>,
    numbered: FxHashSet<ValueId>,
    has_changed: bool,
    usage: Usage,
}

impl<'p> Flow<'p> {
    fn new(program: &'p Program, (function, arguments, is_result): &Context) -> Self {
        let body = &program.functions[*function].body;
        let mut flow = Self {
            body,
            taints: body.values.map(|_| Taint::default()),
            bases: body.values.map(|it| it.constant.iter().map(|_| Base::Other).collect()),
            holders: BTreeSet::new(),
            sources: if *is_result { freshness::returned(body) } else { BTreeSet::new() },
            numbered: numbered_addresses(body),
            has_changed: true,
            usage: Usage::default(),
        };
        for (index, &id) in body.blocks[Body::ENTRY].parameters.iter().enumerate() {
            flow.taints[id] = arguments.get(index).copied().unwrap_or_default();
            flow.bases[id].insert(Base::Parameter(index));
        }
        flow.sources.iter().for_each(|&id| flow.taints[id] = Taint::OBJECT);
        flow
    }

    /// The last pass changes no taint, so it sees all that any pass has seen.
    fn solve(mut self, usages: &mut Usages<'_>) -> Usage {
        while std::mem::take(&mut self.has_changed) {
            self.usage = Usage::default();
            for block in self.body.blocks.iter() {
                block.instructions.iter().for_each(|step| self.transfer(step, usages));
                for edge in block.terminator.edges() {
                    let parameters = &self.body.blocks[edge.target].parameters;
                    parameters.iter().zip(&edge.arguments).for_each(|(&to, &from)| {
                        self.pass(to, from, self.taint(from));
                    });
                }
                if let Terminator::Return(values) = &block.terminator {
                    let each = values.iter().map(|&it| self.taint(it));
                    self.usage.result = each.fold(self.usage.result, Taint::join);
                }
            }
        }
        let parameters = self.holders.iter().filter_map(|base| match base {
            &Base::Parameter(index) => Some(index),
            _ => None,
        });
        Usage { holders: parameters.collect(), ..self.usage }
    }

    fn taint(&self, value: ValueId) -> Taint {
        let holds = !self.bases[value].is_disjoint(&self.holders);
        self.taints[value].join(Taint { inside: None, holds })
    }

    fn pass(&mut self, to: ValueId, from: ValueId, taint: Taint) {
        self.bases[from].clone().into_iter().for_each(|base| self.define(to, base, taint));
    }

    fn define(&mut self, value: ValueId, base: Base, taint: Taint) {
        let joined = self.taints[value].join(taint);
        self.has_changed |= self.bases[value].insert(base) | (joined != self.taints[value]);
        self.taints[value] = joined;
    }

    /// Notes that an address in the object is stored through a pointer.
    fn store_through(&mut self, address: ValueId) {
        self.usage.captures |=
            self.taint(address).inside.is_some() || self.bases[address].contains(&Base::Other);
        for base in self.bases[address].clone().into_iter().filter(|&it| it != Base::Other) {
            self.has_changed |= self.holders.insert(base);
        }
    }

    /// The members that an access touches, if its length is known, and else all that follow.
    fn touched(&mut self, address: ValueId, length: Option<u64>, layout: &Layout) -> Vec<usize> {
        let (start, length) = match self.taint(address).inside {
            None => return Vec::new(),
            Some(Place::Anywhere) => (0, None),
            Some(Place::Near(start)) => (start, Some(1)),
            Some(Place::At(start)) => (start, length),
        };
        let first = u64::try_from(start).unwrap_or(layout.size);
        let end = length.map_or(layout.size, |length| first.saturating_add(length));
        self.usage.overruns |= first >= layout.size || end > layout.size;
        layout.within(first..end).collect()
    }

    fn read(&mut self, members: impl IntoIterator<Item = usize>) {
        let Usage { reads, writes, .. } = &mut self.usage;
        reads.extend(members.into_iter().filter(|member| !writes.contains(member)));
    }

    fn access(&mut self, address: ValueId, length: Option<u64>, writes: bool, layout: &Layout) {
        let members = self.touched(address, length, layout);
        if writes { self.usage.writes.extend(members) } else { self.read(members) }
    }

    fn length(&self, value: ValueId) -> Option<u64> {
        let Some(Constant::Int { bits, .. }) = self.body.values[value].constant else {
            return None;
        };
        u64::try_from(bits).ok()
    }

    fn transfer(&mut self, step: &Instruction, usages: &mut Usages<'_>) {
        let (layout, pointer_bytes) = (usages.layout, usages.program.target.pointer_bytes);
        let body = self.body;
        let size = |value: ValueId| body.values[value].ty.bytes(pointer_bytes);
        let mut result = Taint::default();
        match step.op {
            Op::SlotAddress(slot) => return self.define(step.results[0], Base::Slot(slot), result),
            Op::Offset { base, index, scale, constant } => {
                let mut taint = self.taint(base);
                let is_whole =
                    |step: i64| step != 0 && step.unsigned_abs().is_multiple_of(layout.size);
                self.usage.strides |= matches!(taint.inside, Some(Place::At(0) | Place::Near(0)))
                    && (index.is_some() && is_whole(scale) || is_whole(constant));
                taint.inside = taint.inside.map(|place| match place {
                    Place::At(at) if index.is_none() => Place::At(at.saturating_add(constant)),
                    Place::At(at) => Place::Near(at.saturating_add(constant.max(0))),
                    other => other,
                });
                return self.pass(step.results[0], base, taint);
            }
            Op::Select(_, a, b) => {
                return [a, b]
                    .into_iter()
                    .for_each(|it| self.pass(step.results[0], it, self.taint(it)));
            }
            Op::Cast(Cast::PointerToInt, value) => {
                self.usage.captures |=
                    self.taint(value).is_some() && self.numbered.contains(&step.results[0]);
            }
            Op::Cast(Cast::IntToPointer, value) => result = self.taint(value),
            Op::Load { address, .. } => {
                let (from, ty) = (self.taint(address), body.values[step.results[0]].ty);
                // Some calling conventions pass a struct of pointers as integers.
                let is_word = matches!(ty, Type::Int(bits) if bits / 8 >= pointer_bytes);
                if from.holds && (ty == Type::Pointer || is_word && from.inside.is_none()) {
                    result = Taint::LOADED;
                }
                self.access(address, Some(size(step.results[0])), false, layout);
            }
            Op::Store { address, value } => {
                self.access(address, Some(size(value)), true, layout);
                if self.taint(value).is_some() {
                    self.store_through(address);
                }
            }
            Op::Copy { target, source, length } => {
                self.access(source, self.length(length), false, layout);
                self.access(target, self.length(length), true, layout);
                if self.taint(source).holds {
                    self.store_through(target);
                }
            }
            Op::Fill { target, length, .. } => {
                self.access(target, self.length(length), true, layout)
            }
            Op::Free(pointer) => {
                self.usage.frees |= self.taint(pointer).inside == Some(Place::At(0))
            }
            Op::Call(Callee::Direct(callee), ref arguments) => {
                result = self.call(step, callee, arguments, usages);
            }
            Op::Call(Callee::Indirect { .. }, ref arguments)
                if arguments.iter().any(|&it| self.taint(it).is_some()) =>
            {
                self.usage.captures = true;
                self.read(layout.fields());
                self.usage.writes = layout.fields();
            }
            Op::Havoc(ref havoc) => {
                for &argument in &havoc.arguments {
                    result = result.join(self.taint(argument));
                    self.usage.lends |= self.taint(argument).is_some();
                    self.access(argument, Some(1), true, layout);
                }
            }
            Op::Unsupported(_) => self.usage.captures = true,
            _ => {}
        }
        // Where pointers are returned as such, the numbers beside them are none.
        let has_pointer = step.results.iter().any(|&id| body.values[id].ty == Type::Pointer);
        for &id in &step.results {
            let is_number = body.values[id].ty != Type::Pointer;
            let is_plain = is_number && (has_pointer || matches!(step.op, Op::Havoc(_)))
                || matches!(body.values[id].ty, Type::Float(_))
                || size(id) < pointer_bytes.into();
            self.define(id, Base::Other, if is_plain { Taint::default() } else { result });
        }
    }

    fn call(
        &mut self,
        step: &Instruction,
        callee: FunctionId,
        arguments: &[ValueId],
        usages: &mut Usages<'_>,
    ) -> Taint {
        let (program, layout) = (usages.program, usages.layout);
        let mut taints = Vec::from_iter(arguments.iter().map(|&it| self.taint(it)));
        // Proofs know nothing of a link, so it does not matter who keeps its address.
        for taken in signature::taken(program, &program.functions[callee]) {
            if let Form::Pointer { index, read_only, .. } = taken.form
                && layout.link_types.contains(&program.source_types[taken.ty].name)
                && taints.get(index).is_some_and(|it| !it.holds)
            {
                taints[index] = Taint::default();
                self.access(arguments[index], Some(1), !read_only, layout);
            }
        }
        let is_source = step.results.first().is_some_and(|it| self.sources.contains(it));
        if !is_source && !taints.iter().any(|it| it.is_some()) {
            return Taint::default();
        }
        let inner = usages.of((callee, taints, is_source));
        self.read(inner.reads.iter().copied());
        let own = &mut self.usage;
        own.writes.extend(&inner.writes);
        own.captures |= inner.captures;
        own.lends |= inner.lends;
        own.frees |= inner.frees;
        own.overruns |= inner.overruns;
        own.strides |= inner.strides;
        let holders = inner.holders.iter().filter_map(|&index| arguments.get(index));
        holders.for_each(|&argument| self.store_through(argument));
        inner.result
    }
}
