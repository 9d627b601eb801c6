//! The operation that loses most, and what usually repairs it.

use floatproof_float::{BinaryOp, Float, Format, MathFunction as F};
use floatproof_program::interpreter::StackFrame;
use smallvec::SmallVec;

use super::trace::{Action, Record, Term, Trace};
use super::wide::Wide;
use crate::binade::power_of_two;

/// An operation that is on the way of an error so many times accumulates it.
const MANY_TIMES: u32 = 16;

/// How an operation loses digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// Nearly equal numbers are subtracted, which leaves their errors.
    Cancellation,
    /// A function is steep, and magnifies the error of its operand.
    Amplification,
    /// Small errors add up.
    Accumulation,
    /// Its result is too small for its format.
    Underflow,
    /// Its own rounding is the error.
    Rounding,
    /// A rounding error changes a branch, or an integer.
    Decision,
}

/// A known way to avoid a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// `exp(x) - 1`
    Expm1,
    /// `pow(x, y) - 1`
    PowerLessOne,
    /// `log(1 + x)`, or a power of `1 + x`
    Log1p,
    /// `log(a) - log(b)`
    LogOfQuotient,
    /// `exp(x) - exp(y)`
    Sinh,
    /// `1 - cos(x)`
    HalfAngle,
    /// `1 - erf(x)`
    Erfc,
    /// `sqrt(a) - b`
    Conjugate,
    /// `a * a - b * b`
    Factor,
    /// `a * b - c * d`
    Fma,
    /// `sin(x) - x` and the like
    Series,
    /// A variance from sums of squares.
    TwoPasses,
    /// The root of squares that underflow.
    Hypot,
    /// `acos` or `asin` near 1.
    Atan2,
    /// A long sum.
    Compensate,
    /// A conversion that drops digits.
    KeepWide,
}

/// The operation that loses most.
#[derive(Clone, Debug)]
pub struct Blame {
    /// Where it is.
    pub frame: Option<StackFrame>,
    /// What it does.
    pub action: Action,
    /// Its computed operands that are floats.
    pub operands: Vec<Float>,
    /// Its computed result.
    pub computed: Float,
    /// Its exact result as a decimal, if the exact run gets there.
    pub exact: Option<String>,
    /// How it loses digits.
    pub loss: Loss,
    /// What usually helps.
    pub repair: Option<Repair>,
    /// The number of operations before it.
    pub(crate) time: u64,
    /// The error of its operands, in their ulps.
    pub(crate) inherited: f64,
}

/// The loss at one place: in all, at its worst record, and how often.
struct Share {
    frame: Option<StackFrame>,
    total: f64,
    worst: (f64, Term),
    times: u32,
}

impl Trace {
    /// The error as a part of the exact value, up to all of it.
    fn relative_error(&self, term: Term) -> f64 {
        self.error(term).ratio(self.exact(term)).min(1.0)
    }

    /// The operand that most of a record's error comes from, unless that is its own.
    fn main_source(&self, term: Term) -> Option<Term> {
        let error = self.error(term);
        let part = |&(operand, slope): &(Term, Wide)| match self.error(operand) {
            own if own.is_zero() => (0.0, operand),
            // A slope is no guide to an error as large as the value.
            _ if self.relative_error(operand) >= 0.5
                && !matches!(
                    self.record(term).action,
                    Action::Binary(BinaryOp::Add | BinaryOp::Sub)
                ) =>
            {
                (1.0, operand)
            }
            own => ((own * slope).ratio(error), operand),
        };
        let (part, operand) =
            self.record(term).operands.iter().map(part).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (part > 0.2).then_some(operand)
    }

