//! Local rewrites that show engines what the source said. Each keeps every value as it is.

use floatproof_float::{Flags, Float, Rounding};

use super::Draft;
use crate::{
    Cast, Constant, IdVec, Instruction, IntOp, IntPredicate, Op, Signedness, Terminator, Type,
    ValueId,
};

/// Chains of conversions and choices are followed this far.
const MAX_DEPTH: u32 = 6;

/// The operation that defines each value, for those that a rule may look through.
type Definitions = IdVec<ValueId, Option<Op>>;

enum Simpler {
    Value(ValueId),
    Constant(Constant),
    Op(Op),
}

fn extended(width: u8, bits: u128, signedness: Signedness) -> i128 {
    crate::interpreter::Scalar::int(width, bits).extended(signedness)
}

/// A conversion of a constant, if it is exact and so the same under all rules.
fn converted(cast: Cast, value: Constant, ty: Type) -> Option<Constant> {
    let exact = |(value, flags): (Float, Flags)| flags.is_empty().then_some(Constant::Float(value));
    match (cast, value, ty) {
        (Cast::Truncate, Constant::Int { bits, .. }, Type::Int(to)) => {
            Some(Constant::int(to, bits as i128))
        }
        (Cast::Extend(sign), Constant::Int { width, bits }, Type::Int(to)) => {
            Some(Constant::int(to, extended(width, bits, sign)))
        }
        (Cast::IntToFloat(sign), Constant::Int { width: width @ ..128, bits }, Type::Float(to)) => {
            exact(Float::from_i128(to, extended(width, bits, sign), Rounding::NearestEven))
        }
        (Cast::FloatToFloat, Constant::Float(value), Type::Float(to)) if !value.is_subnormal() => {
            exact(value.convert(to, Rounding::NearestEven))
        }
        (Cast::Reinterpret, Constant::Float(value), Type::Int(to)) => {
            Some(Constant::int(to, value.to_memory() as i128))
        }
        (Cast::Reinterpret, Constant::Int { bits, .. }, Type::Float(to)) => {
            Some(Constant::Float(Float::from_memory(to, bits)))
        }
        _ => None,
    }
}

/// The comparison that holds when this one does not.
fn opposite(op: &Op) -> Option<Op> {
    Some(match *op {
        Op::FloatCompare(relations, a, b) => Op::FloatCompare(relations.negated(), a, b),
        Op::IntCompare(predicate, a, b) => match predicate {
            IntPredicate::Equal => Op::IntCompare(IntPredicate::NotEqual, a, b),
            IntPredicate::NotEqual => Op::IntCompare(IntPredicate::Equal, a, b),
            IntPredicate::Less(sign) => Op::IntCompare(IntPredicate::LessOrEqual(sign), b, a),
            IntPredicate::LessOrEqual(sign) => Op::IntCompare(IntPredicate::Less(sign), b, a),
        },
        _ => return None,
    })
}

fn definition(definitions: &Definitions, value: ValueId) -> Option<&Op> {
    definitions.get(value.0 as usize)?.as_ref()
}

impl Draft {
    /// Needs the blocks in reverse postorder, so that it sees each definition before its uses.
    pub(super) fn simplify(&mut self) {
        let mut definitions: Definitions = self.body.values.map(|_| None);
        for id in self.body.blocks.ids() {
            let mut instructions = std::mem::take(&mut self.body.blocks[id].instructions);
            instructions.retain_mut(|step| self.simplify_instruction(step, &mut definitions));
            self.body.blocks[id].instructions = instructions;
            if let Terminator::Branch { condition, .. } = self.body.blocks[id].terminator
                && let Some(inner) = self.negation_of(self.resolve(condition), &definitions)
                && let Terminator::Branch { condition, then, otherwise } =
                    &mut self.body.blocks[id].terminator
            {
                *condition = inner;
                std::mem::swap(then, otherwise);
            }
        }
        self.apply_replacements();
    }

    /// Returns whether the instruction stays.
    fn simplify_instruction(
        &mut self,
        step: &mut Instruction,
        definitions: &mut Definitions,
    ) -> bool {
        step.op.map_operands(|value| self.resolve(value));
        let (&[result], None) = (&step.results[..], step.site) else { return true };
        while let Some(simpler) = self.simpler(&step.op, self.body.values[result].ty, definitions) {
            let value = match simpler {
                Simpler::Op(op) => {
                    step.op = op;
                    continue;
                }
                Simpler::Value(value) => value,
                Simpler::Constant(constant) => self.constant(constant),
            };
            self.replace(result, value);
            return false;
        }
        if !matches!(step.op, Op::Call(..) | Op::Havoc(_) | Op::Load { .. }) {
            definitions[result] = Some(step.op.clone());
        }
        true
    }

    fn known(&self, value: ValueId) -> Option<Constant> {
        self.body.values[value].constant
    }

    fn known_int(&self, value: ValueId) -> Option<i128> {
        let Constant::Int { width, bits } = self.known(value)? else { return None };
        Some(extended(width, bits, Signedness::Signed))
    }

