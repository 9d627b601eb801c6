//! Direct and indirect projections of each operation, on top of the set arithmetic of `floatproof_range`.
//!
//! A direct projection holds every result of the operands' members. An indirect one keeps every
//! operand that, with some members of the others, gives a member of the result.

use floatproof_float::{Flags, Float, Format, MathFunction, Rounding};
use floatproof_range::{
    FloatSet, IntOp, IntSet, Piece, Relation as Cases, backward, compare, forward, math,
};
use smallvec::{SmallVec, smallvec};

use super::domain::{Domain, Domains};
use crate::term::{BitOp, Class, MathCall, Op, Relation, Term, Terms};
use crate::value::{Sort, mask, rounding_of};

/// Operands, each with a set that holds the values it may keep.
pub(super) type Narrowings = SmallVec<[(Term, Domain); 3]>;

/// One term, with the current domains of all.
pub(super) struct Projection<'a> {
    terms: &'a Terms,
    domains: &'a Domains,
    op: Op,
    sort: Sort,
    args: &'a [Term],
    result: &'a Domain,
}

impl Relation {
    /// The ways in which two floats can compare when this relation is true, or when it is false.
    pub fn cases(self, truth: bool) -> Cases {
        let cases = Cases::new(self != Relation::Equal, self != Relation::Less, false, false);
        if truth { cases } else { !cases }
    }
}

impl Class {
    /// Exactly the floats in the class, or exactly those outside it.
    fn members(self, format: Format, inside: bool) -> FloatSet {
        let full = FloatSet::full(format);
        let pieces: &[Piece] = match self {
            Class::Nan => &[Piece::Nan],
            Class::Infinite => &[Piece::NegativeInfinity, Piece::PositiveInfinity],
            Class::Zero => &[Piece::NegativeZero, Piece::PositiveZero],
            Class::Negative => &Piece::ALL[..3],
            Class::Positive => &Piece::ALL[3..6],
            Class::Normal | Class::Subnormal => {
                let least_normal = Float::min_normal(format);
                let wanted = if (self == Class::Normal) == inside {
                    FloatSet::between(least_normal, Float::max_finite(format))
                } else {
                    FloatSet::between(Float::min_subnormal(format), least_normal.pred())
                };
                let rest = if inside {
                    FloatSet::empty(format)
                } else {
                    full.without(&[Piece::Negative, Piece::Positive])
                };
                return wanted.symmetric().join(&rest);
            }
        };
        if inside { full.only(pieces) } else { full.without(pieces) }
    }
}

impl BitOp {
    fn on_sets(self) -> IntOp {
        match self {
            BitOp::Add => IntOp::Add,
            BitOp::Sub => IntOp::Sub,
            BitOp::Mul => IntOp::Mul,
            BitOp::UnsignedDiv => IntOp::UDiv,
            BitOp::UnsignedRem => IntOp::URem,
            BitOp::And => IntOp::And,
            BitOp::Or => IntOp::Or,
            BitOp::Xor => IntOp::Xor,
            BitOp::ShiftLeft => IntOp::Shl,
            BitOp::ShiftRight => IntOp::LShr,
            BitOp::ArithmeticShiftRight => IntOp::AShr,
        }
    }
}

impl MathCall {
    const fn remainder(format: Format) -> MathCall {
        MathCall { function: MathFunction::Remainder, format, rounding: Rounding::NearestEven }
    }

    /// Every result that a library within the stated error bounds can give.
    pub fn enclosure(self, operands: impl Iterator<Item = Domain>) -> Domain {
        let operands: SmallVec<[math::Value; 3]> = operands.map(to_math).collect();
        from_math(math::forward(self.function, self.format, self.rounding, &operands).all)
    }
}

fn to_math(domain: Domain) -> math::Value {
    if let Domain::Bits(set) = domain {
        math::Value::Int(set)
    } else {
        math::Value::Float(*domain.floats())
    }
}

fn from_math(value: math::Value) -> Domain {
    match value {
        math::Value::Float(set) => set.into(),
        math::Value::Int(set) => set.into(),
    }
}

fn shifted(set: &IntSet, op: IntOp, distance: u32) -> IntSet {
    set.apply(op, &IntSet::singleton(set.width(), distance.into()))
}

