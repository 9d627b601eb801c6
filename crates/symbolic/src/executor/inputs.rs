//! Values that come from outside: inputs, static memory, and bits that are left open.

use floatproof_environment::{Access, Region, Regions, Separation, Starts};
use floatproof_float::{Float, Format};
use floatproof_program::{GlobalId, Type};
use floatproof_prover::{Held, Set, StaticLocation};
use floatproof_range::FloatSet;
use floatproof_solver::{Sort, Term};

use super::{Executor, Mode, Step};
use crate::object::{Contents, Object, UNBOUNDED};
use crate::region::{Cell, LazyRegion, Owner};
use crate::sets;
use crate::value::{Base, FloatTerm, ObjectId, Pointer, RegionId, Value};

impl<'e> Executor<'e> {
    pub(super) fn region(&mut self, owner: Owner, place: Option<StaticLocation>) -> RegionId {
        let (separation, separation_behind) = (Separation::Exclusive, Separation::Exclusive);
        self.regions.push(LazyRegion {
            owner,
            place,
            declared: Region::default(),
            root: None,
            separation,
            separation_behind,
        })
    }

    pub(super) fn declarations(&self) -> &'e Regions<'e> {
        &self.explorer.statics.surroundings().regions
    }

    /// Notes what lies behind a new input, if that is a pointer.
    pub(super) fn declare_pointee(
        &mut self,
        input: Value,
        declared: Region,
        root: Option<RegionId>,
        [separation, separation_behind]: [Separation; 2],
    ) {
        if let Value::Pointer(Pointer { base: Base::Object(ObjectId::Pointee(id)), .. }) = input {
            self.regions[id] =
                LazyRegion { declared, root, separation, separation_behind, ..self.regions[id] };
        }
    }

    /// Whether a float is read from input that is declared as something else, and so is any bits.
    /// The prover's invariant allows for that in static memory that is no input.
    fn is_punned(&self, region: RegionId, starts: Starts, ty: Type) -> bool {
        let LazyRegion { owner, declared, .. } = self.regions[region];
        matches!(ty, Type::Float(format)
            if owner != Owner::Nobody && !self.declarations().holds_float(declared, starts, format))
    }

    /// Whether an earlier call may have left an infinity or a NaN where a proof reads a float.
    fn may_hold_remains(&mut self, region: RegionId, starts: Starts, ty: Type) -> bool {
        let LazyRegion { owner, declared, separation, .. } = self.regions[region];
        let access = Access { starts, size: self.size_of(ty) as u64, ty: Some(ty) };
        let may_hold = self.mode == Mode::Proof
            && matches!(ty, Type::Float(_))
            && (matches!(owner, Owner::Pointee | Owner::Stub { .. })
                || separation == Separation::Global)
            && self.explorer.statics.may_hold_remains(declared, separation, access);
        self.over_approximates |= may_hold;
        may_hold
    }

