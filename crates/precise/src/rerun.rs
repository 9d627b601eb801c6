//! Whether exact arithmetic would have been fine.

use std::cmp::Ordering;

use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_program::interpreter::{Ending, Interpreter, Limits, Run, Scalar};
use floatproof_program::{Input, Kind, Kinds, Operation, Signedness, Type};

use crate::boxes::Number;
use crate::consequence::Consequence;
use crate::numbers::BigArithmetic;
use crate::outputs::Output;

/// The precisions to try, in bits. The last one holds any sum of two binary64 numbers exactly.
pub const PRECISIONS: [usize; 4] = [128, 192, 768, 2304];
/// What one run may cost, in operations at the least precision: some tens of milliseconds.
pub const EFFORT: u64 = 150_000;
const QUICK_EFFORT: u64 = 20_000;
/// What the first two precisions get besides, for each step of the rounded run up to its exception.
/// So a witness of thousands of calls is judged too.
const EFFORT_PER_STEP: u64 = 8;
/// The leading bits that two precisions must agree on, and those that a nudge must leave alone.
const SETTLED_BITS: isize = 60;
const STABLE_BITS: isize = 1;
/// An operation on reals takes about as long as so many steps of the interpreter.
const STEPS_PER_OPERATION: u64 = 8;

/// What a witness does when nothing is rounded and nothing is out of range. A text is the decimal
/// of the result that decides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exact {
    /// Nothing is wrong with its results.
    Fine(Option<String>),
    /// Nor is anything with the rounded ones: a tiny value has given the same.
    Harmless,
    /// It raises the same exception.
    Raises,
    /// A result is NaN, infinite or out of range.
    OutOfRange(Option<String>),
    /// It raises another exception, or does not return.
    FailsLater,
    /// It is fine only by the last digits of its inputs and constants: within those lies a pole, or
    /// the end of an integer type.
    Singular,
}

impl Exact {
    /// Whether the algorithm is at fault, and not the problem.
    pub fn is_avoidable(&self) -> bool {
        matches!(self, Exact::Fine(_) | Exact::Harmless)
    }
}

/// One run in arbitrary precision.
struct BigRun<'a> {
    run: Run,
    arithmetic: BigArithmetic<'a>,
}

/// What one such run says of an exception.
struct Opinion {
    exact: Exact,
    /// The floats that it was judged by.
    results: Vec<Number>,
}

impl Opinion {
    fn is_like(&self, other: &Opinion) -> bool {
        std::mem::discriminant(&self.exact) == std::mem::discriminant(&other.exact)
    }

    fn agrees(&self, other: &Opinion, bits: isize) -> bool {
        self.is_like(other)
            && self.results.len() == other.results.len()
            && self.results.iter().zip(&other.results).all(|(a, b)| a.is_near(b, bits))
    }
}

/// The exact runs of one input. They are made when first needed, and serve all its exceptions.
pub struct Rerun<'a> {
    interpreter: &'a Interpreter<'a>,
    input: &'a Input,
    is_thorough: bool,
    /// One for each precision so far.
    runs: Vec<BigRun<'a>>,
    steps: u64,
}

impl<'a> Rerun<'a> {
    /// Raises the precision until the answer settles.
    pub fn thorough(interpreter: &'a Interpreter<'a>, input: &'a Input) -> Self {
        Self { interpreter, input, is_thorough: true, runs: Vec::new(), steps: 0 }
    }

    /// For choosing among witnesses. It takes the answer of the least precision, and gives no texts.
    /// And it calls a result singular that is nearly out of range itself, since a search would
    /// otherwise find one for almost every overflow.
    pub fn quick(interpreter: &'a Interpreter<'a>, input: &'a Input) -> Self {
        Self { is_thorough: false, ..Self::thorough(interpreter, input) }
    }

    /// What it has cost, in steps of the interpreter.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// `None` if the code looks at the bits of a number that has none, or if it takes too long.
    pub fn judge(&mut self, consequence: &Consequence) -> Option<Exact> {
        let opinion = self.settled(consequence)?;
        let is_marginal = |it: &Number| is_marginal(it.nearest(), consequence.check.kind);
        if !self.is_thorough
            && opinion.exact.is_avoidable()
            && opinion.results.iter().any(is_marginal)
        {
            return Some(Exact::Singular);
        }
        let is_singular = opinion.exact.is_avoidable()
            && self.has_open_domain(consequence)
            && (0..2).any(|pattern| {
                let nudged = self.run(0, Some(pattern), consequence);
                let other = self.opinion(&nudged, consequence);
                nudged.run.ending != Ending::BrokenAssumption
                    && other.is_some_and(|it| !it.agrees(&opinion, STABLE_BITS))
            });
        Some(if is_singular { Exact::Singular } else { opinion.exact })
    }

    /// The opinion that two precisions share. If a higher one is needed but takes too long, it is
    /// enough that two were alike.
    fn settled(&mut self, consequence: &Consequence) -> Option<Opinion> {
        let (mut earlier, mut is_supported): (Option<Opinion>, _) = (None, false);
        for level in 0..PRECISIONS.len() {
            if level == self.runs.len() {
                let run = self.run(level, None, consequence);
                self.runs.push(run);
            }
            let run = &self.runs[level];
            let Some(opinion) = self.opinion(run, consequence) else { break };
            let BigArithmetic { has_rounded, has_cancelled, .. } = run.arithmetic;
            let agrees = earlier.as_ref().is_some_and(|it| it.agrees(&opinion, SETTLED_BITS));
            if !self.is_thorough || !has_rounded || agrees && !has_cancelled {
                return Some(opinion);
            }
            is_supported = earlier.map_or(!has_cancelled, |it| it.is_like(&opinion))
                || level + 1 == PRECISIONS.len();
            earlier = Some(opinion);
        }
        earlier.filter(|_| is_supported)
    }

