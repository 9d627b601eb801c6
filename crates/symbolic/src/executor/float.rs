//! The operations that IEEE 754 rounds correctly, with their exceptions.

use floatproof_float::{BinaryOp, Float, Format, Rounding};
use floatproof_program::{FloatRelations, Kind, Kinds, ValueId};
use floatproof_solver::{Class, Sort, Term, Terms};
use smallvec::{SmallVec, smallvec};

use super::{Executor, Step};
use crate::raises::{Condition, Raises};
use crate::value::FloatTerm;

/// An operation whose exact result is rounded once.
#[derive(Clone, Copy)]
pub(super) enum Rounded {
    Binary(BinaryOp, FloatTerm, FloatTerm),
    Fma(FloatTerm, FloatTerm, FloatTerm),
    Sqrt(FloatTerm),
    Convert(FloatTerm),
    /// A bit-vector, and whether it is signed.
    FromInt(Term, bool),
}

impl Rounded {
    fn operands(self) -> SmallVec<[FloatTerm; 3]> {
        match self {
            Self::Binary(_, a, b) => smallvec![a, b],
            Self::Fma(a, b, c) => smallvec![a, b, c],
            Self::Sqrt(a) | Self::Convert(a) => smallvec![a],
            Self::FromInt(..) => smallvec![],
        }
    }

    /// The result in a format; but for a conversion, that must include the operands'.
    fn term(self, terms: &mut Terms, format: Format, rounding: Rounding) -> Term {
        let mode = terms.rounding(rounding);
        let fitted = |float: FloatTerm| match terms.sort(float.term) == Sort::Float(format) {
            true => float.term,
            false => terms.convert(mode, float.term, format),
        };
        let operands: SmallVec<[Term; 3]> = self.operands().into_iter().map(fitted).collect();
        match self {
            Self::Binary(op, ..) => terms.arithmetic(op, mode, operands[0], operands[1]),
            Self::Fma(..) => terms.fma(mode, operands[0], operands[1], operands[2]),
            Self::Sqrt(_) => terms.sqrt(mode, operands[0]),
            Self::Convert(_) => operands[0],
            Self::FromInt(n, signed) => terms.int_to_float(mode, n, signed, format),
        }
    }
}

/// A format that rounds as this one would if its exponents had no bounds, near those bounds.
fn unbounded(format: Format) -> Option<Format> {
    Format::new(format.exponent_bits() + 1, format.precision())
}

