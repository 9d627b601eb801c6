//! The arithmetic of one run at one precision.
//!
//! A real that no float holds is NaN-boxed: it passes through the interpreter as a NaN whose
//! payload is its index in a table. So memory, calls and copies need no change.

use std::collections::BTreeMap;

use floatproof_float::{BinaryOp, Float, Format, MathFunction};
use floatproof_program::interpreter::{
    Arithmetic, Base, Evaluated, Pointer, Run, Scalar, evaluate,
};
use floatproof_program::{Cast, Kind, Kinds, Op, Rules, Signedness, Type};

use crate::functions::{apply, finite};
use crate::real::{
    self, Context, Real, exponent_above, from_finite, is_negative, is_zero, to_float,
};

/// The tag of a NaN-boxed real: the first bits of the fraction, and their number.
const TAG: (u128, u32) = (0b1011, 4);
/// Exponents stay far from where they would overflow.
const MAX_EXPONENT: isize = 1 << 50;
/// What an elementary function costs, in operations.
const FUNCTION_EFFORT: u64 = 150;

/// A float of the program.
#[derive(Clone, Debug)]
pub enum Number {
    /// One that its format holds.
    Representable(Float),
    /// Any other, and whether it has been computed without rounding.
    Real(Real, Format, bool),
}

impl Number {
    fn real(&self) -> Option<Real> {
        match self {
            Number::Representable(value) => value.is_finite().then(|| from_finite(*value)),
            Number::Real(value, ..) => Some(value.clone()),
        }
    }

    fn is_exact(&self) -> bool {
        !matches!(self, Number::Real(.., false))
    }

    fn nearest(&self) -> Float {
        match self {
            Number::Representable(value) => *value,
            Number::Real(value, format, _) => to_float(value, *format).0,
        }
    }

    /// The nearest float, except that it neither overflows nor underflows to zero.
    fn saturated(&self) -> Float {
        let nearest = self.nearest();
        match self {
            Number::Real(value, format, _) if nearest.is_zero() && !is_zero(value) => {
                Float::min_subnormal(*format).with_sign(is_negative(value))
            }
            Number::Real(value, format, _) if nearest.is_infinite() => {
                Float::max_finite(*format).with_sign(is_negative(value))
            }
            _ => nearest,
        }
    }

    pub fn is_in_range(&self) -> bool {
        self.nearest().is_normal() || self.real().is_some_and(|value| is_zero(&value))
    }

    /// Whether two results have the same first 60 bits.
    pub fn is_near(&self, other: &Number) -> bool {
        let (Some(a), Some(b)) = (self.real(), other.real()) else {
            return self.nearest() == other.nearest();
        };
        let difference = Context::new(64).sub(&a, &b).ok().and_then(finite);
        difference.is_some_and(|(gap, _)| {
            is_zero(&gap) || !is_zero(&a) && exponent_above(&gap) < exponent_above(&a) - 60
        })
    }

    /// `None` for NaN.
    pub fn text(&self) -> Option<String> {
        match self.real() {
            Some(value) if !self.is_in_range() => real::scientific(&value),
            _ => Some(self.nearest()).filter(|it| !it.is_nan()).map(|it| it.to_string()),
        }
    }
}

pub struct BigArithmetic<'r> {
    rules: &'r Rules,
    context: Context,
    table: Vec<Number>,
    /// Where floats have been stored.
    stored: BTreeMap<Pointer, Format>,
    /// The operations that it may still do.
    pub effort: u64,
    pub has_rounded: bool,
    /// Whether a difference or a comparison had catastrophic cancellation.
    pub has_cancelled: bool,
}

impl<'r> BigArithmetic<'r> {
    pub fn new(precision: usize, effort: u64, rules: &'r Rules) -> Self {
        Self {
            rules,
            context: Context::new(precision),
            table: Vec::new(),
            stored: BTreeMap::new(),
            effort,
            has_rounded: false,
            has_cancelled: false,
        }
    }

