//! An arithmetic that carries an estimate of the exact value beside each float.
//!
//! A float passes through the interpreter as a box that holds the index of its record. The idea is
//! that of Benz, Hildebrandt and Hack ("A Dynamic Program Analysis to Find Floating-Point Accuracy
//! Problems", 2012).

use std::collections::{BTreeMap, VecDeque};

use floatproof_float::{BinaryOp, Float, Format, MathFunction as F};
use floatproof_precise::{boxed, index_in};
use floatproof_program::interpreter::{
    Arithmetic, Base, Evaluated, Pointer, Scalar, StackFrame, evaluate,
};
use floatproof_program::{Cast, Kinds, Op, Position, Rules, Signedness, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::trace::{Action, Moment, Record, Term, Trace};
use super::wide::Wide;
use crate::calculus::{Calculus, derivatives};

/// A longer run is not measured.
const MOST_RECORDS: usize = 400_000;
/// How many of the entry's last positions are kept.
const TRAIL: usize = 16;
/// Estimates that agree on so many bits count as equal.
const SURE_BITS: i32 = 96;

/// Whose branches a run takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    Computed,
    Exact,
}

pub struct Shadow<'a> {
    rules: &'a Rules,
    /// The number of calls in progress in the entry's own code.
    entry_depth: usize,
    follow: Follow,
    pub trace: Trace,
    constants: FxHashMap<Float, u32>,
    /// The floats and pointers that have been stored.
    pub stored: BTreeMap<Pointer, (Scalar, Moment)>,
    /// The first decision that the exact run makes otherwise. Its operands sum to what decides it.
    pub divergence: Option<Record>,
    /// The entry's last positions, each with its time.
    pub trail: VecDeque<(u64, Position)>,
    /// Whether a box has been overwritten in part.
    pub is_spoiled: bool,
    frames: Vec<Option<StackFrame>>,
    now: Moment,
}

type Terms = SmallVec<[Term; 3]>;

impl<'a> Shadow<'a> {
    pub fn new(rules: &'a Rules, entry_depth: usize) -> Self {
        let (trace, constants, stored, trail, frames, now) = Default::default();
        let follow = Follow::Computed;
        Self {
            rules,
            entry_depth,
            follow,
            trace,
            constants,
            stored,
            divergence: None,
            trail,
            is_spoiled: false,
            frames,
            now,
        }
    }

    /// Forgets the last run.
    pub fn start(&mut self, follow: Follow) {
        self.trace.records.clear();
        self.constants.clear();
        self.stored.clear();
        self.trail.clear();
        (self.follow, self.divergence, self.is_spoiled, self.now) =
            (follow, None, false, Moment::default());
    }

    /// The box of a float of the input, or the float itself if there is no room.
    pub fn input(&mut self, value: Float) -> Float {
        self.add(Action::Input, value, Wide::from_float(value), SmallVec::new()).unwrap_or(value)
    }

    fn add(
        &mut self,
        action: Action,
        computed: Float,
        exact: Wide,
        operands: SmallVec<[(Term, Wide); 2]>,
    ) -> Option<Float> {
        let index = Some(self.trace.records.len()).filter(|&it| it < MOST_RECORDS)?;
        let value = boxed(computed.format(), index)?;
        self.trace.records.push(Record { action, computed, exact, operands, moment: self.now });
        Some(value)
    }

    /// The term that a float stands for, if it is a box.
    pub fn open(&self, value: Float) -> Option<Term> {
        let index = index_in(value).filter(|&it| {
            self.trace.records.get(it).is_some_and(|it| it.computed.format() == value.format())
        })?;
        Some(Term { index: index as u32, is_negated: value.is_negative() })
    }

    /// That of any float.
    pub fn term(&mut self, value: Float) -> Option<Term> {
        if let Some(term) = self.open(value) {
            return Some(term);
        }
        let index = match self.constants.get(&value) {
            Some(&index) => index,
            None => {
                self.add(Action::Constant, value, Wide::from_float(value), SmallVec::new())?;
                self.trace.records.len() as u32 - 1
            }
        };
        self.constants.insert(value, index);
        Some(Term { index, is_negated: false })
    }