    /// Follows an output's error back to its source, and blames the place at which the relative
    /// error grew most on the way.
    pub fn blame(&self, output: Term) -> Option<Blame> {
        let least = power_of_two(-(self.computed(output).format().precision() as i32));
        let level =
            |term: Option<Term>| term.map_or(least, |it| self.relative_error(it).max(least)).ln();
        let (mut shares, mut next) =
            (SmallVec::<[Share; 16]>::new(), Some(output).filter(|&it| !self.error(it).is_zero()));
        while let Some(term) = next {
            next = self.main_source(term);
            let (frame, loss) = (self.record(term).moment.frame, level(Some(term)) - level(next));
            match shares.iter_mut().rev().find(|it| it.frame == frame) {
                Some(share) => {
                    (share.total, share.times) = (share.total + loss, share.times + 1);
                    share.worst = if loss > share.worst.0 { (loss, term) } else { share.worst };
                }
                None => shares.push(Share { frame, total: loss, worst: (loss, term), times: 1 }),
            }
        }
        let share = shares.iter().max_by(|a, b| a.total.total_cmp(&b.total))?;
        let (term, record) = (share.worst.1, self.record(share.worst.1));
        let is_sum = matches!(
            record.action,
            Action::Binary(BinaryOp::Add | BinaryOp::Sub)
                | Action::Math(F::Fma | F::Fdim | F::Fmod)
        );
        let loss = match self.main_source(term) {
            _ if share.times >= MANY_TIMES && share.worst.0 < share.total / 2.0 => {
                Loss::Accumulation
            }
            Some(_) if is_sum => Loss::Cancellation,
            Some(_) => Loss::Amplification,
            None if !record.computed.is_normal() => Loss::Underflow,
            None => Loss::Rounding,
        };
        // The sum that has drifted is the last one.
        let last = std::iter::successors(Some(output), |&it| self.main_source(it))
            .find(|&it| self.record(it).moment.frame == share.frame);
        let shown = if loss == Loss::Accumulation { last? } else { term };
        Some(Blame {
            repair: self.repair(output, term, loss),
            ..self.blame_on(self.record(shown), loss)
        })
    }

    pub fn blame_on(&self, record: &Record, loss: Loss) -> Blame {
        let in_ulps =
            |term| self.error(term).ratio(self.exact(term).ulp(self.computed(term).format()));
        let terms = || record.operands.iter().map(|it| it.0);
        Blame {
            frame: record.moment.frame,
            action: record.action,
            operands: terms().map(|it| self.computed(it)).collect(),
            computed: record.computed,
            exact: None,
            loss,
            repair: None,
            time: record.moment.time,
            inherited: terms().map(in_ulps).fold(0.0, f64::max),
        }
    }

    /// What made a float, past conversions, and that operation's operands.
    fn origin(&self, mut term: Term) -> (Action, SmallVec<[Term; 3]>) {
        loop {
            match (self.record(term).action, &self.record(term).operands[..]) {
                (Action::Conversion | Action::Math(F::Fabs), &[(inner, _)]) => term = inner,
                (action, operands) => return (action, operands.iter().map(|it| it.0).collect()),
            }
        }
    }

    fn is_one(&self, term: Term) -> bool {
        self.origin(term).0 == Action::Constant
            && self.computed(term).abs() == Float::one(self.computed(term).format())
    }

    fn is_square(&self, term: Term) -> bool {
        match self.origin(term) {
            (Action::Binary(BinaryOp::Mul) | Action::Math(F::Fma), it) => {
                self.computed(it[0]).abs() == self.computed(it[1]).abs()
            }
            (Action::Math(F::Pow), it) => self.computed(it[1]).to_f64() == 2.0,
            _ => false,
        }
    }

    /// Whether a float is a sum that ends in a square, perhaps scaled.
    fn is_sum_of_squares(&self, term: Term, depth: u32) -> bool {
        match self.origin(term) {
            (Action::Binary(BinaryOp::Add), terms) => terms.iter().any(|&it| self.is_square(it)),
            (Action::Math(F::Fma), _) => self.is_square(term),
            (Action::Binary(BinaryOp::Mul | BinaryOp::Div), terms) if depth > 0 => {
                terms.iter().any(|&it| self.is_sum_of_squares(it, depth - 1))
            }
            _ => false,
        }
    }

