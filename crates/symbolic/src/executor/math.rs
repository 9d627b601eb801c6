//! Calls of the math library.
//!
//! The solver knows what a call can return. What it raises follows from that and from its operands,
//! by the rules that `docs/math-libraries.md` asks of a library.

use floatproof_float::{Flags, Float, Format, MathFunction as F, MathType, Rounding};
use floatproof_program::{FLAG_KINDS, Kind, Type, ValueId};
use floatproof_range::{FloatSet, Piece, math};
use floatproof_solver::{Class, Sort, Term};
use smallvec::SmallVec;

use super::float::Rounded;
use super::{Event, Executor, Step};
use crate::raises::Raises;
use crate::sets::among_floats;
use crate::value::{FloatTerm, Value};

/// The highest order of a Bessel function that is computed.
const MOST_ORDER: i32 = 256;

/// A call, and the term for its result.
struct Call<'a> {
    function: F,
    format: Format,
    /// Its floating-point operands.
    floats: &'a [FloatTerm],
    result: Term,
    /// The flags that the ranges of its operands allow.
    flags: Flags,
    /// Those of them that may come with any result.
    spurious: Flags,
}

impl Executor<'_> {
    pub(super) fn math(
        &mut self,
        function: F,
        ids: &[ValueId],
        ty: Type,
        raises: &mut Raises,
    ) -> Step<Value> {
        let mode = self.rules.math_mode(self.program);
        let (mut operands, mut floats) = (Vec::new(), SmallVec::<[FloatTerm; 3]>::new());
        let mut sets = SmallVec::<[math::Value; 3]>::new();
        for (&id, kind) in ids.iter().zip(function.signature().operands) {
            if let Value::Float(float) = self.get(id) {
                let mut set = self.float_range(float.term);
                if float.may_signal && set.has_nan() {
                    set = set.join(&FloatSet::any_bits(set.format()).only(&[Piece::Nan]));
                }
                sets.push(math::Value::Float(set));
                floats.push(self.math_operand(function, float));
                operands.push(floats[floats.len() - 1].term);
            } else {
                let number = self.int(id)?;
                let width = if *kind == MathType::Long { 64 } else { 32 };
                sets.push(math::Value::Int(self.int_range(number).resize(width, true)));
                operands.push(number);
            }
        }
        let format = self.format_of(floats.first().ok_or(Event::Unmodelled)?.term);
        let value = self.specified(function, format, operands, &floats, ty, raises)?;
        // The solver knows the defects of approximate functions, but not which NaNs signal. Without
        // flushing, glibc's exact functions have none.
        let is_covered = match function.is_exact() {
            true => mode == mode.rounding.into(),
            false => floats.iter().all(|float| !float.may_signal),
        };
        if is_covered {
            return Ok(value);
        }
        let outcome = math::forward(function, format, mode, &sets);
        for (flag, kind) in FLAG_KINDS {
            if outcome.spurious.contains(flag) {
                raises.allow(kind, self.terms.boolean(true), self.terms.boolean(false));
            }
        }
        if !outcome.deviates {
            return Ok(value);
        }
        raises.allow(Kind::Subnormal, self.terms.boolean(true), self.terms.boolean(false));
        // A call that deviates need not raise what the standard has it raise.
        let deviates = self.unspecified(Sort::Bool);
        let conforms = self.terms.not(deviates);
        let sufficient = raises.conditions.iter_mut().map(|(_, it)| &mut it.sufficient);
        for term in sufficient.chain(&mut raises.infinite) {
            *term = self.terms.and(&[*term, conforms]);
        }
        Ok(self.or_any(value, deviates, outcome.all))
    }

    /// An operand as a function reads it. A witness takes the reading of the interpreter.
    fn math_operand(&mut self, function: F, float: FloatTerm) -> FloatTerm {
        let may_skip = self.rules.math_mode(self.program).may_skip_flush(function);
        if !may_skip || !self.float_range(float.term).has_subnormal() {
            return if function.can_raise() { self.operand(float) } else { float };
        }
        let (flushed, differs) = (self.operand(float), self.unspecified(Sort::Bool));
        let [usual, other] = if function.can_raise() { [flushed, float] } else { [float, flushed] };
        self.select_float(differs, other, usual)
    }

    /// A value, or what a defect of the library gives in its place.
    fn or_any(&mut self, value: Value, deviates: Term, results: math::Value) -> Value {
        match (value, results) {
            (Value::Float(float), math::Value::Float(results)) => {
                let any = self.unspecified(Sort::Float(results.format()));
                let both = [deviates, among_floats(&mut self.terms, any, &results)];
                let deviates = self.terms.and(&both);
                Value::Float(self.select_float(deviates, any.into(), float))
            }
            (Value::Int(number), _) => {
                let any = self.unspecified(self.terms.sort(number));
                Value::Int(self.terms.ite(deviates, any, number))
            }
            _ => unreachable!("a math function returns a number of its own type"),
        }
    }

    /// What a call gives by the standard, and within the library's bounds.
    fn specified(
        &mut self,
        function: F,
        format: Format,
        operands: Vec<Term>,
        floats: &[FloatTerm],
        ty: Type,
        raises: &mut Raises,
    ) -> Step<Value> {
        let direction = math::integral_direction(function, self.rules.rounding);
        let float = match (function, floats, direction, ty) {
            (F::Fabs, &[x], ..) => self.magnitude(x),
            (F::Copysign, &[x, sign], ..) => {
                let (negative, magnitude) = (self.sign_bit(sign), self.magnitude(x));
                let negated = self.negate(magnitude);
                self.select_float(negative, negated, magnitude)
            }
            (F::Sqrt, &[x], ..) => self.round(Rounded::Sqrt(x), format, raises),
            (F::Fma, &[x, y, z], ..) => self.round(Rounded::Fma(x, y, z), format, raises),
            (F::Fmin | F::Fmax, &[x, y], ..) => self.extremum(function, x, y),
            (_, &[x], Some(direction), _) => {
                let mode = self.terms.rounding(direction);
                let whole = self.terms.round_to_integral(mode, x.term);
                if let Type::Int(width) = ty {
                    let fails = self.cannot_convert(whole, width.into(), true);
                    raises.add(Kind::Invalid, fails);
                    let number = self.convert_to_int(whole, width.into(), true, false, fails);
                    return Ok(self.value_in(number, ty));
                }
                FloatTerm { may_signal: x.may_signal, ..whole.into() }
            }
            _ => return self.library_call(function, format, operands, floats, ty, raises),
        };
        Ok(Value::Float(float))
    }

    fn extremum(&mut self, function: F, x: FloatTerm, y: FloatTerm) -> FloatTerm {
        let (a, b) = (x.term, y.term);
        let (low, high) = if function == F::Fmin { (a, b) } else { (b, a) };
        let (first_wins, only_first) = (self.terms.less_equal(low, high), self.is(Class::Nan, b));
        let ordered = self.terms.ite(first_wins, a, b);
        let mut result = self.terms.ite(only_first, a, ordered);
        // Either zero may be returned. The interpreter takes −0 as the lesser.
        let (p, q) = (self.float_range(a), self.float_range(b));
        let zeros = [true, false].map(|sign| Float::zero(p.format(), sign));
        if (0..2).any(|side| p.contains(zeros[side]) && q.contains(zeros[1 - side])) {
            let sign = if function == F::Fmin { Class::Negative } else { Class::Positive };
            let (preferred, swapped) = (self.is(sign, b), self.unspecified(Sort::Bool));
            let second = self.terms.distinct(preferred, swapped);
            let tie = [self.is(Class::Zero, a), self.is(Class::Zero, b), second];
            let tie = self.terms.and(&tie);
            result = self.terms.ite(tie, b, result);
        }
        let result = self.nan_if_signalled(&[x, y], result);
        FloatTerm { may_signal: x.may_signal || y.may_signal, ..result.into() }
    }

    /// A function that ignores a quiet NaN need not ignore a signalling one.
    fn nan_if_signalled(&mut self, operands: &[FloatTerm], result: Term) -> Term {
        let signals: SmallVec<[Term; 3]> = operands.iter().map(|&it| self.signals(it)).collect();
        let signals = self.terms.or(&signals);
        if self.truth(signals) == Some(false) {
            return result;
        }
        let both = [signals, self.unspecified(Sort::Bool)];
        let (spoilt, nan) = (self.terms.and(&both), Float::nan(self.format_of(result)));
        let nan = self.terms.float(nan);
        self.terms.ite(spoilt, nan, result)
    }

    fn library_call(
        &mut self,
        function: F,
        format: Format,
        mut operands: Vec<Term>,
        floats: &[FloatTerm],
        ty: Type,
        raises: &mut Raises,
    ) -> Step<Value> {
        let (signature, mode) = (function.signature(), self.rules.math_mode(self.program));
        if operands.len() != signature.operands.len() {
            return Err(Event::Unmodelled);
        }
        let mut sets = SmallVec::<[math::Value; 3]>::new();
        for (operand, kind) in operands.iter_mut().zip(signature.operands) {
            *operand = match (kind, self.terms.sort(*operand)) {
                (MathType::Float, Sort::Float(own)) if own == format => *operand,
                (MathType::LongDouble, Sort::Float(own)) if Format::X87.includes(own) => {
                    let rounding = self.terms.rounding(mode.rounding);
                    self.terms.convert(rounding, *operand, Format::X87)
                }
                (MathType::Int, Sort::Bits(..=32)) => self.resize(*operand, 32, true),
                (MathType::Long, Sort::Bits(..=64)) => self.resize(*operand, 64, true),
                _ => return Err(Event::Unmodelled),
            };
            sets.push(match kind {
                MathType::Int | MathType::Long => math::Value::Int(self.int_range(*operand)),
                _ => math::Value::Float(self.float_range(*operand)),
            });
        }
        let result = match (function, &operands[..]) {
            (F::Jn | F::Yn, &[order, x]) => self.bessel(function, format, order, x),
            _ => self.terms.math(function, format, mode, &operands),
        };
        self.steps += 100;
        let math::MathOutcome { flags, spurious, .. } =
            math::forward(function, format, mode, &sets);
        let call = Call { function, format, floats, result, flags, spurious };
        Ok(match (self.terms.sort(result), ty) {
            (Sort::Float(own), Type::Float(wanted)) if own == wanted => {
                Value::Float(self.deliver(&call, raises))
            }
            (Sort::Bits(own), Type::Int(wanted)) if own <= wanted.into() => {
                let classes = [Class::Nan, Class::Infinite, Class::Zero];
                let ordinary = self.none_is(&classes, floats);
                if function == F::Ilogb {
                    raises.add(Kind::Invalid, self.terms.not(ordinary));
                }
                Value::Int(self.resize(result, wanted.into(), true))
            }
            _ => return Err(Event::Unmodelled),
        })
    }

    /// `jn` or `yn`. The solver runs the host's function, which takes time in proportion to the
    /// order and cannot be interrupted, so a high order gives any value.
    fn bessel(&mut self, function: F, format: Format, order: Term, x: Term) -> Term {
        let [zero, least, most] =
            [0, -MOST_ORDER, MOST_ORDER].map(|bound| self.terms.bits(32, bound as u128));
        let within = [(least, order), (order, most)];
        let within = within.map(|(low, high)| self.terms.bits_less_equal(low, high, true));
        let is_low = self.terms.and(&within);
        let order = self.terms.ite(is_low, order, zero);
        let mode = self.rules.math_mode(self.program);
        let computed = self.terms.math(function, format, mode, &[order, x]);
        if self.truth(is_low) == Some(true) {
            return computed;
        }
        let any = self.unspecified(Sort::Float(format));
        self.terms.ite(is_low, computed, any)
    }

    /// Adds the exceptions of a call that returns a float, and returns that.
    fn deliver(&mut self, call: &Call, raises: &mut Raises) -> FloatTerm {
        let &Call { function, format, floats, result, flags, spurious } = call;
        if !function.can_raise() {
            return FloatTerm { may_signal: floats[0].may_signal, ..result.into() };
        }
        let steps_once = matches!(function, F::Nextafter | F::Nexttoward);
        let sources = if steps_once { &floats[..1] } else { floats };
        let finite = self.none_is(&[Class::Nan, Class::Infinite], sources);
        let (always, never) = (self.terms.boolean(true), self.terms.boolean(false));
        // The necessary condition for a flag. It is `tied` unless the flag is impossible or
        // unrelated to the result.
        let loose = |flag, tied| match flags.contains(flag) {
            true if spurious.contains(flag) => always,
            true => tied,
            false => never,
        };

        let invalid = self.creates_nan(floats, result);
        let necessary = if spurious.contains(Flags::INVALID) { always } else { invalid };
        raises.add_between(Kind::Invalid, necessary, invalid);

        let (pole, infinite) = (self.is_pole(call), self.is(Class::Infinite, result));
        let no_pole = self.terms.not(pole);
        raises.infinite = Some(self.terms.and(&[infinite, finite]));
        let divides = self.terms.and(&[infinite, finite, pole]);
        // C leaves open whether pow(0, −∞) raises.
        let necessary = loose(Flags::DIVIDE_BY_ZERO, self.terms.and(&[infinite, pole]));
        raises.add_between(Kind::DivideByZero, necessary, divides);
        let overflows = self.terms.and(&[infinite, finite, no_pole]);
        let mut large = infinite;
        if !self.is_nearest() {
            let halved = Float::max_finite(format).scale(-1, Rounding::NearestEven).0;
            large = self.is_above(result, halved);
        }
        let necessary = loose(Flags::OVERFLOW, self.terms.and(&[large, finite, no_pole]));
        raises.add_between(Kind::Overflow, necessary, overflows);

        let doubled = Float::min_normal(format).scale(1, Rounding::NearestEven).0;
        let mut small = [self.is_below(result, doubled), finite, always];
        if !steps_once && function != F::Hypot {
            small[2] = self.none_is(&[Class::Zero], &floats[..1]);
        }
        let necessary = loose(Flags::UNDERFLOW, self.terms.and(&small));
        let likely = [necessary, self.is_below(result, Float::min_normal(format))];
        let likely = self.terms.and(&likely);
        let mut result = if self.rules.flush_to_zero {
            self.maybe_flush(result, necessary, raises)
        } else {
            self.add_tiny(result, necessary, likely, never, raises)
        };
        if function == F::Remainder && self.float_range(result).has_zero() {
            let flips = [self.is(Class::Zero, result), self.unspecified(Sort::Bool)];
            let (flips, flipped) = (self.terms.and(&flips), self.terms.neg(result));
            result = self.terms.ite(flips, flipped, result);
        }
        self.nan_if_signalled(floats, result).into()
    }

    /// Adds underflow and subnormal for a function that may or may not flush its result, and
    /// returns that as it is delivered. A witness flushes it, as the interpreter does.
    fn maybe_flush(&mut self, result: Term, underflows: Term, raises: &mut Raises) -> Term {
        let least = Float::min_normal(self.format_of(result));
        let subnormal = self.is(Class::Subnormal, result);
        let either = [underflows, subnormal];
        raises.add_between(Kind::Underflow, self.terms.or(&either), subnormal);
        raises.add_between(Kind::Subnormal, subnormal, self.terms.boolean(false));
        // The least normal value may have been tiny before rounding.
        let tiny = self.is_below(result, least.succ());
        if self.truth(tiny) == Some(false) {
            return result;
        }
        let differs = self.unspecified(Sort::Bool);
        let both = [tiny, self.terms.distinct(differs, subnormal)];
        let (flushed, zero) = (self.terms.and(&both), self.signed_zero(result));
        self.terms.ite(flushed, zero, result)
    }

    /// Among finite operands with an infinite result, whether the true result is infinite too.
    fn is_pole(&mut self, call: &Call) -> Term {
        let x = call.floats[0].term;
        match call.function {
            F::Log | F::Log2 | F::Log10 | F::Log1p | F::Logb | F::Atanh => {
                self.none_is(&[Class::Infinite], call.floats)
            }
            F::Pow | F::Y0 | F::Y1 | F::Yn => self.is(Class::Zero, x),
            // newlib's is infinite at the negative integers too.
            F::Tgamma => {
                let (mode, zero) =
                    (self.terms.rounding(Rounding::TowardZero), Float::zero(call.format, false));
                let (whole, zero) = (self.terms.round_to_integral(mode, x), self.terms.float(zero));
                let both = [self.terms.float_equal(whole, x), self.terms.less_equal(x, zero)];
                self.terms.and(&both)
            }
            F::Lgamma => {
                let zero = self.terms.float(Float::zero(call.format, false));
                self.terms.less_equal(x, zero)
            }
            _ => self.terms.boolean(false),
        }
    }
}
