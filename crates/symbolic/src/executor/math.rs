//! Calls of the math library.
//!
//! The solver knows what a call can return. What it raises follows from that and from its operands,
//! by the rules that `docs/assumptions.md` asks of a library.

use floatproof_float::{Flags, Float, Format, MathFunction as F, MathType, Rounding};
use floatproof_program::{Kind, Type, ValueId};
use floatproof_range::math;
use floatproof_solver::{Class, Sort, Term};
use smallvec::SmallVec;

use super::float::Rounded;
use super::{Event, Executor, Step};
use crate::raises::Raises;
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
}

impl Executor<'_> {
    pub(super) fn math(
        &mut self,
        function: F,
        ids: &[ValueId],
        ty: Type,
        raises: &mut Raises,
    ) -> Step<Value> {
        let (mut operands, mut floats) = (Vec::new(), SmallVec::<[FloatTerm; 3]>::new());
        for &id in ids {
            operands.push(match self.get(id) {
                Value::Float(float) => {
                    floats.push(if function.can_raise() { self.operand(float) } else { float });
                    floats[floats.len() - 1].term
                }
                _ => self.int(id)?,
            });
        }
        let format = self.format_of(floats.first().ok_or(Event::Unmodelled)?.term);
        let direction = math::integral_direction(function, self.rules.rounding);
        let float = match (function, &floats[..], direction, ty) {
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
            _ => return self.library_call(function, format, operands, &floats, ty, raises),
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
        let (signature, rounding) = (function.signature(), self.rules.rounding);
        if operands.len() != signature.operands.len() {
            return Err(Event::Unmodelled);
        }
        let mut sets = SmallVec::<[math::Value; 3]>::new();
        for (operand, kind) in operands.iter_mut().zip(signature.operands) {
            *operand = match (kind, self.terms.sort(*operand)) {
                (MathType::Float, Sort::Float(own)) if own == format => *operand,
                (MathType::LongDouble, Sort::Float(own)) if Format::X87.includes(own) => {
                    let mode = self.terms.rounding(rounding);
                    self.terms.convert(mode, *operand, Format::X87)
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
            _ => self.terms.math(function, format, rounding, &operands),
        };
        self.steps += 100;
        let flags = math::forward(function, format, rounding, &sets).flags;
        let call = Call { function, format, floats, result, flags };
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
        let computed = self.terms.math(function, format, self.rules.rounding, &[order, x]);
        if self.truth(is_low) == Some(true) {
            return computed;
        }
        let any = self.unspecified(Sort::Float(format));
        self.terms.ite(is_low, computed, any)
    }

    /// Adds the exceptions of a call that returns a float, and returns that.
    fn deliver(&mut self, call: &Call, raises: &mut Raises) -> FloatTerm {
        let &Call { function, format, floats, result, flags } = call;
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
            true if is_erratic(function, format, flag) => always,
            true => tied,
            false => never,
        };

        let invalid = self.creates_nan(floats, result);
        let necessary = if is_erratic(function, format, Flags::INVALID) { always } else { invalid };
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
        let mut result = self.add_tiny(result, necessary, likely, never, raises);
        if function == F::Remainder && self.float_range(result).has_zero() {
            let flips = [self.is(Class::Zero, result), self.unspecified(Sort::Bool)];
            let (flips, flipped) = (self.terms.and(&flips), self.terms.neg(result));
            result = self.terms.ite(flips, flipped, result);
        }
        self.nan_if_signalled(floats, result).into()
    }

    /// Among finite operands with an infinite result, whether the true result is infinite too.
    fn is_pole(&mut self, call: &Call) -> Term {
        let x = call.floats[0].term;
        match call.function {
            F::Log | F::Log2 | F::Log10 | F::Log1p | F::Logb | F::Atanh => {
                self.none_is(&[Class::Infinite], call.floats)
            }
            F::Pow | F::Tgamma | F::Y0 | F::Y1 | F::Yn => self.is(Class::Zero, x),
            F::Lgamma => {
                let zero = self.terms.float(Float::zero(call.format, false));
                self.terms.less_equal(x, zero)
            }
            _ => self.terms.boolean(false),
        }
    }
}

/// Whether a library may raise a flag whatever the function returns.
fn is_erratic(function: F, format: Format, flag: Flags) -> bool {
    let unknown = !function.is_exact() && !F::Exp.is_on_host(format);
    let recurs = matches!(function, F::Jn | F::Yn) || function == F::Pow && format == Format::X87;
    unknown || recurs && flag.intersects(Flags::OVERFLOW | Flags::UNDERFLOW)
}
