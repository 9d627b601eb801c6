//! The builders of terms, one for each operation. They check sorts, and do no more than fold constants.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, MathMode, MathType, Rounding};

use super::{BitOp, Class, MathCall, Op, Operands, Relation, Term, Terms};
use crate::value::{Sort, Value};

/// Booleans.
impl Terms {
    /// True or false.
    pub fn boolean(&mut self, truth: bool) -> Term {
        self.constant(Value::Bool(truth))
    }

    /// The negation of a Boolean.
    pub fn not(&mut self, a: Term) -> Term {
        self.expect(a, Sort::Bool);
        if self.op(a) == Op::Not { self.args(a)[0] } else { self.apply(Op::Not, Sort::Bool, &[a]) }
    }

    /// Whether all hold.
    pub fn and(&mut self, conjuncts: &[Term]) -> Term {
        let mut open = Operands::new();
        for &conjunct in conjuncts {
            self.expect(conjunct, Sort::Bool);
            match self.constant_bits(conjunct) {
                Some(0) => return conjunct,
                Some(_) => {}
                None => open.push(conjunct),
            }
        }
        if let [only] = open[..] { only } else { self.apply(Op::And, Sort::Bool, &open) }
    }

    /// Whether one holds.
    pub fn or(&mut self, disjuncts: &[Term]) -> Term {
        let negated: Operands = disjuncts.iter().map(|&disjunct| self.not(disjunct)).collect();
        let none = self.and(&negated);
        self.not(none)
    }

    /// `then` if the condition holds, else `otherwise`, for any sort.
    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.expect(condition, Sort::Bool);
        self.expect(otherwise, self.sort(then));
        match self.constant_bits(condition) {
            Some(0) => otherwise,
            None if then != otherwise => {
                self.apply(Op::Ite, self.sort(then), &[condition, then, otherwise])
            }
            _ => then,
        }
    }

    /// SMT-LIB's `=`, for any sort: the zeros differ, and NaN equals itself. See [`Terms::float_equal`].
    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        self.expect(b, self.sort(a));
        if a == b { self.boolean(true) } else { self.apply(Op::Same, Sort::Bool, &[a, b]) }
    }

    /// The negation of [`Terms::equal`]; exclusive or for Booleans.
    pub fn distinct(&mut self, a: Term, b: Term) -> Term {
        let equal = self.equal(a, b);
        self.not(equal)
    }

    fn expect(&self, term: Term, sort: Sort) {
        assert_eq!(self.sort(term), sort, "an operand has the wrong sort");
    }
}

/// Bit-vectors.
impl Terms {
    /// The constant with the low `width` bits of `bits`.
    pub fn bits(&mut self, width: u32, bits: u128) -> Term {
        self.constant(Value::Bits { width, bits })
    }

    /// An operation on two bit-vectors of one width.
    pub fn bit_op(&mut self, op: BitOp, a: Term, b: Term) -> Term {
        let sort = self.bits_sort(&[a, b]);
        self.apply(Op::Bits(op), sort, &[a, b])
    }

    /// Each bit inverted.
    pub fn bit_not(&mut self, a: Term) -> Term {
        let ones = self.bits(self.width(a), u128::MAX);
        self.bit_op(BitOp::Xor, a, ones)
    }

    /// The two's complement negation.
    pub fn bit_neg(&mut self, a: Term) -> Term {
        let zero = self.bits(self.width(a), 0);
        self.bit_op(BitOp::Sub, zero, a)
    }

    /// Signed division, rounded toward zero: `bvsdiv`.
    pub fn signed_div(&mut self, a: Term, b: Term) -> Term {
        let ((a, a_negative), (b, b_negative)) =
            (self.magnitude_and_sign(a), self.magnitude_and_sign(b));
        let (quotient, negative) =
            (self.bit_op(BitOp::UnsignedDiv, a, b), self.distinct(a_negative, b_negative));
        self.bit_neg_if(negative, quotient)
    }

    /// The remainder with the dividend's sign: `bvsrem`, and C's `%`.
    pub fn signed_rem(&mut self, a: Term, b: Term) -> Term {
        let ((a, negative), (b, _)) = (self.magnitude_and_sign(a), self.magnitude_and_sign(b));
        let remainder = self.bit_op(BitOp::UnsignedRem, a, b);
        self.bit_neg_if(negative, remainder)
    }

    /// The remainder with the divisor's sign: `bvsmod`.
    pub fn signed_mod(&mut self, a: Term, b: Term) -> Term {
        let (remainder, zero) = (self.signed_rem(a, b), self.bits(self.width(a), 0));
        let (a_negative, b_negative) =
            (self.bits_less(a, zero, true), self.bits_less(b, zero, true));
        let cases = [self.equal(remainder, zero), self.equal(a_negative, b_negative)];
        let (unchanged, adjusted) = (self.or(&cases), self.bit_op(BitOp::Add, remainder, b));
        self.ite(unchanged, remainder, adjusted)
    }

