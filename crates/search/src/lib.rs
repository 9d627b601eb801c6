//! Guided search for inputs, on compiled code.
//!
//! [`Compiled`] turns a program into machine code that can neither crash nor hang. A [`Searcher`]
//! runs one entry on it: it mutates inputs at random, and follows distances downhill to each
//! exception and each branch that it has not seen. What it finds is replayed in the reference
//! interpreter before it is reported, so a fault here can lose a finding but not invent one.
//!
//! ```
//! use floatproof_search::{Compiled, Interest, Searcher};
//!
//! let project = floatproof_frontend::from_c("double f(double x) { return 1 / (3 * x - 21); }");
//! let rules = project.rules();
//! let compiled = Compiled::new(&project.program, &rules).unwrap();
//! let mut searcher = Searcher::new(&compiled, project.entries[0], 0);
//! let found = searcher.search(&|_| Interest::Open, 100_000, &false.into());
//! assert!(found.hits.iter().any(|hit| hit.ordinary));
//! ```
//!
//! | Modules | Job |
//! |---|---|
//! | `compiled`, `searcher` | the interface |
//! | `code` | translates functions with Cranelift |
//! | `points`, `measure` | the places where compiled code reports, and the distances measured there |
//! | `board`, `run` | the memory that code and Rust share, and Rust's side of a run |
//! | `genome`, `transcribe` | inputs as search holds them, and their conversion |
//! | `hunt`, `survey` | the strategy, and the facts of the program that steer it |
//! | `simplify` | makes a witness plain |
//!
//! Internal to floatproof: this interface may change in any release.

mod board;
mod code;
mod compiled;
mod genome;
mod hunt;
mod measure;
mod points;
mod run;
mod searcher;
mod simplify;
mod survey;
mod transcribe;

pub use compiled::{Compiled, Unavailable};
pub use searcher::{Found, Hit, Interest, Searcher};
