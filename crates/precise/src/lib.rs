//! What comes of a witness: what its caller gets, and what exact arithmetic would have given.
//!
//! The second is the classifier of Barr, Vo, Le and Su ("Automatic detection of floating-point
//! exceptions", 2013), for every kind: if the same code is fine when its numbers have no limits,
//! some other way to compute its result may be fine too. Their rationals are replaced by floats of
//! rising precision, which also serve the elementary functions. The answer is the one that two
//! precisions agree on, so it is strong evidence and not a proof.
//!
//! ```
//! use floatproof_float::Float;
//! use floatproof_precise::{Consequence, Exact, Rerun};
//! use floatproof_program::{Call, Datum, Input, interpreter::Interpreter};
//!
//! let project = floatproof_frontend::from_c("double f(double x) { return x * x / x; }");
//! let rules = project.rules();
//! let arguments = vec![Datum::Float(Float::from_f64(1e200))];
//! let calls = vec![Call { function: project.entries[0], arguments }];
//! let input = Input { calls, ..Input::default() };
//! let interpreter = Interpreter::new(&project.program, &rules);
//! let overflow = interpreter.run(&input).raised[0].check;
//! let consequence = Consequence::of(&interpreter, &input, overflow);
//! let exact = Rerun::thorough(&interpreter, &input).judge(&consequence);
//! assert_eq!(exact, Some(Exact::Fine(Some("1e200".to_owned()))));
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `consequence`, `outputs` | runs a witness to its end, and finds the bad value in what it leaves |
//! | `rerun` | runs it in arbitrary precision, and judges that |
//! | `exact_value` | the exact value of one float, for measuring its error |
//! | `numbers`, `boxes` | the arithmetic of such a run, and how its numbers pass for floats |
//! | `real`, `functions`, `error_function` | numbers of any precision, and the math library on them |
//!
//! Internal to floatproof: this interface may change in any release.

mod boxes;
mod consequence;
mod error_function;
mod exact_value;
mod functions;
mod numbers;
mod outputs;
mod real;
mod rerun;

pub use boxes::{boxed, index_in};
pub use consequence::Consequence;
pub use exact_value::{ExactValue, Query};
pub use outputs::Output;
pub use rerun::{Exact, Rerun};
