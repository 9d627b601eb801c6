//! The code that tests an assumption: its names, its accesses and its conditions.

use std::collections::BTreeSet;

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{
    BlockId, Constant, Field, GlobalId, IntOp, Op, Passing, Program, Shape, Slot, SourceTypeId,
    Terminator, Type, ValueId,
};
use rustc_hash::FxHashMap;

use super::numbers::Number;
use super::scope::{Meaning, Scope, Variable};
use super::syntax::Expression;
use crate::constants::integer;
use crate::error::most_similar;
use crate::lower::builder::{Builder, edge};

/// Unnamed members and wrappers that nest deeper than this are not searched.
const MAX_DEPTH: u32 = 16;

/// Why an assumption cannot be tested.
pub(super) enum Fault {
    /// It is wrong wherever it stands.
    Malformed(String),
    /// It has no meaning here: the reason, and a name that may be meant.
    Misfit(String, Option<String>),
}

impl Fault {
    pub fn misfit(reason: impl Into<String>) -> Self {
        Self::Misfit(reason.into(), None)
    }
}

/// Memory of a declared type.
#[derive(Clone, Copy)]
struct Place {
    address: ValueId,
    ty: SourceTypeId,
    /// For a bit-field, its first bit after the address, and its width.
    bits: Option<(u8, u8)>,
}

#[derive(Clone, Copy)]
enum Value {
    Number(Number),
    Place(Place),
}

/// What an assumption depends on.
#[derive(Default)]
pub(super) struct Uses {
    pub variables: bool,
    pub globals: BTreeSet<GlobalId>,
    /// The addresses that it reads; `None` for one that is not constant.
    pub reads: Vec<Option<Constant>>,
}

pub(super) struct Checker<'c> {
    pub code: &'c mut Builder,
    pub program: &'c Program,
    pub scope: &'c Scope<'c>,
    /// The values of the scope's scalars.
    pub scalars: &'c [ValueId],
    /// What a volatile read has just given; it stands for the memory that is read.
    pub just_read: Option<ValueId>,
    /// The narrower number that each exact conversion started from.
    pub widened: FxHashMap<ValueId, Number>,
    pub uses: Uses,
}

