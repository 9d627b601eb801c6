//! The memory that an assumption reads: variables, and their members and elements.

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{
    Cast, Constant, Field, IntOp, IntPredicate, Op, Passing, Program, Shape, Slot, SourceTypeId,
    Type, ValueId,
};

use super::checker::{Checker, Number};
use super::fault::{Fault, Misfit};
use super::scope::Variable;

/// Unnamed members and wrappers that nest deeper than this are not searched.
const MAX_DEPTH: u32 = 16;

/// Memory of a declared type.
#[derive(Clone, Copy)]
pub(super) struct Lvalue {
    pub address: ValueId,
    pub ty: SourceTypeId,
    /// For a bit-field, its first bit after the address, and its width.
    pub bits: Option<(u8, u8)>,
}

impl Checker<'_> {
    /// What is passed in scalars is put together in a local, as the function itself does.
    pub fn variable(&mut self, variable: &Variable) -> Lvalue {
        self.uses.variables = true;
        let ty = variable.source_type;
        let pieces = match &variable.passing {
            Passing::Indirect(index) => {
                return Lvalue { address: self.scalars[*index], ty, bits: None };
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
            match (self.code.ty(value), &self.program.source_types[ty].shape) {
                (Type::BOOL, _) => value = self.code.resize(value, 8, Unsigned).unwrap_or(value),
                // An old-style definition takes a `float` as a `double`.
                (Type::Float(passed), &Shape::Float(declared)) if passed != declared => {
                    let narrow = Op::Cast(Cast::FloatToFloat, value);
                    value = self.code.emit(narrow, Type::Float(declared));
                }
                _ => {}
            }
            let target = self.code.offset(address, offset as i64);
            self.code.store(target, value);
        }
        Lvalue { address, ty, bits: None }
    }

    pub fn shape(&self, lvalue: Lvalue) -> &Shape {
        &self.program.source_types[lvalue.ty].shape
    }

    /// What a message calls the type of a place.
    fn type_phrase(&self, lvalue: Lvalue) -> String {
        match self.program.source_types[lvalue.ty].name.as_str() {
            "" => "a value of an unnamed type".to_owned(),
            name => format!("`{name}`"),
        }
    }

    fn misused(&self, lvalue: Lvalue, what: &str) -> Fault {
        Fault::misfit(format!("{} {what}", self.type_phrase(lvalue)))
    }

    pub fn read(&mut self, lvalue: Lvalue) -> Result<Number, Fault> {
        let bytes = self.program.source_types[lvalue.ty].size;
        let int = (1..=16).contains(&bytes).then(|| Type::Int(bytes as u8 * 8));
        let (ty, signedness) = match *self.shape(lvalue) {
            Shape::Bool => (int, Unsigned),
            Shape::Int(signedness) | Shape::Enum(signedness, _) => (int, signedness),
            Shape::Float(format) => (Some(Type::Float(format)), Signed),
            Shape::Pointer { .. } => (Some(Type::Pointer), Unsigned),
            _ => (None, Signed),
        };
        let ty =
            ty.ok_or_else(|| self.misused(lvalue, "is no number; name a field or an element"))?;
        self.uses.reads.push(self.known(lvalue.address));
        let ty = match lvalue.bits {
            Some((first, width)) if width <= 64 => {
                Type::Int((first + width).next_power_of_two().max(8))
            }
            _ => ty,
        };
        let mut value = match self.just_read {
            Some(value) if self.code.ty(value) == ty => value,
            Some(_) => return Err(self.misused(lvalue, "is read in another type")),
            None => self.code.load(lvalue.address, ty),
        };
        if let (Some((first, width @ 1..=64)), Type::Int(loaded)) = (lvalue.bits, ty) {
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

    pub fn pointee(&mut self, pointer: Lvalue) -> Result<Lvalue, Fault> {
        let &Shape::Pointer { target: Some(ty), .. } = self.shape(pointer) else {
            return Err(self.misused(pointer, "has no elements"));
        };
        let address = self.read(pointer)?.value;
        if let (Some(skipped), Shape::Pointer { nullable: true, .. }) =
            (self.on_null, self.shape(pointer))
        {
            let null = self.code.constant(Constant::Null);
            let is_null = self.code.compare(IntPredicate::Equal, address, null);
            let (then, otherwise) = self.code.fork(is_null);
            self.code.block = then;
            self.code.jump(skipped, &[]);
            self.code.block = otherwise;
        }
        Ok(Lvalue { address, ty, bits: None })
    }

    fn shifted(&mut self, address: ValueId, bytes: i64) -> ValueId {
        match self.known(address) {
            Some(Constant::Global(id, offset)) => {
                self.code.constant(Constant::Global(id, offset.wrapping_add(bytes)))
            }
            _ => self.code.offset(address, bytes),
        }
    }

    fn field(&mut self, whole: Lvalue, field: &Field) -> Lvalue {
        let address = self.shifted(whole.address, (field.bit_offset / 8) as i64);
        let bits = field.bit_width.map(|width| ((field.bit_offset % 8) as u8, width));
        Lvalue { address, ty: field.source_type, bits }
    }

    /// `.` and `->` both look through a pointer.
    pub fn member(&mut self, mut whole: Lvalue, name: &str) -> Result<Lvalue, Fault> {
        if let Shape::Pointer { .. } = self.shape(whole) {
            whole = self.pointee(whole)?;
        }
        let fields = all_fields(self.program, whole.ty, MAX_DEPTH);
        match fields.iter().find(|field| field.name == name) {
            Some(field) => Ok(self.field(whole, field)),
            None => {
                let reason = format!("{} has no field `{name}`", self.type_phrase(whole));
                let names = fields.iter().map(|it| it.name.as_str());
                Err(Fault::Misfit(Misfit::unknown_name(reason, name, names)))
            }
        }
    }

    pub fn element(&mut self, array: Lvalue, index: Number) -> Result<Lvalue, Fault> {
        self.element_within(array, index, MAX_DEPTH)
    }

    fn element_within(
        &mut self,
        array: Lvalue,
        index: Number,
        depth: u32,
    ) -> Result<Lvalue, Fault> {
        let program = self.program;
        let known = self.known(index.value).map(|it| Scalar::from(it).extended(index.signedness));
        let first = match &program.source_types[array.ty].shape {
            &Shape::Array(_, Some(length))
                if known.is_some_and(|at| at < 0 || at >= length.into()) =>
            {
                return Err(self.misused(array, &format!("has only {length} elements")));
            }
            &Shape::Array(ty, _) => Lvalue { ty, ..array },
            // A wrapper such as `std::array` stands for its array.
            Shape::Struct(fields) if fields.len() == 1 && depth > 0 => {
                let inner = self.field(array, &fields[0]);
                return self.element_within(inner, index, depth - 1);
            }
            &Shape::Pointer { target: Some(target), nullable: false, .. }
                if depth > 0 && is_array(program, target) =>
            {
                let inner = self.pointee(array)?;
                return self.element_within(inner, index, depth - 1);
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
        Ok(Lvalue { address, ..first })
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