    /// `a < b` on bit-vectors.
    pub fn bits_less(&mut self, a: Term, b: Term, signed: bool) -> Term {
        self.bits_sort(&[a, b]);
        self.apply(Op::BitsLess { signed }, Sort::Bool, &[a, b])
    }

    /// `a ≤ b` on bit-vectors.
    pub fn bits_less_equal(&mut self, a: Term, b: Term, signed: bool) -> Term {
        let greater = self.bits_less(b, a, signed);
        self.not(greater)
    }

    /// The bits of `high` above those of `low`.
    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let width = self.bits_sort(&[high]).width() + self.bits_sort(&[low]).width();
        self.apply(Op::Concat, Sort::Bits(width), &[high, low])
    }

    /// The bits from `high` down to `low`, both included.
    pub fn extract(&mut self, a: Term, high: u32, low: u32) -> Term {
        let width = self.bits_sort(&[a]).width();
        assert!(low <= high && high < width, "bits {high} to {low} of {width}");
        if high - low + 1 == width {
            a
        } else {
            self.apply(Op::Extract { low }, Sort::Bits(high - low + 1), &[a])
        }
    }

    /// `a` cut or extended to `width` bits.
    pub fn resize(&mut self, a: Term, width: u32, signed: bool) -> Term {
        let old = self.bits_sort(&[a]).width();
        if width <= old {
            self.extract(a, width - 1, 0)
        } else if signed {
            self.apply(Op::SignExtend, Sort::Bits(width), &[a])
        } else {
            let zeros = self.bits(width - old, 0);
            self.concat(zeros, a)
        }
    }

    fn bit_neg_if(&mut self, condition: Term, a: Term) -> Term {
        let negated = self.bit_neg(a);
        self.ite(condition, negated, a)
    }

    fn magnitude_and_sign(&mut self, a: Term) -> (Term, Term) {
        let zero = self.bits(self.width(a), 0);
        let negative = self.bits_less(a, zero, true);
        (self.bit_neg_if(negative, a), negative)
    }

    fn bits_sort(&self, args: &[Term]) -> Sort {
        let sort = Sort::Bits(self.width(args[0]));
        args.iter().for_each(|&arg| self.expect(arg, sort));
        sort
    }
}

/// Floats. A `mode` is a term of sort [`Sort::Rounding`].
impl Terms {
    /// A float constant.
    pub fn float(&mut self, value: Float) -> Term {
        self.constant(Value::Float(value))
    }

    /// A constant rounding mode.
    pub fn rounding(&mut self, mode: Rounding) -> Term {
        self.constant(Value::Rounding(mode))
    }

    /// `-a`.
    pub fn neg(&mut self, a: Term) -> Term {
        self.apply(Op::Neg, self.float_sort(&[a]), &[a])
    }

    /// `|a|`.
    pub fn abs(&mut self, a: Term) -> Term {
        self.apply(Op::Abs, self.float_sort(&[a]), &[a])
    }

    /// A sum, difference, product or quotient.
    pub fn arithmetic(&mut self, op: BinaryOp, mode: Term, a: Term, b: Term) -> Term {
        self.rounded(Op::Arithmetic(op), self.float_sort(&[a, b]), &[mode, a, b])
    }

    /// The square root.
    pub fn sqrt(&mut self, mode: Term, a: Term) -> Term {
        self.rounded(Op::Sqrt, self.float_sort(&[a]), &[mode, a])
    }

    /// `a · b + c`, rounded once.
    pub fn fma(&mut self, mode: Term, a: Term, b: Term, c: Term) -> Term {
        self.rounded(Op::Fma, self.float_sort(&[a, b, c]), &[mode, a, b, c])
    }

