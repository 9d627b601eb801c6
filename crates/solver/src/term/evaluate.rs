//! Plain evaluation: the meaning of every term, and the judge of every model.

use std::cmp::Ordering;

use floatproof_float::{Float, MathValue};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BitOp, Class, MathCall, Op, Relation, Term, Terms};
use crate::model::Model;
use crate::value::{Sort, Value, mask, rounding_of, signed};

impl Terms {
    /// The value of `term` in a model. `None` only if it calls a math function that this machine lacks.
    pub fn evaluate(&self, term: Term, model: &Model) -> Option<Value> {
        self.evaluate_all(&[term], model).map(|values| values[0])
    }

    /// The values of several terms, with their common parts computed once.
    pub fn evaluate_all(&self, roots: &[Term], model: &Model) -> Option<Vec<Value>> {
        let reached = self.reachable(roots);
        let mut values = FxHashMap::with_capacity_and_hasher(reached.len(), Default::default());
        for term in reached {
            let bits = if self.is_variable(term) {
                model.get(term).map_or(0, Value::bits)
            } else {
                self.compute_from(term, |arg| values[&arg])?
            };
            values.insert(term, bits);
        }
        Some(roots.iter().map(|root| Value::from_bits(self.sort(*root), values[root])).collect())
    }

    /// Whether every assertion is true in the model.
    pub fn satisfies(&self, assertions: &[Term], model: &Model) -> bool {
        self.evaluate_all(assertions, model)
            .is_some_and(|values| values.iter().all(|&value| value == Value::Bool(true)))
    }

    /// The encoded value of a term, given those of its operands.
    pub(crate) fn compute_from(&self, term: Term, value_of: impl Fn(Term) -> u128) -> Option<u128> {
        let node = self.node(term);
        let values: SmallVec<[u128; 4]> = node.args.iter().map(|&arg| value_of(arg)).collect();
        self.compute(node.op, node.sort, &node.args, &values)
    }

    /// The result of `op` on encoded `values`, which have the sorts of `args`. Any encoding of NaN may go in or come out.
    pub(crate) fn compute(
        &self,
        op: Op,
        sort: Sort,
        args: &[Term],
        values: &[u128],
    ) -> Option<u128> {
        let value = |index: usize| Value::from_bits(self.sort(args[index]), values[index]);
        let float = |index: usize| Float::from_bits(self.format(args[index]), values[index]);
        let mode = || rounding_of(values[0]);
        let width = |index: usize| self.width(args[index]);
        Some(match op {
            Op::Constant(bits) => bits,
            Op::Variable(_) => return None,
            Op::Not => values[0] ^ 1,
            Op::And => values.iter().all(|&value| value == 1).into(),
            Op::Ite => values[if values[0] == 1 { 1 } else { 2 }],
            Op::Same => (value(0) == value(1)).into(),
            Op::Bits(op) => op.apply(values[0], values[1], sort.width()),
            Op::BitsLess { signed: false } => (values[0] < values[1]).into(),
            Op::BitsLess { signed: true } => {
                (signed(values[0], width(0)) < signed(values[1], width(0))).into()
            }
            Op::Concat => values[0] << width(1) | values[1],
            Op::Extract { low } => values[0] >> low & mask(sort.width()),
            Op::SignExtend => signed(values[0], width(0)) as u128 & mask(sort.width()),
            Op::Neg => (-float(0)).bits(),
            Op::Abs => float(0).abs().bits(),
            Op::Arithmetic(op) => op.value(float(1), float(2), mode()).bits(),
            Op::Sqrt => float(1).sqrt(mode()).0.bits(),
            Op::Fma => float(1).fma(float(2), float(3), mode()).0.bits(),
            Op::Remainder => float(0).remainder(float(1)).0.bits(),
            Op::RoundToIntegral => float(1).round_to_integral(mode()).0.bits(),
            Op::Convert => float(1).convert(sort.format()?, mode()).0.bits(),
            Op::FromInt { signed } => {
                Float::from_int(sort.format()?, values[1], width(1), signed, mode()).0.bits()
            }
            Op::ToInt { signed } => {
                float(1).to_int(sort.width(), signed, mode()).0.unwrap_or(values[2])
            }
            Op::FromBits => values[0],
            Op::ToBits => float(0).canonical().bits(),
            Op::Compare(relation) => relation.holds(float(0).compare(float(1))).into(),
            Op::Is(class) => class.contains(float(0)).into(),
            Op::Math(call) => call.apply((0..args.len()).map(value))? & mask(sort.width()),
        })
    }
}

impl BitOp {
    pub(crate) fn apply(self, a: u128, b: u128, width: u32) -> u128 {
        let distance = b.min(128) as u32;
        let result = match self {
            BitOp::Add => a.wrapping_add(b),
            BitOp::Sub => a.wrapping_sub(b),
            BitOp::Mul => a.wrapping_mul(b),
            BitOp::UnsignedDiv => a.checked_div(b).unwrap_or(u128::MAX),
            BitOp::UnsignedRem => a.checked_rem(b).unwrap_or(a),
            BitOp::And => a & b,
            BitOp::Or => a | b,
            BitOp::Xor => a ^ b,
            BitOp::ShiftLeft => a.unbounded_shl(distance),
            BitOp::ShiftRight => a.unbounded_shr(distance),
            BitOp::ArithmeticShiftRight => signed(a, width).unbounded_shr(distance) as u128,
        };
        result & mask(width)
    }
}

impl Relation {
    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.is_some_and(match self {
            Relation::Less => Ordering::is_lt,
            Relation::LessEqual => Ordering::is_le,
            Relation::Equal => Ordering::is_eq,
        })
    }
}

impl Class {
    pub(crate) fn contains(self, value: Float) -> bool {
        match self {
            Class::Nan => value.is_nan(),
            Class::Infinite => value.is_infinite(),
            Class::Zero => value.is_zero(),
            Class::Normal => value.is_normal(),
            Class::Subnormal => value.is_subnormal(),
            Class::Negative => !value.is_nan() && value.is_negative(),
            Class::Positive => !value.is_nan() && !value.is_negative(),
        }
    }
}

impl MathCall {
    fn apply(self, operands: impl Iterator<Item = Value>) -> Option<u128> {
        let operand = |value: Value| match value {
            Value::Float(float) => MathValue::Float(float),
            _ => MathValue::Int(signed(value.bits(), value.sort().width()) as i64),
        };
        let operands: SmallVec<[MathValue; 3]> = operands.map(operand).collect();
        Some(match self.function.evaluate(self.format, self.mode.rounding, &operands)?.0 {
            MathValue::Float(float) => float.bits(),
            MathValue::Int(integer) => integer as u128,
        })
    }
}
