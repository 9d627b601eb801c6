//! A view of terms for clients that slice, generalise or approximate their own queries.

use floatproof_float::BinaryOp;
use smallvec::SmallVec;

use super::{Op, Term, Terms};
use crate::value::Value;

/// What a term is, as far as that has a counterpart over the real numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A sum, difference, product or quotient of floats.
    Arithmetic(BinaryOp, Term, Term),
    /// `a · b + c`.
    Fma(Term, Term, Term),
    /// A negated float.
    Negated(Term),
    /// The magnitude of a float.
    Magnitude(Term),
    /// A float rounded into another format.
    Converted(Term),
    /// The second term if the first is true, else the third.
    Choice(Term, Term, Term),
    /// A comparison of two floats.
    Comparison(Term, Term),
    /// A test of the class of a float.
    Classification(Term),
    /// Anything else.
    Other,
}

impl Terms {
    /// The operands of a term.
    pub fn operands(&self, term: Term) -> &[Term] {
        self.args(term)
    }

    /// The operation of `term` on other operands of the same sorts.
    pub fn with_operands(&mut self, term: Term, operands: &[Term]) -> Term {
        let sorts = |terms: &[Term]| terms.iter().map(|&term| self.sort(term)).collect();
        let (old, new): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            (sorts(self.args(term)), sorts(operands));
        assert_eq!(old, new, "an operand has the wrong sort");
        self.apply(self.op(term), self.sort(term), operands)
    }

    /// The value of a term, given those of its operands. `None` for a variable, and for a math
    /// function that this machine lacks.
    pub fn value_from(&self, term: Term, value_of: impl Fn(Term) -> Value) -> Option<Value> {
        let bits = self.compute_from(term, |operand| value_of(operand).bits())?;
        Some(Value::from_bits(self.sort(term), bits))
    }

    /// What a term is.
    pub fn shape(&self, term: Term) -> Shape {
        match (self.op(term), self.args(term)) {
            (Op::Arithmetic(op), &[_, a, b]) => Shape::Arithmetic(op, a, b),
            (Op::Fma, &[_, a, b, c]) => Shape::Fma(a, b, c),
            (Op::Neg, &[a]) => Shape::Negated(a),
            (Op::Abs, &[a]) => Shape::Magnitude(a),
            (Op::Convert, &[_, a]) => Shape::Converted(a),
            (Op::Ite, &[condition, a, b]) => Shape::Choice(condition, a, b),
            (Op::Compare(_), &[a, b]) => Shape::Comparison(a, b),
            (Op::Is(_), &[a]) => Shape::Classification(a),
            _ => Shape::Other,
        }
    }
}
