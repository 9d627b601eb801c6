//! The exact value of a float that a run computes, for measuring its error.

use floatproof_float::{Float, Format, MathFunction};
use floatproof_program::interpreter::{
    Arithmetic, Ending, Evaluated, Interpreter, Limits, Pointer, Run, Scalar, Taint,
};
use floatproof_program::{Input, Op, Type};

use crate::boxes::Number;
use crate::functions::finite;
use crate::numbers::BigArithmetic;
use crate::real::{self, Context, Real, exponent_above, from_finite, is_zero, scaled, to_float};
use crate::rerun::{EFFORT, PRECISIONS};

/// Two precisions must agree on this many more bits than the value's format has.
const GUARD_BITS: isize = 12;
/// What a run may cost for each step of the rounded one, besides [`EFFORT`].
const EFFORT_PER_STEP: u64 = 40;

/// What a float would be if nothing were rounded.
#[derive(Clone, Debug)]
pub struct ExactValue {
    value: Real,
    format: Format,
}

/// A run in arbitrary precision that gives up where it would take a function from the host.
struct StrictArithmetic<'r> {
    inner: BigArithmetic<'r>,
    /// How many operations are still to come before the one that is watched.
    until_watched: Option<u64>,
    watched: Option<(Number, Format)>,
}

impl Arithmetic for StrictArithmetic<'_> {
    fn evaluate(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Evaluated> {
        use MathFunction::{Lgamma, Tgamma};
        let outcome = self.inner.evaluate(op, operands, ty)?;
        let number = outcome.value.float().map(|it| (self.inner.number(it), it.format()));
        if let Op::Math(function, _) = *op {
            let is_boxed = |it: &Scalar| {
                it.float().is_some_and(|it| matches!(self.inner.number(it), Number::Real(..)))
            };
            let is_from_host =
                self.inner.has_used_host && outcome.value.float().is_some_and(Float::is_finite);
            let is_approximate = !function.is_exact()
                || operands.iter().any(is_boxed) && !is_exact_on_stand_in(function);
            if is_from_host && is_approximate || matches!(function, Lgamma | Tgamma) {
                return None;
            }
        }
        self.inner.has_used_host = false;
        if self.until_watched == Some(0) {
            self.watched = number;
        }
        self.until_watched = self.until_watched.and_then(|count| count.checked_sub(1));
        Some(outcome)
    }

    fn store(&mut self, _: Pointer, _: Scalar) {}

    fn copy(&mut self, _: Pointer, _: Pointer, _: u64) {}

    fn is_full(&self) -> bool {
        self.inner.is_full()
    }

    fn collect(&mut self, live: &mut dyn Iterator<Item = Vec<u8>>) {
        self.inner.collect(live);
    }
}

/// Whether a function gives the same integer for a number as for a float beside it.
fn is_exact_on_stand_in(function: MathFunction) -> bool {
    matches!(
        function,
        MathFunction::Rint | MathFunction::Nearbyint | MathFunction::Roundeven | MathFunction::Logb
    )
}

/// What to find out about an input.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// Takes the float from a run that has returned.
    pub read: &'a dyn Fn(&Run) -> Option<Scalar>,
    /// The steps of the rounded run.
    pub steps: u64,
    /// An operation whose result is wanted too, by the number of those that are evaluated before it.
    pub watched: Option<u64>,
}

impl ExactValue {
    /// The value that two precisions agree on, and that of the watched operation.
    ///
    /// `None` if the exact run has no such value, if it looks at the bits of a number that has none,
    /// if it calls a function that is not known here, or if it takes too long.
    pub fn of(
        interpreter: &Interpreter<'_>,
        input: &Input,
        query: Query<'_>,
    ) -> Option<(Self, Option<Self>)> {
        let mut earlier: Option<Number> = None;
        for precision in PRECISIONS {
            let effort = (EFFORT + EFFORT_PER_STEP * query.steps) * (precision as u64 / 128);
            let inner = BigArithmetic::new(precision, effort, interpreter.rules());
            let mut arithmetic =
                StrictArithmetic { inner, until_watched: query.watched, watched: None };
            let limits = Limits { steps: 4 * (EFFORT + query.steps), ..Limits::default() };
            let run = interpreter.run_with_arithmetic(input, limits, &mut arithmetic);
            let StrictArithmetic { inner, watched, .. } = arithmetic;
            let has_result =
                run.ending == Ending::Returned && !run.taint.contains(Taint::UNDEFINED);
            let float = (query.read)(&run).filter(|_| has_result)?.float()?;
            let (number, format) = (inner.number(float), float.format());
            let agrees = earlier
                .is_some_and(|it| it.is_near(&number, format.precision() as isize + GUARD_BITS));
            // Terms that cancel may have hidden something smaller at both precisions.
            let is_last = PRECISIONS.last() == Some(&precision);
            if !inner.has_rounded || agrees && (!inner.has_cancelled || is_last) {
                let watched = watched
                    .and_then(|(number, format)| Some(Self { value: number.real()?, format }));
                return Some((Self { value: number.real()?, format }, watched));
            }
            earlier = Some(number);
        }
        None
    }

    /// Whether it is zero.
    pub fn is_zero(&self) -> bool {
        is_zero(&self.value)
    }

    /// How far a finite float is from it: absolutely, and in its ulps. Neither is infinite.
    pub fn error_of(&self, computed: Float) -> (f64, f64) {
        self.distance(&from_finite(computed))
    }

    /// The same for another exact value.
    pub fn distance_to(&self, other: &Self) -> (f64, f64) {
        self.distance(&other.value)
    }

    fn distance(&self, other: &Real) -> (f64, f64) {
        let gap = Context::new(128).sub(&self.value, other).ok().and_then(finite);
        let Some((gap, _)) = gap else { return (f64::MAX, f64::MAX) };
        let least = self.format.min_exponent() as isize;
        let exponent =
            if self.is_zero() { least } else { (exponent_above(&self.value) - 1).max(least) };
        let size =
            |power| to_float(&scaled(&gap, power), Format::BINARY64).0.to_f64().abs().min(f64::MAX);
        (size(0), size(self.format.fraction_bits() as isize - exponent))
    }

    /// The nearest float as a decimal, or six digits if that is out of range.
    pub fn text(&self) -> String {
        let nearest = to_float(&self.value, self.format).0;
        let far = (!nearest.is_normal() && !self.is_zero()).then(|| real::scientific(&self.value));
        far.flatten().unwrap_or_else(|| nearest.to_string())
    }
}
