//! Which values an optimiser may find to be products.
//!
//! It inlines calls, forwards stores to loads, and copies code until a join is gone. So this follows
//! products through all three, in any context. Taking too many values for products is sound.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_program::{
    BlockId, Body, Callee, Cast, Constant, FunctionId, GlobalId, IdVec, Instruction, IntOp, Op,
    Program, SlotId, Terminator, Type, ValueId,
};

use super::contraction::Contractions;

/// The instruction that defines each value, if one does.
pub(super) type Definitions<'b> = IdVec<ValueId, Option<&'b Instruction>>;

pub(super) fn definitions(body: &Body) -> Definitions<'_> {
    let mut definitions = body.values.map(|_| None);
    for step in body.instructions() {
        step.results.iter().for_each(|&result| definitions[result] = Some(step));
    }
    definitions
}

pub(super) fn float_constant(body: &Body, value: ValueId) -> Option<Float> {
    if let Some(Constant::Float(float)) = body.values[value].constant { Some(float) } else { None }
}

/// Whether an optimiser turns an operation into a product: `x / 4` or `pow(x, 2)`.
pub(super) fn becomes_a_product(body: &Body, op: &Op) -> bool {
    let number = |value| float_constant(body, value).map(Float::to_f64);
    match op {
        Op::Float(BinaryOp::Div, _, divisor) => {
            number(*divisor).is_some_and(|it| it.is_normal() && it.to_bits() << 12 == 0)
        }
        Op::Math(MathFunction::Pow, operands) => number(operands[1]) == Some(2.0),
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Global(GlobalId),
    Slot(SlotId),
    /// A pointer of this function.
    Pointer(ValueId),
    Unknown,
}

/// Some bytes of memory; all of its base if there is no range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Location {
    base: Base,
    range: Option<(i64, i64)>,
}

impl Location {
    fn at(
        body: &Body,
        definitions: &Definitions<'_>,
        mut address: ValueId,
        ty: Option<Type>,
    ) -> Self {
        let mut offset = Some(0i64);
        let base = loop {
            let moved = |by: i64| offset.and_then(|it| it.checked_add(by));
            match (body.values[address].constant, definitions[address].map(|it| &it.op)) {
                (Some(Constant::Global(id, by)), _) => {
                    offset = moved(by);
                    break Base::Global(id);
                }
                (_, Some(&Op::SlotAddress(slot))) => break Base::Slot(slot),
                (_, Some(&Op::Offset { base, index, constant, .. })) => {
                    (offset, address) = (moved(constant).filter(|_| index.is_none()), base);
                }
                // In a loop, or after a store, these may have another value each time.
                (_, Some(_)) => break Base::Unknown,
                (_, None) if body.blocks[Body::ENTRY].parameters.contains(&address) => {
                    break Base::Pointer(address);
                }
                (_, None) => break Base::Unknown,
            }
        };
        let range =
            offset.zip(ty).map(|(start, ty)| (start, start.saturating_add(ty.stride(8) as i64)));
        Self { base, range: range.filter(|_| base != Base::Unknown) }
    }

    fn may_overlap(self, other: Self) -> bool {
        match (self.base, other.base) {
            (a, b) if a == b => {
                self.range.zip(other.range).is_none_or(|(a, b)| a.0 < b.1 && b.0 < a.1)
            }
            (Base::Unknown, _) | (_, Base::Unknown) => true,
            (Base::Slot(_), _) | (_, Base::Slot(_)) | (Base::Global(_), Base::Global(_)) => false,
            _ => true,
        }
    }

    /// The same as another function sees it.
    fn elsewhere(self) -> Self {
        if let Base::Global(_) = self.base {
            self
        } else {
            Self { base: Base::Unknown, range: None }
        }
    }
}

/// What is known of one function. It only grows.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    products: BTreeSet<ValueId>,
    /// Where a product may be, with the number of the first instruction that may find it there.
    stored: BTreeMap<Location, usize>,
    /// Where a caller may have left one.
    received: BTreeSet<Location>,
    /// The indices of the results that may be one.
    returned: BTreeSet<usize>,
}

/// The values of each function that may be products, or hold the bits of one.
pub(super) fn products(
    program: &Program,
    contractions: &Contractions,
) -> IdVec<FunctionId, BTreeSet<ValueId>> {
    let mut facts = program.functions.map(|_| Facts::default());
    let taken = program.addresses_taken();
    let mut callers = program.functions.map(|_| BTreeSet::new());
    let mut pending: BTreeSet<FunctionId> =
        program.functions.ids().filter(|_| contractions.reach_beyond_expressions()).collect();
    while let Some(id) = pending.pop_last() {
        let function = &program.functions[id];
        let callees = |callee: Callee| {
            let all = match callee {
                Callee::Direct(id) => vec![id],
                Callee::Indirect { unknown, .. } => {
                    let is_alike = |it: &FunctionId| {
                        program.functions[*it].parameters == program.functions[unknown].parameters
                    };
                    taken.iter().copied().filter(is_alike).collect()
                }
            };
            all.into_iter().filter(|&it| contractions.may_inline(function, &program.functions[it]))
        };
        let (body, before) = (&function.body, facts[id].clone());
        let (definitions, mut own, mut number) = (definitions(body), before.clone(), 0);
        for (block, loop_start) in body.blocks.iter().zip(loop_starts(body)) {
            for step in &block.instructions {
                number += 1;
                let from = loop_start.unwrap_or(number + 1);
                let Op::Call(callee, arguments) = &step.op else {
                    own.pass(body, &definitions, step, number, from);
                    continue;
                };
                for callee in callees(*callee) {
                    callers[callee].insert(id);
                    let parameters = &program.functions[callee].body.blocks[Body::ENTRY].parameters;
                    if own.call(
                        &mut facts[callee],
                        arguments,
                        parameters,
                        &step.results,
                        number,
                        from,
                    ) {
                        pending.insert(callee);
                    }
                }
            }
            own.leave(body, &block.terminator);
        }
        // A call of itself has added to the table meanwhile.
        own.products.append(&mut facts[id].products);
        own.received.append(&mut facts[id].received);
        if own != before {
            pending.insert(id);
            pending.extend(&callers[id]);
        }
        facts[id] = own;
    }
    facts.map(|it| it.products.clone())
}

