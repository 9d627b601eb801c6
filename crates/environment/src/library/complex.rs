//! `complex.h`, and the compiler's routines for complex products and quotients.

use floatproof_float::BinaryOp::{self, Add, Div, Mul, Sub};
use floatproof_float::{Float, MathFunction};
use floatproof_program::{
    Constant, FloatRelations, Kind, Kinds, NewSite, Op, Operation, Scalars, SiteId, Type, ValueId,
};
use smallvec::smallvec;

use super::expansion::{Call, Expansion, Linking};

const SMITH: &str = "complex division gives and raises what Smith's method does";
const FLAGS: Kinds = Kinds::of(&[
    Kind::Invalid,
    Kind::DivideByZero,
    Kind::Overflow,
    Kind::Underflow,
    Kind::Subnormal,
]);

/// The real function that a complex one extends, if it is a transcendental one.
fn transcendental(name: &str) -> Option<MathFunction> {
    use MathFunction as F;
    let (function, _) = F::from_name(name.strip_prefix('c')?)?;
    let inverses = [F::Acos, F::Asin, F::Atan, F::Acosh, F::Asinh, F::Atanh];
    let others =
        [F::Cos, F::Sin, F::Tan, F::Cosh, F::Sinh, F::Tanh, F::Exp, F::Log, F::Pow, F::Sqrt];
    (inverses.contains(&function) || others.contains(&function)).then_some(function)
}

/// The complex functions that real arithmetic can express.
#[derive(Clone, Copy)]
enum Simple {
    Real,
    Imaginary,
    Conjugate,
    Magnitude,
    Angle,
    Product,
    Quotient,
}

fn simple(name: &str) -> Option<Simple> {
    Some(match name {
        "creal" | "crealf" | "creall" => Simple::Real,
        "cimag" | "cimagf" | "cimagl" => Simple::Imaginary,
        "conj" | "conjf" | "conjl" => Simple::Conjugate,
        "cabs" | "cabsf" | "cabsl" => Simple::Magnitude,
        "carg" | "cargf" | "cargl" => Simple::Angle,
        "__mulsc3" | "__muldc3" => Simple::Product,
        "__divsc3" | "__divdc3" => Simple::Quotient,
        _ => return None,
    })
}

pub(super) fn is_complex(name: &str) -> bool {
    simple(name).is_some() || transcendental(name).is_some()
}

impl<L: Linking> Expansion<'_, L> {
    /// A call of a function for which [`is_complex`] holds.
    pub(super) fn complex_call(&mut self, name: &str, call: &Call<'_>) -> Option<Scalars> {
        // A `long double` one is passed in memory, and only its result shows the type.
        let types = call.arguments.iter().map(|&it| self.code.ty(it));
        let ty =
            types.chain(call.results.iter().copied()).find(|ty| matches!(ty, Type::Float(_)))?;
        if let Some(function) = transcendental(name) {
            let site = self.site_with(Operation::Math(function), FLAGS, ty, true);
            return self.complex_function(function, site, call, ty);
        }
        call.arguments.iter().all(|&it| self.code.ty(it) == ty).then_some(())?;
        Some(match (simple(name)?, call.arguments) {
            (Simple::Real, &[real, _]) => smallvec![real],
            (Simple::Imaginary, &[_, imaginary]) => smallvec![imaginary],
            (Simple::Conjugate, &[real, imaginary]) => {
                smallvec![real, self.compute(Op::Negate(imaginary), ty)]
            }
            (Simple::Magnitude, parts) => smallvec![self.math(MathFunction::Hypot, parts)?],
            (Simple::Angle, &[real, imaginary]) => {
                smallvec![self.math(MathFunction::Atan2, &[imaginary, real])?]
            }
            // Compilers call this only when both parts of the plain product are NaN. It tries to
            // recover an infinity, so the result may be anything.
            (Simple::Product, _) => smallvec![self.anything(ty), self.anything(ty)],
            (Simple::Quotient, &[a, b, c, d]) => self.quotient([a, b, c, d], ty)?,
            _ => return None,
        })
    }

    /// (a + bi) / (c + di) by Smith's method (1962).
    ///
    /// For a divisor of zero the library raises `invalid`, and may raise `divide-by-zero` as well. So
    /// that neither hides the other, the latter has a site of its own, which does not end the run.
    fn quotient(&mut self, [a, b, c, d]: [ValueId; 4], ty: Type) -> Option<Scalars> {
        self.assume(SMITH);
        let pole = Kinds::from(Kind::DivideByZero);
        let pole_site = self.site_with(Operation::Float(Div), pole, ty, false);
        let site = self.site_with(Operation::Float(Div), FLAGS.without(pole), ty, true);
        let (size_c, size_d) =
            (self.math(MathFunction::Fabs, &[c])?, self.math(MathFunction::Fabs, &[d])?);
        let swap = self.code.compare_floats(FloatRelations::LESS, size_c, size_d);
        let mut ordered = |x, y| (self.code.select(swap, y, x), self.code.select(swap, x, y));
        let ((large, small), (first, second)) = (ordered(c, d), ordered(a, b));
        let one = self.code.float(Float::one(self.code.format(large)?));
        self.step(pole_site, Div, one, large);
        let ratio = self.step(site, Div, small, large);
        let mut combine = |op, x, y| {
            let product = self.step(site, Mul, y, ratio);
            self.step(site, op, x, product)
        };
        let divisor = combine(Add, large, small);
        let (real, imaginary) = (combine(Add, first, second), combine(Sub, second, first));
        let negated = self.code.emit(Op::Negate(imaginary), ty);
        let imaginary = self.code.select(swap, negated, imaginary);
        let parts = [real, imaginary].map(|part| self.step(site, Div, part, divisor));
        // From NaN parts the library tries to recover an infinity or a zero.
        let lost = self.code.compare_floats(FloatRelations::UNORDERED, parts[0], parts[1]);
        let recovered = parts.map(|part| {
            let anything = self.anything(ty);
            self.code.select(lost, anything, part)
        });
        Some(recovered.into())
    }

    fn site_with(
        &mut self,
        operation: Operation,
        kinds: Kinds,
        ty: Type,
        ends_run: bool,
    ) -> SiteId {
        self.linker.add_site(NewSite { kinds, ends_run, ..self.code.new_site(operation, ty) })
    }

    pub(super) fn anything(&mut self, ty: Type) -> ValueId {
        self.code.constant(Constant::Undefined(ty))
    }

    pub(super) fn step(&mut self, site: SiteId, op: BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        self.code.push(Op::Float(op, a, b), &[self.code.ty(a)], Some(site))[0]
    }
}
