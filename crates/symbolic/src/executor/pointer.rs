//! Arithmetic on addresses.

use floatproof_environment::gcd;
use floatproof_program::{IntPredicate, Signedness, ValueId};
use floatproof_solver::{BitOp, Sort, Term};

use super::{Executor, Step};
use crate::value::{Base, ObjectId, Pointer, Value};

impl Executor<'_> {
    pub(super) fn pointer_width(&self) -> u32 {
        8 * u32::from(self.program.target.pointer_bytes)
    }

    pub(super) fn offset(
        &mut self,
        base: ValueId,
        index: Option<ValueId>,
        scale: i64,
        constant: i64,
    ) -> Step<Pointer> {
        let mut pointer = self.pointer(base)?;
        pointer.offset = pointer.offset.wrapping_add(constant);
        let Some(index) = index.filter(|_| scale != 0) else { return Ok(pointer) };
        let index = self.int(index)?;
        let index = self.resize(index, 64, true);
        if let Some(steps) = self.int_range(index).as_singleton() {
            pointer.offset = pointer.offset.wrapping_add((steps as i64).wrapping_mul(scale));
            return Ok(pointer);
        }
        let size = scale.checked_abs().unwrap_or(1);
        let common =
            pointer.index.map_or(size, |(_, earlier)| gcd(earlier.into(), size.into()) as i64);
        let mut sum = self.scaled(index, scale / common);
        if let Some((earlier, scale)) = pointer.index {
            let earlier = self.scaled(earlier, scale / common);
            sum = self.terms.bit_op(BitOp::Add, earlier, sum);
        }
        Ok(Pointer { index: Some((sum, common)), ..pointer })
    }

    fn scaled(&mut self, index: Term, scale: i64) -> Term {
        let factor = self.terms.bits(64, scale as u128);
        if scale == 1 { index } else { self.terms.bit_op(BitOp::Mul, index, factor) }
    }

    /// The bytes from its base, in 64 bits.
    pub(super) fn distance(&mut self, pointer: Pointer) -> Term {
        let offset = self.terms.bits(64, pointer.offset as u128);
        let Some((index, scale)) = pointer.index else { return offset };
        let bytes = self.scaled(index, scale);
        if pointer.offset == 0 { bytes } else { self.terms.bit_op(BitOp::Add, bytes, offset) }
    }

    /// A pointer that is about to be used: no run goes on if it is null.
    pub(super) fn not_null(&mut self, pointer: Pointer) -> Step<Pointer> {
        if let Some(null) = pointer.null {
            let valid = self.terms.not(null);
            self.assume(valid)?;
        }
        Ok(Pointer { null: None, ..pointer })
    }

    /// The same pointer, with one base.
    pub(super) fn resolve(&mut self, pointer: Pointer) -> Step<Pointer> {
        let null = pointer.null.map_or(Ok(false), |null| self.decide(null))?;
        Ok(Pointer { base: if null { Base::Address } else { pointer.base }, null: None, ..pointer })
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        a: Pointer,
        b: Pointer,
    ) -> Step<Term> {
        let related = (a.base, a.null) == (b.base, b.null);
        let (a, b) = if related { (a, b) } else { (self.resolve(a)?, self.resolve(b)?) };
        let (x, y) = (self.distance(a), self.distance(b));
        Ok(match predicate {
            _ if a.base == Base::Address && b.base == Base::Address => {
                let [x, y] = [x, y].map(|side| self.resize(side, self.pointer_width(), false));
                self.compare_integers(predicate, x, y)
            }
            IntPredicate::Equal | IntPredicate::NotEqual if a.base == b.base => {
                self.compare_integers(predicate, x, y)
            }
            // The address before an array is the lesser one.
            IntPredicate::Less(_) if a.base == b.base => {
                self.compare_integers(IntPredicate::Less(Signedness::Signed), x, y)
            }
            _ if a.base == b.base => {
                self.compare_integers(IntPredicate::LessOrEqual(Signedness::Signed), x, y)
            }
            IntPredicate::Equal | IntPredicate::NotEqual => {
                let same = match self.surely_differ(a, b) {
                    true => self.terms.boolean(false),
                    false => self.unspecified(Sort::Bool),
                };
                self.literal(same, predicate == IntPredicate::Equal)
            }
            _ => self.unspecified(Sort::Bool),
        })
    }

    /// Whether two pointers with different bases are different addresses. That is certain only
    /// against null, and between objects that the program lays out.
    fn surely_differ(&mut self, a: Pointer, b: Pointer) -> bool {
        let is_null_and_not =
            |null, other: Pointer| null == Pointer::NULL && other.base != Base::Address;
        // A new allocation may lie where an old one was.
        let in_heap = |pointer: Pointer| matches!(pointer.base, Base::Object(ObjectId::Heap(_)));
        is_null_and_not(a, b)
            || is_null_and_not(b, a)
            || !(in_heap(a) && in_heap(b)) && self.owns_address(a) && self.owns_address(b)
    }

    /// Whether a pointer leads to a function, or into an object that the program lays out.
    fn owns_address(&mut self, pointer: Pointer) -> bool {
        match pointer.base {
            Base::Address => false,
            Base::Function(_) => true,
            Base::Object(id) => {
                let object = self.object(id);
                self.is_defined_here(id)
                    && pointer.index.is_none()
                    && object.holds(pointer.offset, 1)
            }
        }
    }

    /// The address as a number as wide as a pointer.
    pub(super) fn pointer_to_int(&mut self, pointer: Pointer) -> Step<Term> {
        let (pointer, width) = (self.resolve(pointer)?, self.pointer_width());
        self.escape(Value::Pointer(pointer));
        let distance = self.distance(pointer);
        let distance = self.resize(distance, width, false);
        let mut somewhere = || self.terms.variable("address", Sort::Bits(width));
        let start = match pointer.base {
            Base::Address => return Ok(distance),
            Base::Object(id) => *self.addresses.entry(id).or_insert_with(somewhere),
            Base::Function(_) => somewhere(),
        };
        let address = self.terms.bit_op(BitOp::Add, start, distance);
        self.pointers.insert(address, pointer);
        Ok(address)
    }

    pub(super) fn int_to_pointer(&mut self, number: Term) -> Pointer {
        let wide = self.resize(number, 64, false);
        match (self.pointers.get(&number), self.terms.as_constant(wide)) {
            (Some(&pointer), _) => pointer,
            (_, Some(address)) => Pointer { offset: address.bits() as i64, ..Pointer::NULL },
            _ => Pointer { index: Some((wide, 1)), ..Pointer::NULL },
        }
    }

    /// `a - b`, if they are addresses in one object.
    pub(super) fn address_difference(&mut self, a: Term, b: Term) -> Option<Term> {
        let (&from, &to) = self.pointers.get(&b).zip(self.pointers.get(&a))?;
        (from.base == to.base && matches!(from.base, Base::Object(_))).then(|| {
            let (from, to) = (self.distance(from), self.distance(to));
            let difference = self.terms.bit_op(BitOp::Sub, to, from);
            self.resize(difference, self.pointer_width(), false)
        })
    }
}