impl Checker<'_> {
    /// Ends the current block with a jump to one of two others.
    pub fn branch(
        &mut self,
        condition: &Expression<'_>,
        then: BlockId,
        otherwise: BlockId,
    ) -> Result<(), Fault> {
        match condition {
            Expression::Unary("!", inner) => return self.branch(inner, otherwise, then),
            Expression::Logical(sign, parts) => {
                let all = *sign == "&&";
                for part in parts {
                    let next = self.code.new_block();
                    let (yes, no) = if all { (next, otherwise) } else { (then, next) };
                    self.branch(part, yes, no)?;
                    self.code.block = next;
                }
                self.code.terminate(Terminator::Jump(edge(if all { then } else { otherwise })));
            }
            _ => {
                let condition = self.truth(condition)?.value;
                self.code.terminate(Terminator::Branch {
                    condition,
                    then: edge(then),
                    otherwise: edge(otherwise),
                });
            }
        }
        Ok(())
    }

    fn truth(&mut self, expression: &Expression<'_>) -> Result<Number, Fault> {
        let number = self.number(expression)?;
        if self.code.ty(number.value) == Type::BOOL {
            Ok(number)
        } else {
            self.against_zero("!=", number)
        }
    }

    fn number(&mut self, expression: &Expression<'_>) -> Result<Number, Fault> {
        match self.value(expression)? {
            Value::Number(number) => Ok(number),
            // A reference stands for what it refers to.
            Value::Place(place) => match self.shape(place) {
                Shape::Pointer { nullable: false, .. } => {
                    self.pointee(place).and_then(|it| self.read(it))
                }
                _ => self.read(place),
            },
        }
    }

    fn place(&mut self, expression: &Expression<'_>) -> Result<Place, Fault> {
        match self.value(expression)? {
            Value::Place(place) => Ok(place),
            Value::Number(_) => Err(Fault::misfit("a number has no parts")),
        }
    }

    fn value(&mut self, expression: &Expression<'_>) -> Result<Value, Fault> {
        Ok(Value::Number(match expression {
            Expression::Name(name) => return self.name(name),
            Expression::Member(whole, name) => {
                return self.place(whole).and_then(|it| self.member(it, name)).map(Value::Place);
            }
            Expression::Index(array, index) => {
                let (array, index) = (self.place(array)?, self.number(index)?);
                return self.element(array, index, MAX_DEPTH).map(Value::Place);
            }
            Expression::Unary("*", pointer) => {
                let (array, first) = (self.place(pointer)?, self.literal("0")?);
                return self.element(array, first, MAX_DEPTH).map(Value::Place);
            }
            Expression::Number(text) => self.literal(text)?,
            Expression::Unary("sizeof", operand) => {
                let bytes = match self.value(operand)? {
                    Value::Place(place) => self.program.source_types[place.ty].size,
                    Value::Number(it) => {
                        self.code.ty(it.value).bytes(self.program.target.pointer_bytes)
                    }
                };
                self.constant((
                    integer(self.program.target.pointer_bytes * 8, bytes.into()),
                    Unsigned,
                ))
            }
            Expression::Unary("!", operand) => {
                self.number(operand).and_then(|it| self.against_zero("==", it))?
            }
            Expression::Unary("-", operand) => {
                self.number(operand).and_then(|it| self.negate(it))?
            }
            Expression::Unary("~", operand) => {
                let (number, ones) =
                    (self.number(operand)?, self.constant((integer(32, -1), Signed)));
                self.binary("^", number, ones)?
            }
            Expression::Unary(_, operand) => self.number(operand)?,
            Expression::Binary(sign, a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                self.binary(sign, a, b)?
            }
            Expression::Logical(..) => {
                let truths =
                    [false, true].map(|truth| self.constant((integer(1, truth.into()), Unsigned)));
                self.either(expression, |_, truth| Ok(truths[usize::from(truth)]))?
            }
            Expression::Choice(parts) => {
                self.either(&parts[0], |this, truth| this.number(&parts[2 - usize::from(truth)]))?
            }
            Expression::Cast(words, operand) => {
                self.number(operand).and_then(|it| self.cast(words, it))?
            }
            Expression::Call(name, arguments) => {
                let arguments: Result<Vec<_>, _> =
                    arguments.iter().map(|it| self.number(it)).collect();
                self.call(name, &arguments?)?
            }
        }))
    }

    /// What `arm` gives for the truth of a condition. Only that arm runs, since the other may read
    /// through a null pointer.
    fn either(
        &mut self,
        condition: &Expression<'_>,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Number, Fault>,
    ) -> Result<Number, Fault> {
        let (start, [then, otherwise, join]) =
            (self.code.block, [(); 3].map(|()| self.code.new_block()));
        self.branch(condition, then, otherwise)?;
        let settled = match self.code.draft.body.blocks[start].terminator {
            Terminator::Branch { condition, .. } if self.code.block == start => {
                self.code.known_bits(condition)
            }
            _ => None,
        };
        let settled = settled.map(|bits| {
            self.code.draft.body.blocks[start].terminator.edges()[usize::from(bits == 0)].target
        });
        let mut arms = Vec::new();
        for (block, truth) in [(then, true), (otherwise, false)] {
            self.code.block = block;
            arms.push((arm(self, truth)?, block, self.code.block));
        }
        let common = self.common_type(arms[0].0, arms[1].0);
        let value = self.code.add_parameters(join, &[common.0])[0];
        let mut result = Number { value, signedness: common.1 };
        for (number, first, last) in arms {
            self.code.block = last;
            let number = self.convert(number, common)?;
            self.code.jump(join, &[number.value]);
            if settled == Some(first) {
                result = number;
                self.code.block = start;
                self.code.jump(first, &[]);
            }
        }
        self.code.block = join;
        Ok(result)
    }

    fn name(&mut self, name: &str) -> Result<Value, Fault> {
        let untyped = || Fault::misfit(format!("the type of `{name}` is not known"));
        Ok(match self.scope.meaning(self.program, name) {
            Some(Meaning::Variable(variable)) => self.variable(variable),
            Some(Meaning::Global(id)) => {
                self.uses.globals.insert(id);
                let ty = self.program.globals[id].source_type.ok_or_else(untyped)?;
                Value::Place(Place {
                    address: self.code.constant(Constant::Global(id, 0)),
                    ty,
                    bits: None,
                })
            }
            Some(Meaning::Constant(constant, signedness)) => {
                Value::Number(self.constant((constant, signedness)))
            }
            None => {
                let similar = most_similar(name, self.scope.names(self.program)).map(str::to_owned);
                let unknown = Fault::Misfit(
                    format!("`{name}` is no {}, global or constant", self.scope.noun),
                    similar,
                );
                // A method can name its object's members.
                let Some(Ok(Value::Place(this))) = (name != "this").then(|| self.name("this"))
                else {
                    return Err(unknown);
                };
                Value::Place(self.member(this, name).map_err(|_| unknown)?)
            }
        })
    }

    /// What is passed in scalars is put together in a local, as the function itself does.
    fn variable(&mut self, variable: &Variable) -> Value {
        self.uses.variables = true;
        let ty = variable.source_type;
        let pieces = match &variable.passing {
            Passing::Indirect(index) => {
                return Value::Place(Place { address: self.scalars[*index], ty, bits: None });
            }
            Passing::Direct(pieces) => pieces,
        };
        // The last scalar may reach past the end of the value.
        let size = self.program.source_types[ty].size + 16;
        let slot = Slot { name: variable.name.clone(), size, source_type: None };
        let slot = self.code.draft.add_slot(slot, Vec::new());
        let address = self.code.emit(Op::SlotAddress(slot), Type::Pointer);
        for &(index, offset) in pieces {
            let mut value = self.scalars[index];
            if self.code.ty(value) == Type::BOOL {
                value = self.code.resize(value, 8, Unsigned).unwrap_or(value);
            }
            let target = self.code.offset(address, offset as i64);
            self.code.store(target, value);
        }
        Value::Place(Place { address, ty, bits: None })
    }

    fn shape(&self, place: Place) -> &Shape {
        &self.program.source_types[place.ty].shape
    }

    /// What a message calls the type of a place.
    fn type_phrase(&self, place: Place) -> String {
        match self.program.source_types[place.ty].name.as_str() {
            "" => "a value of an unnamed type".to_owned(),
            name => format!("`{name}`"),
        }
    }

    fn misused(&self, place: Place, what: &str) -> Fault {
        Fault::misfit(format!("{} {what}", self.type_phrase(place)))
    }

    fn read(&mut self, place: Place) -> Result<Number, Fault> {
        let bytes = self.program.source_types[place.ty].size;
        let int = (1..=16).contains(&bytes).then(|| Type::Int(bytes as u8 * 8));
        let (ty, signedness) = match *self.shape(place) {
            Shape::Bool => (int, Unsigned),
            Shape::Int(signedness) | Shape::Enum(signedness, _) => (int, signedness),
            Shape::Float(format) => (Some(Type::Float(format)), Signed),
            Shape::Pointer { .. } => (Some(Type::Pointer), Unsigned),
            _ => (None, Signed),
        };
        let ty =
            ty.ok_or_else(|| self.misused(place, "is no number; name a field or an element"))?;
        self.uses.reads.push(self.known(place.address));
        let ty = match place.bits {
            Some((first, width)) if width <= 64 => {
                Type::Int((first + width).next_power_of_two().max(8))
            }
            _ => ty,
        };
        let mut value = match self.just_read {
            Some(value) if self.code.ty(value) == ty => value,
            Some(_) => return Err(self.misused(place, "is read in another type")),
            None => self.code.load(place.address, ty),
        };
        if let (Some((first, width @ 1..=64)), Type::Int(loaded)) = (place.bits, ty) {
            let [up, down] =
                [loaded - first - width, loaded - width].map(|by| self.code.int(loaded, by.into()));
            value = self.code.arithmetic(IntOp::ShiftLeft, value, up);
            value = self.code.arithmetic(IntOp::ShiftRight(signedness), value, down);
            let promoted = if width < 32 { Signed } else { signedness };
            let value = self
                .code
                .resize(value, width.next_power_of_two().max(32), signedness)
                .unwrap_or(value);
            return Ok(Number { value, signedness: promoted });
        }
        Ok(Number { value, signedness })
    }

    fn pointee(&mut self, pointer: Place) -> Result<Place, Fault> {
        let &Shape::Pointer { target: Some(ty), .. } = self.shape(pointer) else {
            return Err(self.misused(pointer, "has no elements"));
        };
        Ok(Place { address: self.read(pointer)?.value, ty, bits: None })
    }

    fn shifted(&mut self, address: ValueId, bytes: i64) -> ValueId {
        match self.known(address) {
            Some(Constant::Global(id, offset)) => {
                self.code.constant(Constant::Global(id, offset.wrapping_add(bytes)))
            }
            _ => self.code.offset(address, bytes),
        }
    }

    fn field(&mut self, whole: Place, field: &Field) -> Place {
        let address = self.shifted(whole.address, (field.bit_offset / 8) as i64);
        let bits = field.bit_width.map(|width| ((field.bit_offset % 8) as u8, width));
        Place { address, ty: field.source_type, bits }
    }

    /// `.` and `->` both look through a pointer.
    fn member(&mut self, mut whole: Place, name: &str) -> Result<Place, Fault> {
        if let Shape::Pointer { .. } = self.shape(whole) {
            whole = self.pointee(whole)?;
        }
        let fields = all_fields(self.program, whole.ty, MAX_DEPTH);
        match fields.iter().find(|field| field.name == name) {
            Some(field) => Ok(self.field(whole, field)),
            None => {
                let similar = most_similar(name, fields.iter().map(|it| it.name.as_str()));
                let reason = format!("{} has no field `{name}`", self.type_phrase(whole));
                Err(Fault::Misfit(reason, similar.map(str::to_owned)))
            }
        }
    }

    fn element(&mut self, array: Place, index: Number, depth: u32) -> Result<Place, Fault> {
        let program = self.program;
        let known = self.known(index.value).map(|it| Scalar::from(it).extended(index.signedness));
        let first = match &program.source_types[array.ty].shape {
            &Shape::Array(_, Some(length))
                if known.is_some_and(|at| at < 0 || at >= length.into()) =>
            {
                return Err(self.misused(array, &format!("has only {length} elements")));
            }
            &Shape::Array(ty, _) => Place { ty, ..array },
            // A wrapper such as `std::array` stands for its array.
            Shape::Struct(fields) if fields.len() == 1 && depth > 0 => {
                let inner = self.field(array, &fields[0]);
                return self.element(inner, index, depth - 1);
            }
            &Shape::Pointer { target: Some(target), nullable: false, .. }
                if depth > 0 && is_array(program, target) =>
            {
                let inner = self.pointee(array)?;
                return self.element(inner, index, depth - 1);
            }
            _ => self.pointee(array)?,
        };
        let scale = program.source_types[first.ty].size as i64;
        let index = self.code.resize(index.value, 64, index.signedness);
        let address =
            match (known, index.ok_or_else(|| Fault::misfit("an index must be an integer"))?) {
                (Some(steps), _) => self.shifted(first.address, scale.wrapping_mul(steps as i64)),
                (_, index) => self.code.emit(
                    Op::Offset { base: first.address, index: Some(index), scale, constant: 0 },
                    Type::Pointer,
                ),
            };
        Ok(Place { address, ..first })
    }
}

/// Whether a type is an array, or a struct that holds nothing else.
fn is_array(program: &Program, ty: SourceTypeId) -> bool {
    let is_plain_array =
        |ty: SourceTypeId| matches!(program.source_types[ty].shape, Shape::Array(..));
    match &program.source_types[ty].shape {
        Shape::Struct(fields) => fields.len() == 1 && is_plain_array(fields[0].source_type),
        _ => is_plain_array(ty),
    }
}

/// The fields of a type, with those of its unnamed members and its base classes.
fn all_fields(program: &Program, ty: SourceTypeId, depth: u32) -> Vec<Field> {
    let (Shape::Struct(fields) | Shape::Union(fields)) = &program.source_types[ty].shape else {
        return Vec::new();
    };
    let (mut named, unnamed): (Vec<_>, Vec<_>) =
        fields.iter().cloned().partition(|it| !it.name.is_empty());
    for outer in unnamed.iter().filter(|_| depth > 0) {
        let inner = all_fields(program, outer.source_type, depth - 1).into_iter();
        named.extend(inner.map(|it| Field { bit_offset: outer.bit_offset + it.bit_offset, ..it }));
    }
    named
}