    /// The boxes in an integer, each with its byte offset.
    fn boxes_in(&self, value: Scalar) -> impl Iterator<Item = (i64, Float)> {
        let (width, bits) =
            if let Scalar::Int { width, bits } = value { (u32::from(width), bits) } else { (0, 0) };
        let places = [
            (Format::BINARY32, 0),
            (Format::BINARY32, 32),
            (Format::BINARY64, 0),
            (Format::BINARY64, 64),
        ];
        let inside = places
            .into_iter()
            .filter(move |(format, shift)| bits >> 22 != 0 && shift + format.width() <= width);
        let floats = inside.map(move |(format, shift)| {
            (i64::from(shift / 8), Float::from_bits(format, bits >> shift))
        });
        floats.filter(|&(_, it)| self.open(it).is_some())
    }

    /// An integer with the bits of the computed floats in place of boxes; `None` if one has an
    /// error, since an exact value has no bits.
    fn unboxed(&self, value: Scalar) -> Option<Scalar> {
        let mut bits = value.bits();
        for (offset, float) in self.boxes_in(value) {
            let term = self.open(float).filter(|&it| self.trace.error(it).is_zero())?;
            bits ^= (float.bits() ^ self.trace.computed(term).bits()) << (8 * offset);
        }
        Some(if bits == value.bits() { value } else { Scalar::from_bits(value.ty(), bits) })
    }

    /// A float beside the exact value, on the same side of each small integer.
    fn stand_in(&self, term: Term) -> Float {
        let (exact, computed) = (self.trace.exact(term), self.trace.computed(term));
        if !exact.is_finite() || self.trace.error(term).is_zero() && self.follow == Follow::Computed
        {
            return computed;
        }
        let nearest = exact.to_float(computed.format());
        match exact - Wide::from_float(nearest) {
            rest if !nearest.is_integer() || rest.exponent() < exact.exponent() - SURE_BITS => {
                nearest
            }
            rest if rest.is_zero() => nearest,
            rest if rest.is_negative() => nearest.pred(),
            _ => nearest.succ(),
        }
    }

    /// Notes whether the two runs decide alike, and gives the decision of the one that is followed.
    fn decide<T: PartialEq>(&mut self, computed: T, exact: T, terms: &[Term]) -> T {
        if computed != exact && self.divergence.is_none() {
            let (first, operands) = (terms[0], terms.iter().map(|&it| (it, Wide::ONE)).collect());
            let (computed, exact) = (self.trace.computed(first), self.trace.exact(first));
            self.divergence = Some(Record {
                action: Action::Decision,
                computed,
                exact,
                operands,
                moment: self.now,
            });
        }
        if self.follow == Follow::Computed { computed } else { exact }
    }

