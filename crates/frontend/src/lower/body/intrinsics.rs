//! LLVM's intrinsic functions.

use floatproof_environment::Mark;
use floatproof_environment::library::{Call, prints_argument_list};
use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_program::Signedness::{self, Signed, Unsigned};
use floatproof_program::{
    BitsOp, Cast, Constant, FloatRelations, IntOp, IntPredicate, NondetReason, Op, Scalars, Stop,
    Type, ValueId,
};
use smallvec::smallvec;

use super::Lowering;
use crate::rewrite::reads_list;

/// The intrinsics on floats that are also modelled for vectors.
const LANEWISE: [&str; 13] = [
    "sqrt",
    "fma",
    "fabs",
    "copysign",
    "minnum",
    "maxnum",
    "floor",
    "ceil",
    "trunc",
    "round",
    "roundeven",
    "rint",
    "nearbyint",
];

impl Lowering<'_, '_> {
    /// A call of `llvm.` followed by `name`.
    pub fn intrinsic(&mut self, name: &str, call: &Call<'_>) -> Option<Scalars> {
        let name = name.strip_prefix("experimental.constrained.").unwrap_or(name);
        let base = name.split('.').next()?;
        Some(match (base, call.arguments) {
            // What volatile memory holds says nothing of what a read of it gives.
            ("memcpy" | "memmove", &[_, source, _, volatile])
                if self.code.known_bits(volatile) != Some(0)
                    && !self.slots.contains_key(&source) =>
            {
                self.unsupported("a copy of a volatile struct", &[])
            }
            ("memcpy" | "memmove", &[target, source, length, _]) => {
                self.code.effect(Op::Copy { target, source, length })
            }
            ("memset", &[target, byte, length, _]) => {
                self.code.effect(Op::Fill { target, byte, length })
            }
            ("lifetime" | "stackrestore" | "assume" | "prefetch" | "donothing" | "va_end", _) => {
                smallvec![]
            }
            ("experimental", _) if name.contains("noalias") => smallvec![],
            ("va_start" | "va_copy", _) if self.only_prints_its_arguments() => smallvec![],
            ("stacksave" | "invariant", _) => self.code.zeros(call.results),
            ("expect" | "threadlocal" | "launder" | "strip" | "arithmetic", &[value, ..]) => {
                smallvec![value]
            }
            // A debugger may let the program go on.
            ("debugtrap", _) => {
                let (resumed, ended) = self.code.fork_for_proofs();
                self.code.block = ended;
                self.library().end_run(Stop::Exit);
                self.code.block = resumed;
                smallvec![]
            }
            ("trap" | "ubsantrap", _) => self.library().end_run(Stop::Exit),
            ("is", _) if name.starts_with("is.constant") => {
                self.mark(Mark::Skip(0));
                // An optimiser may find that it is.
                smallvec![self.code.emit(Op::Nondet(NondetReason::OtherBuild), Type::BOOL)]
            }
            ("is", &[value, mask]) => {
                let mask = self.code.known_bits(mask)? as u32;
                smallvec![self.library().is_in_class(value, mask)?]
            }
            (_, &[a, b]) if name.contains(".with.overflow.") => self.with_overflow(base, a, b)?,
            ("frexp", operands) if call.results.get(1) == Some(&Type::Int(32)) => smallvec![
                self.library().math(MathFunction::FrexpFraction, operands)?,
                self.library().math(MathFunction::FrexpExponent, operands)?
            ],
            _ if call.results.len() > 1 && LANEWISE.contains(&base) => {
                self.lanewise(base, name, call)?
            }
            _ if call.results.len() != 1 => return None,
            (_, &[first, ..]) if self.code.format(first).is_some() => {
                smallvec![self.float_intrinsic(base, name, call)?]
            }
            _ => smallvec![self.integer_intrinsic(base, name, call.arguments)?],
        })
    }

