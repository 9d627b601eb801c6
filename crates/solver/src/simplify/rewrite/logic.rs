//! Rules for Booleans, choices and equality.

use smallvec::SmallVec;

use super::Rewriter;
use crate::term::{BitOp, Class, Op, Operands, Term};
use crate::value::{Sort, Value};

impl Rewriter {
    /// Operands that are constants, or choices between two constants, give a choice again if only two results are possible.
    /// This turns the one-bit vectors with which program analysers write conditions back into Booleans.
    pub(super) fn lift_choices(&mut self, op: Op, sort: Sort, args: &[Term]) -> Option<Term> {
        let mut conditions: SmallVec<[Term; 2]> = SmallVec::new();
        for &arg in args {
            match (self.terms.op(arg), self.terms.args(arg)) {
                (Op::Constant(_), _) => {}
                (Op::Ite, &[condition, a, b])
                    if self.terms.constant_bits(a).and(self.terms.constant_bits(b)).is_some() =>
                {
                    conditions.push(condition)
                }
                _ => return None,
            }
        }
        let (&first, &last) = conditions
            .first()
            .zip(conditions.last())
            .filter(|_| conditions.len() <= 2 && op.is_determined())?;
        let result = |first_holds: bool, last_holds: bool| {
            let value = |&arg: &Term| match *self.terms.args(arg) {
                [condition, a, b] => {
                    let holds = if condition == first { first_holds } else { last_holds };
                    self.terms.constant_bits(if holds { a } else { b })
                }
                _ => self.terms.constant_bits(arg),
            };
            let values: SmallVec<[u128; 4]> = args.iter().map(value).collect::<Option<_>>()?;
            Some(Value::from_bits(sort, self.terms.compute(op, sort, args, &values)?))
        };
        let table = [
            result(true, true)?,
            result(true, false)?,
            result(false, true)?,
            result(false, false)?,
        ];
        let other = table.into_iter().find(|&value| value != table[0]).unwrap_or(table[0]);
        if table.iter().any(|&value| value != table[0] && value != other) {
            return None;
        }
        let is_first = table.map(|value| self.terms.boolean(value == table[0]));
        let (then, otherwise) = (
            self.choice(last, is_first[0], is_first[1]),
            self.choice(last, is_first[2], is_first[3]),
        );
        let condition = self.choice(first, then, otherwise);
        let (a, b) = (self.terms.constant(table[0]), self.terms.constant(other));
        Some(self.choice(condition, a, b))
    }

    pub(super) fn conjunction(&mut self, conjuncts: &[Term]) -> Term {
        let mut conjuncts = Operands::from(conjuncts);
        conjuncts.sort_unstable();
        conjuncts.dedup();
        let contradicted = |&conjunct: &Term| {
            self.under(Op::Not, conjunct)
                .is_some_and(|inner| conjuncts.binary_search(&inner).is_ok())
        };
        if conjuncts.iter().any(contradicted) {
            self.terms.boolean(false)
        } else {
            self.terms.and(&conjuncts)
        }
    }

    pub(super) fn choice(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if let Some(inner) = self.under(Op::Not, condition) {
            return self.choice(inner, otherwise, then);
        }
        let branch = |term: Term, index: usize| match (self.terms.op(term), self.terms.args(term)) {
            (Op::Ite, args) if args[0] == condition => args[index],
            _ => term,
        };
        let (then, otherwise) = (branch(then, 1), branch(otherwise, 2));
        // A Boolean choice with a constant branch is a conjunction or a disjunction.
        if self.terms.sort(then) == Sort::Bool && then != otherwise {
            let negated = self.terms.not(condition);
            for (fixed, open, reaches_open) in
                [(then, otherwise, negated), (otherwise, then, condition)]
            {
                match self.terms.constant_bits(fixed) {
                    Some(0) => return self.conjunction(&[reaches_open, open]),
                    Some(_) => {
                        let fails = self.terms.not(open);
                        let fails = self.conjunction(&[reaches_open, fails]);
                        return self.terms.not(fails);
                    }
                    None => {}
                }
            }
        }
        self.terms.ite(condition, then, otherwise)
    }

    pub(super) fn same(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(self.terms.boolean(true));
        }
        // Only NaN is the same as its negation.
        if self.under(Op::Neg, b) == Some(a) {
            return Some(self.test(Op::Is(Class::Nan), &[a]));
        }
        match (self.terms.as_constant(b)?, self.terms.op(a)) {
            (Value::Bool(true), _) => Some(a),
            (Value::Bool(false), _) => Some(self.terms.not(a)),
            (Value::Float(value), _) if value.is_nan() => Some(self.test(Op::Is(Class::Nan), &[a])),
            (Value::Bits { width, bits }, Op::Bits(op @ (BitOp::Add | BitOp::Xor))) => {
                let (inner, offset) =
                    (self.terms.args(a)[0], self.terms.constant_bits(self.terms.args(a)[1])?);
                let undo = if op == BitOp::Add { BitOp::Sub } else { op };
                let target = self.terms.bits(width, undo.apply(bits, offset, width));
                Some(self.test(Op::Same, &[inner, target]))
            }
            _ => None,
        }
    }
}