impl<'a> Projection<'a> {
    pub fn new(terms: &'a Terms, domains: &'a Domains, term: Term) -> Projection<'a> {
        let node = terms.node(term);
        Projection {
            terms,
            domains,
            op: node.op,
            sort: node.sort,
            args: &node.args,
            result: &domains[term],
        }
    }

    fn arg(&self, index: usize) -> &Domain {
        &self.domains[self.args[index]]
    }

    fn floats(&self, index: usize) -> &FloatSet {
        self.arg(index).floats()
    }

    fn integers(&self, index: usize) -> &IntSet {
        self.arg(index).integers()
    }

    /// The sets' casts use x87's layout in memory, which is not the encoding that terms use.
    fn casts_x87(&self) -> bool {
        matches!(self.op, Op::FromBits | Op::ToBits) && self.sort.width() == Format::X87.width()
    }

    fn rounds(&self) -> bool {
        matches!(
            self.op,
            Op::Arithmetic(_)
                | Op::Sqrt
                | Op::Fma
                | Op::RoundToIntegral
                | Op::Convert
                | Op::FromInt { .. }
                | Op::ToInt { .. }
        )
    }

    pub fn direct(&self) -> Domain {
        if !self.rounds() {
            return self.direct_exact();
        }
        match self.arg(0).as_singleton() {
            Some(mode) => self.direct_rounded(rounding_of(mode)),
            None => self.arg(0).few().members().fold(Domain::empty(self.sort), |all, mode| {
                all.join(&self.direct_rounded(rounding_of(mode)))
            }),
        }
    }

    fn direct_rounded(&self, mode: Rounding) -> Domain {
        let outcome = match (self.op, self.sort) {
            (Op::Arithmetic(op), _) if self.args[1] == self.args[2] => {
                forward::diagonal(op, self.floats(1), mode)
            }
            (Op::Arithmetic(op), _) => forward::binary(op, self.floats(1), self.floats(2), mode),
            (Op::Sqrt, _) => forward::sqrt(self.floats(1), mode),
            (Op::Fma, _) => forward::fma(self.floats(1), self.floats(2), self.floats(3), mode),
            (Op::RoundToIntegral, _) => forward::round_to_integral(self.floats(1), mode),
            (Op::Convert, Sort::Float(format)) => forward::convert(self.floats(1), format, mode),
            (Op::FromInt { signed }, Sort::Float(format)) => {
                forward::from_int(self.integers(1), signed, format, mode)
            }
            (Op::ToInt { signed }, _) => {
                let conversion = forward::to_int(self.floats(1), self.sort.width(), signed, mode);
                return if conversion.may_fail {
                    conversion.valid.join(self.integers(2))
                } else {
                    conversion.valid
                }
                .into();
            }
            _ => unreachable!("the operation does not round"),
        };
        outcome.all.into()
    }

    fn direct_exact(&self) -> Domain {
        let width = self.sort.width();
        match self.op {
            Op::Not => self.arg(0).truth().map(|truth| !truth).into(),
            Op::And => {
                let truths = || self.args.iter().map(|&arg| self.domains[arg].truth());
                Domain::truths(
                    truths().any(|truth| truth != Some(true)),
                    truths().all(|truth| truth != Some(false)),
                )
            }
            Op::Ite => match self.arg(0).truth() {
                Some(truth) => *self.arg(if truth { 1 } else { 2 }),
                None => self.branch(true).join(&self.branch(false)),
            },
            Op::Same => {
                let (a, b) = (self.arg(0), self.arg(1));
                Domain::truths(
                    a.as_singleton().is_none() || a.as_singleton() != b.as_singleton(),
                    !a.meet(b).is_empty(),
                )
            }
            Op::Compare(relation) => relation
                .cases(true)
                .decide(compare::possible(self.floats(0), self.floats(1)))
                .into(),
            Op::Is(class) => {
                let can_be = |inside| {
                    !self.floats(0).meet(&class.members(self.floats(0).format(), inside)).is_empty()
                };
                Domain::truths(can_be(false), can_be(true))
            }
            Op::Neg => self.floats(0).negated().into(),
            Op::Abs => self.floats(0).abs().into(),
            Op::Math(call) if !self.op.is_determined() => {
                call.enclosure(self.args.iter().map(|&arg| self.domains[arg]))
            }
            _ if let Some(bits) = self.fixed_result() => Domain::singleton(self.sort, bits),
            Op::Math(call) => call.enclosure(self.args.iter().map(|&arg| self.domains[arg])),
            Op::Remainder => MathCall::remainder(self.floats(0).format())
                .enclosure([*self.arg(0), *self.arg(1)].into_iter()),
            Op::Bits(op) => self.integers(0).apply(op.on_sets(), self.integers(1)).into(),
            Op::BitsLess { signed } => {
                Cases::LESS.decide(self.integers(0).compare(self.integers(1), signed)).into()
            }
            Op::Concat => {
                let high = shifted(
                    &self.integers(0).extend(width, false),
                    IntOp::Shl,
                    self.integers(1).width(),
                );
                high.apply(IntOp::Add, &self.integers(1).extend(width, false)).into()
            }
            Op::Extract { low } => {
                shifted(self.integers(0), IntOp::LShr, low).truncate(width).into()
            }
            Op::SignExtend => self.integers(0).extend(width, true).into(),
            Op::FromBits if !self.casts_x87() => FloatSet::full(self.result.floats().format())
                .meet(&forward::from_bits(self.integers(0), self.result.floats().format()))
                .into(),
            Op::ToBits if !self.casts_x87() => forward::to_bits(self.floats(0)).into(),
            _ => Domain::full(self.sort),
        }
    }

    fn fixed_result(&self) -> Option<u128> {
        let values: SmallVec<[u128; 4]> =
            self.args.iter().map(|&arg| self.domains[arg].as_singleton()).collect::<Option<_>>()?;
        self.terms.compute(self.op, self.sort, self.args, &values)
    }

    /// The comparison that decides an `ite`, if it compares one of the branches.
    pub fn guard(&self) -> Option<(Relation, &'a [Term])> {
        let Op::Compare(relation) =
            self.terms.op(*self.args.first().filter(|_| self.op == Op::Ite)?)
        else {
            return None;
        };
        let sides = self.terms.args(self.args[0]);
        sides.iter().any(|side| self.args[1..].contains(side)).then_some((relation, sides))
    }

    /// The values of an `ite`'s branch when that branch is taken. This makes minima, maxima and clamps tight.
    fn branch(&self, taken: bool) -> Domain {
        let branch = self.args[if taken { 1 } else { 2 }];
        let narrowed = |cases, other: Term| {
            compare::narrow_left(cases, self.domains[branch].floats(), self.domains[other].floats())
                .into()
        };
        match self.guard() {
            Some((relation, &[left, right])) if left == branch => {
                narrowed(relation.cases(taken), right)
            }
            Some((relation, &[left, right])) if right == branch => {
                narrowed(relation.cases(taken).swapped(), left)
            }
            _ => self.domains[branch],
        }
    }

    /// Sets `max_ulp_pruned` if that filter, allowed by `max_ulp`, moved a bound.
    pub fn indirect(&self, max_ulp: bool, max_ulp_pruned: &mut bool) -> Narrowings {
        if !self.rounds() {
            return self.indirect_exact();
        }
        if let Some(mode) = self.arg(0).as_singleton() {
            return self.indirect_rounded(rounding_of(mode), max_ulp, max_ulp_pruned);
        }
        // Each operand keeps what some mode needs, and a mode stays only if it leaves every operand a value.
        let mut all: Narrowings = smallvec![(self.args[0], Domain::empty(Sort::Rounding))];
        for mode in self.arg(0).few().members() {
            let mut kept = self.indirect_rounded(rounding_of(mode), max_ulp, max_ulp_pruned);
            if kept.iter().all(|(_, domain)| !domain.is_empty()) {
                kept.insert(0, (self.args[0], Domain::singleton(Sort::Rounding, mode)));
                kept.iter_mut()
                    .zip(&all)
                    .for_each(|((_, domain), (_, earlier))| *domain = domain.join(earlier));
                all = kept;
            }
        }
        all
    }

    fn indirect_rounded(
        &self,
        mode: Rounding,
        max_ulp: bool,
        max_ulp_pruned: &mut bool,
    ) -> Narrowings {
        let result = || self.result.floats();
        let only = match self.op {
            Op::Arithmetic(op) if self.args[1] == self.args[2] => {
                backward::diagonal(op, self.floats(1), result(), mode, Flags::NONE).into()
            }
            Op::Arithmetic(op) => {
                let kept = backward::binary(
                    op,
                    self.floats(1),
                    self.floats(2),
                    result(),
                    mode,
                    backward::Options { max_ulp, ..Default::default() },
                );
                *max_ulp_pruned |= kept.max_ulp_pruned;
                return smallvec![
                    (self.args[1], kept.left.into()),
                    (self.args[2], kept.right.into())
                ];
            }
            Op::Fma => {
                let kept = backward::fma(
                    self.floats(1),
                    self.floats(2),
                    self.floats(3),
                    result(),
                    mode,
                    Flags::NONE,
                );
                return self.args[1..].iter().copied().zip(kept.map(Domain::from)).collect();
            }
            Op::Sqrt => backward::sqrt(self.floats(1), result(), mode, Flags::NONE).into(),
            Op::RoundToIntegral => {
                backward::round_to_integral(self.floats(1), result(), mode).into()
            }
            Op::Convert => backward::convert(self.floats(1), result(), mode, Flags::NONE).into(),
            Op::FromInt { signed } => {
                backward::from_int(self.integers(1), result(), signed, mode).into()
            }
            Op::ToInt { signed } => {
                let may_fail = !self.arg(2).meet(self.result).is_empty();
                backward::to_int(self.floats(1), self.result.integers(), signed, mode, may_fail)
                    .into()
            }
            _ => unreachable!("the operation does not round"),
        };
        smallvec![(self.args[1], only)]
    }

    fn indirect_exact(&self) -> Narrowings {
        match self.op {
            _ if self.sort == Sort::Bool && self.op != Op::Ite => {
                self.result.truth().map_or_else(Narrowings::new, |truth| self.enforce(truth))
            }
            Op::Ite => match self.arg(0).truth() {
                Some(truth) => smallvec![(self.args[if truth { 1 } else { 2 }], *self.result)],
                None => {
                    let fits = |taken| !self.branch(taken).meet(self.result).is_empty();
                    self.first(Domain::truths(fits(false), fits(true)))
                }
            },
            Op::Neg => self.first(self.result.floats().negated()),
            Op::Abs => self.first(backward::abs(self.floats(0), self.result.floats())),
            Op::Math(call) => self.indirect_call(call),
            Op::Remainder => self.indirect_call(MathCall::remainder(self.floats(0).format())),
            Op::Bits(op) => self.both(self.integers(0).narrow(
                op.on_sets(),
                self.integers(1),
                self.result.integers(),
            )),
            Op::Concat => {
                let (whole, low) = (self.result.integers(), self.integers(1).width());
                self.both((
                    shifted(whole, IntOp::LShr, low).truncate(whole.width() - low),
                    whole.truncate(low),
                ))
            }
            Op::Extract { low } => {
                let (whole, slice) = (self.integers(0), self.result.integers());
                let lowered = shifted(whole, IntOp::LShr, low).narrow_resize(slice, false);
                let kept = whole
                    .narrow(IntOp::LShr, &IntSet::singleton(whole.width(), low.into()), &lowered)
                    .0;
                self.first(kept.with_known_bits(
                    (slice.known_zeros() & mask(slice.width())) << low,
                    slice.known_ones() << low,
                ))
            }
            Op::SignExtend => {
                self.first(self.integers(0).narrow_resize(self.result.integers(), true))
            }
            Op::FromBits if !self.casts_x87() => {
                self.first(backward::from_bits(self.integers(0), self.result.floats()))
            }
            Op::ToBits if !self.casts_x87() => {
                self.first(backward::to_bits(self.floats(0), self.result.integers()))
            }
            _ => Narrowings::new(),
        }
    }

    /// Narrows the operands of a Boolean whose value is known.
    fn enforce(&self, truth: bool) -> Narrowings {
        match self.op {
            Op::Not => self.first(!truth),
            Op::And if truth => self.args.iter().map(|&arg| (arg, true.into())).collect(),
            Op::And => {
                let mut open =
                    self.args.iter().filter(|&&arg| self.domains[arg].truth() != Some(true));
                match (open.next(), open.next()) {
                    (Some(&last), None) => smallvec![(last, false.into())],
                    _ => Narrowings::new(),
                }
            }
            Op::Same if truth => self.both((*self.arg(1), *self.arg(0))),
            Op::Same => {
                let other_than = |own: &Domain, other: &Domain| {
                    other.as_singleton().map_or(*own, |bits| own.without(bits))
                };
                self.both((
                    other_than(self.arg(0), self.arg(1)),
                    other_than(self.arg(1), self.arg(0)),
                ))
            }
            Op::Compare(relation) => {
                self.both(compare::narrow(relation.cases(truth), self.floats(0), self.floats(1)))
            }
            Op::Is(class) => self.first(class.members(self.floats(0).format(), truth)),
            Op::BitsLess { signed } => self.both(self.integers(0).narrow_comparison(
                Relation::Less.cases(truth),
                self.integers(1),
                signed,
            )),
            _ => Narrowings::new(),
        }
    }

    fn indirect_call(&self, call: MathCall) -> Narrowings {
        let mut operands: SmallVec<[math::Value; 3]> =
            self.args.iter().map(|&arg| to_math(self.domains[arg])).collect();
        math::backward(
            call.function,
            call.format,
            call.rounding,
            &mut operands,
            &to_math(*self.result),
            Flags::NONE,
        );
        self.args.iter().copied().zip(operands.into_iter().map(from_math)).collect()
    }

    fn first(&self, kept: impl Into<Domain>) -> Narrowings {
        smallvec![(self.args[0], kept.into())]
    }

    fn both<T: Into<Domain>>(&self, (first, second): (T, T)) -> Narrowings {
        smallvec![(self.args[0], first.into()), (self.args[1], second.into())]
    }
}
