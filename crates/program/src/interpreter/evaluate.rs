//! The operations that depend on their operands alone.

use std::cmp::Ordering;

use floatproof_float::{Flags, Float, MathFunction, MathValue, Rounding};
use smallvec::SmallVec;

use super::Scalar;
use crate::Signedness::{Signed, Unsigned};
use crate::{BitsOp, Cast, FloatRelations, IntOp, IntPredicate, Kind, Kinds, Op, Rules, Type};

/// The outcome of one operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluated {
    /// Its result.
    pub value: Scalar,
    /// What it raises, if it has a site that checks for it.
    pub raised: Kinds,
    /// Whether the semantics allow any other result as well.
    pub arbitrary: bool,
}

impl Evaluated {
    fn quiet(value: Scalar) -> Self {
        Self { value, raised: Kinds::NONE, arbitrary: false }
    }

    fn anything(ty: Type, raised: Kinds) -> Self {
        Self { value: Scalar::zero(ty), raised, arbitrary: true }
    }
}

/// Applies an arithmetic operation, a comparison or a cast, whose result has the type `ty`.
///
/// `None` for any other operation, and for a math function that the host lacks in this format.
/// Pointers count as their offsets, so a caller that has objects gives addresses in their place.
pub fn evaluate(op: &Op, operands: &[Scalar], ty: Type, rules: &Rules) -> Option<Evaluated> {
    let float = |value: Scalar| value.float().map(|value| operand(value, rules));
    Some(match (op, operands) {
        (Op::Float(op, ..), &[a, b]) => {
            rounded(op.apply(float(a)?, float(b)?, rules.rounding), rules)
        }
        (Op::Negate(_), &[a]) => Evaluated::quiet(Scalar::Float(-a.float()?)),
        (&Op::Math(function, _), _) => math(function, operands, ty, rules)?,
        (&Op::FloatCompare(relations, ..), &[a, b]) => {
            Evaluated::quiet(relations.hold(float(a)?.compare(float(b)?)).into())
        }
        (&Op::Int(op, ..), &[a @ Scalar::Int { width, .. }, b]) => integer(op, width, a, b),
        (&Op::Bits(op, _), &[Scalar::Int { width, bits }]) => {
            Evaluated::quiet(Scalar::from_bits(ty, count_or_swap(op, width.into(), bits)))
        }
        (&Op::IntCompare(predicate, ..), &[a, b]) => {
            Evaluated::quiet(compare(predicate, a, b).into())
        }
        (&Op::Cast(cast, _), &[a]) => convert(cast, a, ty, rules)?,
        _ => return None,
    })
}

