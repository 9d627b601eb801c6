//! A problem compiled to a flat list of instructions, which also measure how far each Boolean is from its other value.
//!
//! binary32 and binary64 at nearest-even run on the hardware; all else goes through plain evaluation.

use floatproof_float::{BinaryOp, Float, Format, Rounding};

use crate::model::Model;
use crate::problem::Problem;
use crate::term::{Class, Op, Relation, Term, TermMap};
use crate::value::{Sort, Value, signed};

/// The distance of a Boolean that gives no hint of how to change it.
const OPAQUE: f64 = 8.0;
/// The distance of a comparison that a NaN decides.
const UNORDERED: f64 = 80.0;

/// How the distance between two floats is measured. Either way its logarithm counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Metric {
    Ulps,
    Real,
}

/// How a term is computed. `Test` (for Booleans) and `General` go through plain evaluation.
#[derive(Clone, Copy)]
enum Kind {
    Leaf,
    Single(BinaryOp),
    Double(BinaryOp),
    Widen,
    Narrow,
    Negate,
    CompareSingles(Relation),
    CompareDoubles(Relation),
    Not,
    And,
    Ite,
    Test,
    General,
}

#[derive(Clone, Copy)]
struct Instruction {
    kind: Kind,
    /// The last two operands.
    a: Term,
    b: Term,
}

/// The value of every term at one assignment. A Boolean's slot holds its distance above its truth value.
pub(crate) struct Tape<'a> {
    problem: &'a Problem,
    code: TermMap<Instruction>,
    slots: TermMap<u128>,
    /// The terms that are not leaves.
    operations: Vec<Term>,
    pub metric: Metric,
    /// Steps taken since the owner last reset this.
    pub work: u64,
}

fn boolean(truth: bool, distance: f64) -> u128 {
    u128::from(distance.to_bits()) << 64 | u128::from(truth)
}

/// A cheap rising function close to `1 + log₂(1 + gap)`.
fn logarithm(gap: f64) -> f64 {
    1.0 + ((1.0 + gap).to_bits() as i64 - 1f64.to_bits() as i64) as f64 / (1u64 << 52) as f64
}

fn single(bits: u128) -> f32 {
    f32::from_bits(bits as u32)
}

fn double(bits: u128) -> f64 {
    f64::from_bits(bits as u64)
}

