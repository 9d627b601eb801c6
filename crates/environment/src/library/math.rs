//! Calls of the math library.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, MathLibrary, MathType};
use floatproof_program::{
    Cast, Constant, NondetReason, Op, Operation, Scalars, Signedness, Type, ValueId,
};
use smallvec::smallvec;

use super::expansion::{Call, Expansion, Linking};
use crate::Mark;

/// What a function that takes pointers returns, and what it stores through each.
fn split(name: &str) -> Option<(Option<MathFunction>, &'static [MathFunction])> {
    use MathFunction as F;
    Some(match name {
        "frexp" | "frexpf" | "frexpl" => (Some(F::FrexpFraction), &[F::FrexpExponent]),
        "modf" | "modff" | "modfl" => (Some(F::ModfFraction), &[F::Trunc]),
        "remquo" | "remquof" | "remquol" => (Some(F::Remainder), &[F::RemquoQuotient]),
        "lgamma_r" | "lgammaf_r" | "lgammal_r" => (Some(F::Lgamma), &[F::LgammaSign]),
        "sincos" | "sincosf" | "sincosl" => (None, &[F::Sin, F::Cos]),
        _ => return None,
    })
}

/// The rounding that a function does before it converts to an integer.
fn rounding_of(function: MathFunction) -> Option<MathFunction> {
    match function {
        MathFunction::Lround | MathFunction::Llround => Some(MathFunction::Round),
        MathFunction::Lrint | MathFunction::Llrint => Some(MathFunction::Rint),
        _ => None,
    }
}

pub(super) fn is_math(name: &str) -> bool {
    MathFunction::from_name(name).is_some() || split(name).is_some()
}

impl<L: Linking> Expansion<'_, L> {
    /// A call of the real math library; `None` if the name is not one of its functions.
    pub fn math_call(&mut self, name: &str, call: &Call<'_>) -> Option<Scalars> {
        let (returned, stored) = match split(name) {
            Some(parts) => parts,
            None => (Some(MathFunction::from_name(name)?.0), &[][..]),
        };
        let count = call.arguments.len().checked_sub(stored.len())?;
        let (operands, addresses) = call.arguments.split_at(count);
        if let (Some(rounding), &[value], &[ty @ Type::Int(..64)]) =
            (returned.and_then(rounding_of), operands, call.results)
        {
            // Fortran's `nint`, or a `long` of 32 bits: a conversion, as far as its range goes.
            let rounded = self.math(rounding, &[value])?;
            return Some(smallvec![
                self.compute(Op::Cast(Cast::FloatToInt(Signedness::Signed), rounded), ty)
            ]);
        }
        if let (Some(MathFunction::Fma), &[x, y, z]) = (returned, operands)
            && self.linker.program().0.target.math_library != MathLibrary::Glibc
        {
            return Some(smallvec![self.maybe_unfused([x, y, z])?]);
        }
        let mut results = smallvec![];
        if let Some(function) = returned {
            let value = self.math(function, operands)?;
            results.push(match (self.code.ty(value), *call.results.first()?) {
                (Type::Int(_), Type::Int(bits)) => {
                    self.code.resize(value, bits, Signedness::Signed)?
                }
                _ => value,
            });
        }
        for (&function, &address) in stored.iter().zip(addresses) {
            let value = self.math(function, operands)?;
            self.store_result(address, value)?;
        }
        if returned == Some(MathFunction::Lgamma) && stored.is_empty() {
            self.set_sign_of_gamma(operands);
        }
        Some(results)
    }

    /// Stores a float, or an `int` of the target's width.
    fn store_result(&mut self, address: ValueId, mut value: ValueId) -> Option<()> {
        // A processor with 16-bit pointers has a 16-bit `int`.
        if self.code.width(value).is_some() && self.linker.program().0.target.pointer_bytes <= 2 {
            value = self.code.resize(value, 16, Signedness::Signed)?;
        }
        self.code.store(address, value);
        Some(())
    }

    /// A call of `fma` that is either fused, or a product and a sum in binary64. newlib's is the
    /// latter unless the compiler puts an instruction in its place, and musl's is for some operands.
    /// musl's `fmal` is neither.
    fn maybe_unfused(&mut self, operands: [ValueId; 3]) -> Option<ValueId> {
        let (ty, wide) = (self.code.ty(operands[0]), Type::Float(Format::BINARY64));
        let is_standard = matches!(ty, Type::Float(Format::BINARY32 | Format::BINARY64));
        (is_standard && operands.iter().all(|&it| self.code.ty(it) == ty)).then_some(())?;
        let site = self.code.new_site(Operation::Math(MathFunction::Fma), ty);
        let (site, code) = (Some(self.linker.add_site(site)), &mut *self.code);
        let (done, result) = (code.new_block(), code.draft.value(ty));
        code.draft.body.blocks[done].parameters.push(result);
        let is_fused = code.emit(Op::Nondet(NondetReason::Fusion), Type::BOOL);
        let (fused, apart) = code.fork(is_fused);

        code.block = fused;
        let value = code.push(Op::Math(MathFunction::Fma, operands.into()), &[ty], site);
        code.jump(done, &value);

        code.block = apart;
        let mut widened = |value| code.emit(Op::Cast(Cast::FloatToFloat, value), wide);
        let [x, y, z] = if ty == wide { operands } else { operands.map(&mut widened) };
        let product = code.push(Op::Float(BinaryOp::Mul, x, y), &[wide], site)[0];
        let mut value = code.push(Op::Float(BinaryOp::Add, product, z), &[wide], site);
        if ty != wide {
            value = code.push(Op::Cast(Cast::FloatToFloat, value[0]), &[ty], site);
        }
        code.jump(done, &value);
        code.block = done;
        Some(result)
    }

    /// What `nan` returns. Its argument chooses the payload. A constant has fixed bits, but engines
    /// allow any payload in the result of arithmetic.
    pub(super) fn tagged_nan(&mut self, format: Format) -> ValueId {
        let nan = self.code.float(Float::nan(format));
        self.code.emit(Op::Float(BinaryOp::Add, nan, nan), Type::Float(format))
    }

    /// `lgamma` leaves the sign of its result in the global `signgam`, if any unit declares that.
    fn set_sign_of_gamma(&mut self, operands: &[ValueId]) -> Option<()> {
        let global = self.linker.library_variable("signgam")?;
        let sign = self.math(MathFunction::LgammaSign, operands)?;
        let address = self.code.constant(Constant::Global(global, 0));
        self.store_result(address, sign)?;
        self.linker.mark(Mark::SignOfGamma(global));
        Some(())
    }

    /// A math function, in the format of its operands.
    pub fn math(&mut self, function: MathFunction, operands: &[ValueId]) -> Option<ValueId> {
        let signature = function.signature();
        let format = operands.iter().find_map(|&operand| self.code.format(operand))?;
        let type_of = |ty| match ty {
            MathType::Float => Type::Float(format),
            MathType::Int => Type::Int(32),
            MathType::Long => Type::Int(64),
            MathType::LongDouble => Type::Float(Format::X87),
        };
        (operands.len() == signature.operands.len()).then_some(())?;
        let operands = operands.iter().zip(signature.operands).map(|(&operand, &wanted)| {
            match (self.code.ty(operand), type_of(wanted)) {
                (given, wanted) if given == wanted => Some(operand),
                (Type::Int(given), Type::Int(wanted)) if given < wanted => {
                    self.code.resize(operand, wanted, Signedness::Signed)
                }
                _ => None,
            }
        });
        let op = Op::Math(function, operands.collect::<Option<_>>()?);
        Some(self.compute(op, type_of(signature.result)))
    }
}
