//! Local rewriting. Each rule gives a term with exactly the same value for all values of the variables,
//! NaN and signed zeros included.

use floatproof_float::{BinaryOp, Float, Format, Rounding};
use smallvec::SmallVec;

use crate::term::{BitOp, Class, Op, Operands, Relation, Term, Terms};
use crate::value::{Sort, Value, mask, rounding_of};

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

    fn unsigned(&self, term: Term) -> Option<Term> {
        self.under(Op::Neg, term).or(self.under(Op::Abs, term))
    }

    /// The operand of a conversion that changes no value.
    fn narrow(&self, term: Term) -> Option<Term> {
        self.under(Op::Convert, term)
            .filter(|&inner| self.terms.format(term).includes(self.terms.format(inner)))
    }

    fn test(&mut self, op: Op, args: &[Term]) -> Term {
        self.make(op, Sort::Bool, args)
    }

    fn is_number(&mut self, a: Term) -> Term {
        let nan = self.test(Op::Is(Class::Nan), &[a]);
        self.terms.not(nan)
    }

    /// Operands that are constants, or choices between two constants, give a choice again if only two results are possible.
    /// This turns the one-bit vectors with which program analysers write conditions back into Booleans.
    fn lift_choices(&mut self, op: Op, sort: Sort, args: &[Term]) -> Option<Term> {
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

    fn conjunction(&mut self, conjuncts: &[Term]) -> Term {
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

    fn choice(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if let Some(inner) = self.under(Op::Not, condition) {
            return self.choice(inner, otherwise, then);
        }
        let branch = |term: Term, index: usize| match (self.terms.op(term), self.terms.args(term)) {
            (Op::Ite, args) if args[0] == condition => args[index],
            _ => term,
        };
        let (then, otherwise) = (branch(then, 1), branch(otherwise, 2));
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

    fn same(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(self.terms.boolean(true));
        }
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

    fn bit_op(&mut self, op: BitOp, a: Term, b: Term) -> Option<Term> {
        let (sort, width) = (self.terms.sort(a), self.terms.width(a));
        match op {
            BitOp::And | BitOp::Or if a == b => return Some(a),
            BitOp::Sub | BitOp::Xor if a == b => return Some(self.terms.bits(width, 0)),
            _ => {}
        }
        match (op, self.terms.constant_bits(b)?) {
            (BitOp::Mul | BitOp::And, 0) => Some(b),
            (BitOp::UnsignedDiv, 0) => None,
            (_, 0) | (BitOp::Mul | BitOp::UnsignedDiv, 1) => Some(a),
            (BitOp::And, ones) if ones == mask(width) => Some(a),
            (BitOp::Or, ones) if ones == mask(width) => Some(b),
            (BitOp::Sub, bits) => {
                let negated = self.terms.bits(width, bits.wrapping_neg());
                Some(self.make(Op::Bits(BitOp::Add), sort, &[a, negated]))
            }
            (BitOp::Add | BitOp::Mul | BitOp::And | BitOp::Or | BitOp::Xor, outer) => {
                let inner = self.terms.constant_bits(self.under(Op::Bits(op), a)?)?;
                let merged = self.terms.bits(width, op.apply(inner, outer, width));
                Some(self.make(Op::Bits(op), sort, &[self.terms.args(a)[0], merged]))
            }
            _ => None,
        }
    }

    /// Neighbouring slices of one vector are one slice.
    fn rejoin(&mut self, sort: Sort, high: Term, low: Term) -> Option<Term> {
        let (Op::Extract { low: upper }, Op::Extract { low: lower }) =
            (self.terms.op(high), self.terms.op(low))
        else {
            return None;
        };
        let whole = self.terms.args(low)[0];
        (self.terms.args(high)[0] == whole && upper == lower + self.terms.width(low))
            .then(|| self.make(Op::Extract { low: lower }, sort, &[whole]))
    }

    fn extract(&mut self, sort: Sort, low: u32, a: Term) -> Option<Term> {
        if sort == self.terms.sort(a) {
            return Some(a);
        }
        let fits_in = |part: Term| low + sort.width() <= self.terms.width(part);
        let (part, low) = match (self.terms.op(a), self.terms.args(a)) {
            (Op::Extract { low: offset }, &[whole]) => (whole, low + offset),
            (Op::SignExtend, &[part]) | (Op::Concat, &[_, part]) if fits_in(part) => (part, low),
            (Op::Concat, &[high, part]) => (high, low.checked_sub(self.terms.width(part))?),
            _ => return None,
        };
        Some(self.make(Op::Extract { low }, sort, &[part]))
    }

    fn arithmetic(&mut self, op: BinaryOp, mode: Term, a: Term, b: Term) -> Option<Term> {
        let sort = self.terms.sort(a);
        let rounding = self.terms.constant_bits(mode).map(rounding_of);
        let symmetric = matches!(
            rounding,
            Some(Rounding::NearestEven | Rounding::NearestAway | Rounding::TowardZero)
        );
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
        let neutral_sign = self
            .terms
            .constant_bits(mode)
            .map(|bits| rounding_of(bits) != Rounding::TowardNegative);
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

    fn convert(&mut self, mode: Term, a: Term, to: Format) -> Option<Term> {
        let from = self.terms.format(a);
        if from == to {
            return Some(a);
        }
        let exact_mode =
            if to.includes(from) { self.terms.rounding(Rounding::NearestEven) } else { mode };
        let inner = self.narrow(a).unwrap_or(a);
        ((exact_mode, inner) != (mode, a))
            .then(|| self.make(Op::Convert, Sort::Float(to), &[exact_mode, inner]))
    }

    fn compare(&mut self, relation: Relation, a: Term, b: Term) -> Option<Term> {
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

    fn classify(&mut self, class: Class, a: Term) -> Option<Term> {
        let inner = match class {
            Class::Nan | Class::Infinite | Class::Zero => self.unsigned(a).or(self.narrow(a)),
            Class::Normal | Class::Subnormal => self.unsigned(a),
            Class::Negative | Class::Positive => self.narrow(a),
        }?;
        Some(self.test(Op::Is(class), &[inner]))
    }
}
