//! Memory, as cells at known offsets. Input memory gets its cells when they are first read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use floatproof_environment::{InputScalar, Separation, Values};
use floatproof_float::Format;
use floatproof_program::interpreter::{Base, Pointer, Scalar};
use floatproof_program::{Constant, GlobalId, GlobalRole, Op, Program, Signedness, Type};

use super::machine::{InputObject, Machine};
use super::state::{Cell, Halt, Object, Rest, Step, Value};
use crate::bound::obstacle::Obstacle;

/// No scalar is longer.
const LONGEST_SCALAR: i64 = 16;
/// The most bytes that one instruction may move.
const LONGEST_MOVE: u128 = 1 << 14;

fn byte(bits: u8, is_stored: bool) -> Cell {
    Cell { ty: Type::Int(8), value: Value::Known(Scalar::int(8, bits.into())), is_stored }
}

/// The bytes of a number that is known.
fn bytes_of(cell: &Cell) -> Option<impl Iterator<Item = u8> + use<>> {
    let Value::Known(scalar) = cell.value else { return None };
    let bytes = scalar.bits().to_le_bytes().into_iter().take(cell.ty.bytes(0) as usize);
    (cell.ty != Type::Pointer).then_some(bytes)
}

/// Whether the code does nothing with a global's address but to read there.
fn is_only_read(program: &Program, id: GlobalId) -> bool {
    let is_own = |constant| matches!(constant, Constant::Global(it, _) if it == id);
    let mut initial = program.globals.iter().flat_map(|it| it.initial.iter().flatten());
    !initial.any(|&(_, it)| is_own(it))
        && program.functions.iter().all(|function| {
            let body = &function.body;
            let mut derived = body.values.map(|it| it.constant.is_some_and(is_own));
            body.reverse_postorder().into_iter().all(|block| {
                let block = &body.blocks[block];
                let steps_read = block.instructions.iter().all(|step| match step.op {
                    Op::Load { .. } => true,
                    Op::Copy { target, .. } => !derived[target],
                    Op::Offset { base, .. } => {
                        derived[step.results[0]] = derived[base];
                        true
                    }
                    _ => !step.op.operands().iter().any(|&it| derived[it]),
                });
                steps_read && !block.terminator.operands().iter().any(|&it| derived[it])
            })
        })
}