impl Executor<'_> {
    /// Whether a float is in a class.
    pub(super) fn is(&mut self, class: Class, x: Term) -> Term {
        let test = self.terms.is(class, x);
        self.simplified(test)
    }

    /// Whether none of these floats is in any of these classes.
    pub(super) fn none_is(&mut self, classes: &[Class], floats: &[FloatTerm]) -> Term {
        let mut tests = SmallVec::<[Term; 6]>::new();
        for float in floats {
            tests.extend(classes.iter().map(|&class| self.is(class, float.term)));
        }
        let any = self.terms.or(&tests);
        self.terms.not(any)
    }

    /// Whether `|x| < bound`; false for NaN.
    pub(super) fn is_below(&mut self, x: Term, bound: Float) -> Term {
        let bound = bound.convert(self.format_of(x), Rounding::NearestEven).0;
        let (magnitude, bound) = (self.terms.abs(x), self.terms.float(bound));
        let below = self.terms.less(magnitude, bound);
        self.simplified(below)
    }

    /// Whether `|x| > bound`; false for NaN.
    pub(super) fn is_above(&mut self, x: Term, bound: Float) -> Term {
        let bound = bound.convert(self.format_of(x), Rounding::NearestEven).0;
        let (magnitude, bound) = (self.terms.abs(x), self.terms.float(bound));
        let above = self.terms.less(bound, magnitude);
        self.simplified(above)
    }

    /// An operand as arithmetic reads it.
    pub(super) fn operand(&mut self, float: FloatTerm) -> FloatTerm {
        if !self.rules.flush_to_zero {
            return float;
        }
        let subnormal = self.is(Class::Subnormal, float.term);
        let zero = self.signed_zero(float.term);
        self.select_float(subnormal, zero.into(), float)
    }

    pub(super) fn signed_zero(&mut self, x: Term) -> Term {
        let format = self.format_of(x);
        let [minus, plus] = [true, false].map(|sign| self.terms.float(Float::zero(format, sign)));
        let negative = self.is(Class::Negative, x);
        self.terms.ite(negative, minus, plus)
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        a: ValueId,
        b: ValueId,
        raises: &mut Raises,
    ) -> Step<FloatTerm> {
        let [a, b] = [self.float(a)?, self.float(b)?].map(|float| self.operand(float));
        Ok(self.round(Rounded::Binary(op, a, b), self.format_of(a.term), raises))
    }

    pub(super) fn round(
        &mut self,
        operation: Rounded,
        format: Format,
        raises: &mut Raises,
    ) -> FloatTerm {
        let result = operation.term(&mut self.terms, format, self.rules.rounding);
        if raises.kinds.is_empty() && !self.rules.flush_to_zero {
            return result.into();
        }
        let (range, operands) = (self.float_range(result), operation.operands());
        if range.has_nan() {
            let invalid = self.creates_nan(&operands, result);
            raises.add(Kind::Invalid, invalid);
        }
        let greatest = range.nonzero_magnitudes().map(|(_, greatest)| greatest);
        if range.has_infinity() || !self.is_nearest() && greatest == Some(Float::max_finite(format))
        {
            self.add_infinite(operation, result, raises);
        }
        if (raises.kinds & Kinds::TINY).is_empty() && !self.rules.flush_to_zero {
            return result.into();
        }
        let Condition { relaxed, necessary, sufficient } = self.underflows(operation, result);
        let delivered = self.add_tiny(result, necessary, sufficient, sufficient, raises);
        if !self.rules.flush_to_zero {
            raises.add_relaxed(Kind::Underflow, relaxed);
        }
        delivered.into()
    }

    pub(super) fn is_nearest(&self) -> bool {
        matches!(self.rules.rounding, Rounding::NearestEven | Rounding::NearestAway)
    }

    /// Whether the result is NaN although no operand is, or an operand signals.
    pub(super) fn creates_nan(&mut self, operands: &[FloatTerm], result: Term) -> Term {
        let both = [self.is(Class::Nan, result), self.none_is(&[Class::Nan], operands)];
        let mut causes: SmallVec<[Term; 4]> = smallvec![self.terms.and(&both)];
        causes.extend(operands.iter().map(|&operand| self.signals(operand)));
        self.terms.or(&causes)
    }

    fn add_infinite(&mut self, operation: Rounded, result: Term, raises: &mut Raises) {
        let format = self.format_of(result);
        let finite = self.none_is(&[Class::Nan, Class::Infinite], &operation.operands());
        let pole = match operation {
            Rounded::Binary(BinaryOp::Div, _, divisor) => self.is(Class::Zero, divisor.term),
            _ => self.terms.boolean(false),
        };
        let (no_pole, infinite) = (self.terms.not(pole), self.is(Class::Infinite, result));
        raises.infinite = Some(self.terms.and(&[infinite, finite]));
        raises.add(Kind::DivideByZero, self.terms.and(&[infinite, finite, pole]));
        // With finite operands both kinds need a zero divisor, so one query can serve both.
        if finite == self.terms.boolean(true)
            && matches!(operation, Rounded::Binary(BinaryOp::Div, ..))
        {
            raises.add_relaxed(Kind::Invalid, pole);
            raises.add_relaxed(Kind::DivideByZero, pole);
        }
        let greatest = Float::max_finite(format);
        let (necessary, sufficient) = match unbounded(format) {
            _ if self.is_nearest() => (infinite, infinite),
            Some(wide) => {
                let unlimited = operation.term(&mut self.terms, wide, self.rules.rounding);
                let beyond = self.is_above(unlimited, greatest);
                (beyond, beyond)
            }
            None => (self.is_above(result, greatest.pred()), infinite),
        };
        let [necessary, sufficient] =
            [necessary, sufficient].map(|large| self.terms.and(&[large, finite, no_pole]));
        raises.add_between(Kind::Overflow, necessary, sufficient);
    }

    /// Whether the result is inexact, and tiny after rounding.
    fn underflows(&mut self, operation: Rounded, result: Term) -> Condition {
        let (format, never) = (self.format_of(result), self.terms.boolean(false));
        let least_normal = Float::min_normal(format);
        let small = self.is_below(result, least_normal.succ());
        let factors = match operation {
            _ if small == never => return Condition::exactly(never),
            // A tiny sum is exact, and a root or an integer is not tiny.
            Rounded::Binary(BinaryOp::Add | BinaryOp::Sub, ..)
            | Rounded::Sqrt(_)
            | Rounded::FromInt(..) => return Condition::exactly(never),
            Rounded::Binary(_, a, b) | Rounded::Fma(a, b, _) => [a, b],
            Rounded::Convert(a) => [a, a],
        };
        let [down, up] = [Rounding::TowardNegative, Rounding::TowardPositive]
            .map(|rounding| operation.term(&mut self.terms, format, rounding));
        let ordinary = self.none_is(&[Class::Zero, Class::Infinite], &factors);
        let relaxed = self.terms.and(&[small, ordinary]);
        let mut all = vec![relaxed, self.terms.less(down, up)];
        // A whole multiple of a float is a multiple of the least one, and so exact if it is tiny.
        for factor in
            factors.iter().filter(|_| matches!(operation, Rounded::Binary(BinaryOp::Mul, ..)))
        {
            let mode = self.terms.rounding(Rounding::TowardZero);
            let whole = self.terms.round_to_integral(mode, factor.term);
            all.push(self.terms.distinct(whole, factor.term));
        }
        let inexact = self.terms.and(&all);
        let tiny = match unbounded(format) {
            Some(wide) => operation.term(&mut self.terms, wide, self.rules.rounding),
            None => result,
        };
        let both = [inexact, self.is_below(tiny, least_normal)];
        let sufficient = self.terms.and(&both);
        Condition {
            relaxed,
            necessary: if tiny == result { inexact } else { sufficient },
            sufficient,
        }
    }

    /// Adds underflow and subnormal, and returns the result as it is delivered. The operation
    /// underflows only if `necessary` holds, surely if `certain` does, and likely if `likely` does.
    pub(super) fn add_tiny(
        &mut self,
        result: Term,
        necessary: Term,
        likely: Term,
        certain: Term,
        raises: &mut Raises,
    ) -> Term {
        let subnormal = self.is(Class::Subnormal, result);
        if !self.rules.flush_to_zero {
            raises.add_between(Kind::Underflow, necessary, likely);
            raises.add(Kind::Subnormal, subnormal);
            return result;
        }
        let mut causes = [subnormal, certain, certain];
        if necessary != certain {
            let both = [necessary, self.unspecified(Sort::Bool)];
            causes[2] = self.terms.and(&both);
        }
        let (flushed, zero) = (self.terms.or(&causes), self.signed_zero(result));
        raises.add(Kind::Underflow, flushed);
        self.terms.ite(flushed, zero, result)
    }

    pub(super) fn compare_floats(
        &mut self,
        relations: FloatRelations,
        a: ValueId,
        b: ValueId,
    ) -> Step<Term> {
        let [a, b] = [self.float(a)?, self.float(b)?].map(|float| self.operand(float).term);
        let ordered = if relations.unordered { relations.negated() } else { relations };
        let terms = &mut self.terms;
        let holds = match (ordered.less, ordered.equal, ordered.greater) {
            (false, false, false) => terms.boolean(false),
            (true, false, false) => terms.less(a, b),
            (true, true, false) => terms.less_equal(a, b),
            (false, true, false) => terms.float_equal(a, b),
            (false, true, true) => terms.less_equal(b, a),
            (false, false, true) => terms.less(b, a),
            (true, equal, true) => {
                let same = if equal { terms.boolean(false) } else { terms.float_equal(a, b) };
                let excluded = [terms.is(Class::Nan, a), terms.is(Class::Nan, b), same];
                let excluded = terms.or(&excluded);
                terms.not(excluded)
            }
        };
        Ok(self.literal(holds, !relations.unordered))
    }
}
