//! The transcendental functions of `complex.h`.
//!
//! Runs take the textbook's formula, and a native run then calls the real function. Libraries scale
//! their operands and round otherwise, so proofs use no formula: only that the function neither
//! overflows nor is invalid well inside its range, and a loose bound on its result there.

use floatproof_float::BinaryOp::{Add, Div, Mul, Sub};
use floatproof_float::{Float, Format, MathFunction as F, Rounding};
use floatproof_program::{FloatRelations, IntOp, NondetReason, Op, Scalars, SiteId, Type, ValueId};

use super::expansion::{Call, Expansion, Linking};
use super::table::OPAQUE;

const TAME: &str = "complex functions such as `cexp` raise only underflow well inside their range";

/// A real and an imaginary part.
type Parts = [ValueId; 2];

impl<L: Linking> Expansion<'_, L> {
    /// The complex function that extends a real one. All that it raises is `site`'s.
    pub(super) fn complex_function(
        &mut self,
        function: F,
        site: SiteId,
        call: &Call<'_>,
        ty: Type,
    ) -> Option<Scalars> {
        let is_plain = call.results == [ty, ty]
            && call.arguments.len() == if function == F::Pow { 4 } else { 2 }
            && call.arguments.iter().all(|&it| self.code.ty(it) == ty);
        let Some(format) = is_plain.then(|| self.code.format(call.arguments[0])).flatten() else {
            let op = Op::Unsupported(format!("`c{}` with this type", function.name()).into());
            return Some(self.code.push(op, call.results, Some(site)));
        };
        let (done, is_summary) = (self.code.new_block(), self.code.is_summary());
        let (summary, exact) = self.code.fork(is_summary);
        self.code.block = exact;
        let z = [call.arguments[0], call.arguments[1]];
        let parts = self.formula(function, site, z, &call.arguments[2..], format);
        let has_formula = parts.is_some();
        if !has_formula {
            self.code.assume(is_summary);
        }
        let parts = parts.unwrap_or(z);
        self.code.jump(done, &parts);

        self.code.block = summary;
        if !has_formula {
            self.opaque(&format!("{OPAQUE}`c{}`", function.name()));
        }
        if let Some(is_tame) = self.is_tame(function, z, format) {
            self.assume(TAME);
            let (tame, wild) = self.code.fork(is_tame);
            self.code.block = tame;
            let parts = self.bounded(function, site, z, format);
            self.code.jump(done, &parts);
            self.code.block = wild;
        }
        // A quotient of any two values may raise anything, and may be any value.
        let parts = [(); 2].map(|()| {
            let (a, b) = (self.anything(ty), self.anything(ty));
            self.step(site, Div, a, b)
        });
        self.code.jump(done, &parts);
        self.code.block = done;
        Some(self.code.add_parameters(done, &[ty, ty]))
    }

    fn number(&mut self, value: f64, format: Format) -> ValueId {
        self.code.float(Float::from_f64(value).convert(format, Rounding::TowardZero).0)
    }

    fn real(&mut self, function: F, operands: &[ValueId], site: Option<SiteId>) -> ValueId {
        self.code.push(Op::Math(function, operands.into()), &[self.code.ty(operands[0])], site)[0]
    }

    fn plain(&mut self, op: floatproof_float::BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        self.code.emit(Op::Float(op, a, b), self.code.ty(a))
    }

    fn formula(
        &mut self,
        function: F,
        site: SiteId,
        [x, y]: Parts,
        exponent: &[ValueId],
        format: Format,
    ) -> Option<Parts> {
        let (ty, at) = (Type::Float(format), Some(site));
        // The factors of the real part, and those of the imaginary one.
        let factors = match function {
            F::Exp => [(F::Exp, F::Cos), (F::Exp, F::Sin)],
            F::Sinh => [(F::Sinh, F::Cos), (F::Cosh, F::Sin)],
            F::Cosh => [(F::Cosh, F::Cos), (F::Sinh, F::Sin)],
            F::Sin => [(F::Sin, F::Cosh), (F::Cos, F::Sinh)],
            F::Cos => [(F::Cos, F::Cosh), (F::Sin, F::Sinh)],
            F::Log => {
                let size = self.real(F::Hypot, &[x, y], None);
                return Some([self.real(F::Log, &[size], at), self.real(F::Atan2, &[y, x], None)]);
            }
            F::Sqrt => {
                let (size, angle) =
                    (self.real(F::Hypot, &[x, y], None), self.real(F::Atan2, &[y, x], None));
                let (root, half) = (self.real(F::Sqrt, &[size], None), self.number(0.5, format));
                let angle = self.plain(Mul, angle, half);
                return Some([F::Cos, F::Sin].map(|part| {
                    let factor = self.real(part, &[angle], None);
                    self.plain(Mul, root, factor)
                }));
            }
            F::Pow => {
                let [a, b] = self.formula(F::Log, site, [x, y], &[], format)?;
                let products = [(a, 0), (b, 1), (a, 1), (b, 0)]
                    .map(|(part, index)| self.step(site, Mul, part, exponent[index]));
                let z = [
                    self.step(site, Sub, products[0], products[1]),
                    self.step(site, Add, products[2], products[3]),
                ];
                return self.formula(F::Exp, site, z, &[], format);
            }
            _ => return None,
        };
        let [real, imaginary] = factors.map(|(of_x, of_y)| {
            let (a, b) = (self.real(of_x, &[x], at), self.real(of_y, &[y], at));
            self.step(site, Mul, a, b)
        });
        Some([
            real,
            if function == F::Cos { self.code.emit(Op::Negate(imaginary), ty) } else { imaginary },
        ])
    }

    /// Whether an operand is well inside the function's range; `None` if nothing is known of that.
    fn is_tame(&mut self, function: F, [x, y]: Parts, format: Format) -> Option<ValueId> {
        let large = self.code.float(Float::max_finite(format).scale(-4, Rounding::TowardZero).0);
        // Four times the exponential of this is finite.
        let growth = self.number(if format == Format::BINARY32 { 87.0 } else { 708.0 }, format);
        let limits = match function {
            _ if format == Format::BINARY16 => return None,
            F::Exp | F::Sinh | F::Cosh => [growth, large],
            F::Sin | F::Cos => [large, growth],
            F::Sqrt | F::Log => [large, large],
            _ => return None,
        };
        let sizes = [x, y].map(|part| self.real(F::Fabs, &[part], None));
        let mut tests =
            Vec::from_iter([0, 1].map(|at| {
                self.code.compare_floats(FloatRelations::AT_MOST, sizes[at], limits[at])
            }));
        if function == F::Exp {
            // Far to the left it only underflows.
            tests[0] = self.code.compare_floats(FloatRelations::AT_MOST, x, growth);
        } else if function == F::Log {
            let (size, least) =
                (self.plain(Add, sizes[0], sizes[1]), self.code.float(Float::min_normal(format)));
            tests.push(self.code.compare_floats(FloatRelations::AT_LEAST, size, least));
        }
        tests.into_iter().reduce(|a, b| self.code.arithmetic(IntOp::And, a, b))
    }

    /// Any parts that the function may have at a tame operand.
    fn bounded(&mut self, function: F, site: SiteId, [x, y]: Parts, format: Format) -> Parts {
        let size = match function {
            F::Exp => self.real(F::Exp, &[x], None),
            F::Sinh | F::Cosh => self.real(F::Cosh, &[x], None),
            F::Sin | F::Cos => self.real(F::Cosh, &[y], None),
            F::Sqrt => {
                let size = self.real(F::Hypot, &[x, y], None);
                self.real(F::Sqrt, &[size], None)
            }
            // No logarithm of a float of 128 bits is twice as large.
            _ => self.number(6000.0, format),
        };
        let [two, one, least] = [
            self.number(2.0, format),
            self.number(1.0, format),
            self.code.float(Float::min_normal(format)),
        ];
        let doubled = self.plain(Mul, size, two);
        let bound = self.plain(Add, doubled, least);
        let [real, imaginary, fraction] = [bound, bound, one].map(|bound| {
            let any = self.code.emit(
                Op::Nondet(NondetReason::Library(function.name().into())),
                Type::Float(format),
            );
            let lowest = self.code.emit(Op::Negate(bound), Type::Float(format));
            for (low, high) in [(lowest, any), (any, bound)] {
                let holds = self.code.compare_floats(FloatRelations::AT_MOST, low, high);
                self.code.assume(holds);
            }
            any
        });
        // It may always underflow.
        self.step(site, Mul, least, fraction);
        [real, imaginary]
    }
}