/// For each block in a loop, a number below those of all instructions that can follow it. Blocks are
/// in reverse postorder, so only an edge back can lead to an earlier one.
fn loop_starts(body: &Body) -> Vec<Option<usize>> {
    let sizes = body.blocks.iter().map(|block| block.instructions.len());
    let numbers: Vec<usize> =
        sizes.scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect();
    let (mut starts, mut head) = (vec![None; numbers.len()], None::<BlockId>);
    for (id, block) in body.blocks.enumerated().rev() {
        let back =
            block.terminator.edges().into_iter().map(|edge| edge.target).filter(|&it| it <= id);
        head = back.chain(head.filter(|&it| it <= id)).min();
        starts[id.0 as usize] = head;
    }
    // Loops that overlap lead on to the earlier head.
    for index in 0..starts.len() {
        starts[index] = starts[index].map(|head| starts[head.0 as usize].unwrap_or(head));
    }
    starts.into_iter().map(|head| head.map(|it| numbers[it.0 as usize])).collect()
}

impl Facts {
    fn store(&mut self, location: Location, from: usize) {
        let first = self.stored.entry(location).or_insert(from);
        *first = from.min(*first);
    }

    fn held_at(&self, number: usize) -> impl Iterator<Item = Location> {
        let stored = self.stored.iter().filter(move |it| *it.1 <= number).map(|it| *it.0);
        stored.chain(self.received.iter().copied())
    }

    /// Passes the instruction with a number. What it stores can be found from the number `from` on.
    fn pass(
        &mut self,
        body: &Body,
        definitions: &Definitions<'_>,
        step: &Instruction,
        number: usize,
        from: usize,
    ) {
        let location = |address, value: Option<ValueId>| {
            Location::at(body, definitions, address, value.map(|it| body.values[it].ty))
        };
        let holds = |wanted: Location| self.held_at(number).any(|it| it.may_overlap(wanted));
        let is_product = match step.op {
            Op::Float(BinaryOp::Mul, ..) => step.site.is_some(),
            Op::Load { address, volatile: false } => {
                body.values[step.results[0]].ty != Type::Pointer
                    && holds(location(address, Some(step.results[0])))
            }
            Op::Store { address, value } if self.products.contains(&value) => {
                return self.store(location(address, Some(value)), from);
            }
            Op::Copy { target, source, .. } if holds(location(source, None)) => {
                return self.store(location(target, None), from);
            }
            // Calling conventions pack floats into integers.
            Op::Negate(_)
            | Op::Select(..)
            | Op::Math(MathFunction::Fabs, _)
            | Op::Cast(
                Cast::FloatToFloat | Cast::Reinterpret | Cast::Truncate | Cast::Extend(_),
                _,
            )
            | Op::Int(IntOp::And | IntOp::Or | IntOp::ShiftLeft | IntOp::ShiftRight(_), ..) => {
                step.op.operands().iter().any(|it| self.products.contains(it))
            }
            _ => becomes_a_product(body, &step.op),
        };
        self.products.extend(step.results.iter().filter(|_| is_product));
    }

    /// Passes a call. Returns whether the callee has learnt anything.
    fn call(
        &mut self,
        callee: &mut Facts,
        arguments: &[ValueId],
        parameters: &[ValueId],
        results: &[ValueId],
        number: usize,
        from: usize,
    ) -> bool {
        let before = callee.products.len() + callee.received.len();
        let passed = arguments.iter().zip(parameters).filter(|it| self.products.contains(it.0));
        callee.products.extend(passed.map(|it| *it.1));
        callee.received.extend(self.held_at(number).map(Location::elsewhere));
        self.products.extend(callee.returned.iter().filter_map(|&at| results.get(at)));
        for location in callee.stored.keys().filter(|it| !matches!(it.base, Base::Slot(_))) {
            self.store(location.elsewhere(), from);
        }
        callee.products.len() + callee.received.len() > before
    }

    fn leave(&mut self, body: &Body, terminator: &Terminator) {
        if let Terminator::Return(values) = terminator {
            self.returned
                .extend((0..values.len()).filter(|&at| self.products.contains(&values[at])));
        }
        for edge in terminator.edges() {
            for (argument, &parameter) in
                edge.arguments.iter().zip(&body.blocks[edge.target].parameters)
            {
                if self.products.contains(argument) {
                    self.products.insert(parameter);
                }
            }
        }
    }
}