    fn simpler(&mut self, op: &Op, ty: Type, definitions: &Definitions) -> Option<Simpler> {
        match *op {
            Op::Negate(value) => match self.known(value)? {
                Constant::Float(value) => Some(Simpler::Constant(Constant::Float(-value))),
                _ => None,
            },
            Op::Cast(cast, value) => self.simpler_cast(cast, value, ty, definitions),
            Op::Int(IntOp::Xor, value, ones)
                if ty == Type::BOOL && self.known_int(ones) == Some(-1) =>
            {
                match self.negation_of(value, definitions) {
                    Some(inner) => Some(Simpler::Value(inner)),
                    None => opposite(definition(definitions, value)?).map(Simpler::Op),
                }
            }
            Op::IntCompare(predicate, value, zero) if self.known_int(zero) == Some(0) => {
                self.simpler_test_for_zero(predicate, value, definitions)
            }
            Op::Offset { base, index, scale, constant } => {
                self.simpler_offset(base, index, scale, constant, definitions)
            }
            _ => None,
        }
    }

    fn negation(&mut self, truth: ValueId) -> Simpler {
        Simpler::Op(Op::Int(IntOp::Xor, truth, self.constant(Constant::int(1, 1))))
    }

    fn simpler_cast(
        &mut self,
        cast: Cast,
        value: ValueId,
        ty: Type,
        definitions: &Definitions,
    ) -> Option<Simpler> {
        if let Some(constant) = self.known(value) {
            return converted(cast, constant, ty).map(Simpler::Constant);
        }
        match (definition(definitions, value)?, cast) {
            // Rust tells an `Option`'s variants apart by a number that it then narrows.
            (&Op::Select(condition, a, b), Cast::Truncate) if ty == Type::BOOL => {
                match (self.known_int(a)?, self.known_int(b)?) {
                    (1, 0) => Some(Simpler::Value(condition)),
                    (0, 1) => Some(self.negation(condition)),
                    _ => None,
                }
            }
            (&Op::Cast(Cast::Extend(_), original), Cast::Truncate)
            | (&Op::Cast(Cast::Reinterpret, original), Cast::Reinterpret) => {
                (self.body.values[original].ty == ty).then_some(Simpler::Value(original))
            }
            _ => None,
        }
    }

    /// `value == 0` or `value != 0`, where the value is an address or stands for a truth.
    fn simpler_test_for_zero(
        &mut self,
        predicate: IntPredicate,
        value: ValueId,
        definitions: &Definitions,
    ) -> Option<Simpler> {
        matches!(predicate, IntPredicate::Equal | IntPredicate::NotEqual).then_some(())?;
        // A narrower number may have lost the address's upper bits.
        if let Some(&Op::Cast(Cast::PointerToInt, pointer)) = definition(definitions, value)
            && self.body.values[value].ty == Type::Int(64)
        {
            let null = self.constant(Constant::Null);
            return Some(Simpler::Op(Op::IntCompare(predicate, pointer, null)));
        }
        let truth = self.truth_of(value, definitions, MAX_DEPTH)?;
        Some(if predicate == IntPredicate::Equal {
            self.negation(truth)
        } else {
            Simpler::Value(truth)
        })
    }

    fn simpler_offset(
        &self,
        base: ValueId,
        index: Option<ValueId>,
        scale: i64,
        constant: i64,
        definitions: &Definitions,
    ) -> Option<Simpler> {
        if let Some(steps) = index.and_then(|index| self.known_int(index)) {
            let constant = constant.wrapping_add(scale.wrapping_mul(steps as i64));
            return Some(Simpler::Op(Op::Offset { base, index: None, scale: 0, constant }));
        }
        match (index, self.known(base), definition(definitions, base)) {
            (None, ..) if constant == 0 => Some(Simpler::Value(base)),
            (None, Some(Constant::Global(id, offset)), _) => {
                Some(Simpler::Constant(Constant::Global(id, offset.wrapping_add(constant))))
            }
            (_, _, Some(&Op::Offset { base, index: inner, scale: stride, constant: before }))
                if index.is_none() || inner.is_none() =>
            {
                let scale = if index.is_some() { scale } else { stride };
                let constant = constant.wrapping_add(before);
                Some(Simpler::Op(Op::Offset { base, index: index.or(inner), scale, constant }))
            }
            _ => None,
        }
    }

    /// The truth value of which this one is the negation.
    fn negation_of(&self, value: ValueId, definitions: &Definitions) -> Option<ValueId> {
        match *definition(definitions, value)? {
            Op::Int(IntOp::Xor, inner, ones) if self.known_int(ones) == Some(-1) => Some(inner),
            _ => None,
        }
    }

    /// The truth value that holds exactly when an integer is not zero.
    fn truth_of(&self, value: ValueId, definitions: &Definitions, depth: u32) -> Option<ValueId> {
        if self.body.values[value].ty == Type::BOOL {
            return Some(value);
        }
        match *definition(definitions, value)? {
            Op::Cast(Cast::Extend(_), inner) => {
                self.truth_of(inner, definitions, depth.checked_sub(1)?)
            }
            Op::Select(condition, then, zero) if self.known_int(zero) == Some(0) => {
                let is_set = |value| self.known_int(value).is_some_and(|number| number != 0);
                let never_zero = is_set(then)
                    || matches!(definition(definitions, then), Some(&Op::Select(_, a, b)) if is_set(a) && is_set(b));
                never_zero.then_some(condition)
            }
            _ => None,
        }
    }
}