    /// The floats that a run has returned or left for its caller; `None` if one is NaN.
    pub fn results(&self, run: &Run) -> Option<Vec<Number>> {
        let is_visible =
            |address: &Pointer| matches!(address.base, Base::Input(_) | Base::Global(_));
        let mut addresses: Vec<_> =
            self.stored.iter().filter(|(address, _)| is_visible(address)).collect();
        addresses.sort_by_key(|(address, _)| matches!(address.base, Base::Global(_)));
        let left = addresses
            .into_iter()
            .filter_map(|(&address, &format)| run.load(address, Type::Float(format)));
        let floats = run.results.last()?.iter().copied().chain(left).filter_map(Scalar::float);
        floats.map(|value| Some(self.number(value)).filter(|it| !it.nearest().is_nan())).collect()
    }

    fn number(&self, value: Float) -> Number {
        match index_in(value).and_then(|index| self.table.get(index)) {
            // The sign bit of the NaN negates the real.
            Some(Number::Real(real, format, exact)) if value.is_negative() => {
                Number::Real(real::with_sign(real, !is_negative(real)), *format, *exact)
            }
            Some(number) => number.clone(),
            None => Number::Representable(value),
        }
    }

    fn float(&mut self, (value, is_exact): (Real, bool), format: Format) -> Option<Scalar> {
        self.has_rounded |= !is_exact;
        if exponent_above(&value).abs() > MAX_EXPONENT {
            return None;
        } else if is_exact && let (float, true) = to_float(&value, format) {
            return Some(Scalar::Float(float));
        }
        let payload_bits = format.fraction_bits().checked_sub(TAG.1)?;
        let index = Some(self.table.len() as u128).filter(|index| index >> payload_bits == 0)?;
        self.table.push(Number::Real(value, format, is_exact));
        let bits = format.infinity_bits() | TAG.0 << payload_bits | index;
        Some(Scalar::Float(Float::from_bits(format, bits)))
    }

    fn spend(&mut self, operations: u64) -> Option<()> {
        let words = (self.context.precision() / 128) as u64;
        let growth = if operations > 1 { words * words.isqrt() } else { words.div_ceil(3) };
        self.effort = self.effort.checked_sub(operations * growth)?;
        Some(())
    }

    /// Adds, and records catastrophic cancellation of inexact terms.
    fn add(&mut self, a: &Real, b: &Real, are_exact: bool) -> Option<(Real, bool)> {
        let (sum, is_exact) = finite(self.context.add(a, b).ok()?)?;
        let cancelled_bits = if is_zero(&sum) {
            isize::MAX
        } else {
            exponent_above(a).max(exponent_above(b)) - exponent_above(&sum)
        };
        let cancels =
            !is_zero(a) && !is_zero(b) && cancelled_bits > self.context.precision() as isize - 80;
        self.has_cancelled |= cancels && !are_exact;
        Some((sum, is_exact))
    }

    /// An operation on finite numbers; `None` if it has no finite result or is not known here.
    fn on_reals(&mut self, op: &Op, reals: &[Real], are_exact: bool, ty: Type) -> Option<Scalar> {
        let negated = |value: &Real| real::with_sign(value, !is_negative(value));
        let (value, is_exact) = match (op, reals) {
            (Op::Float(BinaryOp::Add, ..), [a, b]) => self.add(a, b, are_exact)?,
            (Op::Float(BinaryOp::Sub, ..), [a, b]) => self.add(a, &negated(b), are_exact)?,
            (Op::Float(BinaryOp::Mul, ..), [a, b]) => finite(self.context.mul(a, b).ok()?)?,
            (Op::Float(BinaryOp::Div, ..), [a, b]) => finite(self.context.div(a, b).ok()?)?,
            (Op::Math(MathFunction::Fma, _), [a, b, c]) => {
                let (product, is_exact) = finite(self.context.mul(a, b).ok()?)?;
                let (sum, is_also_exact) = self.add(&product, c, are_exact && is_exact)?;
                (sum, is_exact && is_also_exact)
            }
            (&Op::Math(function, _), _) => {
                self.spend(if function.is_exact() { 1 } else { FUNCTION_EFFORT })?;
                apply(function, reals, self.context)?
            }
            (Op::FloatCompare(relations, ..), [a, b]) => {
                self.add(a, &negated(b), are_exact)?;
                return Some(relations.hold(Some(a.cmp(b))).into());
            }
            (Op::Cast(Cast::FloatToFloat | Cast::IntToFloat(_), _), [a]) => (a.clone(), true),
            (&Op::Cast(Cast::FloatToInt(signedness), _), [a]) if exponent_above(a) < 127 => {
                let whole = if exponent_above(a) <= 0 {
                    0
                } else {
                    i128::try_from(a.to_int().value()).ok()?
                };
                let value = Scalar::from_bits(ty, whole as u128);
                return (value.extended(signedness) == whole).then_some(value);
            }
            _ => return None,
        };
        let Type::Float(format) = ty else { return None };
        // Zero times anything is exactly zero.
        let is_exact_zero = matches!(op, Op::Float(BinaryOp::Mul, ..)) && is_zero(&value);
        self.float((value, is_exact && are_exact || is_exact_zero), format)
    }
}

