//! Values that come from outside: inputs, static memory, and bits that are left open.

use floatproof_float::{Float, Format};
use floatproof_program::{
    Constant, GlobalId, GlobalRole, Program, Rules, SourceTypeId, Starts, StubTarget, Type,
};
use floatproof_prover::{Held, Set, StaticPlace};
use floatproof_range::FloatSet;
use floatproof_solver::{Sort, Term};

use super::{Machine, Mode, Step};
use crate::object::{Object, Source, UNBOUNDED};
use crate::sets;
use crate::value::{Base, ObjectId, OriginId, Pointer, Real, Value};

/// Bytes that get their values when they are first read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub owner: Owner,
    /// Where the prover's invariant describes them, if they are static memory.
    pub place: Option<StaticPlace>,
    /// The type that their memory is declared to have.
    pub source_type: Option<SourceTypeId>,
}

/// The part of an input that an origin is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Global(GlobalId),
    /// The object behind an input pointer.
    Pointee,
    /// What the stub call with this index writes; with the offset of its target in the object.
    Stub {
        call: usize,
        target: Option<(StubTarget, i64)>,
    },
    /// None: no input chooses them.
    Nobody,
}

/// What one read of an origin found. Reads of other types or at other offset terms get values of
/// their own, even where they overlap; that only allows more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub origin: OriginId,
    pub offset: Term,
    pub value: Value,
    /// Whether it is there at all: a stub need not write.
    pub present: Term,
    /// What is known of the value.
    constraint: Term,
}

pub(super) fn is_input_global(program: &Program, rules: &Rules, id: ObjectId) -> bool {
    matches!(id, ObjectId::Global(id) if rules.role(program, id) == GlobalRole::Input)
}

