//! Checks, their options and their answers.

use std::fmt;
use std::io::{self, Read, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use floatproof_smtlib::Settings;
use floatproof_solver::Solver;

use super::terms::{StoreId, Term, Terms};
use super::value::sealed::Convert;
use super::value::{Float, Value};

/// How much each check may take. The default is one thread and no limit; change its fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A bound on wall time.
    pub time: Option<Duration>,
    /// A bound on the work of each thread, in steps of 10 to 20 ns. With one thread and no other
    /// limit, one version of the solver always gives a query the same answer and model.
    pub steps: Option<u64>,
    /// A bound on the resident memory of the whole process, in bytes. It needs Linux.
    pub memory: Option<NonZeroU64>,
    /// A flag that another thread can set to end the check.
    pub stop: Option<Arc<AtomicBool>>,
    /// How many threads a hard query may use.
    pub jobs: NonZeroUsize,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { time: None, steps: None, memory: None, stop: None, jobs: NonZeroUsize::MIN, seed: 0 }
    }
}

impl Options {
    fn settings(&self) -> Settings {
        let Self { time, steps, memory, stop, jobs, seed } = self.clone();
        let options = floatproof_solver::Options { jobs: jobs.get(), seed, ..Default::default() };
        Settings { options, time, steps, memory, stop, ..Settings::default() }
    }
}

/// The result of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Answer {
    /// Every assertion is true in this model, which plain evaluation has confirmed.
    Sat(Model),
    /// No values make every assertion true.
    Unsat,
    /// Neither is known.
    Unknown(Reason),
}

/// Values for the variables of one store, to be read with [`Terms::value`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    store: StoreId,
    values: floatproof_solver::Model,
}

/// Why a check has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// See [`Options::time`].
    #[error("the time limit was reached")]
    Time,
    /// See [`Options::steps`].
    #[error("the step limit was reached")]
    Steps,
    /// See [`Options::memory`].
    #[error("the memory limit was reached")]
    Memory,
    /// See [`Options::stop`].
    #[error("the check was stopped")]
    Stopped,
    /// There is no model with this machine's math library, but another library might have one.
    #[error("the answer depends on the math library")]
    MathLibrary,
    /// The solver failed, which is a bug.
    #[error("internal error in the solver")]
    Internal,
}

impl Reason {
    fn of(reason: floatproof_solver::Reason) -> Self {
        use floatproof_solver::Reason as Inner;
        match reason {
            Inner::Deadline => Self::Time,
            Inner::Steps => Self::Steps,
            Inner::Memory => Self::Memory,
            Inner::Stopped => Self::Stopped,
            Inner::MathLibrary => Self::MathLibrary,
            // With every engine on, labelling never gives up.
            Inner::GaveUp | Inner::ModelRejected => Self::Internal,
        }
    }
}

/// A set that holds a float's value in every model, and perhaps more. It prints as `[-1, 2] or nan`.
#[derive(Clone, Debug)]
pub struct Range(floatproof_solver::Range);

impl Range {
    /// The least and greatest members, with −0 below +0. `None` if only NaN is left.
    pub fn bounds(&self) -> Option<(Float, Float)> {
        let (low, high) = self.0.bounds()?;
        Float::typed(low).zip(Float::typed(high))
    }

    /// Whether the value is a member.
    pub fn contains(&self, value: Float) -> bool {
        self.0.contains(value.untyped())
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Solving.
impl Terms {
    /// Looks for values of the variables that make every assertion true.
    pub fn check(&self, assertions: &[Term<bool>], options: &Options) -> Answer {
        use floatproof_solver::Answer as Inner;
        let (settings, assertions) = (options.settings(), self.all_untyped(assertions));
        let limits = settings.limits_from_now();
        match Solver::new(settings.options).check(&self.inner, &assertions, &limits) {
            Inner::Sat(values) => Answer::Sat(Model { store: self.id, values }),
            Inner::Unsat => Answer::Unsat,
            Inner::Unknown(reason) => Answer::Unknown(Reason::of(reason)),
        }
    }

    /// The value of any term in a model. A variable that the assertions did not mention is false,
    /// zero or nearest-even.
    pub fn value<T: Value>(&self, term: Term<T>, model: &Model) -> T {
        assert_eq!(model.store, self.id, "the model belongs to another store");
        let value = self.inner.evaluate(self.untyped(term), &model.values);
        value
            .and_then(T::typed)
            .expect("the builders make only terms that have a value of their type")
    }

    /// What the assertions leave of a float, by propagation and without search.
    /// `None` if that already refutes them.
    pub fn range(&self, assertions: &[Term<bool>], term: Term<Float>) -> Option<Range> {
        let (assertions, term) = (self.all_untyped(assertions), self.untyped(term));
        Solver::default().ranges(&self.inner, &assertions, &[term])?.pop().map(Range)
    }

    /// An SMT-LIB script that checks the assertions, for any solver. A call of the math library
    /// becomes a free constant, with a comment that names the call.
    pub fn to_smtlib(&self, assertions: &[Term<bool>]) -> String {
        self.inner.to_smtlib(&self.all_untyped(assertions))
    }
}

/// What a script came to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScriptSummary {
    /// How many commands were answered with `(error ...)`, and skipped.
    pub errors: u64,
}

/// Runs an SMT-LIB 2.6 script, as `floatproof solve` does on its standard input. Each response is
/// flushed to `responses` at once, and what is unsupported is named on `warnings`.
///
/// ```
/// use floatproof::solver::{Options, run_script};
///
/// let script = "(declare-const x Float64) (assert (fp.lt x x)) (check-sat)";
/// let mut responses = Vec::new();
/// let summary = run_script(script.as_bytes(), &mut responses, std::io::stderr(), &Options::default())?;
/// assert_eq!((summary.errors, &responses[..]), (0, &b"unsat\n"[..]));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// Only if reading or writing fails.
pub fn run_script(
    script: impl Read,
    responses: impl Write,
    warnings: impl Write,
    options: &Options,
) -> io::Result<ScriptSummary> {
    let summary = floatproof_smtlib::run(script, responses, warnings, options.settings())?;
    Ok(ScriptSummary { errors: summary.errors })
}