/// The index of the real that a float stands for.
fn index_in(value: Float) -> Option<usize> {
    let payload_bits = value.format().fraction_bits().checked_sub(TAG.1)?;
    let fraction = value.magnitude().checked_sub(value.format().infinity_bits())?;
    (fraction >> payload_bits == TAG.0).then(|| (fraction ^ TAG.0 << payload_bits) as usize)
}

/// Whether an integer looks like the bits, or the upper bits, of a float that stands for a real.
fn is_punned(value: Scalar) -> bool {
    let like = |format, bits| index_in(Float::from_bits(format, bits)).is_some();
    match value {
        Scalar::Int { width: 64, bits } => like(Format::BINARY64, bits),
        Scalar::Int { width: 32, bits } => {
            like(Format::BINARY32, bits) || like(Format::BINARY64, bits << 32)
        }
        Scalar::Int { width: 16, bits } => bits == 0x7fff,
        _ => false,
    }
}

impl Arithmetic for BigArithmetic<'_> {
    fn evaluate(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Evaluated> {
        let without_exception =
            |value| Some(Evaluated { value, raised: Kinds::NONE, arbitrary: false });
        let is_floating =
            matches!(ty, Type::Float(_)) || operands.iter().any(|it| it.float().is_some());
        if !self.table.is_empty() && operands.iter().any(|&value| is_punned(value)) {
            return None;
        } else if !is_floating || matches!(op, Op::Negate(_)) {
            let outcome = evaluate(op, operands, ty, self.rules).filter(|it| !it.arbitrary)?;
            return without_exception(outcome.value);
        }
        self.spend(1)?;
        let numbers: Vec<Option<Number>> =
            operands.iter().map(|it| Some(self.number(it.float()?))).collect();
        let signedness = match op {
            &Op::Cast(Cast::IntToFloat(signedness), _) => signedness,
            _ => Signedness::Signed,
        };
        let reals: Option<Vec<Real>> = (numbers.iter().zip(operands))
            .map(|(number, operand)| match number {
                Some(number) => number.real(),
                None => Some(Real::new(operand.extended(signedness).into(), 0)),
            })
            .collect();
        let are_exact = numbers.iter().flatten().all(Number::is_exact);
        if let Some(value) =
            reals.as_ref().and_then(|reals| self.on_reals(op, reals, are_exact, ty))
        {
            return without_exception(value);
        }
        // The format's own arithmetic decides the rest: infinities, poles, domains and bits.
        let floats: Vec<Scalar> = (numbers.iter().zip(operands))
            .map(|(number, &operand)| {
                number.as_ref().map_or(operand, |it| Scalar::Float(it.saturated()))
            })
            .collect();
        let outcome = evaluate(op, &floats, ty, self.rules).filter(|it| !it.arbitrary)?;
        let is_special = reals.is_none()
            || [Kind::Invalid, Kind::DivideByZero]
                .iter()
                .any(|&kind| outcome.raised.contains(kind));
        let are_representable =
            numbers.iter().flatten().all(|it| matches!(it, Number::Representable(_)));
        let is_exact = !matches!(op, Op::Math(function, _) if !function.is_exact());
        (is_special || are_representable && is_exact && outcome.raised.is_empty())
            .then(|| without_exception(outcome.value))?
    }

    fn store(&mut self, to: Pointer, value: Scalar) {
        match value.float() {
            Some(value) => self.stored.insert(to, value.format()),
            None => self.stored.remove(&to),
        };
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) {
        let floats = self.stored.range(from..from.plus(length as i64).max(from));
        let moved: Vec<_> = floats
            .map(|(address, &format)| (to.plus(address.offset - from.offset), format))
            .collect();
        self.stored.extend(moved);
    }
}
