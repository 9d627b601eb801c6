//! C's arithmetic, for assumptions. None of it has a site, so it raises nothing.

use floatproof_float::{BinaryOp, Flags, Float, Format, MathFunction, MathType, Rounding};
use floatproof_program::Signedness::{self, Signed, Unsigned};
use floatproof_program::interpreter::{Scalar, evaluate};
use floatproof_program::{
    Cast, Constant, FloatRelations, IntOp, IntPredicate, Op, Processor, Rules, Type, ValueId,
};

use super::checker::{Checker, Number};
use super::fault::Fault;

type CType = (Type, Signedness);

const INT: CType = (Type::Int(32), Signed);
const DOUBLE: CType = (Type::Float(Format::BINARY64), Signed);

/// Whether a name is that of a function which assumptions may call without any code for it.
pub(super) fn is_standard_function(name: &str) -> bool {
    let name = name.strip_prefix("std::").unwrap_or(name);
    ["abs", "labs", "llabs", "isnan", "isfinite", "isinf"].contains(&name)
        || MathFunction::from_name(name).is_some()
}

impl Checker<'_> {
    pub fn constant(&mut self, (constant, signedness): (Constant, Signedness)) -> Number {
        Number { value: self.code.constant(constant), signedness }
    }

    pub fn known(&self, value: ValueId) -> Option<Constant> {
        self.code.draft.body.values[value].constant
    }

    fn c_type(&self, number: Number) -> CType {
        (self.code.ty(number.value), number.signedness)
    }

    /// Adds an operation, or works it out now if its operands are numbers that are known.
    fn compute(&mut self, op: Op, (ty, signedness): CType) -> Number {
        let known =
            |&value| self.known(value).filter(|it| it.ty() != Type::Pointer).map(Scalar::from);
        let operands: Option<Vec<_>> = op.operands().iter().map(known).collect();
        let outcome = operands.and_then(|operands| evaluate(&op, &operands, ty, &Rules::default()));
        let value = match outcome.filter(|it| !it.arbitrary).map(|it| it.value) {
            Some(Scalar::Int { width, bits }) => self.code.constant(Constant::Int { width, bits }),
            Some(Scalar::Float(value)) => self.code.float(value),
            _ => self.code.emit(op, ty),
        };
        Number { value, signedness }
    }

    pub fn literal(&mut self, text: &str) -> Result<Number, Fault> {
        let malformed = || Fault::Malformed(format!("`{text}` is no number"));
        let lower = text.to_ascii_lowercase();
        let hex = lower.starts_with("0x");
        if lower.contains(['.', if hex { 'p' } else { 'e' }]) {
            let format = match lower.chars().last() {
                Some('f') => Format::BINARY32,
                Some('l') => self.processor().long_double(),
                _ => Format::BINARY64,
            };
            let digits = lower.strip_suffix(['f', 'l']).unwrap_or(&lower);
            let parsed = Float::parse(format, digits, Rounding::NearestEven);
            return Ok(self.constant((Constant::Float(parsed.map_err(|_| malformed())?.0), Signed)));
        }
        let digits = lower.trim_end_matches(['u', 'l']);
        let (start, radix) =
            if hex { (2, 16) } else { (0, if lower.starts_with('0') { 8 } else { 10 }) };
        let value = u64::from_str_radix(&digits[start..], radix).map_err(|_| malformed())?;
        let unsigned = lower.contains('u');
        let long = lower.contains("ll") || lower.contains('l') && self.long_bits() == 64;
        let small = if unsigned || radix != 10 { u32::MAX } else { i32::MAX as u32 };
        let width = if long || value > small.into() { 64 } else { 32 };
        let signedness = if unsigned || value >> (width - 1) != 0 { Unsigned } else { Signed };
        Ok(self.constant((Constant::int(width, value.into()), signedness)))
    }

    fn processor(&self) -> Processor {
        self.program.target.processor()
    }

    /// The number of bits of a `long`.
    fn long_bits(&self) -> u8 {
        (self.program.target.pointer_bytes * 8).max(32)
    }

    /// A cast to the type that these keywords name.
    pub fn cast(&mut self, words: &[&str], number: Number) -> Result<Number, Fault> {
        let count = |word| words.iter().filter(|&&it| it == word).count();
        let ty = match ["float", "double", "char", "short", "long"].map(count) {
            [1, ..] => Type::Float(Format::BINARY32),
            [_, 1, .., 0] => Type::Float(Format::BINARY64),
            [_, 1, ..] => Type::Float(self.processor().long_double()),
            [_, _, 1, ..] => Type::Int(8),
            [.., 1, _] => Type::Int(16),
            [.., 0] => INT.0,
            [.., 1] => Type::Int(self.long_bits()),
            _ => Type::Int(64),
        };
        let signedness = match words {
            ["char"] => self.processor().plain_char(),
            _ if count("unsigned") > 0 => Unsigned,
            _ => Signed,
        };
        self.convert(number, (ty, signedness))
    }

    pub fn convert(&mut self, number: Number, to: CType) -> Result<Number, Fault> {
        let (cast, exact) = match (self.code.ty(number.value), to.0) {
            (from, ty) if from == ty => return Ok(Number { signedness: to.1, ..number }),
            (Type::Int(from), Type::Int(width)) if from > width => (Cast::Truncate, false),
            (Type::Int(_), Type::Int(_)) => (Cast::Extend(number.signedness), false),
            (Type::Int(width), Type::Float(format)) => {
                (Cast::IntToFloat(number.signedness), u32::from(width) <= format.precision())
            }
            (Type::Float(_), Type::Int(_)) => (Cast::FloatToInt(to.1), false),
            (Type::Float(from), Type::Float(format)) => (Cast::FloatToFloat, format.includes(from)),
            (Type::Int(_), Type::Pointer) if self.code.known_bits(number.value) == Some(0) => {
                return Ok(self.constant((Constant::Null, Unsigned)));
            }
            _ => return Err(Fault::misfit("a pointer is used as a number; write `*p` or `p[0]`")),
        };
        let converted = self.compute(Op::Cast(cast, number.value), to);
        if exact && self.known(number.value).is_none() {
            self.widened.insert(converted.value, number);
        }
        Ok(converted)
    }

    /// The type that C's usual arithmetic conversions give.
    pub fn common_type(&self, a: Number, b: Number) -> CType {
        let rank = |(ty, signedness): CType| match ty {
            Type::Int(width) => (0, u32::from(width), signedness == Unsigned),
            Type::Float(format) => (1, format.precision(), false),
            Type::Pointer => (2, 0, false),
        };
        [self.c_type(a), self.c_type(b)]
            .into_iter()
            .fold(INT, |best, ty| if rank(ty) > rank(best) { ty } else { best })
    }

    /// A comparison of a widened value with a constant, in the narrow type where that is the same.
    /// Engines then narrow the input's own range.
    fn narrowed(&mut self, wide: Number, bound: Number) -> Option<(Number, Number)> {
        let (narrow, Constant::Float(value)) =
            (*self.widened.get(&wide.value)?, self.known(bound.value)?)
        else {
            return None;
        };
        let (constant, flags) = match self.code.ty(narrow.value) {
            Type::Float(format) => {
                let (value, flags) = value.convert(format, Rounding::NearestEven);
                (Constant::Float(value), flags)
            }
            Type::Int(width) if value.is_integer() => {
                let signed = narrow.signedness == Signed;
                let bits = value.to_int(width.into(), signed, Rounding::TowardZero).0?;
                (Constant::int(width, bits as i128), Flags::NONE)
            }
            _ => return None,
        };
        flags.is_empty().then(|| (narrow, self.constant((constant, narrow.signedness))))
    }

    pub fn binary(&mut self, sign: &str, a: Number, b: Number) -> Result<Number, Fault> {
        if let ">" | ">=" = sign {
            return self.binary(if sign == ">" { "<" } else { "<=" }, b, a);
        }
        // A shift has the type of its left operand alone.
        let is_shift = matches!((sign, self.code.ty(b.value)), ("<<" | ">>", Type::Int(_)));
        let common = self.common_type(a, if is_shift { a } else { b });
        let (a, b) = (self.convert(a, common)?, self.convert(b, common)?);
        if let "<" | "<=" | "==" | "!=" = sign {
            let narrow = self.narrowed(a, b).or_else(|| self.narrowed(b, a).map(|(b, a)| (a, b)));
            let (a, b) = narrow.unwrap_or((a, b));
            let (relations, predicate) = match sign {
                "<" => (FloatRelations::LESS, IntPredicate::Less(a.signedness)),
                "<=" => (FloatRelations::AT_MOST, IntPredicate::LessOrEqual(a.signedness)),
                "==" => (FloatRelations::EQUAL, IntPredicate::Equal),
                _ => (FloatRelations::EQUAL.negated(), IntPredicate::NotEqual),
            };
            let op = match self.code.ty(a.value) {
                Type::Float(_) => Op::FloatCompare(relations, a.value, b.value),
                _ => Op::IntCompare(predicate, a.value, b.value),
            };
            return Ok(self.compute(op, (Type::BOOL, Unsigned)));
        }
        let (x, y, signedness) = (a.value, b.value, a.signedness);
        let op = match (self.code.ty(x), sign) {
            (Type::Float(_), "+") => Op::Float(BinaryOp::Add, x, y),
            (Type::Float(_), "-") => Op::Float(BinaryOp::Sub, x, y),
            (Type::Float(_), "*") => Op::Float(BinaryOp::Mul, x, y),
            (Type::Float(_), "/") => Op::Float(BinaryOp::Div, x, y),
            (Type::Int(_), "+") => Op::Int(IntOp::Add, x, y),
            (Type::Int(_), "-") => Op::Int(IntOp::Sub, x, y),
            (Type::Int(_), "*") => Op::Int(IntOp::Mul, x, y),
            (Type::Int(_), "/") => Op::Int(IntOp::Div(signedness), x, y),
            (Type::Int(_), "%") => Op::Int(IntOp::Rem(signedness), x, y),
            (Type::Int(_), "&") => Op::Int(IntOp::And, x, y),
            (Type::Int(_), "|") => Op::Int(IntOp::Or, x, y),
            (Type::Int(_), "^") => Op::Int(IntOp::Xor, x, y),
            (Type::Int(_), "<<") => Op::Int(IntOp::ShiftLeft, x, y),
            (Type::Int(_), ">>") => Op::Int(IntOp::ShiftRight(signedness), x, y),
            _ => {
                return Err(Fault::misfit(format!(
                    "`{sign}` does not take operands of these types"
                )));
            }
        };
        Ok(self.compute(op, self.c_type(a)))
    }

    /// Compares a number with zero.
    pub fn against_zero(&mut self, sign: &str, number: Number) -> Result<Number, Fault> {
        let zero = self.constant((Constant::zero(self.code.ty(number.value)), number.signedness));
        self.binary(sign, number, zero)
    }

    pub fn negate(&mut self, number: Number) -> Result<Number, Fault> {
        if let Type::Float(_) = self.code.ty(number.value) {
            return Ok(self.compute(Op::Negate(number.value), self.c_type(number)));
        }
        let zero = self.literal("0")?;
        self.binary("-", zero, number)
    }

    /// A function of `math.h` or `stdlib.h`.
    pub fn call(&mut self, name: &str, arguments: &[Number]) -> Result<Number, Fault> {
        let name = name.strip_prefix("std::").unwrap_or(name);
        let &first = arguments
            .first()
            .ok_or_else(|| Fault::Malformed(format!("`{name}` needs an operand")))?;
        match (name, self.code.ty(first.value), arguments.len()) {
            ("abs" | "labs" | "llabs", Type::Int(_), 1) => {
                let wide = self.convert(first, self.common_type(first, first))?;
                let value = if wide.signedness == Signed {
                    self.code.absolute(wide.value)
                } else {
                    wide.value
                };
                return Ok(Number { value, ..wide });
            }
            ("abs" | "fabs", Type::Float(format), 1) => {
                let size = self.compute(
                    Op::Math(MathFunction::Fabs, [first.value][..].into()),
                    self.c_type(first),
                );
                return if format == Format::BINARY32 && name == "fabs" {
                    self.convert(size, DOUBLE)
                } else {
                    Ok(size)
                };
            }
            ("isnan", _, 1) => return self.binary("!=", first, first),
            ("isfinite" | "isinf", _, 1) => {
                let size = self.call("abs", arguments)?;
                let infinity = Constant::Float(Float::infinity(Format::BINARY32, false));
                let infinity = self.constant((infinity, Signed));
                return self.binary(if name == "isinf" { "==" } else { "<" }, size, infinity);
            }
            _ => {}
        }
        let unknown = || {
            Fault::Malformed(format!(
                "`{name}` is no function of math.h with {} operands",
                arguments.len()
            ))
        };
        let (function, format) = MathFunction::from_name(name).ok_or_else(unknown)?;
        let signature = function.signature();
        if signature.operands.len() != arguments.len() {
            return Err(unknown());
        }
        let c_type = |ty| match ty {
            MathType::Float => (Type::Float(format), Signed),
            MathType::Int => INT,
            MathType::Long => (Type::Int(64), Signed),
            MathType::LongDouble => (Type::Float(Format::X87), Signed),
        };
        let operands = arguments.iter().zip(signature.operands);
        let operands = operands.map(|(&it, &ty)| Ok(self.convert(it, c_type(ty))?.value));
        let op = Op::Math(function, operands.collect::<Result<_, Fault>>()?);
        Ok(self.compute(op, c_type(signature.result)))
    }
}