    pub(super) fn is_input_global(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Global(id) if self.explorer.statics.surroundings().is_input(id))
    }

    /// The memory of a global that is an input, or that the invariant describes.
    pub(super) fn global_region(&self, global: GlobalId) -> LazyRegion {
        LazyRegion {
            owner: if self.is_input_global(ObjectId::Global(global)) {
                Owner::Global(global)
            } else {
                Owner::Nobody
            },
            place: (self.mode == Mode::Proof).then_some(global.into()),
            declared: self.declarations().global(global),
            root: None,
            separation: self.separation(ObjectId::Global(global)),
            separation_behind: self.explorer.statics.surroundings().separation_behind(global),
        }
    }

    /// An object as it is when the path first uses it.
    pub(super) fn first_contents(&mut self, id: ObjectId) -> Object {
        let size = match id {
            ObjectId::Global(global) => self.program.globals[global].size.unwrap_or(u64::MAX),
            ObjectId::Pointee(_) => u64::MAX,
            ObjectId::Local(_) | ObjectId::Heap(_) => 0,
        };
        let declared = match id {
            ObjectId::Global(global) => self.declarations().global(global),
            ObjectId::Pointee(region) => self.regions[region].declared,
            ObjectId::Local(_) | ObjectId::Heap(_) => Region::default(),
        };
        let is_input = self.is_input_global(id) && !self.in_setup();
        let is_overwritten = self.state.havocked
            || self.paired_root(id).is_some_and(|it| self.state.written_roots.contains(&it));
        let contents = match id {
            _ if is_overwritten && self.is_writable(id) => {
                Contents::Lazy(self.region(Owner::Nobody, None))
            }
            ObjectId::Pointee(region) => Contents::Lazy(region),
            ObjectId::Global(global)
                if is_input || self.mode == Mode::Proof && self.is_writable(id) =>
            {
                let region = self.global_region(global);
                let regions = &mut self.regions;
                Contents::Lazy(
                    *self.first_regions.entry(id).or_insert_with(|| regions.push(region)),
                )
            }
            ObjectId::Global(global) => Contents::Initial(global),
            ObjectId::Local(_) | ObjectId::Heap(_) => Contents::Undefined,
        };
        let mut object = Object::new(size.min(UNBOUNDED as u64) as i64, contents);
        object.declared = declared;
        self.apply_shared_writes(id, &mut object);
        object.escaped = self.state.havocked
            || matches!(id, ObjectId::Pointee(_)) && !self.is_argument(id) && size > 0;
        object
    }

    /// Whether an object is what the entry gets behind a pointer to `void`, in a proof. Floats that
    /// are copied out of it are any bits.
    pub(super) fn is_raw_argument(&self, id: ObjectId) -> bool {
        let leads_here =
            |value: &Value| matches!(value, Value::Pointer(to) if to.base == Base::Object(id));
        let index = self
            .state
            .inputs
            .calls
            .last()
            .and_then(|(_, values)| values.iter().position(leads_here));
        self.mode == Mode::Proof
            && index.is_some_and(|it| self.declarations().leads_to_bytes(self.entry, it))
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

    pub(super) fn nondet(&mut self, ty: Type) -> Step<Value> {
        let value = match ty {
            Type::Pointer if self.mode == Mode::Proof => self.undefined(ty),
            _ => self.input(ty)?,
        };
        if !self.in_setup() {
            self.state.inputs.nondets.push(value);
        }
        Ok(value)
    }

    /// Any bits.
    pub(super) fn undefined(&mut self, ty: Type) -> Value {
        match ty {
            Type::Int(1) => Value::Int(self.unspecified(Sort::Bool)),
            Type::Int(width) => Value::Int(self.unspecified(Sort::Bits(width.into()))),
            Type::Float(format) => {
                let term = self.unspecified(Sort::Float(format));
                Value::Float(FloatTerm {
                    term,
                    encoding: None,
                    may_signal: self.mode == Mode::Proof,
                })
            }
            Type::Pointer => {
                let address = self.unspecified(Sort::Bits(self.pointer_width()));
                Value::Pointer(self.int_to_pointer(address))
            }
        }
    }

    /// The value at an offset of a region, which is one of `starts`, and whether it is there.
    pub(super) fn read_region(
        &mut self,
        region: RegionId,
        offset: Term,
        starts: Starts,
        ty: Type,
    ) -> Step<(Value, Term)> {
        let is_punned = self.is_punned(region, starts, ty);
        if !is_punned && self.may_hold_remains(region, starts, ty) {
            // Any bits, but not as input: only an earlier call can leave an infinity there.
            if !self.remains_regions.contains_key(&region) {
                let anything = self.region(Owner::Nobody, None);
                self.remains_regions.insert(region, anything);
            }
            let cell = self.cell(self.remains_regions[&region], offset, ty)?;
            return Ok((cell.value, cell.present));
        }
        if !is_punned {
            return self.cell(region, offset, ty).map(|cell| (cell.value, cell.present));
        }
        // As an integer, a witness can hold any bits.
        let width = 8 * ty.bytes(self.program.target.pointer_bytes) as u8;
        let cell = self.cell(region, offset, Type::Int(width))?;
        let bits = self.bytes_of(cell.value)?;
        Ok((self.value_in(bits, ty), cell.present))
    }

    pub(super) fn cell(&mut self, region: RegionId, offset: Term, ty: Type) -> Step<Cell> {
        let id = match self.cell_at.get(&(region, offset, ty)) {
            Some(&id) => id,
            None => {
                let cell = self.new_cell(region, offset, ty);
                let id = self.cells.push(cell);
                self.cell_at.insert((region, offset, ty), id);
                id
            }
        };
        if self.state.inputs.cells.insert(id) {
            self.assume(self.cells[id].constraint)?;
        }
        Ok(self.cells[id])
    }

    fn new_cell(&mut self, region: RegionId, offset: Term, ty: Type) -> Cell {
        let (LazyRegion { owner, place, declared, root, separation_behind, .. }, always) =
            (self.regions[region], self.terms.boolean(true));
        let fixed = self.terms.as_constant(offset).map(|offset| offset.bits() as i64);
        let (value, constraint) = match place.map(|it| self.explorer.statics.read(it, fixed, ty)) {
            None if owner == Owner::Nobody => (self.undefined(ty), always),
            None => self.new_input(ty, None),
            Some(Held::Input(behind)) => self.new_input(ty, Some(behind)),
            Some(Held::Constant(constant)) => (self.constant(constant), always),
            Some(Held::Within(set)) => self.new_member(&set),
        };
        if ty == Type::Pointer {
            let pointee = self.declarations().pointee(declared, fixed);
            self.declare_pointee(value, pointee, root.or(Some(region)), [separation_behind; 2]);
        }
        let present = match owner {
            Owner::Stub { .. } => self.terms.variable("written", Sort::Bool),
            _ => always,
        };
        Cell { region, offset, value, present, constraint }
    }

    /// A variable for an input, and what is known of it.
    fn new_input(&mut self, ty: Type, behind: Option<StaticLocation>) -> (Value, Term) {
        let value = match ty {
            Type::Int(1) => Value::Int(self.terms.variable("flag", Sort::Bool)),
            Type::Int(width) => Value::Int(self.terms.variable("n", Sort::Bits(width.into()))),
            Type::Float(format) if self.rules.non_finite => {
                return self.new_float(&FloatSet::full(format));
            }
            Type::Float(format) => return self.new_float(&FloatSet::finite(format)),
            Type::Pointer => {
                let id = ObjectId::Pointee(self.region(Owner::Pointee, behind));
                let null = Some(self.terms.variable("null", Sort::Bool));
                Value::Pointer(Pointer { null, ..Pointer::to(Base::Object(id)) })
            }
        };
        (value, self.terms.boolean(true))
    }

    /// A value from a set that the prover gave, and what is known of it.
    pub(super) fn new_member(&mut self, set: &Set) -> (Value, Term) {
        let always = self.terms.boolean(true);
        let constant = set.as_number();
        self.over_approximates |= constant.is_none();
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
        let float = FloatTerm { term, encoding, may_signal: set.has_signalling_nan() };
        (Value::Float(float), sets::among_floats(&mut self.terms, term, set))
    }

    pub(super) fn float_constant(&mut self, value: Float) -> FloatTerm {
        let format = value.format();
        let encoding = value.is_nan().then(|| self.terms.bits(format.width(), value.bits()));
        FloatTerm { term: self.terms.float(value), encoding, may_signal: value.is_signalling() }
    }
}