    /// IEEE 754's remainder, whose quotient is rounded to nearest.
    pub fn remainder(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Remainder, self.float_sort(&[a, b]), &[a, b])
    }

    /// The integer that `a` rounds to, as a float.
    pub fn round_to_integral(&mut self, mode: Term, a: Term) -> Term {
        self.rounded(Op::RoundToIntegral, self.float_sort(&[a]), &[mode, a])
    }

    /// The lesser operand, ignoring a NaN. For zeros of opposite sign it is `a` if the Boolean `first_on_tie` holds.
    pub fn min(&mut self, a: Term, b: Term, first_on_tie: Term) -> Term {
        let (strictly, weakly) = (self.less(a, b), self.less_equal(a, b));
        let wins = self.ite(first_on_tie, weakly, strictly);
        self.first_or_number(wins, a, b)
    }

    /// The greater operand, as [`Terms::min`] gives the lesser.
    pub fn max(&mut self, a: Term, b: Term, first_on_tie: Term) -> Term {
        let (strictly, weakly) = (self.less(b, a), self.less_equal(b, a));
        let wins = self.ite(first_on_tie, weakly, strictly);
        self.first_or_number(wins, a, b)
    }

    /// `a` rounded into another format.
    pub fn convert(&mut self, mode: Term, a: Term, to: Format) -> Term {
        self.float_sort(&[a]);
        self.rounded(Op::Convert, Sort::Float(to), &[mode, a])
    }

    /// The integer in a bit-vector, rounded.
    pub fn int_to_float(&mut self, mode: Term, a: Term, signed: bool, to: Format) -> Term {
        self.bits_sort(&[a]);
        self.rounded(Op::FromInt { signed }, Sort::Float(to), &[mode, a])
    }

    /// The integer that `a` rounds to, in a bit-vector as wide as `otherwise`, which is the result if it does not fit or `a` is NaN.
    pub fn float_to_int(&mut self, mode: Term, a: Term, signed: bool, otherwise: Term) -> Term {
        self.float_sort(&[a]);
        if let (Some(Value::Rounding(mode)), Some(a)) =
            (self.as_constant(mode), self.constant_float(a))
        {
            let width = self.bits_sort(&[otherwise]).width();
            return a
                .to_int(width, signed, mode)
                .0
                .map_or(otherwise, |bits| self.bits(width, bits));
        }
        self.rounded(Op::ToInt { signed }, self.bits_sort(&[otherwise]), &[mode, a, otherwise])
    }

    /// The float with this interchange encoding.
    pub fn bits_to_float(&mut self, a: Term, format: Format) -> Term {
        self.expect(a, Sort::Bits(format.width()));
        self.apply(Op::FromBits, Sort::Float(format), &[a])
    }

    /// The interchange encoding of `a`. A NaN gives `nan_bits` if those encode a NaN, and the default NaN if not;
    /// so a new variable there allows every sign and payload.
    pub fn float_to_bits(&mut self, a: Term, nan_bits: Term) -> Term {
        let offered = self.bits_to_float(nan_bits, self.format(a));
        let both = [self.is(Class::Nan, a), self.is(Class::Nan, offered)];
        let (use_offer, plain) =
            (self.and(&both), self.apply(Op::ToBits, self.sort(nan_bits), &[a]));
        self.ite(use_offer, nan_bits, plain)
    }

    /// `a < b`; false for NaN.
    pub fn less(&mut self, a: Term, b: Term) -> Term {
        self.compare(Relation::Less, a, b)
    }

    /// `a <= b`; false for NaN.
    pub fn less_equal(&mut self, a: Term, b: Term) -> Term {
        self.compare(Relation::LessEqual, a, b)
    }

    /// C's `a == b`: false for NaN, and true for the two zeros.
    pub fn float_equal(&mut self, a: Term, b: Term) -> Term {
        self.compare(Relation::Equal, a, b)
    }

    /// Whether `a` is in a class.
    pub fn is(&mut self, class: Class, a: Term) -> Term {
        self.float_sort(&[a]);
        self.apply(Op::Is(class), Sort::Bool, &[a])
    }

    /// A call of the math library's function for `format`; an `int` is 32 bits and a `long` 64.
    ///
    /// A model holds with this machine's library. "Unsatisfiable" holds with every library that keeps the bounds of the mode's.
    /// The zero that `fmin`, `fmax` or `remainder` returns, and the result of an invalid `lrint`, are
    /// those of [`MathFunction::evaluate`], and an exact function neither flushes nor has defects:
    /// a caller that allows other results must say so in its own terms.
    pub fn math(
        &mut self,
        function: MathFunction,
        format: Format,
        mode: MathMode,
        operands: &[Term],
    ) -> Term {
        let sort_of = |kind| match kind {
            MathType::Float => Sort::Float(format),
            MathType::LongDouble => Sort::Float(Format::X87),
            MathType::Int => Sort::Bits(32),
            MathType::Long => Sort::Bits(64),
        };
        let signature = function.signature();
        assert_eq!(operands.len(), signature.operands.len(), "operands of {function}");
        operands
            .iter()
            .zip(signature.operands)
            .for_each(|(&operand, &kind)| self.expect(operand, sort_of(kind)));
        self.apply(
            Op::Math(MathCall { function, format, mode }),
            sort_of(signature.result),
            operands,
        )
    }

    pub(crate) fn compare(&mut self, relation: Relation, a: Term, b: Term) -> Term {
        self.float_sort(&[a, b]);
        self.apply(Op::Compare(relation), Sort::Bool, &[a, b])
    }

    fn first_or_number(&mut self, first_wins: Term, a: Term, b: Term) -> Term {
        let only_first = self.is(Class::Nan, b);
        let ordered = self.ite(first_wins, a, b);
        self.ite(only_first, a, ordered)
    }

    fn rounded(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        self.expect(args[0], Sort::Rounding);
        self.apply(op, sort, args)
    }

    fn float_sort(&self, args: &[Term]) -> Sort {
        let sort = Sort::Float(self.format(args[0]));
        args.iter().for_each(|&arg| self.expect(arg, sort));
        sort
    }
}
