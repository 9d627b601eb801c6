//! From operands to a result.

use floatproof_float::Rounding;
use floatproof_range::{FloatSet, IntOp, Relation as Cases, compare, forward};
use smallvec::SmallVec;

use super::{Projection, shifted};
use crate::propagate::Domain;
use crate::term::{MathCall, Op};
use crate::value::{Sort, rounding_of};

impl Projection<'_> {
    /// A set that holds every result of the operands' members.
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
                let valid = conversion.valid;
                return Domain::Bits(if conversion.may_fail {
                    valid.join(self.integers(2))
                } else {
                    valid
                });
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
            Op::FromBits if !self.casts_x87() => {
                // Terms have one NaN, so the meet drops the mark of a signalling one.
                let format = self.result.floats().format();
                FloatSet::full(format).meet(&forward::from_bits(self.integers(0), format)).into()
            }
            Op::ToBits if !self.casts_x87() => forward::to_bits(self.floats(0)).into(),
            _ => Domain::full(self.sort),
        }
    }

    /// The result, if every operand has one value left.
    fn fixed_result(&self) -> Option<u128> {
        let values: SmallVec<[u128; 4]> =
            self.args.iter().map(|&arg| self.domains[arg].as_singleton()).collect::<Option<_>>()?;
        self.terms.compute(self.op, self.sort, self.args, &values)
    }
}
