//! Checking the conversions between floats that may be given a signalling NaN, which is invalid.
//!
//! Neither an input nor arithmetic gives such a NaN, so most conversions need no check. It comes
//! from a constant, from the bits of an integer, or from memory that is declared or filled as bytes.

use std::collections::BTreeSet;

use floatproof_environment::Mark;
use floatproof_float::Format;
use floatproof_program::{
    Body, Callee, Cast, Constant, Function, FunctionId, Kind, NewSite, Op, Operation, Passing,
    Program, Shape, SourceTypeId, Terminator, Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;

/// The floats that may be signalling NaNs, and the pointers that may lead to the bits of one.
#[derive(Default)]
struct Taint {
    values: FxHashSet<(FunctionId, ValueId)>,
    /// The functions that may return one.
    returning: FxHashSet<FunctionId>,
    /// The formats in which one may have been stored.
    stored: FxHashSet<Format>,
}

impl Taint {
    fn of(program: &Program, stand_ins: &BTreeSet<FunctionId>) -> Self {
        let mut taint = Self::default();
        for (id, function) in program.functions.enumerated() {
            taint.values.extend(sources(program, function).map(|value| (id, value)));
            taint.add_bytes(program, id, stand_ins);
        }
        let mut known = 0;
        while known < taint.size() {
            known = taint.size();
            program.functions.ids().for_each(|id| taint.propagate(program, id));
        }
        taint
    }

    /// Adds what a function reads where no such float is declared, the pointers to bytes that it
    /// passes on, and the floats that it overwrites with bytes.
    fn add_bytes(&mut self, program: &Program, id: FunctionId, stand_ins: &BTreeSet<FunctionId>) {
        let body = &program.functions[id].body;
        let places = places(program, &program.functions[id]);
        let leaf = |address, wanted| {
            let &(ty, offset) = places.get(address)?;
            program.repeated_leaf(ty, offset, wanted).map(|it| it.ty)
        };
        let float =
            |address| if let Some(Type::Float(it)) = leaf(address, None) { Some(it) } else { None };
        for step in body.instructions() {
            match &step.op {
                Op::Load { address, .. } => {
                    let ty = body.values[step.results[0]].ty;
                    let is_punned = matches!(ty, Type::Float(_))
                        && leaf(address, None).is_some_and(|it| it != ty);
                    self.values.extend(is_punned.then_some((id, step.results[0])));
                }
                Op::Copy { target, source, .. } if float(source).is_none() => {
                    self.stored.extend(float(target).filter(|_| {
                        !body.values[*source].constant.is_some_and(|it| is_read_only(program, it))
                    }));
                }
                Op::Call(callee, arguments) => {
                    let bytes = arguments.iter().filter(|it| leaf(it, None) == Some(Type::Int(8)));
                    self.values.extend(bytes.map(|&it| (id, it)));
                    if matches!(callee, Callee::Direct(it) if stand_ins.contains(it)) {
                        self.stored.extend(arguments.iter().filter_map(float));
                    }
                }
                _ => {}
            }
        }
    }

    fn size(&self) -> usize {
        self.values.len() + self.returning.len() + self.stored.len()
    }

    fn has(&self, function: FunctionId, value: ValueId) -> bool {
        self.values.contains(&(function, value))
    }

    fn propagate(&mut self, program: &Program, id: FunctionId) {
        let body = &program.functions[id].body;
        let format = |value: ValueId| match body.values[value].ty {
            Type::Float(format) => Some(format),
            _ => None,
        };
        for step in body.instructions() {
            let passes_on = match step.op {
                Op::Math(function, _) if function.can_raise() => false,
                Op::Negate(_) | Op::Math(..) | Op::Select(..) | Op::Offset { .. } => {
                    step.op.operands().iter().any(|&operand| self.has(id, operand))
                }
                Op::Load { address, .. } => format(step.results[0])
                    .is_some_and(|it| self.has(id, address) || self.stored.contains(&it)),
                Op::Store { value, .. } => {
                    self.stored.extend(format(value).filter(|_| self.has(id, value)));
                    false
                }
                Op::Call(Callee::Direct(callee), ref arguments) => {
                    let parameters = parameters(&program.functions[callee].body);
                    self.pass((id, arguments), (callee, parameters));
                    self.returning.contains(&callee)
                }
                _ => false,
            };
            let floats_and_pointers =
                step.results.iter().filter(|&&it| !matches!(body.values[it].ty, Type::Int(_)));
            self.values.extend(floats_and_pointers.filter(|_| passes_on).map(|&it| (id, it)));
        }
        for block in body.blocks.iter() {
            for edge in block.terminator.edges() {
                self.pass((id, &edge.arguments), (id, &body.blocks[edge.target].parameters));
            }
            if let Terminator::Return(results) = &block.terminator
                && results.iter().any(|&result| self.has(id, result))
            {
                self.returning.insert(id);
            }
        }
    }

    fn pass(&mut self, from: (FunctionId, &[ValueId]), to: (FunctionId, &[ValueId])) {
        for (&argument, &parameter) in from.1.iter().zip(to.1) {
            if self.has(from.0, argument) {
                self.values.insert((to.0, parameter));
            }
        }
    }
}

/// A stub has no body yet, and so none.
fn parameters(body: &Body) -> &[ValueId] {
    body.blocks.first().map_or(&[], |entry| &entry.parameters)
}

fn is_read_only(program: &Program, address: Constant) -> bool {
    matches!(address, Constant::Global(id, _) if program.globals[id].constant)
}

/// The declared type that some addresses lead into, and their offsets there with each index zero.
fn places(program: &Program, function: &Function) -> FxHashMap<ValueId, (SourceTypeId, i64)> {
    let (body, mut places) = (&function.body, FxHashMap::default());
    for (id, value) in body.values.enumerated() {
        if let Some(Constant::Global(global, offset)) = value.constant {
            places.extend(program.globals[global].source_type.map(|ty| (id, (ty, offset))));
        }
    }
    for parameter in &function.source_parameters {
        let (index, ty) = match &parameter.passing {
            &Passing::Indirect(index) => (Some(index), Some(parameter.source_type)),
            Passing::Direct(parts) => (
                parts.first().map(|it| it.0),
                program.source_types[parameter.source_type].pointee(),
            ),
        };
        let value = index.and_then(|it| parameters(body).get(it).copied());
        places.extend(value.zip(ty.map(|ty| (ty, 0))));
    }
    for step in body.instructions() {
        let place = match step.op {
            Op::SlotAddress(slot) => body.slots[slot].source_type.map(|ty| (ty, 0)),
            Op::Offset { base, constant, .. } => {
                places.get(&base).map(|&(ty, at)| (ty, at.wrapping_add(constant)))
            }
            Op::Load { address, .. } => places.get(&address).and_then(|&(ty, at)| {
                let pointer = program.repeated_leaf(ty, at, Some(Type::Pointer))?.source_type?;
                Some((program.source_types[pointer].pointee()?, 0))
            }),
            _ => None,
        };
        places.extend(place.map(|it| (step.results[0], it)));
    }
    places
}

fn sources(program: &Program, function: &Function) -> impl Iterator<Item = ValueId> {
    let body = &function.body;
    let constants = body.values.ids().filter(
        |&id| matches!(body.values[id].constant, Some(Constant::Float(it)) if it.is_signalling()),
    );
    let from_bits = body.instructions().filter_map(|step| {
        let result = *step.results.first()?;
        let is_float = matches!(body.values[result].ty, Type::Float(_));
        (is_float && matches!(step.op, Op::Cast(Cast::Reinterpret, _))).then_some(result)
    });
    let to_integers = function.source_parameters.iter().filter_map(|parameter| {
        let target = program.source_types[parameter.source_type].pointee()?;
        match (&program.source_types[target].shape, &parameter.passing) {
            (Shape::Int(_) | Shape::Union(_), Passing::Direct(scalars)) => {
                parameters(body).get(scalars.first()?.0).copied()
            }
            _ => None,
        }
    });
    constants.chain(from_bits).chain(to_integers)
}

impl Linker<'_> {
    /// Adds the checks. It comes last, so that no other site's ordinal depends on it.
    pub fn check_conversions(&mut self) {
        let taint = Taint::of(&self.program, &self.additions.stand_ins);
        for id in self.program.functions.ids() {
            let mut body = std::mem::take(&mut self.program.functions[id].body);
            let mut added = FxHashMap::default();
            for step in body.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
                if !matches!(step.op, Op::Cast(Cast::FloatToFloat, value) if taint.has(id, value)) {
                    continue;
                }
                let ty = body.values[step.results[0]].ty;
                if let Some(site) = step.site {
                    self.program.sites[site].kinds |= Kind::Invalid.into();
                } else if let Some(position) = step.position
                    && let Some(widenings) = self.tables.widenings.get(&(id, position, ty))
                {
                    step.site = Some(*added.entry((position, ty)).or_insert_with(|| {
                        let (operation, kinds) = (Operation::Narrow, Kind::Invalid.into());
                        let new = NewSite {
                            position: step.position,
                            operation,
                            ty,
                            kinds,
                            ends_run: true,
                        };
                        let site = self.tables.sites.add(
                            &mut self.program,
                            widenings[0].owner,
                            position,
                            new,
                        );
                        let marks = self.links.marks.entry(id).or_default();
                        for widening in widenings {
                            marks.entry(widening.statement).or_default().push(Mark::Site(site));
                        }
                        site
                    }));
                }
            }
            self.program.functions[id].body = body;
        }
    }
}