impl FloatRelations {
    /// Whether two floats that compare so stand in one of these relations.
    pub fn hold(self, order: Option<Ordering>) -> bool {
        match order {
            Some(Ordering::Less) => self.less,
            Some(Ordering::Equal) => self.equal,
            Some(Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }
}

/// An operand as arithmetic reads it.
fn operand(value: Float, rules: &Rules) -> Float {
    if rules.flush_to_zero && value.is_subnormal() { flushed(value) } else { value }
}

fn flushed(value: Float) -> Float {
    Float::zero(value.format(), value.is_negative())
}

fn rounded((mut value, mut flags): (Float, Flags), rules: &Rules) -> Evaluated {
    // The least normal value may have been tiny before rounding. A math function may raise
    // underflow on its way to any greater result, which it keeps.
    let was_tiny =
        flags.contains(Flags::UNDERFLOW) && value.abs() == Float::min_normal(value.format());
    if rules.flush_to_zero && (value.is_subnormal() || was_tiny) {
        (value, flags) = (flushed(value), flags | Flags::UNDERFLOW);
    }
    let raised = Kinds::of_flags(flags) | Kinds::from(Kind::Subnormal).when(value.is_subnormal());
    Evaluated { value: Scalar::Float(value), raised, arbitrary: false }
}

fn math(function: MathFunction, operands: &[Scalar], ty: Type, rules: &Rules) -> Option<Evaluated> {
    let format = operands.iter().find_map(|value| value.float())?.format();
    let operands: SmallVec<[MathValue; 3]> = operands
        .iter()
        .map(|&value| match value {
            Scalar::Float(value) if function.can_raise() => MathValue::Float(operand(value, rules)),
            Scalar::Float(value) => MathValue::Float(value),
            _ => MathValue::Int(value.extended(Signed) as i64),
        })
        .collect();
    Some(match (function.evaluate(format, rules.rounding, &operands)?, ty) {
        ((MathValue::Float(value), flags), _) if function.can_raise() => {
            rounded((value, flags), rules)
        }
        ((MathValue::Float(value), _), _) => Evaluated::quiet(Scalar::Float(value)),
        ((MathValue::Int(number), flags), _) => {
            let value = Scalar::from_bits(ty, number as u128);
            // A target's `long` may be narrower than the host's.
            if value.extended(Signed) == i128::from(number) {
                // An invalid `ilogb` gives a constant of the library. C leaves the others open.
                let arbitrary = flags.contains(Flags::INVALID) && function != MathFunction::Ilogb;
                Evaluated { value, raised: Kinds::of_flags(flags), arbitrary }
            } else {
                Evaluated::anything(ty, Kind::Invalid.into())
            }
        }
    })
}

fn integer(op: IntOp, width: u8, a: Scalar, b: Scalar) -> Evaluated {
    let (x, y) = (a.extended(Signed), b.extended(Signed));
    let exactly = |bits: u128| Evaluated::quiet(Scalar::int(width, bits));
    let wrapped = |(number, overflowed): (i128, bool)| {
        let value = Scalar::int(width, number as u128);
        let raised =
            Kinds::from(Kind::Integer).when(overflowed || value.extended(Signed) != number);
        Evaluated { value, raised, arbitrary: false }
    };
    match op {
        IntOp::Add => wrapped(x.overflowing_add(y)),
        IntOp::Sub => wrapped(x.overflowing_sub(y)),
        IntOp::Mul => wrapped(x.overflowing_mul(y)),
        IntOp::Div(_) | IntOp::Rem(_) if y == 0 => {
            Evaluated::anything(a.ty(), Kind::Integer.into())
        }
        IntOp::Div(Signed) => wrapped(x.overflowing_div(y)),
        IntOp::Rem(Signed) => Evaluated {
            value: Scalar::int(width, x.wrapping_rem(y) as u128),
            ..wrapped(x.overflowing_div(y))
        },
        IntOp::Div(Unsigned) => exactly(a.bits() / b.bits()),
        IntOp::Rem(Unsigned) => exactly(a.bits() % b.bits()),
        IntOp::And => exactly(a.bits() & b.bits()),
        IntOp::Or => exactly(a.bits() | b.bits()),
        IntOp::Xor => exactly(a.bits() ^ b.bits()),
        IntOp::ShiftLeft | IntOp::ShiftRight(_) if b.bits() >= u128::from(width) => {
            Evaluated::anything(a.ty(), Kinds::NONE)
        }
        IntOp::ShiftLeft => wrapped((x << b.bits(), (x << b.bits()) >> b.bits() != x)),
        IntOp::ShiftRight(Signed) => exactly((x >> b.bits()) as u128),
        IntOp::ShiftRight(Unsigned) => exactly(a.bits() >> b.bits()),
    }
}

fn count_or_swap(op: BitsOp, width: u32, bits: u128) -> u128 {
    match op {
        BitsOp::LeadingZeros => (bits.leading_zeros() - (128 - width)).into(),
        BitsOp::TrailingZeros => bits.trailing_zeros().min(width).into(),
        BitsOp::Ones => bits.count_ones().into(),
        BitsOp::SwapBytes => bits.swap_bytes() >> (128 - width),
    }
}

fn compare(predicate: IntPredicate, a: Scalar, b: Scalar) -> bool {
    let order = |signedness| match signedness {
        Signed => a.extended(Signed).cmp(&b.extended(Signed)),
        Unsigned => a.bits().cmp(&b.bits()),
    };
    match predicate {
        IntPredicate::Equal => a == b,
        IntPredicate::NotEqual => a != b,
        IntPredicate::Less(signedness) => order(signedness).is_lt(),
        IntPredicate::LessOrEqual(signedness) => order(signedness).is_le(),
    }
}

fn convert(cast: Cast, a: Scalar, ty: Type, rules: &Rules) -> Option<Evaluated> {
    Some(match (cast, a, ty) {
        (Cast::Truncate | Cast::Reinterpret | Cast::PointerToInt | Cast::IntToPointer, ..) => {
            Evaluated::quiet(Scalar::from_bits(ty, a.bits()))
        }
        (Cast::Extend(signedness), ..) => {
            Evaluated::quiet(Scalar::from_bits(ty, a.extended(signedness) as u128))
        }
        (Cast::FloatToFloat, Scalar::Float(value), Type::Float(format)) => {
            rounded(operand(value, rules).convert(format, rules.rounding), rules)
        }
        (Cast::FloatToInt(signedness), Scalar::Float(value), Type::Int(width)) => {
            match value.to_int(width.into(), signedness == Signed, Rounding::TowardZero).0 {
                Some(bits) => Evaluated::quiet(Scalar::int(width, bits)),
                None => Evaluated::anything(ty, Kind::Conversion.into()),
            }
        }
        (Cast::IntToFloat(signedness), Scalar::Int { width, bits }, Type::Float(format)) => {
            let signed = signedness == Signed;
            rounded(Float::from_int(format, bits, width.into(), signed, rules.rounding), rules)
        }
        _ => return None,
    })
}