    fn run(&mut self, level: usize, nudge: Option<u32>, consequence: &Consequence) -> BigRun<'a> {
        let raised = consequence.run.raised(consequence.check).filter(|_| level < 2);
        let is_wanted = self.is_thorough || self.input.calls.len() > 1;
        let for_length = raised.filter(|_| is_wanted).map_or(0, |it| EFFORT_PER_STEP * it.steps);
        let effort = for_length + if self.is_thorough { EFFORT } else { QUICK_EFFORT };
        let mut arithmetic =
            BigArithmetic::new(PRECISIONS[level], effort, self.interpreter.rules());
        arithmetic.nudge = nudge;
        let limits = Limits { steps: 4 * effort, ..Limits::default() };
        let run = self.interpreter.follow(self.input, consequence.check, limits, &mut arithmetic);
        self.steps += run.steps + STEPS_PER_OPERATION * (effort - arithmetic.effort);
        BigRun { run, arithmetic }
    }

    fn opinion(&self, big: &BigRun<'_>, consequence: &Consequence) -> Option<Opinion> {
        let (BigRun { run, arithmetic }, check) = (big, consequence.check);
        let without_results = |exact| Some(Opinion { exact, results: Vec::new() });
        match &run.ending {
            _ if run.raised(check).is_some() => return without_results(Exact::Raises),
            Ending::Returned => {}
            Ending::Exited
                if consequence.run.ending == Ending::Exited && check.kind != Kind::Assert => {}
            Ending::Unsupported(_) | Ending::OverLimit(_) => {
                return without_results(Exact::FailsLater).filter(|_| arithmetic.has_raised);
            }
            _ => return without_results(Exact::FailsLater),
        }
        let spoiled: Option<Vec<Scalar>> =
            consequence.spoiled.iter().map(|(output, _)| output.read(run)).collect();
        let values = spoiled.filter(|it| !it.is_empty());
        // An exception leaves no trace in an integer, nor in what cannot be read.
        let shows_all = values.iter().flatten().all(|it| it.float().is_some())
            && (values.is_some() || !consequence.escapes());
        let values = values.unwrap_or_else(|| all_results(big));
        let floats = values.iter().filter_map(|it| it.float());
        let results: Vec<Number> = floats.map(|it| arithmetic.number(it)).collect();
        // Zero would do for a tiny result, where the caller gets NaN or an infinity.
        let may_be_tiny = consequence.escapes() && !Kinds::TINY.contains(check.kind);
        let is_fine = |it: &&Number| it.is_in_range() || may_be_tiny && it.nearest().is_finite();
        let text = |it: &Number| self.is_thorough.then(|| it.text()).flatten();
        let is_same = |((_, own), exact): (&(Output, Scalar), &Number)| {
            own.float().is_some_and(|it| it.compare(exact.nearest()) == Some(Ordering::Equal))
        };
        let is_harmless = shows_all
            && !consequence.spoiled.is_empty()
            && consequence.spoiled.iter().zip(&results).all(is_same);
        let is_left = |(output, _): &(Output, Scalar)| !matches!(output, Output::Given(_));
        if values.is_empty() && consequence.spoiled.iter().any(is_left) && !arithmetic.has_raised {
            return None;
        }
        let exact = match (results.iter().find(|it| !is_fine(it)), values.first()) {
            (Some(bad), _) => Exact::OutOfRange(text(bad)),
            _ if arithmetic.has_raised && (!shows_all || results.is_empty()) => Exact::FailsLater,
            _ if is_harmless => Exact::Harmless,
            (_, Some(integer @ Scalar::Int { .. })) if !consequence.spoiled.is_empty() => {
                // Any other integer may be unsigned, or a packed pair of floats.
                let is_readable =
                    check.kind == Kind::Conversion && integer.extended(Signedness::Signed) >= 0;
                Exact::Fine(is_readable.then(|| integer.bits().to_string()))
            }
            _ => Exact::Fine(results.first().and_then(text)),
        };
        Some(Opinion { exact, results })
    }

    /// Whether the operation has no value at the edge of its domain, unlike `sqrt` and `acos`. A
    /// rounding error that carries it over such an edge does no more than a slightly other input.
    fn has_open_domain(&self, consequence: &Consequence) -> bool {
        use MathFunction::{Atanh, Fmod, Log, Log1p, Log2, Log10, Remainder};
        let check = consequence.check;
        match check.kind {
            Kind::DivideByZero | Kind::Conversion => true,
            Kind::Invalid => matches!(
                self.interpreter.program().sites[check.site].operation,
                Operation::Float(BinaryOp::Div)
                    | Operation::Math(Atanh | Fmod | Log | Log1p | Log2 | Log10 | Remainder)
            ),
            _ => false,
        }
    }
}

/// Whether a result lies in the outer half of its exponents, on the side of an exception.
fn is_marginal(result: Float, kind: Kind) -> bool {
    let half = result.format().max_exponent() / 2;
    result.is_normal()
        && if Kinds::TINY.contains(kind) {
            result.highest_bit() < -half
        } else {
            result.highest_bit() > half
        }
}

/// The floats that a run has returned or left for its caller.
fn all_results(BigRun { run, arithmetic }: &BigRun<'_>) -> Vec<Scalar> {
    let returned = run.results.last().filter(|_| run.ending == Ending::Returned);
    let left = arithmetic.stores.lasting().into_iter();
    let left = left.filter_map(|(address, ty)| Output::Memory(address, ty).read(run));
    let all = returned.into_iter().flatten().copied().chain(left);
    all.filter(|it| matches!(it.ty(), Type::Float(_))).collect()
}