    /// The repair for a loss at `blamed`, by what its operands are made of.
    fn repair(&self, output: Term, blamed: Term, loss: Loss) -> Option<Repair> {
        let record = self.record(blamed);
        let terms = Vec::from_iter(record.operands.iter().map(|it| it.0));
        let is_near_one = |term| matches!(self.origin(term), (Action::Binary(BinaryOp::Add | BinaryOp::Sub), it) if it.iter().any(|&it| self.is_one(it)));
        let is_narrowed = |term: Term| {
            let record = self.record(term);
            let is_wider = |it: &(Term, Wide)| {
                !record.computed.format().includes(self.computed(it.0).format())
            };
            record.action == Action::Conversion && record.operands.iter().all(is_wider)
        };
        match (loss, record.action, &terms[..]) {
            (
                Loss::Accumulation,
                Action::Binary(BinaryOp::Add | BinaryOp::Sub) | Action::Math(F::Fma),
                _,
            ) => Some(Repair::Compensate),
            (Loss::Underflow, ..) if self.is_square(blamed) => {
                let mut way = std::iter::successors(Some(output), |&it| self.main_source(it));
                way.any(|it| self.record(it).action == Action::Math(F::Sqrt))
                    .then_some(Repair::Hypot)
            }
            (
                Loss::Amplification,
                Action::Math(F::Log | F::Log2 | F::Log10 | F::Pow),
                &[first, ..],
            ) if is_near_one(first) => Some(Repair::Log1p),
            (Loss::Amplification, Action::Math(F::Acos | F::Asin), _) => Some(Repair::Atan2),
            (Loss::Cancellation, Action::Binary(_), &[a, b]) => {
                let narrowed = (is_narrowed(a) || is_narrowed(b)).then_some(Repair::KeepWide);
                self.repair_of_difference(a, b).or(self.repair_of_difference(b, a)).or(narrowed)
            }
            (Loss::Rounding, ..)
                if is_narrowed(blamed) && record.computed.format() != Format::BINARY64 =>
            {
                Some(Repair::KeepWide)
            }
            _ => None,
        }
    }

    fn repair_of_difference(&self, a: Term, b: Term) -> Option<Repair> {
        const PRODUCT: Action = Action::Binary(BinaryOp::Mul);
        let ((of_a, operands), (of_b, _)) = (self.origin(a), self.origin(b));
        let is_operand =
            operands.first().is_some_and(|&it| self.computed(it).abs() == self.computed(b).abs());
        Some(match (of_a, of_b) {
            (Action::Math(F::Exp | F::Exp2), _) if self.is_one(b) => Repair::Expm1,
            (Action::Math(F::Pow), _) if self.is_one(b) => Repair::PowerLessOne,
            (Action::Math(F::Cos | F::Cosh), _) if self.is_one(b) => Repair::HalfAngle,
            (Action::Math(F::Erf), _) if self.is_one(b) => Repair::Erfc,
            (Action::Math(F::Exp), Action::Math(F::Exp)) => Repair::Sinh,
            (Action::Math(F::Log), Action::Math(F::Log)) => Repair::LogOfQuotient,
            (Action::Math(F::Sqrt | F::Hypot), _) => Repair::Conjugate,
            (
                Action::Math(
                    F::Sin | F::Tan | F::Sinh | F::Tanh | F::Atan | F::Asin | F::Expm1 | F::Log1p,
                ),
                _,
            ) if is_operand => Repair::Series,
            (_, PRODUCT | Action::Binary(BinaryOp::Div)) if self.is_sum_of_squares(a, 2) => {
                Repair::TwoPasses
            }
            _ if self.is_square(a) && (self.is_square(b) || self.is_one(b)) => Repair::Factor,
            (PRODUCT, PRODUCT) => Repair::Fma,
            _ => return None,
        })
    }
}
