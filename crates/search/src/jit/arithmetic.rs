//! Translates the operations that depend on their operands alone. None of them can trap.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value, types};
use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::Signedness::{self, Signed, Unsigned};
use floatproof_program::{Cast, FloatRelations, Instruction, IntOp, IntPredicate, Op, Type};
use smallvec::SmallVec;

use super::function::{Translator, register};
use crate::fitness::conversion_limits;
use crate::point::PointId;

impl Translator<'_, '_> {
    pub fn arithmetic(&mut self, step: &Instruction, point: Option<PointId>) -> Value {
        let ids = step.op.operands();
        let operands: SmallVec<[Value; 3]> = ids.iter().map(|&id| self.value(id)).collect();
        let (from, ty, a) = (self.ty(ids[0]), self.ty(step.results[0]), operands[0]);
        let b = operands.get(1).copied().unwrap_or(a);
        let mut failed = None;
        let result = match step.op {
            Op::Float(BinaryOp::Add, ..) => self.builder.ins().fadd(a, b),
            Op::Float(BinaryOp::Sub, ..) => self.builder.ins().fsub(a, b),
            Op::Float(BinaryOp::Mul, ..) => self.builder.ins().fmul(a, b),
            Op::Float(BinaryOp::Div, ..) => self.builder.ins().fdiv(a, b),
            Op::Negate(_) => self.builder.ins().fneg(a),
            Op::Math(function, _) => self.math(function, &operands, ty),
            Op::FloatCompare(relations, ..) => self.compare_floats(relations, a, b),
            Op::Int(op, ..) => self.integer(op, a, b, ty),
            Op::IntCompare(predicate, ..) => self.compare_integers(predicate, a, b, from),
            Op::Cast(Cast::FloatToInt(signedness), _) => {
                let (result, fits) = self.truncate(a, signedness, ty);
                failed = Some(self.builder.ins().bxor_imm_u(fits, 1));
                result
            }
            Op::Cast(cast, _) => self.cast(cast, a, from, ty),
            Op::Select(..) => self.builder.ins().select(a, b, operands[2]),
            Op::Offset { index, scale, constant, .. } => {
                let mut address = a;
                if let Some(index) = index {
                    let index = self.extend(b, Signed, self.ty(index));
                    let bytes = self.builder.ins().imul_imm_s(index, scale);
                    address = self.builder.ins().iadd(address, bytes);
                }
                self.builder.ins().iadd_imm_s(address, constant)
            }
            _ => unreachable!("`is_compiled` leaves the other operations to Rust"),
        };
        point.into_iter().for_each(|point| self.instrument(point, &operands, result, failed));
        result
    }

    fn math(&mut self, function: MathFunction, operands: &[Value], ty: Type) -> Value {
        match function {
            MathFunction::Sqrt => return self.builder.ins().sqrt(operands[0]),
            MathFunction::Fabs => return self.builder.ins().fabs(operands[0]),
            MathFunction::Copysign => {
                return self.builder.ins().fcopysign(operands[0], operands[1]);
            }
            MathFunction::Fmin | MathFunction::Fmax => {
                return self.extremum(function, operands[0], operands[1]);
            }
            _ => {}
        }
        let address = match ty {
            Type::Float(format) => function.host_address(format),
            _ => None,
        };
        let address = self.number(address.expect("`is_compiled` has found the function") as u64);
        let types = operands.iter().map(|&value| self.builder.func.dfg.value_type(value));
        let signature = Signature {
            params: types.map(AbiParam::new).collect(),
            returns: vec![AbiParam::new(register(ty))],
            call_conv: self.linkage.convention,
        };
        let signature = self.builder.import_signature(signature);
        let call = self.builder.ins().call_indirect(signature, address, operands);
        self.builder.inst_results(call)[0]
    }

    /// As in the interpreter, any NaN is ignored and −0 is the lesser zero. The host's functions
    /// need do neither.
    fn extremum(&mut self, function: MathFunction, a: Value, b: Value) -> Value {
        let [a, b] = [(a, b), (b, a)].map(|(own, other)| {
            let is_nan = self.builder.ins().fcmp(FloatCC::Unordered, own, own);
            self.builder.ins().select(is_nan, other, own)
        });
        match function {
            MathFunction::Fmin => self.builder.ins().fmin(a, b),
            _ => self.builder.ins().fmax(a, b),
        }
    }