impl Machine<'_> {
    pub(super) fn origin(&mut self, owner: Owner, place: Option<StaticPlace>) -> OriginId {
        self.origins.push(Origin { owner, place, source_type: None })
    }

    /// Notes the type of the memory behind a new input, if that is a pointer.
    pub(super) fn declare_pointee(&mut self, input: Value, source_type: Option<SourceTypeId>) {
        if let Value::Pointer(Pointer { base: Base::Object(ObjectId::Pointee(origin)), .. }) = input
        {
            self.origins[origin].source_type = source_type;
        }
    }

    /// Whether a float is read from input that is declared as something else, and so is any bits.
    /// The prover's invariant allows for that in static memory that is no input.
    fn is_punned(&self, origin: OriginId, starts: Starts, ty: Type) -> bool {
        let (Type::Float(format), Some(declared)) = (ty, self.origins[origin].source_type) else {
            return false;
        };
        self.origins[origin].owner != Owner::Nobody
            && !self.program.admits_float(declared, starts, format)
    }

    /// An object as it is when the path first uses it.
    pub(super) fn first_contents(&mut self, id: ObjectId) -> Object {
        let size = match id {
            ObjectId::Global(global) => self.program.globals[global].size.unwrap_or(u64::MAX),
            ObjectId::Pointee(_) => u64::MAX,
            ObjectId::Local(_) | ObjectId::Heap(_) => 0,
        };
        let source_type = match id {
            ObjectId::Global(global) => self.program.global_type(global),
            ObjectId::Pointee(origin) => self.origins[origin].source_type,
            ObjectId::Local(_) | ObjectId::Heap(_) => None,
        };
        let is_input = is_input_global(self.program, self.rules, id) && !self.in_setup();
        let source = match id {
            _ if self.state.wild && self.is_writable(id) => {
                Source::Lazy(self.origin(Owner::Nobody, None))
            }
            ObjectId::Pointee(origin) => Source::Lazy(origin),
            ObjectId::Global(global)
                if is_input || self.mode == Mode::Proof && self.is_writable(id) =>
            {
                let origin = Origin {
                    owner: if is_input { Owner::Global(global) } else { Owner::Nobody },
                    place: (self.mode == Mode::Proof).then_some(global.into()),
                    source_type,
                };
                let origins = &mut self.origins;
                Source::Lazy(*self.first_origins.entry(id).or_insert_with(|| origins.push(origin)))
            }
            ObjectId::Global(global) => Source::Initial(global),
            ObjectId::Local(_) | ObjectId::Heap(_) => Source::Undefined,
        };
        let mut object = Object::new(size.min(UNBOUNDED as u64) as i64, source);
        object.source_type = source_type;
        object.escaped = self.state.wild
            || matches!(id, ObjectId::Pointee(_)) && !self.is_argument(id) && size > 0;
        object
    }

    fn is_argument(&self, id: ObjectId) -> bool {
        let mut arguments = self.state.inputs.calls.iter().flat_map(|(_, values)| values.iter());
        arguments.any(|value| matches!(value, Value::Pointer(to) if to.base == Base::Object(id)))
    }

    /// A new value that an input could have. Setup has no inputs, and gets zeros.
    pub(super) fn input(&mut self, ty: Type) -> Step<Value> {
        if self.in_setup() {
            return Ok(self.undefined(ty));
        }
        let (value, constraint) = self.new_input(ty, None);
        self.assume(constraint)?;
        Ok(value)
    }

    pub(super) fn draw(&mut self, ty: Type) -> Step<Value> {
        let value = match ty {
            Type::Pointer if self.mode == Mode::Proof => self.undefined(ty),
            _ => self.input(ty)?,
        };
        if !self.in_setup() {
            self.state.inputs.draws.push(value);
        }
        Ok(value)
    }

    /// Any bits.
    pub(super) fn undefined(&mut self, ty: Type) -> Value {
        match ty {
            Type::Int(1) => Value::Int(self.open(Sort::Bool)),
            Type::Int(width) => Value::Int(self.open(Sort::Bits(width.into()))),
            Type::Float(format) => {
                let term = self.open(Sort::Float(format));
                Value::Float(Real { term, encoding: None, may_signal: self.mode == Mode::Proof })
            }
            Type::Pointer => {
                let address = self.open(Sort::Bits(self.pointer_width()));
                Value::Pointer(self.int_to_pointer(address))
            }
        }
    }

    /// The value at an offset of an origin, which is one of `starts`, and whether it is there.
    pub(super) fn read_origin(
        &mut self,
        origin: OriginId,
        offset: Term,
        starts: Starts,
        ty: Type,
    ) -> Step<(Value, Term)> {
        if !self.is_punned(origin, starts, ty) {
            return self.cell(origin, offset, ty).map(|cell| (cell.value, cell.present));
        }
        // As an integer, a witness can hold any bits.
        let width = 8 * ty.bytes(self.program.target.pointer_bytes) as u8;
        let cell = self.cell(origin, offset, Type::Int(width))?;
        let bits = self.bytes_of(cell.value)?;
        Ok((self.value_in(bits, ty), cell.present))
    }

    fn cell(&mut self, origin: OriginId, offset: Term, ty: Type) -> Step<Cell> {
        let id = match self.cell_at.get(&(origin, offset, ty)) {
            Some(&id) => id,
            None => {
                let cell = self.new_cell(origin, offset, ty);
                let id = self.cells.push(cell);
                self.cell_at.insert((origin, offset, ty), id);
                id
            }
        };
        if self.state.inputs.cells.insert(id) {
            self.assume(self.cells[id].constraint)?;
        }
        Ok(self.cells[id])
    }

    fn new_cell(&mut self, origin: OriginId, offset: Term, ty: Type) -> Cell {
        let (Origin { owner, place, source_type }, always) =
            (self.origins[origin], self.terms.boolean(true));
        let fixed = self.terms.as_constant(offset).map(|offset| offset.bits() as i64);
        let (value, constraint) = match place.map(|it| self.explorer.statics.read(it, fixed, ty)) {
            None if owner == Owner::Nobody => (self.undefined(ty), always),
            None => self.new_input(ty, None),
            Some(Held::Input(behind)) => self.new_input(ty, Some(behind)),
            Some(Held::Constant(constant)) => (self.constant(constant), always),
            Some(Held::Within(set)) => self.new_member(&set),
        };
        if let (Type::Pointer, Some(declared), Some(at)) = (ty, source_type, fixed) {
            self.declare_pointee(value, self.program.pointee_at(declared, at));
        }
        let present = match owner {
            Owner::Stub { .. } => self.terms.variable("written", Sort::Bool),
            _ => always,
        };
        Cell { origin, offset, value, present, constraint }
    }

    /// A variable for an input, and what is known of it.
    fn new_input(&mut self, ty: Type, behind: Option<StaticPlace>) -> (Value, Term) {
        let value = match ty {
            Type::Int(1) => Value::Int(self.terms.variable("flag", Sort::Bool)),
            Type::Int(width) => Value::Int(self.terms.variable("n", Sort::Bits(width.into()))),
            Type::Float(format) if self.rules.non_finite => {
                return self.new_float(&FloatSet::full(format));
            }
            Type::Float(format) => return self.new_float(&FloatSet::finite(format)),
            Type::Pointer => {
                let id = ObjectId::Pointee(self.origin(Owner::Pointee, behind));
                let null = Some(self.terms.variable("null", Sort::Bool));
                Value::Pointer(Pointer { null, ..Pointer::to(Base::Object(id)) })
            }
        };
        (value, self.terms.boolean(true))
    }

    /// A value from a set that the prover gave, and what is known of it.
    pub(super) fn new_member(&mut self, set: &Set) -> (Value, Term) {
        let always = self.terms.boolean(true);
        let constant = match set {
            Set::Float(set) => set.as_singleton().filter(|it| !it.is_nan()).map(Constant::Float),
            Set::Int(set) => {
                set.as_singleton().map(|bits| Constant::Int { width: set.width() as u8, bits })
            }
            Set::Pointer(_) => None,
        };
        self.widened |= constant.is_none();
        match (constant, set) {
            (Some(constant), _) => (self.constant(constant), always),
            (_, Set::Float(set)) => self.new_float(set),
            (_, Set::Int(set)) if set.width() == 1 => (self.undefined(Type::BOOL), always),
            (_, Set::Int(set)) => {
                let term = self.terms.variable("n", Sort::Bits(set.width()));
                (Value::Int(term), sets::among_integers(&mut self.terms, term, set))
            }
            (_, Set::Pointer(_)) => (self.undefined(Type::Pointer), always),
        }
    }

    fn new_float(&mut self, set: &FloatSet) -> (Value, Term) {
        let format = set.format();
        let term = self.terms.variable("x", Sort::Float(format));
        let encoding = (set.has_nan() && format != Format::X87).then(|| {
            let payload = self.terms.variable("payload", Sort::Bits(format.width()));
            self.terms.float_to_bits(term, payload)
        });
        let real = Real { term, encoding, may_signal: set.has_signalling_nan() };
        (Value::Float(real), sets::among_floats(&mut self.terms, term, set))
    }

    pub(super) fn float_constant(&mut self, value: Float) -> Real {
        let format = value.format();
        let encoding = value.is_nan().then(|| self.terms.bits(format.width(), value.bits()));
        Real { term: self.terms.float(value), encoding, may_signal: value.is_signalling() }
    }
}
