//! The terms' relations, classes and operations as `floatproof_range` knows them.

use floatproof_float::{Float, Format, MathFunction, MathMode};
use floatproof_range::{FloatSet, IntOp, Piece, Relation as Cases, math};
use smallvec::SmallVec;

use crate::propagate::Domain;
use crate::term::{BitOp, Class, MathCall, Relation};

impl Relation {
    /// The ways in which two floats can compare when this relation is true, or when it is false.
    pub fn cases(self, truth: bool) -> Cases {
        let cases = Cases::new(self != Relation::Equal, self != Relation::Less, false, false);
        if truth { cases } else { !cases }
    }
}

impl Class {
    /// Exactly the floats in the class, or exactly those outside it.
    pub(super) fn members(self, format: Format, inside: bool) -> FloatSet {
        let full = FloatSet::full(format);
        let pieces: &[Piece] = match self {
            Class::Nan => &[Piece::Nan],
            Class::Infinite => &[Piece::NegativeInfinity, Piece::PositiveInfinity],
            Class::Zero => &[Piece::NegativeZero, Piece::PositiveZero],
            Class::Negative => &[Piece::NegativeInfinity, Piece::Negative, Piece::NegativeZero],
            Class::Positive => &[Piece::PositiveZero, Piece::Positive, Piece::PositiveInfinity],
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
    pub(super) fn on_sets(self) -> IntOp {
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
    pub(super) fn remainder(format: Format) -> MathCall {
        MathCall { function: MathFunction::Remainder, format, mode: MathMode::default() }
    }

    /// Every result that a library within the stated error bounds can give.
    pub fn enclosure(self, operands: impl Iterator<Item = Domain>) -> Domain {
        let operands: SmallVec<[math::Value; 3]> = operands.map(to_math).collect();
        from_math(math::forward(self.function, self.format, self.mode, &operands).all)
    }
}

pub(super) fn to_math(domain: Domain) -> math::Value {
    if let Domain::Bits(set) = domain {
        math::Value::Int(set)
    } else {
        math::Value::Float(*domain.floats())
    }
}

pub(super) fn from_math(value: math::Value) -> Domain {
    match value {
        math::Value::Float(set) => set.into(),
        math::Value::Int(set) => set.into(),
    }
}