impl Machine<'_> {
    fn size(&self, ty: Type) -> i64 {
        ty.bytes(self.program.target.pointer_bytes) as i64
    }

    fn span(&self, start: Pointer, length: i64) -> Step<Range<i64>> {
        let is_near = start.offset.unsigned_abs() < 1 << 60;
        if is_near { Ok(start.offset..start.offset + length) } else { Err(Obstacle::Index.into()) }
    }

    pub fn create(&mut self, base: Base, rest: Rest) {
        self.state.objects.insert(base, Rc::new(Object { cells: BTreeMap::new(), rest }));
    }

    /// One scalar that the caller supplies. A pointer leads to a new object.
    pub fn input(
        &mut self,
        scalar: InputScalar,
        separation: [Separation; 2],
        parameter: Option<usize>,
    ) -> Value {
        let Values::Pointer { nullable } = scalar.values else {
            return self.any(scalar.values, parameter);
        };
        let id = self.input_objects.push(InputObject {
            element: scalar.target,
            is_nullable: nullable,
            separation,
        });
        Value::Known(Scalar::Pointer(Pointer::to(Base::Input(id))))
    }

    /// What keeps an object apart from others, and all that its input pointers lead to.
    fn separation(&self, base: Base) -> [Separation; 2] {
        let escapes = &self.surroundings.escapes;
        match base {
            Base::Input(id) => self.input_objects[id].separation,
            Base::Global(id) => {
                let is_reached = self.program.globals[id].external
                    || escapes.stored.contains(&id)
                    || escapes.numbered.contains(&id);
                let own = if is_reached && self.may_change(id) {
                    Separation::Global
                } else {
                    Separation::Exclusive
                };
                [own, self.surroundings.separation_behind(id)]
            }
            _ => [Separation::Exclusive; 2],
        }
    }

    fn may_change(&self, id: GlobalId) -> bool {
        !self.program.globals[id].constant
            && (self.surroundings.is_input(id) || self.surroundings.escapes.mutable.contains(&id))
    }

    /// Makes sure that there is an object.
    fn prepare(&mut self, at: Pointer) -> Step {
        match at.base {
            base if self.state.objects.contains_key(&base) => {}
            Base::Input(_) => self.create(at.base, Rest::Input),
            Base::Global(id) => {
                let global = &self.program.globals[id];
                if let (Some(initial), false) = (&global.initial, self.may_change(id)) {
                    let cell = |it: Constant| {
                        let value = if let Constant::Undefined(_) = it {
                            Value::Undefined
                        } else {
                            Value::Known(it.into())
                        };
                        Cell { ty: it.ty(), value, is_stored: false }
                    };
                    let cells =
                        initial.iter().map(|&(offset, it)| (offset as i64, cell(it))).collect();
                    self.state.objects.insert(at.base, Rc::new(Object { cells, rest: Rest::Zero }));
                    self.steps += initial.len() as u64 / 8;
                    return Ok(());
                }
                // What the code stores itself may have an error, and an initial value may be NaN.
                let is_plain = !global
                    .initial
                    .iter()
                    .flatten()
                    .any(|&(_, it)| self.surroundings.is_beyond_inputs(it));
                let is_input = global.role == GlobalRole::Input
                    && is_plain
                    && (global.constant || is_only_read(self.program, id));
                self.create(at.base, if is_input { Rest::Input } else { Rest::State });
            }
            Base::Null if at == Pointer::NULL => return Err(Halt::End),
            _ => return Err(Obstacle::Undefined.into()),
        }
        Ok(())
    }

    fn object(&mut self, base: Base) -> &mut Object {
        let object = self.state.objects.get_mut(&base).expect("it has been prepared");
        if Rc::strong_count(object) > 1 {
            self.steps += object.cells.len() as u64 / 4;
        }
        Rc::make_mut(object)
    }

    /// The cells that share a byte with a span.
    fn touching(&self, base: Base, span: &Range<i64>) -> Vec<(i64, Cell)> {
        let near = self.state.objects[&base].cells.range(span.start - LONGEST_SCALAR..span.end);
        let inside = near.filter(|&(&start, cell)| start + self.size(cell.ty) > span.start);
        inside.map(|(&start, cell)| (start, cell.clone())).collect()
    }

    /// The cells of a span, with offsets from its start. What is undefined has none. `wanted` is the
    /// type of a load.
    fn read(&mut self, from: Pointer, length: i64, wanted: Option<Type>) -> Step<Vec<(i64, Cell)>> {
        self.prepare(from)?;
        let (base, span) = (from.base, self.span(from, length)?);
        let is_outside = match base {
            Base::Global(id) => self.may_change(id),
            _ => matches!(base, Base::Input(_)),
        };
        let own = self.separation(base)[0];
        if let Some(stub) = self.state.havoc.filter(|_| is_outside) {
            return Err(Obstacle::Stub(stub).into());
        } else if self
            .state
            .written
            .iter()
            .any(|&it| it != base && own.may_overlap(self.separation(it)[0]))
        {
            return Err(Obstacle::Overlap.into());
        }
        self.steps += length as u64 / 8;
        let (mut cells, mut at) = (Vec::new(), span.start);
        while at < span.end {
            let found = match (
                self.touching(base, &(at..at + 1)).pop(),
                self.state.objects[&base].rest,
                base,
            ) {
                (Some(found), ..) => Some(found),
                (_, Rest::Zero, _) => Some((at, byte(0, false))),
                (_, Rest::Input, _) => self.supply(base, at, wanted.filter(|_| at == span.start)),
                (_, Rest::State, Base::Global(id)) => return Err(Obstacle::State(id).into()),
                _ => None,
            };
            let Some((start, cell)) = found else {
                at += 1;
                continue;
            };
            at = start + self.size(cell.ty);
            if span.start <= start && at <= span.end {
                cells.push((start - span.start, cell));
            } else {
                let parts =
                    self.in_bytes(start, &cell)?.into_iter().filter(|it| span.contains(&it.0));
                cells.extend(parts.map(|(offset, cell)| (offset - span.start, cell)));
            }
        }
        Ok(cells)
    }

    /// A cell as single bytes. Those of an unknown number are undefined.
    fn in_bytes(&self, start: i64, cell: &Cell) -> Step<Vec<(i64, Cell)>> {
        let offsets = start..start + self.size(cell.ty);
        match bytes_of(cell) {
            Some(bytes) => Ok(offsets.zip(bytes.map(|it| byte(it, cell.is_stored))).collect()),
            None if cell.value.is_exact(&self.graph) => Ok(offsets
                .map(|at| (at, Cell { value: Value::Undefined, ..byte(0, cell.is_stored) }))
                .collect()),
            None => Err(Obstacle::Bits.into()),
        }
    }

    /// Gives input memory the scalar that holds a byte, by its declared type if it has one.
    fn supply(&mut self, base: Base, at: i64, wanted: Option<Type>) -> Option<(i64, Cell)> {
        let program = self.program;
        let element = match base {
            Base::Input(id) => self.input_objects[id].element,
            Base::Global(id) => program.globals[id].source_type,
            _ => None,
        };
        let leaf = element.and_then(|it| program.repeated_leaf(it, at, wanted));
        let (ty, declared) = match (leaf, wanted) {
            // Calling conventions move whole structs as integers.
            (Some(leaf), None | Some(Type::Int(_))) => (leaf.ty, leaf.source_type),
            (_, Some(ty)) => (ty, leaf.filter(|it| it.ty == ty).and_then(|it| it.source_type)),
            (None, None) => return None,
        };
        if !self.touching(base, &(at..at + self.size(ty))).is_empty() {
            return None;
        }
        let cell = self.input_cells.get(&(base, at, ty)).cloned().unwrap_or_else(|| {
            let value = self.input(
                InputScalar::of(program, ty, declared),
                [self.separation(base)[1]; 2],
                None,
            );
            Cell { ty, value, is_stored: false }
        });
        self.input_cells.insert((base, at, ty), cell.clone());
        self.object(base).cells.insert(at, cell.clone());
        Some((at, cell))
    }

    pub fn load(&mut self, from: Pointer, ty: Type) -> Step<Value> {
        let size = self.size(ty);
        let cells = self.read(from, size, Some(ty))?;
        Ok(self.assemble(cells, ty))
    }

    /// A volatile read gives any input, unless the program may have left a rounded value there.
    pub fn load_volatile(&mut self, from: Pointer, ty: Type) -> Step<Value> {
        match from.base {
            Base::Global(id) if matches!(ty, Type::Float(_)) && !is_only_read(self.program, id) => {
                Err(Obstacle::State(id).into())
            }
            Base::Global(id) if self.state.has_leaked => Err(Obstacle::State(id).into()),
            Base::Heap(_) => Err(Obstacle::Undefined.into()),
            Base::Input(_) if self.state.has_leaked => Err(Obstacle::Overlap.into()),
            _ => Ok(self.any_input(ty)),
        }
    }

    /// The float that the declared type of an input object has at an offset, if the code has stored
    /// its first byte as an integer.
    pub fn float_in_bytes(&self, base: Base, at: i64, cell: &Cell) -> Option<(Format, Value)> {
        let (Base::Input(id), Type::Int(_), true) = (base, cell.ty, cell.is_stored) else {
            return None;
        };
        let leaf = self.program.repeated_leaf(self.input_objects[id].element?, at, None)?;
        let Type::Float(format) = leaf.ty else { return None };
        let cells = self.touching(base, &(at..at + self.size(leaf.ty)));
        let cells = cells.into_iter().map(|(start, cell)| (start - at, cell));
        Some((format, self.assemble(cells.collect(), leaf.ty)))
    }

    /// The scalar that some cells make up.
    pub fn assemble(&self, cells: Vec<(i64, Cell)>, ty: Type) -> Value {
        let bytes: Option<Vec<_>> = cells.iter().map(|(_, cell)| bytes_of(cell)).collect();
        let bytes = Vec::from_iter(bytes.into_iter().flatten().flatten());
        match &cells[..] {
            [(0, only)] if only.ty == ty => only.value.clone(),
            // A truth value takes a byte in memory.
            [(0, Cell { ty: Type::Int(8), value: Value::Integer(id, _), .. })]
                if ty == Type::BOOL && self.hull(*id).low >= 0.0 && self.hull(*id).high <= 1.0 =>
            {
                Value::Integer(*id, Signedness::Unsigned)
            }
            _ if bytes.len() as i64 == self.size(ty) => Value::Known(Scalar::from_bits(
                ty,
                bytes.iter().rfold(0, |all, &it| all << 8 | u128::from(it)),
            )),
            _ if cells.is_empty() => Value::Undefined,
            _ => Value::Packed(cells.into()),
        }
    }

    /// Replaces the contents of a span.
    fn write(&mut self, to: Pointer, length: i64, cells: Vec<(i64, Cell)>) -> Step {
        if to.base == Base::Null && to != Pointer::NULL {
            return Ok(());
        }
        self.prepare(to)?;
        let (base, span) = (to.base, self.span(to, length)?);
        let mut added = Vec::new();
        for (start, old) in self.touching(base, &span) {
            if start < span.start || start + self.size(old.ty) > span.end {
                added.extend(
                    self.in_bytes(start, &old)?.into_iter().filter(|it| !span.contains(&it.0)),
                );
            }
            self.object(base).cells.remove(&start);
        }
        let is_outside = matches!(base, Base::Input(_) | Base::Global(_));
        if is_outside && !self.state.written.contains(&base) {
            self.state.written.push(base);
        }
        let mut next = span.start;
        for (start, cell) in cells
            .into_iter()
            .map(|(offset, it)| (span.start + offset, Some(it)))
            .chain([(span.end, None)])
        {
            if self.state.objects[&base].rest != Rest::Undefined {
                added.extend(
                    (next..start).map(|at| (at, Cell { value: Value::Undefined, ..byte(0, true) })),
                );
            }
            let Some(cell) = cell else { break };
            next = start + self.size(cell.ty);
            if is_outside {
                let is_own =
                    |it: Scalar| matches!(it.pointer().base, Base::Local(_) | Base::Heap(_));
                self.state.has_escaped |= matches!(cell.value, Value::Known(it) if is_own(it));
                self.state.has_leaked |= !cell.value.is_exact(&self.graph);
            }
            added.push((start, Cell { is_stored: true, ..cell }));
        }
        self.steps += added.len() as u64 / 4;
        self.object(base).cells.extend(added);
        Ok(())
    }

    pub fn store(&mut self, to: Pointer, ty: Type, value: Value) -> Step {
        let cells = match value {
            Value::Packed(parts) => parts.to_vec(),
            Value::Test(guard) => vec![(0, byte(self.decide(guard)?.into(), true))],
            _ => vec![(0, Cell { ty, value, is_stored: true })],
        };
        self.write(to, self.size(ty), cells)
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, length: Scalar) -> Step {
        match moved(length)? {
            0 => Ok(()),
            length => self.read(from, length, None).and_then(|cells| self.write(to, length, cells)),
        }
    }

    pub fn fill(&mut self, to: Pointer, bits: Scalar, length: Scalar) -> Step {
        match moved(length)? {
            0 => Ok(()),
            length => self.write(
                to,
                length,
                (0..length).map(|at| (at, byte(bits.bits() as u8, true))).collect(),
            ),
        }
    }
}

fn moved(length: Scalar) -> Step<i64> {
    if length.bits() <= LONGEST_MOVE {
        Ok(length.bits() as i64)
    } else {
        Err(Obstacle::Index.into())
    }
}
