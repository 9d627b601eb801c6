//! Operations on floats.

use floatproof_float::{BinaryOp, Flags, Float, Format, MathFunction as F, Rounding};
use floatproof_program::interpreter::{Scalar, evaluate};
use floatproof_program::{Cast, FloatRelations, Kind, Op, Signedness, Type};
use floatproof_range::math::{self, error_bound};
use floatproof_range::{FloatSet, IntSet, Interval};

use super::machine::{Machine, integers};
use super::state::{Halt, Question, Step, Value, format_of};
use crate::binade::{all_digits, exponent_of};
use crate::bound::graph::{Expression, Lattice, NodeId, Operator, Rounder};
use crate::bound::guard::Guard;
use crate::bound::intervals::{hull, within};
use crate::bound::obstacle::Obstacle;
use crate::calculus::{is_smooth, is_step};

fn non_finite(value: &Value) -> Option<Float> {
    if let Value::Known(Scalar::Float(it)) = value {
        Some(*it).filter(|it| !it.is_finite())
    } else {
        None
    }
}

impl Machine<'_> {
    /// The node of a finite float.
    pub fn float(&mut self, value: &Value) -> Step<NodeId> {
        match *value {
            Value::Float(id) => Ok(id),
            Value::Known(Scalar::Float(it)) if it.is_finite() => {
                self.exact(Operator::Float(it), &[])
            }
            Value::Known(_) => Err(Obstacle::NonFinite.into()),
            Value::Undefined => Err(Obstacle::Undefined.into()),
            _ => Err(Obstacle::Bits.into()),
        }
    }

    /// The same as arithmetic reads it.
    fn operand(&mut self, value: &Value, format: Format) -> Step<NodeId> {
        let id = self.float(value)?;
        self.flushed(id, format)
    }

    fn flushed(&mut self, id: NodeId, format: Format) -> Step<NodeId> {
        let (range, rounder) = (self.hull(id), Rounder::Flush(format));
        let may_be_tiny =
            exponent_of(range.mignitude()) <= format.min_exponent() && range != Interval::ZERO;
        if self.rules.flush_to_zero
            && may_be_tiny
            && self.graph.nodes[id].expression.rounder != rounder
        {
            return self.node(Operator::Identity, &[id], rounder);
        }
        Ok(id)
    }

    fn rounded(&mut self, operator: Operator, operands: &[NodeId], format: Format) -> Step<Value> {
        let id = self.node(operator, operands, Rounder::Correct(format))?;
        Ok(Value::Float(self.flushed(id, format)?))
    }

    /// An operation with a float among its operands or as its result. `types` are the operands'.
    pub fn on_floats(
        &mut self,
        op: &Op,
        values: &[Value],
        types: &[Type],
        ty: Type,
    ) -> Step<Value> {
        let fusing = match (op, self.state.frames.last()) {
            (Op::Float(..), Some(frame)) => frame.fusing,
            _ => None,
        };
        if let Some(known) = self.folded(op, values, ty)? {
            return Ok(known);
        }
        match (op, values) {
            (&Op::Float(op, ..), [a, b]) => self.arithmetic(op, [a, b], format_of(ty)?, fusing),
            (Op::Negate(_), [a]) => {
                let id = self.float(a)?;
                Ok(Value::Float(self.negated(id)?))
            }
            (&Op::FloatCompare(relations, ..), [a, b]) => {
                self.compare(relations, [a, b], format_of(types[0])?)
            }
            (&Op::Math(function, _), _) => self.math(function, values, types, ty),
            (Op::Cast(Cast::FloatToFloat, _), [a]) => {
                let (from, to) = (format_of(types[0])?, format_of(ty)?);
                let id = self.operand(a, from)?;
                if to.includes(from) {
                    Ok(Value::Float(id))
                } else {
                    self.rounded(Operator::Identity, &[id], to)
                }
            }
            (&Op::Cast(Cast::IntToFloat(sign), _), [a]) => {
                let (id, format) = (self.integer(a, types[0], sign)?, format_of(ty)?);
                let is_held = self.hull(id).magnitude()
                    <= all_digits(format).min(all_digits(Format::BINARY64));
                if is_held {
                    Ok(Value::Float(id))
                } else {
                    self.rounded(Operator::Identity, &[id], format)
                }
            }
            (&Op::Cast(Cast::FloatToInt(sign), _), [a]) => {
                self.convert_to_integer(F::Trunc, a, types[0], ty, sign)
            }
            _ => self.opaque(ty, values),
        }
    }

    /// The result of an operation on constants, if the exact run has the same.
    fn folded(&mut self, op: &Op, values: &[Value], ty: Type) -> Step<Option<Value>> {
        let scalar = |value: &Value| if let Value::Known(it) = value { Some(*it) } else { None };
        let Some(scalars) = values.iter().map(scalar).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let Some(outcome) = evaluate(op, &scalars, ty, self.rules) else { return Ok(None) };
        let floats = Vec::from_iter(scalars.iter().filter_map(|it| it.float()));
        let is_moderate = |it: &Float| !it.is_subnormal() || !self.rules.flush_to_zero;
        let is_exact = match (op, &floats[..], outcome.value.float()) {
            _ if outcome.raised.contains(Kind::Overflow) => return Err(Obstacle::NonFinite.into()),
            _ if outcome.arbitrary => return Ok(Some(Value::Undefined)),
            _ if !floats.iter().all(is_moderate) || outcome.raised.contains(Kind::Underflow) => {
                false
            }
            // `1.0 / 0.0` is a way to write infinity, and ends no run.
            (.., Some(result)) if !result.is_finite() => true,
            (Op::Float(op, ..), &[a, b], _) => {
                op.apply(a, b, Rounding::NearestEven).1 == Flags::NONE
            }
            (Op::Cast(Cast::FloatToFloat, _), &[a], Some(result)) => {
                a.convert(result.format(), Rounding::NearestEven).1 == Flags::NONE
            }
            (Op::Cast(Cast::IntToFloat(_), _), _, Some(result)) => {
                result.abs().to_f64() < all_digits(result.format())
            }
            (Op::Math(function, _), ..) => {
                function.is_exact() && !matches!(function, F::Sqrt | F::Fma | F::Fdim)
            }
            _ => true,
        };
        Ok(is_exact.then_some(Value::Known(outcome.value)))
    }

    fn negated(&mut self, id: NodeId) -> Step<NodeId> {
        let expression = &self.graph.nodes[id].expression;
        match expression.operator {
            Operator::Negate => Ok(expression.operands[0]),
            Operator::Float(value) => self.exact(Operator::Float(-value), &[]),
            _ => self.exact(Operator::Negate, &[id]),
        }
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        values: [&Value; 2],
        format: Format,
        fusing: Option<bool>,
    ) -> Step<Value> {
        let (mut a, mut b) = (self.operand(values[0], format)?, self.operand(values[1], format)?);
        if let Some(may_be_any) = fusing {
            (a, b) = (self.maybe_fused(a, may_be_any)?, self.maybe_fused(b, may_be_any)?);
        }
        let (operator, b) = match op {
            BinaryOp::Add => (Operator::Add, b),
            BinaryOp::Sub => (Operator::Add, self.negated(b)?),
            BinaryOp::Mul => (Operator::Mul, b),
            BinaryOp::Div => (Operator::Div, b),
        };
        self.rounded(operator, &[a, b], format)
    }

    /// An operand of a sum that may take it unrounded. One node for both ways keeps the paths few.
    fn maybe_fused(&mut self, id: NodeId, may_be_any: bool) -> Step<NodeId> {
        let node = &self.graph.nodes[id];
        let (Expression { operator, operands, rounder }, lattice) =
            (node.expression.clone(), node.lattice);
        match (operator, rounder, lattice) {
            (Operator::Negate, ..) | (_, Rounder::Flush(_), _) => {
                let inner = self.maybe_fused(operands[0], may_be_any)?;
                self.node(operator, &[inner], rounder)
            }
            (Operator::Mul, Rounder::Correct(format), _) => {
                self.node(operator, &operands, Rounder::Loose(format))
            }
            (_, _, Lattice::Floats(format)) if may_be_any && !operator.is_constant() => {
                // A square by `pow` may be taken for a product, whatever the library gave.
                let is_power = operator == Operator::Function(F::Pow);
                let source = if is_power { self.node(operator, &operands, rounder)? } else { id };
                self.node(Operator::Identity, &[source], Rounder::Loose(format))
            }
            _ => Ok(id),
        }
    }

    fn compare(
        &mut self,
        relations: FloatRelations,
        values: [&Value; 2],
        format: Format,
    ) -> Step<Value> {
        if values.iter().any(|it| non_finite(it).is_some()) {
            // Any finite number will do for the other.
            let mut stand_in = |value| match non_finite(value) {
                Some(special) => Ok(special),
                None => self.float(value).map(|_| Float::zero(format, false)),
            };
            return Ok(Value::truth(
                relations.hold(stand_in(values[0])?.compare(stand_in(values[1])?)),
            ));
        }
        let operands = [self.operand(values[0], format)?, self.operand(values[1], format)?];
        Ok(Value::Test(Guard { relations, operands }))
    }

    fn convert_to_integer(
        &mut self,
        function: F,
        value: &Value,
        from: Type,
        to: Type,
        sign: Signedness,
    ) -> Step<Value> {
        let Type::Int(width) = to else { return Err(Obstacle::Bits.into()) };
        let operand = self.operand(value, format_of(from)?)?;
        let id = self.exact(Operator::Function(function), &[operand])?;
        // A run that converts anything else has no result.
        self.state.hulls.insert(id, self.hull(id).meet(integers(width, sign)).ok_or(Halt::End)?);
        Ok(Value::Integer(id, sign))
    }

    fn math(&mut self, function: F, values: &[Value], types: &[Type], ty: Type) -> Step<Value> {
        if let (F::Fmin | F::Fmax, [a, b]) = (function, values) {
            let is_ignored = |it| {
                non_finite(it)
                    .is_some_and(|it| it.is_nan() || it.is_negative() == (function == F::Fmax))
            };
            if is_ignored(a) || is_ignored(b) {
                let id = self.operand(if is_ignored(a) { b } else { a }, format_of(ty)?)?;
                return Ok(Value::Float(id));
            }
        }
        let unknown = || Halt::from(Obstacle::Function(function));
        let format = types.iter().find_map(|&ty| format_of(ty).ok()).ok_or_else(unknown)?;
        let mut ids = Vec::new();
        for (value, &ty) in values.iter().zip(types) {
            ids.push(match ty {
                Type::Float(_) if function.is_on_sign() => self.float(value)?,
                Type::Float(format) => self.operand(value, format)?,
                _ => self.integer(value, ty, Signedness::Signed)?,
            });
        }
        if self.deviates(function, format, &ids, types) {
            return Err(unknown());
        }
        let operator = Operator::Function(function);
        let are_exact = ids.iter().all(|&id| self.graph.nodes[id].is_exact);
        Ok(Value::Float(match (function, &ids[..]) {
            (F::Fabs | F::Fmin | F::Fmax, _) => self.exact(operator, &ids)?,
            _ if is_step(function) => self.exact(operator, &ids)?,
            (F::Sqrt, _) => return self.rounded(operator, &ids, format),
            (F::Fma, &[a, b, c]) => {
                let product = self.exact(Operator::Mul, &[a, b])?;
                return self.rounded(Operator::Add, &[product, c], format);
            }
            (F::Lround | F::Llround | F::Lrint | F::Llrint, _) => {
                let step =
                    if matches!(function, F::Lround | F::Llround) { F::Round } else { F::Rint };
                return self.convert_to_integer(step, &values[0], types[0], ty, Signedness::Signed);
            }
            (F::Ldexp | F::Scalbn | F::Scalbln, &[a, _]) => {
                let exponent = self.known(&values[1], types[1])?.extended(Signedness::Signed);
                let exponent = i64::try_from(exponent)
                    .ok()
                    .filter(|it| it.unsigned_abs() < 1000)
                    .ok_or_else(unknown)?;
                let factor = Float::one(Format::BINARY64).scale(exponent, Rounding::NearestEven).0;
                let factor = self.exact(Operator::Float(factor), &[])?;
                return self.rounded(Operator::Mul, &[a, factor], format);
            }
            (F::Copysign, &[size, sign]) => self.copysign(size, sign)?,
            // Both runs get the same, and it is no greater than either operand.
            (F::Fmod | F::Remainder, &[a, b]) if are_exact && !self.rules.flush_to_zero => {
                let mut range = within(self.hull(a).magnitude().min(self.hull(b).magnitude()));
                if function == F::Fmod {
                    range = range.meet(hull(self.hull(a), Interval::ZERO)).ok_or(Halt::End)?;
                }
                let lattice = Lattice::Floats(format);
                self.variable(lattice, lattice.snap(range).ok_or(Halt::End)?, None)
            }
            _ if is_smooth(function) && function.is_on_host(format) => {
                let floats = error_bound(function, format, self.program.target.math_library);
                let id = self.node(operator, &ids, Rounder::Library(format, floats))?;
                self.flushed(id, format)?
            }
            _ if are_exact && function.is_exact() && matches!(ty, Type::Int(_)) => {
                return self.opaque(ty, values);
            }
            _ => return Err(unknown()),
        }))
    }

    /// Whether the library may leave its bound for these operands.
    fn deviates(&self, function: F, format: Format, ids: &[NodeId], types: &[Type]) -> bool {
        let set = |(&id, &ty): (&NodeId, &Type)| {
            // A flushed operand stands for a tiny one too, which the library may read by its bits.
            let expression = &self.graph.nodes[id].expression;
            let read = if matches!(expression.rounder, Rounder::Flush(_)) {
                expression.operands[0]
            } else {
                id
            };
            match ty {
                Type::Float(format) => {
                    let values = hull(self.hull(id), self.hull(read)).rounded(format);
                    math::Value::Float(values.meet(&FloatSet::finite(format)))
                }
                _ => math::Value::Int(IntSet::full(ty.bytes(0) as u32 * 8)),
            }
        };
        let sets = Vec::from_iter(ids.iter().zip(types).map(set));
        math::forward(function, format, self.rules.math_mode(self.program), &sets).deviates
    }

    fn copysign(&mut self, size: NodeId, sign: NodeId) -> Step<NodeId> {
        // The sign of a zero is open, and the runs agree on it only if nothing before it rounds.
        let is_negative = self.compares(sign, FloatRelations::LESS, 0)?
            || self.compares(sign, FloatRelations::EQUAL, 0)?
                && self.ask(Question::Choice, !self.graph.nodes[sign].is_exact)?;
        let magnitude = self.exact(Operator::Function(F::Fabs), &[size])?;
        if is_negative { self.negated(magnitude) } else { Ok(magnitude) }
    }

    /// The lesser or the greater of two floats, if that is what choosing by a test comes to. Clamps
    /// then add no paths.
    pub fn extremum(&mut self, test: &Value, choices: [&Value; 2]) -> Step<Option<Value>> {
        let is_finite_float = |it: &Value| match it {
            Value::Known(scalar) => scalar.float().is_some_and(Float::is_finite),
            _ => matches!(it, Value::Float(_)),
        };
        let (Value::Test(guard), true) = (test, choices.into_iter().all(is_finite_float)) else {
            return Ok(None);
        };
        let operands = [self.float(choices[0])?, self.float(choices[1])?];
        let function = match guard.between(operands) {
            Some(FloatRelations { less: true, greater: false, .. }) => F::Fmin,
            Some(FloatRelations { less: false, greater: true, .. }) => F::Fmax,
            _ => return Ok(None),
        };
        Ok(Some(Value::Float(self.exact(Operator::Function(function), &operands)?)))
    }
}
