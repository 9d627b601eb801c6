//! The SMT-LIB 2.6 language, for the theories of floats and bit-vectors, and its command loop.
//!
//! `reader` turns bytes into the expressions of `syntax`. `session` runs each command; for a term it
//! calls `elaborate`, which looks names up in `scope` and built-in functions in `theory`.
//! Nothing here recurses on the input, so no nesting can overflow the stack.
//!
//! ```
//! use floatproof_smtlib::{Settings, run};
//!
//! let script = "(declare-const x Float32) (assert (fp.lt (fp.mul RNE x x) (_ +zero 8 24))) (check-sat)";
//! let mut answers = Vec::new();
//! run(script.as_bytes(), &mut answers, std::io::sink(), Settings::default())?;
//! assert_eq!(answers, b"unsat\n");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Internal to floatproof: this interface may change in any release.

mod elaborate;
mod error;
mod limits;
mod reader;
mod scope;
mod session;
mod sort;
mod syntax;
mod theory;

pub use session::{Settings, Summary, run};
