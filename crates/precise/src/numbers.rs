//! The arithmetic of one run at one precision.

use std::cmp::Ordering;

use floatproof_float::{BinaryOp, Float, Format, MathFunction};
use floatproof_program::interpreter::{Arithmetic, Evaluated, Pointer, Scalar, evaluate};
use floatproof_program::{Cast, Kind, Kinds, Op, Rules, Signedness, Type};

use crate::boxes::{Boxes, Number};
use crate::functions::{apply, finite};
use crate::outputs::Stores;
use crate::real::{self, Context, Real, exponent_above, is_negative, is_zero, to_float};

/// Exponents stay far from where they would overflow.
const MAX_EXPONENT: isize = 1 << 58;
/// What an elementary function costs, in operations.
const FUNCTION_EFFORT: u64 = 150;
/// The exceptions that do not come from the limits of a format.
const OF_DOMAINS: Kinds = Kinds::of(&[Kind::Invalid, Kind::DivideByZero, Kind::Conversion]);

pub struct BigArithmetic<'r> {
    rules: &'r Rules,
    context: Context,
    boxes: Boxes,
    pub stores: Stores,
    /// If set, it chooses how far each input and constant is [moved](BigArithmetic::nudged).
    pub nudge: Option<u32>,
    /// The operations that it may still do.
    pub effort: u64,
    pub has_rounded: bool,
    /// Whether a difference or a comparison had catastrophic cancellation.
    pub has_cancelled: bool,
    /// Whether an operation was outside its domain.
    pub has_raised: bool,
    /// Whether an operation was left to the format's own arithmetic.
    pub has_used_host: bool,
}

impl<'r> BigArithmetic<'r> {
    pub fn new(precision: usize, effort: u64, rules: &'r Rules) -> Self {
        Self {
            rules,
            context: Context::new(precision),
            boxes: Boxes::default(),
            stores: Stores::default(),
            nudge: None,
            effort,
            has_rounded: false,
            has_cancelled: false,
            has_raised: false,
            has_used_host: false,
        }
    }

    pub fn number(&self, value: Float) -> Number {
        match (self.boxes.open(value), self.nudge) {
            (Number::Representable(value), Some(pattern)) => Self::nudged(value, pattern),
            (number, _) => number,
        }
    }

