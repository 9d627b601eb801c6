//! Rules for floats.

use floatproof_float::{BinaryOp, Float, Format, Rounding};

use super::Rewriter;
use crate::term::{Class, Op, Operands, Relation, Term};
use crate::value::Sort;

impl Rewriter {
    /// The operand of a negation or an absolute value.
    pub(super) fn unsigned(&self, term: Term) -> Option<Term> {
        self.under(Op::Neg, term).or(self.under(Op::Abs, term))
    }

    /// The operand of a conversion that changes no value.
    fn narrow(&self, term: Term) -> Option<Term> {
        self.under(Op::Convert, term)
            .filter(|&inner| self.terms.format(term).includes(self.terms.format(inner)))
    }

    fn is_number(&mut self, a: Term) -> Term {
        let nan = self.test(Op::Is(Class::Nan), &[a]);
        self.terms.not(nan)
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        mode: Term,
        a: Term,
        b: Term,
    ) -> Option<Term> {
        let sort = self.terms.sort(a);
        // A sign moves out of a product only if rounding treats both signs alike.
        let symmetric = self.terms.rounds_symmetrically(mode);
        match (op, self.under(Op::Neg, a), self.under(Op::Neg, b)) {
            (BinaryOp::Add, ..) if a == b => {
                let one = Float::one(sort.format()?);
                let two = self.terms.float(one.add(one, Rounding::NearestEven).0);
                Some(self.rounded(BinaryOp::Mul, mode, a, two))
            }
            (BinaryOp::Add, _, Some(y)) => Some(self.rounded(BinaryOp::Sub, mode, a, y)),
            (BinaryOp::Add, Some(x), _) => Some(self.rounded(BinaryOp::Sub, mode, b, x)),
            (BinaryOp::Sub, _, Some(y)) => Some(self.rounded(BinaryOp::Add, mode, a, y)),
            (BinaryOp::Mul | BinaryOp::Div, Some(x), Some(y)) => Some(self.rounded(op, mode, x, y)),
            (BinaryOp::Mul | BinaryOp::Div, x, y) if symmetric && x.or(y).is_some() => {
                let opposite = self.rounded(op, mode, x.unwrap_or(a), y.unwrap_or(b));
                Some(self.make(Op::Neg, sort, &[opposite]))
            }
            _ => self.with_constant(op, mode, a, self.terms.constant_float(b)?),
        }
    }

    /// Rules for a constant second operand.
    fn with_constant(
        &mut self,
        op: BinaryOp,
        mode: Term,
        a: Term,
        constant: Float,
    ) -> Option<Term> {
        let one = Float::one(constant.format());
        // Opposite zeros add up to −0 when rounding down, and to +0 otherwise; the other zero is neutral.
        let neutral_sign =
            self.terms.constant_mode(mode).map(|mode| mode != Rounding::TowardNegative);
        match op {
            BinaryOp::Add if constant.is_zero() && Some(constant.is_negative()) == neutral_sign => {
                Some(a)
            }
            BinaryOp::Sub => {
                let negated = self.terms.float(-constant);
                Some(self.rounded(BinaryOp::Add, mode, a, negated))
            }
            BinaryOp::Mul if constant == one => Some(a),
            BinaryOp::Mul if constant == -one => Some(self.make(Op::Neg, self.terms.sort(a), &[a])),
            // With an exact reciprocal, the product and the quotient round the same real number.
            BinaryOp::Div if constant.is_finite() && !constant.is_zero() => {
                let (reciprocal, flags) = one.div(constant, Rounding::NearestEven);
                let reciprocal = flags.is_empty().then(|| self.terms.float(reciprocal))?;
                Some(self.rounded(BinaryOp::Mul, mode, a, reciprocal))
            }
            _ => None,
        }
    }

    fn rounded(&mut self, op: BinaryOp, mode: Term, a: Term, b: Term) -> Term {
        self.make(Op::Arithmetic(op), self.terms.sort(a), &[mode, a, b])
    }

