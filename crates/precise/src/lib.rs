//! Reruns an input in arbitrary precision, to tell whether its overflow or underflow could be
//! avoided.
//!
//! This is the classifier of Barr, Vo, Le and Su ("Automatic detection of floating-point
//! exceptions", 2013): if the same code gives a result in the normal range when its numbers have
//! no limits, some other way to compute that result may stay in range. Their rationals are
//! replaced by floats of rising precision, which also serve the elementary functions. The answer
//! is the one that two precisions agree on, so it is strong evidence and not a proof.
//!
//! ```
//! use floatproof_float::Float;
//! use floatproof_program::{Call, Datum, Input, interpreter::Interpreter};
//!
//! let project = floatproof_frontend::from_c("double f(double x) { return x * x / x; }");
//! let rules = project.rules();
//! let arguments = vec![Datum::Float(Float::from_f64(1e200))];
//! let calls = vec![Call { function: project.entries[0], arguments }];
//! let interpreter = Interpreter::new(&project.program, &rules);
//! let result = floatproof_precise::true_result(&interpreter, &Input { calls, ..Input::default() });
//! assert_eq!(result.map(|it| (it.in_range, it.text)), Some((true, "1e200".to_owned())));
//! ```
//!
//! Internal to floatproof: this interface may change in any release.

mod functions;
mod numbers;
mod real;

use floatproof_program::Input;
use floatproof_program::interpreter::{Ending, Interpreter, Limits};

use numbers::{BigArithmetic, Number};

/// The precisions to try, in bits. The last one holds any sum of two binary64 numbers exactly.
const PRECISIONS: [usize; 4] = [128, 192, 768, 2304];
/// What one input may cost, in operations at the least precision: some tens of milliseconds.
const EFFORT: u64 = 150_000;

/// What an entry computes when nothing is rounded and nothing is out of range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrueResult {
    /// Whether each of its floating results is zero or in the normal range of its type: those
    /// that it returns, and those that it leaves behind its pointer parameters or in globals.
    pub in_range: bool,
    /// The first result that is out of range, or else the first, as a decimal.
    pub text: String,
}

/// The true result of an input's last call.
///
/// `None` if it has no floating result or a NaN among them, if it looks at the bits of a number
/// that has none or calls a function that is not elementary, or if it takes too long.
pub fn true_result(interpreter: &Interpreter<'_>, input: &Input) -> Option<TrueResult> {
    let mut effort = EFFORT;
    let mut earlier: Option<Vec<Number>> = None;
    for precision in PRECISIONS {
        let mut arithmetic = BigArithmetic::new(precision, effort, interpreter.rules());
        let limits = Limits { steps: 4 * EFFORT, ..Limits::default() };
        let run = interpreter.run_with_arithmetic(input, limits, &mut arithmetic);
        if run.ending != Ending::Returned {
            return None;
        }
        let results = arithmetic.results(&run)?;
        let agrees = earlier.is_some_and(|earlier| {
            earlier.len() == results.len()
                && earlier.iter().zip(&results).all(|(a, b)| a.is_near(b))
        });
        let is_last = PRECISIONS.last() == Some(&precision);
        if !arithmetic.has_rounded || agrees && (!arithmetic.has_cancelled || is_last) {
            let shown = results.iter().find(|it| !it.is_in_range()).or(results.first())?;
            return Some(TrueResult { in_range: shown.is_in_range(), text: shown.text()? });
        }
        (effort, earlier) = (arithmetic.effort, Some(results));
    }
    None
}