    /// A float moved by a few ulps, if it has so many digits that it stands for a number near it.
    /// Equal magnitudes move alike, and odd patterns move the other way than even ones.
    fn nudged(value: Float, pattern: u32) -> Number {
        let format = value.format();
        let digits = || (value.highest_bit() - value.lowest_bit()) as u32;
        if !value.is_normal() || 3 * digits() < 2 * format.precision() {
            return Number::Representable(value);
        }
        let hash = (value.magnitude() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let ulps = 2 + i128::from(hash >> (40 + 4 * pattern) & 7);
        let is_outward = (hash >> 63) as u32 == pattern & 1;
        let (significand, exponent) = value.decompose();
        let moved = significand as i128 + if is_outward { ulps } else { -ulps };
        let moved = if value.is_negative() { -moved } else { moved };
        Number::Real(Real::new(moved.into(), exponent as isize), format, true)
    }

    fn float(&mut self, (value, is_exact): (Real, bool), format: Format) -> Option<Scalar> {
        self.has_rounded |= !is_exact;
        if exponent_above(&value).abs() > MAX_EXPONENT {
            return None;
        }
        // A result stays in its box while nudging, which is only for inputs and constants.
        let float = (is_exact && self.nudge.is_none()).then(|| to_float(&value, format));
        match float {
            Some((float, true)) => Some(Scalar::Float(float)),
            _ => self.boxes.add(value, format, is_exact).map(Scalar::Float),
        }
    }

    fn spend(&mut self, operations: u64) -> Option<()> {
        let words = (self.context.precision() / 128) as u64;
        let growth = if operations > 1 { words * words.isqrt() } else { words.div_ceil(3) };
        let left = self.effort.checked_sub(operations * growth);
        self.effort = left.unwrap_or(0);
        left.map(drop)
    }

    /// Adds. If inexact terms cancel but for their last bits, what is left is this arithmetic's own
    /// rounding error, and the sum is zero. A higher precision has to agree.
    fn add(&mut self, a: &Real, b: &Real, are_exact: bool) -> Option<(Real, bool)> {
        let (sum, is_exact) = finite(self.context.add(a, b).ok()?)?;
        if are_exact || is_zero(a) || is_zero(b) {
            return Some((sum, is_exact));
        }
        let precision = self.context.precision() as isize;
        let kept = match is_zero(&sum) {
            true => 0,
            false => precision + exponent_above(&sum) - exponent_above(a).max(exponent_above(b)),
        };
        let is_noise = kept < (precision / 4).max(40);
        self.has_cancelled |= kept < 80 || is_noise;
        Some((if is_noise { Real::zero() } else { sum }, is_exact))
    }

    /// The integer that an inexact value is but for rounding errors, or else the value. Domains end
    /// at integers, and so do the steps of `floor`.
    fn snapped(&mut self, value: &Real) -> Option<Real> {
        if !(0..=64).contains(&exponent_above(value)) {
            return Some(value.clone());
        }
        let (whole, _) = apply(MathFunction::Round, std::slice::from_ref(value), self.context)?;
        let (gap, _) = self.add(value, &negated(&whole), false)?;
        Some(if is_zero(&gap) { whole } else { value.clone() })
    }

    /// An operation on finite numbers; `None` if it has no finite result or is not known here.
    fn on_reals(&mut self, op: &Op, reals: &[Real], are_exact: bool, ty: Type) -> Option<Scalar> {
        use MathFunction as M;
        let (value, is_exact) = match (op, reals) {
            (Op::Float(BinaryOp::Add, ..), [a, b]) => self.add(a, b, are_exact)?,
            (Op::Float(BinaryOp::Sub, ..), [a, b]) => self.add(a, &negated(b), are_exact)?,
            (Op::Float(BinaryOp::Mul, ..), [a, b]) => finite(self.context.mul(a, b).ok()?)?,
            (Op::Float(BinaryOp::Div, ..), [a, b]) => finite(self.context.div(a, b).ok()?)?,
            (Op::Math(M::Fma, _), [a, b, c]) => {
                let (product, is_exact) = finite(self.context.mul(a, b).ok()?)?;
                let (sum, is_also_exact) = self.add(&product, c, are_exact && is_exact)?;
                (sum, is_exact && is_also_exact)
            }
            (&Op::Math(function, _), _) => {
                self.spend(match function {
                    M::Sqrt => 8,
                    _ if function.is_exact() => 1,
                    _ => FUNCTION_EFFORT,
                })?;
                apply(function, reals, self.context)?
            }
            (Op::FloatCompare(relations, ..), [a, b]) => {
                let (gap, _) = self.add(a, &negated(b), are_exact)?;
                let order = if is_zero(&gap) { Ordering::Equal } else { a.cmp(b) };
                return Some(relations.hold(Some(order)).into());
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

    /// The format's own arithmetic decides the rest: infinities, poles, domains, bits, and the
    /// functions that are not elementary.
    fn on_floats(
        &mut self,
        op: &Op,
        operands: &[Scalar],
        numbers: &[Option<Number>],
        ty: Type,
    ) -> Option<Evaluated> {
        let floats: Vec<Scalar> = (numbers.iter().zip(operands))
            .map(|(number, &own)| number.as_ref().map_or(own, |it| Scalar::Float(it.stand_in())))
            .collect();
        let outcome = evaluate(op, &floats, ty, self.rules)?;
        // Only a conversion out of range gets here, though the nearest float may be within it.
        let is_conversion = matches!(op, Op::Cast(Cast::FloatToInt(_), _));
        let raised =
            outcome.raised & OF_DOMAINS | Kinds::from(Kind::Conversion).when(is_conversion);
        self.has_used_host = true;
        self.has_raised |= !raised.is_empty();
        let is_special = !raised.is_empty()
            || floats.iter().filter_map(|it| it.float()).any(|it| !it.is_finite());
        let is_faithful = |it: &Number| matches!(it, Number::Representable(_)) || it.is_in_range();
        let is_close = outcome.raised.is_empty() && numbers.iter().flatten().all(is_faithful);
        (self.effort > 0 && (is_special || is_close)).then_some(Evaluated { raised, ..outcome })
    }
}

fn negated(value: &Real) -> Real {
    real::with_sign(value, !is_negative(value))
}

/// Whether an operation does something sudden where its operand is an integer.
fn breaks_at_integers(op: &Op) -> bool {
    use MathFunction::*;
    matches!(
        op,
        Op::Cast(Cast::FloatToInt(_), _)
            | Op::Math(Acos | Asin | Acosh | Atanh | Log | Log1p | Log2 | Log10, _)
            | Op::Math(Floor | Ceil | Trunc, _)
    )
}

impl Arithmetic for BigArithmetic<'_> {
    fn evaluate(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Evaluated> {
        let is_floating =
            matches!(ty, Type::Float(_)) || operands.iter().any(|it| it.float().is_some());
        if operands.iter().any(|&value| self.boxes.is_punned(value)) {
            // Calling conventions move floats as integers.
            let is_move = matches!(op, Op::Cast(Cast::Reinterpret, _));
            return evaluate(op, operands, ty, self.rules).filter(|_| is_move);
        } else if !is_floating || matches!(op, Op::Negate(_)) {
            return evaluate(op, operands, ty, self.rules);
        }
        self.spend(1)?;
        let mut numbers: Vec<Option<Number>> =
            operands.iter().map(|it| Some(self.number(it.float()?))).collect();
        if let [Some(Number::Real(value, _, false))] = &mut numbers[..]
            && breaks_at_integers(op)
        {
            *value = self.snapped(value)?;
        }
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
        match reals.and_then(|reals| self.on_reals(op, &reals, are_exact, ty)) {
            Some(value) => Some(Evaluated { value, raised: Kinds::NONE, arbitrary: false }),
            None => self.on_floats(op, operands, &numbers, ty),
        }
    }

    fn store(&mut self, to: Pointer, value: Scalar) {
        self.stores.store(to, value.ty());
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) {
        self.stores.copy(to, from, length);
    }

    fn is_full(&self) -> bool {
        self.boxes.is_full()
    }

    fn collect(&mut self, live: &mut dyn Iterator<Item = Vec<u8>>) {
        self.boxes.collect(live);
    }
}
