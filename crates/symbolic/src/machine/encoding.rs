//! Values as bits, and casts.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::{Cast, Kind, Signedness, SiteId, Type, ValueId};
use floatproof_solver::{BitOp, Class, Sort, Term};

use super::float::Rounded;
use super::{Event, Machine, Raises, Step};
use crate::value::{Real, Value};

impl Machine<'_> {
    pub(super) fn value_type(&self, value: Value) -> Type {
        match value {
            Value::Int(term) => Type::Int(self.terms.sort(term).width() as u8),
            Value::Float(real) => Type::Float(self.format_of(real.term)),
            Value::Pointer(_) => Type::Pointer,
        }
    }

    pub(super) fn format_of(&self, term: Term) -> Format {
        self.terms.sort(term).format().expect("the term is a float")
    }

    pub(super) fn cast(
        &mut self,
        cast: Cast,
        operand: ValueId,
        ty: Type,
        site: Option<SiteId>,
        raises: &mut Raises,
    ) -> Step<Value> {
        Ok(match (cast, self.get(operand), ty) {
            (Cast::Extend(Signedness::Signed), Value::Int(a), Type::Int(width)) => {
                let wide = self.resize(a, width.into(), true);
                self.value_in(wide, ty)
            }
            (Cast::FloatToFloat, Value::Float(a), Type::Float(format)) => {
                let a = self.operand(a);
                Value::Float(self.round(Rounded::Convert(a), format, raises))
            }
            (Cast::IntToFloat(signedness), Value::Int(a), Type::Float(format)) => {
                let operation = Rounded::FromInt(self.vector(a), signedness == Signedness::Signed);
                Value::Float(self.round(operation, format, raises))
            }
            (Cast::FloatToInt(signedness), Value::Float(a), Type::Int(width)) => {
                let signed = signedness == Signedness::Signed;
                let fails = self.cannot_convert(a.term, width.into(), signed);
                raises.add(Kind::Conversion, fails);
                let ends = site.is_some_and(|site| {
                    (self.rules.fatal(self.program, site) & raises.kinds).contains(Kind::Conversion)
                });
                let number = self.convert_to_int(a.term, width.into(), signed, ends, fails);
                self.value_in(number, ty)
            }
            (Cast::FloatToFloat | Cast::IntToFloat(_) | Cast::FloatToInt(_), ..) => {
                return Err(Event::Stuck);
            }
            (_, value, _) => {
                let bits = self.bytes_of(value)?;
                self.value_in(bits, ty)
            }
        })
    }

    /// Whether a float is NaN, or does not truncate to an integer of this type.
    pub(super) fn cannot_convert(&mut self, x: Term, width: u32, signed: bool) -> Term {
        let (format, bits) = (self.format_of(x), width - u32::from(signed));
        // The first integers outside the type, rounded outwards; no float lies in between.
        let below = if signed { (1 << bits) + 1 } else { 1 };
        let below = -Float::from_u128(format, below, Rounding::TowardPositive).0;
        let above = Float::from_scaled(format, false, 1, bits.into(), Rounding::TowardPositive).0;
        let [below, above] = [below, above].map(|bound| self.terms.float(bound));
        let both = [self.terms.less(below, x), self.terms.less(x, above)];
        let both = both.map(|side| self.settled(side));
        let fits = self.terms.and(&both);
        self.terms.not(fits)
    }

    /// Truncates a float. Where that `fails` the result is open, unless the run `ends` there.
    pub(super) fn convert_to_int(
        &mut self,
        x: Term,
        width: u32,
        signed: bool,
        ends: bool,
        fails: Term,
    ) -> Term {
        let otherwise = if ends || self.truth(fails) == Some(false) {
            self.terms.bits(width, 0)
        } else {
            self.open(Sort::Bits(width))
        };
        let mode = self.terms.rounding(Rounding::TowardZero);
        self.terms.float_to_int(mode, x, signed, otherwise)
    }

    /// The bytes that hold a value in memory.
    pub(super) fn bytes_of(&mut self, value: Value) -> Step<Term> {
        let bits = match value {
            Value::Int(term) => term,
            Value::Pointer(pointer) => self.pointer_to_int(pointer)?,
            Value::Float(real) if self.format_of(real.term) == Format::X87 => {
                let bits = self.encoding(real);
                let (top, fraction) = (self.terms.extract(bits, 78, 63), self.low_bits(bits, 63));
                let (exponent, zero) = (self.low_bits(top, 15), self.terms.bits(15, 0));
                let leading = self.terms.distinct(exponent, zero);
                let leading = self.settled(leading);
                let leading = self.vector(leading);
                let significand = self.terms.concat(leading, fraction);
                self.terms.concat(top, significand)
            }
            Value::Float(real) => self.encoding(real),
        };
        Ok(self.resize(bits, self.terms.sort(bits).width().next_multiple_of(8), false))
    }

    /// The value that these bits hold, cut or padded with zeros to fit.
    pub(super) fn value_in(&mut self, bits: Term, ty: Type) -> Value {
        match ty {
            Type::Int(width) => {
                let bits = self.resize(bits, width.into(), false);
                Value::Int(self.scalar(bits))
            }
            Type::Pointer => Value::Pointer(self.int_to_pointer(bits)),
            Type::Float(Format::X87) => {
                let memory = self.resize(bits, 80, false);
                let encoding = self.x87_encoding(memory);
                Value::Float(self.decode(encoding, Format::X87))
            }
            Type::Float(format) => {
                let encoding = self.resize(bits, format.width(), false);
                Value::Float(self.decode(encoding, format))
            }
        }
    }

    /// As [`Float::from_x87`].
    fn x87_encoding(&mut self, memory: Term) -> Term {
        let (sign, exponent) =
            (self.terms.extract(memory, 79, 79), self.terms.extract(memory, 78, 64));
        let (fraction, leading) = (self.low_bits(memory, 63), self.terms.extract(memory, 63, 63));
        let (zero, significand) = (self.terms.bits(15, 0), self.low_bits(memory, 64));
        let (tiny, leading) = (self.terms.equal(exponent, zero), self.scalar(leading));
        let (tiny, leading) = (self.settled(tiny), self.settled(leading));
        let normal = self.terms.concat(exponent, fraction);
        let rejected = self.terms.bits(78, Format::X87.infinity_bits() | 1);
        let (small, large) =
            (self.resize(significand, 78, false), self.terms.ite(leading, normal, rejected));
        let magnitude = self.terms.ite(tiny, small, large);
        self.terms.concat(sign, magnitude)
    }

    fn low_bits(&mut self, bits: Term, count: u32) -> Term {
        self.terms.extract(bits, count - 1, 0)
    }

    fn decode(&mut self, encoding: Term, format: Format) -> Real {
        let term = self.terms.bits_to_float(encoding, format);
        Real { term, encoding: Some(encoding), may_signal: self.floats(term).has_nan() }
    }

    /// The interchange encoding of a float.
    pub(super) fn encoding(&mut self, real: Real) -> Term {
        real.encoding.unwrap_or_else(|| {
            let width = self.format_of(real.term).width();
            let nan = match self.floats(real.term).has_nan() {
                true => self.open(Sort::Bits(width)),
                false => self.terms.bits(width, 0),
            };
            self.terms.float_to_bits(real.term, nan)
        })
    }

    /// Whether a float is a signalling NaN.
    pub(super) fn signals(&mut self, real: Real) -> Term {
        if !real.may_signal || !self.floats(real.term).has_nan() {
            return self.terms.boolean(false);
        }
        let loud = match real.encoding {
            Some(bits) => {
                let place = self.format_of(real.term).fraction_bits() - 1;
                let quiet = self.terms.extract(bits, place, place);
                let quiet = self.scalar(quiet);
                self.terms.not(quiet)
            }
            None => self.open(Sort::Bool),
        };
        let nan = self.terms.is(Class::Nan, real.term);
        self.terms.and(&[nan, loud])
    }

    pub(super) fn sign_bit(&mut self, real: Real) -> Term {
        if !self.floats(real.term).has_nan() {
            return self.terms.is(Class::Negative, real.term);
        }
        let bits = self.encoding(real);
        let zero = self.terms.bits(self.terms.sort(bits).width(), 0);
        self.terms.bits_less(bits, zero, true)
    }

    pub(super) fn negate(&mut self, real: Real) -> Real {
        let (term, sign) = (self.terms.neg(real.term), self.format_of(real.term).sign_mask());
        self.with_sign_changed(real, term, BitOp::Xor, sign)
    }

    pub(super) fn magnitude(&mut self, real: Real) -> Real {
        let (term, sign) = (self.terms.abs(real.term), self.format_of(real.term).sign_mask());
        self.with_sign_changed(real, term, BitOp::And, !sign)
    }

    fn with_sign_changed(&mut self, real: Real, term: Term, op: BitOp, mask: u128) -> Real {
        let encoding = real.encoding.filter(|_| self.floats(term).has_nan()).map(|bits| {
            let mask = self.terms.bits(self.terms.sort(bits).width(), mask);
            self.terms.bit_op(op, bits, mask)
        });
        Real { term, encoding, ..real }
    }

    pub(super) fn select_float(&mut self, condition: Term, then: Real, otherwise: Real) -> Real {
        let term = self.terms.ite(condition, then.term, otherwise.term);
        let matters = then.encoding.or(otherwise.encoding).is_some() && self.floats(term).has_nan();
        let encoding = matters.then(|| {
            let (then, otherwise) = (self.encoding(then), self.encoding(otherwise));
            self.terms.ite(condition, then, otherwise)
        });
        Real { term, encoding, may_signal: then.may_signal || otherwise.may_signal }
    }
}