impl<'a> Tape<'a> {
    /// The slots mean nothing until the variables are set and [`Tape::evaluate_all`] has run.
    pub fn new(problem: &'a Problem) -> Tape<'a> {
        let terms = &problem.terms;
        let compile = |term| {
            let args = terms.args(term);
            let b = args.last().copied().unwrap_or(term);
            let a = args.len().checked_sub(2).map_or(b, |index| args[index]);
            let nearest = || terms.constant_mode(args[0]) == Some(Rounding::NearestEven);
            let kind = match (terms.op(term), terms.sort(b).format(), terms.sort(term)) {
                (Op::Constant(_) | Op::Variable(_), ..) => Kind::Leaf,
                (Op::Arithmetic(op), Some(Format::BINARY32), _) if nearest() => Kind::Single(op),
                (Op::Arithmetic(op), Some(Format::BINARY64), _) if nearest() => Kind::Double(op),
                (Op::Convert, Some(Format::BINARY32), Sort::Float(Format::BINARY64)) => Kind::Widen,
                (Op::Convert, Some(Format::BINARY64), Sort::Float(Format::BINARY32))
                    if nearest() =>
                {
                    Kind::Narrow
                }
                (Op::Compare(relation), Some(Format::BINARY32), _) => {
                    Kind::CompareSingles(relation)
                }
                (Op::Compare(relation), Some(Format::BINARY64), _) => {
                    Kind::CompareDoubles(relation)
                }
                (Op::Neg, ..) => Kind::Negate,
                (Op::Not, ..) => Kind::Not,
                (Op::And, ..) => Kind::And,
                (Op::Ite, ..) => Kind::Ite,
                (_, _, Sort::Bool) => Kind::Test,
                _ => Kind::General,
            };
            Instruction { kind, a, b }
        };
        let operations = terms.all().filter(|&term| !terms.args(term).is_empty()).collect();
        let mut tape = Tape {
            problem,
            code: TermMap::new(terms, compile),
            slots: TermMap::new(terms, |_| 0),
            operations,
            metric: Metric::Ulps,
            work: 0,
        };
        terms.all().for_each(|term| tape.set(term, terms.constant_bits(term).unwrap_or(0)));
        tape
    }

    pub fn set(&mut self, variable: Term, bits: u128) {
        self.slots[variable] = if self.problem.terms.sort(variable) == Sort::Bool {
            boolean(bits == 1, OPAQUE)
        } else {
            bits
        };
    }

    pub fn bits(&self, term: Term) -> u128 {
        if self.problem.terms.sort(term) == Sort::Bool {
            self.slots[term] & 1
        } else {
            self.slots[term]
        }
    }

    pub fn float(&self, term: Term) -> Float {
        Float::from_bits(self.problem.terms.format(term), self.slots[term])
    }

    pub fn truth(&self, term: Term) -> bool {
        self.slots[term] & 1 == 1
    }

    /// How far a Boolean is from the value `wanted`: zero if it has it, and at least one if not.
    pub fn distance(&self, term: Term, wanted: bool) -> f64 {
        if self.truth(term) == wanted { 0.0 } else { self.margin(term) }
    }

    fn margin(&self, term: Term) -> f64 {
        double(self.slots[term] >> 64)
    }

    pub fn model(&self) -> Model {
        self.problem
            .variables
            .iter()
            .map(|&variable| {
                (variable, Value::from_bits(self.problem.terms.sort(variable), self.bits(variable)))
            })
            .collect()
    }

    pub fn evaluate_all(&mut self) {
        let operations = std::mem::take(&mut self.operations);
        self.evaluate(&operations);
        self.operations = operations;
    }

    /// Brings these terms up to date, in this order.
    pub fn evaluate(&mut self, terms: &[Term]) {
        self.work += 1 + terms.len() as u64 / 2;
        for &term in terms {
            let Instruction { kind, a, b } = self.code[term];
            let (x, y) = (self.slots[a], self.slots[b]);
            self.slots[term] = match kind {
                Kind::Leaf => y,
                Kind::Single(op) => op.on_f32(single(x), single(y)).to_bits().into(),
                Kind::Double(op) => op.on_f64(double(x), double(y)).to_bits().into(),
                Kind::Widen => f64::from(single(y)).to_bits().into(),
                Kind::Narrow => (double(y) as f32).to_bits().into(),
                Kind::Negate => (-self.float(b)).bits(),
                Kind::CompareSingles(relation) => self.compare(
                    relation,
                    single(x).into(),
                    single(y).into(),
                    ulps(x as u64, y as u64, 1 << 31),
                ),
                Kind::CompareDoubles(relation) => {
                    self.compare(relation, double(x), double(y), ulps(x as u64, y as u64, 1 << 63))
                }
                Kind::Not => y ^ 1,
                Kind::And => self.conjunction(term),
                Kind::Ite => {
                    if self.truth(self.problem.terms.args(term)[0]) {
                        x
                    } else {
                        y
                    }
                }
                Kind::Test => boolean(self.general(term) == 1, self.test_margin(term, a, b)),
                Kind::General => self.general(term),
            };
        }
    }

    fn compare(&self, relation: Relation, x: f64, y: f64, ulps: f64) -> u128 {
        let order = x.partial_cmp(&y);
        boolean(
            relation.holds(order),
            if order.is_some() { self.gap(x, y, ulps) } else { UNORDERED },
        )
    }

    fn gap(&self, x: f64, y: f64, ulps: f64) -> f64 {
        match self.metric {
            Metric::Ulps => logarithm(ulps),
            // The second part still shows progress where the difference is too small or too large for the first.
            Metric::Real => logarithm((x - y).abs().min(1e18) * 64.0) + logarithm(ulps) / 1024.0,
        }
    }

    /// To make a conjunction true, all its false parts must change; to make it false, the nearest one.
    fn conjunction(&mut self, term: Term) -> u128 {
        let conjuncts = self.problem.terms.args(term);
        self.work += conjuncts.len() as u64 / 2;
        let missing: f64 = conjuncts.iter().map(|&conjunct| self.distance(conjunct, true)).sum();
        if missing > 0.0 {
            // Shared subformulas could double the sum at each level.
            return boolean(false, missing.min(1e9));
        }
        boolean(
            true,
            conjuncts.iter().map(|&conjunct| self.margin(conjunct)).fold(UNORDERED, f64::min),
        )
    }

    /// A math function that the host lacks gives zero here, and is caught when the model is checked.
    fn general(&mut self, term: Term) -> u128 {
        let terms = &self.problem.terms;
        self.work +=
            if matches!(terms.op(term), Op::Math(_) | Op::Remainder | Op::Fma) { 15 } else { 3 };
        terms.compute_from(term, |arg| self.bits(arg)).unwrap_or(0)
    }

    fn test_margin(&self, term: Term, a: Term, b: Term) -> f64 {
        let between = |x: Float, y: Float| match x.compare(y) {
            Some(_) => self.gap(x.to_f64(), y.to_f64(), x.ordinal().abs_diff(y.ordinal()) as f64),
            None => UNORDERED,
        };
        match (self.problem.terms.op(term), self.problem.terms.sort(b)) {
            (Op::Is(class), _) => class
                .nearest_change(self.float(b))
                .map_or(OPAQUE, |edge| between(self.float(b), edge)),
            (_, Sort::Float(_)) => between(self.float(a), self.float(b)),
            (Op::BitsLess { signed: true }, Sort::Bits(width)) => {
                logarithm(signed(self.slots[a], width).abs_diff(signed(self.slots[b], width)) as f64)
            }
            (_, Sort::Bits(_)) => logarithm(self.slots[a].abs_diff(self.slots[b]) as f64),
            (_, Sort::Bool) => self.margin(a).min(self.margin(b)),
            (_, Sort::Rounding) => OPAQUE,
        }
    }
}

/// How many floats apart two encodings with this sign bit are.
fn ulps(x: u64, y: u64, sign: u64) -> f64 {
    let (a, b) = (x & !sign, y & !sign);
    (if (x ^ y) & sign == 0 { a.abs_diff(b) } else { a + b }) as f64
}

impl Class {
    /// A nearby float on the other side of the class's border. `None` if no number is nearer than another.
    pub(super) fn nearest_change(self, value: Float) -> Option<Float> {
        let format = value.format();
        let magnitude = match (self, self.contains(value)) {
            (Self::Nan, _) => return None,
            (Self::Negative | Self::Positive, _) => {
                return Some(-Float::min_subnormal(format).with_sign(value.is_negative()));
            }
            (Self::Infinite, true) => Float::max_finite(format),
            (Self::Infinite, false) => Float::infinity(format, false),
            (Self::Zero, false) => Float::zero(format, false),
            (Self::Zero, true) => Float::min_subnormal(format),
            (Self::Normal, false) | (Self::Subnormal, true) if !value.is_infinite() => {
                Float::min_normal(format)
            }
            (Self::Normal, false) => Float::max_finite(format),
            (Self::Normal | Self::Subnormal, _) => Float::min_normal(format).pred(),
        };
        Some(magnitude.with_sign(value.is_negative()))
    }
}
