//! Local rewriting. Each rule gives a term with exactly the same value for all values of the variables,
//! NaN and signed zeros included.

mod bits;
mod float;
mod logic;

use floatproof_float::BinaryOp;

use crate::term::{BitOp, Op, Operands, Relation, Term, Terms};
use crate::value::Sort;

/// How deeply rules may call each other, which keeps long chains off the stack.
const DEPTH: u32 = 24;

/// Builds terms in their simplest known form, from operands that are already in it.
pub(super) struct Rewriter {
    pub terms: Terms,
    /// How much deeper rules may call each other.
    depth: u32,
}

impl Rewriter {
    /// A rewriter that only copies, unless it is `enabled`.
    pub fn new(enabled: bool) -> Rewriter {
        Rewriter { terms: Terms::new(), depth: if enabled { DEPTH } else { 0 } }
    }

    pub fn make(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let mut args = Operands::from(args);
        self.order_operands(op, &mut args);
        let constant = args.iter().all(|&arg| self.terms.constant_bits(arg).is_some());
        if !constant && self.depth > 0 {
            self.depth -= 1;
            let rewritten =
                self.lift_choices(op, sort, &args).or_else(|| self.rule(op, sort, &args));
            self.depth += 1;
            if let Some(term) = rewritten {
                return term;
            }
        }
        self.terms.apply(op, sort, &args)
    }

    /// Sorts the operands of a commutative operation, constants last.
    fn order_operands(&self, op: Op, args: &mut [Term]) {
        let commuting = match op {
            Op::Same | Op::Compare(Relation::Equal) => args,
            Op::Bits(BitOp::Add | BitOp::Mul | BitOp::And | BitOp::Or | BitOp::Xor) => args,
            Op::Arithmetic(BinaryOp::Add | BinaryOp::Mul) | Op::Fma => &mut args[1..3],
            _ => return,
        };
        commuting.sort_unstable_by_key(|&arg| (self.terms.constant_bits(arg).is_some(), arg));
    }

    fn rule(&mut self, op: Op, sort: Sort, args: &[Term]) -> Option<Term> {
        match (op, args) {
            (Op::Not, &[a]) => Some(self.terms.not(a)),
            (Op::And, _) => Some(self.conjunction(args)),
            (Op::Ite, &[condition, then, otherwise]) => {
                Some(self.choice(condition, then, otherwise))
            }
            (Op::Same, &[a, b]) => self.same(a, b),
            (Op::Bits(op), &[a, b]) => self.bit_op(op, a, b),
            (Op::BitsLess { .. }, &[a, b]) if a == b => Some(self.terms.boolean(false)),
            (Op::Concat, &[high, low]) => self.rejoin(sort, high, low),
            (Op::Extract { low }, &[a]) => self.extract(sort, low, a),
            (Op::Neg, &[a]) => self.under(Op::Neg, a),
            (Op::Abs, &[a]) => self.unsigned(a).map(|inner| self.make(op, sort, &[inner])),
            (Op::Arithmetic(op), &[mode, a, b]) => self.arithmetic(op, mode, a, b),
            (Op::Convert, &[mode, a]) => self.convert(mode, a, sort.format()?),
            (Op::RoundToIntegral, &[_, a]) => self.under(op, a).map(|_| a),
            (Op::FromBits, &[a]) => {
                self.under(Op::ToBits, a).filter(|&x| self.terms.sort(x) == sort)
            }
            (Op::Compare(relation), &[a, b]) => self.compare(relation, a, b),
            (Op::Is(class), &[a]) => self.classify(class, a),
            _ => None,
        }
    }

    /// The last operand of `term`, if `op` is its operation.
    fn under(&self, op: Op, term: Term) -> Option<Term> {
        if self.terms.op(term) == op { self.terms.args(term).last().copied() } else { None }
    }

    fn test(&mut self, op: Op, args: &[Term]) -> Term {
        self.make(op, Sort::Bool, args)
    }
}
