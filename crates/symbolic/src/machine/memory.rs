//! Reads and writes.

use std::rc::Rc;

use floatproof_program::{GlobalId, Starts, Type, ValueId};
use floatproof_solver::{Class, Sort, Term};
use smallvec::SmallVec;

use super::{Event, Machine, Mode, Owner, Step};
use crate::object::{Object, Piece, Source, UNBOUNDED};
use crate::value::{Base, ObjectId, Pointer, Value};

/// A read of a number chooses among at most this many places.
const MOST_CHOICES: i128 = 1024;
/// The same in memory that is all input, where a value of its own does nearly as well.
const MOST_INPUT_CHOICES: i128 = 16;
/// Any other index or length gets a path for each value, if it has at most this many.
const MOST_PATHS: i128 = 64;

/// What an access goes to.
enum Target {
    Object(ObjectId),
    Device,
    /// Any object.
    Lost,
}

impl Machine<'_> {
    pub(super) fn is_writable(&self, id: ObjectId) -> bool {
        match id {
            ObjectId::Global(id) if self.program.globals[id].constant => false,
            ObjectId::Global(id) if self.mode == Mode::Proof => {
                self.explorer.statics.is_mutable(id)
            }
            _ => true,
        }
    }

    /// Whether the program itself lays out an object. If not, its bounds are a guess: an input may
    /// point into the middle of an array, and a linker's symbol may stand for a whole section.
    pub(super) fn is_defined_here(&self, id: ObjectId) -> bool {
        match id {
            ObjectId::Global(id) => self.program.globals[id].initial.is_some(),
            ObjectId::Pointee(_) => false,
            ObjectId::Local(_) | ObjectId::Heap(_) => true,
        }
    }

    pub(super) fn object(&mut self, id: ObjectId) -> Rc<Object> {
        if let Some(object) = self.state.objects.get(&id) {
            return object.clone();
        }
        let object = Rc::new(self.first_contents(id));
        if self.is_writable(id) {
            self.state.objects.insert(id, object.clone());
        }
        object
    }

    pub(super) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        let object = self.object(id);
        Rc::make_mut(self.state.objects.entry(id).or_insert(object))
    }

    /// Notes that code which is not followed may find this value.
    pub(super) fn escape(&mut self, value: Value) {
        if let Value::Pointer(Pointer { base: Base::Object(id), .. }) = value
            && self.is_writable(id)
            && !self.object(id).escaped
        {
            self.object_mut(id).escaped = true;
        }
    }

    /// Lets everything that can be written hold any bits.
    pub(super) fn forget_memory(&mut self) {
        self.state.wild = true;
        let ids: Vec<ObjectId> = self.state.objects.keys().copied().collect();
        for id in ids {
            self.forget(id);
            self.object_mut(id).escaped = true;
        }
    }

    fn forget(&mut self, id: ObjectId) {
        if self.is_writable(id) {
            let source = Source::Lazy(self.origin(Owner::Nobody, None));
            self.object_mut(id).replace(source);
            self.steps += 30;
        }
    }

    fn target(&mut self, pointer: Pointer) -> Step<Target> {
        match self.not_null(pointer)?.base {
            Base::Object(id) => Ok(Target::Object(id)),
            Base::Address if pointer.is_lost() => Ok(Target::Lost),
            // Small processors have their devices just above zero, so only null itself crashes.
            Base::Address if pointer.offset != 0 => Ok(Target::Device),
            Base::Address | Base::Function(_) => Err(Event::End),
        }
    }

    pub(super) fn load(&mut self, address: ValueId, volatile: bool, ty: Type) -> Step<Value> {
        let pointer = self.pointer(address)?;
        let target = if volatile && pointer == Pointer::NULL {
            Target::Device
        } else {
            self.target(pointer)?
        };
        match target {
            Target::Object(id) if !volatile || matches!(id, ObjectId::Local(_)) => {
                self.read_at(id, pointer, ty)
            }
            Target::Object(id) => self.read_volatile(id, pointer, ty),
            Target::Device if volatile => self.draw(ty),
            Target::Device | Target::Lost => Ok(self.undefined(ty)),
        }
    }

    /// Any input, or what the program wrote. Only an infinity or a NaN is not among the inputs.
    fn read_volatile(&mut self, id: ObjectId, pointer: Pointer, ty: Type) -> Step<Value> {
        let drawn = self.draw(ty)?;
        if self.mode != Mode::Proof || !matches!(ty, Type::Float(_)) {
            return Ok(drawn);
        }
        let held @ Value::Float(real) = self.read_at(id, pointer, ty)? else {
            return Err(Event::Stuck);
        };
        let finite = self.none_is(&[Class::Nan, Class::Infinite], &[real]);
        let either = [finite, self.open(Sort::Bool)];
        let is_drawn = self.terms.or(&either);
        self.select(is_drawn, drawn, held)
    }

    fn read_at(&mut self, id: ObjectId, pointer: Pointer, ty: Type) -> Step<Value> {
        let object = self.object(id);
        let Some((index, scale)) = pointer.index else {
            return self.read(&object, pointer.offset, ty);
        };
        let (low, mut high) = self.indices_within(&object, pointer, self.size_of(ty));
        if self.mode == Mode::Witness && object.size == UNBOUNDED {
            high = high.min(low + MOST_CHOICES);
        }
        let inside = self.between(index, low, high);
        let at = |index: i128| (i128::from(pointer.offset) + index * i128::from(scale)) as i64;
        let value = match object.sole_origin() {
            _ if low > high => return Ok(self.undefined(ty)),
            Some(origin) if high - low >= MOST_INPUT_CHOICES && ty != Type::Pointer => {
                let starts = Starts::new(at(low).into(), at(high).into(), scale.into());
                let offset = self.distance(pointer);
                self.read_origin(origin, offset, starts, ty)?.0
            }
            _ if ty != Type::Pointer && high - low < MOST_CHOICES => {
                self.choose(index, low, high, &mut |this, index| this.read(&object, at(index), ty))?
            }
            _ if high - low < MOST_PATHS && self.decide(inside)? => {
                let index = self.enumerate(index, low, high)?;
                return self.read(&object, at(index), ty);
            }
            _ => return Ok(self.undefined(ty)),
        };
        if self.mode == Mode::Witness {
            return self.assume(inside).map(|()| value);
        } else if self.truth(inside) == Some(true) {
            return Ok(value);
        }
        let outside = self.undefined(ty);
        self.select(inside, value, outside)
    }

    /// Bounds on the values of a pointer's index with which `length` bytes lie in the object.
    fn indices_within(&mut self, object: &Object, pointer: Pointer, length: i64) -> (i128, i128) {
        let Some((index, scale)) = pointer.index else { return (0, 0) };
        let (low, high) = self.integers(index).signed_bounds().unwrap_or((1, 0));
        let (offset, scale) = (i128::from(pointer.offset), i128::from(scale));
        let last = (i128::from(object.size - length) - offset).div_euclid(scale);
        (low.max(-offset.div_euclid(scale)), high.min(last))
    }

    fn between(&mut self, index: Term, low: i128, high: i128) -> Term {
        if low > high {
            return self.terms.boolean(false);
        }
        let both = [self.at_most(index, high), self.at_most(index, low - 1)];
        let both = [both[0], self.terms.not(both[1])];
        self.terms.and(&both)
    }

    fn at_most(&mut self, index: Term, bound: i128) -> Term {
        let Ok(bound) = i64::try_from(bound) else { return self.terms.boolean(bound > 0) };
        let bound = self.terms.bits(64, bound as u128);
        self.terms.bits_less_equal(index, bound, true)
    }

    /// What `read` gives for the value of an index between two bounds.
    fn choose(
        &mut self,
        index: Term,
        low: i128,
        high: i128,
        read: &mut dyn FnMut(&mut Self, i128) -> Step<Value>,
    ) -> Step<Value> {
        self.steps += 20;
        if low == high {
            return read(self, low);
        }
        let middle = (low + high) >> 1;
        let below = self.choose(index, low, middle, read)?;
        let above = self.choose(index, middle + 1, high, read)?;
        let condition = self.at_most(index, middle);
        self.select(condition, below, above)
    }

    /// The value of an index between two bounds, with a path for each.
    fn enumerate(&mut self, index: Term, mut low: i128, mut high: i128) -> Step<i128> {
        while low < high {
            let middle = (low + high) >> 1;
            let condition = self.at_most(index, middle);
            if self.decide(condition)? { high = middle } else { low = middle + 1 }
        }
        Ok(low)
    }

    fn size_of(&self, ty: Type) -> i64 {
        ty.bytes(self.program.target.pointer_bytes) as i64
    }

    fn read(&mut self, object: &Object, offset: i64, ty: Type) -> Step<Value> {
        let pieces = object.read(offset, self.size_of(ty));
        if let [whole] = &pieces[..] {
            return self.read_piece(whole, ty);
        }
        let mut all = None;
        for piece in &pieces {
            let value = self.read_piece(piece, Type::Int(8 * piece.length as u8))?;
            let bits = self.bytes_of(value)?;
            all = Some(all.map_or(bits, |low| self.terms.concat(bits, low)));
        }
        Ok(self.value_in(all.ok_or(Event::Stuck)?, ty))
    }

    fn read_piece(&mut self, piece: &Piece, ty: Type) -> Step<Value> {
        let (offset, start) = (self.terms.bits(64, piece.skip as u128), Starts::at(piece.skip));
        Ok(match piece.source {
            Source::Undefined => self.undefined(ty),
            Source::Repeated(byte) => {
                let bits = (1..piece.length).fold(byte, |low, _| self.terms.concat(byte, low));
                self.value_in(bits, ty)
            }
            Source::Scalar(value) if piece.skip == 0 && self.value_type(value) == ty => value,
            Source::Scalar(value) => {
                let (bits, low) = (self.bytes_of(value)?, 8 * piece.skip as u32);
                let part = self.terms.extract(bits, low + 8 * piece.length as u32 - 1, low);
                self.value_in(part, ty)
            }
            Source::Initial(global) => self.read_initial(global, piece.skip, ty)?,
            Source::Lazy(origin) => self.read_origin(origin, offset, start, ty)?.0,
            Source::Overlaid(..) if ty == Type::Pointer && self.mode == Mode::Proof => {
                self.undefined(ty)
            }
            Source::Overlaid(_, ref earlier) if ty == Type::Pointer => {
                self.read(earlier, piece.skip, ty)?
            }
            Source::Overlaid(origin, ref earlier) => {
                let earlier = self.read(earlier, piece.skip, ty)?;
                let (written, present) = self.read_origin(origin, offset, start, ty)?;
                self.select(present, written, earlier)?
            }
        })
    }

    fn read_initial(&mut self, global: GlobalId, offset: i64, ty: Type) -> Step<Value> {
        let initial = self.program.globals[global].initial.as_deref().unwrap_or_default();
        // No scalar is longer than 16 bytes.
        let first = initial.partition_point(|&(start, _)| (start as i64) < offset - 15);
        let end = offset + self.size_of(ty);
        let near = initial[first..].iter().take_while(|&&(start, _)| (start as i64) < end);
        let mut object = Object::new(UNBOUNDED, Source::Repeated(self.terms.bits(8, 0)));
        for &(start, constant) in near {
            let length = self.size_of(constant.ty());
            if start as i64 == offset && constant.ty() == ty {
                return Ok(self.constant(constant));
            } else if start as i64 + length > offset {
                let value = Source::Scalar(self.constant(constant));
                object.write(start as i64, Piece::new(value, length));
            }
        }
        self.read(&object, offset, ty)
    }

    pub(super) fn store(&mut self, address: ValueId, value: ValueId) -> Step {
        let (pointer, value) = (self.pointer(address)?, self.get(value));
        let length = self.size_of(self.value_type(value));
        self.escape(value);
        self.write(pointer, Some(&[Piece::new(Source::Scalar(value), length)]))
    }

    /// Writes pieces one after another; `None` stands for any bytes, and any number of them.
    fn write(&mut self, pointer: Pointer, pieces: Option<&[Piece]>) -> Step {
        match self.target(pointer)? {
            Target::Device => {}
            Target::Lost => self.forget_memory(),
            Target::Object(ObjectId::Global(id)) if self.program.globals[id].constant => {
                return Err(Event::End);
            }
            Target::Object(id) if !self.is_writable(id) => return Err(Event::Stuck),
            // An input that leads just past its data is an end, such as a `std::vector` keeps,
            // and some other input leads to the same data.
            Target::Object(ObjectId::Pointee(_))
                if self.mode == Mode::Proof && self.is_before_base(pointer) =>
            {
                self.forget_memory()
            }
            Target::Object(id) => {
                let length = pieces.into_iter().flatten().map(|piece| piece.length).sum();
                let place = if pieces.is_some() { self.place(id, pointer, length)? } else { None };
                let Some((pieces, mut offset)) = pieces.zip(place) else {
                    self.forget(id);
                    return Ok(());
                };
                if !self.object(id).holds(offset, length) {
                    // Proofs assume that no write is out of bounds.
                    if self.is_defined_here(id) {
                        return Err(Event::End);
                    }
                    self.forget(id);
                    return Ok(());
                }
                self.state.has_left_state |= matches!(id, ObjectId::Global(_) | ObjectId::Heap(_));
                self.steps += 10 * pieces.len() as u64;
                let object = self.object_mut(id);
                for piece in pieces {
                    object.write(offset, piece.clone());
                    offset += piece.length;
                }
            }
        }
        Ok(())
    }

    /// Whether a pointer is below its base, or is if its index counts from zero.
    fn is_before_base(&mut self, pointer: Pointer) -> bool {
        let distance = self.distance(pointer);
        let bounds = self.integers(distance).signed_bounds();
        bounds.is_some_and(|(low, high)| high < 0 || low < 0 && pointer.offset < 0)
    }

    /// The offset of an access; `None` if it has too many, or is out of bounds at an index.
    fn place(&mut self, id: ObjectId, pointer: Pointer, length: i64) -> Step<Option<i64>> {
        let Some((index, scale)) = pointer.index else { return Ok(Some(pointer.offset)) };
        let object = self.object(id);
        let (low, high) = self.indices_within(&object, pointer, length);
        let inside = self.between(index, low, high);
        if high - low >= MOST_PATHS || !self.decide(inside)? {
            return Ok(None);
        }
        let index = self.enumerate(index, low, high)?;
        Ok(Some((i128::from(pointer.offset) + index * i128::from(scale)) as i64))
    }

    /// A number of bytes; `None` if it has too many values.
    fn length(&mut self, id: ValueId) -> Step<Option<i64>> {
        let length = self.int(id)?;
        let length = self.resize(length, 64, false);
        let (low, high) = self.integers(length).signed_bounds().unwrap_or((-1, -1));
        if low < 0 || high > UNBOUNDED.into() || high - low >= 4 * MOST_PATHS {
            return Ok(None);
        }
        Ok(Some(self.enumerate(length, low, high)? as i64))
    }

    pub(super) fn copy(&mut self, target: ValueId, source: ValueId, length: ValueId) -> Step {
        let (to, from) = (self.pointer(target)?, self.pointer(source)?);
        let pieces = match self.length(length)? {
            Some(0) => return Ok(()),
            Some(length) => self.pieces_at(from, length)?,
            None => return self.write_unless_empty(to),
        };
        self.write(to, Some(&pieces))
    }

    fn pieces_at(&mut self, from: Pointer, length: i64) -> Step<SmallVec<[Piece; 2]>> {
        if let Target::Object(id) = self.target(from)?
            && let Some(offset) = self.place(id, from, length)?
        {
            if let (ObjectId::Pointee(_), true) = (id, self.object(id).holds(offset, length)) {
                let object = self.object_mut(id);
                object.extent = object.extent.max(offset + length);
            }
            return Ok(self.object(id).read(offset, length));
        }
        let anything = Source::Lazy(self.origin(Owner::Nobody, None));
        Ok([Piece::new(anything, length)].into_iter().collect())
    }

    pub(super) fn fill(&mut self, target: ValueId, byte: ValueId, length: ValueId) -> Step {
        let (to, byte) = (self.pointer(target)?, self.int(byte)?);
        match self.length(length)? {
            Some(0) => Ok(()),
            Some(length) => self.write(to, Some(&[Piece::new(Source::Repeated(byte), length)])),
            None => self.write_unless_empty(to),
        }
    }

    /// A write of unknown length. If that is zero, the pointer need not be valid.
    fn write_unless_empty(&mut self, to: Pointer) -> Step {
        match to.base {
            Base::Object(id) => self.forget(id),
            _ if to.is_lost() => self.forget_memory(),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn allocate(
        &mut self,
        size: ValueId,
        zeroed: bool,
        fallible: bool,
    ) -> Step<Pointer> {
        let size = self.int(size)?;
        let size = self.vector(size);
        let (least, most) = self.integers(size).unsigned_bounds().unwrap_or((0, u128::MAX));
        let [least, most] = [least, most].map(|size| size.min(UNBOUNDED as u128) as i64);
        let mut object = Object::new(most, Source::Undefined);
        let cleared = if self.mode == Mode::Proof { least } else { most };
        if zeroed && cleared > 0 {
            object.write(0, Piece::new(Source::Repeated(self.terms.bits(8, 0)), cleared));
        }
        let id = ObjectId::Heap(self.state.created);
        self.state.created += 1;
        self.state.objects.insert(id, Rc::new(object));
        let null = fallible.then(|| self.open(Sort::Bool));
        Ok(Pointer { null, ..Pointer::to(Base::Object(id)) })
    }

    pub(super) fn free(&mut self, pointer: ValueId) -> Step {
        let pointer = self.pointer(pointer)?;
        match pointer.base {
            Base::Object(id @ (ObjectId::Heap(_) | ObjectId::Pointee(_))) => {
                self.object_mut(id).replace(Source::Undefined)
            }
            _ => self.write_unless_empty(pointer)?,
        }
        Ok(())
    }
}
