//! Values as bits, and casts.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::{Cast, Kind, Signedness, SiteId, Type, ValueId};
use floatproof_solver::{BitOp, Class, Sort, Term};

use super::float::Rounded;
use super::{Event, Executor, Step};
use crate::raises::Raises;
use crate::value::{FloatTerm, Value};

impl Executor<'_> {
    pub(super) fn value_type(&self, value: Value) -> Type {
        match value {
            Value::Int(term) => Type::Int(self.terms.sort(term).width() as u8),
            Value::Float(float) => Type::Float(self.format_of(float.term)),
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
                return Err(Event::Unmodelled);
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
        let both = both.map(|side| self.simplified(side));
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
            self.unspecified(Sort::Bits(width))
        };
        let mode = self.terms.rounding(Rounding::TowardZero);
        self.terms.float_to_int(mode, x, signed, otherwise)
    }

    /// The bytes that hold a value in memory.
    pub(super) fn bytes_of(&mut self, value: Value) -> Step<Term> {
        let bits = match value {
            Value::Int(term) => term,
            Value::Pointer(pointer) => self.pointer_to_int(pointer)?,
            Value::Float(float) if self.format_of(float.term) == Format::X87 => {
                let bits = self.encoding(float);
                let (top, fraction) = (self.terms.extract(bits, 78, 63), self.low_bits(bits, 63));
                let (exponent, zero) = (self.low_bits(top, 15), self.terms.bits(15, 0));
                let leading = self.terms.distinct(exponent, zero);
                let leading = self.simplified(leading);
                let leading = self.vector(leading);
                let significand = self.terms.concat(leading, fraction);
                self.terms.concat(top, significand)
            }
            Value::Float(float) => self.encoding(float),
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
        let (tiny, leading) = (self.simplified(tiny), self.simplified(leading));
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

    fn decode(&mut self, encoding: Term, format: Format) -> FloatTerm {
        let term = self.terms.bits_to_float(encoding, format);
        FloatTerm { term, encoding: Some(encoding), may_signal: self.float_range(term).has_nan() }
    }

    /// The interchange encoding of a float.
    pub(super) fn encoding(&mut self, float: FloatTerm) -> Term {
        float.encoding.unwrap_or_else(|| {
            let width = self.format_of(float.term).width();
            let nan = match self.float_range(float.term).has_nan() {
                true => self.unspecified(Sort::Bits(width)),
                false => self.terms.bits(width, 0),
            };
            self.terms.float_to_bits(float.term, nan)
        })
    }

    /// Whether a float is a signalling NaN.
    pub(super) fn signals(&mut self, float: FloatTerm) -> Term {
        if !float.may_signal || !self.float_range(float.term).has_nan() {
            return self.terms.boolean(false);
        }
        let signalling = match float.encoding {
            Some(bits) => {
                let position = self.format_of(float.term).fraction_bits() - 1;
                let quiet = self.terms.extract(bits, position, position);
                let quiet = self.scalar(quiet);
                self.terms.not(quiet)
            }
            None => self.unspecified(Sort::Bool),
        };
        let nan = self.terms.is(Class::Nan, float.term);
        self.terms.and(&[nan, signalling])
    }

    pub(super) fn sign_bit(&mut self, float: FloatTerm) -> Term {
        if !self.float_range(float.term).has_nan() {
            return self.terms.is(Class::Negative, float.term);
        }
        let bits = self.encoding(float);
        let zero = self.terms.bits(self.terms.sort(bits).width(), 0);
        self.terms.bits_less(bits, zero, true)
    }

    pub(super) fn negate(&mut self, float: FloatTerm) -> FloatTerm {
        let (term, sign) = (self.terms.neg(float.term), self.format_of(float.term).sign_mask());
        self.with_sign_changed(float, term, BitOp::Xor, sign)
    }

    pub(super) fn magnitude(&mut self, float: FloatTerm) -> FloatTerm {
        let (term, sign) = (self.terms.abs(float.term), self.format_of(float.term).sign_mask());
        self.with_sign_changed(float, term, BitOp::And, !sign)
    }

    fn with_sign_changed(
        &mut self,
        float: FloatTerm,
        term: Term,
        op: BitOp,
        mask: u128,
    ) -> FloatTerm {
        let encoding = float.encoding.filter(|_| self.float_range(term).has_nan()).map(|bits| {
            let mask = self.terms.bits(self.terms.sort(bits).width(), mask);
            self.terms.bit_op(op, bits, mask)
        });
        FloatTerm { term, encoding, ..float }
    }

    pub(super) fn select_float(
        &mut self,
        condition: Term,
        then: FloatTerm,
        otherwise: FloatTerm,
    ) -> FloatTerm {
        let term = self.terms.ite(condition, then.term, otherwise.term);
        let matters =
            then.encoding.or(otherwise.encoding).is_some() && self.float_range(term).has_nan();
        let encoding = matters.then(|| {
            let (then, otherwise) = (self.encoding(then), self.encoding(otherwise));
            self.terms.ite(condition, then, otherwise)
        });
        FloatTerm { term, encoding, may_signal: then.may_signal || otherwise.may_signal }
    }
}