    fn compare_floats(&mut self, relations: FloatRelations, a: Value, b: Value) -> Value {
        if relations.unordered {
            let opposite = self.compare_floats(relations.negated(), a, b);
            return self.builder.ins().bxor_imm_u(opposite, 1);
        }
        let condition = match (relations.less, relations.equal, relations.greater) {
            (false, false, false) => return self.number(0),
            (true, false, false) => FloatCC::LessThan,
            (true, true, false) => FloatCC::LessThanOrEqual,
            (false, true, false) => FloatCC::Equal,
            (false, true, true) => FloatCC::GreaterThanOrEqual,
            (false, false, true) => FloatCC::GreaterThan,
            (true, true, true) => FloatCC::Ordered,
            // Not every back end has "ordered and unequal".
            (true, false, true) => {
                let less =
                    self.compare_floats(FloatRelations { greater: false, ..relations }, a, b);
                let greater =
                    self.compare_floats(FloatRelations { less: false, ..relations }, a, b);
                return self.builder.ins().bor(less, greater);
            }
        };
        let truth = self.builder.ins().fcmp(condition, a, b);
        self.builder.ins().uextend(types::I64, truth)
    }

    fn compare_integers(&mut self, predicate: IntPredicate, a: Value, b: Value, ty: Type) -> Value {
        let (condition, signedness) = match predicate {
            IntPredicate::Equal => (IntCC::Equal, Unsigned),
            IntPredicate::NotEqual => (IntCC::NotEqual, Unsigned),
            IntPredicate::Less(Signed) => (IntCC::SignedLessThan, Signed),
            IntPredicate::LessOrEqual(Signed) => (IntCC::SignedLessThanOrEqual, Signed),
            IntPredicate::Less(Unsigned) => (IntCC::UnsignedLessThan, Unsigned),
            IntPredicate::LessOrEqual(Unsigned) => (IntCC::UnsignedLessThanOrEqual, Unsigned),
        };
        let (a, b) = (self.extend(a, signedness, ty), self.extend(b, signedness, ty));
        let truth = self.builder.ins().icmp(condition, a, b);
        self.builder.ins().uextend(types::I64, truth)
    }

