//! Reads and writes.

use std::rc::Rc;

use floatproof_environment::{Access, Region, Separation, Starts};
use floatproof_program::{GlobalId, Type, ValueId};
use floatproof_prover::{Held, Set};
use floatproof_solver::{Class, Sort, Term};
use smallvec::SmallVec;

use super::{Event, Executor, Mode, Step};
use crate::object::{Contents, Object, Segment, UNBOUNDED};
use crate::region::Owner;
use crate::value::{Base, ObjectId, Pointer, Value};

/// A read of a number becomes a choice among at most this many offsets.
const MOST_CHOICES: i128 = 1024;
/// The same in memory that is all input, where a fresh variable does nearly as well.
const MOST_INPUT_CHOICES: i128 = 16;
/// Any other index or length gets a path for each value, if it has at most this many.
const MOST_PATHS: i128 = 64;

/// What an access goes to.
enum Referent {
    Object(ObjectId),
    Device,
    /// Any object: the pointer is top.
    Top,
}

impl Executor<'_> {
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

    /// Havocs all writable memory.
    pub(super) fn havoc_memory(&mut self) {
        self.state.havocked = true;
        let ids: Vec<ObjectId> = self.state.objects.keys().copied().collect();
        for id in ids {
            self.havoc(id);
            self.object_mut(id).escaped = true;
        }
    }

    pub(super) fn havoc(&mut self, id: ObjectId) {
        if self.is_writable(id) {
            let contents = Contents::Lazy(self.region(Owner::Nobody, None));
            self.object_mut(id).replace(contents);
            self.steps += 30;
        }
    }

    fn referent(&mut self, pointer: Pointer) -> Step<Referent> {
        match self.not_null(pointer)?.base {
            Base::Object(id) => Ok(Referent::Object(id)),
            Base::Address if pointer.is_top() => Ok(Referent::Top),
            // Small processors have their devices just above zero, so only null itself crashes.
            Base::Address if pointer.offset != 0 => Ok(Referent::Device),
            Base::Address | Base::Function(_) => Err(Event::End),
        }
    }

    pub(super) fn load(&mut self, address: ValueId, volatile: bool, ty: Type) -> Step<Value> {
        let pointer = self.pointer(address)?;
        let target = if volatile && pointer == Pointer::NULL {
            Referent::Device
        } else {
            self.referent(pointer)?
        };
        match target {
            // A device may write a local whose address it has been given, but none does in a witness.
            Referent::Object(id)
                if !volatile || matches!(id, ObjectId::Local(_)) && self.mode != Mode::Proof =>
            {
                self.read_at(id, pointer, ty)
            }
            Referent::Object(id) => self.read_volatile(id, pointer, ty),
            Referent::Device if volatile => self.nondet(ty),
            Referent::Device | Referent::Top => Ok(self.undefined(ty)),
        }
    }

    /// Any input, or what the program wrote. Only an infinity or a NaN is not among the inputs.
    fn read_volatile(&mut self, id: ObjectId, pointer: Pointer, ty: Type) -> Step<Value> {
        let input = self.nondet(ty)?;
        self.over_approximates |= matches!(id, ObjectId::Local(_));
        if self.mode != Mode::Proof || !matches!(ty, Type::Float(_)) {
            return Ok(input);
        }
        // Another root may just have run as an interrupt.
        let statics = &self.explorer.statics;
        let may_be_left = match id {
            ObjectId::Global(global) => {
                let held = statics.read(
                    global.into(),
                    pointer.index.is_none().then_some(pointer.offset),
                    ty,
                );
                matches!(held, Held::Within(Set::Float(set)) if !set.is_finite())
            }
            ObjectId::Local(_) => false,
            _ => {
                let access =
                    Access { starts: Starts::at(0), size: self.size_of(ty) as u64, ty: Some(ty) };
                statics.may_hold_remains(Region::default(), Separation::OpenStatic, access)
            }
        };
        if may_be_left {
            self.over_approximates = true;
            return Ok(self.undefined(ty));
        }
        let held @ Value::Float(float) = self.read_at(id, pointer, ty)? else {
            return Err(Event::Unmodelled);
        };
        let finite = self.none_is(&[Class::Nan, Class::Infinite], &[float]);
        let either = [finite, self.unspecified(Sort::Bool)];
        let is_input = self.terms.or(&either);
        self.select(is_input, input, held)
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
        let value = match object.sole_region() {
            _ if low > high => return Ok(self.undefined(ty)),
            Some(region) if high - low >= MOST_INPUT_CHOICES && ty != Type::Pointer => {
                let starts = Starts::new(at(low).into(), at(high).into(), scale.into());
                let offset = self.distance(pointer);
                self.read_region(region, offset, starts, ty)?.0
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
        let (low, high) = self.int_range(index).signed_bounds().unwrap_or((1, 0));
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

    pub(super) fn size_of(&self, ty: Type) -> i64 {
        ty.bytes(self.program.target.pointer_bytes) as i64
    }

    pub(super) fn read(&mut self, object: &Object, offset: i64, ty: Type) -> Step<Value> {
        let segments = object.read(offset, self.size_of(ty));
        if let [whole] = &segments[..] {
            return self.read_segment(whole, ty);
        }
        let mut all = None;
        for segment in &segments {
            let value = self.read_segment(segment, Type::Int(8 * segment.length as u8))?;
            let bits = self.bytes_of(value)?;
            all = Some(all.map_or(bits, |low| self.terms.concat(bits, low)));
        }
        Ok(self.value_in(all.ok_or(Event::Unmodelled)?, ty))
    }

    fn read_segment(&mut self, segment: &Segment, ty: Type) -> Step<Value> {
        let (offset, start) = (self.terms.bits(64, segment.skip as u128), Starts::at(segment.skip));
        Ok(match segment.contents {
            Contents::Undefined => self.undefined(ty),
            Contents::Repeated(byte) => {
                let bits = (1..segment.length).fold(byte, |low, _| self.terms.concat(byte, low));
                self.value_in(bits, ty)
            }
            Contents::Scalar(value) if segment.skip == 0 && self.value_type(value) == ty => value,
            Contents::Scalar(value) => {
                let (bits, low) = (self.bytes_of(value)?, 8 * segment.skip as u32);
                let part = self.terms.extract(bits, low + 8 * segment.length as u32 - 1, low);
                self.value_in(part, ty)
            }
            Contents::Initial(global) => self.read_initial(global, segment.skip, ty)?,
            Contents::Lazy(region) => self.read_region(region, offset, start, ty)?.0,
            Contents::Overlapped(ref overlap, ref earlier) => {
                self.read_overlapped(overlap, earlier, segment.skip, ty)?
            }
            Contents::Overlaid(..) if ty == Type::Pointer && self.mode == Mode::Proof => {
                self.undefined(ty)
            }
            Contents::Overlaid(_, ref earlier) if ty == Type::Pointer => {
                self.read(earlier, segment.skip, ty)?
            }
            Contents::Overlaid(region, ref earlier) => {
                let earlier = self.read(earlier, segment.skip, ty)?;
                let (written, present) = self.read_region(region, offset, start, ty)?;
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
        let mut object = Object::new(UNBOUNDED, Contents::Repeated(self.terms.bits(8, 0)));
        for &(start, constant) in near {
            let length = self.size_of(constant.ty());
            if start as i64 == offset && constant.ty() == ty {
                return Ok(self.constant(constant));
            } else if start as i64 + length > offset {
                let value = Contents::Scalar(self.constant(constant));
                object.write(start as i64, Segment::new(value, length));
            }
        }
        self.read(&object, offset, ty)
    }

    pub(super) fn store(&mut self, address: ValueId, value: ValueId) -> Step {
        let (pointer, value) = (self.pointer(address)?, self.get(value));
        let length = self.size_of(self.value_type(value));
        self.escape(value);
        self.write(pointer, Some(&[Segment::new(Contents::Scalar(value), length)]))
    }

    /// Writes segments one after another; `None` stands for any bytes, and any number of them.
    fn write(&mut self, pointer: Pointer, segments: Option<&[Segment]>) -> Step {
        match self.referent(pointer)? {
            Referent::Device => {}
            Referent::Top => self.havoc_memory(),
            Referent::Object(ObjectId::Global(id)) if self.program.globals[id].constant => {
                return Err(Event::End);
            }
            Referent::Object(id) if !self.is_writable(id) => return Err(Event::Unmodelled),
            // A write below an input pointer suggests an end pointer, such as `std::vector` keeps.
            // Another input pointer may then alias the same data.
            Referent::Object(ObjectId::Pointee(_))
                if self.mode == Mode::Proof && self.is_before_base(pointer) =>
            {
                self.havoc_memory()
            }
            Referent::Object(id) => {
                let length = segments.into_iter().flatten().map(|segment| segment.length).sum();
                let start = if segments.is_some() {
                    self.concretise_offset(id, pointer, length)?
                } else {
                    None
                };
                self.write_overlapping(id, pointer, segments);
                let Some((segments, mut offset)) = segments.zip(start) else {
                    self.havoc(id);
                    return Ok(());
                };
                if !self.object(id).holds(offset, length) {
                    // Proofs assume that no write is out of bounds.
                    if self.is_defined_here(id) {
                        return Err(Event::End);
                    }
                    self.havoc(id);
                    return Ok(());
                }
                self.state.has_left_state |= matches!(id, ObjectId::Global(_) | ObjectId::Heap(_));
                self.steps += 10 * segments.len() as u64;
                let object = self.object_mut(id);
                for segment in segments {
                    object.write(offset, segment.clone());
                    offset += segment.length;
                }
            }
        }
        Ok(())
    }

    /// Whether a pointer is below its base, or is if its index counts from zero.
    fn is_before_base(&mut self, pointer: Pointer) -> bool {
        let distance = self.distance(pointer);
        let bounds = self.int_range(distance).signed_bounds();
        bounds.is_some_and(|(low, high)| high < 0 || low < 0 && pointer.offset < 0)
    }

    /// The offset of an access; `None` if it has too many, or is out of bounds at an index.
    fn concretise_offset(
        &mut self,
        id: ObjectId,
        pointer: Pointer,
        length: i64,
    ) -> Step<Option<i64>> {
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
        let (low, high) = self.int_range(length).signed_bounds().unwrap_or((-1, -1));
        if low < 0 || high > UNBOUNDED.into() || high - low >= 4 * MOST_PATHS {
            return Ok(None);
        }
        Ok(Some(self.enumerate(length, low, high)? as i64))
    }

    pub(super) fn copy(&mut self, target: ValueId, source: ValueId, length: ValueId) -> Step {
        let (to, from) = (self.pointer(target)?, self.pointer(source)?);
        let segments = match self.length(length)? {
            Some(0) => return Ok(()),
            Some(length) => self.segments_at(from, length)?,
            None => return self.write_unless_empty(to),
        };
        self.write(to, Some(&segments))
    }

    fn segments_at(&mut self, from: Pointer, length: i64) -> Step<SmallVec<[Segment; 2]>> {
        if let Referent::Object(id) = self.referent(from)?
            && !self.is_raw_argument(id)
            && let Some(offset) = self.concretise_offset(id, from, length)?
        {
            if let (ObjectId::Pointee(_), true) = (id, self.object(id).holds(offset, length)) {
                let object = self.object_mut(id);
                object.extent = object.extent.max(offset + length);
            }
            return Ok(self.object(id).read(offset, length));
        }
        let anything = Contents::Lazy(self.region(Owner::Nobody, None));
        Ok([Segment::new(anything, length)].into_iter().collect())
    }

    pub(super) fn fill(&mut self, target: ValueId, byte: ValueId, length: ValueId) -> Step {
        let (to, byte) = (self.pointer(target)?, self.int(byte)?);
        match self.length(length)? {
            Some(0) => Ok(()),
            Some(length) => self.write(to, Some(&[Segment::new(Contents::Repeated(byte), length)])),
            None => self.write_unless_empty(to),
        }
    }

    /// A write of unknown length. If that is zero, the pointer need not be valid.
    fn write_unless_empty(&mut self, to: Pointer) -> Step {
        match to.base {
            Base::Object(id) => {
                self.write_overlapping(id, to, None);
                self.havoc(id);
            }
            _ if to.is_top() => self.havoc_memory(),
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
        let (least, most) = self.int_range(size).unsigned_bounds().unwrap_or((0, u128::MAX));
        let [least, most] = [least, most].map(|size| size.min(UNBOUNDED as u128) as i64);
        let mut object = Object::new(most, Contents::Undefined);
        let cleared = if self.mode == Mode::Proof { least } else { most };
        if zeroed && cleared > 0 {
            object.write(0, Segment::new(Contents::Repeated(self.terms.bits(8, 0)), cleared));
        }
        let id = ObjectId::Heap(self.state.created);
        self.state.created += 1;
        self.state.objects.insert(id, Rc::new(object));
        let null = fallible.then(|| self.unspecified(Sort::Bool));
        Ok(Pointer { null, ..Pointer::to(Base::Object(id)) })
    }

    pub(super) fn free(&mut self, pointer: ValueId) -> Step {
        let pointer = self.pointer(pointer)?;
        match pointer.base {
            Base::Object(id @ (ObjectId::Heap(_) | ObjectId::Pointee(_))) => {
                self.object_mut(id).replace(Contents::Undefined)
            }
            _ => self.write_unless_empty(pointer)?,
        }
        Ok(())
    }
}