    /// An intrinsic on vectors, as one on scalars for each lane.
    fn lanewise(&mut self, base: &str, name: &str, call: &Call<'_>) -> Option<Scalars> {
        let lanes = (0..call.results.len()).map(|lane| {
            let operands = call.arguments.iter().copied().skip(lane).step_by(call.results.len());
            let (arguments, results) = (&Vec::from_iter(operands), &call.results[lane..=lane]);
            self.float_intrinsic(base, name, &Call { arguments, results, ..*call })
        });
        lanes.collect()
    }

    /// Whether a variadic function hands its arguments to `vprintf` or its like, and reads none.
    fn only_prints_its_arguments(&self) -> bool {
        let statements = || self.source.iter().flat_map(|block| &block.statements);
        let prints =
            statements().any(|statement| statement.callee().is_some_and(prints_argument_list));
        prints && !statements().any(|step| reads_list(step.text))
    }

    fn float_intrinsic(&mut self, base: &str, name: &str, call: &Call<'_>) -> Option<ValueId> {
        let ty = call.results[0];
        match (base, call.arguments) {
            ("fmuladd", &[a, b, c]) => {
                let product = self.compute(Op::Float(BinaryOp::Mul, a, b), ty);
                Some(self.compute(Op::Float(BinaryOp::Add, product, c), ty))
            }
            ("minnum" | "minimumnum", operands) => {
                self.library().math(MathFunction::Fmin, operands)
            }
            ("maxnum" | "maximumnum", operands) => {
                self.library().math(MathFunction::Fmax, operands)
            }
            ("fptosi" | "fptoui", &[value]) if name.contains(".sat.") => {
                let signedness = if base == "fptosi" { Signed } else { Unsigned };
                self.saturate(value, ty, signedness)
            }
            ("powi", &[x, n]) => self.integer_power(x, n),
            _ => self.library().math_call(base, call)?.first().copied(),
        }
    }

    /// Rust's `as`: it clamps, turns NaN into zero, and raises nothing.
    fn saturate(&mut self, value: ValueId, ty: Type, signedness: Signedness) -> Option<ValueId> {
        let (Type::Int(width), format) = (ty, self.code.format(value)?) else { return None };
        let digits = width - u8::from(signedness == Signed);
        let limit = Float::one(format).scale(digits.into(), Default::default()).0;
        let greatest = u128::MAX.checked_shr(128 - u32::from(digits))? as i128;
        let (floor, least) = match signedness {
            Signed => (-limit, !greatest),
            Unsigned => (Float::zero(format, false), 0),
        };
        let zero = self.code.float(Float::zero(format, false));
        let (limit, floor) = (self.code.float(limit), self.code.float(floor));
        let above = self.code.compare_floats(FloatRelations::AT_LEAST, value, limit);
        let below = self.code.compare_floats(FloatRelations::AT_MOST, value, floor);
        let nan = self.code.compare_floats(FloatRelations::UNORDERED, value, value);
        let safe =
            [above, below, nan].into_iter().fold(value, |x, bad| self.code.select(bad, zero, x));
        let converted = self.code.emit(Op::Cast(Cast::FloatToInt(signedness), safe), ty);
        let (greatest, least) = (self.code.int(width, greatest), self.code.int(width, least));
        let clamped = self.code.select(above, greatest, converted);
        Some(self.code.select(below, least, clamped))
    }

