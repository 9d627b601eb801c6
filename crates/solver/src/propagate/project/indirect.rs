//! From a result to its operands.

use floatproof_float::{Flags, Rounding};
use floatproof_range::{IntOp, IntSet, backward, compare, math};
use smallvec::{SmallVec, smallvec};

use super::sets::{from_math, to_math};
use super::{Projection, shifted};
use crate::propagate::Domain;
use crate::term::{MathCall, Op, Relation, Term};
use crate::value::{Sort, mask, rounding_of};

/// Operands, each with a set that holds the values it may keep.
type Narrowings = SmallVec<[(Term, Domain); 3]>;

impl Projection<'_> {
    /// What the operands keep, given the result.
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
            call.mode,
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
