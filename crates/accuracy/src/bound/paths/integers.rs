//! Operations on integers and pointers.

use floatproof_program::interpreter::{Base, Pointer, Scalar, evaluate};
use floatproof_program::{Cast, FloatRelations, IntOp, IntPredicate, Op, Signedness, Type};
use floatproof_range::Interval;

use super::machine::{Machine, integers};
use super::state::{Question, Step, Value};
use crate::binade::power_of_two;
use crate::bound::graph::{Lattice, NodeId, Operator};
use crate::bound::guard::Guard;
use crate::bound::obstacle::Obstacle;

/// Wider integers are not followed.
const MOST_BITS: u8 = 64;

fn width_of(ty: Type) -> Step<u8> {
    if let Type::Int(width @ ..=MOST_BITS) = ty { Ok(width) } else { Err(Obstacle::Bits.into()) }
}

impl Machine<'_> {
    /// The node of an integer's value, if its bits are read with a sign or without.
    pub fn integer(&mut self, value: &Value, ty: Type, sign: Signedness) -> Step<NodeId> {
        let width = width_of(ty)?;
        let (id, own) = match value {
            &Value::Integer(id, own) => (id, own),
            _ => {
                let known = self.known(value, ty)?;
                return self.exact(Operator::Integer(known.extended(sign)), &[]);
            }
        };
        let shift = match (own, sign) {
            (Signedness::Signed, Signedness::Unsigned)
                if self.compares(id, FloatRelations::LESS, 0)? =>
            {
                1 << width
            }
            (Signedness::Unsigned, Signedness::Signed)
                if self.compares(id, FloatRelations::AT_LEAST, 1 << (width - 1))? =>
            {
                -1 << width
            }
            _ => return Ok(id),
        };
        let shift = self.exact(Operator::Integer(shift), &[])?;
        self.exact(Operator::Add, &[id, shift])
    }

    /// An operation without floats.
    pub fn on_integers(
        &mut self,
        op: &Op,
        values: &[Value],
        types: &[Type],
        ty: Type,
    ) -> Step<Value> {
        if let (&Op::IntCompare(predicate, ..), Type::Pointer) = (op, types[0]) {
            let [a, b] = [self.known(&values[0], types[0])?, self.known(&values[1], types[1])?];
            return self.compare_pointers(op, predicate, [a.pointer(), b.pointer()]);
        } else if values.contains(&Value::Undefined) {
            return Ok(Value::Undefined);
        } else if let (Op::Int(op @ (IntOp::And | IntOp::Or), ..), Type::BOOL) = (op, ty) {
            let first = self.truth(&values[0])?;
            return Ok(if first == (*op == IntOp::And) {
                values[1].clone()
            } else {
                Value::truth(first)
            });
        }
        let mut values = values.to_vec();
        for (value, &ty) in values.iter_mut().zip(types) {
            if ty == Type::BOOL && !matches!(value, Value::Packed(_)) {
                *value = Value::Known(self.known(value, ty)?);
            }
        }
        let scalar = |value: &Value| if let Value::Known(it) = value { Some(*it) } else { None };
        if let Some(scalars) = values.iter().map(scalar).collect::<Option<Vec<_>>>() {
            let is_address = |it: &Scalar| it.pointer().base != Base::Null;
            let outcome =
                evaluate(op, &scalars, ty, self.rules).filter(|_| !scalars.iter().any(is_address));
            let outcome = outcome.ok_or(Obstacle::Bits)?;
            return Ok(if outcome.arbitrary {
                Value::Undefined
            } else {
                Value::Known(outcome.value)
            });
        }
        let is_followed = |it: &Value| matches!(it, Value::Known(_) | Value::Integer(..));
        let is_narrow = types.iter().chain([&ty]).all(|&it| width_of(it).is_ok());
        if is_narrow
            && values.iter().all(is_followed)
            && let Some(result) = self.linear(op, &values, types[0], ty)?
        {
            return Ok(result);
        }
        if let (Op::Int(IntOp::And, ..), [Value::Known(mask), other] | [other, Value::Known(mask)]) =
            (op, &values[..])
            && let Ok(mask) = u32::try_from(mask.bits())
            && other.is_exact(&self.graph)
        {
            let range = Interval::new(0.0, mask.into());
            return Ok(Value::Integer(
                self.variable(Lattice::Integers, range, None),
                Signedness::Unsigned,
            ));
        } else if values.iter().all(|it| it.is_exact(&self.graph)) {
            return self.opaque(ty, &values);
        }
        // Rounding may change an operand, so each of its values is a path of its own.
        for (value, &ty) in values.iter_mut().zip(types) {
            *value = Value::Known(self.known(value, ty)?);
        }
        self.on_integers(op, &values, types, ty)
    }

    /// A comparison, or arithmetic that does not wrap.
    fn linear(&mut self, op: &Op, values: &[Value], from: Type, to: Type) -> Step<Option<Value>> {
        let own_sign =
            |value: &Value| if let Value::Integer(_, sign) = value { Some(*sign) } else { None };
        // Sums and products have the same bits, whichever way their operands are read.
        let mut either_way = |value: &Value| {
            self.integer(value, from, own_sign(value).unwrap_or(Signedness::Signed))
        };
        let id = match (op, values) {
            (&Op::IntCompare(predicate, ..), [a, b]) => {
                let shared = own_sign(a).or(own_sign(b)).unwrap_or(Signedness::Signed);
                let (relations, sign) = match predicate {
                    IntPredicate::Equal => (FloatRelations::EQUAL, shared),
                    IntPredicate::NotEqual => (FloatRelations::EQUAL.negated(), shared),
                    IntPredicate::Less(sign) => (FloatRelations::LESS, sign),
                    IntPredicate::LessOrEqual(sign) => (FloatRelations::AT_MOST, sign),
                };
                let operands = [self.integer(a, from, sign)?, self.integer(b, from, sign)?];
                return Ok(Some(Value::Test(Guard { relations, operands })));
            }
            (&Op::Cast(Cast::Extend(sign), _), [a]) => {
                return Ok(Some(Value::Integer(self.integer(a, from, sign)?, sign)));
            }
            (Op::Cast(Cast::Truncate, _), [a]) => either_way(a)?,
            (&Op::Int(op @ (IntOp::Add | IntOp::Sub | IntOp::Mul), ..), [a, b]) => {
                let (a, b) = (either_way(a)?, either_way(b)?);
                let b = if op == IntOp::Sub { self.exact(Operator::Negate, &[b])? } else { b };
                self.exact(if op == IntOp::Mul { Operator::Mul } else { Operator::Add }, &[a, b])?
            }
            _ => return Ok(None),
        };
        let (range, width) = (self.hull(id), width_of(to)?);
        let fits = |&sign: &Signedness| {
            let bits = i32::from(width) - i32::from(sign == Signedness::Signed);
            range.low >= integers(width, sign).low && range.high < power_of_two(bits)
        };
        Ok([Signedness::Signed, Signedness::Unsigned]
            .into_iter()
            .find(fits)
            .map(|sign| Value::Integer(id, sign)))
    }

    fn compare_pointers(
        &mut self,
        op: &Op,
        predicate: IntPredicate,
        [a, b]: [Pointer; 2],
    ) -> Step<Value> {
        if a.base == b.base {
            // Biased, so that the address before an array is the lesser one.
            let offsets = [a, b].map(|it| Scalar::int(64, (it.offset ^ i64::MIN) as u64 as u128));
            let is_unsigned = !matches!(
                predicate,
                IntPredicate::Less(Signedness::Signed)
                    | IntPredicate::LessOrEqual(Signedness::Signed)
            );
            let outcome = evaluate(op, &offsets, Type::BOOL, self.rules).filter(|_| is_unsigned);
            return Ok(Value::Known(outcome.ok_or(Obstacle::Bits)?.value));
        }
        let are_same = match (a.base.min(b.base), a.base.max(b.base)) {
            _ if !matches!(predicate, IntPredicate::Equal | IntPredicate::NotEqual) => {
                return Err(Obstacle::Bits.into());
            }
            (Base::Null, Base::Input(id)) if !self.input_objects[id].is_nullable => false,
            (_, Base::Local(_) | Base::Heap(_)) => false,
            // An input may be null, or point into anything that its caller can name.
            (first, second @ Base::Input(_)) | (first @ Base::Input(_), second) => {
                let are_starts = a.offset == 0 && b.offset == 0;
                self.ask(
                    if are_starts { Question::Same(first, second) } else { Question::Choice },
                    false,
                )?
            }
            _ => false,
        };
        Ok(Value::truth(are_same == (predicate == IntPredicate::Equal)))
    }
}