    fn integer_intrinsic(
        &mut self,
        base: &str,
        name: &str,
        operands: &[ValueId],
    ) -> Option<ValueId> {
        let ty = self.code.ty(*operands.first()?);
        let signedness = if base.starts_with('s') { Signed } else { Unsigned };
        Some(match (base, operands) {
            ("ctlz" | "cttz", &[x, needs_a_one]) => {
                let op = if base == "ctlz" { BitsOp::LeadingZeros } else { BitsOp::TrailingZeros };
                let count = self.code.emit(Op::Bits(op, x), ty);
                if self.code.known_bits(needs_a_one) == Some(0) {
                    return Some(count);
                }
                let [zero, any] =
                    [Constant::zero(ty), Constant::Undefined(ty)].map(|it| self.code.constant(it));
                let is_zero = self.code.compare(IntPredicate::Equal, x, zero);
                self.code.select(is_zero, any, count)
            }
            ("ctpop", &[x]) => self.code.emit(Op::Bits(BitsOp::Ones, x), ty),
            ("bswap", &[x]) => self.code.emit(Op::Bits(BitsOp::SwapBytes, x), ty),
            ("abs", &[x, _]) => self.code.absolute(x),
            ("smin" | "umin" | "smax" | "umax", &[a, b]) => {
                let less = self.code.compare(IntPredicate::Less(signedness), a, b);
                let (then, otherwise) = if base.ends_with("min") { (a, b) } else { (b, a) };
                self.code.select(less, then, otherwise)
            }
            ("scmp" | "ucmp", &[a, b]) => {
                let width = name
                    .split('.')
                    .nth(1)?
                    .strip_prefix('i')?
                    .parse()
                    .ok()
                    .filter(|w| (2..=128).contains(w))?;
                let [above, below] = [(b, a), (a, b)].map(|(x, y)| {
                    let less = self.code.compare(IntPredicate::Less(signedness), x, y);
                    self.code.resize(less, width, Unsigned)
                });
                self.code.arithmetic(IntOp::Sub, above?, below?)
            }
            ("uadd" | "usub", &[a, b]) if name.contains(".sat.") => {
                let [wrapped, overflow] = self.with_overflow(base, a, b)?[..] else { return None };
                let end = self.code.int(self.code.width(a)?, if base == "uadd" { -1 } else { 0 });
                self.code.select(overflow, end, wrapped)
            }
            ("sadd" | "ssub", &[a, b]) if name.contains(".sat.") => {
                let [wrapped, overflow] = self.with_overflow(base, a, b)?[..] else { return None };
                // An overflow leaves the range on the side of the first operand.
                let (width, is_negative) = (self.code.width(a)?, self.code.is_negative(a));
                let least = -1 << (width - 1);
                let [least, greatest] = [least, !least].map(|it| self.code.int(width, it));
                let end = self.code.select(is_negative, least, greatest);
                self.code.select(overflow, end, wrapped)
            }
            ("fshl" | "fshr", &[high, low, count]) => self.funnel_shift(base, high, low, count)?,
            _ => return None,
        })
    }

    /// The wrapped result, and whether it differs from the one at twice the width.
    fn with_overflow(&mut self, base: &str, a: ValueId, b: ValueId) -> Option<Scalars> {
        let signedness = if base.starts_with('s') { Signed } else { Unsigned };
        let op = match base.get(1..)? {
            "add" => IntOp::Add,
            "sub" => IntOp::Sub,
            "mul" => IntOp::Mul,
            _ => return None,
        };
        let wide = self.code.width(a).filter(|&width| width <= 64)? * 2;
        let wrapped = self.code.arithmetic(op, a, b);
        let [a, b, widened] =
            [a, b, wrapped].map(|value| self.code.resize(value, wide, signedness));
        let exact = self.code.arithmetic(op, a?, b?);
        Some(smallvec![wrapped, self.code.compare(IntPredicate::NotEqual, exact, widened?)])
    }

    fn funnel_shift(
        &mut self,
        base: &str,
        high: ValueId,
        low: ValueId,
        count: ValueId,
    ) -> Option<ValueId> {
        let width = self.code.width(high).filter(|&width| width <= 64)?;
        let modulus = self.code.int(width, width.into());
        let count = self.code.arithmetic(IntOp::Rem(Unsigned), count, modulus);
        let [high, low, count, half] =
            [high, low, count, modulus].map(|value| self.code.resize(value, width * 2, Unsigned));
        let upper = self.code.arithmetic(IntOp::ShiftLeft, high?, half?);
        let mut both = self.code.arithmetic(IntOp::Or, upper, low?);
        if base == "fshl" {
            both = self.code.arithmetic(IntOp::ShiftLeft, both, count?);
        }
        let dropped = if base == "fshl" { half? } else { count? };
        let shifted = self.code.arithmetic(IntOp::ShiftRight(Unsigned), both, dropped);
        self.code.resize(shifted, width, Unsigned)
    }
}