    pub(super) fn convert(&mut self, mode: Term, a: Term, to: Format) -> Option<Term> {
        let from = self.terms.format(a);
        if from == to {
            return Some(a);
        } else if let Some(narrowed) = self.round_once(mode, a, to) {
            return Some(narrowed);
        }
        // A widening is exact: its mode is idle, and a further conversion can skip it.
        let exact_mode =
            if to.includes(from) { self.terms.rounding(Rounding::NearestEven) } else { mode };
        let inner = self.narrow(a).unwrap_or(a);
        ((exact_mode, inner) != (mode, a))
            .then(|| self.make(Op::Convert, Sort::Float(to), &[exact_mode, inner]))
    }

    /// An operation on floats of `to` that is done in a wider format and then rounded back in the
    /// same mode, as C does with `float` operands and `double` constants, is the operation in `to`.
    ///
    /// With twice the precision and two bits more, the first rounding never moves an inexact result
    /// onto a tie of the second (Figueroa, 1995), provided that it cannot overflow or underflow.
    fn round_once(&mut self, mode: Term, wide: Term, to: Format) -> Option<Term> {
        let (op, from) = (self.terms.op(wide), self.terms.format(wide));
        // Every product and quotient of two floats of `to` lies within so many binades of 1.
        let binades = 2 * to.subnormal_exponent().abs() + 2;
        let is_roomy =
            from.precision() >= 2 * to.precision() + 2 && from.min_exponent() <= -binades;
        let mut args = Operands::from(self.terms.args(wide));
        (is_roomy && matches!(op, Op::Arithmetic(_) | Op::Sqrt) && args[0] == mode).then_some(())?;
        for arg in &mut args[1..] {
            *arg = match self
                .terms
                .constant_float(*arg)
                .map(|it| it.convert(to, Rounding::NearestEven))
            {
                Some((constant, flags)) => flags.is_empty().then(|| self.terms.float(constant))?,
                None => self.narrow(*arg).filter(|&inner| self.terms.format(inner) == to)?,
            };
        }
        Some(self.make(op, Sort::Float(to), &args))
    }

    pub(super) fn compare(&mut self, relation: Relation, a: Term, b: Term) -> Option<Term> {
        let constants = [a, b].map(|side| self.terms.constant_float(side));
        if constants.iter().flatten().any(|constant| constant.is_nan())
            || a == b && relation == Relation::Less
        {
            return Some(self.terms.boolean(false));
        }
        if a == b {
            return Some(self.is_number(a));
        }
        if let (Relation::Equal, Some(constant)) = (relation, constants[1]) {
            return Some(if constant.is_zero() {
                self.test(Op::Is(Class::Zero), &[a])
            } else {
                self.test(Op::Same, &[a, b])
            });
        }
        // Among the floats of a narrower format, x ≤ c means x ≤ c rounded down, and x < c means x < c rounded up.
        let (for_right, for_left) = match relation {
            Relation::Less => (Rounding::TowardPositive, Rounding::TowardNegative),
            _ => (Rounding::TowardNegative, Rounding::TowardPositive),
        };
        let sides = match (self.narrow(a), self.narrow(b), constants) {
            (Some(x), Some(y), _) if self.terms.sort(x) == self.terms.sort(y) => [x, y],
            (Some(x), _, [_, Some(c)]) => {
                [x, self.terms.float(c.convert(self.terms.format(x), for_right).0)]
            }
            (_, Some(y), [Some(c), _]) => {
                [self.terms.float(c.convert(self.terms.format(y), for_left).0), y]
            }
            _ => [self.under(Op::Neg, b)?, self.under(Op::Neg, a)?],
        };
        Some(self.test(Op::Compare(relation), &sides))
    }

    pub(super) fn classify(&mut self, class: Class, a: Term) -> Option<Term> {
        let inner = match class {
            Class::Nan | Class::Infinite | Class::Zero => self.unsigned(a).or(self.narrow(a)),
            Class::Normal | Class::Subnormal => self.unsigned(a),
            Class::Negative | Class::Positive => self.narrow(a),
        }?;
        Some(self.test(Op::Is(class), &[inner]))
    }
}