    /// Where the semantics allow any result, it is zero, as in the interpreter.
    fn integer(&mut self, op: IntOp, a: Value, b: Value, ty: Type) -> Value {
        let result = match op {
            IntOp::And => return self.builder.ins().band(a, b),
            IntOp::Or => return self.builder.ins().bor(a, b),
            IntOp::Xor => return self.builder.ins().bxor(a, b),
            IntOp::Add => self.builder.ins().iadd(a, b),
            IntOp::Sub => self.builder.ins().isub(a, b),
            IntOp::Mul => self.builder.ins().imul(a, b),
            IntOp::Div(signedness) | IntOp::Rem(signedness) => {
                let (a, b) = (self.extend(a, signedness, ty), self.extend(b, signedness, ty));
                // Dividing by 0, or the least integer by -1, would trap. Both are multiplications.
                let shifted = self.builder.ins().iadd_imm_s(b, i64::from(signedness == Signed));
                let most = i64::from(signedness == Signed);
                let special =
                    self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, shifted, most);
                let one = self.number(1);
                let divisor = self.builder.ins().select(special, one, b);
                let result = match op {
                    IntOp::Div(Signed) => self.builder.ins().sdiv(a, divisor),
                    IntOp::Div(Unsigned) => self.builder.ins().udiv(a, divisor),
                    IntOp::Rem(Signed) => self.builder.ins().srem(a, divisor),
                    _ => self.builder.ins().urem(a, divisor),
                };
                let factor = self.builder.ins().select(special, b, one);
                self.builder.ins().imul(result, factor)
            }
            IntOp::ShiftLeft | IntOp::ShiftRight(_) => {
                let shifted = match op {
                    IntOp::ShiftLeft => self.builder.ins().ishl(a, b),
                    IntOp::ShiftRight(Unsigned) => self.builder.ins().ushr(a, b),
                    _ => {
                        let a = self.extend(a, Signed, ty);
                        self.builder.ins().sshr(a, b)
                    }
                };
                let defined = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, b, width(ty));
                let zero = self.number(0);
                self.builder.ins().select(defined, shifted, zero)
            }
        };
        self.wrap(result, ty)
    }

    /// The integer, or zero if there is none; and whether there is one.
    fn truncate(&mut self, value: Value, signedness: Signedness, ty: Type) -> (Value, Value) {
        let value = match self.builder.func.dfg.value_type(value) {
            types::F32 => self.builder.ins().fpromote(types::F64, value),
            _ => value,
        };
        let (low, high) = conversion_limits(signedness, ty);
        let least = if low == -high && signedness == Signed { low } else { low.next_up() };
        let (least, high) = (self.builder.ins().f64const(least), self.builder.ins().f64const(high));
        let above = self.builder.ins().fcmp(FloatCC::GreaterThanOrEqual, value, least);
        let below = self.builder.ins().fcmp(FloatCC::LessThan, value, high);
        let fits = self.builder.ins().band(above, below);
        let integer = match (signedness, width(ty)) {
            (Unsigned, 64) => self.builder.ins().fcvt_to_uint_sat(types::I64, value),
            _ => self.builder.ins().fcvt_to_sint_sat(types::I64, value),
        };
        let (integer, zero) = (self.wrap(integer, ty), self.number(0));
        (self.builder.ins().select(fits, integer, zero), fits)
    }

    fn cast(&mut self, cast: Cast, value: Value, from: Type, to: Type) -> Value {
        let (source, target) = (register(from), register(to));
        match cast {
            Cast::Extend(signedness) => {
                let value = self.extend(value, signedness, from);
                self.wrap(value, to)
            }
            Cast::IntToFloat(Unsigned) if width(from) == 64 => {
                self.builder.ins().fcvt_from_uint(target, value)
            }
            Cast::IntToFloat(signedness) => {
                let value = self.extend(value, signedness, from);
                self.builder.ins().fcvt_from_sint(target, value)
            }
            Cast::FloatToFloat if source == target => value,
            Cast::FloatToFloat if target == types::F64 => {
                self.builder.ins().fpromote(target, value)
            }
            Cast::FloatToFloat => self.builder.ins().fdemote(target, value),
            _ if source == target => self.wrap(value, to),
            _ if source == types::F32 => {
                let bits = self.builder.ins().bitcast(types::I32, MemFlagsData::new(), value);
                self.builder.ins().uextend(types::I64, bits)
            }
            _ if target == types::F32 => {
                let bits = self.builder.ins().ireduce(types::I32, value);
                self.builder.ins().bitcast(target, MemFlagsData::new(), bits)
            }
            _ => self.builder.ins().bitcast(target, MemFlagsData::new(), value),
        }
    }

    /// An integer or a pointer in 64 bits; of a wider integer, the low ones.
    pub fn extend(&mut self, value: Value, signedness: Signedness, ty: Type) -> Value {
        match (width(ty), signedness) {
            (65.., _) => self.builder.ins().isplit(value).0,
            (64, _) | (_, Unsigned) => value,
            (32, Signed) => {
                let low = self.builder.ins().ireduce(types::I32, value);
                self.builder.ins().sextend(types::I64, low)
            }
            (width, Signed) => {
                let raised = self.builder.ins().ishl_imm_u(value, 64 - width);
                self.builder.ins().sshr_imm_u(raised, 64 - width)
            }
        }
    }

    /// Clears the bits beyond an integer's width.
    pub fn wrap(&mut self, value: Value, ty: Type) -> Value {
        match width(ty) {
            64.. => value,
            32 => {
                let low = self.builder.ins().ireduce(types::I32, value);
                self.builder.ins().uextend(types::I64, low)
            }
            width => self.builder.ins().band_imm_u(value, (u64::MAX >> (64 - width)) as i64),
        }
    }
}

fn width(ty: Type) -> i64 {
    if let Type::Int(width) = ty { width.into() } else { 64 }
}
