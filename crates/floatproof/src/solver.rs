//! The exact solver for constraints over IEEE 754 floats, bit-vectors and Booleans.
//!
//! Build terms in a [`Terms`] store, and give the Boolean ones that must hold to [`Solver::check`].
//! The [`Answer`] is a [`Model`], a refutation, or the [`Reason`] why the [`Limits`] allowed neither.
//!
//! ```
//! use floatproof::solver::{Answer, BinaryOp, Float, Format, Limits, Rounding, Solver, Sort, Terms};
//!
//! // Which positive floats vanish when added to 1e12?
//! let mut terms = Terms::new();
//! let x = terms.variable("x", Sort::Float(Format::BINARY32));
//! let [zero, large] = [0.0, 1e12].map(|value| terms.float(Float::from_f32(value)));
//! let mode = terms.rounding(Rounding::NearestEven);
//! let sum = terms.arithmetic(BinaryOp::Add, mode, x, large);
//! let assertions = [terms.less(zero, x), terms.float_equal(sum, large)];
//!
//! let mut solver = Solver::default();
//! let Answer::Sat(model) = solver.check(&terms, &assertions, &Limits::default()) else {
//!     panic!("some do")
//! };
//! let found = model.get(x).and_then(|value| value.float()).unwrap().to_f32();
//! assert!(found > 0.0 && found + 1e12 == 1e12);
//!
//! let ranges = solver.ranges(&terms, &assertions, &[x]).unwrap();
//! assert_eq!(ranges[0].to_string(), "[1e-45, 32767.998]");
//! ```
//!
//! A solver keeps nothing between checks, and a check costs nothing for the terms that it does not
//! reach, so one store can serve many queries, from many threads. [`Solver::check_from`] starts
//! from an earlier model. [`Terms::to_smtlib`] writes a query for any other solver, and
//! [`smtlib::run`] reads SMT-LIB.

#[doc(inline)]
pub use floatproof_float::{BinaryOp, Flags, Float, Format, MathFunction, Rounding};
#[doc(inline)]
pub use floatproof_solver::{
    Answer, BitOp, Class, Engine, Limits, Model, Options, Order, Range, Reason, Solver, Sort,
    Statistics, Term, Terms, Value,
};

/// SMT-LIB 2.6 scripts, as `floatproof solve` runs them.
///
/// ```
/// use floatproof::solver::smtlib::{Settings, run};
///
/// let script = "(declare-const x Float64) (assert (fp.lt x x)) (check-sat)";
/// let mut responses = Vec::new();
/// run(script.as_bytes(), &mut responses, std::io::stderr(), Settings::default())?;
/// assert_eq!(responses, b"unsat\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub mod smtlib {
    #[doc(inline)]
    pub use floatproof_smtlib::{Settings, Summary, run};
}
