//! The exact solver for constraints over IEEE 754 floats, bit-vectors and Booleans.
//!
//! Build [`Term`]s in a [`Terms`] store, and give the Boolean ones that must hold to
//! [`Terms::check`]. The [`Answer`] is a [`Model`], a refutation, or the [`Reason`] why the
//! [`Options`] allowed neither.
//!
//! ```
//! use floatproof::solver::{Answer, Float, Format, Options, Rounding, Terms};
//!
//! // Which positive floats vanish when added to 1e12?
//! let mut terms = Terms::new();
//! let x = terms.float_variable("x", Format::BINARY32);
//! let [zero, large] = [0.0f32, 1e12].map(|value| terms.constant(Float::from(value)));
//! let mode = terms.constant(Rounding::NearestEven);
//! let sum = terms.add(mode, x, large);
//! let assertions = [terms.less(zero, x), terms.float_equal(sum, large)];
//!
//! let Answer::Sat(model) = terms.check(&assertions, &Options::default()) else {
//!     panic!("some do")
//! };
//! let found = terms.value(x, &model).to_f32();
//! assert!(found > 0.0 && found + 1e12 == 1e12);
//!
//! let range = terms.range(&assertions, x).unwrap();
//! assert_eq!(range.to_string(), "[1e-45, 32767.998]");
//! ```
//!
//! Nothing is kept between checks, and a check costs nothing for the terms that it does not reach,
//! so one store can serve many queries, from many threads. [`Terms::to_smtlib`] writes a query for
//! any other solver, and [`run_script`] reads SMT-LIB.

mod check;
mod terms;
mod value;

pub use check::{Answer, Model, Options, Range, Reason, ScriptSummary, run_script};
#[doc(inline)]
pub use floatproof_float::Rounding;
pub use terms::{Term, Terms};
pub use value::{Bits, Float, Format, Value};