    /// An operation with a float among its operands or as its result.
    fn on_floats(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Scalar> {
        let is_literal =
            !operands.iter().any(|it| it.float().is_some_and(|it| self.open(it).is_some()));
        let terms: Terms = operands
            .iter()
            .filter_map(|it| it.float())
            .map(|it| self.term(it))
            .collect::<Option<_>>()?;
        let with = |float: &dyn Fn(Term) -> Float| -> SmallVec<[Scalar; 3]> {
            let mut terms = terms.iter();
            let replaced =
                |it: &Scalar| Some(Scalar::Float(float(*it.float().and_then(|_| terms.next())?)));
            operands
                .iter()
                .map(replaced)
                .zip(operands)
                .map(|(new, &old)| new.unwrap_or(old))
                .collect()
        };
        let floats = with(&|it| self.trace.computed(it));
        let outcome = evaluate(op, &floats, ty, self.rules)?;
        let has_raised = !(outcome.raised & Kinds::DEFAULT).is_empty() || outcome.arbitrary;
        let is_special = |it: &Scalar| it.float().is_some_and(|it| !it.is_finite());
        let is_choice = matches!(op, Op::Math(F::Fmin | F::Fmax, _));
        if has_raised && !is_literal && self.follow == Follow::Computed {
            return None;
        } else if has_raised && is_literal || floats.iter().any(is_special) && !is_choice {
            return Some(outcome.value);
        }
        let exact: SmallVec<[Wide; 3]> = terms.iter().map(|&it| self.trace.exact(it)).collect();
        let (one, sign) =
            (Wide::ONE, |is_negative| if is_negative { -Wide::ONE } else { Wide::ONE });
        let (value, slopes): (Wide, &[Wide]) = match (op, &exact[..]) {
            (Op::Float(BinaryOp::Add, ..), &[a, b]) => (a + b, &[one, one]),
            (Op::Float(BinaryOp::Sub, ..), &[a, b]) => (a - b, &[one, -one]),
            (Op::Float(BinaryOp::Mul, ..), &[a, b]) => (a * b, &[b, a]),
            (Op::Float(BinaryOp::Div, ..), &[a, b]) => (a / b, &[one / b, -(a / b / b)]),
            (Op::Math(F::Fma, _), &[a, b, c]) => (a * b + c, &[b, a, one]),
            (Op::Cast(Cast::FloatToFloat, _), &[a]) => (a, &[one]),
            (&Op::Cast(Cast::IntToFloat(sign), _), []) => {
                (Wide::from_integer(operands[0].extended(sign)), &[])
            }
            (&Op::FloatCompare(relations, ..), &[a, b]) => {
                let gap = a - b;
                let is_tie = gap.is_zero() || gap.exponent() < a.exponent() - SURE_BITS;
                let order = if is_tie {
                    0
                } else if gap.is_negative() {
                    -1
                } else {
                    1
                };
                let subtracted = Term { is_negated: !terms[1].is_negated, ..terms[1] };
                return Some(self.decide(
                    outcome.value,
                    relations.hold(Some(order.cmp(&0))).into(),
                    &[terms[0], subtracted],
                ));
            }
            (Op::Math(F::Fabs, _), &[a]) => (a.abs(), &[sign(a.is_negative())]),
            (Op::Math(F::Copysign, _), &[a, b]) => {
                let computed = self.trace.computed(terms[1]).is_negative();
                let is_negative = self.decide(
                    computed,
                    if b.is_zero() { computed } else { b.is_negative() },
                    &terms[1..],
                );
                (a.abs() * sign(is_negative), &[sign(is_negative != a.is_negative()), Wide::ZERO])
            }
            (&Op::Math(function @ (F::Fmin | F::Fmax), _), &[a, b]) => {
                let is_first = if a.is_finite() && b.is_finite() {
                    (a - b).is_negative() == (function == F::Fmin)
                } else {
                    outcome.value == floats[0]
                };
                if is_first { (a, &[one, Wide::ZERO]) } else { (b, &[Wide::ZERO, one]) }
            }
            (Op::Math(F::Fdim, _), &[a, b]) if (a - b).is_negative() => (Wide::ZERO, &[]),
            (Op::Math(F::Fdim, _), &[a, b]) => (a - b, &[one, -one]),
            (Op::Math(F::Ldexp | F::Scalbn | F::Scalbln, _), &[a]) => {
                let power = i32::try_from(operands[1].extended(Signedness::Signed)).ok()?;
                (a.times_two_to(power), &[one.times_two_to(power)])
            }
            (Op::Math(F::Fmod | F::Remainder | F::ModfFraction, _), &[a, ..]) => {
                let (b, stand_ins) =
                    (exact.get(1).copied().unwrap_or(one), with(&|it| self.stand_in(it)));
                let other = evaluate(op, &stand_ins, ty, self.rules)?.value;
                let count = |dividend: Scalar, rest: Scalar| {
                    Some(
                        ((Wide::from_float(dividend.float()?) - Wide::from_float(rest.float()?))
                            / b)
                            .to_f64()
                            .round(),
                    )
                };
                let count = Wide::of(self.decide(
                    count(floats[0], outcome.value)?,
                    count(stand_ins[0], other)?,
                    &terms[..1],
                ));
                let rest = if stand_ins == floats && count.exponent() > 40 {
                    Wide::from_float(other.float()?)
                } else {
                    a - count * b
                };
                (rest, &[one, -count])
            }
            (&Op::Math(function, _), &[a, ..])
                if let Some(slopes) = derivatives(function, a, *exact.last()?) =>
            {
                (on_host(function, &exact, slopes), &{ slopes })
            }
            (Op::Math(F::FrexpFraction, _), &[a]) => {
                let power = if a.is_zero() {
                    0
                } else {
                    -1 - self.decide(
                        Wide::from_float(floats[0].float()?).exponent(),
                        a.exponent(),
                        &terms,
                    )
                };
                (a.times_two_to(power), &[one.times_two_to(power)])
            }
            (Op::Math(function, _), _) if !function.is_exact() => return None,
            (Op::Math(F::Nextafter | F::Nexttoward, _), _) => {
                return terms
                    .iter()
                    .all(|&it| self.trace.error(it).is_zero())
                    .then_some(outcome.value);
            }
            // What is left is constant between its steps.
            _ if terms.is_empty() => return Some(outcome.value),
            _ => {
                let other = evaluate(op, &with(&|it| self.stand_in(it)), ty, self.rules)?.value;
                return Some(self.decide(outcome.value, other, &terms[..1]));
            }
        };
        let mut computed = outcome.value.float()?;
        if !computed.is_finite() && self.follow == Follow::Exact {
            computed = Float::max_finite(computed.format());
        }
        let has_error = !(Wide::from_float(computed) - value).is_zero();
        let action = match *op {
            _ if !value.is_finite() || has_error && rounds_on_purpose(op, &floats) => return None,
            _ if is_literal && !has_error => return Some(outcome.value),
            Op::Float(op, ..) => Action::Binary(op),
            Op::Math(function, _) => Action::Math(function),
            _ => Action::Conversion,
        };
        self.add(action, computed, value, terms.into_iter().zip(slopes.iter().copied()).collect())
            .map(Scalar::Float)
    }
}

/// The host's value, corrected for the digits of the operands that it cannot take.
fn on_host(function: F, operands: &[Wide], slopes: [Wide; 2]) -> Wide {
    if function == F::Sqrt {
        return operands[0].apply(function, Wide::ZERO);
    }
    let taken = |at: usize| {
        operands
            .get(at)
            .map_or(Wide::ZERO, |it| Wide::from_float(it.to_float(Wide::host_format(function))))
    };
    let taken = [taken(0), taken(1)];
    let corrections = operands
        .iter()
        .zip(taken)
        .zip(slopes)
        .map(|((&whole, taken), slope)| (whole - taken) * slope);
    corrections
        .filter(|it| it.is_finite())
        .fold(taken[0].apply(function, taken[1]), |sum, it| sum + it)
}

/// Whether an operation adds a number whose ulp is 1, or one and a half times a large power of two.
/// That is a way to round to an integer, and real arithmetic would defeat it.
fn rounds_on_purpose(op: &Op, operands: &[Scalar]) -> bool {
    let is_shifter = |value: Float| {
        let (top, digits) = (value.highest_bit(), value.format().fraction_bits() as i32);
        value.lowest_bit() == top && top == digits
            || value.lowest_bit() == top - 1 && (digits * 2 / 3..=digits).contains(&top)
    };
    matches!(op, Op::Float(BinaryOp::Add | BinaryOp::Sub, ..))
        && operands.iter().filter_map(|it| it.float()).any(|it| it.is_normal() && is_shifter(it))
}

impl Arithmetic for Shadow<'_> {
    fn evaluate(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Evaluated> {
        let is_floating =
            matches!(ty, Type::Float(_)) || operands.iter().any(|it| it.float().is_some());
        let outcome = if matches!(op, Op::Negate(_) | Op::Cast(Cast::Reinterpret, _)) {
            evaluate(op, operands, ty, self.rules)
        } else if is_floating {
            let value = self.on_floats(op, operands, ty)?;
            Some(Evaluated { value, raised: Kinds::NONE, arbitrary: false })
        } else {
            let plain: Option<SmallVec<[Scalar; 3]>> =
                operands.iter().map(|&it| self.unboxed(it)).collect();
            evaluate(op, &plain?, ty, self.rules)
        };
        self.now.time += 1;
        outcome
    }

    fn visit(&mut self, frame: StackFrame, depth: usize) {
        let outer = depth.checked_sub(2).and_then(|at| self.frames.get(at).copied().flatten());
        self.now.frame = frame.position.map(|_| frame).or(outer);
        self.frames.resize(depth, None);
        self.frames[depth - 1] = self.now.frame;
        if let Some(position) =
            frame.position.filter(|&it| depth == self.entry_depth && self.now.in_entry != Some(it))
        {
            self.now.in_entry = Some(position);
            if self.trail.len() == TRAIL {
                self.trail.pop_front();
            }
            self.trail.push_back((self.now.time, position));
        }
    }

    fn store(&mut self, to: Pointer, value: Scalar) {
        if !matches!(value, Scalar::Int { .. }) {
            self.stored.insert(to, (value, self.now));
            return;
        }
        // Old libraries set half of a double through a union.
        let is_double = |at| matches!(self.stored.get(&at), Some(&(Scalar::Float(it), _)) if it.format() == Format::BINARY64);
        self.is_spoiled |= matches!(to.base, Base::Local(_))
            && value.ty() == Type::Int(32)
            && (is_double(to) || is_double(to.plus(-4)));
        self.stored.remove(&to);
        for (offset, float) in Vec::from_iter(self.boxes_in(value)) {
            self.stored.insert(to.plus(offset), (Scalar::Float(float), self.now));
        }
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) {
        let source = self.stored.range(from..from.plus(length as i64).max(from));
        let moved = Vec::from_iter(
            source.map(|(at, &(value, _))| (to.plus(at.offset - from.offset), (value, self.now))),
        );
        self.stored.extend(moved);
    }
}
